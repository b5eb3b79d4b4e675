//! One network, trained on all folds but one.

use super::folds::Folds;
use super::gates::{Gated, PENALTY};
use super::task::Task;
use crate::architecture::Embedding;
use crate::data::{Samples, View};
use crate::error::{Error, Result};
use crate::estimators::fit::{Progress, ProgressObserver};
use crate::estimators::recipe::{Defaults, Recipe};
use crate::estimators::settings::FitSettings;
use crate::float::Float;
use crate::loss::Loss;
use crate::network::Network;
use crate::train::{Epoch, Trainer};
use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, Ordering};
use mlp_optim::Control;
use mlp_optim::{AdamW, Schedule};
use ndarray::{Array2, ArrayView2, Axis, Ix1};

const WAVES: Embedding = Embedding::Waves { count: 32 };
/// The moving average reaches back over this share of the steps.
const AVERAGED_SHARE: f64 = 1.0 / 30.0;
/// Below this squared error, in variances of the target, `Detailed` drops fewer neurons.
const LITTLE_NOISE: f64 = 0.1;
/// The squared error that dropout alone can cause.
const BLUR: f64 = 0.02;
/// Data that may be exact get further runs: each if the held-out squared error is below its first
/// number, and for that multiple of the first run's epochs. A run must halve the error to earn the
/// next, which noise does not allow.
const FURTHER_RUNS: [(f64, usize); 2] = [(3e-3, 2), (3e-4, 15)];
/// Below this error, none is needed.
const CLOSE_ENOUGH: f64 = 5e-7;
/// In a large set, one meets at most this many rows, or else takes twice the first run's epochs.
const FURTHER_ROWS: usize = 4_000_000;
/// The weight decay of those, as a share of the first's.
const FURTHER_DECAY: f64 = 0.12;

/// What all members of a fit share.
pub struct Context<'a, F: Float> {
    pub task: &'a Task<'a, F>,
    pub settings: &'a FitSettings,
    pub sample_weights: Option<View<'a, F, Ix1>>,
    pub observer: Option<&'a ProgressObserver<'a>>,
    pub folds: &'a Folds,
    pub features: ArrayView2<'a, F>,
    /// The features from this one on are curves, which only waves read.
    pub first_curve: usize,
    pub is_stopped: AtomicBool,
}

/// A member that is to be trained.
#[derive(Clone, Copy)]
pub struct MemberPlan<'a, F: Float> {
    /// For the observer: its number, and that of all.
    pub index: usize,
    pub members: usize,
    /// The members of one team share a weight. A team is a recipe, or else one member.
    pub team: usize,
    pub recipe: Recipe,
    pub fold: usize,
    pub seed: u64,
    /// The network to train further, if any.
    pub start: Option<&'a Network<F>>,
}

pub struct Member<F: Float> {
    pub team: usize,
    pub fold: usize,
    /// As in its best epoch on its fold.
    pub network: Network<F>,
    /// For each half of its fold, the outputs in the other half's best epoch.
    pub outputs: [Array2<F>; 2],
}

/// A member's training under way.
struct Training<'a, 'b, F: Float> {
    context: &'a Context<'b, F>,
    plan: &'a MemberPlan<'a, F>,
    defaults: Defaults,
    rows: Vec<usize>,
    network: Network<F>,
    trainer: Trainer<F>,
    /// The last epoch's, up to 1. For a regression it stands for the noise.
    loss: f64,
    best: Member<F>,
    lowest_error: f64,
    lowest_of_halves: [f64; 2],
    epochs_since_best: usize,
}

