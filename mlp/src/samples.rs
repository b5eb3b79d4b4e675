//! Training data as the user gives it, and its checks.

use crate::engine::Batch;
use crate::engine::plan::Shape;
use crate::engine::source::{Matrix, Rows, View};
use crate::error::{below, same_size};
use crate::{Activation, Error, Float, Loss, LossFunction, Result};
use alloc::vec::Vec;
use mlp_simd::Allowed;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, AsArray, Axis, Ix1, Ix2};

/// How far a row of class probabilities may be from summing to 1: enough for three times 0.33.
const SUM_TOLERANCE: f64 = 0.02;

/// What a network should answer. It converts from:
///
/// - a matrix of floats, with one sample in each row;
/// - a slice, `Vec` or one-dimensional array of floats, for a network with one output;
/// - the same of `usize` class indices. They stand for one-hot rows or, with one output, for 0 and 1.
#[derive(Clone, Copy, Debug)]
pub struct Targets<'a, F>(pub(crate) TargetData<'a, F>);

#[derive(Clone, Copy, Debug)]
pub enum TargetData<'a, F> {
    Values(Matrix<'a, F>),
    Classes(View<'a, usize, Ix1>),
}

impl<'a, F: Float> From<ArrayView2<'a, F>> for Targets<'a, F> {
    fn from(values: ArrayView2<'a, F>) -> Self {
        Self(TargetData::Values(Matrix::new(values)))
    }
}

impl<'a, F: Float> From<ArrayView1<'a, F>> for Targets<'a, F> {
    fn from(values: ArrayView1<'a, F>) -> Self {
        values.insert_axis(Axis(1)).into()
    }
}

impl<'a, F: Float> From<ArrayView1<'a, usize>> for Targets<'a, F> {
    fn from(classes: ArrayView1<'a, usize>) -> Self {
        Self(TargetData::Classes(classes))
    }
}

macro_rules! targets_through {
    ($view:ident<$element:ty>: $($source:ty $(where $length:ident)?),*) => {$(
        impl<'a, F: Float $(, const $length: usize)?> From<&'a $source> for Targets<'a, F> {
            fn from(source: &'a $source) -> Self {
                $view::<$element>::from(source).into()
            }
        }
    )*};
}

targets_through!(ArrayView2<F>: Array2<F>, ArrayView2<'_, F>);
targets_through!(ArrayView1<F>: Array1<F>, ArrayView1<'_, F>, [F], Vec<F>, [F; N] where N);
targets_through!(ArrayView1<usize>: Array1<usize>, ArrayView1<'_, usize>, [usize], Vec<usize>, [usize; N] where N);

impl<F: Float> Targets<'_, F> {
    /// A copy as a matrix, for a network with this many outputs.
    ///
    /// # Errors
    /// A class index has no output, or a value is not finite.
    pub fn to_matrix(&self, outputs: usize) -> Result<Array2<F>> {
        let columns = self.0.width(outputs);
        self.0.check(outputs, columns)?;
        let mut values = alloc::vec![F::zero(); self.0.rows() * columns];
        values.chunks_mut(columns.max(1)).enumerate().for_each(|(row, values)| self.0.copy_row(row, values));
        Ok(Array2::from_shape_vec((self.0.rows(), columns), values).expect("it was made in this shape"))
    }
}

impl<F: Float> TargetData<'_, F> {
    pub fn rows(&self) -> usize {
        match self {
            Self::Values(values) => values.view.nrows(),
            Self::Classes(classes) => classes.len(),
        }
    }

    #[inline(always)]
    pub fn width(&self, outputs: usize) -> usize {
        if let Self::Values(values) = self { values.view.ncols() } else { outputs }
    }

    pub fn copy_row(&self, row: usize, target: &mut [F]) {
        let single = target.len() == 1;
        for (column, target) in target.iter_mut().enumerate() {
            *target = match self {
                Self::Values(values) => values.view[(row, column)],
                Self::Classes(classes) => F::of(f64::from(classes[row] == column + usize::from(single))),
            };
        }
    }

    /// Checks the shape and all values.
    pub fn check(&self, outputs: usize, columns: usize) -> Result<()> {
        self.check_columns(outputs, columns)?;
        self.check_values(outputs, None, Rows::all(self.rows()))
    }

    fn check_columns(&self, outputs: usize, columns: usize) -> Result<()> {
        match self {
            Self::Values(values) => same_size("the targets' number of columns", columns, values.view.ncols()),
            Self::Classes(_) => {
                same_size("the loss's number of target columns, for class indices", outputs, columns)
            }
        }
    }

    fn check_values(&self, outputs: usize, loss: Option<Loss>, rows: Rows<'_>) -> Result<()> {
        let values = match self {
            Self::Values(values) => values,
            Self::Classes(indices) => return check_classes(indices, outputs.max(2), rows),
        };
        if !loss.is_some_and(Loss::is_cross_entropy) {
            return check_finite_rows("the targets", values, rows);
        }
        check_cells("the targets of a cross-entropy", Range::Probability, &values.view, rows)?;
        if loss == Some(Loss::CrossEntropy) {
            let mut sums = rows.iter().map(|row| (row, values.view.row(row).sum().widen()));
            if let Some((row, found)) = sums.find(|(_, sum)| (sum - 1.0).abs() > SUM_TOLERANCE) {
                return Err(Error::TargetSum { row, found });
            }
        }
        Ok(())
    }
}

/// Inputs with their targets, and optionally with weights or a choice of rows. It only borrows.
#[derive(Clone, Copy, Debug)]
pub struct Samples<'a, F> {
    pub(crate) inputs: View<'a, F, Ix2>,
    pub(crate) targets: TargetData<'a, F>,
    pub(crate) weights: Option<View<'a, F, Ix1>>,
    pub(crate) rows: Option<&'a [usize]>,
}

