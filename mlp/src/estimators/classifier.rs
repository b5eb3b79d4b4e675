//! Classes from rows.

use crate::activation::Activation;
use crate::data::{AsMatrix, LabelData, LabelList, Labels, Targets, check_probabilities};
use crate::error::{Error, Result, same_size};
use crate::estimators::classes::Classes;
use crate::estimators::ensemble::Ensemble;
use crate::estimators::fit::Fit;
use crate::estimators::training::{HeldOut, Task};
use crate::float::Float;
use crate::loss::Loss;
use crate::metrics;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use ndarray::{Array2, ArrayView2, Axis};

/// The most classes that a classifier may have. More are nearly always a regression or an
/// identifier.
const MAX_CLASSES: usize = 10_000;

/// A fitted classifier: binary, multi-class or multi-label. It holds its scaling and its class
/// names.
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
        self.settings.class_weights = weights.into();
        self
    }

    /// Names the classes, or the label columns, in their order. Integer labels are then indices
    /// into these names.
    pub fn class_names(mut self, names: &[impl AsRef<str>]) -> Self {
        self.settings.class_names = Some(names.iter().map(|name| name.as_ref().into()).collect());
        self
    }

    /// Fits the classifier.
    ///
    /// # Errors
    /// There are fewer than 2 classes or more than 10,000, the shapes differ, a value is not
    /// finite, or a setting is out of range.
    pub fn fit<'b>(
        self,
        inputs: impl AsMatrix<'b, F>,
        labels: impl Into<Labels<'b, F>>,
    ) -> Result<Classifier<F>> {
        Ok(self.fit_and_hold_out(inputs.into(), labels.into())?.0)
    }

    pub(crate) fn fit_and_hold_out(
        &self,
        inputs: ArrayView2<'_, F>,
        Labels(labels): Labels<'_, F>,
    ) -> Result<(Classifier<F>, HeldOut<F>)> {
        let classes = match &self.settings.class_names {
            Some(names) => Classes::named(names.clone()),
            None => Classes::found_in(&labels),
        };
        let outputs = classes.names.len();
        if outputs > MAX_CLASSES || BTreeSet::from_iter(&classes.names).len() < outputs {
            return Err(Error::Usage(
                "a classifier can have at most 10,000 classes, each with its own name",
            ));
        }

        let (ensemble, held_out) = self.with_task(inputs, &labels, &classes, |task| {
            let rows = task.rows();
            let first = task.class_of(rows[0]);
            if first.is_some() && rows.iter().all(|&row| task.class_of(row) == first) {
                return Err(Error::Usage(
                    "a classifier needs rows of at least two classes, but all have one",
                ));
            }
            self.train(task)
        })?;
        Ok((Classifier { ensemble, classes }, held_out))
    }

    /// Trains a fitted classifier on these rows, by default at a fifth of the rate. It keeps its
    /// scaling, its classes and its members, each of which keeps its best epoch on a fold of these
    /// rows. To keep what it knows, include some old rows.
    ///
    /// # Errors
    /// As [`fit`](Self::fit), or a label is not among its classes. Then the model is as it was.
    pub fn train_further<'b>(
        self,
        model: &mut Classifier<F>,
        inputs: impl AsMatrix<'b, F>,
        labels: impl Into<Labels<'b, F>>,
    ) -> Result<()> {
        let Labels(labels) = labels.into();
        if matches!(labels, LabelData::Several(_)) != model.is_multi_label() {
            return Err(Error::Usage(
                "the labels must be a matrix if, and only if, the model is multi-label",
            ));
        }
        let train = |task: &Task<'_, F>| self.train_on(task, &model.ensemble);
        model.ensemble = self
            .with_task(inputs.into(), &labels, &model.classes, train)?
            .0;
        Ok(())
    }

    fn with_task<T>(
        &self,
        inputs: ArrayView2<'_, F>,
        labels: &LabelData<'_, F>,
        classes: &Classes,
        run: impl FnOnce(&Task<'_, F>) -> Result<T>,
    ) -> Result<T> {
        let outputs = classes.names.len();
        let inputs = inputs.view();
        match labels {
            LabelData::OnePerRow(list) => {
                let indices = classes.indices(list)?;
                run(&Task {
                    inputs,
                    targets: Targets::from(&indices).0,
                    outputs,
                    last_activation: Activation::Softmax,
                    loss: Arc::new(Loss::CrossEntropy),
                    weights: self.row_weights(inputs, indices.len(), &indices)?,
                })
            }
            LabelData::Several(matrix) => {
                same_size("the number of class names", matrix.ncols(), outputs)?;
                check_probabilities("the labels", &matrix.view())?;
                run(&Task {
                    inputs,
                    targets: Targets::from(matrix.view()).0,
                    outputs,
                    last_activation: Activation::Sigmoid,
                    loss: Arc::new(Loss::BinaryCrossEntropy),
                    weights: self.row_weights(inputs, matrix.nrows(), &[])?,
                })
            }
        }
    }
}

