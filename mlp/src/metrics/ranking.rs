//! How well scores part one class from the rest, at each threshold. Equal scores stay together, as
//! in scikit-learn.

use crate::data::{AsMatrix, Targets};
use crate::error::{Error, Result};
use crate::float::Float;
use crate::metrics::classification::{against_the_rest, binary, true_classes};
use alloc::vec::Vec;
use ndarray::ArrayView2;

/// What happens if the rows with at least this score are taken for class 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Threshold {
    /// The lowest score that counts as class 1.
    pub score: f64,
    /// The rows of class 1 that are found.
    pub true_positives: usize,
    /// The other rows that are taken for it.
    pub false_positives: usize,
    /// The rows of class 1 that are missed.
    pub false_negatives: usize,
    /// The other rows that are not taken for it.
    pub true_negatives: usize,
}

impl Threshold {
    /// The share of those taken for class 1 that have it.
    pub fn precision(&self) -> f64 {
        share(self.true_positives, self.false_positives)
    }

    /// The share of class 1 that is found: the true positive rate.
    pub fn recall(&self) -> f64 {
        share(self.true_positives, self.false_negatives)
    }

    /// The share of the others that are taken for class 1.
    pub fn false_positive_rate(&self) -> f64 {
        share(self.false_positives, self.true_negatives)
    }

    /// The harmonic mean of precision and recall.
    pub fn f1(&self) -> f64 {
        share(
            2 * self.true_positives,
            self.false_positives + self.false_negatives,
        )
    }

    /// The mean of the two classes' recalls.
    pub fn balanced_accuracy(&self) -> f64 {
        (self.recall() + 1.0 - self.false_positive_rate()) / 2.0
    }
}

fn share(part: usize, rest: usize) -> f64 {
    part as f64 / (part + rest) as f64
}

/// One for each different score, from the highest down: the points of the ROC curve, and of the
/// precision-recall curve. The scores are one column for class 1, or one for each of two classes.
pub fn thresholds<'a, F: Float>(
    scores: impl AsMatrix<'a, F>,
    truth: impl Into<Targets<'a, F>>,
) -> Result<Vec<Threshold>> {
    sweep(binary(scores.into(), truth.into())?)
}

/// The one of the [`thresholds`] with the most `merit`, and of equals the highest. Choose it on
/// other rows than those that you score it on.
///
/// ```
/// use mlp::metrics::{Threshold, best_threshold};
///
/// let scores = [[0.1], [0.2], [0.3], [0.4]];
/// let truth = [0, 1, 0, 1];
/// assert_eq!(best_threshold::<f64>(&scores, &truth, Threshold::f1)?.score, 0.2);
/// let cost = |it: &Threshold| (it.false_negatives + 5 * it.false_positives) as f64;
/// assert_eq!(best_threshold::<f64>(&scores, &truth, |it| -cost(it))?.score, 0.4);
/// # Ok::<(), mlp::Error>(())
/// ```
pub fn best_threshold<'a, F: Float>(
    scores: impl AsMatrix<'a, F>,
    truth: impl Into<Targets<'a, F>>,
    merit: impl Fn(&Threshold) -> f64,
) -> Result<Threshold> {
    let all = thresholds(scores, truth)?.into_iter();
    let best = all.reduce(|best, next| {
        if merit(&next) > merit(&best) {
            next
        } else {
            best
        }
    });
    Ok(best.expect("there are rows"))
}

/// The area under the ROC curve: the chance that a row of class 1 outscores another, where a tie
/// counts half. With more classes, it is the mean over those that have rows, each against the rest.
pub fn roc_auc<'a, F: Float>(
    scores: impl AsMatrix<'a, F>,
    truth: impl Into<Targets<'a, F>>,
) -> Result<f64> {
    mean_area(scores.into(), truth.into(), |before, now| {
        let [rate, recall] = before.map_or([0.0; 2], |it| [it.false_positive_rate(), it.recall()]);
        (now.false_positive_rate() - rate) * (now.recall() + recall) / 2.0
    })
}

/// The mean of the precisions at which the rows of class 1 are found. With more classes, it is the
/// mean over those that have rows, each against the rest.
pub fn average_precision<'a, F: Float>(
    scores: impl AsMatrix<'a, F>,
    truth: impl Into<Targets<'a, F>>,
) -> Result<f64> {
    mean_area(scores.into(), truth.into(), |before, now| {
        (now.recall() - before.map_or(0.0, Threshold::recall)) * now.precision()
    })
}

/// `strip` gives the area between a threshold and the one before it.
fn mean_area<F: Float>(
    scores: ArrayView2<'_, F>,
    truth: Targets<'_, F>,
    strip: impl Fn(Option<&Threshold>, &Threshold) -> f64,
) -> Result<f64> {
    let area = |rows: Vec<(f64, bool)>| {
        let all = sweep(rows)?;
        Ok((0..all.len())
            .map(|index| strip(all[..index].last(), &all[index]))
            .sum())
    };
    if scores.ncols() <= 2 {
        return area(binary(scores, truth)?);
    }
    let truth = true_classes(scores, truth)?;
    let classes = Vec::from_iter((0..scores.ncols()).filter(|class| truth.contains(class)));
    let areas = classes
        .iter()
        .map(|&class| area(against_the_rest(scores, class, &truth, class)));
    Ok(areas.sum::<Result<f64>>()? / classes.len() as f64)
}

fn sweep(mut rows: Vec<(f64, bool)>) -> Result<Vec<Threshold>> {
    let positives = rows.iter().filter(|row| row.1).count();
    let negatives = rows.len() - positives;
    if positives == 0 || negatives == 0 {
        return Err(Error::empty("a ranking", "row of each of two classes"));
    }
    rows.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let mut true_positives = 0;
    let mut false_positives = 0;
    let threshold = |equals: &[(f64, bool)]| {
        let found = equals.iter().filter(|row| row.1).count();
        true_positives += found;
        false_positives += equals.len() - found;
        Threshold {
            score: equals[0].0,
            true_positives,
            false_positives,
            false_negatives: positives - true_positives,
            true_negatives: negatives - false_positives,
        }
    };
    Ok(rows.chunk_by(|a, b| a.0 == b.0).map(threshold).collect())
}
