//! The moving average of the weights.
//!
//! Between calls the network has the average, and training's own weights wait here.

use crate::float::Float;
use crate::network::Network;
use alloc::borrow::ToOwned;
use alloc::vec::Vec;
use mlp_simd::scan;

#[derive(Default)]
pub struct Average<F> {
    /// The steps in it. With none, it means nothing.
    pub steps: u64,
    pub parameters: Vec<F>,
    /// Where training is, while the network has the average. Otherwise it is empty.
    pub latest: Vec<F>,
}

impl<F: Float> Average<F> {
    /// Takes in the weights after a step. As with Adam's moments, the shares are divided by their
    /// sum so far, so the weights before the first step have no part in it.
    pub fn add(&mut self, network: &Network<F>, decay: f64) {
        if self.steps == 0 {
            network.parameters().clone_into(&mut self.parameters);
        }
        self.steps = self.steps.saturating_add(1);
        let share = (1.0 - decay) / (1.0 - libm::pow(decay, self.steps as f64));
        scan::approach(
            &mut self.parameters,
            F::of(1.0 - share),
            network.parameters(),
        );
    }

    /// Gives the network the average, unless it has that already.
    #[inline]
    pub fn show(&mut self, network: &mut Network<F>) {
        if self.steps > 0 && self.latest.is_empty() {
            self.latest.extend_from_slice(network.parameters());
            network.parameters_mut().copy_from_slice(&self.parameters);
        }
    }

    /// Undoes `show`. If the user has since changed the weights, those stay, and the average starts
    /// anew.
    #[inline]
    pub fn resume(&mut self, network: &mut Network<F>) {
        if self.steps == 0 {
            return;
        }
        if network.parameters() == self.parameters && self.latest.len() == self.parameters.len() {
            network.parameters_mut().copy_from_slice(&self.latest);
            self.latest.clear();
        } else {
            self.forget();
        }
    }

    #[inline]
    pub fn forget(&mut self) {
        self.steps = 0;
        self.latest.clear();
    }
}
