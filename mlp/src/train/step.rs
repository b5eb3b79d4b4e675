//! One update of the weights, and the call of training around it.

use super::guard::{Evidence, STRETCH_STEPS, Trial};
use super::{Settings, State, Step, Trainer};
use crate::data::{Batch, Samples, TotalWeight};
use crate::engine::{Dropout, Pass, Results};
use crate::error::{Error, Result};
use crate::float::Float;
use crate::network::Network;
use crate::random::{Stream, Use, derive};

/// The most rows on which the guard probes the weights.
const PROBE_ROWS: usize = 64;
/// A short call is probed only once the parameters' size has grown by this factor, a tenth of their norm. In sound
/// training that happens a few dozen times in all.
pub const SLICE_GROWTH: f64 = 1.21;

/// A call of training under way.
pub struct Call<'a, F: Float> {
    pub settings: &'a Settings,
    pub state: &'a mut State<F>,
    pub network: &'a mut Network<F>,
    base_rate: f64,
    logits: bool,
    dropout_key: Option<u64>,
    /// The largest batch whose gradient may go straight into the weights.
    direct_rows: usize,
}

/// Also after a panic in the user's code, the optimizer gets its base rate back.
impl<F: Float> Drop for Call<'_, F> {
    fn drop(&mut self) {
        self.state.optimizer.set_rate(self.base_rate);
    }
}

impl<'a, F: Float> Call<'a, F> {
    /// Checks the parameters, and prepares the optimizer and the guard.
    pub fn new(
        settings: &'a Settings,
        state: &'a mut State<F>,
        network: &'a mut Network<F>,
        logits: bool,
    ) -> Result<Self> {
        state.guard.begin(network, state.progress)?;
        state.weight_ranges.clear();
        state.weight_ranges.extend(network.plan.architecture.layers.iter().map(|layer| layer.weights()));
        state.optimizer.set_weight_ranges(&state.weight_ranges);
        let direct = state.optimizer.is_plain_descent() && settings.l2 == 0.0 && settings.clip.is_none();
        Ok(Self {
            base_rate: state.optimizer.rate(),
            logits,
            dropout_key: (settings.dropout > 0.0).then(|| Stream::new(settings.seed, Use::Dropout, 0).word()),
            direct_rows: if direct { network.plan.tile_rows() } else { 0 },
            settings,
            state,
            network,
        })
    }

    /// Whether a run of steps is quicker on the state's panels.
    pub fn wants_panels(&self, lesson: &Batch<'_, F>, batch: usize) -> bool {
        let plain = self.direct_rows > 0 && self.dropout_key.is_none() && lesson.built_in.is_some();
        batch == 1 && plain && crate::engine::single::suits::<F>(&self.network.plan)
    }

    /// The rate of the step that was last taken.
    pub fn last_rate(&self) -> f64 {
        self.settings.schedule.rate(self.base_rate, self.state.progress.schedule_steps.saturating_sub(1))
    }

    /// Trains the network, or its panels, on the lesson's rows. After [`Error::Diverged`] the weights may be anything.
    #[inline]
    pub fn step(&mut self, lesson: &mut Batch<'_, F>, on_panels: bool) -> Result<Step> {
        let Self { settings, state, network, .. } = self;
        let (progress, rows) = (&mut state.progress, lesson.rows.len());
        let rate = settings.schedule.rate(self.base_rate, progress.schedule_steps);
        let dropout =
            self.dropout_key.map(|key| Dropout { rate: settings.dropout, key: derive(key, progress.steps) });
        let pass = Pass { learning: true, dropout, ..Pass::new(&network.plan, self.logits) };
        let share = 1.0 / rows as f64;

        let (loss, updated) = if rows <= self.direct_rows {
            lesson.scale = -rate * share;
            let loss = match lesson.built_in {
                Some(loss) if on_panels => state.panels.descend(&pass, lesson, loss),
                _ => F::descend(&pass, &mut network.padded, lesson, &mut state.workspace),
            };
            (loss, Ok(()))
        } else {
            lesson.scale = share;
            state.gradient.reserve(network.padded.len());
            let results =
                Results { gradient: &mut state.gradient[..network.padded.len()], ..Results::default() };
            let loss = F::learn(&pass, &network.padded, lesson, results, &mut state.workspace);
            let gradient = &mut state.gradient[..network.plan.architecture.parameters];
            if settings.l2 > 0.0 {
                network.add_l2_gradient(settings.l2, gradient);
            }
            state.optimizer.set_rate(rate);
            let clipped = settings.clip.map_or(Ok(()), |clip| clip.apply(gradient));
            (loss, clipped.and_then(|()| state.optimizer.update(network.parameters_mut(), gradient)))
        };

        use mlp_optim::Error::{NonFiniteGradient, Overflow};
        match updated {
            Ok(()) if loss.is_finite() => {
                progress.steps = progress.steps.saturating_add(1);
                progress.schedule_steps = progress.schedule_steps.saturating_add(1);
                state.guard.record_step(loss * share, rows);
                Ok(Step { number: progress.steps, loss: loss * share, rate })
            }
            Ok(()) | Err(NonFiniteGradient { .. } | Overflow { .. }) => {
                Err(self.diverged(self.state.progress.epochs))
            }
            Err(other) => Err(other.into()),
        }
    }

