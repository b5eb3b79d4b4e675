//! One tile's way through the stages: [`forward`], [`backward`] from the loss, and into the
//! [`gradient`].
//!
//! This is the general path, which serves every network. Each of the three phases is written once,
//! in a method that ends in `_inlined`. The method of the plain name compiles it for any tile, and
//! the short step for a small one.

mod backward;
mod forward;
mod gradient;

use super::kernels::own_loss;
use crate::activation::Activation;
use crate::architecture::Output;
use crate::data::{Batch, Matrix, Rows};
use crate::engine::frozen::Frozen;
use crate::engine::kernels::dense::fused::FusedDerivative;
use crate::engine::kernels::dropout::Dropout;
use crate::engine::plan::Plan;
use crate::engine::tile::Tile;
use crate::float::Float;
use core::ops::Range;
use mlp_optim::UserError;
use mlp_simd::{Vector, threads};

/// What a pass through a network computes.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub plan: &'a Plan,
    pub output: Output,
    pub gradients: Gradients,
    pub frozen: Option<&'a Frozen>,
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

/// All of a gradient, or a piece of one stage's.
pub enum GradientPart {
    Whole,
    /// These rows of a dense stage's weights.
    Weights {
        stage: usize,
        outputs: Range<usize>,
    },
    /// All of a stage but a dense one's weights.
    Rest {
        stage: usize,
    },
}

/// What follows a stage's operation.
pub(in crate::engine) struct AfterOperation<'a> {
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
            frozen: None,
            dropout: None,
            scale: 1.0,
        }
    }

    #[inline(always)]
    pub(in crate::engine) fn goes_back(&self) -> bool {
        self.gradients != Gradients::None
    }

    /// Whether the gradient is wanted of the tensor that starts at this parameter.
    #[inline(always)]
    fn trains(&self, start: usize) -> bool {
        self.goes_back() && self.frozen.is_none_or(|frozen| !frozen.has(start))
    }

    #[inline(always)]
    pub(in crate::engine) fn after_operation(&self, index: usize) -> AfterOperation<'_> {
        let architecture = &self.plan.architecture;
        let activation = architecture.activation(index, self.output);
        let is_last = index + 1 == architecture.stages.len();
        let dropout = self.dropout.as_ref().filter(|_| {
            let stage = &architecture.stages[index];
            stage.has_neurons && stage.layer + 1 < architecture.layers.len()
        });
        let fused = match (activation, dropout) {
            // Softmax's derivative mixes the neurons, so no other stage can apply it.
            (Activation::Softmax, _) | (Activation::Linear, None) => FusedDerivative::None,
            // The last stage has no next one, which would read the derivative off its values.
            (Activation::Relu, None) if !(is_last && self.goes_back()) => FusedDerivative::Relu,
            _ => FusedDerivative::Slopes,
        };
        AfterOperation {
            activation,
            dropout,
            fused,
        }
    }

    /// Forward, to the loss, and back: all but the gradient. Returns the weighted sum of the
    /// samples' losses.
    #[inline(always)]
    pub(in crate::engine) fn propagate<V: Vector<Scalar: Float>>(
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

    #[inline(always)]
    fn helpers(&self, rows: usize, sharing: Sharing) -> usize {
        match sharing {
            Sharing::Alone => 1,
            Sharing::WithHelpers => threads::helpers(self.plan.work(rows)),
        }
    }
}
