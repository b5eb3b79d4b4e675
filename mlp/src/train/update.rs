//! One update of the weights, and the call of training around it.

use crate::backprop::Backprop;
use crate::data::Batch;
use crate::error::{Error, Result};
use crate::float::Float;
use crate::network::Network;
use crate::train::average::Average;
use crate::train::early_stopping::Best;
use crate::train::guard::{Evidence, Guard, Trial, Verdict};
use crate::train::history::Step;
use crate::train::position::Position;
use crate::train::prepared::Prepared;
use crate::train::settings::TrainerSettings;
use crate::train::trainer::TrainingState;
use mlp_optim::{Optimizer, ParameterGroup};

/// The most rows on which the guard probes the weights.
const PROBE_ROWS: usize = 64;

/// A call of training under way.
pub struct Call<'a, F: Float> {
    pub settings: &'a TrainerSettings,
    pub network: &'a mut Network<F>,
    pub backprop: &'a mut Backprop<F>,
    pub position: &'a mut Position,
    pub best: &'a mut Option<Best<F>>,
    pub average: &'a mut Average<F>,
    pub guard: &'a mut Guard<F>,
    optimizer: &'a mut dyn Optimizer<F>,
    parameter_groups: &'a [ParameterGroup],
    base_rate: f64,
    update: Update,
}

/// How a gradient becomes a step.
#[derive(Clone, Copy, PartialEq)]
enum Update {
    /// Exactly `w ← w − rate × g`, which the engine may apply as it computes `g`.
    PlainDescent,
    /// By `Optimizer::update`, which finds a bad gradient itself.
    SelfChecking,
    /// By `Optimizer::step`.
    Checked,
    /// By `Optimizer::step_in_groups`.
    InGroups,
}

/// Also after a panic in the user's code, the network is up to date, and the optimizer has its base
/// rate.
impl<F: Float> Drop for Call<'_, F> {
    fn drop(&mut self) {
        self.hand_over();
        self.optimizer.set_rate(self.base_rate);
    }
}

impl<'a, F: Float> Call<'a, F> {
    /// Checks the parameters, and prepares the guard, the optimizer and backpropagation.
    #[inline]
    pub fn new(
        settings: &'a TrainerSettings,
        state: &'a mut TrainingState<F>,
        network: &'a mut Network<F>,
    ) -> Result<Self> {
        let TrainingState {
            optimizer,
            position,
            best,
            average,
            guard,
            prepared,
            ..
        } = state;
        let Prepared {
            backprop,
            parameter_groups,
            ..
        } = Prepared::renew(prepared, network, &settings.groups)?;
        average.resume(network);
        guard.begin(network, *position)?;

        optimizer.set_weight_ranges(backprop.decayed());
        let update = if !settings.groups.is_empty() {
            Update::InGroups
        } else if optimizer.is_plain_descent() && settings.l2 == 0.0 && settings.clip.is_none() {
            Update::PlainDescent
        } else if optimizer.update_checks_itself() {
            Update::SelfChecking
        } else {
            Update::Checked
        };

        backprop.set_dropout(settings.dropout);
        backprop.seek_masks(settings.seed, position.steps);

        let base_rate = optimizer.rate();
        Ok(Self {
            settings,
            network,
            backprop,
            position,
            best,
            average,
            guard,
            optimizer: &mut **optimizer,
            parameter_groups,
            base_rate,
            update,
        })
    }

    /// Comes before a run of steps on batches of this one's size. Until `Backprop::end_descent`,
    /// the network may lag behind them.
    pub fn begin_steps(&mut self, batch: &Batch<'_, F>) {
        if self.update == Update::PlainDescent {
            self.backprop.begin_descent(self.network, batch);
        }
    }

    /// Gives the network the weights that the user is to see.
    #[inline]
    pub fn hand_over(&mut self) {
        self.backprop.end_descent(self.network);
        self.average.show(self.network);
    }

