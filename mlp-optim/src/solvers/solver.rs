//! A solver's settings, and the loop around its steps.

use super::algebra::{Symmetric, largest};
use super::broyden::Broyden;
use super::closures::Function;
use super::lbfgs::Lbfgs;
use super::levenberg_marquardt::LevenbergMarquardt;
use super::method::{Counted, Method, Step};
use super::objective::{Next, Objective};
use super::outcome::{Iteration, Outcome, Reason};
use super::quasi_newton::QuasiNewton;
use crate::error::{Error, Result};
use alloc::boxed::Box;
use mlp_simd::{Allowed, require, scan};

/// A second-order method that minimises a smooth function of `n` variables in `f64`.
///
/// | method | takes | memory | suits |
/// | --- | --- | --- | --- |
/// | [`lbfgs`](Self::lbfgs) | a gradient | `16 n` bytes for each step of its history | any size |
/// | [`broyden`](Self::broyden) | a gradient | `8 n²` bytes | some thousands of variables, to many digits |
/// | [`levenberg_marquardt`](Self::levenberg_marquardt) | residuals and their derivatives | `16 n²` bytes | some hundreds |
///
/// By default it goes on until no step lowers the value, or for 1,000 steps. It takes the same
/// steps, to the bit, on any number of threads.
///
/// ```
/// use mlp_optim::Solver;
///
/// // Rosenbrock's valley.
/// let mut point = [-1.2, 1.0];
/// let outcome = Solver::lbfgs().minimize(&mut point, |p, gradient| {
///     let height = p[1] - p[0] * p[0];
///     gradient[0] = -400.0 * p[0] * height - 2.0 * (1.0 - p[0]);
///     gradient[1] = 200.0 * height;
///     100.0 * height * height + (1.0 - p[0]).powi(2)
/// })?;
/// println!("{outcome}");
/// assert!((point[0] - 1.0).abs() < 1e-9 && outcome.steps < 60);
/// # Ok::<(), mlp_optim::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Solver {
    kind: Kind,
    max_steps: u64,
    target: f64,
    gradient_tolerance: f64,
    memory_limit: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Lbfgs { history: usize },
    Broyden,
    LevenbergMarquardt,
}

impl Solver {
    fn new(kind: Kind) -> Self {
        Self {
            kind,
            max_steps: 1000,
            target: f64::NEG_INFINITY,
            gradient_tolerance: 0.0,
            memory_limit: 2 << 30,
        }
    }

    /// L-BFGS, which remembers its last 30 steps.
    pub fn lbfgs() -> Self {
        Self::lbfgs_with_history(30)
    }

    /// L-BFGS with another number of steps, at least 1.
    pub fn lbfgs_with_history(history: usize) -> Self {
        Self::new(Kind::Lbfgs { history })
    }

    /// Self-scaled Broyden (Al-Baali, 1998), with a dense inverse Hessian.
    pub fn broyden() -> Self {
        Self::new(Kind::Broyden)
    }

    /// Levenberg-Marquardt, for a sum of squares.
    pub fn levenberg_marquardt() -> Self {
        Self::new(Kind::LevenbergMarquardt)
    }

    /// Stops after this many steps.
    pub fn max_steps(self, max_steps: u64) -> Self {
        Self { max_steps, ..self }
    }

    /// Stops once the value is at or below `target`.
    pub fn target(self, target: f64) -> Self {
        Self { target, ..self }
    }

    /// Stops once no entry of the gradient is larger in size; 0 by default.
    pub fn gradient_tolerance(self, gradient_tolerance: f64) -> Self {
        Self {
            gradient_tolerance,
            ..self
        }
    }

    /// The most bytes that its matrices or its history may take; 2 GiB by default.
    pub fn memory_limit(self, memory_limit: u64) -> Self {
        Self {
            memory_limit,
            ..self
        }
    }

    /// [`solve`](Self::solve) for a [`Function`]: a closure that returns the value at a point, and
    /// writes the gradient.
    ///
    /// # Errors
    /// As [`solve`](Self::solve).
    pub fn minimize(
        &self,
        point: &mut [f64],
        function: impl FnMut(&[f64], &mut [f64]) -> f64,
    ) -> Result<Outcome> {
        self.solve(point, Function::new(function))
    }

