//! What becomes of a column, and which features it gives.
//!
//! Encoders are stored with this type, so its variants keep their order and their fields.

use super::calendar::Cycle;
use crate::Float;
use crate::cell::date::{DAY, clock_at};
use serde::{Deserialize, Serialize};
use std::fmt;

/// What becomes of a column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Treatment {
    /// One feature, and a second that marks missing cells if there were any.
    Number {
        /// What a missing cell becomes: the median.
        fill: f64,
        /// The point or comma that parted thousands, if any did. Later cells are not read against
        /// it.
        thousands: Option<char>,
        /// The cells that were missing.
        missing: usize,
    },
    /// A feature for each category, and one for missing cells if there were any. An unseen category
    /// is all zeros.
    Category {
        /// The categories, sorted.
        names: Vec<String>,
        /// The cells that were missing.
        missing: usize,
    },
    /// Left out, as asked.
    Dropped,
    /// Left out: all rows are alike.
    Constant,
    /// Left out: nearly each row has another text, or the numbers only count the rows.
    Identifier,
    /// One feature: the category's index. The next code is for missing cells if there were any, and
    /// the last for unseen categories.
    #[non_exhaustive]
    Code {
        /// The categories, the commonest first. So as a number, a code says how rare it is.
        names: Vec<String>,
        /// The cells that were missing.
        missing: usize,
    },
    /// The days since `fill`, the features of each cycle, and one that marks missing cells if there
    /// were any.
    #[non_exhaustive]
    Date {
        /// What a missing cell becomes: the median, in seconds since 1970.
        fill: f64,
        /// Those that the dates cover more than once.
        cycles: Vec<Cycle>,
        /// The cells that were missing.
        missing: usize,
    },
}

impl Treatment {
    /// The number of features.
    pub fn width(&self) -> usize {
        let flag = usize::from(self.missing() > 0);
        match self {
            Self::Number { .. } => 1 + flag,
            Self::Category { names, .. } => names.len() + flag,
            Self::Code { .. } => 1,
            Self::Date { cycles, .. } => {
                1 + cycles
                    .iter()
                    .map(|it| it.feature_names().len())
                    .sum::<usize>()
                    + flag
            }
            Self::Dropped | Self::Constant | Self::Identifier => 0,
        }
    }

    fn missing(&self) -> usize {
        match *self {
            Self::Number { missing, .. }
            | Self::Category { missing, .. }
            | Self::Code { missing, .. }
            | Self::Date { missing, .. } => missing,
            Self::Dropped | Self::Constant | Self::Identifier => 0,
        }
    }

    pub(super) fn categories(&self) -> Option<&[String]> {
        match self {
            Self::Category { names, .. } | Self::Code { names, .. } => Some(names),
            _ => None,
        }
    }

    /// The index of a missing cell among the categories, unless it is unseen.
    pub(super) fn index_of_missing(&self) -> Option<usize> {
        self.categories()
            .filter(|_| self.missing() > 0)
            .map(<[String]>::len)
    }

    /// The number of codes, if the feature is one.
    pub(super) fn codes(&self) -> Option<usize> {
        let Self::Code { names, missing } = self else {
            return None;
        };
        Some(names.len() + usize::from(*missing > 0) + 1)
    }

    /// The features' names, for a column of this name.
    pub(super) fn feature_names(&self, column: &str) -> Vec<String> {
        let mut names = match self {
            Self::Code { .. } => return vec![column.into()],
            Self::Number { .. } => vec![column.into()],
            Self::Category { names, .. } => names
                .iter()
                .map(|name| format!("{column}={name}"))
                .collect(),
            Self::Date { cycles, .. } => {
                let parts = cycles.iter().flat_map(|cycle| cycle.feature_names());
                ["days"]
                    .iter()
                    .chain(parts)
                    .map(|part| format!("{column}: {part}"))
                    .collect()
            }
            Self::Dropped | Self::Constant | Self::Identifier => Vec::new(),
        };
        names.extend((self.missing() > 0).then(|| format!("{column} is missing")));
        names
    }

    /// Writes a cell's features, which start as zeros. Its `value` is a number, seconds, or a
    /// category's index. NaN is a missing number or date, or an unseen category.
    #[inline]
    pub(super) fn put<F: Float>(&self, value: f64, origin: f64, features: &mut [F]) {
        match self {
            Self::Number { fill, .. } | Self::Date { fill, .. } if value.is_nan() => {
                self.put_present(*fill, origin, features);
                if self.missing() > 0 {
                    features[self.width() - 1] = F::one();
                }
            }
            Self::Code { .. } if value.is_nan() => {
                features[0] = F::of(self.codes().map_or(0, |codes| codes - 1) as f64);
            }
            _ if value.is_nan() => {}
            _ => self.put_present(value, origin, features),
        }
    }

    #[inline]
    fn put_present<F: Float>(&self, value: f64, origin: f64, features: &mut [F]) {
        match self {
            Self::Category { .. } => features[value as usize] = F::one(),
            Self::Date { fill, cycles, .. } => {
                features[0] = F::of((value - fill) / DAY);
                let clock = clock_at(value);
                let mut start = 1;
                for cycle in cycles {
                    cycle.put(clock, &mut features[start..]);
                    start += cycle.feature_names().len();
                }
            }
            _ => features[0] = F::of(value - origin),
        }
    }
}

impl fmt::Display for Treatment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number { .. } => write!(out, "number")?,
            Self::Category { names, .. } | Self::Code { names, .. } => {
                let shown = names[..names.len().min(5)].join(", ");
                let more = if names.len() > 5 { ", …" } else { "" };
                write!(out, "{} categories ({shown:.80}{more})", names.len())?;
            }
            Self::Date { cycles, .. } => {
                write!(out, "date, as its trend")?;
                cycles
                    .iter()
                    .try_for_each(|cycle| write!(out, ", {}", cycle.name()))?;
            }
            Self::Dropped => write!(out, "not an input")?,
            Self::Constant => write!(out, "left out, because it is constant")?,
            Self::Identifier => write!(out, "left out, as an identifier or free text")?,
        }
        match (self.missing(), self) {
            (0, _) => Ok(()),
            (missing, Self::Number { fill, .. }) => {
                write!(out, "; {missing} missing, filled with {}", *fill as f32)
            }
            (missing, _) => write!(out, "; {missing} missing"),
        }
    }
}
