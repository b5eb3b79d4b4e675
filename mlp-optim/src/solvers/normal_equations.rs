//! The sums over residuals from which Levenberg-Marquardt takes a step.

use super::algebra::{RowBatch, Sign, Symmetric, add_scaled};
use crate::error::{Error, Result};
use alloc::vec::Vec;

/// `JᵀJ` and `Jᵀr`, summed as the residuals arrive, so that memory does not grow with their number.
#[derive(Debug)]
pub struct NormalEquations {
    /// `JᵀJ`, but for the rows that wait.
    pub(super) matrix: Symmetric,
    waiting: RowBatch,
    /// `2 Jᵀr`
    pub(super) gradient: Vec<f64>,
    /// `rᵀr`
    pub(super) value: f64,
}

impl NormalEquations {
    pub(super) fn new(variables: usize) -> Result<Self> {
        Ok(Self {
            matrix: Symmetric::zeros(variables)?,
            waiting: RowBatch::new(variables),
            gradient: alloc::vec![0.0; variables],
            value: 0.0,
        })
    }

    /// Adds a residual, with its derivative for each variable.
    ///
    /// # Errors
    /// The number of derivatives is wrong.
    pub fn add(&mut self, residual: f64, derivatives: &[f64]) -> Result<()> {
        if derivatives.len() != self.gradient.len() {
            let what = "a residual's derivatives";
            return Err(Error::length(what, self.gradient.len(), derivatives.len()));
        }
        self.value += residual * residual;
        add_scaled(&mut self.gradient, 2.0 * residual, derivatives);
        self.waiting.push(derivatives);
        if self.waiting.is_full() {
            self.finish();
        }
        Ok(())
    }

    /// Adds a residual that depends on one variable alone, such as a penalty on its size.
    ///
    /// # Errors
    /// There is no such variable.
    pub fn add_single(&mut self, residual: f64, variable: usize, derivative: f64) -> Result<()> {
        if variable >= self.gradient.len() {
            let need = "below the number of variables";
            return Err(Error::setting(
                "a residual's variable",
                need,
                variable as f64,
            ));
        }
        self.value += residual * residual;
        self.gradient[variable] += 2.0 * residual * derivative;
        self.matrix.row_mut(variable)[variable] += derivative * derivative;
        Ok(())
    }

    pub(super) fn clear(&mut self) {
        self.matrix.set_to_diagonal(0.0);
        self.gradient.fill(0.0);
        self.value = 0.0;
    }

    /// Brings the matrix up to date.
    pub(super) fn finish(&mut self) {
        self.waiting.drain_into(&mut self.matrix, 0, Sign::Plus);
    }
}