impl<'a, F: Float> Samples<'a, F> {
    /// One sample in each row of `inputs`, which may have any strides.
    pub fn new(inputs: impl AsArray<'a, F, Ix2>, targets: impl Into<Targets<'a, F>>) -> Self {
        Self { inputs: inputs.into(), targets: targets.into().0, weights: None, rows: None }
    }

    /// A weight for each row: finite and at least 0. The loss becomes the weighted mean, so only
    /// [`Trainer::step`](crate::Trainer::step), which sees a part of the set, takes weights that are all 0.
    #[must_use]
    pub fn weights(self, weights: impl AsArray<'a, F, Ix1>) -> Self {
        Self { weights: Some(weights.into()), ..self }
    }

    /// Uses only these rows, without copying them. The others are not looked at.
    #[must_use]
    pub fn rows(self, rows: &'a [usize]) -> Self {
        Self { rows: Some(rows), ..self }
    }
}

/// The weight of each row: its own times its class's.
#[derive(Clone, Copy)]
pub struct Weights<'a, F> {
    samples: Option<View<'a, F, Ix1>>,
    classes: &'a [f64],
    mean: f64,
}

impl<F: Float> Weights<'_, F> {
    #[inline(always)]
    pub fn are_given(&self) -> bool {
        self.samples.is_some() || !self.classes.is_empty()
    }

    /// Sets the mean weight of the whole set.
    pub fn divide_by(&mut self, mean: f64) -> Result<()> {
        self.mean = mean;
        Ok(Allowed::Positive.check("the mean weight of the samples", mean)?)
    }

    /// The weight over the mean weight of the whole set. So a weight acts also in a batch of one.
    #[inline]
    pub fn relative(&self, targets: &TargetData<'_, F>, row: usize) -> f64 {
        self.absolute(targets, row) / self.mean
    }

    #[inline]
    fn absolute(&self, targets: &TargetData<'_, F>, row: usize) -> f64 {
        let class = match (targets, self.classes) {
            (_, []) => 1.0,
            (TargetData::Classes(indices), weights) => weights[indices[row]],
            (TargetData::Values(values), &[no, yes]) if values.view.ncols() == 1 => {
                let target = values.view[(row, 0)].widen();
                (1.0 - target) * no + target * yes
            }
            (TargetData::Values(values), weights) => {
                values.view.row(row).iter().zip(weights).map(|(target, weight)| target.widen() * weight).sum()
            }
        };
        self.samples.map_or(1.0, |weights| weights[row].widen()) * class
    }
}

/// Checks all about the samples that does not take a look at their rows, and makes them a batch whose gradient is
/// that of the mean loss. Weights count as they stand, until they are given a mean.
pub fn prepare<'a, F: Float>(
    samples: &Samples<'a, F>,
    shape: &Shape,
    loss: &'a dyn LossFunction<F>,
    class_weights: &'a [f64],
) -> Result<Batch<'a, F>> {
    let (inputs, targets, built_in) = (Matrix::new(samples.inputs), samples.targets, loss.built_in());
    let (count, last) = (inputs.view.nrows(), shape.last());
    let rows = samples.rows.map_or(Rows::all(count), Rows::Picked);
    built_in.map_or(Ok(()), |loss| loss.validate(last))?;
    if rows.len() == 0 {
        return Err(Error::Empty { what: "the data", needs: "row" });
    }
    same_size("the inputs' number of columns", shape.inputs(), inputs.view.ncols())?;
    same_size("the targets' number of rows, like the inputs',", count, targets.rows())?;
    targets.check_columns(last.outputs, loss.target_columns(last.outputs))?;

    if let Some(weights) = &samples.weights {
        same_size("the number of sample weights", count, weights.len())?;
    }
    if !class_weights.is_empty() {
        if let TargetData::Values(values) = &targets {
            if last.outputs > 1 && last.activation != Activation::Softmax {
                return Err(Error::Usage(
                    "class weights need class indices, one output, or a Softmax last layer",
                ));
            }
            same_size(
                "the targets' number of columns, for class weights",
                last.outputs,
                values.view.ncols(),
            )?;
        }
        same_size("the number of class weights", last.outputs.max(2), class_weights.len())?;
        class_weights.iter().try_for_each(|&weight| Allowed::NonNegative.check("a class weight", weight))?;
    }
    let weights = Weights { samples: samples.weights, classes: class_weights, mean: 1.0 };
    Ok(Batch { inputs, targets, weights, rows, loss, built_in, scale: 1.0 / rows.len() as f64 })
}

