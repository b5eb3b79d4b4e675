//! From a tile's values and deltas to the flat gradient, in ascending order.

use super::{GradientPart, Pass, Sharing};
use crate::architecture::Operation;
use crate::engine::kernels::dense::gradient::{Gradient, Write};
use crate::engine::kernels::embedding;
use crate::engine::layout::Widths;
use crate::engine::tile::Tile;
use crate::place::Role;
use mlp_simd::threads::Chunks;
use mlp_simd::{Vector, threads, vectorized};

impl Pass<'_> {
    /// Sums the gradient over the tile's samples. Threads take whole rows of weights.
    /// Only embeddings read the `parameters`, so a plain stack may pass none.
    #[inline(always)]
    pub(in crate::engine) fn gradient<V: Vector>(
        &self,
        tile: &Tile<'_, V>,
        parameters: &[V::Scalar],
        gradient: &mut [V::Scalar],
        write: Write,
        sharing: Sharing,
    ) {
        if let Some(frozen) = self.frozen
            && write == Write::Overwrite
        {
            for range in &frozen.ranges {
                gradient[range.clone()].fill(V::Scalar::default());
            }
        }
        if self.helpers(tile.rows, sharing) < 2 {
            return self.gradient_part(tile, parameters, GradientPart::Whole, gradient, write);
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
                    self.gradient_part(tile, parameters, part, share.values, write);
                });
                rest = stage.biases().start;
            }
            let part = GradientPart::Rest { stage: index };
            self.gradient_part(tile, parameters, part, &mut gradient[rest..], write);
        }
    }

    #[inline(never)]
    fn gradient_part<V: Vector>(
        &self,
        tile: &Tile<'_, V>,
        parameters: &[V::Scalar],
        part: GradientPart,
        target: &mut [V::Scalar],
        write: Write,
    ) {
        vectorized!(
            tile.cpu,
            self.gradient_inlined(tile, parameters, Widths::Any, part, target, write)
        )
    }

    /// `target` starts where the part does. `widths` is apart from the tile so that it is a
    /// constant.
    #[inline(always)]
    pub(in crate::engine) fn gradient_inlined<V: Vector>(
        &self,
        tile: &Tile<'_, V>,
        parameters: &[V::Scalar],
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
            if !matches!(widths.operation(stage), Operation::Dense { .. }) {
                self.other_gradient(
                    gradient,
                    parameters,
                    index,
                    &mut target[position(stage.start)..],
                );
                continue;
            }
            // Each kernel is called in one place, because each call is a copy of it.
            let weight_rows = match &part {
                GradientPart::Whole => Some(0..output.width),
                GradientPart::Weights { outputs, .. } => Some(outputs.clone()),
                GradientPart::Rest { .. } => None,
            };
            if let Some(rows) = weight_rows.filter(|_| self.trains(stage.start)) {
                gradient.weights(rows, &mut target[position(stage.start)..]);
            }
            let biases = stage.biases().start;
            if !matches!(part, GradientPart::Weights { .. }) && self.trains(biases) {
                gradient.biases(&mut target[position(biases)..]);
            }
        }
    }

    /// For a stage that is not dense. `target` starts where its parameters do.
    #[inline(never)]
    fn other_gradient<V: Vector>(
        &self,
        gradient: Gradient<'_, V>,
        parameters: &[V::Scalar],
        stage: usize,
        target: &mut [V::Scalar],
    ) {
        let architecture = &self.plan.architecture;
        let output = gradient.output;
        for (index, tensor) in architecture.tensors_of(stage).iter().enumerate() {
            if !self.trains(tensor.range.start) {
                continue;
            }
            let target = &mut target[tensor.range.start - architecture.stages[stage].start..];
            match tensor.role {
                Role::Scale => gradient.sums_apart(output.terms, 0..output.width, target),
                Role::Shift => gradient.sums_apart(output.delta, 0..output.width, target),
                Role::Category | Role::Frequency | Role::Wave => {
                    embedding::gradient(
                        gradient,
                        &architecture.embedded[index],
                        parameters,
                        target,
                    );
                }
                Role::Weight | Role::Bias => unreachable!("they belong to dense stages"),
            }
        }
    }
}
