//! A step on samples that arrive as the user goes.

use crate::data::{Batch, Samples, TotalWeight};
use crate::error::Result;
use crate::float::Float;
use crate::network::Network;
use crate::train::guard::{Evidence, SLICE_GROWTH, STRETCH_STEPS};
use crate::train::history::Step;
use crate::train::trainer::Trainer;
use crate::train::update::Call;

impl<F: Float> Trainer<F> {
    /// One update on exactly these samples, for data that arrive as you go. It advances the
    /// schedule, but no epoch. To take a few steps through a fixed set, use
    /// [`Run::steps`](crate::Run::steps).
    ///
    /// Weights are divided by the mean weight of the rows so far: those of the last `fit`, and of
    /// all steps on several rows since. Until there are any, as when each step has one row, they
    /// count as they stand.
    ///
    /// # Errors
    /// As [`Run::fit`](crate::Run::fit).
    pub fn step(&mut self, network: &mut Network<F>, samples: Samples<'_, F>) -> Result<Step> {
        let Self {
            loss,
            settings,
            state,
            ..
        } = self;
        state.adopt(settings)?;
        let mut batch = Batch::new(
            &samples,
            network.architecture(),
            &**loss,
            &settings.class_weights,
        )?;
        batch.check_rows(network.architecture())?;
        let total_weight = weigh_in_stream(&mut batch, state.position.total_weight)?;

        let mut call = Call::new(settings, state, network)?;
        call.position.total_weight = total_weight;
        let step = guarded_step(&mut call, &batch);
        call.finish(step)
    }
}

#[inline(always)]
fn guarded_step<F: Float>(call: &mut Call<'_, F>, batch: &Batch<'_, F>) -> Result<Step> {
    call.guard.before_steps(call.network, *call.position);
    let step = call.step(batch)?;
    let epochs = call.position.epochs;
    call.guard.end_stretch_if_long(epochs);
    let evidence = Evidence {
        stretch_rows: batch.rows.len().saturating_mul(STRETCH_STEPS as usize),
        tolerated_growth: SLICE_GROWTH,
        step_loss: Some(step.loss),
    };
    call.judge(batch, epochs, evidence).map(|()| step)
}

/// Gives the batch the mean weight of the rows so far, and returns their new total. A lone row is
/// not counted: divided by itself, its weight would do nothing.
#[inline]
fn weigh_in_stream<F: Float>(
    batch: &mut Batch<'_, F>,
    earlier: Option<TotalWeight>,
) -> Result<Option<TotalWeight>> {
    let Some(own) = batch.total_weight() else {
        return Ok(earlier);
    };
    let mut total = earlier.unwrap_or_default();
    if own.rows > 1 {
        total.sum += own.sum;
        total.rows = total.rows.saturating_add(own.rows);
    }
    if total.sum > 0.0 {
        batch.weights.divide_by(total.mean())?;
    }
    Ok(Some(total))
}
