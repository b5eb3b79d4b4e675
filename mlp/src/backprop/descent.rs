//! What a trainer needs beyond the gradient: a place in the masks, and plain descent that never
//! stores a gradient.

use crate::backprop::gradient::Backprop;
use crate::data::Batch;
use crate::engine::{Dropout, Gradients, Pass, Plan, engine};
use crate::error::{Error, Result};
use crate::float::Float;
use crate::network::Network;

impl<F: Float> Backprop<F> {
    /// Makes the next pass drop what a trainer drops in this step, counted from 0.
    pub(crate) fn seek_masks(&mut self, seed: u64, step: u64) {
        self.masks.seek(seed, step);
    }

    /// Prepares a run of [`descend`](Self::descend) on batches of this one's size. Until
    /// [`end_descent`](Self::end_descent), the network is up to date only after
    /// [`write_back`](Self::write_back).
    pub(crate) fn begin_descent(&mut self, network: &Network<F>, batch: &Batch<'_, F>) {
        let pass = descent_pass(&self.plan, batch, self.masks.peek(), 0.0);
        engine().begin_descent(&pass, &network.padded, batch, &mut self.descent);
    }

    #[inline]
    pub(crate) fn can_descend(&self, rows: usize) -> bool {
        self.descent.can_step(&self.plan, rows)
    }

    /// `w ← w − rate × g`, with the gradient that [`compute`](Self::compute) would give, and the
    /// same result.
    #[inline]
    pub(crate) fn descend(
        &mut self,
        network: &mut Network<F>,
        batch: &Batch<'_, F>,
        rate: f64,
    ) -> Result<f64> {
        self.kept = None;
        let pass = descent_pass(&self.plan, batch, self.masks.draw(), rate);
        let loss = engine().descend(
            &pass,
            &mut network.padded,
            batch,
            &mut self.descent,
            &mut self.workspace,
        );
        loss.map_err(Error::Loss)
    }

    pub(crate) fn write_back(&self, network: &mut Network<F>) {
        engine().write_back(&self.plan, &mut network.padded, &self.descent);
    }

    pub(crate) fn end_descent(&mut self, network: &mut Network<F>) {
        self.write_back(network);
        self.descent.end();
    }

    /// The work of a step on this many rows that threads could share.
    pub(crate) fn shared_work(&self, rows: usize) -> usize {
        if self.descent.is_serial() {
            0
        } else {
            self.plan.work(rows).saturating_mul(3)
        }
    }
}

#[inline]
fn descent_pass<'a, F: Float>(
    plan: &'a Plan,
    batch: &Batch<'_, F>,
    dropout: Option<Dropout>,
    rate: f64,
) -> Pass<'a> {
    let share = 1.0 / batch.rows.len() as f64;
    Pass {
        plan,
        output: batch.output,
        gradients: Gradients::Parameters,
        frozen: None,
        dropout,
        scale: -rate * share,
    }
}
