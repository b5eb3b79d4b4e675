//! The losses, each with its derivative beside it.

use crate::data::Batch;
use crate::engine::kernels::lane_layout::LaneLayout;
use crate::engine::layout::Across;
use crate::engine::tile::{Tile, split_slots};
use crate::float::Float;
use crate::loss::Loss;
use mlp_simd::math::{Logistic, at_most, exp, ln_1p};
use mlp_simd::{Cpu, Float as _, Vector, Vectorized, dispatch};

/// Fills the slot of losses, and the outputs' deltas with `scale` times their weighted derivatives.
/// A user's loss has filled both already, and they only need their weights.
#[inline(always)]
pub fn loss_backward<V: Vector<Scalar: Float>>(
    tile: &mut Tile<'_, V>,
    batch: &Batch<'_, V::Scalar>,
    scale: f64,
) {
    let cpu = tile.cpu;
    let layout = tile.layout;
    let across = tile.across;
    let outputs = &layout.outputs().bounded(tile.widths);
    let lanes = LaneLayout::of(tile, outputs);
    for (block, positions) in tile.each_block() {
        let mut weights = cpu.first(positions.len(), cpu.constant(1.0), cpu.zero());
        if batch.weights.are_given() {
            let mut line = weights.to_line();
            for (weight, position) in line.as_mut().iter_mut().zip(positions) {
                *weight = V::Scalar::of(
                    batch
                        .weights
                        .relative(&batch.targets, batch.rows.get(position)),
                );
            }
            weights = cpu.read(&line);
        }
        let factor = match across {
            Across::Samples => weights,
            Across::Features => cpu.splat(weights.to_line().as_ref()[0]),
        } * cpu.constant(scale);

        let [values, deltas, targets] = split_slots(
            block,
            [outputs.value, outputs.delta, layout.targets.value],
            outputs.lines,
        );
        let losses = if let Some(loss) = batch.built_in {
            loss_and_deltas(lanes, loss, values, targets, deltas, factor)
        } else {
            for delta in deltas {
                *delta = (cpu.read(delta) * factor).to_line();
            }
            cpu.read(&block[layout.losses])
        };
        block[layout.losses] = losses.to_line();
        block[layout.losses + 1].as_mut()[0] =
            V::select(weights.eq(cpu.zero()), cpu.zero(), losses * weights).sum();
    }
}

/// Returns each sample's loss, and overwrites `deltas` with `factor` times its derivative.
#[inline(always)]
pub fn loss_and_deltas<V: Vector>(
    lanes: LaneLayout<V>,
    loss: Loss,
    values: &mut [V::Line],
    targets: &[V::Line],
    deltas: &mut [V::Line],
    factor: V,
) -> V {
    let cpu = lanes.cpu;
    let zero = cpu.zero();
    let one = cpu.constant(1.0);
    macro_rules! mean {
        (|$value:ident, $target:ident| $loss_and_slope:expr) => {{
            let factor = over_width(lanes, factor);
            let mut sum = zero;
            for ((value, target), delta) in values.iter().zip(targets).zip(deltas) {
                let $value = cpu.read(value);
                let $target = cpu.read(target);
                let (loss, slope): (V, V) = $loss_and_slope;
                sum = sum + loss;
                *delta = cpu.flush(slope * factor).to_line();
            }
            over_width(lanes, lanes.sum(sum))
        }};
    }
    // Each formula gives one output's loss and its slope, for an output `y` or a logit `z`, and a
    // target `t`.
    match loss {
        Loss::MeanSquaredError => mean!(|y, t| ((y - t) * (y - t), (y - t) + (y - t))),
        Loss::MeanAbsoluteError => {
            mean!(|y, t| ((y - t).abs(), V::select(y.eq(t), zero, one.copysign(y - t))))
        }
        Loss::Huber(delta) => mean!(|y, t| {
            let size = (y - t).abs();
            let held = at_most(size, cpu.constant(delta));
            (
                held * held.mul_add(cpu.constant(-0.5), size),
                held.copysign(y - t),
            )
        }),
        Loss::BinaryCrossEntropy => {
            lanes.pad(values, num_traits::Float::min_value());
            mean!(|z, t| {
                let logistic = Logistic::new(cpu, z);
                let slope = V::select(z.lt(zero), logistic.lower - t, (one - t) - logistic.lower);
                (
                    t.mul_add(-z, z.at_least(zero)) + logistic.softplus_excess(cpu),
                    slope,
                )
            })
        }
        Loss::CrossEntropy => {
            // With z shifted by its largest, the loss is ln(Σ eᶻ) × Σ t − Σ t z.
            let largest = lanes.largest(values);
            let mut sum = zero;
            let mut mass = zero;
            let mut shortfall = zero;
            for ((z, t), delta) in values.iter().zip(targets).zip(deltas.iter_mut()) {
                let z = cpu.read(z) - largest;
                let t = cpu.read(t);
                let exp = exp(cpu, z);
                *delta = exp.to_line();
                sum = sum + exp;
                mass = mass + t;
                shortfall = shortfall - V::select(t.eq(zero), zero, t * z);
            }
            let sum = lanes.sum(sum);
            let mass = lanes.sum(mass);
            let share = mass / sum;
            for (delta, t) in deltas.iter_mut().zip(targets) {
                *delta = cpu
                    .flush(cpu.read(delta).mul_add(share, -cpu.read(t)) * factor)
                    .to_line();
            }
            mass.mul_add(ln_1p(cpu, sum - one), lanes.sum(shortfall))
        }
    }
}

/// With one output, the wait for a division is a good part of a small step.
#[inline(always)]
fn over_width<V: Vector>(lanes: LaneLayout<V>, value: V) -> V {
    if lanes.width == 1 {
        value
    } else {
        value / lanes.cpu.constant(lanes.width as f64)
    }
}

/// A built-in loss on the slices of one sample.
pub fn sample_loss<F: Vectorized>(
    loss: Loss,
    outputs: &[F],
    targets: &[F],
    gradient: &mut [F],
) -> F {
    let width = outputs.len();
    let padded = outputs.len().next_multiple_of(F::LANES);
    let mut scratch = alloc::vec![F::zero(); 3 * padded];
    let (values, rest) = scratch.split_at_mut(padded);
    let (padded_targets, deltas) = rest.split_at_mut(padded);
    values[..width].copy_from_slice(outputs);
    padded_targets[..width].copy_from_slice(targets);
    let loss = dispatch!(F, cpu => on_slices(cpu, width, loss, [values, padded_targets, deltas]));
    gradient.copy_from_slice(&deltas[..width]);
    loss
}

#[inline(always)]
fn on_slices<V: Vector>(
    cpu: Cpu<V>,
    width: usize,
    loss: Loss,
    slices: [&mut [V::Scalar]; 3],
) -> V::Scalar {
    let lanes = LaneLayout {
        cpu,
        across: Across::Features,
        width,
    };
    let [values, targets, deltas] = slices.map(V::lines_mut);
    loss_and_deltas(lanes, loss, values, targets, deltas, cpu.constant(1.0))
        .to_line()
        .as_ref()[0]
}
