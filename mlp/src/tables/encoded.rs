//! A table as the numbers that an estimator is fitted on.

use super::settings::{HoldOut, TableFit};
use crate::error::{Error, Result};
use crate::float::Float;
use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use mlp_data::{Encoder, Kind, Table, Task};
use ndarray::Array2;

/// With more categories, the estimator gets their codes, and makes their features itself.
const ONE_HOT_CATEGORIES: usize = 12;
/// Targets that lie this many times their range from 0 would lose digits in `f32`.
const FAR_FROM_ZERO: f64 = 100.0;

/// A table that is ready to be fitted, and no longer needs the [`Table`] itself.
#[derive(Clone, Debug)]
pub struct Encoded<'a> {
    pub(super) fit: TableFit<'a>,
    pub(super) encoder: Encoder,
    pub(super) target: String,
    pub(super) inputs: Array2<f32>,
    pub(super) truth: Truth,
    pub(super) groups: Option<Vec<usize>>,
    /// Under [`HoldOut::Latest`], each row's time.
    pub(super) times: Option<Vec<f64>>,
    rows_without_target: usize,
}

/// The target column.
#[derive(Clone, Debug)]
pub enum Truth {
    Classes {
        names: Vec<String>,
        rows: Vec<usize>,
    },
    /// One column, less the origin.
    Values { origin: f64, rows: Array2<f32> },
}

impl<'a> TableFit<'a> {
    /// The first half of [`fit`](Self::fit), after which you can see what became of each column.
    ///
    /// # Errors
    /// A column is not there or has a bad cell, or none is left as an input.
    pub fn encode<F: Float>(self, table: &Table<F>, target: &str) -> Result<Encoded<'a>> {
        let task = self.task.map_or_else(|| table.suggest_task(target), Ok)?;
        let (truth, kept) = truth_of(table, target, task)?;
        let rows_without_target = table.rows() - kept.len();
        let table = if rows_without_target == 0 {
            Cow::Borrowed(table)
        } else {
            Cow::Owned(table.select(&kept)?)
        };

        let mut columns = self
            .columns
            .clone()
            .one_hot_up_to(ONE_HOT_CATEGORIES)
            .drop(target);
        let mut groups = None;
        let mut times = None;
        match &self.hold_out {
            HoldOut::Random => {}
            HoldOut::Groups(column) => {
                groups = Some(table.groups(column)?);
                columns = columns.drop(column);
            }
            HoldOut::Latest(column) => times = Some(times_of(&table, column.as_deref())?),
        }
        let encoder = columns.fit(&table)?;
        let inputs = encoder.encode_as(&table)?;
        Ok(Encoded {
            fit: self,
            encoder,
            target: target.into(),
            inputs,
            truth,
            groups,
            times,
            rows_without_target,
        })
    }
}

impl Encoded<'_> {
    /// What became of each column.
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// The names of the classes, or `None` for a regression.
    pub fn classes(&self) -> Option<&[String]> {
        match &self.truth {
            Truth::Classes { names, .. } => Some(names),
            Truth::Values { .. } => None,
        }
    }

    /// The rows that are left out for that reason.
    pub fn rows_without_target(&self) -> usize {
        self.rows_without_target
    }
}

/// The targets that are there, and their rows.
fn truth_of<F: Float>(table: &Table<F>, target: &str, task: Task) -> Result<(Truth, Vec<usize>)> {
    fn present<T>(cells: Vec<Option<T>>) -> (Vec<usize>, Vec<T>) {
        cells
            .into_iter()
            .enumerate()
            .filter_map(|(row, cell)| Some((row, cell?)))
            .unzip()
    }
    if task == Task::Classification {
        let (names, cells) = table.classes(target)?;
        let (kept, rows) = present(cells);
        return Ok((Truth::Classes { names, rows }, kept));
    }
    // For the message, if one is too large.
    table.numbers_as::<f32>(target)?;
    let (kept, values) = present(table.numbers_as::<f64>(target)?);
    let lowest = values.iter().copied().fold(f64::MAX, f64::min);
    let highest = values.iter().copied().fold(lowest, f64::max);
    let origin = if lowest.abs() > FAR_FROM_ZERO * (highest - lowest) {
        lowest
    } else {
        0.0
    };
    let rows = Array2::from_shape_fn((values.len(), 1), |(row, _)| (values[row] - origin) as f32);
    Ok((Truth::Values { origin, rows }, kept))
}

/// A row without a time counts as early.
fn times_of<F: Float>(table: &Table<F>, column: Option<&str>) -> Result<Vec<f64>> {
    let Some(column) = column else {
        return Ok((0..table.rows()).map(|row| row as f64).collect());
    };
    let times = match table.column(column)?.kind() {
        Kind::Number => table.numbers_as::<f64>(column)?,
        Kind::Date => {
            let start = mlp_data::jiff::civil::DateTime::default();
            let dates = table.dates(column)?.into_iter();
            dates
                .map(|date| Some(date?.duration_since(start).as_secs_f64()))
                .collect()
        }
        _ => {
            return Err(Error::Usage(
                "the column that tells the latest rows must hold dates or numbers",
            ));
        }
    };
    Ok(times
        .into_iter()
        .map(|time| time.unwrap_or(f64::MIN))
        .collect())
}
