//! A column as what is to be predicted.

use super::columns::Table;
use crate::column::{Categories, Kind};
use crate::{Error, Float, Result};

/// The most classes that a target may have.
pub const MAX_CLASSES: usize = 1000;
/// The most whole numbers that are taken for classes: one for each letter.
const MAX_CODES: usize = 26;

/// What a target column asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Task {
    /// One class for each row.
    Classification,
    /// A number for each row.
    Regression,
}

impl<F: Float> Table<F> {
    /// A column as classes: their names, and each row's index into them. Numbers are sorted by
    /// value, and before words.
    ///
    /// # Errors
    /// There is no such column, or it has more than [`MAX_CLASSES`].
    pub fn classes(&self, name: &str) -> Result<(Vec<String>, Vec<Option<usize>>)> {
        let column = self.column(name)?;
        let Categories { names, rows, .. } = column.to_categories(&column.style.missing);
        // Among numbers a dash is no class, but `None` may be one.
        let is_class = |name: &str| {
            column.kind != Kind::Number
                || !column.style.lacks_value(name)
                || name.starts_with(char::is_alphabetic)
        };
        let mut order = Vec::from_iter((0..names.len()).filter(|&index| is_class(&names[index])));
        if order.len() > MAX_CLASSES {
            let cause = format!(
                "has more than {MAX_CLASSES} classes, which is the limit; merge its rare ones"
            );
            return Err(Error::column(name, cause));
        }
        let value = |index: usize| {
            let name = &names[index];
            let value = column
                .style
                .number(name)
                .ok()
                .filter(|_| !name.starts_with(char::is_alphabetic));
            value
                .filter(|value| !value.is_nan())
                .unwrap_or(f64::INFINITY)
        };
        order.sort_by(|&first, &second| value(first).total_cmp(&value(second)));

        let mut classes = vec![None; names.len()];
        for (class, &index) in order.iter().enumerate() {
            classes[index] = Some(class);
        }
        let rows = rows.iter().map(|&index| classes[index?]).collect();
        Ok((
            order.iter().map(|&index| names[index].clone()).collect(),
            rows,
        ))
    }

    /// The likely task for a target. Words are classes. So are two numbers, and up to 26 whole
    /// numbers that start like codes, at −1, 0 or 1, lie close together, and each have five rows on
    /// average.
    ///
    /// # Errors
    /// There is no such column, it holds dates, identifiers or free text, or it is a column of
    /// numbers with a bad cell.
    pub fn suggest_task(&self, target: &str) -> Result<Task> {
        let index = self.index(target)?;
        let refuse = |why: &str| {
            Err(Error::column(
                target,
                format!("cannot be the target: {why}"),
            ))
        };
        match self.columns[index].kind {
            Kind::Category => return Ok(Task::Classification),
            Kind::Text => return refuse("nearly each row has another text"),
            Kind::Date => return refuse("it holds dates; give the days from one of them instead"),
            Kind::Number => {}
        }
        let mut values = self
            .numbers_at::<F>(index, &self.columns[index].style)?
            .into_owned();
        values.retain(|value| !value.is_nan());
        let rows = values.len();
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        let are_codes = match values[..] {
            [_, _] => true,
            [] => false,
            [first, ..] => {
                values.len() <= MAX_CODES.min(rows / 5)
                    && values.iter().all(|value| value.fract() == 0.0)
                    && first.abs() <= 1.0
                    && values[values.len() - 1] - first < 3.0 * values.len() as f64
            }
        };
        Ok(if are_codes {
            Task::Classification
        } else {
            Task::Regression
        })
    }

    /// Removes the rows that have no target for this task, and returns their number.
    ///
    /// # Errors
    /// As [`classes`](Self::classes) or [`numbers`](Self::numbers).
    pub fn drop_rows_without(&mut self, target: &str, task: Task) -> Result<usize> {
        let present: Vec<bool> = match task {
            Task::Classification => self
                .classes(target)?
                .1
                .iter()
                .map(Option::is_some)
                .collect(),
            Task::Regression => self.numbers(target)?.iter().map(Option::is_some).collect(),
        };
        let kept = Vec::from_iter((0..self.rows()).filter(|&row| present[row]));
        if kept.len() < present.len() {
            self.keep(&kept);
        }
        Ok(present.len() - kept.len())
    }
}
