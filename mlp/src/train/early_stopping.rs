//! The best epoch so far, and the patience that is left.

use crate::data::Batch;
use crate::error::Result;
use crate::float::Float;
use crate::network::Network;
use alloc::borrow::ToOwned;
use alloc::vec::Vec;

pub struct Best<F> {
    pub record: Record,
    pub parameters: Vec<F>,
    /// Where training was when the best weights were put back. The next call carries on from there.
    pub latest: Vec<F>,
}

#[derive(Clone, Copy)]
pub struct Record {
    pub epoch: u64,
    pub loss: f64,
    /// The loss at which the patience was last renewed, and the epochs since.
    pub renewed_at: f64,
    pub waited: u64,
}

impl<F: Float> Best<F> {
    pub fn new(epoch: u64, loss: f64, network: &Network<F>) -> Self {
        let record = Record {
            epoch,
            loss,
            renewed_at: loss,
            waited: 0,
        };
        Self {
            record,
            parameters: network.parameters().into(),
            latest: Vec::new(),
        }
    }

    pub fn update(&mut self, epoch: u64, loss: f64, min_improvement: f64, network: &Network<F>) {
        let record = &mut self.record;
        if loss < record.loss {
            record.epoch = epoch;
            record.loss = loss;
            self.parameters.copy_from_slice(network.parameters());
        }
        if loss < record.renewed_at - min_improvement {
            record.renewed_at = loss;
            record.waited = 0;
        } else {
            record.waited = record.waited.saturating_add(1);
        }
    }

    /// Whether the patience has run out. It then starts anew, for a later call.
    pub fn runs_out_of(&mut self, patience: u64) -> bool {
        let has_run_out = self.record.waited >= patience;
        self.record.waited %= patience;
        has_run_out
    }

    /// Gives the network the best weights.
    pub fn put_back(&mut self, network: &mut Network<F>) {
        network.parameters().clone_into(&mut self.latest);
        network.parameters_mut().copy_from_slice(&self.parameters);
    }

    /// Undoes `put_back`, unless the user has since changed the weights or the validation set. A
    /// call that will not use that set does not have it.
    pub fn resume(
        self,
        network: &mut Network<F>,
        validation: Option<&Batch<'_, F>>,
    ) -> Result<Option<Self>> {
        if network.parameters() != self.parameters || self.latest.len() != self.parameters.len() {
            return Ok(None);
        }
        if let Some(set) = validation
            && network.mean_loss(set, &mut Default::default())? != self.record.loss
        {
            return Ok(None);
        }
        network.parameters_mut().copy_from_slice(&self.latest);
        Ok(Some(self))
    }
}
