//! The whole of a small network's step on a batch of one or two vectors, in one function.
//!
//! Such a step spends most of its instructions on finding its way. So [`walk`](super::walk) is compiled once more
//! with the layout and the number of blocks as constants, and with a bound on the widths. The bits are the same.

use crate::data::Batch;
use crate::engine::plan::{Across, BlockLayout};
use crate::engine::tile::Tile;
use crate::engine::walk::{Part, Pass};
use crate::float::Float;
use mlp_simd::{Aligned, Cpu, Vector, vectorized};

/// The most blocks of a short step.
const MAX_BLOCKS: usize = 2;

pub struct ShortStep<'a, F: Float> {
    pub pass: &'a Pass<'a>,
    pub layout: &'a BlockLayout,
    pub batch: &'a Batch<'a, F>,
    /// `None` if they are the target.
    pub parameters: Option<&'a [F]>,
    /// Where the gradient goes, and whether it is added.
    pub target: &'a mut [F],
    pub add: bool,
}

/// The layout for the step, if it is a short one. The choice does not depend on the CPU.
#[inline(always)]
pub fn plan<'a, F: Float>(pass: &Pass<'a>, batch: &Batch<'_, F>) -> Option<&'a BlockLayout> {
    let (layout, rows) = (&pass.plan.by_samples, batch.rows.len());
    let plain = pass.learning && pass.dropout.is_none() && !pass.input_gradient && batch.built_in.is_some();
    // Fitted to where the other layout is the quicker one, in `benches/sweep.rs`.
    let pays = rows <= MAX_BLOCKS * F::LANES && pass.plan.architecture.parameters <= 128 * rows + 32;
    (layout.small && plain && pays).then_some(layout)
}

impl<F: Float> ShortStep<'_, F> {
    /// Returns the weighted sum of the samples' losses. Where a vector takes four registers, the gain is not worth
    /// the time to compile it, and this does nothing.
    #[inline(always)]
    pub fn take<V: Vector<Scalar = F>>(&mut self, cpu: Cpu<V>, blocks: &mut Aligned<F>) -> Option<f64> {
        blocks.reserve(MAX_BLOCKS * self.layout.stride * V::LANES);
        if const { V::REGISTERS > 2 } {
            None
        } else if self.batch.rows.len() <= V::LANES {
            Some(vectorized!(cpu, self.on_blocks::<V, 1>(cpu, blocks)))
        } else {
            Some(vectorized!(cpu, self.on_blocks::<V, MAX_BLOCKS>(cpu, blocks)))
        }
    }

    #[inline(always)]
    fn on_blocks<V: Vector<Scalar = F>, const BLOCKS: usize>(
        &mut self,
        cpu: Cpu<V>,
        blocks: &mut [F],
    ) -> f64 {
        let Self { layout, batch, .. } = *self;
        let pass = Pass { learning: true, ..Pass::new(self.pass.plan, self.pass.logits) };
        let tile = &mut Tile {
            cpu,
            layout,
            across: Across::Samples,
            small: true,
            lines: &mut V::lines_mut(blocks)[..BLOCKS * layout.stride],
            stride: layout.stride,
            blocks: BLOCKS,
            first: 0,
            rows: (BLOCKS - 1) * V::LANES + (batch.rows.len() - 1) % V::LANES + 1,
        };
        let parameters = self.parameters.unwrap_or(self.target);
        pass.walk_forward(tile, parameters, &batch.inputs, &batch.rows, None);
        pass.walk_backward(tile, parameters, Some(batch));
        pass.walk_gradient(tile, true, Part::Whole, self.target, self.add);
        tile.loss()
    }
}
