//! CSV files, as people save them.

pub(crate) mod cell;
pub(crate) mod column;
mod format;
mod layout;
mod quotes;
mod rows;

pub use format::{CsvFormat, MAX_COLUMNS};

use crate::error::require_rows;
use crate::{Error, Float, Result};
use cell::{Evidence, Notation};
use column::{Column, Nature};
use layout::Layout;
use rows::{Row, Rows};
use std::{collections::HashMap, io::Read, path::Path};

/// The start of a file, from which its layout is told.
const HEAD_BYTES: usize = 4 << 20;

/// What a target column asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Task {
    /// One class for each row.
    Classification,
    /// A number for each row.
    Regression,
}

/// Named columns of numbers and text, with missing cells. Without a header they are `column1`,
/// `column2`, … A name that no column has may differ from one in case, spaces and underscores.
///
/// ```
/// let text = "Our survey\n\nage;town\n31,5;Pécs\nNA;Győr\n";
/// let table = mlp_data::Table::<f32>::parse(text.as_bytes())?;
/// assert_eq!(table.numbers("age")?, [Some(31.5), None]);
/// # Ok::<(), mlp_data::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Table<F> {
    pub(crate) columns: Vec<Column<F>>,
    rows: usize,
    title_rows: usize,
    empty_rows: usize,
    has_header: bool,
}

