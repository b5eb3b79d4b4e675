//! The smallest problem that needs all of backpropagation.

use crate::report::{Report, assert_ran_and_passed, outcome};
use mlp::ndarray::array;
use mlp::{Activation, Error, Float, Loss, Network, Result, Trainer, optim::Adam};
use std::fmt;

const CLASSES: [usize; 4] = [0, 1, 1, 0];

/// The result of [`xor`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct XorReport {
    /// The outputs for (0, 0), (0, 1), (1, 0) and (1, 1).
    pub outputs: [f64; 4],
    /// How many of them are on the right side of ½.
    pub right: usize,
    /// Whether training ended by diverging.
    pub diverged: bool,
}

impl Report for XorReport {
    fn passed(&self) -> bool {
        self.right == 4 && !self.diverged
    }
}

impl fmt::Display for XorReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let diverged = if self.diverged {
            " Training diverged."
        } else {
            ""
        };
        write!(
            out,
            "XOR: {}. {} of 4 points are right; the outputs are {:.3?}.{diverged}",
            outcome(self),
            self.right,
            self.outputs
        )
    }
}

/// Trains a 2-4-1 tanh network on XOR, for 500 steps of Adam.
///
/// # Errors
/// None that is known: they would be `mlp`'s own.
pub fn xor<F: Float>() -> Result<XorReport> {
    xor_with(Trainer::<F>::new(Loss::BinaryCrossEntropy, Adam::new(0.05)).epochs(500))
}

/// The same with your own loss, optimizer and settings. The network ends in a sigmoid.
///
/// # Errors
/// The trainer refuses its settings.
pub fn xor_with<F: Float>(mut trainer: Trainer<F>) -> Result<XorReport> {
    let inputs = array![[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]].mapv(F::of);
    let mut network = Network::builder(2)
        .layer(4, Activation::Tanh)
        .layer(1, Activation::Sigmoid)
        .seed(7)
        .build()?;
    let diverged = match trainer.fit(&mut network, &inputs, &CLASSES) {
        Err(Error::Diverged { .. }) => true,
        other => other.map(|_| false)?,
    };
    let outputs = network.predict(&inputs)?;
    let right = (4.0 * mlp::metrics::accuracy(&outputs, &CLASSES)?) as usize;
    Ok(XorReport {
        outputs: [0, 1, 2, 3].map(|row| outputs[(row, 0)].widen()),
        right,
        diverged,
    })
}

/// [`xor`] in one line.
///
/// # Panics
/// The check fails.
#[track_caller]
pub fn assert_xor<F: Float>() {
    assert_ran_and_passed(xor::<F>());
}