    /// Moves `point` towards a minimum. Each step lowers the value, so after an error too, `point`
    /// is the best that was reached.
    ///
    /// # Errors
    /// A setting is out of range, or the memory is past the limit; both before any evaluation. The
    /// start, its value or its gradient is not finite. Levenberg-Marquardt gets no residuals. Or the
    /// objective fails.
    pub fn solve(&self, point: &mut [f64], mut objective: impl Objective) -> Result<Outcome> {
        self.run(point, &mut objective)
    }

    /// Not generic, so that it is compiled here, and not in each user's crate.
    fn run(&self, point: &mut [f64], objective: &mut dyn Objective) -> Result<Outcome> {
        self.check(point)?;
        let mut method = self.method(point.len())?;
        let mut objective = Counted {
            objective,
            evaluations: 0,
        };
        method.evaluate(&mut objective, point)?;
        let mut now = report(&*method, &objective, 0)?;
        let reason = loop {
            if let Some(reason) = self.reason_to_stop(&now) {
                break reason;
            }
            if let Step::Impossible(reason) = method.step(&mut objective, point)? {
                break reason;
            }
            now = report(&*method, &objective, now.steps + 1)?;
            now.is_last = self.reason_to_stop(&now).is_some();
            match objective.objective.after_step(&now, point)? {
                Next::Continue => {}
                Next::Stop => break Reason::Observer,
                Next::Changed => {
                    method.evaluate(&mut objective, point)?;
                    now = report(&*method, &objective, now.steps)?;
                }
            }
        };
        Ok(Outcome {
            reason,
            steps: now.steps,
            evaluations: objective.evaluations,
            value: now.value,
        })
    }

    fn check(&self, point: &[f64]) -> Result<()> {
        Allowed::AtLeastOne.check("the number of variables", point.len() as f64)?;
        Allowed::NonNegative.check("the gradient's tolerance", self.gradient_tolerance)?;
        require(!self.target.is_nan(), "the target", "a number", self.target)?;
        if let Some(index) = scan::first_non_finite(point) {
            Allowed::Finite.check("each variable at the start", point[index])?;
        }
        let bytes = match self.kind {
            Kind::Lbfgs { history } => {
                Allowed::AtLeastOne.check("the history of L-BFGS", history as f64)?;
                Lbfgs::bytes(history, point.len())
            }
            Kind::Broyden => Symmetric::bytes(point.len()),
            Kind::LevenbergMarquardt => Symmetric::bytes(point.len()).saturating_mul(2),
        };
        if bytes > self.memory_limit {
            return Err(Error::TooLarge {
                variables: point.len(),
                bytes,
                limit: self.memory_limit,
            });
        }
        Ok(())
    }

    fn method(&self, variables: usize) -> Result<Box<dyn Method>> {
        Ok(match self.kind {
            Kind::Lbfgs { history } => Box::new(QuasiNewton::new(Lbfgs::new(history), variables)),
            Kind::Broyden => Box::new(QuasiNewton::new(Broyden::new(variables)?, variables)),
            Kind::LevenbergMarquardt => Box::new(LevenbergMarquardt::new(variables)?),
        })
    }

    fn reason_to_stop(&self, now: &Iteration) -> Option<Reason> {
        if now.value <= self.target {
            Some(Reason::Target)
        } else if now.steepest <= self.gradient_tolerance {
            Some(Reason::GradientTolerance)
        } else if now.steps >= self.max_steps {
            Some(Reason::StepLimit)
        } else {
            None
        }
    }
}

/// Fails if the value or the gradient is not finite, as then no step can start here.
fn report(method: &dyn Method, objective: &Counted<'_>, steps: u64) -> Result<Iteration> {
    let value = method.value();
    let gradient = method.gradient();
    if !value.is_finite() {
        return Err(Error::NonFiniteValue { found: value });
    }
    if let Some(index) = scan::first_non_finite(gradient) {
        let found = gradient[index];
        return Err(Error::NonFiniteGradient { index, found });
    }
    Ok(Iteration {
        steps,
        evaluations: objective.evaluations,
        value,
        is_last: false,
        steepest: largest(gradient.iter().copied()),
    })
}
