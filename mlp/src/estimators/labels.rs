//! The truth for a classifier, and the classes that follow from it.

use crate::data::View;
use crate::error::{Error, Result};
use crate::float::Float;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use ndarray::{Array1, Array2, ArrayView2, Ix2};

/// The truth for a [`Classifier`](crate::Classifier). It converts from:
///
/// - a slice, `Vec` or array of integers, such as 2020 and 2021 or −1 and 1, or of `bool`, which counts as 0 and 1;
/// - a slice, `Vec` or array of `&str` or `String` class names;
/// - a matrix of 0 and 1 with a column for each label, of which a row may have any number. One column is two
///   classes.
///
/// Each different integer or name is a class, and the classes are sorted.
#[derive(Clone, Debug)]
pub struct Labels<'a, F>(pub(super) Kind<'a, F>);

#[derive(Clone, Debug)]
pub(super) enum Kind<'a, F> {
    Integers(Vec<i128>),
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

labels_from!(Integers, |label| *label as i128; usize, u8, u16, u32, u64, isize, i8, i16, i32, i64, bool);
labels_from!(Names, |name| &name[..]; &'a str, String);

impl<'a, F: Float> From<ArrayView2<'a, F>> for Labels<'a, F> {
    fn from(matrix: ArrayView2<'a, F>) -> Self {
        let is_binary = matrix.ncols() == 1 && matrix.iter().all(|label| label.is_zero() || label.is_one());
        Self(if is_binary {
            Kind::Integers(matrix.iter().map(|label| label.is_one().into()).collect())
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

impl<F> Kind<'_, F> {
    /// The name of each class, in order.
    pub fn classes(&self) -> Vec<String> {
        match self {
            Self::Integers(labels) => BTreeSet::from_iter(labels).into_iter().map(i128::to_string).collect(),
            Self::Names(names) => BTreeSet::from_iter(names).into_iter().map(|&name| name.into()).collect(),
            Self::Several(matrix) => (0..matrix.ncols()).map(|column| column.to_string()).collect(),
        }
    }

    /// Each row's index into the classes; nothing for multi-label data.
    pub fn indices(&self, classes: &Classes) -> Result<Vec<usize>> {
        match self {
            Self::Integers(labels) => {
                let known: Vec<i128> = (0..classes.names.len()).map(|class| classes.integer(class)).collect();
                let index = |(row, &label): (usize, &i128)| {
                    known.binary_search(&label).map_err(|_| match usize::try_from(label) {
                        Ok(found) => Error::Class { row, classes: known.len(), found },
                        Err(_) => Error::UnknownClass { row, found: label.to_string() },
                    })
                };
                labels.iter().enumerate().map(index).collect()
            }
            Self::Names(names) => {
                let known: BTreeMap<&str, usize> =
                    classes.names.iter().map(String::as_str).zip(0..).collect();
                let index = |(row, &name): (usize, &&str)| {
                    known.get(name).copied().ok_or_else(|| Error::UnknownClass { row, found: name.into() })
                };
                names.iter().enumerate().map(index).collect()
            }
            Self::Several(_) => Ok(Vec::new()),
        }
    }
}

/// The classes of a fitted model, in the order of its outputs.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Classes {
    pub names: Vec<String>,
    /// The integers that the names spell, if the model was fitted on integer labels.
    pub integers: Option<Vec<i128>>,
}

impl Classes {
    pub fn named(names: Vec<String>) -> Self {
        Self { names, integers: None }
    }

    /// `None` if a name is no integer.
    pub fn of_integers(names: Vec<String>) -> Option<Self> {
        let integers = names.iter().map(|name| name.parse().ok()).collect::<Option<_>>()?;
        Some(Self { names, integers: Some(integers) })
    }

    /// The integer that stands for a class: its label, or else its index.
    pub fn integer(&self, class: usize) -> i128 {
        self.integers.as_ref().map_or(class as i128, |labels| labels[class])
    }
}
