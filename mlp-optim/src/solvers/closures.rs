//! Objectives from closures on slices.

use super::algebra::{add_scaled, dot, zeros};
use super::normal_equations::NormalEquations;
use super::objective::Objective;
use crate::error::Result;
use alloc::borrow::ToOwned;
use alloc::vec::Vec;

/// Any function with its gradient, for L-BFGS and Broyden.
#[derive(Clone, Debug)]
pub struct Function<F>(F);

impl<F: FnMut(&[f64], &mut [f64]) -> f64> Function<F> {
    /// `function(point, gradient)` returns the value, and writes the gradient, which starts as
    /// zeros.
    pub fn new(function: F) -> Self {
        Self(function)
    }
}

impl<F: FnMut(&[f64], &mut [f64]) -> f64> Objective for Function<F> {
    fn value_and_gradient(&mut self, point: &[f64], gradient: &mut [f64]) -> Result<f64> {
        gradient.fill(0.0);
        Ok((self.0)(point, gradient))
    }
}

/// `Σ rᵢ²`, with no factor ½, for any solver. It holds the whole Jacobian; an [`Objective`] of your
/// own can hand it over a row at a time.
///
/// ```
/// use mlp_optim::{Solver, SumOfSquares};
///
/// // Fit a e^(b t) to three readings.
/// let readings = [(0.0, 2.0), (1.0, 1.0), (2.0, 0.5)];
/// let decay = SumOfSquares::new(3, |point, residuals, jacobian| {
///     for (row, (t, y)) in readings.into_iter().enumerate() {
///         let curve = (point[1] * t).exp();
///         residuals[row] = point[0] * curve - y;
///         jacobian[2 * row] = curve;
///         jacobian[2 * row + 1] = point[0] * t * curve;
///     }
/// });
/// let mut point = [1.0, 0.0];
/// Solver::levenberg_marquardt().solve(&mut point, decay)?;
/// assert!((point[0] - 2.0).abs() < 1e-12 && (point[1] - 0.5_f64.ln()).abs() < 1e-12);
/// # Ok::<(), mlp_optim::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SumOfSquares<F> {
    function: F,
    count: usize,
    residuals: Vec<f64>,
    jacobian: Vec<f64>,
    /// Where Levenberg-Marquardt last took the residuals, and the Jacobian there.
    linearised_at: Vec<f64>,
    lagging_jacobian: Vec<f64>,
}

impl<F: FnMut(&[f64], &mut [f64], &mut [f64])> SumOfSquares<F> {
    /// `function(point, residuals, jacobian)` writes `count` residuals, and for each a row of its
    /// derivatives: `[count][point.len()]`. Both start as zeros.
    pub fn new(count: usize, function: F) -> Self {
        Self {
            function,
            count,
            residuals: Vec::new(),
            jacobian: Vec::new(),
            linearised_at: Vec::new(),
            lagging_jacobian: Vec::new(),
        }
    }
}

impl<F: FnMut(&[f64], &mut [f64], &mut [f64])> Objective for SumOfSquares<F> {
    fn value(&mut self, point: &[f64]) -> Result<f64> {
        self.residuals = zeros("the residuals", self.count)?;
        self.jacobian = zeros("the Jacobian", self.count.saturating_mul(point.len()))?;
        (self.function)(point, &mut self.residuals, &mut self.jacobian);
        Ok(dot(&self.residuals, &self.residuals))
    }

    fn value_and_gradient(&mut self, point: &[f64], gradient: &mut [f64]) -> Result<f64> {
        let value = self.value(point)?;
        pull_back(&self.residuals, &self.jacobian, gradient);
        Ok(value)
    }

    fn lagging_gradient(
        &mut self,
        point: &[f64],
        trial: &[f64],
        gradient: &mut [f64],
    ) -> Result<Option<f64>> {
        if self.linearised_at != point {
            return Ok(None);
        }
        let value = self.value(trial)?;
        pull_back(&self.residuals, &self.lagging_jacobian, gradient);
        Ok(Some(value))
    }

    fn residuals(&mut self, point: &[f64], equations: &mut NormalEquations) -> Result<()> {
        self.value(point)?;
        point.clone_into(&mut self.linearised_at);
        core::mem::swap(&mut self.jacobian, &mut self.lagging_jacobian);
        let rows = self.lagging_jacobian.chunks(point.len().max(1));
        rows.zip(&self.residuals)
            .try_for_each(|(derivatives, &residual)| equations.add(residual, derivatives))
    }
}

/// Overwrites `gradient` with `2 Jᵀr`.
fn pull_back(residuals: &[f64], jacobian: &[f64], gradient: &mut [f64]) {
    gradient.fill(0.0);
    for (residual, derivatives) in residuals.iter().zip(jacobian.chunks(gradient.len().max(1))) {
        add_scaled(gradient, 2.0 * residual, derivatives);
    }
}
