//! All that an encoder knows of one column.

use super::treatment::Treatment;
use crate::cell::date::DateOrder;
use crate::cell::missing::Missing;
use crate::column::Style;
use serde::{Deserialize, Serialize};
use std::fmt;

/// A column, and what becomes of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ColumnNote {
    /// Its name.
    pub name: String,
    /// Its treatment.
    pub treatment: Treatment,
    #[serde(skip)]
    pub(super) memory: Memory,
}

/// How the column was written when the encoder was fitted. It is stored, so its fields stay as they
/// are. The default is what holds for an encoder of format 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Memory {
    pub missing: Missing,
    pub decimal: Option<char>,
    pub unit: Option<String>,
    /// What is taken off each number, so that `f32` keeps its digits.
    pub origin: f64,
    pub date_order: Option<DateOrder>,
    pub offset: Option<i32>,
    pub times_only: bool,
    /// Whether a category also matches another spelling of its value, as `True` does `1`.
    pub matches_values: bool,
}

impl Default for Memory {
    fn default() -> Self {
        Self {
            decimal: Some('.'),
            matches_values: false,
            ..Self::of(&Style::default())
        }
    }
}

impl Memory {
    pub fn of(style: &Style) -> Self {
        Self {
            missing: style.missing.clone(),
            decimal: style.notation.mark(),
            unit: style.unit.clone(),
            origin: 0.0,
            date_order: style.date_order,
            offset: style.offset,
            times_only: style.times_only,
            matches_values: true,
        }
    }
}

impl ColumnNote {
    /// What is taken off each number of the column: 0, unless `f32` would lose their differences,
    /// as it would those of Unix times.
    pub fn origin(&self) -> f64 {
        self.memory.origin
    }

    /// How to read new cells, of which `own` is what their file shows or the user has said.
    pub(super) fn style_for(&self, own: &Style) -> Style {
        let memory = &self.memory;
        let thousands = match self.treatment {
            Treatment::Number { thousands, .. } => thousands,
            _ => None,
        };
        let given_order = own.date_order.filter(|_| own.is_order_given);
        Style {
            missing: Missing {
                words: [&memory.missing.words[..], &own.missing.words].concat(),
                only_these: memory.missing.only_these,
            },
            notation: own.notation.beside(memory.decimal, thousands),
            unit: memory.unit.clone(),
            date_order: given_order.or(memory.date_order).or(own.date_order),
            is_order_given: own.is_order_given,
            offset: memory.offset,
            times_only: memory.times_only,
        }
    }
}

impl fmt::Display for ColumnNote {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.name, self.treatment)
    }
}