    pub fn diverged(&self, epochs_finished: u64) -> Error {
        Error::Diverged { epoch: epochs_finished.saturating_add(1), rate: self.base_rate }
    }

    /// Has the guard judge the weights. `latest` has the rows that the call met last, in the epoch after `epochs`.
    pub fn judge(&mut self, latest: &Batch<'_, F>, epochs: u64, evidence: Evidence) -> Result<()> {
        let rows = latest.rows.len();
        let probed = rows.min(PROBE_ROWS);
        let State { guard, workspace, .. } = self.state;
        let verdict = guard.judge(self.network, epochs, evidence, |network, trial| match trial {
            Trial::Probe => network
                .mean_loss(&Batch { rows: latest.rows.part(rows - probed, probed), ..*latest }, workspace),
            Trial::LatestRows => network.mean_loss(latest, workspace),
        });
        verdict.map_err(|blow_up| self.diverged(blow_up.epochs_before))
    }

    /// Undoes the damage if the call diverged.
    pub fn finish<T>(&mut self, result: Result<T>) -> Result<T> {
        let is_damaged = match &result {
            Ok(_) => false,
            Err(Error::Diverged { .. }) => true,
            Err(_) => self.network.check_parameters().is_err(),
        };
        if is_damaged {
            self.state.progress = self.state.guard.roll_back(self.network);
            self.state.best = None;
            self.state.optimizer.reset();
        }
        result
    }

    fn single_step(&mut self, lesson: &mut Batch<'_, F>) -> Result<Step> {
        self.state.guard.before_steps(self.network, self.state.progress);
        let step = self.step(lesson, false)?;
        let epochs = self.state.progress.epochs;
        if self.state.guard.stretch_steps() >= STRETCH_STEPS {
            self.state.guard.end_stretch(epochs);
        }
        let evidence = Evidence {
            stretch_rows: lesson.rows.len().saturating_mul(STRETCH_STEPS as usize),
            tolerated_growth: SLICE_GROWTH,
            step_loss: Some(step.loss),
        };
        self.judge(lesson, epochs, evidence).map(|()| step)
    }
}

impl<F: Float> Trainer<F> {
    /// One update on exactly these samples, for data that arrive as you go. It advances the schedule, but no
    /// epoch. To take a few steps through a fixed set, use [`Run::steps`](crate::Run::steps).
    ///
    /// Weights are divided by the mean weight of the rows so far: those of the last `fit`, and of all steps on
    /// several rows since. Until there are any, as when each step has one row, they count as they stand.
    ///
    /// # Errors
    /// As [`Run::fit`](crate::Run::fit).
    pub fn step(&mut self, network: &mut Network<F>, samples: Samples<'_, F>) -> Result<Step> {
        let Self { loss, settings, state } = self;
        let mut lesson = Batch::new(&samples, &network.plan.architecture, &**loss, &settings.class_weights)?;
        lesson.check_rows(network.architecture())?;
        let total_weight = weigh_in_stream(&mut lesson, state.progress.total_weight)?;
        settings.validate()?;
        state.optimizer.validate()?;
        let mut call = Call::new(settings, state, network, loss.reads_logits())?;
        call.state.progress.total_weight = total_weight;
        let step = call.single_step(&mut lesson);
        call.finish(step)
    }
}

/// Gives the lesson the mean weight of the rows so far, and returns their new total. A lone row is not counted:
/// divided by itself, its weight would do nothing.
fn weigh_in_stream<F: Float>(
    lesson: &mut Batch<'_, F>,
    earlier: Option<TotalWeight>,
) -> Result<Option<TotalWeight>> {
    let Some(batch) = lesson.total_weight() else { return Ok(earlier) };
    let mut total = earlier.unwrap_or_default();
    if batch.rows > 1 {
        total.sum += batch.sum;
        total.rows = total.rows.saturating_add(batch.rows);
    }
    if total.sum > 0.0 {
        lesson.weights.divide_by(total.mean())?;
    }
    Ok(Some(total))
}
