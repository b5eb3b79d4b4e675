//! Activations, each with its derivative beside it.

use crate::activation::{Activation, SELU_ALPHA, SELU_SCALE};
use crate::engine::kernels::lane_layout::LaneLayout;
use crate::engine::layout::Slots;
use crate::engine::tile::{Tile, split_slots};
use mlp_simd::math::{Logistic, at_most, exp, exp_m1, normal, sin_cos, tanh};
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
        (|$cpu:ident, $z:ident| $value_and_slope:expr) => {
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
                            |$z| $value_and_slope,
                        );
                    }
                    let $cpu = lanes.cpu;
                    whole_lines(
                        $cpu,
                        &mut z,
                        &mut slopes,
                        #[inline(always)]
                        |$z| $value_and_slope,
                    );
                },
            )
        };
    }
    // Each formula gives the value and the slope.
    match activation {
        Activation::Softmax => apart(
            lanes.cpu,
            #[inline(always)]
            || softmax(lanes, z, slopes),
        ),
        Activation::Linear => each!(|cpu, z| (z, cpu.constant(1.0))),
        Activation::Relu => {
            each!(|cpu, z| (
                z.at_least(cpu.zero()),
                by_sign(cpu, z, cpu.constant(1.0), cpu.zero())
            ))
        }
        Activation::LeakyRelu(leak) => each!(|cpu, z| {
            let slope = by_sign(cpu, z, cpu.constant(1.0), cpu.constant(leak));
            (z * slope, slope)
        }),
        Activation::Tanh => each!(|cpu, z| {
            let value = tanh(cpu, z);
            (value, value.mul_add(-value, cpu.constant(1.0)))
        }),
        Activation::Sigmoid => each!(|cpu, z| {
            let logistic = Logistic::new(cpu, z);
            (logistic.value(cpu), logistic.slope())
        }),
        Activation::Silu => each!(|cpu, z| {
            let logistic = Logistic::new(cpu, z);
            (
                z * logistic.value(cpu),
                z.mul_add(logistic.slope(), logistic.value(cpu)),
            )
        }),
        Activation::Softplus => each!(|cpu, z| {
            let logistic = Logistic::new(cpu, z);
            (
                z.at_least(cpu.zero()) + logistic.softplus_excess(cpu),
                logistic.value(cpu),
            )
        }),
        Activation::Elu(alpha) => each!(|cpu, z| scaled_elu(cpu, z, 1.0, alpha)),
        Activation::Selu => each!(|cpu, z| scaled_elu(cpu, z, SELU_SCALE, SELU_ALPHA)),
        Activation::Mish => each!(|cpu, z| mish(cpu, z)),
        Activation::Gelu => each!(|cpu, z| {
            let (probability, density) = normal(cpu, z);
            (z * probability, z.mul_add(density, probability))
        }),
        Activation::Sin => each!(|cpu, z| sin_cos(cpu, z)),
    }
}

#[inline(always)]
fn by_sign<V: Lanewise>(cpu: Cpu<V>, z: V, if_positive: V, otherwise: V) -> V {
    V::select(cpu.zero().lt(z), if_positive, otherwise)
}

#[inline(always)]
fn scaled_elu<V: Lanewise>(cpu: Cpu<V>, z: V, scale: f64, alpha: f64) -> (V, V) {
    let above = cpu.constant(scale);
    let below = cpu.constant(scale * alpha);
    let (less_one, exp) = exp_m1(cpu, at_most(z, cpu.zero()));
    (
        by_sign(cpu, z, above * z, below * less_one),
        by_sign(cpu, z, above, below * exp),
    )
}

/// With `E = eᶻ`, `tanh(softplus z)` is `(E² + 2E) / (E² + 2E + 2)`, and its derivative is
/// `4E (1 + E)` over the square of that denominator. Above 0, the fractions are reduced by powers
/// of `E`, so that nothing overflows.
#[inline(always)]
fn mish<V: Lanewise>(cpu: Cpu<V>, z: V) -> (V, V) {
    let one = cpu.constant(1.0);
    let two = cpu.constant(2.0);
    let decay = exp(cpu, -z.abs());
    let square = decay * decay;
    let numerator = by_sign(cpu, z, two.mul_add(decay, one), two.mul_add(decay, square));
    let denominator = two.mul_add(by_sign(cpu, z, square, one), numerator);
    let gate = numerator / denominator;
    let rise = by_sign(cpu, z, square, decay) * (one + decay) * cpu.constant(4.0);
    (
        z * gate,
        z.mul_add(rise / (denominator * denominator), gate),
    )
}

/// Takes as many whole lines as there are off the front of both slices.
#[inline(always)]
fn whole_lines<V: Lanewise>(
    cpu: Cpu<V>,
    z: &mut &mut [V::Scalar],
    slopes: &mut &mut [V::Scalar],
    value_and_slope: impl Fn(V) -> (V, V),
) {
    let whole = z.len() - z.len() % V::LANES;
    if whole == 0 {
        return;
    }
    let z = V::lines_mut(z.split_off_mut(..whole).unwrap_or_default());
    let slopes = V::lines_mut(slopes.split_off_mut(..whole).unwrap_or_default());
    for (index, line) in z.iter_mut().enumerate() {
        let (value, slope) = value_and_slope(cpu.read(line));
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
