//! The one training loop: epochs, observers and the reasons to stop.

use super::early_stopping::Best;
use super::guard::{Evidence, STRETCH_STEPS};
use super::step::{Call, SLICE_GROWTH};
use super::{Control, Epoch, History, Step, Stop};
use crate::data::Batch;
use crate::error::Result;
use crate::float::Float;
use crate::network::Network;
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;
use mlp_simd::threads;

type Watch<'a, Event, F> = dyn FnMut(&Event, &Network<F>) -> Control + 'a;
pub type Observer<'a, Event, F> = Option<Box<Watch<'a, Event, F>>>;

/// A run under way.
pub struct Training<'a, 'b, F: Float> {
    pub call: Call<'a, F>,
    pub lesson: Batch<'a, F>,
    pub validation: Option<Batch<'a, F>>,
    pub on_epoch: Observer<'b, Epoch, F>,
    pub on_step: Observer<'b, Step, F>,
}

/// However a run ends, also by a panic in an observer, early stopping leaves the best weights.
impl<F: Float> Drop for Training<'_, '_, F> {
    fn drop(&mut self) {
        if let Some(best) = &mut self.call.state.best {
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
    last_loss: f64,
    control: Control,
}

impl<F: Float> Training<'_, '_, F> {
    /// Trains for the trainer's epochs, or for `steps`.
    pub fn run(mut self, steps: Option<usize>) -> Result<History> {
        let history = self.epochs(steps);
        self.call.finish(history)
    }

    fn epochs(&mut self, mut steps_left: Option<usize>) -> Result<History> {
        let epoch_limit = steps_left.is_none().then_some(self.call.settings.epochs);
        let mut epochs = Vec::with_capacity(epoch_limit.unwrap_or(0).min(4096) as usize);
        let mut latest = None;
        let stop = loop {
            if steps_left == Some(0) {
                break Stop::StepLimit;
            }
            if epoch_limit == Some(epochs.len() as u64) {
                break Stop::EpochLimit;
            }
            let covered = latest.insert(self.steps(steps_left)?);
            steps_left = steps_left.map(|left| left - covered.steps);
            if covered.rows.end == self.lesson.rows.len()
                && let Some(stop) = self.end_epoch(&mut epochs)?
            {
                break stop;
            }
            if covered.control == Control::Stop {
                break Stop::Observer;
            }
        };

        if let Some(latest) = latest.filter(|latest| latest.steps > 0) {
            // Beside whole epochs, a probe costs little.
            self.judge(&latest, if epoch_limit.is_some() { 1.0 } else { SLICE_GROWTH })?;
        }
        // A call whose own epochs show a falling loss needs no earlier weights to fall back on.
        if matches!(&epochs[..], [first, .., last] if last.loss <= first.loss) {
            self.call.state.guard.forget();
        }
        let best_epoch = self.call.state.best.as_ref().map(|best| best.record.epoch);
        Ok(History { epochs, stop, best_epoch })
    }

    /// Takes steps until the epoch ends, if nothing stops it sooner.
    fn steps(&mut self, steps_left: Option<usize>) -> Result<Covered> {
        let Self { call, on_step, .. } = self;
        let mut lesson = self.lesson;
        let rows = lesson.rows.len();
        let batch = call.settings.batch_rows(rows);
        let progress = &mut call.state.progress;
        if progress.rows != rows || progress.rows_met == 0 || progress.rows_met > rows {
            (progress.rows, progress.rows_met, progress.loss_sum) = (rows, 0, 0.0);
        }
        let before = *progress;
        // On a set that keeps growing, no epoch ever ends.
        if before.rows_met == 0 && call.state.guard.stretch_steps() >= STRETCH_STEPS {
            call.state.guard.end_stretch(before.epochs);
        }
        let count = (rows - before.rows_met).div_ceil(batch).min(steps_left.unwrap_or(usize::MAX));
        let end = rows.min(before.rows_met + count * batch);
        let mut order = core::mem::take(&mut call.state.order);
        let ahead = order.rows(call.settings, before.epochs, lesson.rows, before.rows_met..end);

        call.state.guard.before_steps(call.network, before);
        let on_panels = call.wants_panels(&lesson, batch);
        if on_panels {
            call.state.panels.read(call.network);
        }
        let work = if on_panels { 0 } else { call.network.plan.work(batch).saturating_mul(3) };
        let mut last_loss = 0.0;
        let mut take = |mut observer: Option<&mut Watch<'_, Step, F>>| -> Result<Control> {
            for start in (0..count).map(|step| step * batch) {
                lesson.rows = ahead.part(start, batch.min(ahead.len() - start));
                let step = call.step(&mut lesson, on_panels)?;
                call.state.progress.rows_met += lesson.rows.len();
                call.state.progress.loss_sum += step.loss * lesson.rows.len() as f64;
                last_loss = step.loss;
                if let Some(observer) = &mut observer {
                    if on_panels {
                        call.state.panels.write(call.network);
                    }
                    if observer(&step, call.network) == Control::Stop {
                        return Ok(Control::Stop);
                    }
                }
            }
            Ok(Control::Continue)
        };
        // An observer stays on the caller's thread, at the price of waking the pool in each step.
        let control = match on_step {
            Some(observer) => take(Some(&mut **observer)),
            None => threads::enter(count, work, || take(None)),
        };
        call.state.order = order;
        if on_panels {
            call.state.panels.write(call.network);
        }
        let after = call.state.progress;
        Ok(Covered {
            epochs_before: before.epochs,
            rows: before.rows_met..after.rows_met,
            steps: (after.rows_met - before.rows_met).div_ceil(batch),
            last_loss,
            control: control?,
        })
    }

    fn end_epoch(&mut self, epochs: &mut Vec<Epoch>) -> Result<Option<Stop>> {
        let rate = self.call.last_rate();
        let diverged = self.call.diverged(self.call.state.progress.epochs);
        let Call { settings, state, network, .. } = &mut self.call;
        let validation_loss =
            self.validation.as_ref().map(|set| network.mean_loss(set, &mut state.workspace));
        if network.check_parameters().is_err() || validation_loss.is_some_and(|loss| !loss.is_finite()) {
            return Err(diverged);
        }
        let progress = &mut state.progress;
        state.guard.end_stretch(progress.epochs);
        (progress.epochs, progress.rows_met) = (progress.epochs.saturating_add(1), 0);
        let (number, loss) = (progress.epochs, progress.loss_sum / progress.rows as f64);
        let epoch = Epoch { number, loss, penalty: network.l2_penalty(settings.l2), validation_loss, rate };
        epochs.push(epoch);

        let mut out_of_patience = false;
        if let (Some(patience), Some(loss)) = (settings.patience, validation_loss) {
            if let Some(best) = &mut state.best {
                best.update(number, loss, settings.min_improvement, network);
            }
            let record = &mut state.best.get_or_insert_with(|| Best::new(number, loss, network)).record;
            out_of_patience = record.waited >= patience;
            record.waited %= patience;
        }
        let control = self.on_epoch.as_mut().map(|observer| observer(&epoch, network));
        let reasons = [
            (settings.target_loss.is_some_and(|target| loss <= target), Stop::TargetLoss),
            (out_of_patience, Stop::EarlyStopping),
            (control == Some(Control::Stop), Stop::Observer),
        ];
        Ok(reasons.into_iter().find_map(|(holds, stop)| holds.then_some(stop)))
    }

    fn judge(&mut self, latest: &Covered, tolerated_growth: f64) -> Result<()> {
        let mut order = core::mem::take(&mut self.call.state.order);
        let rows =
            order.rows(self.call.settings, latest.epochs_before, self.lesson.rows, latest.rows.clone());
        let evidence = Evidence {
            stretch_rows: self.lesson.rows.len(),
            tolerated_growth,
            step_loss: (latest.steps == 1).then_some(latest.last_loss),
        };
        let verdict = self.call.judge(&Batch { rows, ..self.lesson }, latest.epochs_before, evidence);
        self.call.state.order = order;
        verdict
    }
}
