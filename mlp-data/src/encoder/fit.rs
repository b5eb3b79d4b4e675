//! Choosing each column's treatment.

use super::calendar::Cycle;
use super::fitted::Encoder;
use super::identifier::is_identifier;
use super::note::{ColumnNote, Memory};
use super::treatment::Treatment;
use crate::column::{Categories, FEW, Kind};
use crate::names;
use crate::table::Table;
use crate::{Error, Float, Result};
use std::cmp::Reverse;
use std::collections::HashMap;

/// The most categories that a column may have.
pub const MAX_CATEGORIES: usize = 2_000_000;
/// By default, the most that each get a feature.
const ONE_HOT_LIMIT: usize = 1000;
/// The rounding to `f32` that is borne, as a share of a column's spread.
const BORNE_ROUNDING: f64 = 1e-4;

/// Choices about columns, before an [`Encoder`] is fitted.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct EncoderBuilder {
    /// `None` drops a column.
    choices: Vec<(String, Option<Kind>)>,
    one_hot_limit: Option<usize>,
}

impl Encoder {
    /// Choices to make before fitting. At least, drop the target.
    pub fn builder() -> EncoderBuilder {
        EncoderBuilder::default()
    }
}

impl EncoderBuilder {
    /// Leaves a column out, such as the target.
    pub fn drop(self, column: &str) -> Self {
        self.choose(column, None)
    }

    /// Treats a column as categories, also if they look like numbers, dates or identifiers.
    pub fn categorical(self, column: &str) -> Self {
        self.choose(column, Some(Kind::Category))
    }

    /// Treats a column as numbers, also if they look like identifiers.
    pub fn numeric(self, column: &str) -> Self {
        self.choose(column, Some(Kind::Number))
    }

    /// Treats a column as dates, also if they look like numbers, as `20240131` does.
    pub fn date(self, column: &str) -> Self {
        self.choose(column, Some(Kind::Date))
    }

    /// A column with more categories than this becomes one feature of [codes](Treatment::Code), and
    /// not one for each; 1,000 by default. With 0, each is ready for an embedding.
    pub fn one_hot_up_to(self, categories: usize) -> Self {
        Self {
            one_hot_limit: Some(categories),
            ..self
        }
    }

    fn choose(mut self, column: &str, kind: Option<Kind>) -> Self {
        self.choices.push((column.into(), kind));
        self
    }

    /// Learns each column's treatment.
    ///
    /// # Errors
    /// A chosen column is not there; a column of numbers or dates has a bad cell; no column is
    /// left; or the table is past [`MAX_CATEGORIES`] or [`MAX_FEATURES`](crate::MAX_FEATURES).
    pub fn fit<F: Float>(&self, table: &Table<F>) -> Result<Encoder> {
        let choices = self
            .choices
            .iter()
            .map(|(name, kind)| Ok((table.index(name)?, *kind)));
        let choices: HashMap<usize, Option<Kind>> = choices.collect::<Result<_>>()?;
        if table.rows() == 0 {
            return Err(Error::Table("the table has no rows".into()));
        }
        let mut notes = Vec::new();
        let mut identifiers = Vec::new();
        for (index, (name, column)) in table.names().zip(&table.columns).enumerate() {
            let is_chosen = column.is_declared || choices.contains_key(&index);
            let mut memory = Memory::of(&column.style);
            let treatment = match choices.get(&index).copied().unwrap_or(Some(column.kind)) {
                None => Treatment::Dropped,
                Some(Kind::Text) => Treatment::Identifier,
                Some(Kind::Category) => self.fit_categories(
                    name,
                    column.to_categories(&column.style.missing),
                    is_chosen,
                )?,
                Some(Kind::Date) => {
                    fit_dates(table.seconds_at(index, &column.style)?, memory.times_only)
                }
                Some(Kind::Number) => {
                    let values = table.numbers_at::<F>(index, &column.style)?;
                    let has_name = !table.has_header() || name != names::by_position(index);
                    if !is_chosen && is_identifier(has_name.then_some(name), index == 0, &values) {
                        identifiers.push(index);
                    }
                    fit_numbers(values.into_owned(), column.thousands(), &mut memory.origin)
                }
            };
            notes.push(ColumnNote {
                name: name.into(),
                treatment,
                memory,
            });
        }

        // A lone column that counts up is an input, as in y = f(x).
        if notes
            .iter()
            .filter(|note| note.treatment.width() > 0)
            .count()
            > 1
        {
            identifiers
                .iter()
                .for_each(|&index| notes[index].treatment = Treatment::Identifier);
        }
        Encoder::new(notes).map_err(Error::Table)
    }

    fn fit_categories(
        &self,
        column: &str,
        categories: Categories,
        is_chosen: bool,
    ) -> Result<Treatment> {
        let Categories {
            names,
            counts,
            rows,
        } = categories;
        let present: usize = counts.iter().sum();
        let missing = rows.len() - present;
        if names.len() > MAX_CATEGORIES {
            let cause = format!(
                "has more than {MAX_CATEGORIES} categories, which is the limit; drop it, or merge its rare ones"
            );
            return Err(Error::column(column, cause));
        }
        if names.len() + usize::from(missing > 0) < 2 {
            return Ok(Treatment::Constant);
        }
        // A feature for each ticket would only be noise.
        let are_rare = !is_chosen && names.len() > FEW && 2 * names.len() > present;
        if names.len() <= self.one_hot_limit.unwrap_or(ONE_HOT_LIMIT) && !are_rare {
            return Ok(Treatment::Category { names, missing });
        }
        let mut counted = Vec::from_iter(names.into_iter().zip(counts));
        counted.sort_by_key(|&(_, count)| Reverse(count));
        let names = counted.into_iter().map(|(name, _)| name).collect();
        Ok(Treatment::Code { names, missing })
    }
}

/// Drops the missing values. Gives the median of the others, and the number of the missing ones,
/// unless the column is constant.
fn median_and_missing(values: &mut Vec<f64>) -> Option<(f64, usize)> {
    let rows = values.len();
    values.retain(|value| !value.is_nan());
    let first = *values.first()?;
    let missing = rows - values.len();
    if missing == 0 && values.iter().all(|&value| value == first) {
        return None;
    }
    let count = values.len();
    let (below, &mut upper, _) = values.select_nth_unstable_by(count / 2, f64::total_cmp);
    let lower = match count % 2 {
        0 => below.iter().copied().fold(f64::MIN, f64::max),
        _ => upper,
    };
    Some((lower.midpoint(upper), missing))
}

fn fit_numbers(mut values: Vec<f64>, thousands: Option<char>, origin: &mut f64) -> Treatment {
    let Some((fill, missing)) = median_and_missing(&mut values) else {
        return Treatment::Constant;
    };
    // The spread is small if most values, and some that differ, lie close to the median.
    let rounding = fill.abs() * f64::from(f32::EPSILON) / 2.0;
    let near = || {
        values
            .iter()
            .filter(|&&value| BORNE_ROUNDING * (value - fill).abs() < rounding)
    };
    let loses_digits = |&value: &f64| value != fill && f64::from(value as f32) != value;
    if 2 * near().count() >= values.len() && near().any(loses_digits) {
        *origin = fill;
    }
    Treatment::Number {
        fill,
        thousands,
        missing,
    }
}

fn fit_dates(mut seconds: Vec<f64>, times_only: bool) -> Treatment {
    match median_and_missing(&mut seconds) {
        Some((fill, missing)) => Treatment::Date {
            fill,
            cycles: Cycle::all_in(&seconds, times_only),
            missing,
        },
        None => Treatment::Constant,
    }
}
