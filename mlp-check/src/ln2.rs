//! A network that knows nothing must cost exactly what a guess costs.

use crate::report::{Report, assert_ran_and_passed, largest, outcome};
use mlp::AsMatrix;
use mlp::ndarray::ArrayView2;
use mlp::{Activation, Backprop, Float, Init, Loss, LossFunction, Network, Result, Samples};
use std::fmt;

const MANY_ROWS: usize = 1_000_000;

/// The result of [`ln2_invariant`]. Errors are in ULP, the distance between neighbouring floats.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ln2Report {
    /// The number of classes, `K`.
    pub classes: usize,
    /// `ln K` in the network's float type.
    pub expected: f64,
    /// The largest error of one row's loss.
    pub row_error: f64,
    /// What passes for a row: 0 for one sigmoid, 2 for a softmax, and a little more for many
    /// sigmoids.
    pub row_limit: f64,
    /// The mean loss of many rows.
    pub mean: f64,
    /// Its error. Up to 4 more than for a row passes.
    pub mean_error: f64,
}

impl Ln2Report {
    /// Judges losses that came from elsewhere, for a last layer of this many outputs and classes.
    pub fn of<F: Float>(outputs: usize, classes: usize, row_losses: &[F], mean: f64) -> Self {
        let expected = F::of((classes as f64).ln()).widen();
        let ulp = F::epsilon().widen() * expected.log2().floor().exp2();
        let row_error = largest(row_losses.iter().map(|loss| loss.widen() - expected)) / ulp;
        // A plain sum of many equal terms drifts by a fraction of a ULP with each.
        let row_limit = if outputs == 1 {
            0.0
        } else if classes == outputs {
            2.0
        } else {
            2.0 + outputs as f64 / 4.0
        };
        Self {
            classes,
            expected,
            row_error,
            row_limit,
            mean,
            mean_error: (mean - expected).abs() / ulp,
        }
    }
}

impl Report for Ln2Report {
    fn passed(&self) -> bool {
        self.row_error <= self.row_limit && self.mean_error <= self.row_limit + 4.0
    }
}

impl fmt::Display for Ln2Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            classes,
            expected,
            row_error,
            mean,
            mean_error,
            ..
        } = self;
        write!(
            out,
            "ln {classes} invariant: {}. Each row's loss is within {row_error:.0} ULP of {expected:.9}, ",
            outcome(self)
        )?;
        write!(
            out,
            "and the mean of many rows is {mean:.9}, off by {mean_error:.1} ULP."
        )
    }
}

/// Behind an output layer of zeros, each row's cross-entropy must be ln 2, or ln K after a softmax,
/// and the mean of a million rows must not drift. That layer has a softmax if the network ends in
/// one, and otherwise a sigmoid.
///
/// # Errors
/// The inputs are empty or do not fit.
pub fn ln2_invariant<'a, F: Float>(
    network: &Network<F>,
    inputs: impl AsMatrix<'a, F>,
) -> Result<Ln2Report> {
    let loss = if ends_in_softmax(network) {
        Loss::CrossEntropy
    } else {
        Loss::BinaryCrossEntropy
    };
    ln2_invariant_of(network, loss, inputs)
}

/// The same with a cross-entropy of your own.
///
/// # Errors
/// As [`ln2_invariant`].
pub fn ln2_invariant_of<'a, F: Float>(
    network: &Network<F>,
    loss: impl LossFunction<F>,
    inputs: impl AsMatrix<'a, F>,
) -> Result<Ln2Report> {
    let inputs = inputs.into();
    let outputs = network.outputs();
    let (last, classes) = if ends_in_softmax(network) {
        (Activation::Softmax, outputs)
    } else {
        (Activation::Sigmoid, 2)
    };
    let labels = |rows: usize| {
        (0..rows)
            .map(|row| row % outputs.max(2))
            .collect::<Vec<_>>()
    };

    let blank_head = |inputs: usize| {
        let builder = Network::builder(inputs).layer_with_init(outputs, last, Init::Zeros);
        builder.build()
    };
    let blank = network.join(&blank_head(outputs)?)?;
    let mut backprop = Backprop::new(&blank);
    backprop.loss_and_gradient(&blank, &loss, inputs, &labels(inputs.nrows()))?;

    // The hidden layers no longer matter, so the million rows go through the last one alone.
    let head = blank_head(1)?;
    let one = [[F::one()]];
    let one = ArrayView2::from(&one);
    let many = one.broadcast((MANY_ROWS, 1)).expect("one row broadcasts");
    let mean = head.loss(&loss, Samples::new(many, &labels(MANY_ROWS)))?;
    Ok(Ln2Report::of(
        outputs,
        classes,
        backprop.sample_losses(),
        mean,
    ))
}

fn ends_in_softmax<F: Float>(network: &Network<F>) -> bool {
    network.outputs() > 1 && network.last_activation() == Activation::Softmax
}

/// [`ln2_invariant`] in one line.
///
/// # Panics
/// The check fails or cannot run.
#[track_caller]
pub fn assert_ln2_invariant<'a, F: Float>(network: &Network<F>, inputs: impl AsMatrix<'a, F>) {
    assert_ran_and_passed(ln2_invariant(network, inputs));
}
