//! The table, and its columns by name.

use crate::cell::Fault;
use crate::cell::date::clock_at;
use crate::column::{BadCell, Column, Style};
use crate::error::require_rows;
use crate::names::Names;
use crate::{Error, Float, Result};
use jiff::civil::DateTime;
use std::borrow::Cow;
use std::marker::PhantomData;

/// The most columns that a table may have.
pub const MAX_COLUMNS: usize = 10_000;

const TOO_LARGE: Fault = Fault {
    cause: "is not a finite number in f32",
    option: None,
};

/// Named columns of numbers, dates and text, with missing cells. Without a header they are
/// `column1`, `column2`, … A name that no column has may differ from one in case, spaces and
/// underscores.
///
/// Numbers are kept in `f64`. `F` is the type in which they are handed out.
///
/// ```
/// use mlp_data::{Column, Table};
///
/// let text = "Our survey\n\nage;town\n31,5;Pécs\nNA;Győr\n";
/// let mut table = Table::<f64>::parse(text.as_bytes())?;
/// let ages = table.numbers("age")?;
/// assert_eq!(ages, [Some(31.5), None]);
///
/// table.set_column("months", Column::numbers(ages.iter().map(|age| age.map(|it| 12.0 * it))))?;
/// assert!(table.names().eq(["age", "town", "months"]));
/// # Ok::<(), mlp_data::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Table<F = f64> {
    pub(crate) names: Names,
    pub(crate) columns: Vec<Column>,
    /// The line of the file on which each row starts.
    pub(crate) lines: Vec<u64>,
    pub(crate) source: Source,
    pub(crate) float: PhantomData<F>,
}

/// What is known of the file that a table came from.
#[derive(Clone, Debug, Default)]
pub struct Source {
    pub has_header: bool,
    /// Whether the user said that there is none.
    pub is_header_denied: bool,
    pub title_rows: usize,
    pub empty_rows: usize,
    pub total_lines: Vec<u64>,
}

impl<F: Float> Table<F> {
    /// A table of these columns. Where an error names a line, that is the row, counted from 1.
    ///
    /// ```
    /// use mlp_data::{Column, Table};
    ///
    /// let table: Table = Table::from_columns([
    ///     ("size", Column::numbers([1.5, 2.0])),
    ///     ("colour", Column::categories(["red", "blue"])),
    /// ])?;
    /// assert_eq!(table.rows(), 2);
    /// # Ok::<(), mlp_data::Error>(())
    /// ```
    ///
    /// # Errors
    /// Two share a name, their lengths differ, or there are more than [`MAX_COLUMNS`].
    pub fn from_columns(
        columns: impl IntoIterator<Item = (impl AsRef<str>, Column)>,
    ) -> Result<Self> {
        let mut table = Self {
            names: Names::default(),
            columns: Vec::new(),
            lines: Vec::new(),
            source: Source {
                has_header: true,
                ..Source::default()
            },
            float: PhantomData,
        };
        for (name, column) in columns {
            let name = name.as_ref();
            if table.names.find_exactly(name).is_some() {
                return Err(Error::column(name, "is there twice"));
            }
            table.set_column(name, column)?;
        }
        Ok(table)
    }

    /// Replaces the column with exactly this name, or else adds one.
    ///
    /// # Errors
    /// It has another number of rows than the others, or there would be more than [`MAX_COLUMNS`].
    pub fn set_column(&mut self, name: &str, column: Column) -> Result<()> {
        if self.columns.is_empty() {
            self.lines = (1..=column.rows() as u64).collect();
        }
        if column.rows() != self.rows() {
            let cause = format!("must have {} rows, got {}", self.rows(), column.rows());
            return Err(Error::column(name, cause));
        }
        match self.names.find_exactly(name) {
            Some(index) => self.columns[index] = column,
            None if self.columns.len() == MAX_COLUMNS => {
                return Err(Error::column(
                    name,
                    format!("is past the limit of {MAX_COLUMNS} columns"),
                ));
            }
            None => {
                self.names.push(name.trim());
                self.columns.push(column);
            }
        }
        Ok(())
    }

