//! A repacked copy of a network's weights, on which plain descent runs one sample at a time.

use crate::engine::{Job, Lesson, single};
use crate::{Float, Loss, Network};
use mlp_optim::cpu::Aligned;

#[derive(Default)]
pub struct Panels<F> {
    packed: Aligned<F>,
    room: Aligned<F>,
    /// `Some` while the weights here are the true ones, and the network's may be stale.
    loss: Option<Loss>,
}

impl<F: Float> Panels<F> {
    /// Takes the weights over, if the network and the loss suit.
    pub fn open(&mut self, network: &Network<F>, loss: Option<Loss>) {
        self.loss = loss.filter(|_| single::suits::<F>(&network.shape));
        if self.loss.is_some() {
            F::pack(&network.shape.layers, &network.padded, &mut self.packed);
        }
    }

    /// Takes a step and returns its loss, if the weights are here.
    #[inline]
    pub fn descend(&mut self, job: &Job<'_>, lesson: &Lesson<'_, F>) -> Option<f64> {
        Some(F::descend_one(job, &mut self.packed, lesson, self.loss?, &mut self.room))
    }

    /// Brings the network up to date.
    pub fn show(&self, network: &mut Network<F>) {
        if self.loss.is_some() {
            F::unpack(&network.shape.layers, &self.packed, &mut network.padded);
        }
    }

    /// Gives the weights back.
    pub fn close(&mut self, network: &mut Network<F>) {
        self.show(network);
        self.loss = None;
    }
}
