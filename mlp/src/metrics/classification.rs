//! Classes from scores, and how they compare with the truth.

use crate::data::{AsMatrix, Matrix, TargetData, Targets, check_finite, check_probabilities};
use crate::error::{Error, Result};
use crate::float::Float;
use crate::metrics::columns::{check, column_means};
use alloc::vec::Vec;
use core::fmt;
use ndarray::{Array2, ArrayView2};

/// The class of each row: its largest column, the first of equals; for one column, whether it is
/// above ½.
pub fn classes<'a, F: Float>(scores: impl AsMatrix<'a, F>) -> Result<Vec<usize>> {
    let scores = scores.into();
    check_finite("the predictions", &Matrix::new(scores))?;
    let class = |row: ndarray::ArrayView1<'_, F>| match row.len() {
        1 => usize::from(row[0] > F::of(0.5)),
        _ => (0..row.len()).fold(0, |best, column| {
            if row[column] > row[best] {
                column
            } else {
                best
            }
        }),
    };
    Ok(scores.rows().into_iter().map(class).collect())
}

/// The mean of `−Σ t ln p`; one column is the probability of class 1. A probability counts as at
/// least the type's epsilon, so that the result is finite.
pub fn log_loss<'a, F: Float>(
    probabilities: impl AsMatrix<'a, F>,
    truth: impl Into<Targets<'a, F>>,
) -> Result<f64> {
    let probabilities = probabilities.into();
    let truth = truth.into();
    check_probabilities("the probabilities", &probabilities)?;
    if let TargetData::Values(values) = &truth.0 {
        check_probabilities("the targets", &values.view)?;
    }
    let surprise = |p: f64, t: f64| {
        if t == 0.0 {
            0.0
        } else {
            -t * libm::log(p.max(F::epsilon().widen()))
        }
    };
    let binary = probabilities.ncols() == 1;
    let term = |_, p, t| {
        surprise(p, t)
            + if binary {
                surprise(1.0 - p, 1.0 - t)
            } else {
                0.0
            }
    };
    Ok(column_means(probabilities, truth, term)?.iter().sum())
}

/// How often each class was taken for each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfusionMatrix(Array2<usize>);

impl ConfusionMatrix {
    /// Counts the [classes] of `scores` against the true ones.
    pub fn new<'a, F: Float>(
        scores: impl AsMatrix<'a, F>,
        truth: impl Into<Targets<'a, F>>,
    ) -> Result<Self> {
        let scores = scores.into();
        let truth = true_classes(scores, truth.into())?;
        let mut counts = Array2::zeros([scores.ncols().max(2); 2]);
        for (actual, predicted) in truth.into_iter().zip(classes(scores)?) {
            counts[(actual, predicted)] += 1;
        }
        Ok(Self(counts))
    }

    /// The counts: a row for each true class, and a column for each predicted one.
    pub fn counts(&self) -> ArrayView2<'_, usize> {
        self.0.view()
    }

    /// For each class, the share of its rows that were taken for it, if it has any.
    pub fn recalls(&self) -> Vec<Option<f64>> {
        let recall = |class: usize| {
            let rows = self.0.row(class).sum();
            (rows > 0).then(|| self.0[(class, class)] as f64 / rows as f64)
        };
        (0..self.0.nrows()).map(recall).collect()
    }
}

impl fmt::Display for ConfusionMatrix {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self
            .0
            .fold(self.0.nrows(), |largest, &count| largest.max(count))
            .ilog10() as usize
            + 3;
        write!(out, "true \\ predicted")?;
        (0..self.0.ncols()).try_for_each(|class| write!(out, "{class:>width$}"))?;
        for (class, row) in self.0.rows().into_iter().enumerate() {
            write!(out, "\n{class:>16}")?;
            row.iter()
                .try_for_each(|count| write!(out, "{count:>width$}"))?;
        }
        Ok(())
    }
}

/// The true class of each row, once the truth has been checked against the scores.
pub fn true_classes<F: Float>(
    scores: ArrayView2<'_, F>,
    truth: Targets<'_, F>,
) -> Result<Vec<usize>> {
    check(scores, truth)?;
    match truth.0 {
        TargetData::Values(values) => {
            if values.view.ncols() == 1 {
                check_probabilities("the targets", &values.view)?;
            }
            classes(values.view)
        }
        TargetData::Classes(indices) => Ok(indices.to_vec()),
    }
}

/// Each row's score for class 1, and whether it has that class. The scores are one column, or the
/// second of two.
pub fn binary<F: Float>(
    scores: ArrayView2<'_, F>,
    truth: Targets<'_, F>,
) -> Result<Vec<(f64, bool)>> {
    let truth = true_classes(scores, truth)?;
    if scores.ncols() > 2 {
        return Err(Error::Usage(
            "this metric is for two classes; pass one class's column, and 1 where a row has it",
        ));
    }
    Ok(against_the_rest(scores, scores.ncols() - 1, &truth, 1))
}

pub fn against_the_rest<F: Float>(
    scores: ArrayView2<'_, F>,
    column: usize,
    truth: &[usize],
    class: usize,
) -> Vec<(f64, bool)> {
    let scores = scores.column(column);
    scores
        .iter()
        .zip(truth)
        .map(|(score, &own)| (score.widen(), own == class))
        .collect()
}
