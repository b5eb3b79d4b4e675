//! The trainer: its settings, and what it remembers between calls.

use crate::error::Result;
use crate::float::Float;
use crate::loss::LossFunction;
use crate::network::Group;
use crate::train::average::Average;
use crate::train::early_stopping::Best;
use crate::train::guard::Guard;
use crate::train::order::Order;
use crate::train::position::Position;
use crate::train::prepared::Prepared;
use crate::train::settings::TrainerSettings;
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;
use mlp_optim::{Clip, Optimizer, Schedule};

/// Trains a [`Network`](crate::Network). It remembers where it is, so five epochs and five more
/// equal ten, bit for bit. For another network, make another trainer or [`reset`](Self::reset) this
/// one.
///
/// Settings are checked when training starts.
///
/// ```
/// use mlp::ndarray::array;
/// use mlp::{Activation, Loss, Network, Samples, Stop, Trainer, optim::Adam};
///
/// let x = array![[0.0], [1.0], [2.0], [3.0]];
/// let classes = [0, 0, 1, 1];
/// let mut net = Network::<f32>::builder(1).layer(2, Activation::Softmax).build()?;
/// let mut trainer = Trainer::new(Loss::CrossEntropy, Adam::new(0.1))
///     .epochs(1000)
///     .target_loss(0.05);
/// let history = trainer
///     .run(Samples::new(&x, &classes))
///     .on_epoch(|epoch, _| println!("{epoch}"))
///     .fit(&mut net)?;
/// assert_eq!(history.stop, Stop::TargetLoss);
/// # Ok::<(), mlp::Error>(())
/// ```
pub struct Trainer<F: Float> {
    pub(crate) loss: Box<dyn LossFunction<F>>,
    pub(crate) settings: TrainerSettings,
    pub(crate) state: TrainingState<F>,
    pub(super) order: Order,
}

/// All that a step changes, but for the network.
pub struct TrainingState<F: Float> {
    pub optimizer: Box<dyn Optimizer<F>>,
    pub position: Position,
    pub best: Option<Best<F>>,
    pub average: Average<F>,
    pub(super) guard: Guard<F>,
    /// The class weights that the position's total weight was summed with.
    pub(super) summed_class_weights: Vec<f64>,
    /// Those under which all of this came about.
    pub groups: Vec<Group>,
    /// For the network that was last trained.
    pub(super) prepared: Option<Prepared<F>>,
}

impl<F: Float> TrainingState<F> {
    /// Starts any call: checks the settings, and forgets what no longer fits them.
    #[inline]
    pub(super) fn adopt(&mut self, settings: &TrainerSettings) -> Result<()> {
        settings.validate()?;
        self.optimizer.validate()?;
        if settings.average_decay.is_none() {
            self.average.forget();
        }
        if self.groups != settings.groups {
            // Going back to any earlier weights would change a layer that is now frozen.
            self.best = None;
            self.average.forget();
            self.guard.forget();
            self.groups.clone_from(&settings.groups);
            self.prepared = None;
        }
        if self.summed_class_weights != settings.class_weights {
            self.summed_class_weights
                .clone_from(&settings.class_weights);
            self.position.total_weight = None;
        }
        Ok(())
    }
}

impl<F: Float> Trainer<F> {
    /// A trainer for 100 epochs of shuffled batches of 32, with seed 0.
    pub fn new(
        loss: impl LossFunction<F> + 'static,
        optimizer: impl Optimizer<F> + 'static,
    ) -> Self {
        let state = TrainingState {
            optimizer: Box::new(optimizer),
            position: Position::default(),
            best: None,
            average: Average::default(),
            guard: Guard::default(),
            summed_class_weights: Vec::new(),
            groups: Vec::new(),
            prepared: None,
        };
        Self {
            loss: Box::new(loss),
            settings: TrainerSettings::default(),
            state,
            order: Order::default(),
        }
    }

    /// The rows of a step, at least 1. An epoch meets each row once, so its last batch may be
    /// smaller.
    #[must_use]
    pub fn batch_size(mut self, rows: usize) -> Self {
        self.settings.batch_size = rows;
        self
    }

    /// Makes each step use all rows.
    #[must_use]
    pub fn full_batch(mut self) -> Self {
        self.settings.batch_size = usize::MAX;
        self
    }

    /// The epochs of each call of `fit`.
    #[must_use]
    pub fn epochs(mut self, epochs: usize) -> Self {
        self.settings.epochs = epochs;
        self
    }

    /// The seed of shuffling and dropout.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// Whether each epoch meets the rows in a new order.
    #[must_use]
    pub fn shuffle(mut self, shuffle: bool) -> Self {
        self.settings.shuffle = shuffle;
        self
    }

    /// Adds `(lambda / 2) Σ w²` to each step's loss, over weights and never biases.
    #[must_use]
    pub fn l2(mut self, lambda: f64) -> Self {
        self.settings.l2 = lambda;
        self
    }

    /// The chance, below 1, that a hidden neuron is dropped for a sample. The others are scaled up,
    /// so prediction needs no change.
    #[must_use]
    pub fn dropout(mut self, rate: f64) -> Self {
        self.settings.dropout = rate;
        self
    }

