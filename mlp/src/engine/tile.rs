//! A run of blocks: the memory on which the kernels work.

use crate::engine::plan::{Across, BlockLayout};
use core::ops::Range;
use mlp_simd::threads::Chunks;
use mlp_simd::{Cpu, Float as _, Vector, threads};

/// The rows that go through all layers together.
pub const GROUP_ROWS: usize = 64;

pub struct Tile<'a, V: Vector> {
    pub cpu: Cpu<V>,
    pub layout: &'a BlockLayout,
    /// The layout's, copied so that it can be a constant.
    pub across: Across,
    /// Set only as a constant, and only if no layer is wider than `SMALL_WIDTH`.
    pub small: bool,
    pub lines: &'a mut [V::Line],
    pub stride: usize,
    pub blocks: usize,
    /// The position of its first row in the batch.
    pub first: usize,
    /// Lanes past the last row hold a row of zeros, with a weight of zero.
    pub rows: usize,
}

impl<'a, V: Vector> Tile<'a, V> {
    #[inline(always)]
    pub fn new(
        cpu: Cpu<V>,
        layout: &'a BlockLayout,
        lines: &'a mut [V::Line],
        stride: usize,
        first: usize,
        rows: usize,
    ) -> Self {
        let blocks = layout.blocks(rows);
        Self {
            cpu,
            layout,
            across: layout.across,
            small: false,
            lines: &mut lines[..blocks * stride],
            stride,
            blocks,
            first,
            rows,
        }
    }

    /// The same tile by value, so that the compiler keeps its fields in registers, and knows that it is not `small`.
    #[inline(always)]
    pub fn local(&mut self) -> Tile<'_, V> {
        Tile { lines: self.lines, small: false, ..*self }
    }

    /// Each block's lines, and the positions of its rows in the batch.
    #[inline(always)]
    pub fn each_block(&mut self) -> impl Iterator<Item = (&mut [V::Line], Range<usize>)> {
        let (first, rows, stride, step) = (self.first, self.rows, self.stride, self.rows_per_block());
        let mut rest = &mut *self.lines;
        (0..self.blocks).map(move |index| {
            let block;
            (block, rest) = core::mem::take(&mut rest).split_at_mut(stride);
            (block, first + index * step..first + rows.min((index + 1) * step))
        })
    }

    #[inline(always)]
    pub fn rows_per_block(&self) -> usize {
        if self.across == Across::Samples { V::LANES } else { 1 }
    }

    /// The weighted sum of the samples' losses, once they have met their targets.
    #[inline(always)]
    pub fn loss(&mut self) -> f64 {
        let slot = self.layout.losses + 1;
        self.each_block().map(|(block, _)| block[slot].as_ref()[0].widen()).sum()
    }

    /// Calls `run` on parts that are small enough to stay in the cache through all layers, on as many threads
    /// as `work` deserves.
    #[inline(always)]
    pub fn in_groups(&mut self, work: usize, run: impl Fn(&mut Tile<'_, V>) + Sync) {
        let Self { cpu, layout, stride, first, rows, .. } = *self;
        let group = layout.blocks(GROUP_ROWS);
        let helpers = threads::helpers(work);
        if helpers < 2 && self.blocks <= group {
            return run(self);
        }
        threads::for_each(
            helpers,
            Chunks::new(self.lines, stride),
            &|Chunks { first: first_block, values: lines, .. }| {
                for (index, lines) in lines.chunks_mut(group * stride).enumerate() {
                    let start = (first_block + index * group) * layout.rows_per_block;
                    let rows = (rows - start).min(lines.len() / stride * layout.rows_per_block);
                    run(&mut Tile::new(cpu, layout, lines, stride, first + start, rows));
                }
            },
        );
    }
}

/// Several slots of a block, of one length, in ascending order.
#[inline(always)]
pub fn split_slots<T, const N: usize>(mut block: &mut [T], slots: [usize; N], lines: usize) -> [&mut [T]; N] {
    let mut parts: [&mut [T]; N] = [(); N].map(|()| Default::default());
    for index in (0..N).rev() {
        let (before, part) = block.split_at_mut(slots[index]);
        (block, parts[index]) = (before, &mut part[..lines]);
    }
    parts
}
