//! What belongs to one call of `fit`, and the checks before it starts.

use crate::data::{AsMatrix, Batch, Samples, Targets};
use crate::error::{Error, Result};
use crate::float::Float;
use crate::loss::LossFunction;
use crate::network::Network;
use crate::train::epochs::Training;
use crate::train::history::{Epoch, History, Step};
use crate::train::observers::Observers;
use crate::train::position::Position;
use crate::train::prepared::Prepared;
use crate::train::settings::TrainerSettings;
use crate::train::trainer::Trainer;
use crate::train::update::Call;
use alloc::boxed::Box;
use mlp_optim::Control;
use mlp_optim::UserError;

impl<F: Float> Trainer<F> {
    /// Trains for the set number of epochs. [`run`](Self::run) adds sample weights, a validation
    /// set and observers.
    ///
    /// # Errors
    /// As [`Run::fit`].
    pub fn fit<'a>(
        &mut self,
        network: &mut Network<F>,
        inputs: impl AsMatrix<'a, F>,
        targets: impl Into<Targets<'a, F>>,
    ) -> Result<History> {
        self.run(Samples::new(inputs, targets)).fit(network)
    }

    /// Prepares a run on these samples, which [`Run::fit`] starts.
    pub fn run<'a>(&'a mut self, samples: Samples<'a, F>) -> Run<'a, F> {
        Run {
            trainer: self,
            samples,
            validation: None,
            validation_loss: None,
            steps: None,
            observers: Observers::default(),
        }
    }
}

/// One call of training, with what belongs to that call alone. Neither a validation set nor an
/// observer changes the weights that a seed gives.
#[must_use = "nothing happens until `fit` is called"]
pub struct Run<'a, F: Float> {
    trainer: &'a mut Trainer<F>,
    samples: Samples<'a, F>,
    validation: Option<Samples<'a, F>>,
    validation_loss: Option<Box<dyn LossFunction<F> + 'a>>,
    steps: Option<usize>,
    observers: Observers<'a, F>,
}

impl<'a, F: Float> Run<'a, F> {
    /// Samples whose loss is measured after each epoch.
    pub fn validation(self, samples: Samples<'a, F>) -> Self {
        Self {
            validation: Some(samples),
            ..self
        }
    }

    /// Measures the validation set by this loss, and not by the one that is trained.
    pub fn validation_loss(self, loss: impl LossFunction<F> + 'a) -> Self {
        Self {
            validation_loss: Some(Box::new(loss)),
            ..self
        }
    }

    /// Takes this many steps, in place of the trainer's epochs. The next run carries on within the
    /// epoch, so an interactive program can train in slices.
    ///
    /// A slice within an epoch costs only the rows that it uses. One that starts or ends an epoch
    /// checks all rows, and takes their mean weight.
    pub fn steps(self, steps: usize) -> Self {
        Self {
            steps: Some(steps),
            ..self
        }
    }

    /// Calls `observer` after each epoch. It returns `()` or a [`Control`].
    pub fn on_epoch<C: Into<Control>>(
        self,
        mut observer: impl FnMut(&Epoch, &Network<F>) -> C + 'a,
    ) -> Self {
        self.try_on_epoch(move |epoch, network| Ok(observer(epoch, network)))
    }

    /// Calls `observer` after each step. It returns `()` or a [`Control`].
    pub fn on_step<C: Into<Control>>(
        self,
        mut observer: impl FnMut(&Step, &Network<F>) -> C + 'a,
    ) -> Self {
        self.try_on_step(move |step, network| Ok(observer(step, network)))
    }

    /// [`on_epoch`](Self::on_epoch) for an observer that can fail, such as one that saves the
    /// network. Its error ends the run as [`Control::Stop`] would, and comes back as
    /// [`Error::Observer`].
    pub fn try_on_epoch<C: Into<Control>>(
        mut self,
        mut observer: impl FnMut(&Epoch, &Network<F>) -> Result<C, UserError> + 'a,
    ) -> Self {
        self.observers.on_epoch = Some(Box::new(move |epoch, network| {
            observer(epoch, network).map(C::into)
        }));
        self
    }

    /// The same for [`on_step`](Self::on_step).
    pub fn try_on_step<C: Into<Control>>(
        mut self,
        mut observer: impl FnMut(&Step, &Network<F>) -> Result<C, UserError> + 'a,
    ) -> Self {
        self.observers.on_step = Some(Box::new(move |step, network| {
            observer(step, network).map(C::into)
        }));
        self
    }

    /// Trains the network.
    ///
    /// # Errors
    /// A setting is out of range, the data do not fit the network or the loss, or something is not
    /// finite; then no weight has changed. [`Error::Diverged`] if the loss or a weight stops being
    /// finite, or if the loss ends a thousand times higher than it was with earlier weights, of
    /// this call or of those before it.
    pub fn fit(self, network: &mut Network<F>) -> Result<History> {
        let Trainer {
            loss,
            settings,
            state,
            order,
        } = self.trainer;
        state.adopt(settings)?;
        if settings.patience.is_some() && self.validation.is_none() {
            return Err(Error::Usage(
                "early stopping needs a validation set: trainer.run(..).validation(..).fit(..)",
            ));
        }

        let architecture = network.architecture();
        let position = &mut state.position;
        let mut set = Batch::new(
            &self.samples,
            architecture,
            &**loss,
            &settings.class_weights,
        )?;
        let mut validation = None;
        let slice_end = self
            .steps
            .and_then(|steps| end_within_epoch(settings, position, &set, steps));
        let total_weight = if let Some(end) = slice_end {
            let rows = order.rows(settings, position.epochs, set.rows, position.rows_met..end);
            set.with_rows(rows).check_rows(architecture)?;
            position.total_weight
        } else {
            set.check_rows(architecture)?;
            if let Some(samples) = &self.validation {
                let judge = self.validation_loss.as_deref().unwrap_or(&**loss);
                let checked = Batch::checked(samples, architecture, judge, &settings.class_weights);
                validation = Some(checked.map_err(|error| Error::Validation(Box::new(error)))?);
            }
            set.total_weight()
        };
        if let Some(total) = total_weight {
            set.weights.divide_by(total.mean())?;
        }
        position.total_weight = total_weight;

        // Bad groups must be refused while the network is as the user left it.
        Prepared::renew(&mut state.prepared, network, &settings.groups)?;
        if let Some(best) = state.best.take()
            && settings.patience.is_some()
        {
            state.best = best.resume(network, validation.as_ref())?;
        }
        let call = Call::new(settings, state, network)?;
        Training {
            call,
            order,
            set,
            validation,
            observers: self.observers,
        }
        .run(self.steps)
    }
}

/// Where a slice of `steps` ends in the epoch's order of rows, if it both starts and ends inside
/// the current epoch.
fn end_within_epoch<F: Float>(
    settings: &TrainerSettings,
    position: &Position,
    set: &Batch<'_, F>,
    steps: usize,
) -> Option<usize> {
    let rows = set.rows.len();
    let weighed_rows = set.weights.are_given().then_some(rows as u64);
    let is_same_set =
        position.rows == rows && position.total_weight.map(|total| total.rows) == weighed_rows;
    let end = position
        .rows_met
        .saturating_add(steps.saturating_mul(settings.batch_rows(rows)));
    (is_same_set && position.rows_met > 0 && end < rows).then_some(end)
}
