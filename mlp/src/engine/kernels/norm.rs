//! Layer normalisation: `y = scale × x̂ + shift`, with `x̂ = (x − mean) / deviation`.
//!
//! With samples across the lanes, none of its sums crosses them. A forward pass keeps only each
//! sample's mean and inverse deviation, from which the backward pass computes `x̂` again.

use crate::architecture::LayerNorm;
use crate::engine::kernels::activation::Slopes;
use crate::engine::kernels::dense::fused::{FusedActivation, FusedDerivative};
use crate::engine::kernels::lane_layout::LaneLayout;
use crate::engine::layout::{Across, Slots};
use crate::engine::tile::{Tile, cells};
use core::cell::Cell;
use mlp_simd::{Vector, vectorized};

/// A norm's place in a tile, and its parameters. Those run on into the padding.
#[derive(Clone, Copy)]
pub struct Norm<'a, F> {
    epsilon: f64,
    scales: Option<&'a [F]>,
    shifts: Option<&'a [F]>,
    input: Slots,
    output: Slots,
}

impl<'a, F> Norm<'a, F> {
    /// `parameters` starts with the norm's own.
    #[inline(always)]
    pub fn new(norm: LayerNorm, parameters: &'a [F], input: &Slots, output: &Slots) -> Self {
        let first_shift = if norm.scale { output.width } else { 0 };
        Self {
            epsilon: norm.epsilon,
            scales: norm.scale.then_some(parameters),
            shifts: norm.shift.then(|| &parameters[first_shift..]),
            input: *input,
            output: *output,
        }
    }

    /// The line of the means. That of the inverse deviations follows.
    #[inline(always)]
    fn statistics(&self) -> usize {
        self.output.terms + self.output.lines
    }
}

/// Runs `$body` with `$lanes` and the norm's options as constants in the usual case, so that its
/// loops have no branches.
macro_rules! specialised {
    ($tile:ident, $norm:ident, |$lanes:ident| $body:expr) => {{
        let $lanes = LaneLayout::of(&$tile, &$norm.output);
        vectorized!(
            $tile.cpu,
            match ($lanes.across, $norm.scales, $norm.shifts) {
                (Across::Samples, Some(scales), Some(shifts)) => {
                    let $lanes = LaneLayout {
                        across: Across::Samples,
                        ..$lanes
                    };
                    let lines = $norm.output.lines;
                    let $norm = Norm {
                        scales: Some(&scales[..lines]),
                        shifts: Some(&shifts[..lines]),
                        ..$norm
                    };
                    $body
                }
                _ => $body,
            }
        )
    }};
}

/// A line's scales or shifts, or `absent` if the norm has none.
#[inline(always)]
fn parameter<V: Vector>(
    lanes: LaneLayout<V>,
    parameters: Option<&[V::Scalar]>,
    line: usize,
    absent: f64,
) -> V {
    match parameters {
        Some(parameters) => lanes.per_feature(parameters, line),
        None => lanes.cpu.constant(absent),
    }
}

/// Overwrites the output's values.
#[inline(never)]
pub fn forward<V: Vector>(
    mut tile: Tile<'_, V>,
    norm: Norm<'_, V::Scalar>,
    activation: FusedActivation,
    slopes: Slopes,
) {
    specialised!(tile, norm, |lanes| for (block, _) in tile.each_block() {
        forward_block(lanes, norm, cells(block), activation, slopes);
    })
}

#[inline(always)]
fn forward_block<V: Vector>(
    lanes: LaneLayout<V>,
    norm: Norm<'_, V::Scalar>,
    block: &[Cell<V::Line>],
    activation: FusedActivation,
    slopes: Slopes,
) {
    let cpu = lanes.cpu;
    let lines = norm.output.lines;
    let floor = activation.floor(cpu);
    let inputs = &block[norm.input.value..][..lines];
    let outputs = &block[norm.output.value..][..lines];

    let [mean] = lanes.means(
        lines,
        #[inline(always)]
        |line| [cpu.read(&inputs[line].get())],
    );
    let [variance] = lanes.means(
        lines,
        #[inline(always)]
        |line| {
            let centred = cpu.read(&inputs[line].get()) - mean;
            [centred * centred]
        },
    );
    // A variance that has overflowed would give zeros. Times 0 it is NaN, which shows.
    let deviation = (variance + cpu.constant(norm.epsilon)).sqrt();
    let inverse = cpu.constant(1.0) / deviation + variance * cpu.zero();
    for line in 0..lines {
        let normalised = (cpu.read(&inputs[line].get()) - mean) * inverse;
        let scale = parameter(lanes, norm.scales, line, 1.0);
        let shift = parameter(lanes, norm.shifts, line, 0.0);
        let value = normalised.mul_add(scale, shift).at_least(floor);
        outputs[line].set(lanes.masked(line, value).to_line());
    }
    if slopes == Slopes::Keep {
        block[norm.statistics()].set(mean.to_line());
        block[norm.statistics() + 1].set(inverse.to_line());
    }
}

/// Overwrites the output's terms with `δ x̂`, whose sum is the scales' gradient, and the input's
/// deltas with `(g − mean(g) − x̂ mean(g x̂)) / deviation`, where `g = scale × δ`.
#[inline(never)]
pub fn backward<V: Vector>(
    mut tile: Tile<'_, V>,
    norm: Norm<'_, V::Scalar>,
    derivative: FusedDerivative,
) {
    specialised!(tile, norm, |lanes| for (block, _) in tile.each_block() {
        backward_block(lanes, norm, cells(block), derivative);
    })
}

#[inline(always)]
fn backward_block<V: Vector>(
    lanes: LaneLayout<V>,
    norm: Norm<'_, V::Scalar>,
    block: &[Cell<V::Line>],
    derivative: FusedDerivative,
) {
    let cpu = lanes.cpu;
    let lines = norm.output.lines;
    let floor = derivative.activation().floor(cpu);
    let inputs = &block[norm.input.value..][..lines];
    let kept = &block[derivative.slot(&norm.input)..][..lines];
    let input_deltas = &block[norm.input.delta..][..lines];
    let deltas = &block[norm.output.delta..][..lines];
    let terms = &block[norm.output.terms..][..lines];
    let mean = cpu.read(&block[norm.statistics()].get());
    let inverse = cpu.read(&block[norm.statistics() + 1].get());

    let [mean_pull, mean_stretch] = lanes.means(
        lines,
        #[inline(always)]
        |line| {
            let normalised = (cpu.read(&inputs[line].get()) - mean) * inverse;
            let delta = cpu.read(&deltas[line].get());
            let scale = parameter(lanes, norm.scales, line, 1.0);
            terms[line].set((delta * normalised).to_line());
            [delta * scale, delta * normalised * scale]
        },
    );
    for line in 0..lines {
        let normalised = (cpu.read(&inputs[line].get()) - mean) * inverse;
        let scale = parameter(lanes, norm.scales, line, 1.0);
        let centred = cpu.read(&deltas[line].get()).mul_add(scale, -mean_pull);
        let delta = normalised.mul_add(-mean_stretch, centred) * inverse;
        let kept = cpu.read(&kept[line].get());
        input_deltas[line].set(derivative.apply(cpu, delta, kept, floor).to_line());
    }
}
