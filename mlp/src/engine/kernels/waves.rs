//! Mixtures of waves of one input. A wave costs so little that each phase computes it anew, and
//! keeps nothing.

use crate::architecture::{EmbeddedColumn, MIXTURES};
use crate::engine::kernels::dense::gradient::{Gradient, Write};
use crate::engine::kernels::lane_layout::LaneLayout;
use crate::engine::layout::Across;
use mlp_simd::math::off_integer;
use mlp_simd::{Vector, vectorized};

const FREQUENCY: usize = 0;
const PHASE: usize = 1;
const FIRST_SHARE: usize = 2;

/// One column's waves, which lie in lines as a layer's features do.
#[derive(Clone, Copy)]
pub struct Waves<'a, V: Vector> {
    lanes: LaneLayout<V>,
    /// It starts with their tensor.
    parameters: &'a [V::Scalar],
}

impl<'a, V: Vector> Waves<'a, V> {
    #[inline(always)]
    pub fn new(lanes: LaneLayout<V>, count: usize, parameters: &'a [V::Scalar]) -> Self {
        Self {
            lanes: LaneLayout {
                width: count,
                ..lanes
            },
            parameters,
        }
    }

    #[inline(always)]
    fn lines(self) -> usize {
        (self.lanes.width * self.lanes.rows_per_block()).div_ceil(V::LANES)
    }

    /// A line's entries in each row of the tensor. Lanes past the last wave have zeros.
    #[inline(always)]
    fn rows(self, line: usize) -> [V; FIRST_SHARE + MIXTURES] {
        let lanes = self.lanes;
        array_of!(FIRST_SHARE + MIXTURES, |row| {
            lanes.masked(
                line,
                lanes.per_feature(&self.parameters[row * lanes.width..], line),
            )
        })
    }

    /// The waves at `x`, and their derivative for the phase.
    #[inline(always)]
    fn at(self, rows: &[V; FIRST_SHARE + MIXTURES], x: V) -> (V, V) {
        let cpu = self.lanes.cpu;
        let offset = off_integer(cpu, rows[FREQUENCY].mul_add(x, rows[PHASE]));
        // With b = √2 (1 − 4 r²), the wave is b² − 1.
        let root = core::f64::consts::SQRT_2;
        let bump = (offset * offset).mul_add(cpu.constant(-4.0 * root), cpu.constant(root));
        (
            bump.mul_add(bump, cpu.constant(-1.0)),
            bump * offset * cpu.constant(-16.0 * root),
        )
    }

    /// The loss's derivative for each wave, from that for each mixture.
    #[inline(always)]
    fn pull(rows: &[V; FIRST_SHARE + MIXTURES], deltas: &[V; MIXTURES]) -> V {
        let mut pull = rows[FIRST_SHARE] * deltas[0];
        for mixture in 1..MIXTURES {
            pull = rows[FIRST_SHARE + mixture].mul_add(deltas[mixture], pull);
        }
        pull
    }

    /// Overwrites `values` with the mixtures.
    #[inline(always)]
    pub fn forward(self, x: V, values: &mut [V::Scalar]) {
        let mut sums = [self.lanes.cpu.zero(); MIXTURES];
        for line in 0..self.lines() {
            let rows = self.rows(line);
            let (wave, _) = self.at(&rows, x);
            sums = array_of!(MIXTURES, |mixture| rows[FIRST_SHARE + mixture]
                .mul_add(wave, sums[mixture]));
        }
        let step = self.lanes.rows_per_block();
        for mixture in 0..MIXTURES {
            self.lanes
                .sum(sums[mixture])
                .store_partial(&mut values[mixture * step..][..step]);
        }
    }

    /// The delta of `x`. `deltas` start with those of the mixtures.
    #[inline(always)]
    pub fn backward(self, x: V, deltas: &[V::Scalar]) -> V {
        let deltas = array_of!(MIXTURES, |mixture| self.lanes.feature(deltas, mixture));
        let mut sum = self.lanes.cpu.zero();
        for line in 0..self.lines() {
            let rows = self.rows(line);
            let (_, slope) = self.at(&rows, x);
            sum = (Self::pull(&rows, &deltas) * slope).mul_add(rows[FREQUENCY], sum);
        }
        self.lanes.sum(sum)
    }
}

/// The gradient of a column's tensor, with which `parameters` and `target` start.
#[inline(never)]
pub fn gradient<V: Vector>(
    gradient: Gradient<'_, V>,
    embedded: &EmbeddedColumn,
    count: usize,
    parameters: &[V::Scalar],
    target: &mut [V::Scalar],
) {
    let cpu = gradient.cpu;
    // The layout is a constant in each copy.
    let waves = |across| {
        Waves::new(
            LaneLayout {
                cpu,
                across,
                width: count,
            },
            count,
            parameters,
        )
    };
    match gradient.across {
        Across::Samples => vectorized!(
            cpu,
            sum_over_blocks(waves(Across::Samples), gradient, embedded, target)
        ),
        Across::Features => vectorized!(
            cpu,
            sum_over_blocks(waves(Across::Features), gradient, embedded, target)
        ),
    }
}

#[inline(always)]
fn sum_over_blocks<V: Vector>(
    waves: Waves<'_, V>,
    gradient: Gradient<'_, V>,
    embedded: &EmbeddedColumn,
    target: &mut [V::Scalar],
) {
    let lanes = waves.lanes;
    let step = lanes.rows_per_block();
    let count = lanes.width;
    if gradient.write == Write::Overwrite {
        target[..(FIRST_SHARE + MIXTURES) * count].fill(V::Scalar::default());
    }
    let first_input = gradient.input.value * V::LANES + embedded.column * step;
    let first_delta = gradient.output.delta * V::LANES + embedded.first_output * step;
    for line in 0..waves.lines() {
        let rows = waves.rows(line);
        let mut sums = [lanes.cpu.zero(); FIRST_SHARE + MIXTURES];
        for block in 0..gradient.blocks {
            let block = V::scalars(&gradient.lines[block * gradient.stride..]);
            let x = lanes.feature(&block[first_input..], 0);
            let deltas = &block[first_delta..][..MIXTURES * step];
            let deltas = array_of!(MIXTURES, |mixture| lanes.feature(deltas, mixture));
            let (wave, slope) = waves.at(&rows, x);
            let of_phase = Waves::pull(&rows, &deltas) * slope;
            sums[FREQUENCY] = of_phase.mul_add(x, sums[FREQUENCY]);
            sums[PHASE] = sums[PHASE] + of_phase;
            for mixture in 0..MIXTURES {
                sums[FIRST_SHARE + mixture] =
                    deltas[mixture].mul_add(wave, sums[FIRST_SHARE + mixture]);
            }
        }
        for row in 0..FIRST_SHARE + MIXTURES {
            let target = &mut target[row * count..][..count];
            match lanes.across {
                Across::Samples => target[line] += sums[row].sum(),
                Across::Features => {
                    let target = &mut target[line * V::LANES..];
                    (lanes.cpu.load_partial(target) + sums[row]).store_partial(target);
                }
            }
        }
    }
}
