//! The one training loop: epochs, and the reasons to stop.

use crate::data::Batch;
use crate::error::Result;
use crate::float::Float;
use crate::train::early_stopping::Best;
use crate::train::guard::{Evidence, SLICE_GROWTH};
use crate::train::history::{Epoch, History, Stop};
use crate::train::observers::Observers;
use crate::train::order::Order;
use crate::train::update::Call;
use alloc::vec::Vec;
use core::ops::Range;
use mlp_optim::Control;
use mlp_simd::threads;

/// A run under way.
pub struct Training<'a, 'b, F: Float> {
    pub call: Call<'a, F>,
    pub order: &'a mut Order,
    /// All rows of the training set.
    pub set: Batch<'a, F>,
    pub validation: Option<Batch<'a, F>>,
    pub observers: Observers<'b, F>,
}

/// However a run ends, also by a panic in an observer, early stopping leaves the best weights.
impl<F: Float> Drop for Training<'_, '_, F> {
    fn drop(&mut self) {
        self.call.hand_over();
        if let Some(best) = self.call.best {
            best.put_back(self.call.network);
        }
    }
}

/// The part of one epoch that a call has covered.
struct Covered {
    epochs_before: u64,
    /// Positions in that epoch's order.
    rows: Range<usize>,
    steps: usize,
    ending: Ending,
}

/// How a run of steps has ended.
#[derive(Clone, Copy)]
struct Ending {
    last_loss: f64,
    control: Control,
}

impl<F: Float> Training<'_, '_, F> {
    /// Trains for the trainer's epochs, or for `steps`.
    pub fn run(mut self, steps: Option<usize>) -> Result<History> {
        let history = self.epochs(steps);
        let history = self.call.finish(history)?;
        self.observers.report_failure().map(|()| history)
    }

    fn epochs(&mut self, mut steps_left: Option<usize>) -> Result<History> {
        let epoch_limit = steps_left.is_none().then_some(self.call.settings.epochs);
        let mut epochs = Vec::with_capacity(epoch_limit.unwrap_or(0).min(4096));
        let mut latest = None;
        let stop = loop {
            if steps_left == Some(0) {
                break Stop::StepLimit;
            }
            if epoch_limit == Some(epochs.len()) {
                break Stop::EpochLimit;
            }
            let covered = latest.insert(self.advance(steps_left)?);
            steps_left = steps_left.map(|left| left - covered.steps);
            if covered.rows.end == self.set.rows.len()
                && let Some(stop) = self.end_epoch(&mut epochs)?
            {
                break stop;
            }
            if covered.ending.control == Control::Stop {
                break Stop::Observer;
            }
        };

        if let Some(latest) = latest.filter(|latest| latest.steps > 0) {
            // Beside whole epochs, a probe costs little.
            let tolerated_growth = if epoch_limit.is_some() {
                1.0
            } else {
                SLICE_GROWTH
            };
            self.judge(&latest, tolerated_growth)?;
        }
        // A call whose own epochs show a falling loss needs no earlier weights to fall back on.
        if matches!(&epochs[..], [first, .., last] if last.loss <= first.loss) {
            self.call.guard.forget();
        }
        let best_epoch = self.call.best.as_ref().map(|best| best.record.epoch);
        Ok(History {
            epochs,
            stop,
            best_epoch,
        })
    }

    /// Takes steps until the epoch ends, if nothing stops it sooner.
    fn advance(&mut self, steps_left: Option<usize>) -> Result<Covered> {
        let Self {
            call,
            order,
            set,
            observers,
            ..
        } = self;
        let rows = set.rows.len();
        let batch_rows = call.settings.batch_rows(rows);
        call.position.enter_epoch(rows);
        let before = *call.position;
        let count = (rows - before.rows_met)
            .div_ceil(batch_rows)
            .min(steps_left.unwrap_or(usize::MAX));
        let end = rows.min(before.rows_met + count * batch_rows);
        let ahead =
            set.with_rows(order.rows(call.settings, before.epochs, set.rows, before.rows_met..end));

        // On a set that keeps growing, no epoch ever ends.
        if before.rows_met == 0 {
            call.guard.end_stretch_if_long(before.epochs);
        }
        call.guard.before_steps(call.network, before);
        call.begin_steps(&set.with_rows(set.rows.part(0, batch_rows)));
        // An observer stays on the caller's thread, at the price of waking the pool in each step.
        let ending = if observers.on_step.is_some() {
            take_steps(call, &ahead, batch_rows, Some(observers))
        } else {
            let work = call.backprop.shared_work(batch_rows);
            threads::enter(count, work, || take_steps(call, &ahead, batch_rows, None))
        };
        call.backprop.end_descent(call.network);

        let rows = before.rows_met..call.position.rows_met;
        Ok(Covered {
            epochs_before: before.epochs,
            steps: rows.len().div_ceil(batch_rows),
            rows,
            ending: ending?,
        })
    }

