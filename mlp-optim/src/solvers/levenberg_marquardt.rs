//! Levenberg-Marquardt: the step solves `(JᵀJ + λ I) s = −Jᵀr`. The damping `λ` falls while the
//! linear model predicts well, and rises when it does not (Nielsen, 1999).

use super::algebra::{Cholesky, add_scaled, dot, largest};
use super::method::{Counted, Method, Promise, Step};
use super::normal_equations::NormalEquations;
use super::outcome::Reason;
use crate::error::Result;
use alloc::vec::Vec;

/// The first damping, as a share of the largest entry of `JᵀJ`.
const FIRST_DAMPING: f64 = 1e-3;

pub struct LevenbergMarquardt {
    equations: NormalEquations,
    factor: Cholesky,
    damping: Option<f64>,
    step: Vec<f64>,
    trial: Vec<f64>,
}

impl LevenbergMarquardt {
    pub fn new(variables: usize) -> Result<Self> {
        Ok(Self {
            equations: NormalEquations::new(variables)?,
            factor: Cholesky::new(variables)?,
            damping: None,
            step: alloc::vec![0.0; variables],
            trial: alloc::vec![0.0; variables],
        })
    }

    /// Fills the step and the trial point. Returns the fall that the linear model predicts, or
    /// `None` if rounding has left the matrix indefinite.
    fn propose(&mut self, point: &[f64], damping: f64) -> Option<f64> {
        let gradient = &self.equations.gradient;
        self.factor.factorise(&self.equations.matrix, damping)?;
        self.step.fill(0.0);
        add_scaled(&mut self.step, -0.5, gradient);
        self.factor.solve(&mut self.step);
        self.trial.copy_from_slice(point);
        add_scaled(&mut self.trial, 1.0, &self.step);
        let fall = damping * dot(&self.step, &self.step) - 0.5 * dot(&self.step, gradient);
        fall.is_finite().then_some(fall)
    }
}

impl Method for LevenbergMarquardt {
    fn evaluate(&mut self, objective: &mut Counted<'_>, point: &[f64]) -> Result<()> {
        objective.residuals(point, &mut self.equations)
    }

    fn step(&mut self, objective: &mut Counted<'_>, point: &mut [f64]) -> Result<Step> {
        let value = self.equations.value;
        let first = || FIRST_DAMPING * largest(self.equations.matrix.diagonal());
        let mut damping = self.damping.unwrap_or_else(first).max(f64::MIN_POSITIVE);
        let mut growth = 2.0;
        let mut failure = Reason::Minimum;
        while damping.is_finite() {
            if let Some(fall) = self.propose(point, damping) {
                let promise = Promise {
                    point,
                    trial: &self.trial,
                    value,
                    fall,
                };
                if promise.is_lost_in_rounding() {
                    return Ok(Step::Impossible(failure));
                }
                let gain = (value - objective.value(&self.trial)?) / fall;
                if gain > 0.0 {
                    let excess = 2.0 * gain - 1.0;
                    let change = (1.0 - excess * excess * excess).max(1.0 / 3.0);
                    self.damping = Some(damping * change);
                    point.copy_from_slice(&self.trial);
                    return self.evaluate(objective, point).map(|()| Step::Taken);
                }
                if promise.is_far_above_rounding() {
                    failure = Reason::NoDescent;
                }
            }
            damping *= growth;
            growth *= 2.0;
        }
        Ok(Step::Impossible(Reason::NoDescent))
    }

    fn value(&self) -> f64 {
        self.equations.value
    }

    fn gradient(&self) -> &[f64] {
        &self.equations.gradient
    }
}
