//! Scores of predictions. Each takes what a network predicts, with one sample in each row, and then the truth.
//!
//! ```
//! use mlp::metrics::{ConfusionMatrix, accuracy, classes};
//!
//! let probabilities = mlp::ndarray::array![[0.9, 0.1], [0.2, 0.8], [0.6, 0.4], [0.3, 0.7]];
//! assert_eq!(accuracy(&probabilities, &[0, 1, 1, 1])?, 0.75);
//! assert_eq!(classes(&probabilities)?, [0, 1, 0, 1]);
//! assert_eq!(ConfusionMatrix::new(&probabilities, &[0, 1, 1, 1])?.counts()[(1, 0)], 1);
//! # Ok::<(), mlp::Error>(())
//! ```
//!
//! # Errors
//! There is no row, the shapes differ, or a value is not finite or out of range.

use crate::data::{Matrix, TargetData, Targets, check_finite, check_probabilities};
use crate::error::{Error, Result, same_size};
use crate::float::Float;
use alloc::vec;
use alloc::vec::Vec;
use core::fmt;
use ndarray::{Array2, ArrayView2, AsArray, Ix2};

/// The class of each row: its largest column, the first of equals; for one column, whether it is above ½.
pub fn classes<'a, F: Float>(scores: impl AsArray<'a, F, Ix2>) -> Result<Vec<usize>> {
    let scores = scores.into();
    check_finite("the predictions", &Matrix::new(scores))?;
    let class = |row: ndarray::ArrayView1<'_, F>| match row.len() {
        1 => usize::from(row[0] > F::of(0.5)),
        _ => (0..row.len()).fold(0, |best, column| if row[column] > row[best] { column } else { best }),
    };
    Ok(scores.rows().into_iter().map(class).collect())
}

/// The share of rows whose [class](classes) is right.
pub fn accuracy<'a, F: Float>(
    scores: impl AsArray<'a, F, Ix2>,
    truth: impl Into<Targets<'a, F>>,
) -> Result<f64> {
    let pairs = class_pairs(scores.into(), truth.into())?;
    Ok(pairs.iter().filter(|(truth, predicted)| truth == predicted).count() as f64 / pairs.len() as f64)
}

/// The mean of `−Σ t ln p`; one column is the probability of class 1. A probability counts as at least the
/// type's epsilon, so that the result is finite.
pub fn log_loss<'a, F: Float>(
    probabilities: impl AsArray<'a, F, Ix2>,
    truth: impl Into<Targets<'a, F>>,
) -> Result<f64> {
    let (probabilities, truth) = (probabilities.into(), truth.into());
    check_probabilities("the probabilities", &probabilities)?;
    if let TargetData::Values(values) = &truth.0 {
        check_probabilities("the targets", &values.view)?;
    }
    let surprise = |p: f64, t: f64| if t == 0.0 { 0.0 } else { -t * libm::log(p.max(F::epsilon().widen())) };
    let binary = probabilities.ncols() == 1;
    let term = |_, p, t| surprise(p, t) + if binary { surprise(1.0 - p, 1.0 - t) } else { 0.0 };
    Ok(column_means(probabilities, truth, term)?.iter().sum())
}

/// The root of the mean squared error over all entries.
pub fn rmse<'a, F: Float>(
    predicted: impl AsArray<'a, F, Ix2>,
    truth: impl Into<Targets<'a, F>>,
) -> Result<f64> {
    Ok(libm::sqrt(mean(&column_means(predicted.into(), truth.into(), |_, y, t| (y - t) * (y - t))?)))
}

/// The mean absolute error over all entries.
pub fn mae<'a, F: Float>(
    predicted: impl AsArray<'a, F, Ix2>,
    truth: impl Into<Targets<'a, F>>,
) -> Result<f64> {
    Ok(mean(&column_means(predicted.into(), truth.into(), |_, y, t| (y - t).abs())?))
}

