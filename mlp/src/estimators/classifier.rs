//! Classes from rows.

use super::fit::{Fit, Task};
use super::{Ensemble, ensemble_methods};
use crate::engine::source::View;
use crate::error::same_size;
use crate::samples::{check_classes, check_probabilities};
use crate::{Activation, Error, Float, Loss, Result, metrics};
use alloc::{collections::BTreeSet, string::String, string::ToString, vec::Vec};
use ndarray::{Array1, Array2, ArrayView2, AsArray, Axis, Ix2};

/// The most classes that a classifier may have. More are nearly always a regression or an identifier.
const MAX_CLASSES: usize = 10_000;

/// The truth for a [`Classifier`]. It converts from:
///
/// - a slice, `Vec` or array of class indices, as `usize`, `u8`, `u32`, `i32`, `i64` or `bool`;
/// - a slice, `Vec` or array of `&str` or `String` class names, which are sorted;
/// - a matrix of 0 and 1 with a column for each label, of which a row may have any number. One column is two
///   classes.
#[derive(Clone, Debug)]
pub struct Labels<'a, F>(Kind<'a, F>);

#[derive(Clone, Debug)]
enum Kind<'a, F> {
    Indices(Vec<usize>),
    Names(Vec<&'a str>),
    Several(View<'a, F, Ix2>),
}

macro_rules! labels_from {
    ($kind:ident, |$label:ident| $convert:expr; $($element:ty),*) => {$(
        labels_from!(@ $kind, $label, $convert; [$element], Vec<$element>, Array1<$element>, [$element; N] where N);
    )*};
    (@ $kind:ident, $label:ident, $convert:expr; $($source:ty $(where $length:ident)?),*) => {$(
        impl<'a, F: Float $(, const $length: usize)?> From<&'a $source> for Labels<'a, F> {
            fn from(labels: &'a $source) -> Self {
                Self(Kind::$kind(labels.iter().map(|$label| $convert).collect()))
            }
        }
    )*};
}

labels_from!(Indices, |class| usize::try_from(*class as i128).unwrap_or(usize::MAX); usize, u8, u32, i32, i64, bool);
labels_from!(Names, |name| &name[..]; &'a str, String);

impl<'a, F: Float> From<ArrayView2<'a, F>> for Labels<'a, F> {
    fn from(matrix: ArrayView2<'a, F>) -> Self {
        let is_binary = matrix.ncols() == 1 && matrix.iter().all(|label| label.is_zero() || label.is_one());
        Self(if is_binary {
            Kind::Indices(matrix.iter().map(|label| label.is_one().into()).collect())
        } else {
            Kind::Several(matrix)
        })
    }
}

impl<'a, F: Float> From<&'a Array2<F>> for Labels<'a, F> {
    fn from(matrix: &'a Array2<F>) -> Self {
        matrix.view().into()
    }
}

/// A fitted classifier: binary, multi-class or multi-label. It holds its scaling and its class names.
///
/// ```
/// use mlp::Classifier;
///
/// let x = mlp::ndarray::Array2::from_shape_fn((40, 1), |(row, _)| 1000.0 + row as f32);
/// let names: Vec<&str> = (0..40).map(|row| if row < 20 { "small" } else { "large" }).collect();
/// let model = Classifier::fit(&x, &names)?;
/// assert_eq!(model.predict_names(&[[1003.0], [1035.0]])?, ["small", "large"]);
///
/// let tuned = Classifier::builder().hidden(&[16]).members(3).seed(1).fit(&x, &names)?;
/// assert!(tuned.score(&x, &names)? > 0.9);
/// # Ok::<(), mlp::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Classifier<F: Float> {
    pub(crate) ensemble: Ensemble<F>,
    pub(crate) classes: Vec<String>,
}

