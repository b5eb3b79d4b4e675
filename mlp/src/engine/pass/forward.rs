//! From the inputs to the outputs.

use super::{AfterOperation, Pass, Start};
use crate::activation::Activation;
use crate::architecture::Operation;
use crate::engine::kernels::activation::Slopes;
use crate::engine::kernels::dense::fused::FusedDerivative;
use crate::engine::kernels::gather::gather;
use crate::engine::kernels::norm::Norm;
use crate::engine::kernels::transposition::transpose_values;
use crate::engine::kernels::{activation, dense, embedding, norm, residual};
use crate::engine::tile::Tile;
use crate::float::Float;
use mlp_simd::{NotFinite, Vector, vectorized};

impl Pass<'_> {
    /// Computes each stage's values. Fails, after all of that, if an input is not finite, or
    /// is not among its column's codes.
    #[inline(never)]
    pub(in crate::engine) fn forward<V: Vector<Scalar: Float>>(
        &self,
        tile: &mut Tile<'_, V>,
        parameters: &[V::Scalar],
        start: Start<'_, V::Scalar>,
    ) -> Result<(), NotFinite> {
        vectorized!(
            tile.cpu,
            self.forward_inlined(&mut tile.local(), parameters, start)
        )
    }

    #[inline(always)]
    pub(in crate::engine) fn forward_inlined<V: Vector<Scalar: Float>>(
        &self,
        tile: &mut Tile<'_, V>,
        parameters: &[V::Scalar],
        start: Start<'_, V::Scalar>,
    ) -> Result<(), NotFinite> {
        let slots = &tile.layout.slots[..];
        let mut verdict = Ok(());
        if let Start::Inputs(inputs, rows) = start {
            let transposed = slots[0].transposed.filter(|_| self.trains(0));
            verdict = gather(tile, inputs, rows, slots[0].value, transposed);
        }

        let slopes = if self.goes_back() {
            Slopes::Keep
        } else {
            Slopes::Discard
        };
        let stages = &self.plan.architecture.stages;
        for (index, (stage, slots)) in stages.iter().zip(slots.windows(2)).enumerate() {
            let AfterOperation {
                activation,
                dropout,
                fused,
            } = self.after_operation(index);
            let input = &slots[0].bounded(tile.widths);
            let output = &slots[1].bounded(tile.widths);
            let parameters = &parameters[stage.start..];
            match tile.widths.operation(stage) {
                Operation::Embed => {
                    let embedded = &self.plan.architecture.embedded;
                    let codes =
                        embedding::forward(tile.local(), embedded, parameters, input, output);
                    verdict = verdict.and(codes);
                }
                Operation::Dense { .. } if index == 0 && matches!(start, Start::FirstProduct) => {}
                Operation::Dense { .. } => {
                    dense::forward(tile, parameters, input, output, fused.activation());
                }
                Operation::LayerNorm(settings) => {
                    let norm = Norm::new(settings, parameters, input, output);
                    norm::forward(tile.local(), norm, fused.activation(), slopes);
                }
                Operation::Residual { span } => {
                    let terms = [input, &tile.layout.slots[index - span]];
                    residual::forward(tile.local(), terms, output, fused.activation());
                }
            }
            if fused == FusedDerivative::Slopes || matches!(activation, Activation::Softmax) {
                activation::forward(tile, output, activation, slopes);
            }
            if let Some(dropout) = dropout {
                dropout.apply(tile, output, stage.layer, activation);
            }
            // Only the gradient of the next stage's weights reads the transposed values.
            if output.transposed.is_some() && self.trains(stages[index + 1].start) {
                transpose_values(tile, output);
            }
        }
        verdict
    }
}
