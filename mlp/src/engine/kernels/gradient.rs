//! The gradient of a layer's weights and biases, summed over a tile's samples.
//!
//! Stores are whole vectors, though rows of weights are not padded. Lanes past a row's end hold zero: added, they
//! change nothing, and written, they land on entries that are written later. So a gradient is filled in
//! ascending order, and ends in spare room.

use super::registers::{add_outer, finish_sums, fold_four, strips, tiles};
use crate::engine::plan::{Layout, Slots};
use core::ops::Range;
use mlp_optim::cpu::{Cpu, Vector};

/// Above this many weights, a gradient is too large for the first-level cache, and is filled some rows at a time.
const CACHED_WEIGHTS: usize = 8192;

/// One layer's part of some units.
#[derive(Clone, Copy)]
pub struct Gradient<'a, V: Vector> {
    pub cpu: Cpu<V>,
    pub layout: Layout,
    pub lines: &'a [V::Line],
    pub stride: usize,
    pub rows: usize,
    pub input: &'a Slots,
    pub output: &'a Slots,
    /// Whether to add to the target, or to overwrite it.
    pub add: bool,
}

impl<V: Vector> Gradient<'_, V> {
    /// `δ xᵀ` for these outputs. `target` starts at the first of their rows.
    #[inline(always)]
    pub fn weights(self, outputs: Range<usize>, target: &mut [V::Scalar]) {
        let width = self.input.width;
        if self.layout == Layout::Samples && self.input.transposed.is_none() {
            return self.thin_weights(outputs, target);
        }
        let at_once = match (width * outputs.len() <= CACHED_WEIGHTS, self.rows) {
            (true, _) => outputs.len(),
            (_, ..16) => 12,
            (_, ..128) => 48,
            _ => 192,
        };
        let mut first = outputs.start;
        while first < outputs.end {
            self.outer_products(
                first,
                at_once.min(outputs.end - first),
                &mut target[(first - outputs.start) * width..],
            );
            first += at_once;
        }
    }

    #[inline(always)]
    fn outer_products(self, first: usize, count: usize, target: &mut [V::Scalar]) {
        let (cpu, width, Slots { delta, .. }) = (self.cpu, self.input.width, *self.output);
        strips!(V, width.div_ceil(V::LANES), |N, column| {
            tiles!(V, N, count, |M, row| {
                let (mut sums, mut units) = ([[cpu.zero(); N]; M], self.lines);
                if let Some(transposed) = self.input.transposed {
                    let mut rows = self.rows;
                    while let Some(unit) = units.split_off(..self.stride) {
                        let deltas = &unit[delta + first + row..][..M];
                        let inputs = &unit[transposed + column * V::LANES..][..N * V::LANES];
                        for k in 0..rows.min(V::LANES) {
                            let b = array_of!(N, |n| cpu.read(&inputs[n * V::LANES + k]));
                            add_outer(cpu, &mut sums, array_of!(M, |m| deltas[m].as_ref()[k]), b);
                        }
                        rows = rows.wrapping_sub(V::LANES);
                    }
                } else {
                    while let Some(unit) = units.split_off(..self.stride) {
                        let deltas = &V::scalars(unit)[delta * V::LANES + first + row..][..M];
                        let inputs = &unit[self.input.value + column..][..N];
                        add_outer(
                            cpu,
                            &mut sums,
                            array_of!(M, |m| deltas[m]),
                            array_of!(N, |n| cpu.read(&inputs[n])),
                        );
                    }
                }
                self.put_tile(
                    sums,
                    &mut target[row * width + column * V::LANES..],
                    width - column * V::LANES,
                );
            });
        });
    }

    /// `left` is what remains of a row from the tile's first column on.
    #[inline(always)]
    fn put_tile<const M: usize, const N: usize>(
        self,
        mut sums: [[V; N]; M],
        target: &mut [V::Scalar],
        left: usize,
    ) {
        let width = self.input.width;
        let Some(target) = target.get_mut(..(M - 1) * width + N * V::LANES) else {
            let lines = array_of!(M, |m| array_of!(N, |n| sums[m][n].to_line()));
            return put_by_scalars(
                V::scalars(lines.as_flattened()),
                N * V::LANES,
                left,
                target,
                width,
                self.add,
            );
        };
        // All loads come before all stores: a load that overlaps a recent store would wait for it.
        if self.add {
            for m in 0..M {
                let lines = V::lines(&target[m * width..][..N * V::LANES]);
                for n in 0..N {
                    sums[m][n] = sums[m][n] + self.cpu.read(&lines[n]);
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

    /// Vectors run along the layer's long side, and each lane is a sum over lanes of samples.
    #[inline(always)]
    fn thin_weights(self, outputs: Range<usize>, target: &mut [V::Scalar]) {
        let (width, values, deltas) = (self.input.width, self.input.value, self.output.delta + outputs.start);
        if self.output.width <= width {
            for row in 0..outputs.len() {
                for first in (0..width).step_by(V::LANES) {
                    let sums = self.sums_over_samples(values + first, width - first, Some(deltas + row));
                    self.put(sums, width - first, &mut target[row * width + first..]);
                }
            }
            return;
        }
        for first in (0..outputs.len()).step_by(V::LANES) {
            let count = (outputs.len() - first).min(V::LANES);
            let target = &mut target[first * width..][..count * width];
            for column in 0..width {
                let sums = self.sums_over_samples(deltas + first, count, Some(values + column)).to_line();
                for (row, &sum) in sums.as_ref()[..count].iter().enumerate() {
                    let entry = &mut target[row * width + column];
                    *entry = if self.add { sum + *entry } else { sum };
                }
            }
        }
    }

    /// The sum of `δ`.
    #[inline(always)]
    pub fn biases(self, target: &mut [V::Scalar]) {
        let Slots { width, delta, .. } = *self.output;
        for line in 0..width.div_ceil(V::LANES) {
            let (first, mut sums, mut units) = (line * V::LANES, self.cpu.zero(), self.lines);
            if self.layout == Layout::Samples {
                sums = self.sums_over_samples(delta + first, width - first, None);
            } else {
                while let Some(unit) = units.split_off(..self.stride) {
                    sums = sums + self.cpu.read(&unit[delta + line]);
                }
            }
            self.put(sums, width - first, &mut target[first..]);
        }
    }

    /// For up to a vector's worth of `count` lines from `slot` on: the sum of each, times the line `factor`.
    #[inline(always)]
    fn sums_over_samples(self, slot: usize, count: usize, factor: Option<usize>) -> V {
        let (cpu, mut folded) = (self.cpu, [self.cpu.zero(); 4]);
        for four in 0..count.min(V::LANES).div_ceil(4) {
            let (mut sums, mut units) = ([cpu.zero(); 4], self.lines);
            while let Some(unit) = units.split_off(..self.stride) {
                for (sum, line) in sums.iter_mut().zip(&unit[slot + 4 * four..][..4]) {
                    *sum = match factor {
                        Some(factor) => cpu.read(line).mul_add(cpu.read(&unit[factor]), *sum),
                        None => cpu.read(line) + *sum,
                    };
                }
            }
            folded[four] = fold_four(sums);
        }
        finish_sums(folded)
    }

    /// Stores the first `count` lanes.
    #[inline(always)]
    fn put(self, sums: V, count: usize, target: &mut [V::Scalar]) {
        self.put_tile([[self.cpu.first(count, sums, self.cpu.zero())]], target, count);
    }
}

/// For where a thread's share of the gradient ends, and no lane may spill.
#[cold]
#[inline(never)]
fn put_by_scalars<F: mlp_optim::Float>(
    sums: &[F],
    columns: usize,
    left: usize,
    target: &mut [F],
    width: usize,
    add: bool,
) {
    for (row, sums) in sums.chunks(columns).enumerate() {
        for (target, &sum) in target[row * width..].iter_mut().zip(sums).take(left) {
            *target = if add { sum + *target } else { sum };
        }
    }
}
