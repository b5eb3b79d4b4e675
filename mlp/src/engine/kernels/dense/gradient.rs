//! The gradient of a layer's weights and biases, summed over a tile's samples.
//!
//! Stores [spill](crate::engine#past-the-end) past the ends of rows, so a gradient is filled in
//! ascending order.

use crate::engine::kernels::micro_tile::{micro_tiles, strips};
use crate::engine::kernels::scatter::scatter_few;
use crate::engine::layout::{Across, Slots};
use crate::engine::span::Span;
use core::ops::Range;
use mlp_simd::{Cpu, MAX_LANES, Vector, add_outer, finish_sums, fold_four, vectorized};

/// Above this many weights, a gradient is too large for the first-level cache, and is filled some
/// rows at a time.
const CACHED_WEIGHTS: usize = 8192;

/// What is done with a gradient that is there already.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Write {
    #[default]
    Overwrite,
    Add,
}

/// One layer's part of some blocks.
#[derive(Clone, Copy)]
pub struct Gradient<'a, V: Vector> {
    pub cpu: Cpu<V>,
    pub across: Across,
    pub lines: &'a [V::Line],
    pub stride: usize,
    pub blocks: usize,
    pub rows: usize,
    pub input: &'a Slots,
    pub output: &'a Slots,
    pub write: Write,
}

