//! Checked predictions beside their truth, column by column.

use crate::data::{Matrix, Targets, check_finite};
use crate::error::{Error, Result, same_size};
use crate::float::Float;
use alloc::vec;
use alloc::vec::Vec;
use ndarray::ArrayView2;

pub fn check<F: Float>(predicted: ArrayView2<'_, F>, truth: Targets<'_, F>) -> Result<()> {
    if predicted.is_empty() {
        return Err(Error::empty("a score", "prediction"));
    }
    same_size(
        "the targets' number of rows, like the predictions',",
        predicted.nrows(),
        truth.0.rows(),
    )?;
    check_finite("the predictions", &Matrix::new(predicted))?;
    truth.0.check(predicted.ncols(), predicted.ncols())
}

/// The mean over the rows of `term(column, predicted, true)`.
pub fn column_means<F: Float>(
    predicted: ArrayView2<'_, F>,
    truth: Targets<'_, F>,
    term: impl Fn(usize, f64, f64) -> f64,
) -> Result<Vec<f64>> {
    check(predicted, truth)?;
    let mut sums = vec![0.0; predicted.ncols()];
    let mut targets = vec![F::zero(); predicted.ncols()];
    for (row, values) in predicted.rows().into_iter().enumerate() {
        truth.0.copy_row(row, &mut targets);
        for (column, value) in values.iter().enumerate() {
            sums[column] += term(column, value.widen(), targets[column].widen());
        }
    }
    Ok(sums
        .into_iter()
        .map(|sum| sum / predicted.nrows() as f64)
        .collect())
}
