//! All that is needed to read one cell of a column.

use crate::cell::date::{DateOrder, Moment};
use crate::cell::missing::{Missing, is_no_value};
use crate::cell::notation::Notation;
use crate::cell::number::{Amount, is_currency};
use crate::cell::{Fault, category};

const WORD_AMONG_NUMBERS: Fault = Fault {
    cause: "is a word in a column of numbers; delete its row if that holds units or totals, or else \
            correct it, name it as missing, drop the column, or make it categorical",
    option: Some("missing"),
};
const OTHER_UNIT: Fault = Fault {
    cause: "has another unit than the column's other numbers; convert it, or make the column categorical",
    option: None,
};
const NOT_FINITE: Fault = Fault {
    cause: "is not a finite number; correct it, or name it as missing",
    option: Some("missing"),
};
const NO_DATE: Fault = Fault {
    cause: "is not a date or a time like the column's others; correct it, name it as missing, or \
            drop the column",
    option: Some("missing"),
};
const AMBIGUOUS_DATE: Fault = Fault {
    cause: "may have the day first or the month first, or even the year; give the order",
    option: Some("dates"),
};
const OTHER_ORDER: Fault = Fault {
    cause: "has its day and month in another order than the column's other dates, or than the model's",
    option: Some("dates"),
};

/// How a column is written.
#[derive(Clone, Debug)]
pub struct Style {
    pub missing: Missing,
    pub notation: Notation,
    /// The unit or the currency of its numbers.
    pub unit: Option<String>,
    pub date_order: Option<DateOrder>,
    /// Whether the user gave that order, which then also overrules a model's.
    pub is_order_given: bool,
    /// The seconds ahead of UTC to which all times with an offset are brought.
    pub offset: Option<i32>,
    /// Whether it has times of day without dates.
    pub times_only: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            missing: Missing::default(),
            notation: Notation::Open,
            unit: None,
            date_order: None,
            is_order_given: false,
            offset: None,
            times_only: false,
        }
    }
}

impl Style {
    pub fn lacks_value(&self, text: &str) -> bool {
        self.missing.has(text) || is_no_value(text)
    }

    /// NaN if it is missing.
    pub fn number(&self, text: &str) -> Result<f64, Fault> {
        if self.lacks_value(text) {
            return Ok(f64::NAN);
        }
        let Some(amount) = Amount::of(text) else {
            return category::truth(text).ok_or(WORD_AMONG_NUMBERS);
        };
        let fits = |unit: &str| {
            self.unit
                .as_ref()
                .map_or(is_currency(unit), |own| own == unit)
        };
        if !amount.unit.is_none_or(fits) {
            return Err(if self.unit.is_some() {
                OTHER_UNIT
            } else {
                WORD_AMONG_NUMBERS
            });
        }
        match self.notation.read(&amount)? {
            value if !value.is_finite() => Err(NOT_FINITE),
            value if self.missing.numbers().contains(&value) => Ok(f64::NAN),
            value => Ok(value),
        }
    }

    /// The seconds since 1970, or NaN if it is missing.
    pub fn date(&self, text: &str) -> Result<f64, Fault> {
        if self.lacks_value(text) {
            return Ok(f64::NAN);
        }
        match &Moment::readings(text, self.date_order)[..] {
            [] if Moment::readings(text, None).is_empty() => Err(NO_DATE),
            [] => Err(OTHER_ORDER),
            [(_, moment), ..] if moment.has_date == self.times_only => Err(NO_DATE),
            [(_, moment), others @ ..] if others.iter().all(|(_, other)| other == moment) => {
                Ok(moment.seconds(self.offset))
            }
            _ => Err(AMBIGUOUS_DATE),
        }
    }
}