impl<V: Vector> Gradient<'_, V> {
    /// `δ xᵀ` for these outputs. `target` starts at the first of their rows.
    #[inline(always)]
    pub fn weights(self, outputs: Range<usize>, target: &mut [V::Scalar]) {
        let width = self.input.width;
        if self.across == Across::Samples && self.input.transposed.is_none() {
            return match width {
                _ if self.output.width <= width => self.flat_weights(outputs, target),
                1 => self.tall_weights::<1>(outputs, target),
                2 => self.tall_weights::<2>(outputs, target),
                3 => self.tall_weights::<3>(outputs, target),
                _ => self.tall_weights::<4>(outputs, target),
            };
        }
        // The more samples a tile has, the more rows it takes to pay for reading its inputs again.
        let at_once = match self.rows {
            _ if width * outputs.len() <= CACHED_WEIGHTS => outputs.len(),
            ..16 => 12,
            16..128 => 48,
            _ => 192,
        };
        let mut first = outputs.start;
        while first < outputs.end {
            let count = at_once.min(outputs.end - first);
            let start = (first - outputs.start) * width;
            strips!(V, width.div_ceil(V::LANES), |N, column| {
                let target = &mut target[start + column * V::LANES..];
                match self.input.transposed {
                    Some(slot) => self.outer_products::<N>(slot, first, count, column, target),
                    None => self.outer_products_by_features::<N>(first, count, column, target),
                }
            });
            first += at_once;
        }
    }

    /// `count` rows from `first` on, and `N` lines of each from `column` on. `target` starts at
    /// their corner.
    #[inline(always)]
    fn outer_products<const N: usize>(
        self,
        transposed: usize,
        first: usize,
        count: usize,
        column: usize,
        target: &mut [V::Scalar],
    ) {
        let cpu = self.cpu;
        let width = self.input.width;
        let deltas = self.output.delta + first;
        micro_tiles!(V, N, count, |M, row| {
            let mut sums = [[cpu.zero(); N]; M];
            let mut blocks = self.lines;
            let mut rows = self.rows;
            for _ in 0..self.blocks {
                let block;
                (block, blocks) = blocks.split_at(self.stride);
                let deltas = block.span(deltas + row, M);
                let inputs = block.span(transposed + column * V::LANES, N * V::LANES);
                let count = rows.min(V::LANES);
                rows -= count;
                for k in 0..count {
                    let inputs = array_of!(N, |n| cpu.read(&inputs[n * V::LANES + k]));
                    add_outer(
                        cpu,
                        &mut sums,
                        array_of!(M, |m| deltas[m].as_ref()[k]),
                        inputs,
                    );
                }
            }
            self.put_micro_tile(
                sums,
                &mut target[row * width..],
                width,
                width - column * V::LANES,
            );
        });
    }

    /// The same in [`Across::Features`].
    #[inline(always)]
    fn outer_products_by_features<const N: usize>(
        self,
        first: usize,
        count: usize,
        column: usize,
        target: &mut [V::Scalar],
    ) {
        let cpu = self.cpu;
        let Slots { width, value, .. } = *self.input;
        let deltas = self.output.delta * V::LANES + first;
        micro_tiles!(V, N, count, |M, row| {
            let mut sums = [[cpu.zero(); N]; M];
            for block in 0..self.blocks {
                let deltas =
                    V::scalars(self.lines).span(block * self.stride * V::LANES + deltas + row, M);
                let inputs = self.lines.span(block * self.stride + value + column, N);
                add_outer(
                    cpu,
                    &mut sums,
                    array_of!(M, |m| deltas[m]),
                    array_of!(N, |n| cpu.read(&inputs[n])),
                );
            }
            self.put_micro_tile(
                sums,
                &mut target[row * width..],
                width,
                width - column * V::LANES,
            );
        });
    }

    /// `left` is what remains of a row from the micro-tile's first column on.
    #[inline(always)]
    fn put_micro_tile<const M: usize, const N: usize>(
        self,
        mut sums: [[V; N]; M],
        target: &mut [V::Scalar],
        width: usize,
        left: usize,
    ) {
        if target.len() < (M - 1) * width + N * V::LANES {
            let lines = array_of!(M, |m| array_of!(N, |n| sums[m][n].to_line()));
            return put_by_scalars(
                V::scalars(lines.as_flattened()),
                N * V::LANES,
                left,
                target,
                width,
                self.write,
            );
        }
        // All loads come before all stores: a load that overlaps a recent store would wait for it.
        if self.write == Write::Add {
            for m in 0..M {
                let lines = V::lines(target.span(m * width, N * V::LANES));
                for n in 0..N {
                    sums[m][n] = sums[m][n] + self.cpu.read(&lines[n]);
                }
            }
        }
        for m in 0..M {
            let lines = V::lines_mut(target.span_mut(m * width, N * V::LANES));
            for n in 0..N {
                lines[n] = sums[m][n].to_line();
            }
        }
    }

    /// For few outputs. Vectors run along the inputs, and each lane is a sum over lanes of samples.
    #[inline(always)]
    fn flat_weights(self, outputs: Range<usize>, target: &mut [V::Scalar]) {
        let width = self.input.width;
        let values = self.input.value;
        let deltas = self.output.delta + outputs.start;
        for row in 0..outputs.len() {
            let target = &mut target[row * width..];
            for first in (0..width.div_ceil(V::LANES)).map(|line| line * V::LANES) {
                let sums =
                    self.sums_over_samples(values + first, width - first, Some(deltas + row));
                self.put(sums, width - first, &mut target[first..]);
            }
        }
    }

    /// The same for `WIDTH` inputs, with vectors along the outputs.
    #[inline(always)]
    fn tall_weights<const WIDTH: usize>(self, outputs: Range<usize>, target: &mut [V::Scalar]) {
        for line in 0..outputs.len().div_ceil(V::LANES) {
            let first = line * V::LANES;
            let deltas = self.output.delta + outputs.start + first;
            let count = outputs.len() - first;
            let mut columns = [self.cpu.zero().to_line(); WIDTH];
            for column in 0..WIDTH {
                columns[column] = self
                    .sums_over_samples(deltas, count, Some(self.input.value + column))
                    .to_line();
            }
            let mut flat = [self.cpu.zero().to_line(); WIDTH];
            scatter_few::<V, WIDTH>(&columns, V::scalars_mut(&mut flat));
            for part in 0..WIDTH {
                if let Some(count @ 1..) = (count * WIDTH).checked_sub(part * V::LANES) {
                    self.put(
                        self.cpu.read(&flat[part]),
                        count,
                        &mut target[first * WIDTH + part * V::LANES..],
                    );
                }
            }
        }
    }

    /// The sum of `δ`.
    #[inline(always)]
    pub fn biases(self, target: &mut [V::Scalar]) {
        self.sums(self.output.delta, 0..self.output.width, target);
    }

    /// The same for some features of any slot, compiled once for the stages that are not dense.
    #[inline(never)]
    pub fn sums_apart(self, slot: usize, features: Range<usize>, target: &mut [V::Scalar]) {
        vectorized!(self.cpu, self.sums(slot, features, target))
    }

    #[inline(always)]
    fn sums(self, slot: usize, features: Range<usize>, target: &mut [V::Scalar]) {
        let width = features.end - features.start;
        for line in 0..width.div_ceil(V::LANES) {
            let first = line * V::LANES;
            let mut sums = self.cpu.zero();
            if self.across == Across::Samples {
                sums = self.sums_over_samples(slot + features.start + first, width - first, None);
            } else {
                for block in 0..self.blocks {
                    let start = (block * self.stride + slot) * V::LANES + features.start + first;
                    sums = sums + self.cpu.load(V::scalars(self.lines).span(start, V::LANES));
                }
            }
            self.put(sums, width - first, &mut target[first..]);
        }
    }

    /// For up to a vector's worth of `count` lines from `slot` on: the sum of each, times the line
    /// `factor`.
    #[inline(always)]
    fn sums_over_samples(self, slot: usize, count: usize, factor: Option<usize>) -> V {
        let mut folded = [self.cpu.zero(); 4];
        if count <= 4 {
            [folded[0]] = self.folded_sums(slot, factor);
        } else if const { V::LANES == MAX_LANES && V::REGISTERS == 1 } {
            folded = self.folded_sums(slot, factor);
        } else {
            for four in 0..V::LANES / 4 {
                [folded[four]] = self.folded_sums(slot + 4 * four, factor);
            }
        }
        finish_sums(folded)
    }

    /// The first half of that, for `FOURS` times four lines.
    #[inline(always)]
    fn folded_sums<const FOURS: usize>(self, slot: usize, factor: Option<usize>) -> [V; FOURS] {
        let cpu = self.cpu;
        // Adding to −0 changes nothing, so the compiler leaves it out.
        let mut sums = [[cpu.constant(-0.0); 4]; FOURS];
        for block in 0..self.blocks {
            let lines = self.lines.span(block * self.stride + slot, 4 * FOURS);
            let factor = match factor {
                Some(factor) => cpu.read(&self.lines.span(block * self.stride + factor, 1)[0]),
                None => cpu.constant(1.0),
            };
            for (index, sum) in sums.as_flattened_mut().iter_mut().enumerate() {
                *sum = cpu.read(&lines[index]).mul_add(factor, *sum);
            }
        }
        array_of!(FOURS, |four| fold_four(sums[four]))
    }

    /// Stores the first `count` lanes.
    #[inline(always)]
    fn put(self, sums: V, count: usize, target: &mut [V::Scalar]) {
        self.put_micro_tile(
            [[self.cpu.first(count, sums, self.cpu.zero())]],
            target,
            0,
            count,
        );
    }
}

/// For where a thread's share of the gradient ends, and no lane may spill.
#[cold]
#[inline(never)]
fn put_by_scalars<F: mlp_simd::Float>(
    sums: &[F],
    columns: usize,
    left: usize,
    target: &mut [F],
    width: usize,
    write: Write,
) {
    for (row, sums) in sums.chunks(columns).enumerate() {
        for (target, &sum) in target[row * width..].iter_mut().zip(sums).take(left) {
            *target = if write == Write::Add {
                sum + *target
            } else {
                sum
            };
        }
    }
}
