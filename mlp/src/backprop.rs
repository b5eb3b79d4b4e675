//! Gradients, for loops that the user writes.

use crate::data::{Batch, Matrix, Samples, Targets, check_finite};
use crate::engine::{Pass, Plan, Results, Workspace};
use crate::error::{Error, Result, below, same_size};
use crate::float::Float;
use crate::loss::LossFunction;
use crate::network::Network;
use alloc::vec;
use alloc::vec::Vec;
use mlp_simd::{Aligned, Allowed, scan};
use ndarray::{Array2, ArrayView2, AsArray, Ix2};

/// The gradient of a network, and the memory to compute it. It does not borrow the network, and serves any other
/// of the same shape. After the first batch of a size it allocates nothing.
///
/// Give it a loss with [`loss_and_gradient`](Self::loss_and_gradient), or the derivative of your own objective:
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
#[derive(Debug)]
pub struct Backprop<F: Float> {
    plan: Plan,
    /// The gradient, and padding for the kernels.
    padded: Aligned<F>,
    accumulating: bool,
    input_gradient: Option<Vec<F>>,
    sample_losses: Vec<F>,
    /// The forward pass that `workspace` holds.
    kept: Option<Kept>,
    outputs: Vec<F>,
    workspace: Workspace<F>,
}

#[derive(Clone, Copy, Debug)]
struct Kept {
    rows: usize,
    logits: bool,
    /// Of the network's parameters.
    fingerprint: u64,
}

const NO_FORWARD: Error = Error::Usage("call forward first: loss_and_gradient keeps no activations");

impl<F: Float> Backprop<F> {
    /// Room for the gradient of `network`.
    pub fn new(network: &Network<F>) -> Self {
        Self {
            plan: network.plan.clone(),
            padded: Aligned::zeros(network.padded.len()),
            accumulating: false,
            input_gradient: None,
            sample_losses: Vec::new(),
            kept: None,
            outputs: Vec::new(),
            workspace: Workspace::default(),
        }
    }

    /// Makes each call add to the gradient, until [`clear_gradient`](Self::clear_gradient), and not replace it.
    #[must_use]
    pub fn accumulating(self) -> Self {
        Self { accumulating: true, ..self }
    }

    /// Makes each call compute the [`input_gradient`](Self::input_gradient) too.
    #[must_use]
    pub fn with_input_gradient(self) -> Self {
        Self { input_gradient: Some(Vec::new()), ..self }
    }

