//! A column with its kind, and its cells as numbers, dates or categories.

use super::cells::{Cells, Form};
use super::inference::{Kind, infer};
use super::style::Style;
use crate::cell::missing::Missing;
use crate::cell::number::{Amount, other_mark};
use crate::cell::{Fault, category};
use jiff::civil::DateTime;
use std::borrow::Cow;
use std::collections::HashMap;

/// A column of a [`Table`](crate::Table). Numbers are kept in `f64`.
///
/// ```
/// use mlp_data::{Column, Kind};
///
/// assert_eq!(Column::numbers([Some(1.5), None]).kind(), Kind::Number);
/// assert_eq!(Column::categories(["02020", "10115"]).kind(), Kind::Category);
/// assert_eq!(Column::parse(["2024-01-31", "NA"]).kind(), Kind::Date);
/// ```
#[derive(Clone, Debug)]
pub struct Column {
    pub(crate) cells: Cells,
    pub(crate) kind: Kind,
    pub(crate) style: Style,
    /// Whether the user has said what it holds, so that it is never taken for an identifier.
    pub(crate) is_declared: bool,
}

/// A cell that cannot be read.
pub struct BadCell {
    pub row: usize,
    pub fault: Fault,
}

/// A column's values as categories.
pub struct Categories {
    /// Each in its commonest spelling, sorted.
    pub names: Vec<String>,
    /// The rows that have each.
    pub counts: Vec<usize>,
    /// Each row's index into them.
    pub rows: Vec<Option<usize>>,
}

impl Column {
    /// Numbers, of which `None` and NaN are missing.
    pub fn numbers(values: impl IntoIterator<Item = impl Into<Option<f64>>>) -> Self {
        let mut cells = Cells::default();
        for value in values {
            cells.push_number(value.into().unwrap_or(f64::NAN));
        }
        Self::inferred(cells, Style::default()).declared(Kind::Number)
    }

    /// Categories, whatever they look like. Only an empty text is missing.
    pub fn categories(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut column = Self::parse(texts).declared(Kind::Category);
        column.style.missing.only_these = true;
        column
    }

    /// Dates with their times of day, of which `None` is missing.
    pub fn dates(dates: impl IntoIterator<Item = impl Into<Option<DateTime>>>) -> Self {
        let text = |date: Option<DateTime>| date.map(|date| date.to_string()).unwrap_or_default();
        Self::parse(dates.into_iter().map(|date| text(date.into()))).declared(Kind::Date)
    }

    /// Texts, which are read as the cells of a file are.
    pub fn parse(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut cells = Cells::default();
        texts.into_iter().for_each(|text| cells.push(text.as_ref()));
        Self::inferred(cells, Style::default())
    }

    /// `style` has what is known beforehand.
    pub(crate) fn inferred(cells: Cells, mut style: Style) -> Self {
        let kind = infer(&cells, &mut style);
        Self {
            cells,
            kind,
            style,
            is_declared: false,
        }
    }

    fn declared(self, kind: Kind) -> Self {
        Self {
            kind,
            is_declared: true,
            ..self
        }
    }

