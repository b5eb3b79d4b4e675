//! The errors of predicted numbers.

use crate::data::{AsMatrix, Targets};
use crate::error::Result;
use crate::float::Float;
use crate::metrics::columns::column_means;
use alloc::vec;
use alloc::vec::Vec;

/// The root of the mean squared error over all entries.
pub fn rmse<'a, F: Float>(
    predicted: impl AsMatrix<'a, F>,
    truth: impl Into<Targets<'a, F>>,
) -> Result<f64> {
    let errors = column_means(predicted.into(), truth.into(), squared_error)?;
    Ok(libm::sqrt(mean(&errors)))
}

/// The mean absolute error over all entries.
pub fn mae<'a, F: Float>(
    predicted: impl AsMatrix<'a, F>,
    truth: impl Into<Targets<'a, F>>,
) -> Result<f64> {
    let errors = column_means(predicted.into(), truth.into(), |_, y, t| (y - t).abs())?;
    Ok(mean(&errors))
}

/// `1 − squared error / variance`, averaged over the columns. A constant column scores 1 if it is
/// met exactly, and otherwise 0.
pub fn r2<'a, F: Float>(
    predicted: impl AsMatrix<'a, F>,
    truth: impl Into<Targets<'a, F>>,
) -> Result<f64> {
    let predicted = predicted.into();
    let truth = truth.into();
    let errors = column_means(predicted, truth, squared_error)?;
    // Measured from the first row, a constant column has a variance of exactly 0.
    let mut first = vec![F::zero(); predicted.ncols()];
    truth.0.copy_row(0, &mut first);
    let means = column_means(predicted, truth, |column, _, t| t - first[column].widen())?;
    let deviation = |column: usize, t: f64| t - first[column].widen() - means[column];
    let variances = column_means(predicted, truth, |column, _, t| {
        deviation(column, t) * deviation(column, t)
    })?;
    let score = |(&error, &variance): (&f64, &f64)| match variance > 0.0 {
        true => 1.0 - error / variance,
        false => f64::from(error == 0.0),
    };
    Ok(mean(
        &errors.iter().zip(&variances).map(score).collect::<Vec<_>>(),
    ))
}

fn squared_error(_column: usize, predicted: f64, truth: f64) -> f64 {
    (predicted - truth) * (predicted - truth)
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