    /// The number of rows. Empty ones do not count.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// The columns' names.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.list().iter().map(String::as_str)
    }

    /// Whether a row named the columns.
    pub fn has_header(&self) -> bool {
        self.source.has_header
    }

    /// The rows above the header that were taken for a title.
    pub fn title_rows(&self) -> usize {
        self.source.title_rows
    }

    /// The rows that had delimiters and nothing else, which were skipped like empty lines.
    pub fn empty_rows(&self) -> usize {
        self.source.empty_rows
    }

    /// The lines that were left out because they hold the totals or the means of other rows.
    pub fn total_lines(&self) -> &[u64] {
        &self.source.total_lines
    }

    /// The column of this name.
    ///
    /// # Errors
    /// There is none.
    pub fn column(&self, name: &str) -> Result<&Column> {
        Ok(&self.columns[self.index(name)?])
    }

    pub(crate) fn index(&self, name: &str) -> Result<usize> {
        self.names
            .find(name)
            .ok_or_else(|| Error::missing_column(name, self.names()))
    }

    /// A column as numbers.
    ///
    /// # Errors
    /// There is no such column, or a cell is a word, is ambiguous or is too large for `F`.
    pub fn numbers(&self, name: &str) -> Result<Vec<Option<F>>> {
        self.numbers_as(name)
    }

    /// The same in any type.
    ///
    /// # Errors
    /// As [`numbers`](Self::numbers).
    pub fn numbers_as<G: Float>(&self, name: &str) -> Result<Vec<Option<G>>> {
        let index = self.index(name)?;
        let values = self.numbers_at::<G>(index, &self.columns[index].style)?;
        Ok(values
            .iter()
            .map(|&value| (!value.is_nan()).then(|| G::of(value)))
            .collect())
    }

    /// A column as dates with their times. A time without a date is on 1 January 1970.
    ///
    /// # Errors
    /// There is no such column, or a cell is no date or is ambiguous.
    pub fn dates(&self, name: &str) -> Result<Vec<Option<DateTime>>> {
        let index = self.index(name)?;
        let seconds = self.seconds_at(index, &self.columns[index].style)?;
        Ok(seconds
            .iter()
            .map(|&seconds| (!seconds.is_nan()).then(|| clock_at(seconds)))
            .collect())
    }

    /// A copy of these rows, in this order.
    ///
    /// # Errors
    /// There is no such row.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        require_rows(rows, self.rows())?;
        Ok(Self {
            names: self.names.clone(),
            columns: self
                .columns
                .iter()
                .map(|column| column.select(rows))
                .collect(),
            lines: rows.iter().map(|&row| self.lines[row]).collect(),
            source: self.source.clone(),
            float: PhantomData,
        })
    }

    /// For each row, a number that it shares with the rows that have the same value in this column.
    /// Missing cells share one too.
    ///
    /// # Errors
    /// There is no such column.
    pub fn groups(&self, name: &str) -> Result<Vec<usize>> {
        let column = self.column(name)?;
        let categories = column.to_categories(&column.style.missing);
        Ok(categories
            .rows
            .iter()
            .map(|index| index.unwrap_or(categories.names.len()))
            .collect())
    }

    /// One column at a time, so that the table is never there twice.
    pub(crate) fn keep(&mut self, rows: &[usize]) {
        self.columns
            .iter_mut()
            .for_each(|column| *column = column.select(rows));
        self.lines = rows.iter().map(|&row| self.lines[row]).collect();
    }

    /// Each fits `G`, and is NaN where the cell is missing.
    pub(crate) fn numbers_at<G: Float>(
        &self,
        index: usize,
        style: &Style,
    ) -> Result<Cow<'_, [f64]>> {
        let values = self.columns[index]
            .to_numbers(style)
            .map_err(|cell| self.error_at(index, cell))?;
        match values.iter().position(|&value| G::of(value).is_infinite()) {
            Some(row) => Err(self.error_at(
                index,
                BadCell {
                    row,
                    fault: TOO_LARGE,
                },
            )),
            None => Ok(values),
        }
    }

    pub(crate) fn seconds_at(&self, index: usize, style: &Style) -> Result<Vec<f64>> {
        self.columns[index]
            .to_seconds(style)
            .map_err(|cell| self.error_at(index, cell))
    }

    fn error_at(&self, index: usize, BadCell { row, fault }: BadCell) -> Error {
        Error::Cell {
            line: self.lines[row],
            column: self.names.list()[index].clone(),
            text: self.columns[index]
                .cells
                .text(row)
                .chars()
                .take(60)
                .collect(),
            cause: fault.cause,
            option: fault.option,
        }
    }
}