impl<F: Float> Fit<'_, F, Classifier<F>> {
    /// A weight for each class, in the order of [`Classifier::classes`]. Not for multi-label data.
    pub fn class_weights(mut self, weights: &[f64]) -> Self {
        self.class_weights = weights.into();
        self
    }

    /// The name of each class index or label column; by default its number. With names as labels, their order.
    pub fn class_names(mut self, names: &[impl AsRef<str>]) -> Self {
        self.class_names = Some(names.iter().map(|name| name.as_ref().into()).collect());
        self
    }

    /// Fits the classifier.
    ///
    /// # Errors
    /// There are fewer than 2 classes or more than 10,000, the shapes differ, a value is not finite, or a setting is
    /// out of range.
    pub fn fit<'b>(
        mut self,
        inputs: impl AsArray<'b, F, Ix2>,
        labels: impl Into<Labels<'b, F>>,
    ) -> Result<Classifier<F>> {
        let (inputs, Labels(labels)) = (inputs.into(), labels.into());
        let numbers = |count: usize| (0..count.min(MAX_CLASSES + 1)).map(|class| class.to_string()).collect();
        let classes: Vec<String> = self.class_names.take().unwrap_or_else(|| match &labels {
            Kind::Indices(indices) => numbers(indices.iter().max().map_or(0, |last| last.saturating_add(1))),
            Kind::Names(names) => BTreeSet::from_iter(names).into_iter().map(|&name| name.into()).collect(),
            Kind::Several(matrix) => numbers(matrix.ncols()),
        });
        if classes.len() > MAX_CLASSES || BTreeSet::from_iter(&classes).len() < classes.len() {
            return Err(Error::Usage(
                "a classifier can have at most 10,000 classes, counted from 0, each with its own name",
            ));
        }

        let (indices, outputs) = (labels.indices(&classes)?, classes.len());
        let (targets, last) = match labels {
            Kind::Several(matrix) => {
                same_size("the number of class names", matrix.ncols(), outputs)?;
                check_probabilities("the labels", &matrix)?;
                self.loss = Loss::BinaryCrossEntropy;
                (crate::Targets::from(matrix), Activation::Sigmoid)
            }
            _ => ((&indices).into(), Activation::Softmax),
        };
        let rows = self.rows(inputs, targets.0.rows(), &indices)?;
        if !indices.is_empty() && rows.iter().all(|&row| indices[row] == indices[rows[0]]) {
            return Err(Error::Usage("a classifier needs rows of at least two classes, but all have one"));
        }
        let task = Task { inputs: inputs.view(), targets, outputs, last, classes: &indices, rows };
        Ok(Classifier { ensemble: self.train(task)?, classes })
    }
}

impl<F> Kind<'_, F> {
    /// The class of each row; nothing for multi-label data.
    fn indices(&self, classes: &[String]) -> Result<Vec<usize>> {
        match self {
            Self::Indices(indices) => {
                check_classes(&indices.into(), classes.len()).map(|()| indices.to_vec())
            }
            Self::Names(names) => {
                let known: alloc::collections::BTreeMap<&str, usize> =
                    classes.iter().map(String::as_str).zip(0..).collect();
                let index = |(row, &name)| {
                    known
                        .get(name)
                        .copied()
                        .ok_or_else(|| Error::UnknownClass { row, found: String::from(name) })
                };
                names.iter().enumerate().map(index).collect()
            }
            Self::Several(_) => Ok(Vec::new()),
        }
    }
}

/// Whether each prediction is the truth.
fn same_rows<T: PartialEq>(predicted: Vec<T>, truth: impl ExactSizeIterator<Item = T>) -> Result<Vec<bool>> {
    same_size("the labels' number of rows, like the inputs',", predicted.len(), truth.len())?;
    if predicted.is_empty() {
        return Err(Error::Empty { what: "a score", needs: "prediction" });
    }
    Ok(predicted.into_iter().zip(truth).map(|(predicted, truth)| predicted == truth).collect())
}