    /// Clips each gradient, with its L2 term.
    #[must_use]
    pub fn clip(mut self, clip: Clip) -> Self {
        self.settings.clip = Some(clip);
        self
    }

    /// Stops after `patience` epochs in a row without a new lowest validation loss. However a run
    /// ends, the network then has the weights of its best epoch. It needs
    /// [`Run::validation`](crate::Run::validation).
    #[must_use]
    pub fn early_stopping(mut self, patience: usize) -> Self {
        self.settings.patience = Some(patience);
        self
    }

    /// How far the validation loss must fall to renew the patience; 0 by default.
    #[must_use]
    pub fn min_improvement(mut self, amount: f64) -> Self {
        self.settings.min_improvement = amount;
        self
    }

    /// Stops once an epoch's training loss is at most this.
    #[must_use]
    pub fn target_loss(mut self, loss: f64) -> Self {
        self.settings.target_loss = Some(loss);
        self
    }

    /// A weight for each class, which multiplies each sample's own. A batch's loss is divided by
    /// its rows times the mean weight of the whole set, so weights act at any batch size.
    #[must_use]
    pub fn class_weights(mut self, weights: &[f64]) -> Self {
        self.settings.class_weights = weights.into();
        self
    }

    /// Adds a group of parameters with its own rate or decay, or freezes one.
    ///
    /// To thaw layers between calls, change [`TrainerSettings::groups`]. Adam and its kin then know
    /// nothing of them yet, and their first steps are several times the rate, so reset the
    /// optimizer or start a schedule with a warm-up.
    #[must_use]
    pub fn group(mut self, group: Group) -> Self {
        self.settings.groups.push(group);
        self
    }

    /// Keeps a moving average of the weights, in which each step counts `decay` times as much as
    /// the next: 0.99 reaches back about a hundred steps. The average is what is validated, what
    /// observers of epochs see, and **what the network has after each call**. The next call carries
    /// on from the weights that were trained, unless you have changed the network's.
    #[must_use]
    pub fn moving_average(mut self, decay: f64) -> Self {
        self.settings.average_decay = Some(decay);
        self
    }

    /// Varies the optimizer's rate from step to step.
    #[must_use]
    pub fn schedule(mut self, schedule: Schedule) -> Self {
        self.set_schedule(schedule);
        self
    }

    /// Swaps the schedule. The new one starts at its step 0.
    pub fn set_schedule(&mut self, schedule: Schedule) {
        self.settings.schedule = schedule;
        self.state.position.schedule_steps = 0;
        self.state.guard.restart_schedule();
    }

    /// All settings.
    pub fn settings(&self) -> &TrainerSettings {
        &self.settings
    }

    /// The same, to change between calls.
    pub fn settings_mut(&mut self) -> &mut TrainerSettings {
        &mut self.settings
    }

    /// Swaps the optimizer.
    pub fn set_optimizer(&mut self, optimizer: impl Optimizer<F> + 'static) {
        self.state.optimizer = Box::new(optimizer);
    }

    /// The optimizer. Between calls its rate is the base rate, on which the schedule builds.
    pub fn optimizer(&self) -> &dyn Optimizer<F> {
        &*self.state.optimizer
    }

    /// The same, for instance to change its rate.
    pub fn optimizer_mut(&mut self) -> &mut dyn Optimizer<F> {
        &mut *self.state.optimizer
    }

    /// The steps taken so far.
    pub fn steps_taken(&self) -> u64 {
        self.state.position.steps
    }

    /// The epochs finished so far.
    pub fn epochs_finished(&self) -> u64 {
        self.state.position.epochs
    }

    /// The steps of one call of `fit` on this many rows: the length for a cosine schedule.
    pub fn total_steps(&self, rows: usize) -> u64 {
        let steps_per_epoch = rows.div_ceil(self.settings.batch_size.max(1));
        (steps_per_epoch as u64).saturating_mul(self.settings.epochs as u64)
    }

    /// Forgets all training, and keeps the settings.
    pub fn reset(&mut self) {
        self.state.optimizer.reset();
        self.state.position = Position::default();
        self.state.best = None;
        self.state.average.forget();
        self.state.guard.forget();
    }

    /// Carries on from a checkpoint.
    #[cfg(feature = "bytes")]
    pub(crate) fn resume_from(
        &mut self,
        settings: TrainerSettings,
        position: Position,
        best: Option<Best<F>>,
        average: Average<F>,
    ) {
        self.state
            .summed_class_weights
            .clone_from(&settings.class_weights);
        self.state.groups.clone_from(&settings.groups);
        self.state.prepared = None;
        self.state.position = position;
        self.state.best = best;
        self.state.average = average;
        self.state.guard.forget();
        self.settings = settings;
    }
}

impl<F: Float> fmt::Debug for Trainer<F> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Trainer")
            .field("loss", &self.loss.built_in())
            .field("rate", &self.state.optimizer.rate())
            .field("settings", &self.settings)
            .field("position", &self.state.position)
            .finish_non_exhaustive()
    }
}
