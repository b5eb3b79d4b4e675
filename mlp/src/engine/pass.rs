//! One tile's way through the layers: forward, back from the loss, and into the gradient.
//!
//! This is the general path, which serves every network. Each of the three phases is written once,
//! in a method that ends in `_inlined`. The method of the plain name compiles it for any tile, and
//! the short step for a small one.

use super::kernels::{activation, dense, own_loss};
use crate::activation::Activation;
use crate::architecture::Output;
use crate::data::{Batch, Matrix, Rows};
use crate::engine::kernels::activation::Slopes;
use crate::engine::kernels::dense::fused::FusedDerivative;
use crate::engine::kernels::dense::gradient::{Gradient, Write};
use crate::engine::kernels::dropout::Dropout;
use crate::engine::kernels::gather::{gather, gather_targets};
use crate::engine::kernels::loss::loss_backward;
use crate::engine::kernels::transposition::transpose_values;
use crate::engine::layout::Widths;
use crate::engine::plan::Plan;
use crate::engine::tile::Tile;
use crate::float::Float;
use core::ops::Range;
use mlp_optim::UserError;
use mlp_simd::threads::Chunks;
use mlp_simd::{NotFinite, Vector, threads, vectorized};

/// What a pass through a network computes.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub plan: &'a Plan,
    pub output: Output,
    pub gradients: Gradients,
    pub dropout: Option<Dropout>,
    /// The factor on each sample's weighted gradient: `1 / rows` for that of the mean loss.
    pub scale: f64,
}

/// The gradients that are wanted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gradients {
    None,
    Parameters,
    ParametersAndInputs,
}

/// Where a forward pass starts.
#[derive(Clone, Copy)]
pub enum Start<'a, F> {
    /// At the user's inputs, of which the batch has these rows.
    Inputs(&'a Matrix<'a, F>, &'a Rows<'a>),
    /// After the first layer's product, which is in the tile already.
    FirstProduct,
}

/// Whether other threads may help with a tile.
#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    Alone,
    WithHelpers,
}

/// All of a gradient, or a piece of one layer's.
pub enum GradientPart {
    Whole,
    Weights { layer: usize, outputs: Range<usize> },
    Biases { layer: usize },
}

/// What follows a layer's product.
pub(super) struct AfterProduct<'a> {
    activation: Activation,
    dropout: Option<&'a Dropout>,
    pub fused: FusedDerivative,
}

impl<'a> Pass<'a> {
    /// A forward pass and nothing else.
    #[inline]
    pub fn forward_only(plan: &'a Plan, output: Output) -> Self {
        Self {
            plan,
            output,
            gradients: Gradients::None,
            dropout: None,
            scale: 1.0,
        }
    }

    #[inline(always)]
    pub(super) fn goes_back(&self) -> bool {
        self.gradients != Gradients::None
    }

