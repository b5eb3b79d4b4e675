//! The engine's working memory.

use crate::engine::layout::BlockLayout;
use crate::engine::tile::Tile;
use crate::float::Float;
use alloc::vec::Vec;
use core::ops::Range;
use mlp_simd::{Aligned, Cpu, Vector};

/// Working memory. It grows when needed, and fits any network.
#[derive(Clone, Debug, Default)]
pub struct Workspace<F: Float> {
    pub(super) blocks: Aligned<F>,
    /// The first layer of a large prediction, repacked.
    pub(super) panels: Aligned<F>,
    /// Gradients for the second halves of a batch.
    pub(super) spare_gradients: Vec<Aligned<F>>,
    /// What a loss on derivatives is shown of a tile.
    pub(super) table: Vec<f64>,
    /// For the threads that take a share of a batch.
    pub(super) helpers: Vec<Self>,
}

impl<F: Float> Workspace<F> {
    /// A tile for the rows at these positions in the batch. It holds what the last such tile left.
    #[inline(always)]
    pub(super) fn tile<'a, V: Vector<Scalar = F>>(
        &'a mut self,
        cpu: Cpu<V>,
        layout: &'a BlockLayout,
        stride: usize,
        rows: Range<usize>,
    ) -> Tile<'a, V> {
        self.blocks
            .reserve(layout.blocks(rows.len()) * stride * V::LANES);
        Tile::new(cpu, layout, V::lines_mut(&mut self.blocks), stride, rows)
    }
}
