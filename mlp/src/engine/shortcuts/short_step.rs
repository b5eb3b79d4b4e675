//! The whole of a small network's step on a batch of one or two vectors, in one function.
//!
//! Such a step spends most of its instructions on finding its way. So the general [`Pass`] is
//! compiled once more, with the layout and the number of blocks as constants, and with a bound on
//! the widths. The bits are the same.
//!
//! Gain: 1.3 × for `fit` on `xor`, and 1.4 × on `spiral`.

use crate::data::Batch;
use crate::engine::kernels::dense::gradient::Write;
use crate::engine::layout::{Across, Widths};
use crate::engine::pass::{GradientPart, Gradients, Pass, Start};
use crate::engine::tile::Tile;
use crate::engine::workspace::Workspace;
use crate::float::Float;
use mlp_simd::{Cpu, Vector, vectorized};

/// The most blocks of a short step.
pub const SHORT_STEP_BLOCKS: usize = 2;

/// Where the gradient of a short step goes.
pub enum Target<'a, F> {
    Gradient {
        parameters: &'a [F],
        gradient: &'a mut [F],
        write: Write,
    },
    /// It is added to the parameters themselves.
    Parameters(&'a mut [F]),
}

/// Returns the weighted sum of the samples' losses. The pass has no dropout, nothing frozen, and no
/// gradient for the inputs.
#[inline(always)]
pub fn run<V: Vector<Scalar: Float>>(
    cpu: Cpu<V>,
    pass: &Pass<'_>,
    batch: &Batch<'_, V::Scalar>,
    mut target: Target<'_, V::Scalar>,
    workspace: &mut Workspace<V::Scalar>,
) -> f64 {
    workspace
        .blocks
        .reserve(SHORT_STEP_BLOCKS * pass.plan.by_samples.stride * V::LANES);
    let lines = V::lines_mut(&mut workspace.blocks);
    if batch.rows.len() <= V::LANES {
        vectorized!(cpu, on_blocks::<V, 1>(cpu, pass, batch, &mut target, lines))
    } else {
        vectorized!(
            cpu,
            on_blocks::<V, SHORT_STEP_BLOCKS>(cpu, pass, batch, &mut target, lines)
        )
    }
}

#[inline(always)]
fn on_blocks<V: Vector<Scalar: Float>, const BLOCKS: usize>(
    cpu: Cpu<V>,
    pass: &Pass<'_>,
    batch: &Batch<'_, V::Scalar>,
    target: &mut Target<'_, V::Scalar>,
    lines: &mut [V::Line],
) -> f64 {
    // All of this restates what is known, in such a way that the compiler knows it too.
    let pass = Pass {
        gradients: Gradients::Parameters,
        frozen: None,
        dropout: None,
        ..*pass
    };
    let layout = &pass.plan.by_samples;
    let rows_in_last_block = (batch.rows.len() - 1) % V::LANES + 1;
    let tile = &mut Tile {
        cpu,
        layout,
        across: Across::Samples,
        widths: Widths::Small,
        lines: &mut lines[..BLOCKS * layout.stride],
        stride: layout.stride,
        blocks: BLOCKS,
        first: 0,
        rows: (BLOCKS - 1) * V::LANES + rows_in_last_block,
    };

    let parameters = match &*target {
        Target::Gradient { parameters, .. } => *parameters,
        Target::Parameters(parameters) => parameters,
    };
    // A batch's inputs have been checked.
    let _ = pass.forward_inlined(tile, parameters, Start::Inputs(&batch.inputs, &batch.rows));
    pass.backward_inlined(tile, parameters, Some(batch));
    let (gradient, write) = match target {
        Target::Gradient {
            gradient, write, ..
        } => (gradient, *write),
        Target::Parameters(parameters) => (parameters, Write::Add),
    };
    pass.gradient_inlined(
        tile,
        &[],
        Widths::Small,
        GradientPart::Whole,
        gradient,
        write,
    );
    tile.loss()
}
