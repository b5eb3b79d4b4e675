//! The accuracy of scores, or of predicted labels.

use crate::data::{AsMatrix, LabelList, Targets};
use crate::error::{Error, Result, same_size};
use crate::float::Float;
use crate::metrics::classification::{classes, true_classes};
use ndarray::ArrayView2;

/// The share of rows whose class is right. `predicted` is a matrix of scores, whose
/// [classes] count, or a list of labels as a [`Classifier`](crate::Classifier)
/// predicts them.
///
/// ```
/// use mlp::metrics::accuracy;
///
/// assert_eq!(accuracy(&[[0.9, 0.1], [0.6, 0.4]], &[0, 1])?, 0.5);
/// assert_eq!(accuracy(&vec![3_usize, 7], &[3, 7])?, 1.0);
/// assert_eq!(accuracy(&["cat", "cat"], &["cat", "dog"])?, 0.5);
/// # Ok::<(), mlp::Error>(())
/// ```
pub fn accuracy<'a, K: Kind<'a>>(
    predicted: impl Predictions<'a, K>,
    truth: impl Into<K::Truth>,
) -> Result<f64> {
    predicted.share_right(truth.into())
}

/// A kind of [`Predictions`]: scores in `f32` or `f64`, or a [`LabelList`]. It is inferred.
pub trait Kind<'a> {
    /// What such predictions are compared with.
    type Truth;
}

impl<'a, F: Float> Kind<'a> for F {
    type Truth = Targets<'a, F>;
}

impl<'a> Kind<'a> for LabelList<'a> {
    type Truth = Self;
}

/// What [`accuracy`] can score.
pub trait Predictions<'a, K: Kind<'a>> {
    /// The accuracy.
    fn share_right(self, truth: K::Truth) -> Result<f64>;
}

impl<'a, F: Float, T: AsMatrix<'a, F>> Predictions<'a, F> for T {
    fn share_right(self, truth: Targets<'a, F>) -> Result<f64> {
        let scores: ArrayView2<'_, F> = self.into();
        let truth = true_classes(scores, truth)?;
        share_equal(&classes(scores)?, &truth)
    }
}

impl<'a, T: Into<LabelList<'a>>> Predictions<'a, LabelList<'a>> for T {
    fn share_right(self, truth: LabelList<'a>) -> Result<f64> {
        match (self.into(), truth) {
            (LabelList::Integers(predicted), LabelList::Integers(truth)) => {
                share_equal(&predicted, &truth)
            }
            (LabelList::Names(predicted), LabelList::Names(truth)) => {
                share_equal(&predicted, &truth)
            }
            _ => Err(Error::Usage(
                "the predictions and the labels must both be integers or both be names: see predict_names",
            )),
        }
    }
}

fn share_equal<T: PartialEq>(predicted: &[T], truth: &[T]) -> Result<f64> {
    same_size(
        "the labels' number of rows, like the inputs',",
        predicted.len(),
        truth.len(),
    )?;
    if predicted.is_empty() {
        return Err(Error::empty("a score", "prediction"));
    }
    let right = predicted
        .iter()
        .zip(truth)
        .filter(|(predicted, truth)| predicted == truth);
    Ok(right.count() as f64 / predicted.len() as f64)
}
