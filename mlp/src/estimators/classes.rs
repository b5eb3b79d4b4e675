//! The classes of a classifier, and each label's place among them.

use crate::data::{LabelData, LabelList};
use crate::error::{Error, Result};
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::{String, ToString};
use alloc::vec::Vec;

/// The classes of a fitted model, in the order of its outputs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Classes {
    pub names: Vec<String>,
    /// The integers that the names spell, if the model was fitted on integer labels.
    pub integers: Option<Vec<i128>>,
}

impl Classes {
    pub fn named(names: Vec<String>) -> Self {
        Self {
            names,
            integers: None,
        }
    }

    /// Each different label, sorted; or each column of several.
    pub fn found_in<F>(labels: &LabelData<'_, F>) -> Self {
        match labels {
            LabelData::OnePerRow(LabelList::Integers(labels)) => {
                let integers: Vec<i128> =
                    BTreeSet::from_iter(labels).into_iter().copied().collect();
                let names = integers.iter().map(i128::to_string).collect();
                Self {
                    names,
                    integers: Some(integers),
                }
            }
            LabelData::OnePerRow(LabelList::Names(names)) => Self::named(
                BTreeSet::from_iter(names)
                    .into_iter()
                    .map(|&name| name.into())
                    .collect(),
            ),
            LabelData::Several(matrix) => Self::named(
                (0..matrix.ncols())
                    .map(|column| column.to_string())
                    .collect(),
            ),
        }
    }

    /// `None` if a name is no integer.
    #[cfg(feature = "serde")]
    pub fn of_integers(names: Vec<String>) -> Option<Self> {
        let integers = names
            .iter()
            .map(|name| name.parse().ok())
            .collect::<Option<_>>()?;
        Some(Self {
            names,
            integers: Some(integers),
        })
    }

    /// The integer that stands for a class: its label, or else its index.
    pub fn integer(&self, class: usize) -> i128 {
        self.integers
            .as_ref()
            .map_or(class as i128, |labels| labels[class])
    }

    /// Each row's index into the classes.
    pub fn indices(&self, labels: &LabelList<'_>) -> Result<Vec<usize>> {
        match labels {
            LabelList::Integers(labels) => {
                let known: Vec<i128> = (0..self.names.len())
                    .map(|class| self.integer(class))
                    .collect();
                let index = |(row, &label): (usize, &i128)| {
                    known
                        .binary_search(&label)
                        .map_err(|_| match usize::try_from(label) {
                            Ok(found) => Error::Class {
                                row,
                                classes: known.len(),
                                found,
                            },
                            Err(_) => Error::UnknownClass {
                                row,
                                found: label.to_string(),
                            },
                        })
                };
                labels.iter().enumerate().map(index).collect()
            }
            LabelList::Names(names) => {
                let known: BTreeMap<&str, usize> =
                    self.names.iter().map(String::as_str).zip(0..).collect();
                let index = |(row, &name): (usize, &&str)| {
                    known.get(name).copied().ok_or_else(|| Error::UnknownClass {
                        row,
                        found: name.into(),
                    })
                };
                names.iter().enumerate().map(index).collect()
            }
        }
    }
}
