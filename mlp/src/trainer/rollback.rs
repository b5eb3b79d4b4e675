//! The weights to which a run returns if it diverges.

use super::Progress;
use crate::{Float, Network};
use alloc::{borrow::ToOwned, vec::Vec};

/// A loss this many times the lowest so far, and this many times 1, is taken for a blow-up. Bounded gradients,
/// such as a cross-entropy's, never reach infinity at any rate.
const BLOW_UP: f64 = 1e3;

#[derive(Default)]
pub struct Rollback<F> {
    /// From the start of the call, or of its epoch with the lowest loss.
    safe: Vec<F>,
    safe_progress: Progress,
    lowest_loss: f64,
    /// From the start of this epoch; empty if those are the `safe` ones.
    pending: Vec<F>,
    pending_progress: Progress,
    /// The first of the latest epochs that all look blown up, as the number of epochs before it.
    pub suspect: Option<u64>,
}

impl<F: Float> Rollback<F> {
    pub fn begin(&mut self, network: &Network<F>, progress: Progress) {
        self.safe_progress = progress;
        network.padded[..].clone_into(&mut self.safe);
        self.pending.clear();
        (self.lowest_loss, self.suspect) = (f64::INFINITY, None);
    }

    pub fn start_later_epoch(&mut self, network: &Network<F>, progress: Progress) {
        self.pending_progress = progress;
        network.padded[..].clone_into(&mut self.pending);
    }

    /// Takes note of an epoch, or of the part of one that a call covered.
    pub fn record(&mut self, epochs_before: u64, first_loss: f64, mean_loss: f64) {
        let blown_up = is_blown_up(mean_loss, self.lowest_loss.min(first_loss));
        self.suspect = blown_up.then(|| self.suspect.unwrap_or(epochs_before));
        if mean_loss <= self.lowest_loss && !self.pending.is_empty() {
            core::mem::swap(&mut self.safe, &mut self.pending);
            self.safe_progress = self.pending_progress;
        }
        self.lowest_loss = self.lowest_loss.min(if blown_up { first_loss } else { mean_loss });
    }

    /// Exchanges the network's weights with the safe ones.
    pub fn swap(&mut self, network: &mut Network<F>) {
        network.padded.swap_with_slice(&mut self.safe);
    }

    /// Returns the progress of that time, so that the schedule goes back too.
    pub fn restore(&self, network: &mut Network<F>) -> Progress {
        network.padded.copy_from_slice(&self.safe);
        self.safe_progress
    }
}

pub fn is_blown_up(loss: f64, earlier: f64) -> bool {
    loss.is_nan() || loss > BLOW_UP * earlier.abs().max(1.0)
}