    /// It is the moving average, if there is one, that is validated, kept and observed.
    fn end_epoch(&mut self, epochs: &mut Vec<Epoch>) -> Result<Option<Stop>> {
        self.call.average.show(self.call.network);
        let stop = self.assess_epoch(epochs);
        self.call.average.resume(self.call.network);
        stop
    }

    fn assess_epoch(&mut self, epochs: &mut Vec<Epoch>) -> Result<Option<Stop>> {
        let call = &mut self.call;
        let validation_loss = match &self.validation {
            Some(set) => Some(call.backprop.mean_loss(call.network, set)?),
            None => None,
        };
        if call.network.check_parameters().is_err()
            || validation_loss.is_some_and(|loss| !loss.is_finite())
        {
            return Err(call.diverged(call.position.epochs));
        }
        call.guard.end_stretch(call.position.epochs);
        call.position.epochs = call.position.epochs.saturating_add(1);
        call.position.rows_met = 0;

        let settings = call.settings;
        let epoch = Epoch {
            number: call.position.epochs,
            loss: call.position.loss_sum / call.position.rows as f64,
            penalty: call
                .network
                .l2_penalty_of(call.backprop.decayed(), settings.l2),
            validation_loss,
            rate: call.rate_in(call.position.schedule_steps.saturating_sub(1)),
        };
        epochs.push(epoch);

        let mut is_out_of_patience = false;
        if let Some(patience) = settings.patience
            && let Some(loss) = validation_loss
        {
            if let Some(best) = call.best {
                best.update(epoch.number, loss, settings.min_improvement, call.network);
            }
            let best = call
                .best
                .get_or_insert_with(|| Best::new(epoch.number, loss, call.network));
            is_out_of_patience = best.runs_out_of(patience as u64);
        }
        let control = self.observers.after_epoch(&epoch, call.network);

        let is_on_target = settings
            .target_loss
            .is_some_and(|target| epoch.loss <= target);
        let stop = if is_on_target {
            Some(Stop::TargetLoss)
        } else if is_out_of_patience {
            Some(Stop::EarlyStopping)
        } else {
            (control == Control::Stop).then_some(Stop::Observer)
        };
        Ok(stop)
    }

    fn judge(&mut self, latest: &Covered, tolerated_growth: f64) -> Result<()> {
        let Self {
            call, order, set, ..
        } = self;
        let rows = order.rows(
            call.settings,
            latest.epochs_before,
            set.rows,
            latest.rows.clone(),
        );
        let evidence = Evidence {
            stretch_rows: set.rows.len(),
            tolerated_growth,
            step_loss: (latest.steps == 1).then_some(latest.ending.last_loss),
        };
        call.judge(&set.with_rows(rows), latest.epochs_before, evidence)
    }
}

/// Cuts the rows `ahead` into batches, and takes a step on each.
fn take_steps<F: Float>(
    call: &mut Call<'_, F>,
    ahead: &Batch<'_, F>,
    batch_rows: usize,
    mut observers: Option<&mut Observers<'_, F>>,
) -> Result<Ending> {
    let mut ending = Ending {
        last_loss: 0.0,
        control: Control::Continue,
    };
    let mut batch = *ahead;
    let mut start = 0;
    while start < ahead.rows.len() && ending.control == Control::Continue {
        let rows = batch_rows.min(ahead.rows.len() - start);
        batch.rows = ahead.rows.part(start, rows);
        start += rows;

        let step = call.step(&batch)?;
        call.position.rows_met += rows;
        call.position.loss_sum += step.loss * rows as f64;
        ending.last_loss = step.loss;
        if let Some(observers) = &mut observers {
            call.backprop.write_back(call.network);
            ending.control = observers.after_step(&step, call.network);
        }
    }
    Ok(ending)
}
