//! The gradient of a loss on a batch.

use crate::architecture::Output;
use crate::backprop::masks::Masks;
use crate::data::{AsMatrix, Batch, Samples, Targets};
use crate::engine::{
    Descent, Dropout, Frozen, Gradients, Pass, Plan, Results, Workspace, Write, engine,
};
use crate::error::{Error, Result};
use crate::float::Float;
use crate::loss::LossFunction;
use crate::network::Network;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;
use mlp_simd::{Aligned, Allowed};
use ndarray::ArrayView2;

/// The gradient of a network, and the memory to compute it. It does not borrow the network, and
/// serves any other of the same shape. After the first batch of a size it allocates nothing.
///
/// Give it a loss with [`loss_and_gradient`](Self::loss_and_gradient), or the derivative of your
/// own objective:
///
/// ```
/// use mlp::ndarray::array;
/// use mlp::{Activation, Backprop, Network};
///
/// let net = Network::<f64>::builder(2).layer(1, Activation::Linear).build_from(&[2.0, 3.0, 1.0])?;
/// let mut backprop = Backprop::new(&net).with_input_gradient();
/// assert_eq!(backprop.forward(&net, &array![[1.0, 10.0]])?, array![[33.0]]);
/// backprop.backward(&net, &array![[1.0]])?;
/// assert_eq!(backprop.gradient(), [1.0, 10.0, 1.0]);
/// assert_eq!(backprop.input_gradient()?, array![[2.0, 3.0]]);
/// # Ok::<(), mlp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Backprop<F: Float> {
    pub(super) plan: Plan,
    pub(super) write: Write,
    pub(super) gradients: Gradients,
    pub(super) frozen: Option<Frozen>,
    /// The weights on which the L2 penalty acts.
    pub(super) decayed: Vec<Range<usize>>,
    pub(super) masks: Masks,
    class_weights: Option<Arc<[f64]>>,
    mean_weight: Option<f64>,

    /// The gradient, and its padding.
    pub(super) padded: Aligned<F>,
    pub(super) input_gradient: Vec<F>,
    sample_losses: Vec<F>,
    pub(super) outputs: Vec<F>,

    pub(super) workspace: Workspace<F>,
    /// The forward pass that the workspace holds.
    pub(super) kept: Option<Kept>,
    pub(super) descent: Descent<F>,
}

/// What a backward pass must know about the forward pass before it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Kept {
    pub rows: usize,
    pub output: Output,
    pub dropout: Option<Dropout>,
    /// Of the network's parameters.
    pub fingerprint: u64,
}

impl<F: Float> Backprop<F> {
    /// Memory for the gradient of `network`.
    pub fn new(network: &Network<F>) -> Self {
        Self {
            plan: network.plan.clone(),
            write: Write::Overwrite,
            gradients: Gradients::Parameters,
            frozen: None,
            decayed: network.weight_ranges(),
            masks: Masks::default(),
            class_weights: None,
            mean_weight: None,
            padded: Aligned::zeros(network.padded.len()),
            input_gradient: Vec::new(),
            sample_losses: Vec::new(),
            outputs: Vec::new(),
            workspace: Workspace::default(),
            kept: None,
            descent: Descent::default(),
        }
    }

    /// Makes each call add to the gradient, until [`clear_gradient`](Self::clear_gradient), and not
    /// replace it.
    #[must_use]
    pub fn accumulating(self) -> Self {
        Self {
            write: Write::Add,
            ..self
        }
    }

    /// Makes each call compute the [`input_gradient`](Self::input_gradient) too.
    #[must_use]
    pub fn with_input_gradient(self) -> Self {
        Self {
            gradients: Gradients::ParametersAndInputs,
            ..self
        }
    }

    /// The chance, below 1, that a hidden neuron is dropped for a sample. The others are scaled up.
    /// Each [`forward`](Self::forward) and [`loss_and_gradient`](Self::loss_and_gradient) draws new
    /// masks: those that a trainer with the same seed has in its step of that number.
    #[must_use]
    pub fn dropout(mut self, rate: f64) -> Self {
        self.set_dropout(rate);
        self
    }

    /// Changes the [`dropout`](Self::dropout) rate, from the next forward pass on.
    pub fn set_dropout(&mut self, rate: f64) {
        self.masks.rate = rate;
    }

