//! What a solver minimises.

use super::normal_equations::NormalEquations;
use super::outcome::Iteration;
use crate::control::Control;
use crate::error::{Error, Result};

/// A function to minimise. [`Function`](crate::Function) and
/// [`SumOfSquares`](crate::SumOfSquares) make one from a closure.
///
/// A value that is not finite makes the solver try a shorter step. An error, such as one from
/// [`Error::user`], ends the call.
pub trait Objective {
    /// Returns the value at `point`, and overwrites `gradient`.
    ///
    /// # Errors
    /// Whatever the objective cannot do.
    fn value_and_gradient(&mut self, point: &[f64], gradient: &mut [f64]) -> Result<f64>;

    /// The value alone. Override it if that is cheaper.
    ///
    /// # Errors
    /// The same.
    fn value(&mut self, point: &[f64]) -> Result<f64> {
        self.value_and_gradient(point, &mut alloc::vec![0.0; point.len()])
    }

    /// For Levenberg-Marquardt: adds each residual to the empty `equations`. Their squares must
    /// sum to the value.
    ///
    /// # Errors
    /// By default, [`Error::NoResiduals`].
    fn residuals(&mut self, point: &[f64], equations: &mut NormalEquations) -> Result<()> {
        let _ = (point, equations);
        Err(Error::NoResiduals)
    }

    /// Lets Levenberg-Marquardt bend its steps, which often saves most of them. Overwrites `gradient`
    /// with `2 Jᵀr`, where the residuals `r` are those at `trial`, but their derivatives `J` those at
    /// `point`. Returns the value at `trial`, or by default `None`, for straight steps.
    ///
    /// # Errors
    /// Whatever the objective cannot do.
    fn lagging_gradient(
        &mut self,
        point: &[f64],
        trial: &[f64],
        gradient: &mut [f64],
    ) -> Result<Option<f64>> {
        let _ = (point, trial, gradient);
        Ok(None)
    }

    /// Is called after each step, with the new point.
    ///
    /// # Errors
    /// Whatever the objective cannot do.
    fn after_step(&mut self, iteration: &Iteration, point: &[f64]) -> Result<Next> {
        let _ = (iteration, point);
        Ok(Next::Continue)
    }

    /// The same objective, with an observer of each step. It returns `()` or a [`Control`].
    fn on_step<C: Into<Control>>(
        self,
        observer: impl FnMut(&Iteration, &[f64]) -> C,
    ) -> impl Objective
    where
        Self: Sized,
    {
        Observed {
            objective: self,
            observer,
        }
    }
}

/// An objective's answer to a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Next {
    /// Go on.
    Continue,
    /// The objective has changed a little, as by new samples. The solver evaluates it again, and
    /// keeps what it has learned of the curvature.
    Changed,
    /// End here.
    Stop,
}

struct Observed<O, F> {
    objective: O,
    observer: F,
}

impl<O, F, C> Objective for Observed<O, F>
where
    O: Objective,
    F: FnMut(&Iteration, &[f64]) -> C,
    C: Into<Control>,
{
    fn value_and_gradient(&mut self, point: &[f64], gradient: &mut [f64]) -> Result<f64> {
        self.objective.value_and_gradient(point, gradient)
    }

    fn value(&mut self, point: &[f64]) -> Result<f64> {
        self.objective.value(point)
    }

    fn residuals(&mut self, point: &[f64], equations: &mut NormalEquations) -> Result<()> {
        self.objective.residuals(point, equations)
    }

    fn lagging_gradient(
        &mut self,
        point: &[f64],
        trial: &[f64],
        gradient: &mut [f64],
    ) -> Result<Option<f64>> {
        self.objective.lagging_gradient(point, trial, gradient)
    }

    fn after_step(&mut self, iteration: &Iteration, point: &[f64]) -> Result<Next> {
        match (self.observer)(iteration, point).into() {
            Control::Stop => Ok(Next::Stop),
            Control::Continue => self.objective.after_step(iteration, point),
        }
    }
}
