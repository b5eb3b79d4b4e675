//! Activations on a tile, there and back.

use crate::activation::Activation;
use crate::engine::kernels::formulas::with_formula;
use crate::engine::kernels::lane_layout::LaneLayout;
use crate::engine::layout::Slots;
use crate::engine::tile::{Tile, split_slots};
use mlp_simd::math::exp;
use mlp_simd::{Cpu, Lanewise, Vector, apart};

/// Replaces `z` by the activation of it. Unless `slopes` is empty, it gets the derivative; for
/// softmax, a copy of the values.
#[inline(always)]
pub fn activation_forward<V: Vector>(
    lanes: LaneLayout<V>,
    activation: Activation,
    z: &mut [V::Line],
    slopes: &mut [V::Line],
) {
    // Each formula gets a function of its own. Inlined, all their constants would be loaded before
    // any layer.
    macro_rules! each {
        (|$cpu:ident, $z:ident| $formula:expr) => {
            apart(
                lanes.cpu,
                #[inline(always)]
                || {
                    let mut z = V::scalars_mut(z);
                    let mut slopes = V::scalars_mut(slopes);
                    // Where there are registers to spare, four vectors go in lockstep.
                    if const { V::REGISTERS == 1 } {
                        let $cpu = lanes.cpu.doubled().doubled();
                        whole_lines(
                            $cpu,
                            &mut z,
                            &mut slopes,
                            #[inline(always)]
                            |$z| $formula,
                        );
                    }
                    let $cpu = lanes.cpu;
                    whole_lines(
                        $cpu,
                        &mut z,
                        &mut slopes,
                        #[inline(always)]
                        |$z| $formula,
                    );
                },
            )
        };
    }
    with_formula!(
        activation,
        each,
        apart(
            lanes.cpu,
            #[inline(always)]
            || softmax(lanes, z, slopes),
        )
    )
}

/// Takes as many whole lines as there are off the front of both slices.
#[inline(always)]
fn whole_lines<V: Lanewise>(
    cpu: Cpu<V>,
    z: &mut &mut [V::Scalar],
    slopes: &mut &mut [V::Scalar],
    formula: impl Fn(V) -> [V; 4],
) {
    let whole = z.len() - z.len() % V::LANES;
    if whole == 0 {
        return;
    }
    let z = V::lines_mut(z.split_off_mut(..whole).unwrap_or_default());
    let slopes = V::lines_mut(slopes.split_off_mut(..whole).unwrap_or_default());
    for (index, line) in z.iter_mut().enumerate() {
        let [value, slope, ..] = formula(cpu.read(line));
        *line = value.to_line();
        if let Some(line) = slopes.get_mut(index) {
            *line = slope.to_line();
        }
    }
}

#[inline(always)]
fn softmax<V: Vector>(lanes: LaneLayout<V>, z: &mut [V::Line], copy: &mut [V::Line]) {
    let cpu = lanes.cpu;
    let largest = lanes.largest(z);
    let mut sum = cpu.zero();
    for line in z.iter_mut() {
        let value = exp(cpu, cpu.read(line) - largest);
        *line = value.to_line();
        sum = sum + value;
    }
    let inverse = cpu.constant(1.0) / lanes.sum(sum);
    for (index, line) in z.iter_mut().enumerate() {
        *line = (cpu.read(line) * inverse).to_line();
        if let Some(copy) = copy.get_mut(index) {
            *copy = *line;
        }
    }
}

/// Whether a backward pass will need an activation's derivative.
#[derive(Clone, Copy, PartialEq)]
pub enum Slopes {
    Keep,
    Discard,
}

/// [`activation_forward`] on a layer's values in a tile.
#[inline(always)]
pub fn forward<V: Vector>(
    tile: &mut Tile<'_, V>,
    slots: &Slots,
    activation: Activation,
    slopes: Slopes,
) {
    let lanes = LaneLayout::of(tile, slots);
    let slots = *slots;
    for (block, _) in tile.each_block() {
        let [values, slopes] = match slopes {
            Slopes::Keep => split_slots(block, [slots.value, slots.slope], slots.lines),
            Slopes::Discard => [&mut block[slots.value..][..slots.lines], &mut []],
        };
        activation_forward(lanes, activation, values, slopes);
        lanes.pad(values, V::Scalar::default());
    }
}

/// Takes deltas from after the activation to before it, by the slopes that [`activation_forward`]
/// kept.
#[inline(always)]
pub fn activation_backward<V: Vector>(
    lanes: LaneLayout<V>,
    activation: Activation,
    values: &[V::Line],
    slopes: &[V::Line],
    deltas: &mut [V::Line],
) {
    let cpu = lanes.cpu;
    let is_softmax = matches!(activation, Activation::Softmax);
    let mut sum = cpu.zero();
    // Softmax's values have been through dropout, and their copy in `slopes` has not.
    for (delta, factor) in deltas
        .iter_mut()
        .zip(if is_softmax { values } else { slopes })
    {
        let product = cpu.read(delta) * cpu.read(factor);
        *delta = product.to_line();
        sum = sum + product;
    }
    if is_softmax {
        let sum = -lanes.sum(sum);
        for (delta, probability) in deltas.iter_mut().zip(slopes) {
            *delta = cpu
                .read(probability)
                .mul_add(sum, cpu.read(delta))
                .to_line();
        }
    }
}

/// [`activation_backward`] on a layer's deltas in a tile.
#[inline(always)]
pub fn backward<V: Vector>(tile: &mut Tile<'_, V>, slots: &Slots, activation: Activation) {
    let lanes = LaneLayout::of(tile, slots);
    let slots = *slots;
    for (block, _) in tile.each_block() {
        let [values, slopes, deltas] =
            split_slots(block, [slots.value, slots.slope, slots.delta], slots.lines);
        activation_backward(lanes, activation, values, slopes, deltas);
    }
}
