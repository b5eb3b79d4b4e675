//! The one training loop: epochs, observers and the reasons to stop.

use super::early_stopping::Best;
use super::rollback::is_blown_up;
use super::step::Stepper;
use super::{Control, Epoch, History, State, Step, Stop, Trainer};
use crate::engine::{Lesson, source::Rows};
use crate::random::{Stream, Use};
use crate::{Error, Float, LossFunction, Network, Result, Samples};
use alloc::{boxed::Box, vec::Vec};
use mlp_optim::cpu::threads;

type Watch<'a, Event, F> = dyn FnMut(&Event, &Network<F>) -> Control + 'a;
type Observer<'a, Event, F> = Option<Box<Watch<'a, Event, F>>>;

/// One call of training, with what belongs to that call alone. Neither a validation set nor an observer changes
/// the weights that a seed gives.
#[must_use = "nothing happens until `fit` is called"]
pub struct Run<'a, F: Float> {
    trainer: &'a mut Trainer<F>,
    samples: Samples<'a, F>,
    validation: Option<Samples<'a, F>>,
    validation_loss: Option<Box<dyn LossFunction<F> + 'a>>,
    steps: Option<usize>,
    on_epoch: Observer<'a, Epoch, F>,
    on_step: Observer<'a, Step, F>,
}

impl<'a, F: Float> Run<'a, F> {
    pub(super) fn new(trainer: &'a mut Trainer<F>, samples: Samples<'a, F>) -> Self {
        Self {
            trainer,
            samples,
            validation: None,
            validation_loss: None,
            steps: None,
            on_epoch: None,
            on_step: None,
        }
    }

    /// Samples whose loss is measured after each epoch.
    pub fn validation(self, samples: Samples<'a, F>) -> Self {
        Self { validation: Some(samples), ..self }
    }

    /// Measures the validation set by this loss, and not by the one that is trained.
    pub fn validation_loss(self, loss: impl LossFunction<F> + 'a) -> Self {
        Self { validation_loss: Some(Box::new(loss)), ..self }
    }

    /// Takes this many steps, in place of the trainer's epochs. The next run carries on within the epoch, so an
    /// interactive program can train in slices.
    pub fn steps(self, steps: usize) -> Self {
        Self { steps: Some(steps), ..self }
    }

    /// Calls `observer` after each epoch. It returns `()` or a [`Control`].
    pub fn on_epoch<C: Into<Control>>(self, mut observer: impl FnMut(&Epoch, &Network<F>) -> C + 'a) -> Self {
        Self { on_epoch: Some(Box::new(move |epoch, network| observer(epoch, network).into())), ..self }
    }

    /// Calls `observer` after each step. It returns `()` or a [`Control`].
    pub fn on_step<C: Into<Control>>(self, mut observer: impl FnMut(&Step, &Network<F>) -> C + 'a) -> Self {
        Self { on_step: Some(Box::new(move |step, network| observer(step, network).into())), ..self }
    }

    /// Trains the network.
    ///
    /// # Errors
    /// A setting is out of range, the data do not fit the network or the loss, or something is not finite; then
    /// no weight has changed. [`Error::Diverged`] if the loss or a weight stops being finite, or if the loss ends
    /// a thousand times higher than it was earlier in this call.
    pub fn fit(self, network: &mut Network<F>) -> Result<History> {
        let Trainer { loss, settings, state } = self.trainer;
        let prepare = |samples, loss| Lesson::checked(samples, &network.shape, loss, &settings.class_weights);
        let lesson = prepare(&self.samples, &**loss)?;
        let judge = self.validation_loss.as_deref().unwrap_or(&**loss);
        let validation = self.validation.as_ref().map(|samples| prepare(samples, judge)).transpose();
        let validation = validation.map_err(|error| Error::Validation(Box::new(error)))?;
        if settings.patience.is_some() && validation.is_none() {
            return Err(Error::Usage(
                "early stopping needs a validation set: trainer.run(..).validation(..).fit(..)",
            ));
        }
        let stepper = Stepper::new(settings, state, network, loss.reads_logits())?;
        state.progress.total_weight = lesson.total_weight();
        let best = state.best.take().zip(validation.as_ref()).filter(|_| settings.patience.is_some());
        state.best =
            best.and_then(|(best, set)| best.resume(network, |it| it.mean_loss(set, &mut state.workspace)));

        let (on_epoch, on_step) = (self.on_epoch, self.on_step);
        let mut training = Training { stepper, state, network, lesson, validation, on_epoch, on_step };
        let history = training.epochs(self.steps);
        training.stepper.finish(training.state, training.network, history)
    }
}

/// A run under way.
struct Training<'a, 'b, F: Float> {
    stepper: Stepper<'a>,
    state: &'a mut State<F>,
    network: &'a mut Network<F>,
    lesson: Lesson<'a, F>,
    validation: Option<Lesson<'a, F>>,
    on_epoch: Observer<'b, Epoch, F>,
    on_step: Observer<'b, Step, F>,
}