impl<F: Float> Context<'_, F> {
    pub fn train(&self, plan: &MemberPlan<'_, F>) -> Result<Member<F>> {
        let settings = self.settings;
        let defaults = plan
            .recipe
            .defaults(self.folds.parts.iter().map(Vec::len).sum());
        let epochs = settings.epochs.unwrap_or(defaults.epochs);
        let network = match plan.start {
            Some(network) => network.clone(),
            None => self.network(plan, &defaults)?,
        };
        let mut training = Training {
            context: self,
            plan,
            rows: self.folds.training_rows(plan.fold),
            trainer: self.trainer(plan, &defaults, &network),
            defaults,
            loss: 1.0,
            best: Member {
                team: plan.team,
                fold: plan.fold,
                network: network.clone(),
                outputs: Default::default(),
            },
            network,
            lowest_error: f64::INFINITY,
            lowest_of_halves: [f64::INFINITY; 2],
            epochs_since_best: 0,
        };
        if plan.start.is_some() {
            training.validate()?;
        }
        // Dropout blurs the fit to clean data, so the last epochs go without. On noisy data an
        // earlier one stays best.
        training.run(
            epochs,
            epochs - epochs / 4,
            settings.patience.unwrap_or(epochs.div_ceil(2)),
        )?;

        let has_own_length = settings.epochs.is_some() || settings.schedule.is_some();
        let is_least_squares = self.task.loss.built_in() == Some(Loss::MeanSquaredError);
        if plan.recipe == Recipe::Smooth && is_least_squares && !has_own_length {
            training.fit_exactly(epochs)?;
        }
        Ok(training.best)
    }

    fn network(&self, plan: &MemberPlan<'_, F>, defaults: &Defaults) -> Result<Network<F>> {
        let inputs = if defaults.penalty.is_some() {
            self.features.ncols()
        } else {
            self.first_curve
        };
        (self.first_curve..inputs)
            .fold(Network::builder(inputs), |builder, column| {
                builder.embed(column, WAVES)
            })
            .layers(
                self.settings.hidden.as_ref().unwrap_or(&defaults.hidden),
                self.settings.activation.unwrap_or(defaults.activation),
            )
            .layer(self.task.outputs, self.task.last_activation)
            .seed(plan.seed)
            .build()
    }

    /// It takes one epoch in each call.
    fn trainer(
        &self,
        plan: &MemberPlan<'_, F>,
        defaults: &Defaults,
        network: &Network<F>,
    ) -> Trainer<F> {
        let settings = self.settings;
        let [beta1, beta2] = settings.betas;
        let default_rate = if plan.start.is_some() {
            defaults.rate / 5.0
        } else {
            defaults.rate
        };
        let adamw = AdamW::new(settings.rate.unwrap_or(default_rate))
            .betas(beta1, beta2)
            .weight_decay(settings.weight_decay);
        let loss = self.task.loss.clone();
        let trainer = match defaults.penalty {
            Some(_) => Trainer::new(loss, Gated::new(adamw, network)),
            None => Trainer::new(loss, adamw),
        };
        trainer
            .batch_size(settings.batch_size.unwrap_or(defaults.batch_size))
            .epochs(1)
            .class_weights(&settings.class_weights)
            .seed(plan.seed)
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }
}

impl<F: Float> Training<'_, '_, F> {
    /// Goes through the schedule once.
    fn run(&mut self, epochs: usize, epochs_with_dropout: usize, patience: usize) -> Result<()> {
        let context = self.context;
        let steps = self
            .trainer
            .total_steps(self.rows.len())
            .saturating_mul(epochs as u64);
        let schedule = context
            .settings
            .schedule
            .unwrap_or(Schedule::cosine(steps).warmup(steps / 20));
        self.trainer.set_schedule(schedule);
        let decay = 1.0 - 1.0 / (AVERAGED_SHARE * steps as f64);
        self.trainer.settings_mut().average_decay = Some(decay.clamp(0.0, 0.9999));
        let last = (self.trainer.epochs_finished() as usize).saturating_add(epochs);

        for epoch in 0..epochs {
            self.regularise(epoch < epochs_with_dropout)?;
            let samples = Samples {
                inputs: features_of(context, &self.network),
                targets: context.task.targets,
                weights: context.sample_weights,
                rows: Some(&self.rows),
            };
            let mut record = self.trainer.run(samples).fit(&mut self.network)?.epochs[0];
            record.validation_loss = self.validate()?;
            self.loss = record.loss.clamp(0.0, 1.0);
            self.report(record, last)?;
            // A small error that stalls is dropout's blur, and will fall once that ends.
            let is_blurred = context.task.is_regression()
                && context.settings.patience.is_none()
                && self.lowest_error < BLUR;
            if self.epochs_since_best >= patience.max(1) && !is_blurred || context.is_stopped() {
                break;
            }
        }
        Ok(())
    }

