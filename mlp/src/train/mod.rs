//! Training: the settings here, the epochs in `epochs`, and one update in `step`.

#[cfg(feature = "bytes")]
mod checkpoint;
mod early_stopping;
mod epochs;
mod guard;
mod history;
mod order;
mod panels;
mod run;
mod step;

pub use history::{Control, Epoch, History, Step, Stop};
pub use run::Run;

use crate::data::{Samples, Targets, TotalWeight};
use crate::engine::Workspace;
use crate::error::Result;
use crate::float::Float;
use crate::loss::LossFunction;
use crate::network::Network;
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;
use early_stopping::Best;
use guard::Guard;
use mlp_optim::{Clip, Optimizer, Schedule};
use mlp_simd::{Aligned, Allowed};
use ndarray::{AsArray, Ix2};
use order::Order;
use panels::Panels;

/// Trains a [`Network`]. It remembers where it is, so five epochs and five more equal ten, bit for bit. For
/// another network, make another trainer or [`reset`](Self::reset) this one.
///
/// Settings are checked when training starts.
///
/// ```
/// use mlp::ndarray::array;
/// use mlp::{Activation, Loss, Network, Samples, Stop, Trainer, optim::Adam};
///
/// let (x, classes) = (array![[0.0], [1.0], [2.0], [3.0]], [0, 0, 1, 1]);
/// let mut net = Network::<f32>::builder(1).layer(2, Activation::Softmax).build()?;
/// let mut trainer = Trainer::new(Loss::CrossEntropy, Adam::new(0.1)).epochs(1000).target_loss(0.05);
/// let history = trainer.run(Samples::new(&x, &classes)).on_epoch(|epoch, _| println!("{epoch}")).fit(&mut net)?;
/// assert_eq!(history.stop, Stop::TargetLoss);
/// # Ok::<(), mlp::Error>(())
/// ```
pub struct Trainer<F: Float> {
    loss: Box<dyn LossFunction<F>>,
    settings: Settings,
    state: State<F>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
struct Settings {
    batch_size: u64,
    epochs: u64,
    seed: u64,
    shuffle: bool,
    l2: f64,
    dropout: f64,
    clip: Option<Clip>,
    schedule: Schedule,
    class_weights: Vec<f64>,
    patience: Option<u64>,
    min_improvement: f64,
    target_loss: Option<f64>,
}

/// All that training changes, but for the network.
struct State<F: Float> {
    optimizer: Box<dyn Optimizer<F>>,
    progress: Progress,
    best: Option<Best<F>>,
    guard: Guard<F>,
    // The rest means nothing between calls.
    gradient: Aligned<F>,
    panels: Panels<F>,
    workspace: Workspace<F>,
    order: Order,
    weight_ranges: Vec<core::ops::Range<usize>>,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
struct Progress {
    steps: u64,
    epochs: u64,
    /// The steps since the schedule was set.
    schedule_steps: u64,
    /// Of the epoch under way: its rows, those that were met, and the sum of their losses.
    rows: usize,
    rows_met: usize,
    loss_sum: f64,
    /// Of the set that was last fitted, and of the steps since. Format 1 lacks it.
    #[cfg_attr(feature = "serde", serde(default))]
    total_weight: Option<TotalWeight>,
}

macro_rules! setting {
    ($(#[$doc:meta])* $method:ident($($argument:ident: $type:ty)?) => $field:ident = $value:expr) => {
        $(#[$doc])*
        #[must_use]
        pub fn $method(mut self $(, $argument: $type)?) -> Self {
            self.settings.$field = $value;
            self
        }
    };
}

impl<F: Float> Trainer<F> {
    /// A trainer for 100 epochs of shuffled batches of 32, with seed 0.
    pub fn new(loss: impl LossFunction<F> + 'static, optimizer: impl Optimizer<F> + 'static) -> Self {
        let settings = Settings {
            batch_size: 32,
            epochs: 100,
            seed: 0,
            shuffle: true,
            l2: 0.0,
            dropout: 0.0,
            clip: None,
            schedule: Schedule::constant(),
            class_weights: Vec::new(),
            patience: None,
            min_improvement: 0.0,
            target_loss: None,
        };
        let state = State {
            optimizer: Box::new(optimizer),
            progress: Progress::default(),
            best: None,
            gradient: Aligned::default(),
            panels: Panels::default(),
            workspace: Workspace::default(),
            order: Order::default(),
            weight_ranges: Vec::new(),
            guard: Guard::default(),
        };
        Self { loss: Box::new(loss), settings, state }
    }

    setting! {
        /// The rows of a step, at least 1. An epoch meets each row once, so its last batch may be smaller.
        batch_size(rows: usize) => batch_size = rows as u64
    }
    setting! {
        /// Makes each step use all rows.
        full_batch() => batch_size = u64::MAX
    }
    setting! {
        /// The epochs of each call of `fit`.
        epochs(epochs: usize) => epochs = epochs as u64
    }
    setting! {
        /// The seed of shuffling and dropout.
        seed(seed: u64) => seed = seed
    }
    setting! {
        /// Whether each epoch meets the rows in a new order.
        shuffle(shuffle: bool) => shuffle = shuffle
    }
    setting! {
        /// Adds `(lambda / 2) Σ w²` to each step's loss, over weights and never biases.
        l2(lambda: f64) => l2 = lambda
    }
    setting! {
        /// The chance, below 1, that a hidden neuron is dropped for a sample. The others are scaled up, so
        /// prediction needs no change.
        dropout(rate: f64) => dropout = rate
    }
    setting! {
        /// Clips each gradient, with its L2 term.
        clip(clip: Clip) => clip = Some(clip)
    }
    setting! {
        /// Stops after `patience` epochs in a row without a new lowest validation loss. However a run ends, the
        /// network then has the weights of its best epoch. It needs [`Run::validation`].
        early_stopping(patience: usize) => patience = Some(patience as u64)
    }
    setting! {
        /// How far the validation loss must fall to renew the patience; 0 by default.
        min_improvement(amount: f64) => min_improvement = amount
    }
    setting! {
        /// Stops once an epoch's training loss is at most this.
        target_loss(loss: f64) => target_loss = Some(loss)
    }

    /// A weight for each class, which multiplies each sample's own. A batch's loss is divided by its rows times
    /// the mean weight of the whole set, so weights act at any batch size.
    #[must_use]
    pub fn class_weights(mut self, weights: &[f64]) -> Self {
        self.settings.class_weights = weights.into();
        self.state.progress.total_weight = None;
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
        (self.settings.schedule, self.state.progress.schedule_steps) = (schedule, 0);
        self.state.guard.restart_schedule();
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
        self.state.progress.steps
    }

    /// The epochs finished so far.
    pub fn epochs_finished(&self) -> u64 {
        self.state.progress.epochs
    }

    /// The steps of one call of `fit` on this many rows: the length for a cosine schedule.
    pub fn total_steps(&self, rows: usize) -> u64 {
        (rows as u64).div_ceil(self.settings.batch_size.max(1)).saturating_mul(self.settings.epochs)
    }

    /// Forgets all training, and keeps the settings.
    pub fn reset(&mut self) {
        self.state.optimizer.reset();
        (self.state.progress, self.state.best) = (Progress::default(), None);
        self.state.guard.forget();
    }

    /// Trains for the set number of epochs. [`run`](Self::run) adds weights, a validation set and observers.
    ///
    /// # Errors
    /// As [`Run::fit`].
    pub fn fit<'a>(
        &mut self,
        network: &mut Network<F>,
        inputs: impl AsArray<'a, F, Ix2>,
        targets: impl Into<Targets<'a, F>>,
    ) -> Result<History> {
        self.run(Samples::new(inputs, targets)).fit(network)
    }

    /// Prepares a run on these samples, which [`Run::fit`] starts.
    pub fn run<'a>(&'a mut self, samples: Samples<'a, F>) -> Run<'a, F> {
        Run::new(self, samples)
    }
}

impl Settings {
    /// The rows of a full batch, in a set of `rows`.
    fn batch_rows(&self, rows: usize) -> usize {
        self.batch_size.min(rows as u64) as usize
    }

    fn validate(&self) -> Result<()> {
        Allowed::AtLeastOne.check("the batch size", self.batch_size as f64)?;
        Allowed::NonNegative.check("the L2 penalty", self.l2)?;
        Allowed::FromZeroBelowOne.check("the dropout rate", self.dropout)?;
        self.class_weights
            .iter()
            .try_for_each(|&weight| Allowed::NonNegative.check("a class weight", weight))?;
        Allowed::NonNegative.check("the least improvement", self.min_improvement)?;
        self.patience.map_or(Ok(()), |epochs| Allowed::AtLeastOne.check("the patience", epochs as f64))?;
        self.target_loss.map_or(Ok(()), |loss| Allowed::Finite.check("the target loss", loss))?;
        self.clip.map_or(Ok(()), Clip::validate)?;
        Ok(self.schedule.validate()?)
    }
}

impl<F: Float> fmt::Debug for Trainer<F> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (out.debug_struct("Trainer").field("loss", &self.loss.built_in()))
            .field("rate", &self.state.optimizer.rate())
            .field("settings", &self.settings)
            .field("progress", &self.state.progress)
            .finish_non_exhaustive()
    }
}