/// The share of all labels that are right.
fn share_of_labels<F: Float>(probabilities: &Array2<F>, truth: ArrayView2<'_, F>) -> Result<f64> {
    same_size("the labels' number of columns", probabilities.ncols(), truth.ncols())?;
    let columns = probabilities.columns().into_iter().zip(truth.columns());
    let scores = columns.map(|(column, truth)| metrics::accuracy(column.insert_axis(Axis(1)), truth.view()));
    Ok(scores.sum::<Result<f64>>()? / truth.ncols() as f64)
}

impl<F: Float> Classifier<F> {
    /// Fits a classifier with the default settings.
    ///
    /// # Errors
    /// As [`Fit::fit`].
    pub fn fit<'a>(inputs: impl AsArray<'a, F, Ix2>, labels: impl Into<Labels<'a, F>>) -> Result<Self> {
        Self::builder().fit(inputs, labels)
    }

    /// Settings to change before fitting.
    pub fn builder<'a>() -> Fit<'a, F, Self> {
        Fit::new(Loss::CrossEntropy)
    }

    /// The name of each class or label.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// Whether a row may have any number of labels, and not exactly one class.
    pub fn is_multi_label(&self) -> bool {
        self.ensemble.members[0].shape.last().activation == Activation::Sigmoid
    }

    /// A column for each of the [`classes`](Self::classes), also if there are only two.
    ///
    /// # Errors
    /// The number of columns is wrong, or an input is not finite.
    pub fn probabilities<'a>(&self, inputs: impl AsArray<'a, F, Ix2>) -> Result<Array2<F>> {
        self.ensemble.predict(inputs.into())
    }

    /// The index of each row's most probable class.
    ///
    /// # Errors
    /// As [`probabilities`](Self::probabilities), or the model is multi-label.
    pub fn predict<'a>(&self, inputs: impl AsArray<'a, F, Ix2>) -> Result<Vec<usize>> {
        if self.is_multi_label() {
            return Err(Error::Usage(
                "this classifier was fitted on a matrix, so it is multi-label: use predict_labels",
            ));
        }
        metrics::classes(&self.probabilities(inputs)?)
    }

    /// The name of each row's most probable class.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    pub fn predict_names<'a>(&self, inputs: impl AsArray<'a, F, Ix2>) -> Result<Vec<&str>> {
        Ok(self.predict(inputs)?.into_iter().map(|class| self.classes[class].as_str()).collect())
    }

    /// Whether each label's probability is above ½.
    ///
    /// # Errors
    /// As [`probabilities`](Self::probabilities).
    pub fn predict_labels<'a>(&self, inputs: impl AsArray<'a, F, Ix2>) -> Result<Array2<bool>> {
        Ok(self.probabilities(inputs)?.mapv(|probability| probability > F::of(0.5)))
    }

    /// The accuracy; for multi-label data, the share of all labels that are right. A class that the model has never
    /// seen counts as wrong.
    ///
    /// # Errors
    /// As [`predict`](Self::predict), or the labels do not fit.
    pub fn score<'a>(
        &self,
        inputs: impl AsArray<'a, F, Ix2>,
        labels: impl Into<Labels<'a, F>>,
    ) -> Result<f64> {
        let (inputs, Labels(labels)) = (inputs.into(), labels.into());
        let right: Vec<bool> = match labels {
            Kind::Several(matrix) if self.is_multi_label() => {
                return share_of_labels(&self.probabilities(inputs)?, matrix);
            }
            Kind::Several(matrix) => return metrics::accuracy(&self.probabilities(inputs)?, matrix),
            Kind::Indices(truth) => same_rows(self.predict(inputs)?, truth.iter().copied())?,
            Kind::Names(truth) => same_rows(self.predict_names(inputs)?, truth.into_iter())?,
        };
        Ok(right.iter().filter(|right| **right).count() as f64 / right.len() as f64)
    }

    ensemble_methods!();
}