impl<F: Float> Table<F> {
    /// Reads a file in UTF-8, in one pass.
    ///
    /// # Errors
    /// It cannot be read or is not UTF-8, its rows differ in length, two columns share a name, or
    /// it has more than [`MAX_COLUMNS`]. A bad cell is an error only once its column is used.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_as(path, CsvFormat::default())
    }

    /// The same, where something about the format is known.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn read_as(path: impl AsRef<Path>, format: CsvFormat) -> Result<Self> {
        let file = std::fs::File::open(&path).map_err(Error::from);
        file.and_then(|file| Self::parse_as(file, format))
            .map_err(|error| error.in_file(path.as_ref()))
    }

    /// As [`read`](Self::read), from any source.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn parse(source: impl Read) -> Result<Self> {
        Self::parse_as(source, CsvFormat::default())
    }

    /// As [`read_as`](Self::read_as), from any source.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn parse_as(mut source: impl Read, format: CsvFormat) -> Result<Self> {
        let mut head = vec![];
        source
            .by_ref()
            .take(HEAD_BYTES as u64)
            .read_to_end(&mut head)?;
        let Layout {
            delimiter,
            ends_in_cr,
            names,
            rows_to_skip,
            has_header,
        } = Layout::of(&head, head.len() < HEAD_BYTES, &format)?;
        let mut table = Self {
            columns: names.into_iter().map(Column::new).collect(),
            rows: 0,
            empty_rows: 0,
            title_rows: rows_to_skip - usize::from(has_header),
            has_header,
        };
        let settle = |columns: &mut [Column<F>], which: std::ops::Range<usize>| {
            let file = Evidence::of_all(columns.iter().map(|column| column.evidence));
            for column in &mut columns[which] {
                let given = format
                    .decimal_comma
                    .map(|comma| Notation::Known(if comma { ',' } else { '.' }));
                column.settle(given.unwrap_or(Notation::of(column.evidence, file, delimiter)));
            }
        };

        let mut rows = Rows::new(head.chain(source), delimiter, ends_in_cr);
        let width = table.columns.len();
        for _ in 0..rows_to_skip {
            rows.next()?.as_ref().map_or(Ok(()), Row::check_quotes)?;
        }
        rows.keep_quoted_blanks = width == 1;
        while let Some(row) = rows.next()? {
            row.check_quotes()?;
            let Row {
                line, cells: row, ..
            } = row;
            check_row(row, width, delimiter.into()).map_err(|cause| Error::Line { line, cause })?;
            for (index, text) in row.iter().take(width).enumerate() {
                if table.columns[index].push(cell::tidy(text), line) {
                    settle(&mut table.columns, index..index + 1);
                }
            }
            table.rows += 1;
        }
        settle(&mut table.columns, 0..width);
        table.empty_rows = rows.empty_rows;
        Ok(table)
    }

    /// The number of rows. Empty ones do not count.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The columns' names.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// Whether a row named the columns.
    pub fn has_header(&self) -> bool {
        self.has_header
    }

    /// The rows above the header that were taken for a title.
    pub fn title_rows(&self) -> usize {
        self.title_rows
    }

    /// The rows that had delimiters and nothing else, which were skipped like empty lines.
    pub fn empty_rows(&self) -> usize {
        self.empty_rows
    }

    pub(crate) fn column(&self, name: &str) -> Result<&Column<F>> {
        let column = cell::find_by_name(&self.columns, name, |column| &column.name);
        column.ok_or_else(|| Error::missing_column(name, self.names()))
    }

    /// A column as numbers.
    ///
    /// # Errors
    /// There is no such column, or a cell is a word, is ambiguous or is too large for `F`.
    pub fn numbers(&self, name: &str) -> Result<Vec<Option<F>>> {
        Ok(self
            .column(name)?
            .numbers(None)?
            .iter()
            .map(|&value| Some(value).filter(|value| !value.is_nan()))
            .collect())
    }

    /// A column as categories: their names, and each row's index into them. Numbers are sorted by
    /// value, and before words.
    ///
    /// # Errors
    /// There is no such column, or it has more than [`MAX_CATEGORIES`](crate::MAX_CATEGORIES).
    pub fn classes(&self, name: &str) -> Result<(Vec<String>, Vec<Option<usize>>)> {
        let column = self.column(name)?;
        let (texts, codes) = column.categories()?;
        let is_numeric = column.nature() == Nature::Numbers;
        let mut names = column::in_use(&texts, codes);
        names.retain(|name| {
            !is_numeric || !cell::is_no_number(name) || name.starts_with(char::is_alphabetic)
        });
        if names.len() > crate::MAX_CATEGORIES {
            return Err(column.too_many_categories());
        }
        let value = |name: &str| {
            column
                .notation
                .read::<f64>(name)
                .ok()
                .filter(|value| !value.is_nan())
        };
        let mut sorted: Vec<_> = names
            .into_iter()
            .map(|name| (value(&name).unwrap_or(f64::INFINITY), name))
            .collect();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let names: Vec<String> = sorted.into_iter().map(|(_, name)| name).collect();
        let places: HashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
        let indices: Vec<Option<usize>> = texts
            .iter()
            .map(|text| places.get(&text[..]).copied())
            .collect();
        Ok((
            names,
            codes
                .iter()
                .map(|&code| indices.get(code as usize).copied().flatten())
                .collect(),
        ))
    }

    /// The likely task for a target. Words are classes. So are two numbers, and up to 26 whole
    /// numbers that start like codes, at −1, 0 or 1, and each have five rows on average.
    ///
    /// # Errors
    /// There is no such column, it holds identifiers or free text, or it is a column of numbers
    /// with a bad cell.
    pub fn suggest_task(&self, target: &str) -> Result<Task> {
        let column = self.column(target)?;
        match column.nature() {
            Nature::Categories => return Ok(Task::Classification),
            Nature::Unique => {
                return Err(Error::Column {
                    column: target.into(),
                    cause: "cannot be the target: nearly each row has another text".into(),
                });
            }
            Nature::Numbers => {}
        }
        let mut values: Vec<f64> = column
            .numbers(None)?
            .iter()
            .map(|value| value.widen())
            .filter(|value| !value.is_nan())
            .collect();
        let rows = values.len();
        values.sort_by(f64::total_cmp);
        values.dedup();
        let are_codes = values.iter().all(|value| value.fract() == 0.0)
            && values.first().is_some_and(|first| first.abs() <= 1.0);
        let few = column.different_numbers() == Some(2)
            || are_codes && values.len() <= 26 && 5 * values.len() <= rows;
        Ok(if few {
            Task::Classification
        } else {
            Task::Regression
        })
    }

    /// A copy of these rows, in this order.
    ///
    /// # Errors
    /// There is no such row.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        require_rows(rows, self.rows)?;
        Ok(Self {
            columns: self
                .columns
                .iter()
                .map(|column| column.select(rows))
                .collect(),
            rows: rows.len(),
            ..*self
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
        let kept: Vec<usize> = (0..self.rows).filter(|&row| present[row]).collect();
        if kept.len() < self.rows {
            // One column at a time, so that the table is never there twice.
            self.columns
                .iter_mut()
                .for_each(|column| *column = column.select(&kept));
        }
        Ok(std::mem::replace(&mut self.rows, kept.len()) - kept.len())
    }
}

fn check_row(row: &csv::StringRecord, width: usize, delimiter: char) -> Result<(), String> {
    if row.len() < width || row.iter().skip(width).any(|cell| !cell.trim().is_empty()) {
        return Err(format!(
            "the row has {} cell(s), but the table has {width} columns; a cell that holds {delimiter:?} needs quotes",
            row.len()
        ));
    }
    Ok(())
}
