//! A run of blocks: the memory on which the kernels work.

use crate::engine::layout::{Across, BlockLayout, Widths};
use core::cell::Cell;
use core::ops::Range;
use mlp_simd::threads::Chunks;
use mlp_simd::{Cpu, Float as _, Vector, threads};

/// The rows that go through all layers together.
pub const GROUP_ROWS: usize = 64;

pub struct Tile<'a, V: Vector> {
    pub cpu: Cpu<V>,
    pub layout: &'a BlockLayout,
    /// The layout's, copied so that the short step can make it a constant.
    pub across: Across,
    /// [`Widths::Small`] only in the short step, where it is a constant too.
    pub widths: Widths,
    pub lines: &'a mut [V::Line],
    /// The lines from one block to the next.
    pub stride: usize,
    pub blocks: usize,
    /// The position of its first row in the batch.
    pub first: usize,
    /// Lanes past the last row hold a row of zeros, with a weight of zero.
    pub rows: usize,
}

impl<'a, V: Vector> Tile<'a, V> {
    /// A tile at the start of `lines`, for the rows at these positions in the batch.
    #[inline(always)]
    pub fn new(
        cpu: Cpu<V>,
        layout: &'a BlockLayout,
        lines: &'a mut [V::Line],
        stride: usize,
        rows: Range<usize>,
    ) -> Self {
        let count = rows.end - rows.start;
        let blocks = layout.blocks(count);
        Self {
            cpu,
            layout,
            across: layout.across,
            widths: Widths::Any,
            lines: &mut lines[..blocks * stride],
            stride,
            blocks,
            first: rows.start,
            rows: count,
        }
    }

    /// The same tile by value, so that the compiler keeps its fields in registers, and knows its
    /// `widths`.
    #[inline(always)]
    pub fn local(&mut self) -> Tile<'_, V> {
        Tile {
            lines: self.lines,
            widths: Widths::Any,
            ..*self
        }
    }

    /// Each block's lines, and the positions of its rows in the batch.
    #[inline(always)]
    pub fn each_block(&mut self) -> impl Iterator<Item = (&mut [V::Line], Range<usize>)> {
        let first = self.first;
        let rows = self.rows;
        let stride = self.stride;
        let step = self.rows_per_block();
        let mut rest = &mut *self.lines;
        (0..self.blocks).map(move |index| {
            let block;
            (block, rest) = core::mem::take(&mut rest).split_at_mut(stride);
            (
                block,
                first + index * step..first + rows.min((index + 1) * step),
            )
        })
    }

    #[inline(always)]
    pub fn rows_per_block(&self) -> usize {
        self.across.rows_per_block(V::LANES)
    }

    /// The weighted sum of the samples' losses, once the loss has been computed.
    #[inline(always)]
    pub fn loss(&mut self) -> f64 {
        let slot = self.layout.losses + 1;
        self.each_block()
            .map(|(block, _)| block[slot].as_ref()[0].widen())
            .sum()
    }

    /// Calls `run` on groups of rows that are few enough to stay in the cache through all layers.
    /// Returns the first error.
    #[inline(always)]
    pub fn in_groups<E: Send>(
        &mut self,
        helpers: usize,
        run: impl Fn(&mut Tile<'_, V>) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        let Self {
            cpu,
            layout,
            stride,
            first,
            rows,
            ..
        } = *self;
        let group_blocks = layout.blocks(GROUP_ROWS);
        if helpers < 2 && self.blocks <= group_blocks {
            return run(self);
        }
        let run_share = |share: Chunks<'_, V::Line>| {
            let mut start = first + share.first * layout.rows_per_block;
            for lines in share.values.chunks_mut(group_blocks * stride) {
                let end = (first + rows).min(start + lines.len() / stride * layout.rows_per_block);
                run(&mut Tile::new(cpu, layout, lines, stride, start..end))?;
                start = end;
            }
            Ok(())
        };
        threads::share(
            helpers,
            Chunks::new(self.lines, stride),
            &run_share,
            Result::and,
        )
    }
}

/// Several slots of a block, of one length, in ascending order.
#[inline(always)]
pub fn split_slots<T, const N: usize>(
    mut block: &mut [T],
    slots: [usize; N],
    lines: usize,
) -> [&mut [T]; N] {
    let mut parts: [&mut [T]; N] = [(); N].map(|()| Default::default());
    for index in (0..N).rev() {
        let (before, part) = block.split_at_mut(slots[index]);
        block = before;
        parts[index] = &mut part[..lines];
    }
    parts
}

/// A block's lines, for a kernel whose slots may be the same or lie in any order.
#[inline(always)]
pub fn cells<T>(block: &mut [T]) -> &[Cell<T>] {
    Cell::from_mut(block).as_slice_of_cells()
}