    /// What it holds.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.cells.len()
    }

    /// Each cell's text, as it was written.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = Cow<'_, str>> {
        (0..self.rows()).map(|row| self.cells.text(row))
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self {
            cells: self.cells.select(rows),
            style: self.style.clone(),
            ..*self
        }
    }

    /// The point or comma that parts thousands in some cell.
    pub(crate) fn thousands(&self) -> Option<char> {
        let notation = self.style.notation;
        let separator = other_mark(notation.mark()?);
        let is_parted = |form: Form| mark_of(form) == Some(separator);
        let forms = self.cells.has(is_parted).then_some(&self.cells.forms);
        let plain = forms.and_then(|forms| forms.iter().position(|&form| is_parted(form)));
        let texts = self
            .cells
            .counted_texts()
            .into_iter()
            .map(|(text, _)| text.into());
        let mut texts = plain
            .map(|row| self.cells.text(row))
            .into_iter()
            .chain(texts);
        texts.find_map(|text| notation.thousands(&Amount::of(&text)?))
    }

    /// NaN where a cell is missing.
    pub(crate) fn to_numbers(&self, style: &Style) -> Result<Cow<'_, [f64]>, BadCell> {
        self.read_numbers(style, Err)
    }

    /// NaN for all else, and nothing at all unless it is a column of numbers.
    pub(crate) fn numbers_among_words(&self) -> Cow<'_, [f64]> {
        let is_wanted = self.kind == Kind::Number;
        let numbers = is_wanted.then(|| self.read_numbers(&self.style, |_| Ok(f64::NAN)).ok());
        numbers.flatten().unwrap_or_default()
    }

    fn read_numbers(
        &self,
        style: &Style,
        on_fault: impl Fn(BadCell) -> Result<f64, BadCell>,
    ) -> Result<Cow<'_, [f64]>, BadCell> {
        let Cells {
            values,
            forms,
            texts,
        } = &self.cells;
        let markers = style.missing.numbers();
        let mark = style.notation.mark();
        let is_as_stored =
            |form: Form| form != Form::Text && mark_of(form).is_none_or(|own| Some(own) == mark);
        if markers.is_empty() && !self.cells.has(|form| !is_as_stored(form)) {
            return Ok(values.into());
        }
        // Each text is read once.
        let mut known = vec![None; texts.len()];
        let read = |row: usize| {
            let value = values[row];
            let number = match forms[row] {
                Form::Text => *known[value as usize]
                    .get_or_insert_with(|| style.number(&texts[value as usize])),
                form if !is_as_stored(form) => style.number(&self.cells.text(row)),
                _ if markers.contains(&value) => Ok(f64::NAN),
                _ => Ok(value),
            };
            number.or_else(|fault| on_fault(BadCell { row, fault }))
        };
        (0..self.rows()).map(read).collect()
    }

    /// The seconds since 1970, and NaN where a cell is missing.
    pub(crate) fn to_seconds(&self, style: &Style) -> Result<Vec<f64>, BadCell> {
        let distinct = self.cells.distinct();
        let seconds = Vec::from_iter(distinct.texts.iter().map(|text| style.date(text)));
        let read =
            |(row, &index): (usize, &usize)| seconds[index].map_err(|fault| BadCell { row, fault });
        distinct.rows.iter().enumerate().map(read).collect()
    }

    pub(crate) fn to_categories(&self, missing: &Missing) -> Categories {
        let distinct = self.cells.distinct();
        let key = |text: &Cow<'_, str>| (!missing.has(text)).then(|| category::key(text));
        let keys = Vec::from_iter(distinct.texts.iter().map(key));
        let mut commonest: HashMap<&str, (usize, &str)> = HashMap::new();
        for ((key, text), &count) in keys.iter().zip(&distinct.texts).zip(&distinct.counts) {
            if let Some(key) = key {
                let best = commonest.entry(key).or_default();
                *best = (count, &**text).max(*best);
            }
        }
        let named = commonest
            .into_iter()
            .map(|(key, (_, text))| (category::name(text).into_owned(), key));
        let mut named: Vec<(String, &str)> = named.collect();
        named.sort_unstable();

        let by_key: HashMap<&str, usize> = named.iter().map(|(_, key)| *key).zip(0..).collect();
        let by_text = Vec::from_iter(keys.iter().map(|key| Some(by_key[key.as_deref()?])));
        let rows = Vec::from_iter(distinct.rows.iter().map(|&text| by_text[text]));
        let mut counts = vec![0; named.len()];
        rows.iter().flatten().for_each(|&index| counts[index] += 1);
        Categories {
            names: named.into_iter().map(|(name, _)| name).collect(),
            counts,
            rows,
        }
    }
}

fn mark_of(form: Form) -> Option<char> {
    match form {
        Form::Point(_) => Some('.'),
        Form::Comma(_) => Some(','),
        _ => None,
    }
}
