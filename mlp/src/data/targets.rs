//! What a network should answer: rows of numbers, or class indices.

use crate::data::checks::{CellRange, check_cells, check_classes, check_finite_rows};
use crate::data::views::{Matrix, Rows, View};
use crate::error::{Error, Result, same_size};
use crate::float::Float;
use crate::loss::Loss;
use alloc::vec::Vec;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Ix1};

/// How far a row of class probabilities may be from summing to 1: enough for three times 0.33.
const SUM_TOLERANCE: f64 = 0.02;

/// What a network should answer. It converts from:
///
/// - a matrix of floats, with one sample in each row;
/// - a slice, `Vec` or one-dimensional array of floats, for a network with one output;
/// - the same of `usize` class indices. They stand for one-hot rows or, with one output, for 0 and
///   1.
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
targets_through!(
    ArrayView1<usize>: Array1<usize>, ArrayView1<'_, usize>, [usize], Vec<usize>, [usize; N] where N
);

impl<F: Float> Targets<'_, F> {
    /// A copy as a matrix, for a network with this many outputs.
    ///
    /// # Errors
    /// A class index has no output, or a value is not finite.
    pub fn to_matrix(&self, outputs: usize) -> Result<Array2<F>> {
        let columns = self.0.width(outputs);
        self.0.check(outputs, columns)?;
        let mut values = alloc::vec![F::zero(); self.0.rows() * columns];
        values
            .chunks_mut(columns.max(1))
            .enumerate()
            .for_each(|(row, values)| self.0.copy_row(row, values));
        Ok(Array2::from_shape_vec((self.0.rows(), columns), values)
            .expect("it was made in this shape"))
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
        if let Self::Values(values) = self {
            values.view.ncols()
        } else {
            outputs
        }
    }

    pub fn copy_row(&self, row: usize, target: &mut [F]) {
        let single = target.len() == 1;
        for (column, target) in target.iter_mut().enumerate() {
            *target = match self {
                Self::Values(values) => values.view[(row, column)],
                Self::Classes(classes) => {
                    F::of(f64::from(classes[row] == column + usize::from(single)))
                }
            };
        }
    }

    /// Checks the shape and all values.
    pub fn check(&self, outputs: usize, columns: usize) -> Result<()> {
        self.check_columns(outputs, columns)?;
        self.check_values(outputs, None, Rows::all(self.rows()))
    }

    pub fn check_columns(&self, outputs: usize, columns: usize) -> Result<()> {
        match self {
            Self::Values(values) => same_size(
                "the targets' number of columns",
                columns,
                values.view.ncols(),
            ),
            Self::Classes(_) => same_size(
                "the loss's number of target columns, for class indices",
                outputs,
                columns,
            ),
        }
    }

    pub fn check_values(&self, outputs: usize, loss: Option<Loss>, rows: Rows<'_>) -> Result<()> {
        let values = match self {
            Self::Values(values) => values,
            Self::Classes(indices) => return check_classes(indices, outputs.max(2), rows),
        };
        if loss == Some(Loss::Poisson) {
            let what = "the targets of Poisson";
            return check_cells(what, CellRange::NonNegative, &values.view, rows);
        }
        if !loss.is_some_and(Loss::is_cross_entropy) {
            return check_finite_rows("the targets", values, rows);
        }
        check_cells(
            "the targets of a cross-entropy",
            CellRange::Probability,
            &values.view,
            rows,
        )?;
        if loss.map(Loss::unsmoothed) == Some(Loss::CrossEntropy) {
            let mut sums = rows
                .iter()
                .map(|row| (row, values.view.row(row).sum().widen()));
            if let Some((row, found)) = sums.find(|(_, sum)| (sum - 1.0).abs() > SUM_TOLERANCE) {
                return Err(Error::TargetSum { row, found });
            }
        }
        Ok(())
    }
}
