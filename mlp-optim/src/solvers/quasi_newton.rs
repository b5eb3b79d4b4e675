//! A step along `−H g`, where `H` estimates the inverse Hessian from the gradients so far.

use super::algebra::{dot, largest};
use super::line_search::{LineSearch, Sample};
use super::method::{Counted, Method, Step};
use super::outcome::Reason;
use crate::error::Result;
use alloc::vec::Vec;

/// An estimate of the inverse Hessian.
pub trait InverseHessian {
    /// Forgets all steps, and becomes `scale` times the identity.
    fn reset(&mut self, scale: f64);

    /// Overwrites `direction` with `−H gradient`.
    fn direction(&mut self, gradient: &[f64], direction: &mut [f64]);

    /// Learns from a step along `direction`, and replaces that by the one for the new `gradient`.
    fn learn(&mut self, secant: &Secant<'_>, gradient: &[f64], direction: &mut [f64]);
}

/// A step `s`, and the change `y` of the gradient over it.
pub struct Secant<'a> {
    pub step: &'a [f64],
    pub change: &'a [f64],
    /// `sᵀy`, which is above 0.
    pub curvature: f64,
    /// `sᵀH⁻¹s`: the curvature that the estimate had expected.
    pub expected: f64,
}

pub struct QuasiNewton<H> {
    inverse_hessian: H,
    /// Whether it has learned from a step since it was reset.
    has_learned: bool,
    search: LineSearch,
    /// The length to try first: a moving average of the best ones. Self-scaling makes directions
    /// about twice too long, so that always trying 1 would take half as many evaluations again.
    length: f64,
    value: f64,
    gradient: Vec<f64>,
    direction: Vec<f64>,
    step: Vec<f64>,
    change: Vec<f64>,
}

impl<H: InverseHessian> QuasiNewton<H> {
    pub fn new(inverse_hessian: H, variables: usize) -> Self {
        let zeros = || alloc::vec![0.0; variables];
        Self {
            inverse_hessian,
            has_learned: false,
            search: LineSearch::new(variables),
            length: 1.0,
            value: 0.0,
            gradient: zeros(),
            direction: zeros(),
            step: zeros(),
            change: zeros(),
        }
    }

    /// Straight downhill, by 1 in the steepest variable, whatever the scale of the values.
    fn aim_downhill(&mut self) {
        self.length = 1.0;
        let steepest = largest(self.gradient.iter().copied());
        for (direction, gradient) in self.direction.iter_mut().zip(&self.gradient) {
            *direction = -gradient / steepest;
        }
    }

    /// Moves to the point that the search has found, from one where the slope was `first_slope`.
    fn accept(&mut self, point: &mut [f64], first_slope: f64) {
        let Sample { length, value, .. } = self.search.best;
        for index in 0..point.len() {
            self.step[index] = length * self.direction[index];
            self.change[index] = self.search.gradient[index] - self.gradient[index];
        }
        point.copy_from_slice(&self.search.point);
        self.gradient.copy_from_slice(&self.search.gradient);
        self.value = value;

        let mut secant = Secant {
            step: &self.step,
            change: &self.change,
            curvature: dot(&self.step, &self.change),
            expected: -length * length * first_slope,
        };
        // A step that shows no upward curvature would make the estimate indefinite.
        if secant.curvature <= f64::EPSILON * length * -first_slope {
            if self.has_learned {
                self.inverse_hessian
                    .direction(&self.gradient, &mut self.direction);
            }
            return;
        }
        if self.has_learned {
            // Where the parabola through both slopes has its minimum.
            let best_length = secant.expected / secant.curvature;
            self.length += 0.2 * (best_length.clamp(0.1, 2.0) - self.length);
            self.length = self.length.min(1.0);
        } else {
            // The first step gives the scale. The estimate then learns as if it had aimed that step.
            let scale = secant.curvature / dot(&self.change, &self.change);
            self.inverse_hessian.reset(scale);
            secant.expected = dot(&self.step, &self.step) / scale;
            for index in 0..point.len() {
                self.direction[index] = scale * (self.change[index] - self.gradient[index]);
            }
            self.has_learned = true;
        }
        self.inverse_hessian
            .learn(&secant, &self.gradient, &mut self.direction);
    }
}

impl<H: InverseHessian> Method for QuasiNewton<H> {
    fn evaluate(&mut self, objective: &mut Counted<'_>, point: &[f64]) -> Result<()> {
        self.value = objective.value_and_gradient(point, &mut self.gradient)?;
        if self.has_learned {
            self.inverse_hessian
                .direction(&self.gradient, &mut self.direction);
        }
        Ok(())
    }

    fn step(&mut self, objective: &mut Counted<'_>, point: &mut [f64]) -> Result<Step> {
        loop {
            if !self.has_learned {
                self.aim_downhill();
            }
            let start = Sample {
                length: 0.0,
                value: self.value,
                slope: dot(&self.gradient, &self.direction),
            };
            let step = if start.slope < 0.0 {
                self.search
                    .run(objective, point, &self.direction, start, self.length)?
            } else {
                Step::Impossible(Reason::Minimum)
            };
            match step {
                Step::Taken => self.accept(point, start.slope),
                // The estimate may be at fault, so try once without it.
                Step::Impossible(_) if self.has_learned => {
                    self.has_learned = false;
                    continue;
                }
                Step::Impossible(_) => {}
            }
            return Ok(step);
        }
    }

    fn value(&self) -> f64 {
        self.value
    }

    fn gradient(&self) -> &[f64] {
        &self.gradient
    }
}
