//! One update of the weights.

use super::{Settings, State, Step, Trainer};
use crate::engine::batch::Results;
use crate::engine::{Dropout, Job, Lesson, single};
use crate::random::{Stream, Use, derive};
use crate::samples::TotalWeight;
use crate::{Error, Float, Network, Result, Samples};

/// What stays the same through a call.
pub struct Stepper<'a> {
    pub settings: &'a Settings,
    pub base_rate: f64,
    logits: bool,
    dropout_key: Option<u64>,
    /// The largest batch whose gradient may go straight into the weights.
    direct_rows: usize,
}

impl<'a> Stepper<'a> {
    /// Checks all but the data, and prepares the optimizer.
    pub fn new<F: Float>(
        settings: &'a Settings,
        state: &mut State<F>,
        network: &Network<F>,
        logits: bool,
    ) -> Result<Self> {
        settings.validate()?;
        state.optimizer.validate()?;
        network.check_parameters()?;
        state.weight_ranges.clear();
        state.weight_ranges.extend(network.shape.layers.iter().map(|layer| layer.weights()));
        state.optimizer.set_weight_ranges(&state.weight_ranges);
        state.rollback.begin(network, state.progress);
        let direct = state.optimizer.is_plain_descent() && settings.l2 == 0.0 && settings.clip.is_none();
        Ok(Self {
            settings,
            base_rate: state.optimizer.rate(),
            logits,
            dropout_key: (settings.dropout > 0.0).then(|| Stream::new(settings.seed, Use::Dropout, 0).word()),
            direct_rows: if direct { network.shape.tile_rows() } else { 0 },
        })
    }

    /// Whether a run of steps is quicker on the state's panels.
    pub fn wants_panels<F: Float>(&self, network: &Network<F>, lesson: &Lesson<'_, F>, batch: usize) -> bool {
        let plain = self.direct_rows > 0 && self.dropout_key.is_none() && lesson.built_in.is_some();
        batch == 1 && plain && single::suits::<F>(&network.shape)
    }

    /// Trains the network, or its panels, on the lesson's rows. After [`Error::Diverged`] the weights may be anything.
    #[inline]
    pub fn step<F: Float>(
        &self,
        state: &mut State<F>,
        network: &mut Network<F>,
        lesson: &mut Lesson<'_, F>,
        on_panels: bool,
    ) -> Result<Step> {
        let (settings, progress, rows) = (self.settings, &mut state.progress, lesson.rows.len());
        let rate = settings.schedule.rate(self.base_rate, progress.schedule_steps);
        let dropout =
            self.dropout_key.map(|key| Dropout { rate: settings.dropout, key: derive(key, progress.steps) });
        let job = Job { learning: true, dropout, ..Job::new(&network.shape, self.logits) };
        let share = 1.0 / rows as f64;

        let (loss, updated) = if rows <= self.direct_rows {
            lesson.scale = -rate * share;
            let loss = match lesson.built_in {
                Some(loss) if on_panels => state.panels.descend(&job, lesson, loss),
                _ => F::descend(&job, &mut network.padded, lesson, &mut state.workspace),
            };
            (loss, Ok(()))
        } else {
            lesson.scale = share;
            state.gradient.reserve(network.padded.len());
            let results =
                Results { gradient: &mut state.gradient[..network.padded.len()], ..Results::default() };
            let loss = F::learn(&job, &network.padded, lesson, results, &mut state.workspace);
            let gradient = &mut state.gradient[..network.shape.parameters];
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
                Ok(Step { number: progress.steps, loss: loss * share, rate })
            }
            Ok(()) | Err(NonFiniteGradient { .. } | Overflow { .. }) => Err(self.diverged(progress.epochs)),
            Err(other) => Err(other.into()),
        }
    }

    pub fn diverged(&self, epochs_finished: u64) -> Error {
        Error::Diverged { epoch: epochs_finished.saturating_add(1), rate: self.base_rate }
    }

    /// Catches what the last step did, which no loss has shown yet.
    pub fn check_weights<F: Float>(&self, state: &State<F>, network: &Network<F>) -> Result<()> {
        network.check_parameters().map_err(|_| self.diverged(state.progress.epochs))
    }

    /// Ends a call, and undoes the damage if it diverged.
    pub fn finish<F: Float, T>(
        &self,
        state: &mut State<F>,
        network: &mut Network<F>,
        result: Result<T>,
    ) -> Result<T> {
        state.optimizer.set_rate(self.base_rate);
        if result.is_err()
            && (matches!(result, Err(Error::Diverged { .. })) || network.check_parameters().is_err())
        {
            (state.progress, state.best) = (state.rollback.restore(network), None);
            state.optimizer.reset();
        }
        result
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
    /// As [`Run::fit`](crate::Run::fit), but one step cannot see a loss grow: it has diverged only once the loss or a
    /// weight is not finite.
    pub fn step(&mut self, network: &mut Network<F>, samples: Samples<'_, F>) -> Result<Step> {
        let Self { loss, settings, state } = self;
        let mut lesson = F::prepare(&samples, &network.shape, &**loss, &settings.class_weights)?;
        F::check_rows(&lesson, network.outputs())?;
        let total_weight = weigh_in_stream(&mut lesson, state.progress.total_weight)?;
        let stepper = Stepper::new(settings, state, network, loss.reads_logits())?;
        state.progress.total_weight = total_weight;
        let step = stepper.step(state, network, &mut lesson, false);
        let step = step.and_then(|step| stepper.check_weights(state, network).map(|()| step));
        stepper.finish(state, network, step)
    }
}

/// Gives the lesson the mean weight of the rows so far, and returns their new total. A lone row is not counted:
/// divided by itself, its weight would do nothing.
fn weigh_in_stream<F: Float>(
    lesson: &mut Lesson<'_, F>,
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
