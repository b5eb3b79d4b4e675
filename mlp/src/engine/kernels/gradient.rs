//! The gradient of a layer's weights and biases, summed over a tile's samples.
//!
//! Stores are whole vectors, though rows of weights are not padded. Lanes past a row's end hold zero: added, they
//! change nothing, and written, they land on entries that are written later. So a gradient is filled in
//! ascending order, and ends in a spare vector.

use super::registers::{Product, add_outer, cover, finish_sums, fold_four};
use crate::engine::plan::{Layout, Slots};
use crate::engine::tile::Tile;
use core::ops::Range;
use mlp_optim::cpu::{Cpu, Vector};
use mlp_optim::vectorized;

/// The lines of input that a band of rows passes over: 256 KiB, which stay in the second-level cache.
const PANEL_LINES: usize = 4096;

/// Part of one layer's gradient, from some of a tile's units.
pub struct Gradient<'a, V: Vector> {
    pub tile: &'a Tile<'a, V>,
    pub units: Range<usize>,
    pub input: &'a Slots,
    pub output: &'a Slots,
    /// Starts at the first entry to be computed.
    pub target: &'a mut [V::Scalar],
    /// Whether to add to `target`, or to overwrite it.
    pub add: bool,
}

impl<V: Vector> Gradient<'_, V> {
    /// The weights of these outputs: `δ xᵀ`.
    #[inline(always)]
    pub fn weights(self, outputs: Range<usize>) {
        let cpu = self.tile.cpu;
        if self.tile.plan.layout == Layout::Samples && self.input.transposed.is_none() {
            return vectorized!(cpu, self.sums_across_lanes::<true>(cpu, outputs));
        }
        vectorized!(cpu, {
            let panel = (PANEL_LINES >> (self.units.len() * self.tile.plan.rows_per_unit).ilog2()).max(4);
            let mut end = self.input.width.div_ceil(V::LANES);
            let mut product = Weights(self, outputs.start);
            while end > 0 {
                let start = if end < panel + 4 { 0 } else { end - panel };
                cover(cpu, &mut product, outputs.len(), start..end);
                end = start;
            }
        });
    }

    /// The biases: the sum of `δ`.
    #[inline(always)]
    pub fn biases(mut self) {
        let (cpu, output) = (self.tile.cpu, self.output);
        if self.tile.plan.layout == Layout::Samples {
            return vectorized!(cpu, self.sums_across_lanes::<false>(cpu, 0..output.width));
        }
        vectorized!(
            cpu,
            for line in 0..output.lines {
                let mut sum = cpu.zero();
                for unit in self.units.clone() {
                    sum = sum + cpu.read(&self.tile.get(unit, output.delta + line, 1)[0]);
                }
                self.put(cpu, line * V::LANES, output.width, sum);
            }
        );
    }

    /// Each entry as a sum over lanes of samples: the weights of a thin layer, or the biases.
    #[inline(always)]
    fn sums_across_lanes<const WEIGHTS: bool>(mut self, cpu: Cpu<V>, outputs: Range<usize>) {
        let inputs = if WEIGHTS { self.input.width } else { 1 };
        let (count, stride) = (outputs.len() * inputs, self.tile.stride);
        let lines = &self.tile.lines[self.units.start * stride..self.units.end * stride];
        let (mut output, mut input) = (outputs.start, 0);
        for first in (0..count).step_by(V::LANES) {
            let mut folded = [cpu.zero(); 4];
            for four in 0..V::LANES / 4 {
                if first + 4 * four >= count {
                    break;
                }
                let mut pairs = [(0, 0); 4];
                for pair in &mut pairs {
                    *pair = (self.output.delta + output.min(outputs.end - 1), self.input.value + input);
                    (output, input) = if input + 1 == inputs { (output + 1, 0) } else { (output, input + 1) };
                }
                let mut sums = [cpu.zero(); 4];
                let mut rest = lines;
                while let Some((unit, later)) = rest.split_at_checked(stride) {
                    for (sum, (delta, value)) in sums.iter_mut().zip(pairs) {
                        let delta = cpu.read(&unit[delta]);
                        *sum =
                            if WEIGHTS { delta.mul_add(cpu.read(&unit[value]), *sum) } else { delta + *sum };
                    }
                    rest = later;
                }
                folded[four] = fold_four(sums);
            }
            self.put(cpu, first, count, finish_sums(folded));
        }
    }

    /// Stores entries from `first` on, of `count` in all.
    #[inline(always)]
    fn put(&mut self, cpu: Cpu<V>, first: usize, count: usize, sums: V) {
        let (sums, target) =
            (V::select(cpu.first(count - first), sums, cpu.zero()), &mut self.target[first..]);
        if target.len() < V::LANES {
            return put_near_the_end(sums.to_line().as_ref(), target, self.add);
        }
        if self.add { sums + cpu.load(target) } else { sums }.store(target);
    }
}

/// For where a thread's share of the gradient ends, and no lane may spill.
#[cold]
#[inline(never)]
fn put_near_the_end<F: mlp_optim::Float>(sums: &[F], target: &mut [F], add: bool) {
    for (target, &sum) in target.iter_mut().zip(sums) {
        *target = if add { sum + *target } else { sum };
    }
}

/// Rows are outputs, counted from the second field, and columns are vectors of inputs.
struct Weights<'a, V: Vector>(Gradient<'a, V>, usize);

impl<V: Vector> Product<V> for Weights<'_, V> {
    #[inline(always)]
    fn tile<const M: usize, const N: usize>(&mut self, cpu: Cpu<V>, row: usize, column: usize) {
        let Gradient { tile, ref units, input, output, ref mut target, add } = self.0;
        let mut sums = [[cpu.zero(); N]; M];
        if let Some(transposed) = input.transposed {
            for unit in units.clone() {
                let deltas = tile.get(unit, output.delta + self.1 + row, M);
                let inputs = tile.get(unit, transposed + column * V::LANES, N * V::LANES);
                for k in 0..tile.rows_of(unit).1.min(V::LANES) {
                    let a = array_of!(M, |m| deltas[m].as_ref()[k]);
                    add_outer(cpu, &mut sums, a, array_of!(N, |n| cpu.read(&inputs[n * V::LANES + k])));
                }
            }
        } else {
            for unit in units.clone() {
                let deltas = &V::scalars(tile.get(unit, output.delta, output.lines))[self.1 + row..][..M];
                let inputs = tile.get(unit, input.value + column, N);
                add_outer(
                    cpu,
                    &mut sums,
                    array_of!(M, |m| deltas[m]),
                    array_of!(N, |n| cpu.read(&inputs[n])),
                );
            }
        }

        let (width, target) = (input.width, &mut target[row * input.width + column * V::LANES..]);
        if target.len() < (M - 1) * width + N * V::LANES {
            let lines = array_of!(M, |m| array_of!(N, |n| sums[m][n].to_line()));
            for (m, lines) in lines.iter().enumerate() {
                let count = (width - column * V::LANES).min(N * V::LANES);
                put_near_the_end(&V::scalars(lines)[..count], &mut target[m * width..], add);
            }
            return;
        }
        // All loads come before all stores: a load that overlaps a recent store would wait for it.
        if add {
            for m in 0..M {
                let lines = V::lines(&target[m * width..][..N * V::LANES]);
                for n in 0..N {
                    sums[m][n] = sums[m][n] + cpu.read(&lines[n]);
                }
            }
        }
        for m in 0..M {
            let lines = V::lines_mut(&mut target[m * width..][..N * V::LANES]);
            for n in 0..N {
                lines[n] = sums[m][n].to_line();
            }
        }
    }
}
