//! Matrices with any strides, and choices of their rows.

use crate::float::Float;
use mlp_simd::scan;
use ndarray::{ArrayBase, ArrayView1, ArrayView2, Axis, Ix2, ViewRepr};

/// `ArrayView`, spelled so that its lifetime can shrink.
pub type View<'a, T, D> = ArrayBase<ViewRepr<&'a T>, D, T>;

/// A matrix with any strides.
#[derive(Clone, Copy, Debug)]
pub struct Matrix<'a, F> {
    pub view: View<'a, F, Ix2>,
    /// All of it, if it is stored row after row.
    pub flat: Option<&'a [F]>,
}

impl<'a, F: Float> Matrix<'a, F> {
    #[inline]
    pub fn new(view: ArrayView2<'a, F>) -> Self {
        Self {
            view,
            flat: view.to_slice(),
        }
    }

    #[inline]
    pub fn one_row(values: &'a [F]) -> Self {
        Self {
            view: ArrayView1::from(values).insert_axis(Axis(0)),
            flat: Some(values),
        }
    }

    #[inline(always)]
    pub fn has_contiguous_rows(&self) -> bool {
        self.flat.is_some() || self.view.strides()[1] == 1
    }

    /// A contiguous row, followed if possible by the later rows, so that whole vectors can be read
    /// from it.
    #[inline(always)]
    pub fn row_onwards(&self, row: usize) -> &[F] {
        match self.flat {
            Some(flat) => &flat[row * self.view.ncols()..],
            None => self.view.row(row).to_slice().unwrap_or_default(),
        }
    }

    /// The row and column of the first NaN or infinity.
    pub fn first_non_finite(&self) -> Option<(usize, usize)> {
        let clean = match self.flat.or_else(|| self.view.as_slice_memory_order()) {
            Some(all) => scan::first_non_finite(all).is_none(),
            None => self
                .view
                .fold(true, |clean, value| clean & value.is_finite()),
        };
        if clean {
            None
        } else {
            self.view
                .indexed_iter()
                .find(|(_, value)| !value.is_finite())
                .map(|it| it.0)
        }
    }
}

/// Which rows of the data make up a batch.
#[derive(Clone, Copy, Debug)]
pub enum Rows<'a> {
    Run { first: usize, count: usize },
    Picked(&'a [usize]),
}

impl Rows<'_> {
    #[inline(always)]
    pub fn all(count: usize) -> Self {
        Self::Run { first: 0, count }
    }

    /// Whether they are all rows of a matrix that has `total`.
    #[inline(always)]
    pub fn are_all(&self, total: usize) -> bool {
        matches!(*self, Self::Run { count, .. } if count == total)
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        match *self {
            Self::Run { count, .. } => count,
            Self::Picked(rows) => rows.len(),
        }
    }

    #[inline(always)]
    pub fn get(&self, position: usize) -> usize {
        match *self {
            Self::Run { first, .. } => first + position,
            Self::Picked(rows) => rows[position],
        }
    }

    #[inline(always)]
    pub fn part(&self, start: usize, count: usize) -> Self {
        match *self {
            Self::Run { first, .. } => Self::Run {
                first: first + start,
                count,
            },
            Self::Picked(rows) => Self::Picked(&rows[start..start + count]),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).map(|position| self.get(position))
    }
}
