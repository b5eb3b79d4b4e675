//! What a column's points and commas mean. `1.234` does not say so itself.

use super::Fault;
use super::number::{Amount, other_mark};

const AMBIGUOUS: Fault = Fault {
    cause: "may be a decimal or may be thousands; give the decimal mark",
    option: Some("decimal"),
};
const OTHER_MARK: Fault = Fault {
    cause: "has another decimal mark than the column's other numbers",
    option: None,
};

/// The numbers that can be read only with a decimal point, and only with a decimal comma.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    pub points: usize,
    pub commas: usize,
}

impl Evidence {
    pub fn add(&mut self, amount: &Amount<'_>, cells: usize) {
        match (amount.value('.'), amount.value(',')) {
            (Some(_), None) => self.points += cells,
            (None, Some(_)) => self.commas += cells,
            _ => {}
        }
    }
}

/// How a column writes its numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notation {
    /// With this decimal mark.
    Known(char),
    /// No cell of the column has told. One such as `1.234` is read only if it has this mark.
    Likely(char),
    /// Nothing has told.
    Open,
    /// What there is to go by disagrees.
    Disputed,
}

impl Notation {
    /// What a column's own cells prove.
    pub fn of(column: Evidence) -> Self {
        match column {
            Evidence {
                points: 0,
                commas: 0,
            } => Self::Open,
            Evidence { points, commas } if commas > points => Self::Known(','),
            _ => Self::Known('.'),
        }
    }

    /// That of the open columns in a file, from what the others prove. Spreadsheets part cells by
    /// semicolons where the comma is the decimal mark.
    pub fn of_file(has_points: bool, has_commas: bool, has_semicolons: bool) -> Self {
        match (has_points, has_commas) {
            (true, false) => Self::Known('.'),
            (true, true) => Self::Disputed,
            (false, _) if has_commas || has_semicolons => Self::Likely(','),
            (false, _) => Self::Open,
        }
    }

    pub fn mark(self) -> Option<char> {
        match self {
            Self::Known(mark) | Self::Likely(mark) => Some(mark),
            Self::Open | Self::Disputed => None,
        }
    }

    /// The same, given the decimal mark and the thousands separator that an encoder was fitted on.
    pub fn beside(self, decimal: Option<char>, thousands: Option<char>) -> Self {
        let notation = match (self, decimal) {
            (Self::Open, Some(mark)) => Self::Likely(mark),
            _ => self,
        };
        match (notation, thousands) {
            (Self::Likely(mark), Some(separator)) if mark == separator => Self::Disputed,
            (Self::Likely(mark), Some(_)) => Self::Known(mark),
            _ => notation,
        }
    }

    /// The point or comma that parts thousands in this number, if it has one.
    pub fn thousands(self, amount: &Amount<'_>) -> Option<char> {
        let Self::Known(mark) = self else { return None };
        Some(other_mark(mark)).filter(|&other| amount.has(other))
    }

    pub fn read(self, amount: &Amount<'_>) -> Result<f64, Fault> {
        if let Self::Known(mark) = self {
            return amount.value(mark).ok_or(OTHER_MARK);
        }
        match (amount.value('.'), amount.value(',')) {
            (Some(with_point), Some(with_comma)) if with_point != with_comma => {
                let mark = self.mark().filter(|&mark| amount.has(mark));
                mark.and_then(|mark| amount.value(mark)).ok_or(AMBIGUOUS)
            }
            (with_point, with_comma) => with_point.or(with_comma).ok_or(OTHER_MARK),
        }
    }
}
