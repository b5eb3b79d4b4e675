//! The losses, each with its derivative beside it.

use crate::data::Batch;
use crate::engine::kernels::lane_layout::LaneLayout;
use crate::engine::layout::Across;
use crate::engine::tile::{Tile, split_slots};
use crate::float::Float;
use crate::loss::Loss;
use mlp_simd::math::{Logistic, at_most, exp, exp_of_any, ln_1p};
use mlp_simd::{Cpu, Float as _, Vector, Vectorized, apart, dispatch};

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

/// Returns each sample's loss, and overwrites `deltas` with `factor` times its derivative. The
/// targets may be changed.
#[inline(always)]
pub fn loss_and_deltas<V: Vector>(
    lanes: LaneLayout<V>,
    loss: Loss,
    values: &mut [V::Line],
    targets: &mut [V::Line],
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
            for ((value, target), delta) in values.iter().zip(&*targets).zip(deltas) {
                let $value = cpu.read(value);
                let $target = cpu.read(target);
                let (loss, slope): (V, V) = $loss_and_slope;
                sum = sum + loss;
                *delta = cpu.flush(slope * factor).to_line();
            }
            over_width(lanes, lanes.sum(sum))
        }};
    }
    if let Loss::SmoothedCrossEntropy(share) | Loss::SmoothedBinaryCrossEntropy(share) = loss {
        let is_binary = matches!(loss, Loss::SmoothedBinaryCrossEntropy(_));
        let classes = if is_binary { 2 } else { lanes.width };
        smooth(lanes, share, classes, targets);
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
        Loss::Quantile(share) => mean!(|y, t| {
            let slope = V::select(t.lt(y), cpu.constant(1.0 - share), cpu.constant(-share));
            (slope * (y - t), V::select(y.eq(t), zero, slope))
        }),
        Loss::Poisson => apart(
            cpu,
            #[inline(always)]
            move || {
                lanes.pad(values, num_traits::Float::min_value());
                mean!(|y, t| {
                    let count = exp_of_any(cpu, y);
                    (t.mul_add(-y, count), count - t)
                })
            },
        ),
        Loss::Gaussian => apart(
            cpu,
            #[inline(always)]
            move || gaussian(lanes, values, targets, deltas, factor),
        ),
        Loss::BinaryCrossEntropy | Loss::SmoothedBinaryCrossEntropy(_) => {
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
        Loss::CrossEntropy | Loss::SmoothedCrossEntropy(_) => {
            // With z shifted by its largest, the loss is ln(Σ eᶻ) × Σ t − Σ t z.
            let largest = lanes.largest(values);
            let mut sum = zero;
            let mut mass = zero;
            let mut shortfall = zero;
            for ((z, t), delta) in values.iter().zip(&*targets).zip(deltas.iter_mut()) {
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

/// Spreads a `share` of the targets evenly over the classes.
#[inline(always)]
fn smooth<V: Vector>(lanes: LaneLayout<V>, share: f64, classes: usize, targets: &mut [V::Line]) {
    let cpu = lanes.cpu;
    let kept = cpu.constant(1.0 - share);
    let spread = cpu.constant(share / classes as f64);
    for target in targets.iter_mut() {
        *target = cpu.read(target).mul_add(kept, spread).to_line();
    }
    lanes.pad(targets, V::Scalar::default());
}

/// With features across the lanes, the log variances need not start on a line. So this works on
/// scalars, where in either layout they start half way.
#[inline(always)]
fn gaussian<V: Vector>(
    lanes: LaneLayout<V>,
    values: &[V::Line],
    targets: &[V::Line],
    deltas: &mut [V::Line],
    factor: V,
) -> V {
    let cpu = lanes.cpu;
    let half = lanes.width / 2 * lanes.rows_per_block();
    let (means, log_variances) = V::scalars(values)[..2 * half].split_at(half);
    let (mean_deltas, variance_deltas) = V::scalars_mut(deltas)[..2 * half].split_at_mut(half);
    let targets = &V::scalars(targets)[..half];
    // The mean over the targets and the factor ½ make a division by the outputs.
    let factor = over_width(lanes, factor);
    let mut sum = cpu.zero();
    for first in (0..half).step_by(V::LANES) {
        let log_variance = cpu.load_partial(&log_variances[first..]);
        let error = cpu.load_partial(&means[first..]) - cpu.load_partial(&targets[first..]);
        let pull = error * exp_of_any(cpu, -log_variance);
        sum = sum + pull.mul_add(error, log_variance);
        cpu.flush((pull + pull) * factor)
            .store_partial(&mut mean_deltas[first..]);
        cpu.flush(pull.mul_add(-error, cpu.constant(1.0)) * factor)
            .store_partial(&mut variance_deltas[first..]);
    }
    over_width(lanes, lanes.sum(sum))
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
    padded_targets[..targets.len()].copy_from_slice(targets);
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
