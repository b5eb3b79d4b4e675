//! From a tile's values and deltas to the flat gradient, in ascending order.

use super::{GradientPart, Pass, Sharing};
use crate::architecture::Operation;
use crate::engine::kernels::dense::gradient::{Gradient, Write};
use crate::engine::kernels::{embedding, norm};
use crate::engine::layout::Widths;
use crate::engine::tile::Tile;
use mlp_simd::threads::Chunks;
use mlp_simd::{Vector, threads, vectorized};

impl Pass<'_> {
    /// Sums the gradient over the tile's samples. Threads take whole rows of weights.
    #[inline(always)]
    pub(in crate::engine) fn gradient<V: Vector>(
        &self,
        tile: &Tile<'_, V>,
        gradient: &mut [V::Scalar],
        write: Write,
        sharing: Sharing,
    ) {
        if self.helpers(tile.rows, sharing) < 2 {
            return self.gradient_part(tile, GradientPart::Whole, gradient, write);
        }
        for (index, stage) in self.plan.architecture.stages.iter().enumerate() {
            let mut rest = stage.start;
            if stage.is_dense() {
                // Reading and writing a weight's gradient costs as much as eight samples.
                let work = stage.weights().len().saturating_mul(tile.rows + 8) / V::LANES;
                let weight_rows = Chunks::new(&mut gradient[stage.weights()], stage.inputs);
                threads::for_each(threads::helpers(work), weight_rows, &|share| {
                    let part = GradientPart::Weights {
                        stage: index,
                        outputs: share.first..share.first + share.values.len() / stage.inputs,
                    };
                    self.gradient_part(tile, part, share.values, write);
                });
                rest = stage.biases().start;
            }
            let part = GradientPart::Rest { stage: index };
            self.gradient_part(tile, part, &mut gradient[rest..], write);
        }
    }

    #[inline(never)]
    fn gradient_part<V: Vector>(
        &self,
        tile: &Tile<'_, V>,
        part: GradientPart,
        target: &mut [V::Scalar],
        write: Write,
    ) {
        vectorized!(
            tile.cpu,
            self.gradient_inlined(tile, Widths::Any, part, target, write)
        )
    }

    /// `target` starts where the part does. `widths` is apart from the tile so that it is a
    /// constant.
    #[inline(always)]
    pub(in crate::engine) fn gradient_inlined<V: Vector>(
        &self,
        tile: &Tile<'_, V>,
        widths: Widths,
        part: GradientPart,
        target: &mut [V::Scalar],
        write: Write,
    ) {
        let Tile {
            cpu,
            layout,
            across,
            stride,
            blocks,
            rows,
            ..
        } = *tile;
        let lines = &*tile.lines;
        let indices = match part {
            GradientPart::Whole => 0..self.plan.architecture.stages.len(),
            GradientPart::Weights { stage, .. } | GradientPart::Rest { stage } => stage..stage + 1,
        };
        for index in indices {
            let stage = &self.plan.architecture.stages[index];
            let input = &layout.slots[index].bounded(widths);
            let output = &layout.slots[index + 1].bounded(widths);
            let gradient = Gradient {
                cpu,
                across,
                lines,
                stride,
                blocks,
                rows,
                input,
                output,
                write,
            };
            // Where the target has a parameter, if the part starts with that one.
            let position = |parameter: usize| match part {
                GradientPart::Whole => parameter,
                GradientPart::Weights { .. } | GradientPart::Rest { .. } => 0,
            };
            match widths.operation(stage) {
                Operation::Embed => {
                    embedding::gradient(gradient, &self.plan.architecture.embedded, target);
                }
                Operation::Dense { .. } => {
                    // Each kernel is called in one place, because each call is a copy of it.
                    let weight_rows = match &part {
                        GradientPart::Whole => Some(0..output.width),
                        GradientPart::Weights { outputs, .. } => Some(outputs.clone()),
                        GradientPart::Rest { .. } => None,
                    };
                    if let Some(rows) = weight_rows {
                        gradient.weights(rows, &mut target[position(stage.start)..]);
                    }
                    if !matches!(part, GradientPart::Weights { .. }) {
                        gradient.biases(&mut target[position(stage.biases().start)..]);
                    }
                }
                Operation::LayerNorm(settings) => {
                    norm::gradient(gradient, settings, &mut target[position(stage.start)..]);
                }
                Operation::Residual { .. } => {}
            }
        }
    }
}