    /// Returns the mean loss of a batch, and computes its gradient. The rows pass through in tiles, so the working
    /// memory does not grow with them.
    ///
    /// # Errors
    /// The data do not fit the network or the loss, or are not finite; then the gradient is as it was. Or a
    /// parameter or the loss is not finite.
    pub fn loss_and_gradient<'a>(
        &mut self,
        network: &Network<F>,
        loss: impl LossFunction<F>,
        inputs: impl AsArray<'a, F, Ix2>,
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
        let pass = self.pass(network, loss.reads_logits())?;
        let batch = Batch::checked(&samples, network.architecture(), &loss, &[])?;
        let rows = batch.rows.len();
        self.kept = None;
        self.sample_losses.resize(rows, F::zero());
        let results = Results {
            gradient: &mut self.padded,
            add: self.accumulating,
            sample_losses: &mut self.sample_losses,
            input_gradient: sized(&mut self.input_gradient, rows * network.inputs()),
        };
        let mean =
            F::of(F::learn(&pass, &network.padded, &batch, results, &mut self.workspace) / rows as f64);
        if mean.is_finite() { Ok(mean) } else { Err(network.blame("the loss")) }
    }

    /// Returns the outputs, and keeps what [`backward`](Self::backward) and [`activations`](Self::activations) need.
    ///
    /// # Errors
    /// There is no row, the number of columns is wrong, or an input, a parameter or an output is not finite.
    pub fn forward<'a>(
        &mut self,
        network: &Network<F>,
        inputs: impl AsArray<'a, F, Ix2>,
    ) -> Result<ArrayView2<'_, F>> {
        self.keep_forward(network, inputs.into(), false)
    }

    /// The same without the last activation. `backward` then takes the derivative for these logits.
    ///
    /// # Errors
    /// As [`forward`](Self::forward).
    pub fn forward_logits<'a>(
        &mut self,
        network: &Network<F>,
        inputs: impl AsArray<'a, F, Ix2>,
    ) -> Result<ArrayView2<'_, F>> {
        self.keep_forward(network, inputs.into(), true)
    }

    fn keep_forward(
        &mut self,
        network: &Network<F>,
        inputs: ArrayView2<'_, F>,
        logits: bool,
    ) -> Result<ArrayView2<'_, F>> {
        let (pass, inputs, rows) = (self.pass(network, logits)?, Matrix::new(inputs), inputs.nrows());
        same_size("the inputs' number of columns", network.inputs(), inputs.view.ncols())?;
        if rows == 0 {
            return Err(Error::Empty { what: "the data", needs: "row" });
        }
        self.kept = None;
        self.outputs.resize(rows * network.outputs(), F::zero());
        if !F::forward(&pass, &network.padded, &inputs, &mut self.workspace) {
            check_finite("the inputs", &inputs)?;
        }
        if !F::read_values(
            &pass,
            self.plan.architecture.layers.len() - 1,
            &mut self.outputs,
            &mut self.workspace,
        ) {
            return Err(network.blame("an output"));
        }
        self.kept = Some(Kept { rows, logits, fingerprint: scan::fingerprint(network.parameters()) });
        Ok(in_rows(&self.outputs, network.outputs()))
    }

    /// Computes the gradient from the derivative of your objective for each output of the last forward pass.
    /// Rows are summed, not averaged. The weights must be those of that pass, which may be used again.
    ///
    /// # Errors
    /// There was no forward pass with these weights, or `output_gradient` has another shape or is not finite.
    pub fn backward<'a>(
        &mut self,
        network: &Network<F>,
        output_gradient: impl AsArray<'a, F, Ix2>,
    ) -> Result<()> {
        let Kept { rows, logits, fingerprint } = self.kept.ok_or(NO_FORWARD)?;
        let (pass, output_gradient) = (self.pass(network, logits)?, Matrix::new(output_gradient.into()));
        if scan::fingerprint(network.parameters()) != fingerprint {
            return Err(Error::Usage(
                "the network's weights are not those of the last forward pass: call forward with this network first",
            ));
        }
        same_size("the output gradient's number of rows", rows, output_gradient.view.nrows())?;
        same_size(
            "the output gradient's number of columns",
            network.outputs(),
            output_gradient.view.ncols(),
        )?;
        check_finite("the output gradient", &output_gradient)?;
        let results = Results {
            gradient: &mut self.padded,
            add: self.accumulating,
            sample_losses: &mut [],
            input_gradient: sized(&mut self.input_gradient, rows * network.inputs()),
        };
        F::backward(&pass, &network.padded, &output_gradient, results, &mut self.workspace);
        Ok(())
    }

    /// Adds the gradient of `(lambda / 2) Σ w²`, over weights and never biases, and returns that penalty.
    ///
    /// # Errors
    /// `lambda` is negative or not finite, or the network has another shape.
    pub fn add_l2(&mut self, network: &Network<F>, lambda: f64) -> Result<F> {
        self.pass(network, false)?;
        Allowed::NonNegative.check("the L2 penalty", lambda)?;
        network.add_l2_gradient(lambda, &mut self.padded);
        Ok(F::of(network.l2_penalty(lambda)))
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
        let missing = Error::Usage("the input gradient needs Backprop::new(&network).with_input_gradient()");
        Ok(in_rows(self.input_gradient.as_ref().ok_or(missing)?, self.plan.architecture.inputs()))
    }

    /// Each row's loss, before its weight, in the last [`loss_and_gradient`](Self::loss_and_gradient).
    pub fn sample_losses(&self) -> &[F] {
        &self.sample_losses
    }

    /// A layer's outputs in the last [`forward`](Self::forward), with one sample in each row.
    ///
    /// # Errors
    /// There was no forward pass, or there is no such layer.
    pub fn activations(&mut self, layer: usize) -> Result<Array2<F>> {
        let Kept { rows, logits, .. } = self.kept.ok_or(NO_FORWARD)?;
        below("the layer", self.plan.architecture.layers.len(), layer)?;
        let width = self.plan.architecture.layers[layer].outputs;
        let mut values = vec![F::zero(); rows * width];
        F::read_values(&Pass::new(&self.plan, logits), layer, &mut values, &mut self.workspace);
        Ok(Array2::from_shape_vec((rows, width), values).expect("it was made in this shape"))
    }

    fn pass<'a>(&self, network: &'a Network<F>, logits: bool) -> Result<Pass<'a>> {
        if network.architecture().layers != self.plan.architecture.layers {
            return Err(Error::Usage(
                "the network's layers differ from those for which this Backprop was made",
            ));
        }
        Ok(Pass {
            learning: true,
            input_gradient: self.input_gradient.is_some(),
            ..Pass::new(&network.plan, logits)
        })
    }
}

fn sized<F: Float>(wanted: &mut Option<Vec<F>>, len: usize) -> &mut [F] {
    let Some(values) = wanted else { return &mut [] };
    values.resize(len, F::zero());
    values
}

fn in_rows<F>(values: &[F], columns: usize) -> ArrayView2<'_, F> {
    ArrayView2::from_shape((values.len() / columns, columns), values).expect("the rows are whole")
}
