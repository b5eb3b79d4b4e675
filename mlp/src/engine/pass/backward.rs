//! From the loss back to the inputs.
//!
//! A slot's deltas end up as those *before* its activation. Each stage overwrites its input's
//! deltas, and applies that activation's derivative as it does. Where a residual block starts, the
//! deltas of its end are then added, under the same derivative.

use super::{AfterOperation, Gradients, Pass};
use crate::activation::Activation;
use crate::architecture::Operation;
use crate::data::Batch;
use crate::engine::kernels::dense::fused::FusedDerivative;
use crate::engine::kernels::dense::gradient::Write;
use crate::engine::kernels::embedding::InputDeltas;
use crate::engine::kernels::gather::gather_targets;
use crate::engine::kernels::loss::loss_backward;
use crate::engine::kernels::norm::Norm;
use crate::engine::kernels::{activation, dense, embedding, norm, residual};
use crate::engine::layout::Widths;
use crate::engine::tile::Tile;
use crate::float::Float;
use mlp_simd::{Vector, vectorized};

impl Pass<'_> {
    /// Takes the outputs' deltas back through the stages. With a batch, it first computes them from
    /// its loss.
    #[inline(never)]
    pub(in crate::engine) fn backward<V: Vector<Scalar: Float>>(
        &self,
        tile: &mut Tile<'_, V>,
        parameters: &[V::Scalar],
        batch: Option<&Batch<'_, V::Scalar>>,
    ) {
        vectorized!(
            tile.cpu,
            self.backward_inlined(&mut tile.local(), parameters, batch)
        )
    }

    #[inline(always)]
    pub(in crate::engine) fn backward_inlined<V: Vector<Scalar: Float>>(
        &self,
        tile: &mut Tile<'_, V>,
        parameters: &[V::Scalar],
        batch: Option<&Batch<'_, V::Scalar>>,
    ) {
        if let Some(batch) = batch {
            if batch.built_in.is_some() {
                gather_targets(tile, batch);
            }
            loss_backward(tile, batch, self.scale);
        }
        if !self.goes_back() {
            return;
        }

        let layout = tile.layout;
        let stages = &self.plan.architecture.stages;
        let to_the_inputs = self.gradients == Gradients::ParametersAndInputs;
        let last_needed = match self.frozen {
            Some(frozen) if !to_the_inputs => frozen.first_trained,
            _ => 0,
        };
        for (index, (stage, slots)) in stages.iter().zip(layout.slots.windows(2)).enumerate().rev()
        {
            if index < last_needed {
                break;
            }
            let AfterOperation {
                activation, fused, ..
            } = self.after_operation(index);
            let input = &slots[0].bounded(tile.widths);
            let output = &slots[1].bounded(tile.widths);
            // The next stage has applied this activation's derivative, except for softmax and the
            // last stage.
            let is_last = index + 1 == stages.len();
            if matches!(activation, Activation::Softmax)
                || is_last && fused == FusedDerivative::Slopes
            {
                activation::backward(tile, output, activation);
            }

            let parameters = &parameters[stage.start..];
            let wants_input_deltas = index > last_needed || to_the_inputs;
            let derivative = match index {
                0 => FusedDerivative::None,
                _ => self.after_operation(index - 1).fused,
            };
            match tile.widths.operation(stage) {
                Operation::Dense { .. } if !wants_input_deltas => {}
                Operation::Dense { .. } => {
                    dense::backward(tile, parameters, input, output, derivative);
                }
                // These two also prepare their own gradient.
                Operation::Embed => {
                    let embedded = &self.plan.architecture.embedded;
                    let deltas = if to_the_inputs {
                        InputDeltas::Wanted
                    } else {
                        InputDeltas::Unused
                    };
                    embedding::backward(tile.local(), embedded, parameters, input, output, deltas);
                }
                Operation::LayerNorm(settings) => {
                    let norm = Norm::new(settings, parameters, input, output);
                    norm::backward(tile.local(), norm, derivative);
                }
                Operation::Residual { .. } => {
                    residual::backward(tile.local(), input, output, derivative, Write::Overwrite);
                }
            }
            // The short step has no residual blocks.
            if wants_input_deltas && tile.widths == Widths::Any {
                for skip in self.plan.architecture.skips_from(index) {
                    let end = &layout.slots[skip.to + 1];
                    residual::backward(tile.local(), input, end, derivative, Write::Add);
                }
            }
        }
    }
}
