//! What a run reports, while it goes and when it ends.

use alloc::vec::Vec;
use core::fmt;

/// What one call of `fit` did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct History {
    /// The epochs that it finished.
    pub epochs: Vec<Epoch>,
    /// Why it stopped.
    pub stop: Stop,
    /// Under early stopping, the number of the epoch whose weights the network now has.
    pub best_epoch: Option<u64>,
}

impl History {
    /// The training loss of the last epoch that was finished.
    pub fn final_loss(&self) -> Option<f64> {
        self.epochs.last().map(|epoch| epoch.loss)
    }
}

/// One pass over the data.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Epoch {
    /// Counted from 1, across calls.
    pub number: u64,
    /// The mean loss of its samples, each as it was met, with dropout and without the L2 penalty.
    pub loss: f64,
    /// The L2 penalty at its end.
    pub penalty: f64,
    /// The mean loss on the validation set at its end.
    pub validation_loss: Option<f64>,
    /// The learning rate of its last step.
    pub rate: f64,
}

impl fmt::Display for Epoch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "epoch {}: loss {:.5}", self.number, self.loss)?;
        self.validation_loss
            .map_or(Ok(()), |loss| write!(out, ", validation loss {loss:.5}"))
    }
}

/// One update.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// Counted from 1, across epochs and calls.
    pub number: u64,
    /// The batch's loss before the update, without the L2 penalty.
    pub loss: f64,
    /// The learning rate.
    pub rate: f64,
}

/// Why a run stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It finished its epochs.
    EpochLimit,
    /// It took its steps.
    StepLimit,
    /// An epoch's loss reached the target.
    TargetLoss,
    /// The validation loss stopped falling.
    EarlyStopping,
    /// An observer asked for it.
    Observer,
}
