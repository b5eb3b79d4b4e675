//! The best epoch so far, and the patience that is left.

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
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct Record {
    pub epoch: u64,
    pub loss: f64,
    /// The loss at which the patience was last renewed, and the epochs since.
    pub renewed_at: f64,
    pub waited: u64,
}

impl<F: Float> Best<F> {
    pub fn new(epoch: u64, loss: f64, network: &Network<F>) -> Self {
        let record = Record { epoch, loss, renewed_at: loss, waited: 0 };
        Self { record, parameters: network.parameters().into(), latest: Vec::new() }
    }

    pub fn update(&mut self, epoch: u64, loss: f64, min_improvement: f64, network: &Network<F>) {
        let record = &mut self.record;
        if loss < record.loss {
            (record.epoch, record.loss) = (epoch, loss);
            self.parameters.copy_from_slice(network.parameters());
        }
        if loss < record.renewed_at - min_improvement {
            (record.renewed_at, record.waited) = (loss, 0);
        } else {
            record.waited = record.waited.saturating_add(1);
        }
    }

    /// Gives the network the best weights.
    pub fn put_back(&mut self, network: &mut Network<F>) {
        network.parameters().clone_into(&mut self.latest);
        network.parameters_mut().copy_from_slice(&self.parameters);
    }

    /// Undoes `put_back`, unless the user has since changed the weights or the validation set. A call that will
    /// not use that set gives no loss on it.
    pub fn resume(
        self,
        network: &mut Network<F>,
        validation_loss: impl FnOnce(&Network<F>) -> Option<f64>,
    ) -> Option<Self> {
        let untouched = network.parameters() == self.parameters && self.latest.len() == self.parameters.len();
        (untouched && validation_loss(network).is_none_or(|loss| loss == self.record.loss)).then(|| {
            network.parameters_mut().copy_from_slice(&self.latest);
            self
        })
    }
}