/// The share of all labels that are right.
fn share_of_labels<F: Float>(probabilities: &Array2<F>, truth: ArrayView2<'_, F>) -> Result<f64> {
    same_size(
        "the labels' number of columns",
        probabilities.ncols(),
        truth.ncols(),
    )?;
    let columns = probabilities.columns().into_iter().zip(truth.columns());
    let scores =
        columns.map(|(column, truth)| metrics::accuracy(column.insert_axis(Axis(1)), truth.view()));
    Ok(scores.sum::<Result<f64>>()? / truth.ncols() as f64)
}

impl<F: Float> Classifier<F> {
    /// Fits a classifier with the default settings.
    ///
    /// # Errors
    /// As [`Fit::fit`].
    pub fn fit<'a>(inputs: impl AsMatrix<'a, F>, labels: impl Into<Labels<'a, F>>) -> Result<Self> {
        Self::builder().fit(inputs, labels)
    }

    /// Settings to change before fitting.
    pub fn builder<'a>() -> Fit<'a, F, Self> {
        Fit::new()
    }

    /// Trains on with the default settings, as [`Fit::train_further`] says.
    ///
    /// # Errors
    /// As that.
    pub fn train_further<'a>(
        &mut self,
        inputs: impl AsMatrix<'a, F>,
        labels: impl Into<Labels<'a, F>>,
    ) -> Result<()> {
        Self::builder().train_further(self, inputs, labels)
    }

    /// The name of each class or label.
    pub fn classes(&self) -> &[String] {
        &self.classes.names
    }

    /// Whether a row may have any number of labels, and not exactly one class.
    pub fn is_multi_label(&self) -> bool {
        self.ensemble.members[0].last_activation() == Activation::Sigmoid
    }

    /// A column for each of the [`classes`](Self::classes), also if there are only two.
    ///
    /// # Errors
    /// The number of columns is wrong, or an input is not finite.
    pub fn probabilities<'a>(&self, inputs: impl AsMatrix<'a, F>) -> Result<Array2<F>> {
        self.ensemble.predict(inputs.into())
    }

    /// Each row's most probable class: its label if the model was fitted on integer labels, and
    /// otherwise its index into [`classes`](Self::classes).
    ///
    /// # Errors
    /// As [`predict_integers`](Self::predict_integers), which serves labels below 0.
    pub fn predict<'a>(&self, inputs: impl AsMatrix<'a, F>) -> Result<Vec<usize>> {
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
    /// As [`predict_names`](Self::predict_names), or one of the model's labels does not fit the
    /// type.
    pub fn predict_integers<'a, T: TryFrom<i128> + Copy>(
        &self,
        inputs: impl AsMatrix<'a, F>,
    ) -> Result<Vec<T>> {
        let convert = |class| {
            T::try_from(self.classes.integer(class)).map_err(|_| {
                Error::Usage(
                    "a label does not fit the type of the result: \
                     use predict_integers::<i64>, or predict_names",
                )
            })
        };
        let labels = (0..self.classes().len())
            .map(convert)
            .collect::<Result<Vec<T>>>()?;
        Ok(self
            .predict_indices(inputs.into())?
            .into_iter()
            .map(|class| labels[class])
            .collect())
    }

    /// The name of each row's most probable class.
    ///
    /// # Errors
    /// As [`probabilities`](Self::probabilities), or the model is multi-label.
    pub fn predict_names<'a>(&self, inputs: impl AsMatrix<'a, F>) -> Result<Vec<&str>> {
        let indices = self.predict_indices(inputs.into())?;
        Ok(indices
            .into_iter()
            .map(|class| self.classes()[class].as_str())
            .collect())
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
    pub fn predict_labels<'a>(&self, inputs: impl AsMatrix<'a, F>) -> Result<Array2<bool>> {
        Ok(self
            .probabilities(inputs)?
            .mapv(|probability| probability > F::of(0.5)))
    }

    /// The accuracy; for multi-label data, the share of all labels that are right. A class that the
    /// model has never seen counts as wrong.
    ///
    /// # Errors
    /// As [`probabilities`](Self::probabilities), or the labels do not fit.
    pub fn score<'a>(
        &self,
        inputs: impl AsMatrix<'a, F>,
        labels: impl Into<Labels<'a, F>>,
    ) -> Result<f64> {
        match labels.into().0 {
            LabelData::Several(matrix) if self.is_multi_label() => {
                share_of_labels(&self.probabilities(inputs)?, matrix.view())
            }
            LabelData::Several(matrix) => {
                metrics::accuracy(&self.probabilities(inputs)?, matrix.view())
            }
            LabelData::OnePerRow(truth @ LabelList::Integers(_)) => {
                metrics::accuracy(LabelList::Integers(self.predict_integers(inputs)?), truth)
            }
            LabelData::OnePerRow(truth @ LabelList::Names(_)) => {
                metrics::accuracy(LabelList::Names(self.predict_names(inputs)?), truth)
            }
        }
    }

    /// The number of input columns.
    pub fn inputs(&self) -> usize {
        self.ensemble.preparation.inputs()
    }

    /// Text of your own, such as a fitted column encoder, which is saved and loaded with the model.
    pub fn entries(&self) -> &BTreeMap<String, String> {
        &self.ensemble.entries
    }

    /// The same, to change.
    pub fn entries_mut(&mut self) -> &mut BTreeMap<String, String> {
        &mut self.ensemble.entries
    }
}