    fn fit_exactly(&mut self, first_epochs: usize) -> Result<()> {
        let decay = self.context.settings.weight_decay * FURTHER_DECAY;
        self.trainer
            .optimizer_mut()
            .set_setting("weight_decay", decay)?;
        let mut before = f64::INFINITY;
        for (highest, multiple) in FURTHER_RUNS {
            let error = self.lowest_error;
            if !(CLOSE_ENOUGH..highest).contains(&error)
                || 2.0 * error > before
                || self.context.is_stopped()
            {
                break;
            }
            let epochs =
                (FURTHER_ROWS / self.rows.len()).clamp(2 * first_epochs, multiple * first_epochs);
            self.run(epochs, 0, usize::MAX)?;
            before = error;
        }
        Ok(())
    }

    /// Sets the dropout and the penalty of the next epoch.
    fn regularise(&mut self, has_dropout: bool) -> Result<()> {
        // A squared error is a likelihood only once it is divided by the noise.
        let noise = if self.context.task.is_regression() {
            self.loss
        } else {
            1.0
        };
        let mut dropout = self.defaults.dropout;
        if self.plan.recipe == Recipe::Detailed {
            dropout *= (noise / LITTLE_NOISE).min(1.0);
        }
        let dropout = self.context.settings.dropout.unwrap_or(dropout);
        self.trainer.settings_mut().dropout = if has_dropout { dropout } else { 0.0 };
        if let Some(penalty) = self.defaults.penalty {
            let penalty = penalty * noise / self.rows.len() as f64;
            self.trainer.optimizer_mut().set_setting(PENALTY, penalty)?;
        }
        Ok(())
    }

    /// Notes the network if it is the best so far, and returns its mean error on its fold.
    fn validate(&mut self) -> Result<Option<f64>> {
        let Context { task, folds, .. } = self.context;
        let halves = folds.halves(self.plan.fold);
        let features = features_of(self.context, &self.network);
        let [first, second] =
            halves.map(|rows| self.network.predict(&features.select(Axis(0), rows)));
        let outputs = [first?, second?];
        let mut sum = 0.0;
        for half in 0..2 {
            let error = task.error(halves[half], outputs[half].view())?;
            // An empty half always chooses the latest epoch.
            if error <= self.lowest_of_halves[half] {
                self.lowest_of_halves[half] = error;
                self.best.outputs[1 - half].clone_from(&outputs[1 - half]);
            }
            sum += error;
        }
        let weight: f64 = halves
            .iter()
            .copied()
            .flatten()
            .map(|&row| task.weights[row])
            .sum();
        let error = (folds.count > 0).then(|| sum / weight);
        self.epochs_since_best += 1;
        if error.is_none_or(|error| error < self.lowest_error) {
            self.best
                .network
                .parameters_mut()
                .copy_from_slice(self.network.parameters());
            self.lowest_error = error.unwrap_or(f64::INFINITY);
            self.epochs_since_best = 0;
        }
        Ok(error)
    }

    fn report(&self, epoch: Epoch, epochs: usize) -> Result<()> {
        let Some(observer) = self.context.observer else {
            return Ok(());
        };
        let MemberPlan { index, members, .. } = *self.plan;
        let answer = observer(Progress {
            member: index,
            members,
            epochs,
            epoch,
        });
        if !matches!(answer, Ok(Control::Continue)) {
            self.context.is_stopped.store(true, Ordering::Relaxed);
        }
        answer.map(drop).map_err(Error::Observer)
    }
}

/// Those that the network takes.
fn features_of<'a, F: Float>(
    context: &'a Context<'_, F>,
    network: &Network<F>,
) -> ArrayView2<'a, F> {
    context
        .features
        .slice_axis(Axis(1), (..network.inputs()).into())
}
