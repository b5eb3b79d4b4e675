//! The truth for a classifier: integers, names, or a matrix of labels.

use crate::float::Float;
use alloc::string::String;
use alloc::vec::Vec;
use ndarray::{Array1, Array2, ArrayBase, ArrayView1, ArrayView2, CowArray, Ix2};

/// The truth for a [`Classifier`](crate::Classifier). It converts from:
///
/// - a slice, `Vec`, array or view of integers, such as 2020 and 2021 or −1 and 1, or of `bool`,
///   which counts as 0 and 1;
/// - the same of `&str` or `String` class names;
/// - a matrix of 0 and 1, or of `bool`, with a column for each label, of which a row may have any
///   number. One column is two classes.
///
/// Each different integer or name is a class, and the classes are sorted.
#[derive(Clone, Debug)]
pub struct Labels<'a, F>(pub(crate) LabelData<'a, F>);

#[derive(Clone, Debug)]
pub enum LabelData<'a, F> {
    OnePerRow(LabelList<'a>),
    Several(ArrayBase<ndarray::CowRepr<'a, F>, Ix2, F>),
}

/// One class for each row. It converts from the same lists of integers or names as [`Labels`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum LabelList<'a> {
    /// Integers of any type, or `bool` as 0 and 1.
    Integers(Vec<i128>),
    /// Class names.
    Names(Vec<&'a str>),
}

/// Conversions from each kind of list of each of these elements.
macro_rules! lists_of {
    ($($element:ty),* => $variant:ident, $convert:expr) => {$(
        lists_of!(@ $variant, $convert;
            &'a [$element],
            &'a [$element; N] where N,
            &'a Vec<$element>,
            &'a Array1<$element>,
            &'a ArrayView1<'_, $element>,
            ArrayView1<'a, $element>
        );
    )*};
    (@ $variant:ident, $convert:expr; $($list:ty $(where $length:ident)?),*) => {$(
        impl<'a $(, const $length: usize)?> From<$list> for LabelList<'a> {
            fn from(list: $list) -> Self {
                Self::$variant(list.into_iter().map($convert).collect())
            }
        }

        impl<'a, F: Float $(, const $length: usize)?> From<$list> for Labels<'a, F> {
            fn from(list: $list) -> Self {
                Self(LabelData::OnePerRow(list.into()))
            }
        }
    )*};
}

lists_of!(usize, u8, u16, u32, u64, bool => Integers, |label| *label as i128);
lists_of!(isize, i8, i16, i32, i64 => Integers, |label| *label as i128);
lists_of!(&'a str, String => Names, |name| &name[..]);

impl<'a, F: Float> Labels<'a, F> {
    fn from_matrix(matrix: CowArray<'a, F, Ix2>) -> Self {
        let is_binary =
            matrix.ncols() == 1 && matrix.iter().all(|label| label.is_zero() || label.is_one());
        if is_binary {
            let classes = matrix.iter().map(|label| label.is_one().into()).collect();
            return Self(LabelData::OnePerRow(LabelList::Integers(classes)));
        }
        Self(LabelData::Several(matrix))
    }
}

impl<'a, F: Float> From<ArrayView2<'a, F>> for Labels<'a, F> {
    fn from(matrix: ArrayView2<'a, F>) -> Self {
        Self::from_matrix(matrix.into())
    }
}

impl<'a, F: Float> From<&'a ArrayView2<'_, F>> for Labels<'a, F> {
    fn from(matrix: &'a ArrayView2<'_, F>) -> Self {
        matrix.view().into()
    }
}

impl<'a, F: Float> From<&'a Array2<F>> for Labels<'a, F> {
    fn from(matrix: &'a Array2<F>) -> Self {
        matrix.view().into()
    }
}

impl<F: Float> From<ArrayView2<'_, bool>> for Labels<'_, F> {
    fn from(matrix: ArrayView2<'_, bool>) -> Self {
        Self::from_matrix(matrix.mapv(|label| F::of(f64::from(label))).into())
    }
}

impl<F: Float> From<&Array2<bool>> for Labels<'_, F> {
    fn from(matrix: &Array2<bool>) -> Self {
        matrix.view().into()
    }
}
