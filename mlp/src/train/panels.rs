//! A repacked copy of a network's weights, on which plain descent runs one sample at a time.

use crate::data::Batch;
use crate::engine::Pass;
use crate::float::Float;
use crate::loss::Loss;
use crate::network::Network;
use mlp_simd::Aligned;

#[derive(Default)]
pub struct Panels<F> {
    packed: Aligned<F>,
    room: Aligned<F>,
}

impl<F: Float> Panels<F> {
    pub fn read(&mut self, network: &Network<F>) {
        F::pack(&network.plan.architecture.layers, &network.padded, &mut self.packed);
    }

    /// Takes a step, which leaves the network behind, and returns its loss.
    #[inline]
    pub fn descend(&mut self, pass: &Pass<'_>, lesson: &Batch<'_, F>, loss: Loss) -> f64 {
        F::descend_one(pass, &mut self.packed, lesson, loss, &mut self.room)
    }

    pub fn write(&self, network: &mut Network<F>) {
        F::unpack(&network.plan.architecture.layers, &self.packed, &mut network.padded);
    }
}