    /// One step of training. After [`Error::Diverged`] the weights may be anything.
    #[inline]
    pub fn step(&mut self, batch: &Batch<'_, F>) -> Result<Step> {
        let rows = batch.rows.len();
        let rate = self.rate_in(self.position.schedule_steps);
        let loss_sum = if self.update == Update::PlainDescent && self.backprop.can_descend(rows) {
            self.backprop.descend(self.network, batch, rate)?
        } else {
            let loss_sum = self.backprop.compute(self.network, batch)?;
            self.apply_gradient(rate)
                .map_err(|error| self.explain(error))?;
            loss_sum
        };
        if !loss_sum.is_finite() {
            return Err(self.diverged(self.position.epochs));
        }

        if let Some(decay) = self.settings.average_decay {
            self.backprop.write_back(self.network);
            self.average.add(self.network, decay);
        }
        let loss = loss_sum * (1.0 / rows as f64);
        self.guard.record_step(loss, rows);
        self.position.steps = self.position.steps.saturating_add(1);
        self.position.schedule_steps = self.position.schedule_steps.saturating_add(1);
        Ok(Step {
            number: self.position.steps,
            loss,
            rate,
        })
    }

    /// Adds the L2 term to the gradient, clips it, and hands it to the optimizer.
    #[inline]
    fn apply_gradient(&mut self, rate: f64) -> mlp_optim::Result<()> {
        if self.settings.l2 > 0.0 {
            self.backprop
                .add_l2_gradient(self.network, self.settings.l2);
        }
        let gradient = self.backprop.gradient_mut();
        if let Some(clip) = self.settings.clip {
            clip.apply(gradient)?;
        }
        self.optimizer.set_rate(rate);
        let parameters = self.network.parameters_mut();
        match self.update {
            Update::SelfChecking | Update::PlainDescent => {
                self.optimizer.update(parameters, gradient)
            }
            Update::Checked => self.optimizer.step(parameters, gradient),
            Update::InGroups => {
                self.optimizer
                    .step_in_groups(parameters, gradient, self.parameter_groups)
            }
        }
    }

    #[cold]
    fn explain(&self, error: mlp_optim::Error) -> Error {
        match error {
            mlp_optim::Error::NonFiniteGradient { .. } | mlp_optim::Error::Overflow { .. } => {
                self.diverged(self.position.epochs)
            }
            other => other.into(),
        }
    }

    /// The rate in this step of the schedule.
    #[inline]
    pub fn rate_in(&self, step: u64) -> f64 {
        self.settings.schedule.rate(self.base_rate, step)
    }

    pub fn diverged(&self, epochs_finished: u64) -> Error {
        Error::Diverged {
            epoch: epochs_finished.saturating_add(1),
            rate: self.base_rate,
        }
    }

    /// Has the guard judge the weights. `latest` has the rows that the call met last, in the epoch
    /// after `epochs`.
    #[inline]
    pub fn judge(&mut self, latest: &Batch<'_, F>, epochs: u64, evidence: Evidence) -> Result<()> {
        let rows = latest.rows.len();
        let probed = rows.min(PROBE_ROWS);
        let verdict = self
            .guard
            .judge(self.network, epochs, evidence, |network, trial| {
                let rows = match trial {
                    Trial::Probe => latest.rows.part(rows - probed, probed),
                    Trial::LatestRows => latest.rows,
                };
                self.backprop.mean_loss(network, &latest.with_rows(rows))
            });
        match verdict? {
            Verdict::Sound => Ok(()),
            Verdict::BlownUp { epochs_before } => Err(self.diverged(epochs_before)),
        }
    }

    /// Undoes the damage if the call diverged.
    #[inline(always)]
    pub fn finish<T>(&mut self, result: Result<T>) -> Result<T> {
        if let Err(error) = &result {
            self.recover_from(error);
        }
        result
    }

    #[cold]
    fn recover_from(&mut self, error: &Error) {
        if matches!(error, Error::Diverged { .. }) || self.network.check_parameters().is_err() {
            *self.position = self.guard.roll_back(self.network);
            *self.best = None;
            self.average.forget();
            self.optimizer.reset();
        }
    }
}
