//! What belongs to one call of `fit`, and the checks before it starts.

use super::epochs::{Observer, Training};
use super::step::Call;
use super::{Control, Epoch, History, Settings, State, Step, Trainer};
use crate::data::{Batch, Samples};
use crate::error::{Error, Result};
use crate::float::Float;
use crate::loss::LossFunction;
use crate::network::Network;
use alloc::boxed::Box;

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
    ///
    /// A slice within an epoch costs only the rows that it uses. One that starts or ends an epoch checks all rows,
    /// and takes their mean weight.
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
    /// a thousand times higher than it was with earlier weights, of this call or of those before it.
    pub fn fit(self, network: &mut Network<F>) -> Result<History> {
        let Trainer { loss, settings, state } = self.trainer;
        settings.validate()?;
        state.optimizer.validate()?;
        if settings.patience.is_some() && self.validation.is_none() {
            return Err(Error::Usage(
                "early stopping needs a validation set: trainer.run(..).validation(..).fit(..)",
            ));
        }

        let mut lesson =
            Batch::new(&self.samples, &network.plan.architecture, &**loss, &settings.class_weights)?;
        let slice_end = self.steps.and_then(|steps| end_within_epoch(settings, state, &lesson, steps));
        let mut validation = None;
        let total_weight = if let Some(end) = slice_end {
            let progress = state.progress;
            let rows = state.order.rows(settings, progress.epochs, lesson.rows, progress.rows_met..end);
            lesson.with_rows(rows).check_rows(network.architecture())?;
            progress.total_weight
        } else {
            lesson.check_rows(network.architecture())?;
            if let Some(samples) = &self.validation {
                let judge = self.validation_loss.as_deref().unwrap_or(&**loss);
                let checked =
                    Batch::checked(samples, &network.plan.architecture, judge, &settings.class_weights);
                validation = Some(checked.map_err(|error| Error::Validation(Box::new(error)))?);
            }
            lesson.total_weight()
        };
        if let Some(total) = total_weight {
            lesson.weights.divide_by(total.mean())?;
        }
        state.progress.total_weight = total_weight;

        state.best = state.best.take().filter(|_| settings.patience.is_some()).and_then(|best| {
            best.resume(network, |network| {
                Some(network.mean_loss(validation.as_ref()?, &mut state.workspace))
            })
        });
        let call = Call::new(settings, state, network, loss.reads_logits())?;
        Training { call, lesson, validation, on_epoch: self.on_epoch, on_step: self.on_step }.run(self.steps)
    }
}

/// The rows that the epoch will have met after `steps`, if it is under way on such a set and will not be over.
fn end_within_epoch<F: Float>(
    settings: &Settings,
    state: &State<F>,
    lesson: &Batch<'_, F>,
    steps: usize,
) -> Option<usize> {
    let progress = &state.progress;
    let rows = lesson.rows.len();
    let weighed_rows = lesson.weights.are_given().then_some(rows as u64);
    let is_same_set = progress.rows == rows && progress.total_weight.map(|total| total.rows) == weighed_rows;
    let end = progress.rows_met.saturating_add(steps.saturating_mul(settings.batch_rows(rows)));
    (is_same_set && progress.rows_met > 0 && end < rows).then_some(end)
}