    #[inline(always)]
    pub(super) fn after_product(&self, index: usize) -> AfterProduct<'_> {
        let architecture = &self.plan.architecture;
        let activation = architecture.activation(index, self.output);
        let is_last = index + 1 == architecture.layers.len();
        let dropout = self.dropout.as_ref().filter(|_| !is_last);
        let fused = match (activation, dropout) {
            // Softmax's derivative mixes the neurons, so no product can apply it.
            (Activation::Softmax, _) | (Activation::Linear, None) => FusedDerivative::None,
            // The last layer has no next one, whose product would read the derivative off its
            // values.
            (Activation::Relu, None) if !(is_last && self.goes_back()) => FusedDerivative::Relu,
            _ => FusedDerivative::Slopes,
        };
        AfterProduct {
            activation,
            dropout,
            fused,
        }
    }

    /// Computes each layer's values. Fails, after all of that, if an input is not finite.
    #[inline(never)]
    pub(super) fn forward<V: Vector<Scalar: Float>>(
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
    pub(super) fn forward_inlined<V: Vector<Scalar: Float>>(
        &self,
        tile: &mut Tile<'_, V>,
        parameters: &[V::Scalar],
        start: Start<'_, V::Scalar>,
    ) -> Result<(), NotFinite> {
        let slots = &tile.layout.slots[..];
        let mut verdict = Ok(());
        if let Start::Inputs(inputs, rows) = start {
            let transposed = slots[0].transposed.filter(|_| self.goes_back());
            verdict = gather(tile, inputs, rows, slots[0].value, transposed);
        }

        let layers = self.plan.architecture.layers.iter().zip(slots.windows(2));
        for (index, (layer, slots)) in layers.enumerate() {
            let AfterProduct {
                activation,
                dropout,
                fused,
            } = self.after_product(index);
            let input = &slots[0].bounded(tile.widths);
            let output = &slots[1].bounded(tile.widths);
            if index > 0 || !matches!(start, Start::FirstProduct) {
                dense::forward(
                    tile,
                    &parameters[layer.start..],
                    input,
                    output,
                    fused.activation(),
                );
            }
            if fused == FusedDerivative::Slopes || matches!(activation, Activation::Softmax) {
                let slopes = if self.goes_back() {
                    Slopes::Keep
                } else {
                    Slopes::Discard
                };
                activation::forward(tile, output, activation, slopes);
            }
            if let Some(dropout) = dropout {
                dropout.apply(tile, output, index, activation);
            }
            if self.goes_back() {
                transpose_values(tile, output);
            }
        }
        verdict
    }

    /// Takes the outputs' deltas back through the layers. With a batch, it first computes them from
    /// its loss.
    #[inline(never)]
    pub(super) fn backward<V: Vector<Scalar: Float>>(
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
    pub(super) fn backward_inlined<V: Vector<Scalar: Float>>(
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
        let layers = &self.plan.architecture.layers;
        for (index, (layer, slots)) in layers.iter().zip(layout.slots.windows(2)).enumerate().rev()
        {
            let AfterProduct {
                activation, fused, ..
            } = self.after_product(index);
            let input = &slots[0].bounded(tile.widths);
            let output = &slots[1].bounded(tile.widths);
            // The next layer's product has applied this activation's derivative, except for
            // softmax and the last layer.
            let is_last = index + 1 == layers.len();
            if matches!(activation, Activation::Softmax)
                || is_last && fused == FusedDerivative::Slopes
            {
                activation::backward(tile, output, activation);
            }
            if index > 0 || self.gradients == Gradients::ParametersAndInputs {
                let derivative = match index {
                    0 => FusedDerivative::None,
                    _ => self.after_product(index - 1).fused,
                };
                dense::backward(tile, &parameters[layer.start..], input, output, derivative);
            }
        }
    }

    /// Forward, to the loss, and back: all but the gradient. Returns the weighted sum of the
    /// samples' losses.
    #[inline(always)]
    pub(super) fn propagate<V: Vector<Scalar: Float>>(
        &self,
        tile: &mut Tile<'_, V>,
        parameters: &[V::Scalar],
        batch: &Batch<'_, V::Scalar>,
        sharing: Sharing,
    ) -> Result<f64, UserError> {
        tile.in_groups::<UserError>(
            self.helpers(tile.rows, sharing),
            #[inline(always)]
            |group| {
                // A batch's inputs have been checked.
                let _ = self.forward(group, parameters, Start::Inputs(&batch.inputs, &batch.rows));
                if batch.built_in.is_none() {
                    own_loss::call(group, batch)?;
                }
                self.backward(group, parameters, Some(batch));
                Ok(())
            },
        )?;
        Ok(tile.loss())
    }

    /// Sums the gradient over the tile's samples. Threads take whole rows of weights.
    #[inline(always)]
    pub(super) fn gradient<V: Vector>(
        &self,
        tile: &Tile<'_, V>,
        gradient: &mut [V::Scalar],
        write: Write,
        sharing: Sharing,
    ) {
        if self.helpers(tile.rows, sharing) < 2 {
            return self.gradient_part(tile, GradientPart::Whole, gradient, write);
        }
        for (index, layer) in self.plan.architecture.layers.iter().enumerate() {
            // Reading and writing a weight's gradient costs as much as eight samples.
            let work = layer.weights().len().saturating_mul(tile.rows + 8) / V::LANES;
            let weight_rows = Chunks::new(&mut gradient[layer.weights()], layer.inputs);
            threads::for_each(threads::helpers(work), weight_rows, &|share| {
                let outputs = share.first..share.first + share.values.len() / layer.inputs;
                self.gradient_part(
                    tile,
                    GradientPart::Weights {
                        layer: index,
                        outputs,
                    },
                    share.values,
                    write,
                );
            });
            let biases = &mut gradient[layer.biases().start..];
            self.gradient_part(tile, GradientPart::Biases { layer: index }, biases, write);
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
    pub(super) fn gradient_inlined<V: Vector>(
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
            GradientPart::Whole => 0..self.plan.architecture.layers.len(),
            GradientPart::Weights { layer, .. } | GradientPart::Biases { layer } => {
                layer..layer + 1
            }
        };
        for index in indices {
            let layer = &self.plan.architecture.layers[index];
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
            // Each kernel is called in one place, because each call is a copy of it.
            let weights = match &part {
                GradientPart::Whole => Some((layer.start, 0..output.width)),
                GradientPart::Weights { outputs, .. } => Some((0, outputs.clone())),
                GradientPart::Biases { .. } => None,
            };
            let biases = match part {
                GradientPart::Whole => Some(layer.biases().start),
                GradientPart::Weights { .. } => None,
                GradientPart::Biases { .. } => Some(0),
            };
            if let Some((start, outputs)) = weights {
                gradient.weights(outputs, &mut target[start..]);
            }
            if let Some(start) = biases {
                gradient.biases(&mut target[start..]);
            }
        }
    }

    #[inline(always)]
    fn helpers(&self, rows: usize, sharing: Sharing) -> usize {
        match sharing {
            Sharing::Alone => 1,
            Sharing::WithHelpers => threads::helpers(self.plan.work(rows)),
        }
    }
}
