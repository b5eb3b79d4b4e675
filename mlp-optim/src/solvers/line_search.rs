//! The search along a direction for a step that meets the strong Wolfe conditions (Nocedal and
//! Wright, *Numerical Optimization*, section 3.5).

use super::algebra::{add_scaled, dot};
use super::method::{Counted, Promise, Step};
use super::outcome::Reason;
use crate::error::Result;
use alloc::vec::Vec;

/// The value must fall by this share of what the first slope promises.
const LEAST_FALL: f64 = 1e-4;
/// The slope must shrink to this share of the first.
const MOST_SLOPE: f64 = 0.9;
/// Each trial can change the length tenfold, so these cover any scale that occurs in practice.
const MAX_TRIALS: usize = 60;

/// The objective at some length along the direction.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    pub length: f64,
    pub value: f64,
    pub slope: f64,
}

pub struct LineSearch {
    /// The lowest sample that fell by enough, with its point and gradient.
    pub best: Sample,
    pub point: Vec<f64>,
    pub gradient: Vec<f64>,
    trial_point: Vec<f64>,
    trial_gradient: Vec<f64>,
}

impl LineSearch {
    pub fn new(variables: usize) -> Self {
        let zeros = || alloc::vec![0.0; variables];
        Self {
            best: Sample::default(),
            point: zeros(),
            gradient: zeros(),
            trial_point: zeros(),
            trial_gradient: zeros(),
        }
    }

    /// Searches from `point`, where the objective is `start`, and tries this `length` first.
    /// A step that falls by enough counts also if the slope has not shrunk.
    pub fn run(
        &mut self,
        objective: &mut Counted<'_>,
        point: &[f64],
        direction: &[f64],
        start: Sample,
        mut length: f64,
    ) -> Result<Step> {
        self.best = start;
        // Once there is one, a minimum lies between this and the best sample.
        let mut bound: Option<Sample> = None;
        let mut failure = Reason::Minimum;
        for _ in 0..MAX_TRIALS {
            self.trial_point.copy_from_slice(point);
            add_scaled(&mut self.trial_point, length, direction);
            let promise = Promise {
                point,
                trial: &self.trial_point,
                value: start.value,
                fall: -start.slope * (length - self.best.length).abs(),
            };
            if promise.is_lost_in_rounding() {
                match bound {
                    Some(_) => break,
                    None => length *= 1e3,
                }
                continue;
            }

            let value = objective.value_and_gradient(promise.trial, &mut self.trial_gradient)?;
            let trial = Sample {
                length,
                value,
                slope: dot(&self.trial_gradient, direction),
            };
            let is_finite = value.is_finite() && trial.slope.is_finite();
            let falls_enough = value <= start.value + LEAST_FALL * length * start.slope;
            if is_finite && falls_enough && value < self.best.value {
                let onwards = bound.map_or(1.0, |bound| bound.length - length);
                if trial.slope * onwards >= 0.0 {
                    bound = Some(self.best);
                }
                self.keep(trial);
                if trial.slope.abs() <= -MOST_SLOPE * start.slope {
                    break;
                }
            } else {
                // Past a minimum, the slope has turned. The shortest clear case decides.
                if !is_finite || promise.is_far_above_rounding() {
                    let has_turned = is_finite && trial.slope > 0.5 * start.slope;
                    failure = if has_turned {
                        Reason::Minimum
                    } else {
                        Reason::NoDescent
                    };
                }
                bound = Some(trial);
            }
            length = match bound {
                Some(bound) => interpolate(self.best, bound),
                None => extrapolate(start, self.best),
            };
        }
        Ok(if self.best.length > 0.0 {
            Step::Taken
        } else {
            Step::Impossible(failure)
        })
    }

    fn keep(&mut self, trial: Sample) {
        self.best = trial;
        core::mem::swap(&mut self.point, &mut self.trial_point);
        core::mem::swap(&mut self.gradient, &mut self.trial_gradient);
    }
}

/// A length between the two, and not too near either.
fn interpolate(best: Sample, bound: Sample) -> f64 {
    let share = cubic_minimum(best, bound).map_or(0.1, |share| share.clamp(0.1, 0.9));
    best.length + share * (bound.length - best.length)
}

/// A length beyond the best.
fn extrapolate(start: Sample, best: Sample) -> f64 {
    let factor = cubic_minimum(start, best).filter(|&factor| factor > 1.0);
    best.length * factor.map_or(10.0, |factor| factor.clamp(2.0, 10.0))
}

/// The minimum of the cubic through both samples, as a share of the way from one to the other.
fn cubic_minimum(from: Sample, to: Sample) -> Option<f64> {
    // The cubic is `from.value + linear t + quadratic t² + cubic t³`.
    let width = to.length - from.length;
    let rise = to.value - from.value;
    let linear = from.slope * width;
    let cubic = linear + to.slope * width - 2.0 * rise;
    let quadratic = rise - linear - cubic;
    let root = libm::sqrt(quadratic * quadratic - 3.0 * cubic * linear);
    Some(-linear / (quadratic + root)).filter(|share| share.is_finite())
}
