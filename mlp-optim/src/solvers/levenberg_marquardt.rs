//! Levenberg-Marquardt: the step solves `(JᵀJ + λ I) s = −Jᵀr`. The damping `λ` falls while the
//! linear model predicts well, and rises when it does not (Nielsen, 1999).
//!
//! A network's loss has narrow, curved valleys, which a straight step soon leaves. So the step is
//! bent: the same system is solved again for what remains at its end, with no new `J`. The first
//! such correction is the geodesic acceleration of Transtrum and Sethna (2012).

use super::algebra::{Cholesky, add_scaled, dot, largest};
use super::method::{Counted, Method, Promise, Step};
use super::normal_equations::NormalEquations;
use super::outcome::Reason;
use crate::error::Result;
use alloc::vec::Vec;

/// The first damping, as a share of the largest entry of `JᵀJ`.
const FIRST_DAMPING: f64 = 1e-3;
/// Of one step and its corrections. On Poisson's equation, more gained nothing.
const MOST_TRIALS: usize = 7;
/// A step that reaches this share of the predicted fall needs no correction.
const GOOD_GAIN: f64 = 0.9;

pub struct LevenbergMarquardt {
    equations: NormalEquations,
    factor: Cholesky,
    damping: Option<f64>,
    /// Where the equations were taken.
    origin: Vec<f64>,
    /// The value at the best trial of this step, or at the origin.
    lowest: f64,
    step: Vec<f64>,
    trial: Vec<f64>,
    correction: Vec<f64>,
}

/// What came of one damping.
enum Attempt {
    /// The value is the lowest so far, and has fallen by this share of the prediction.
    Better {
        gain: f64,
    },
    /// Rounding does not explain that it is no lower.
    ClearlyWorse,
    Worse,
    LostInRounding,
}

impl LevenbergMarquardt {
    pub fn new(variables: usize) -> Result<Self> {
        let zeros = || alloc::vec![0.0; variables];
        Ok(Self {
            equations: NormalEquations::new(variables)?,
            factor: Cholesky::new(variables)?,
            damping: None,
            origin: zeros(),
            lowest: 0.0,
            step: zeros(),
            trial: zeros(),
            correction: zeros(),
        })
    }

    /// Tries the step with this damping, and moves `point` there if that is the best so far.
    fn attempt(
        &mut self,
        objective: &mut Counted<'_>,
        point: &mut [f64],
        damping: f64,
    ) -> Result<Attempt> {
        let Some(fall) = self.propose(damping) else {
            return Ok(Attempt::Worse);
        };
        let value = self.equations.value;
        let promise = Promise {
            point: &self.origin,
            trial: &self.trial,
            value,
            fall,
        };
        if promise.is_lost_in_rounding() {
            return Ok(Attempt::LostInRounding);
        }
        let failure = if promise.is_far_above_rounding() {
            Attempt::ClearlyWorse
        } else {
            Attempt::Worse
        };
        let before = self.lowest;
        self.bend(objective, point, damping, value - GOOD_GAIN * fall)?;
        let gain = (value - self.lowest) / fall;
        Ok(if self.lowest < before {
            Attempt::Better { gain }
        } else {
            failure
        })
    }

    /// Fills the straight step and its trial point. Returns the fall that the linear model predicts,
    /// or `None` if rounding has left the matrix indefinite.
    fn propose(&mut self, damping: f64) -> Option<f64> {
        let gradient = &self.equations.gradient;
        self.factor.factorise(&self.equations.matrix, damping)?;
        self.step.fill(0.0);
        add_scaled(&mut self.step, -0.5, gradient);
        self.factor.solve(&mut self.step);
        self.trial.copy_from_slice(&self.origin);
        add_scaled(&mut self.trial, 1.0, &self.step);
        let fall = damping * dot(&self.step, &self.step) - 0.5 * dot(&self.step, gradient);
        fall.is_finite().then_some(fall)
    }

    /// Evaluates the trial, and corrects it while its value falls and is not yet `good`.
    fn bend(
        &mut self,
        objective: &mut Counted<'_>,
        point: &mut [f64],
        damping: f64,
        good: f64,
    ) -> Result<()> {
        let mut last = f64::INFINITY;
        for _ in 0..MOST_TRIALS {
            let lagging =
                objective.lagging_gradient(&self.origin, &self.trial, &mut self.correction)?;
            let value = lagging.map_or_else(|| objective.value(&self.trial), Ok)?;
            if value < self.lowest {
                self.lowest = value;
                point.copy_from_slice(&self.trial);
            }
            let is_worth_correcting = good < value && value < last;
            if lagging.is_none() || !is_worth_correcting {
                break;
            }
            last = value;
            add_scaled(&mut self.correction, 2.0 * damping, &self.step);
            self.factor.solve(&mut self.correction);
            add_scaled(&mut self.step, -0.5, &self.correction);
            add_scaled(&mut self.trial, -0.5, &self.correction);
        }
        Ok(())
    }
}

impl Method for LevenbergMarquardt {
    fn evaluate(&mut self, objective: &mut Counted<'_>, point: &[f64]) -> Result<()> {
        objective.residuals(point, &mut self.equations)?;
        self.origin.copy_from_slice(point);
        self.lowest = self.equations.value;
        Ok(())
    }

    fn step(&mut self, objective: &mut Counted<'_>, point: &mut [f64]) -> Result<Step> {
        let first = || FIRST_DAMPING * largest(self.equations.matrix.diagonal());
        let mut damping = self.damping.unwrap_or_else(first).max(f64::MIN_POSITIVE);
        let mut growth = 2.0;
        let mut failure = Reason::Minimum;
        let mut gain = loop {
            match self.attempt(objective, point, damping)? {
                Attempt::Better { gain } => break gain,
                Attempt::LostInRounding => return Ok(Step::Impossible(failure)),
                _ if damping.is_infinite() => return Ok(Step::Impossible(Reason::NoDescent)),
                Attempt::ClearlyWorse => failure = Reason::NoDescent,
                Attempt::Worse => {}
            }
            damping *= growth;
            growth *= 2.0;
        };
        // Another damping costs far less than new equations, so a good step is first made bolder.
        while gain >= GOOD_GAIN
            && let Attempt::Better { gain: bolder } =
                self.attempt(objective, point, damping / 10.0)?
        {
            gain = bolder;
            damping /= 10.0;
        }
        let excess = 2.0 * gain - 1.0;
        self.damping = Some(damping * (1.0 - excess * excess * excess).max(1.0 / 3.0));
        self.evaluate(objective, point).map(|()| Step::Taken)
    }

    fn value(&self) -> f64 {
        self.equations.value
    }

    fn gradient(&self) -> &[f64] {
        &self.equations.gradient
    }
}