    /// The seed of dropout; 0 by default.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.masks.seek(seed, 0);
        self
    }

    /// A weight for each class in [`loss_and_gradient`](Self::loss_and_gradient), which multiplies
    /// each [sample's own](Samples::weights).
    #[must_use]
    pub fn class_weights(self, weights: &[f64]) -> Self {
        Self {
            class_weights: Some(weights.into()),
            ..self
        }
    }

    /// Divides weights by this mean of the whole set, as a trainer does, and not by each batch's
    /// own mean. Then they act also in a batch of one.
    #[must_use]
    pub fn mean_weight(self, mean: f64) -> Self {
        Self {
            mean_weight: Some(mean),
            ..self
        }
    }

    /// Returns the mean loss of a batch, and computes its gradient. The rows pass through in tiles,
    /// so the working memory does not grow with them.
    ///
    /// # Errors
    /// The data do not fit the network or the loss, or are not finite; then the gradient is as it
    /// was. Or a parameter or the loss is not finite.
    pub fn loss_and_gradient<'a>(
        &mut self,
        network: &Network<F>,
        loss: impl LossFunction<F>,
        inputs: impl AsMatrix<'a, F>,
        targets: impl Into<Targets<'a, F>>,
    ) -> Result<F> {
        self.loss_and_gradient_of(network, loss, Samples::new(inputs, targets))
    }

    /// The same, for samples with weights or a choice of rows.
    ///
    /// # Errors
    /// As [`loss_and_gradient`](Self::loss_and_gradient).
    pub fn loss_and_gradient_of(
        &mut self,
        network: &Network<F>,
        loss: impl LossFunction<F>,
        samples: Samples<'_, F>,
    ) -> Result<F> {
        self.check_use_with(network)?;
        let class_weights = self.class_weights.clone();
        let class_weights = class_weights.as_deref().unwrap_or_default();
        let mut batch = Batch::new(&samples, network.architecture(), &loss, class_weights)?;
        batch.check_rows(network.architecture())?;
        if let Some(total) = batch.total_weight() {
            batch
                .weights
                .divide_by(self.mean_weight.unwrap_or(total.mean()))?;
        }

        let rows = batch.rows.len();
        self.sample_losses.resize(rows, F::zero());
        self.size_input_gradient(rows);
        let mean = F::of(self.compute(network, &batch)? / rows as f64);
        if mean.is_finite() {
            Ok(mean)
        } else {
            Err(network.blame("the loss"))
        }
    }

    /// Computes the gradient of a checked batch's mean loss. Returns the weighted sum of its
    /// samples' losses.
    #[inline]
    pub(crate) fn compute(&mut self, network: &Network<F>, batch: &Batch<'_, F>) -> Result<f64> {
        self.kept = None;
        let pass = Pass {
            plan: &self.plan,
            output: batch.output,
            gradients: self.gradients,
            frozen: self.frozen.as_ref(),
            dropout: self.masks.draw(),
            scale: 1.0 / batch.rows.len() as f64,
        };
        let results = Results {
            gradient: &mut self.padded,
            write: self.write,
            sample_losses: &mut self.sample_losses,
            input_gradient: &mut self.input_gradient,
        };
        let loss =
            engine().loss_and_gradient(&pass, &network.padded, batch, results, &mut self.workspace);
        loss.map_err(Error::Loss)
    }

    /// The mean loss of a checked batch, without dropout. It need not be finite.
    pub(crate) fn mean_loss(&mut self, network: &Network<F>, batch: &Batch<'_, F>) -> Result<f64> {
        self.kept = None;
        network.mean_loss(batch, &mut self.workspace)
    }

    /// Adds the gradient of `(lambda / 2) Σ w²`, over weights and never biases, and returns that
    /// penalty. It leaves out [groups](Self::groups) that are frozen or have their own decay.
    ///
    /// # Errors
    /// `lambda` is negative or not finite, or the network has another shape.
    pub fn add_l2(&mut self, network: &Network<F>, lambda: f64) -> Result<F> {
        self.check_use_with(network)?;
        Allowed::NonNegative.check("the L2 penalty", lambda)?;
        self.add_l2_gradient(network, lambda);
        Ok(F::of(network.l2_penalty_of(&self.decayed, lambda)))
    }

    pub(crate) fn add_l2_gradient(&mut self, network: &Network<F>, lambda: f64) {
        network.add_l2_gradient_of(self.decayed.iter().cloned(), lambda, &mut self.padded);
    }

    /// The gradient, in the order of [`Network::parameters`].
    pub fn gradient(&self) -> &[F] {
        &self.padded[..self.plan.architecture.parameters]
    }

    /// The same, to clip, mask or average.
    pub fn gradient_mut(&mut self) -> &mut [F] {
        &mut self.padded[..self.plan.architecture.parameters]
    }

    /// Sets the gradient to 0.
    pub fn clear_gradient(&mut self) {
        self.padded.fill(F::zero());
    }

    /// The derivative for each input of the last batch.
    ///
    /// # Errors
    /// It was not asked for.
    pub fn input_gradient(&self) -> Result<ArrayView2<'_, F>> {
        if self.gradients != Gradients::ParametersAndInputs {
            return Err(Error::Usage(
                "the input gradient needs Backprop::new(&network).with_input_gradient()",
            ));
        }
        Ok(in_rows(
            &self.input_gradient,
            self.plan.architecture.inputs(),
        ))
    }

    /// Each row's loss, before its weight, in the last
    /// [`loss_and_gradient`](Self::loss_and_gradient).
    pub fn sample_losses(&self) -> &[F] {
        &self.sample_losses
    }

    pub(crate) fn serves(&self, network: &Network<F>) -> bool {
        *network.architecture() == self.plan.architecture
    }

    pub(super) fn check_use_with(&self, network: &Network<F>) -> Result<()> {
        if !self.serves(network) {
            return Err(Error::Usage(
                "the network's layers differ from those for which this Backprop was made",
            ));
        }
        Ok(Allowed::FromZeroBelowOne.check("the dropout rate", self.masks.rate)?)
    }

    /// It stays empty unless it is wanted.
    pub(super) fn size_input_gradient(&mut self, rows: usize) {
        if self.gradients == Gradients::ParametersAndInputs {
            self.input_gradient
                .resize(rows * self.plan.architecture.inputs(), F::zero());
        }
    }
}

pub(super) fn in_rows<F>(values: &[F], columns: usize) -> ArrayView2<'_, F> {
    ArrayView2::from_shape((values.len() / columns, columns), values).expect("the rows are whole")
}
