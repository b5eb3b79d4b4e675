//! What the loop asks of each method.

use super::algebra::largest;
use super::normal_equations::NormalEquations;
use super::objective::Objective;
use super::outcome::Reason;
use crate::error::Result;

/// A way to take steps, with all that it knows of the current point.
pub trait Method {
    /// Evaluates the objective at `point`, at the start and after it has changed.
    fn evaluate(&mut self, objective: &mut Counted<'_>, point: &[f64]) -> Result<()>;

    /// Moves `point` to a lower value, or leaves it where it is.
    fn step(&mut self, objective: &mut Counted<'_>, point: &mut [f64]) -> Result<Step>;

    fn value(&self) -> f64;

    fn gradient(&self) -> &[f64];
}

pub enum Step {
    Taken,
    Impossible(Reason),
}

/// An objective, with a count of its calls.
pub struct Counted<'a> {
    pub objective: &'a mut dyn Objective,
    pub evaluations: u64,
}

impl Counted<'_> {
    pub fn value(&mut self, point: &[f64]) -> Result<f64> {
        self.evaluations += 1;
        self.objective.value(point)
    }

    pub fn value_and_gradient(&mut self, point: &[f64], gradient: &mut [f64]) -> Result<f64> {
        self.evaluations += 1;
        self.objective.value_and_gradient(point, gradient)
    }

    pub fn lagging_gradient(
        &mut self,
        point: &[f64],
        trial: &[f64],
        gradient: &mut [f64],
    ) -> Result<Option<f64>> {
        let value = self.objective.lagging_gradient(point, trial, gradient)?;
        self.evaluations += u64::from(value.is_some());
        Ok(value)
    }

    pub fn residuals(&mut self, point: &[f64], equations: &mut NormalEquations) -> Result<()> {
        self.evaluations += 1;
        equations.clear();
        self.objective.residuals(point, equations)?;
        equations.finish();
        Ok(())
    }
}

/// A move from `point` to `trial`, and the fall of the value that the derivatives promise for it.
pub struct Promise<'a> {
    pub point: &'a [f64],
    pub trial: &'a [f64],
    pub value: f64,
    pub fall: f64,
}

impl Promise<'_> {
    /// Whether rounding hides it altogether, so that a shorter move is not worth a try.
    pub fn is_lost_in_rounding(&self) -> bool {
        self.fall <= f64::EPSILON * self.value.abs() || self.point == self.trial
    }

    /// Whether rounding could not explain its failure, even that of an objective in `f32`.
    pub fn is_far_above_rounding(&self) -> bool {
        const SHARE: f64 = 1e-5;
        let moves = self
            .point
            .iter()
            .zip(self.trial)
            .map(|(from, to)| to - from);
        self.fall > SHARE * self.value.abs()
            && largest(moves) > SHARE * largest(self.point.iter().copied())
    }
}