/// `1 − squared error / variance`, averaged over the columns. A constant column scores 1 if it is met exactly,
/// and otherwise 0.
pub fn r2<'a, F: Float>(
    predicted: impl AsArray<'a, F, Ix2>,
    truth: impl Into<Targets<'a, F>>,
) -> Result<f64> {
    let (predicted, truth) = (predicted.into(), truth.into());
    let errors = column_means(predicted, truth, |_, y, t| (y - t) * (y - t))?;
    // Measured from the first row, a constant column has a variance of exactly 0.
    let mut first = vec![F::zero(); predicted.ncols()];
    truth.0.copy_row(0, &mut first);
    let means = column_means(predicted, truth, |column, _, t| t - first[column].widen())?;
    let deviation = |column: usize, t: f64| t - first[column].widen() - means[column];
    let variances =
        column_means(predicted, truth, |column, _, t| deviation(column, t) * deviation(column, t))?;
    let score = |(&error, &variance): (&f64, &f64)| match variance > 0.0 {
        true => 1.0 - error / variance,
        false => f64::from(error == 0.0),
    };
    Ok(mean(&errors.iter().zip(&variances).map(score).collect::<Vec<_>>()))
}

/// How often each class was taken for each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfusionMatrix(Array2<usize>);

impl ConfusionMatrix {
    /// Counts the [classes] of `scores` against the true ones.
    pub fn new<'a, F: Float>(
        scores: impl AsArray<'a, F, Ix2>,
        truth: impl Into<Targets<'a, F>>,
    ) -> Result<Self> {
        let scores = scores.into();
        let pairs = class_pairs(scores, truth.into())?;
        let mut counts = Array2::zeros([scores.ncols().max(2); 2]);
        pairs.into_iter().for_each(|pair| counts[pair] += 1);
        Ok(Self(counts))
    }

    /// The counts: a row for each true class, and a column for each predicted one.
    pub fn counts(&self) -> ArrayView2<'_, usize> {
        self.0.view()
    }
}

impl fmt::Display for ConfusionMatrix {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.0.fold(self.0.nrows(), |largest, &count| largest.max(count)).ilog10() as usize + 3;
        write!(out, "true \\ predicted")?;
        (0..self.0.ncols()).try_for_each(|class| write!(out, "{class:>width$}"))?;
        for (class, row) in self.0.rows().into_iter().enumerate() {
            write!(out, "\n{class:>16}")?;
            row.iter().try_for_each(|count| write!(out, "{count:>width$}"))?;
        }
        Ok(())
    }
}

fn check<F: Float>(predicted: ArrayView2<'_, F>, truth: Targets<'_, F>) -> Result<()> {
    if predicted.is_empty() {
        return Err(Error::Empty { what: "a score", needs: "prediction" });
    }
    same_size("the targets' number of rows, like the predictions',", predicted.nrows(), truth.0.rows())?;
    check_finite("the predictions", &Matrix::new(predicted))?;
    truth.0.check(predicted.ncols(), predicted.ncols())
}

/// The true and the predicted class of each row.
fn class_pairs<F: Float>(scores: ArrayView2<'_, F>, truth: Targets<'_, F>) -> Result<Vec<(usize, usize)>> {
    check(scores, truth)?;
    let truth = match truth.0 {
        TargetData::Values(values) if values.view.ncols() == 1 => {
            check_probabilities("the targets", &values.view).and_then(|()| classes(values.view))?
        }
        TargetData::Values(values) => classes(values.view)?,
        TargetData::Classes(indices) => indices.to_vec(),
    };
    Ok(truth.into_iter().zip(classes(scores)?).collect())
}

/// The mean over the rows of `term(column, predicted, true)`.
fn column_means<F: Float>(
    predicted: ArrayView2<'_, F>,
    truth: Targets<'_, F>,
    term: impl Fn(usize, f64, f64) -> f64,
) -> Result<Vec<f64>> {
    check(predicted, truth)?;
    let (mut sums, mut targets) = (vec![0.0; predicted.ncols()], vec![F::zero(); predicted.ncols()]);
    for (row, values) in predicted.rows().into_iter().enumerate() {
        truth.0.copy_row(row, &mut targets);
        for (column, value) in values.iter().enumerate() {
            sums[column] += term(column, value.widen(), targets[column].widen());
        }
    }
    Ok(sums.into_iter().map(|sum| sum / predicted.nrows() as f64).collect())
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
