//! Classes from rows.

use super::fit::{Fit, Task};
use super::labels::{Classes, Kind, Labels};
use super::{Ensemble, ensemble_methods};
use crate::activation::Activation;
use crate::data::check_probabilities;
use crate::error::{Error, Result, same_size};
use crate::float::Float;
use crate::loss::Loss;
use crate::metrics;
use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;
use ndarray::{Array2, ArrayView2, AsArray, Axis, Ix2};

/// The most classes that a classifier may have. More are nearly always a regression or an identifier.
const MAX_CLASSES: usize = 10_000;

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
    pub(crate) classes: Classes,
}

impl<F: Float> Fit<'_, F, Classifier<F>> {
    /// A weight for each class, in the order of [`Classifier::classes`]. Not for multi-label data.
    pub fn class_weights(mut self, weights: &[f64]) -> Self {
        self.class_weights = weights.into();
        self
    }

    /// Names the classes, or the label columns, in their order. Integer labels are then indices into these names.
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
        let classes = match (self.class_names.take(), &labels) {
            (Some(names), _) => Classes::named(names),
            (None, Kind::Integers(_)) => Classes::of_integers(labels.classes()).expect("they are integers"),
            (None, _) => Classes::named(labels.classes()),
        };
        let outputs = classes.names.len();
        if outputs > MAX_CLASSES || BTreeSet::from_iter(&classes.names).len() < outputs {
            return Err(Error::Usage("a classifier can have at most 10,000 classes, each with its own name"));
        }

        let indices = labels.indices(&classes)?;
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
        &self.classes.names
    }

    /// Whether a row may have any number of labels, and not exactly one class.
    pub fn is_multi_label(&self) -> bool {
        self.ensemble.members[0].plan.architecture.last().activation == Activation::Sigmoid
    }

    /// A column for each of the [`classes`](Self::classes), also if there are only two.
    ///
    /// # Errors
    /// The number of columns is wrong, or an input is not finite.
    pub fn probabilities<'a>(&self, inputs: impl AsArray<'a, F, Ix2>) -> Result<Array2<F>> {
        self.ensemble.predict(inputs.into())
    }

    /// Each row's most probable class: its label if the model was fitted on integer labels, and otherwise its index
    /// into [`classes`](Self::classes).
    ///
    /// # Errors
    /// As [`predict_integers`](Self::predict_integers), which serves labels below 0.
    pub fn predict<'a>(&self, inputs: impl AsArray<'a, F, Ix2>) -> Result<Vec<usize>> {
        self.predict_integers(inputs)
    }

    /// The same in any type of integer.
    ///
    /// ```
    /// let model = mlp::Classifier::<f32>::fit(&[[0.0], [0.1], [0.9], [1.0]], &[-1, -1, 1, 1])?;
    /// assert_eq!(model.predict_integers::<i32>(&[[0.0], [1.0]])?, [-1, 1]);
    /// # Ok::<(), mlp::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`predict_names`](Self::predict_names), or one of the model's labels does not fit the type.
    pub fn predict_integers<'a, T: TryFrom<i128> + Copy>(
        &self,
        inputs: impl AsArray<'a, F, Ix2>,
    ) -> Result<Vec<T>> {
        let convert = |class| {
            T::try_from(self.classes.integer(class)).map_err(|_| {
                Error::Usage("a label does not fit the type of the result: use predict_integers::<i64>, or predict_names")
            })
        };
        let labels = (0..self.classes().len()).map(convert).collect::<Result<Vec<T>>>()?;
        Ok(self.predict_indices(inputs.into())?.into_iter().map(|class| labels[class]).collect())
    }

    /// The name of each row's most probable class.
    ///
    /// # Errors
    /// As [`probabilities`](Self::probabilities), or the model is multi-label.
    pub fn predict_names<'a>(&self, inputs: impl AsArray<'a, F, Ix2>) -> Result<Vec<&str>> {
        let indices = self.predict_indices(inputs.into())?;
        Ok(indices.into_iter().map(|class| self.classes()[class].as_str()).collect())
    }

    fn predict_indices(&self, inputs: ArrayView2<'_, F>) -> Result<Vec<usize>> {
        if self.is_multi_label() {
            return Err(Error::Usage(
                "this classifier was fitted on a matrix, so it is multi-label: use predict_labels",
            ));
        }
        metrics::classes(&self.probabilities(inputs)?)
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
    /// As [`probabilities`](Self::probabilities), or the labels do not fit.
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
            Kind::Integers(truth) => same_rows(self.predict_integers(inputs)?, truth.into_iter())?,
            Kind::Names(truth) => same_rows(self.predict_names(inputs)?, truth.into_iter())?,
        };
        Ok(right.iter().filter(|right| **right).count() as f64 / right.len() as f64)
    }

    ensemble_methods!();
}