/// Checks the values in the batch's rows, and in no others.
pub fn check_rows<F: Float>(batch: &Batch<'_, F>, outputs: usize) -> Result<()> {
    let Batch { inputs, targets, weights, rows, .. } = batch;
    if let Rows::Picked(rows) = rows {
        rows.iter().try_for_each(|&row| below("a chosen row", targets.rows(), row))?;
    }
    check_finite_rows("the inputs", inputs, *rows)?;
    targets.check_values(outputs, batch.built_in, *rows)?;
    if let Some(weights) = weights.samples {
        check_cells("the sample weights", Range::Weight, &weights.insert_axis(Axis(1)), *rows)?;
    }
    match targets {
        TargetData::Values(values) if !weights.classes.is_empty() => {
            check_cells("the targets, for class weights,", Range::Probability, &values.view, *rows)
        }
        _ => Ok(()),
    }
}

impl<'a, F: Float> Batch<'a, F> {
    /// A batch with all of its rows checked, whose loss is their weighted mean.
    pub(crate) fn checked(
        samples: &Samples<'a, F>,
        shape: &Shape,
        loss: &'a dyn LossFunction<F>,
        class_weights: &'a [f64],
    ) -> Result<Self> {
        let mut batch = F::prepare(samples, shape, loss, class_weights)?;
        F::check_rows(&batch, shape.last().outputs)?;
        if let Some(total) = batch.total_weight() {
            batch.weights.divide_by(total.mean())?;
        }
        Ok(batch)
    }

    /// Of its rows, which must have been checked; `None` without weights.
    pub(crate) fn total_weight(&self) -> Option<TotalWeight> {
        let sum = || self.rows.iter().map(|row| self.weights.absolute(&self.targets, row)).sum();
        self.weights.are_given().then(|| TotalWeight { sum: sum(), rows: self.rows.len() as u64 })
    }
}

/// The weight of some rows together.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct TotalWeight {
    pub sum: f64,
    pub rows: u64,
}

impl TotalWeight {
    pub fn mean(self) -> f64 {
        self.sum / self.rows as f64
    }
}

pub fn check_finite<F: Float>(what: &'static str, matrix: &Matrix<'_, F>) -> Result<()> {
    let Some((row, column)) = matrix.first_non_finite() else { return Ok(()) };
    Err(Error::Value { what, need: "finite", row, column, found: matrix.view[(row, column)].widen() })
}

fn check_finite_rows<F: Float>(what: &'static str, matrix: &Matrix<'_, F>, rows: Rows<'_>) -> Result<()> {
    if rows.are_all(matrix.view.nrows()) {
        check_finite(what, matrix)
    } else {
        check_cells(what, Range::Finite, &matrix.view, rows)
    }
}

pub fn check_sample_weights<F: Float>(weights: &ArrayView1<'_, F>, rows: usize) -> Result<()> {
    same_size("the number of sample weights", rows, weights.len())?;
    check_cells("the sample weights", Range::Weight, &weights.insert_axis(Axis(1)), Rows::all(rows))
}

pub fn check_probabilities<F: Float>(what: &'static str, values: &ArrayView2<'_, F>) -> Result<()> {
    check_cells(what, Range::Probability, values, Rows::all(values.nrows()))
}

fn check_classes(indices: &ArrayView1<'_, usize>, classes: usize, rows: Rows<'_>) -> Result<()> {
    let Some(row) = rows.iter().find(|&row| indices[row] >= classes) else { return Ok(()) };
    Err(Error::Class { row, classes, found: indices[row] })
}

/// What a cell may hold.
#[derive(Clone, Copy)]
enum Range {
    Finite,
    Weight,
    Probability,
}

fn check_cells<F: Float>(
    what: &'static str,
    range: Range,
    values: &ArrayView2<'_, F>,
    rows: Rows<'_>,
) -> Result<()> {
    let (lowest, highest, need) = match range {
        Range::Finite => (F::min_value(), F::max_value(), "finite"),
        Range::Weight => (F::zero(), F::max_value(), "finite and at least 0"),
        Range::Probability => (F::zero(), F::one(), "from 0 to 1"),
    };
    let is_allowed = |value: F| (value >= lowest) & (value <= highest);
    // Without an early exit, the compiler vectorises the usual case.
    let and_allowed = |all: bool, value: &F| all & is_allowed(*value);
    if rows.are_all(values.nrows()) && values.fold(true, and_allowed) {
        return Ok(());
    }
    let Some(row) = rows.iter().find(|&row| !values.row(row).fold(true, and_allowed)) else { return Ok(()) };
    let column = values.row(row).iter().position(|&value| !is_allowed(value)).expect("one is not");
    Err(Error::Value { what, need, row, column, found: values[(row, column)].widen() })
}