impl<F: Float> Training<'_, '_, F> {
    fn epochs(&mut self, mut steps_left: Option<usize>) -> Result<History> {
        let limit = if steps_left.is_some() { u64::MAX } else { self.stepper.settings.epochs };
        let mut epochs = Vec::with_capacity(if steps_left.is_some() { 0 } else { limit.min(4096) as usize });
        let stop = loop {
            if epochs.len() as u64 == limit || steps_left == Some(0) {
                break if steps_left.is_some() { Stop::StepLimit } else { Stop::EpochLimit };
            }
            if !epochs.is_empty() {
                self.state.rollback.start_later_epoch(self.network, self.state.progress);
            }
            let (rate, control) = self.steps(&mut steps_left)?;
            let finished = self.state.progress.rows_met == self.state.progress.rows;
            let stop = if finished { self.end_epoch(rate, &mut epochs)? } else { None };
            if let Some(stop) = stop.or((control == Control::Stop).then_some(Stop::Observer)) {
                break stop;
            }
        };
        self.check_for_blow_up()?;
        let best_epoch = self.state.best.as_mut().map(|best| {
            best.put_back(self.network);
            best.record.epoch
        });
        Ok(History { epochs, stop, best_epoch })
    }

    /// Takes steps until the epoch ends, if nothing stops it sooner. Returns the last rate.
    fn steps(&mut self, steps_left: &mut Option<usize>) -> Result<(f64, Control)> {
        let Self { stepper, state, network, lesson, on_step, .. } = self;
        let (settings, rows) = (stepper.settings, lesson.rows.len());
        let (progress, batch) = (&mut state.progress, settings.batch_size.min(rows as u64) as usize);
        if progress.rows != rows || progress.rows_met == 0 || progress.rows_met >= rows {
            (progress.rows, progress.rows_met, progress.loss_sum) = (rows, 0, 0.0);
        }
        let (before, mut order) = (*progress, core::mem::take(&mut state.order));
        order.clear();
        if settings.shuffle && batch < rows {
            order.extend(lesson.rows.iter());
            Stream::new(settings.seed, Use::Shuffling, before.epochs).shuffle(&mut order);
        }
        let all = if order.is_empty() { lesson.rows } else { Rows::Picked(&order) };
        let count = (rows - before.rows_met).div_ceil(batch).min(steps_left.unwrap_or(usize::MAX));
        let (work, mut lesson) = (network.shape.work(batch).saturating_mul(3), *lesson);

        let (mut first_loss, mut rate, mut control) = (None, 0.0, Control::Continue);
        let on_panels = stepper.wants_panels(network, &lesson, batch);
        if on_panels {
            state.panels.read(network);
        }
        let mut take = |mut observer: Option<&mut Watch<'_, Step, F>>| {
            for _ in 0..count {
                let start = state.progress.rows_met;
                lesson.rows = all.part(start, batch.min(rows - start));
                let step = stepper.step(state, network, &mut lesson, on_panels)?;
                state.progress.rows_met += lesson.rows.len();
                state.progress.loss_sum += step.loss * lesson.rows.len() as f64;
                (first_loss, rate) = (first_loss.or(Some(step.loss)), step.rate);
                if let Some(observer) = &mut observer {
                    if on_panels {
                        state.panels.write(network);
                    }
                    control = observer(&step, network);
                }
                if control == Control::Stop {
                    break;
                }
            }
            Ok(())
        };
        // An observer stays on the caller's thread, at the price of waking the pool in each step.
        let result = match on_step {
            Some(observer) => take(Some(&mut **observer)),
            None => threads::enter(count, if on_panels { 0 } else { work }, || take(None)),
        };
        state.order = order;
        if on_panels {
            state.panels.write(network);
        }
        result.and_then(|()| stepper.check_weights(state, network))?;

        let after = state.progress;
        *steps_left = steps_left.map(|left| left - (after.steps - before.steps) as usize);
        let mean_loss = (after.loss_sum - before.loss_sum) / (after.rows_met - before.rows_met) as f64;
        state.rollback.record(after.epochs, first_loss.unwrap_or(mean_loss), mean_loss);
        Ok((rate, control))
    }

    fn end_epoch(&mut self, rate: f64, epochs: &mut Vec<Epoch>) -> Result<Option<Stop>> {
        let Self { stepper, state, network, validation, on_epoch, .. } = self;
        let (settings, progress) = (stepper.settings, &mut state.progress);
        let validation_loss = validation.as_ref().map(|set| network.mean_loss(set, &mut state.workspace));
        if validation_loss.is_some_and(|loss| !loss.is_finite()) {
            return Err(stepper.diverged(progress.epochs));
        }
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
        let control = on_epoch.as_mut().map(|observer| observer(&epoch, network));
        let reasons = [
            (settings.target_loss.is_some_and(|target| loss <= target), Stop::TargetLoss),
            (out_of_patience, Stop::EarlyStopping),
            (control == Some(Control::Stop), Stop::Observer),
        ];
        Ok(reasons.into_iter().find_map(|(holds, stop)| holds.then_some(stop)))
    }

    /// One batch's loss can be low by chance, so a suspicion is tried on all rows.
    fn check_for_blow_up(&mut self) -> Result<()> {
        let Self { stepper, state, network, lesson, .. } = self;
        let Some(epochs_before) = state.rollback.suspect else { return Ok(()) };
        let [now, then] = [(); 2].map(|()| {
            let loss = network.mean_loss(lesson, &mut state.workspace);
            state.rollback.swap(network);
            loss
        });
        if is_blown_up(now, then) { Err(stepper.diverged(epochs_before)) } else { Ok(()) }
    }
}
