//! Applying an encoder to a table, or to one row of named fields.

use super::fitted::{Encoder, Input};
use super::treatment::Treatment;
use crate::cell::notation::Notation;
use crate::column::Style;
use crate::names::{Names, by_position};
use crate::table::Table;
use crate::{Error, Float, Result, memory};
use ndarray::Array2;
use std::borrow::Cow;
use std::collections::BTreeSet;

/// The most cells that the matrix may have: 8 GiB of `f32`.
const MAX_CELLS: u64 = 1 << 31;
/// The rows that get all of their features while they are in the cache.
const BLOCK_ROWS: usize = 128;

impl Input<'_> {
    /// The category's index, or `None` if it is unseen.
    fn index_of(&self, text: &str, style: &Style) -> Option<usize> {
        if style.missing.has(text) {
            self.note.treatment.index_of_missing()
        } else {
            self.lookup.find(text)
        }
    }

    /// What [`Treatment::put`] takes, for each row of a table's column.
    fn values<'a, G: Float, F: Float>(
        &self,
        table: &'a Table<F>,
        index: usize,
    ) -> Result<Cow<'a, [f64]>> {
        let column = &table.columns[index];
        let style = self.note.style_for(&column.style);
        match self.note.treatment {
            Treatment::Number { .. } => table.numbers_at::<G>(index, &style),
            Treatment::Date { .. } => Ok(table.seconds_at(index, &style)?.into()),
            _ => {
                let distinct = column.cells.distinct();
                let indices =
                    Vec::from_iter(distinct.texts.iter().map(|it| self.index_of(it, &style)));
                Ok(distinct
                    .rows
                    .iter()
                    .map(|&text| as_value(indices[text]))
                    .collect())
            }
        }
    }
}

fn as_value(index: Option<usize>) -> f64 {
    index.map_or(f64::NAN, |index| index as f64)
}

impl Encoder {
    /// A row of features for each row. The table's columns may be in any order, and others are
    /// ignored. Without a header, they must be those that it was fitted on, or just its inputs.
    ///
    /// # Errors
    /// A column is missing, a column of numbers or dates has a bad cell, or the result would have
    /// over 2³¹ cells or not fit the memory.
    pub fn encode<F: Float>(&self, table: &Table<F>) -> Result<Array2<F>> {
        self.encode_as(table)
    }

    /// The same in any type.
    ///
    /// # Errors
    /// As [`encode`](Self::encode).
    pub fn encode_as<G: Float, F: Float>(&self, table: &Table<F>) -> Result<Array2<G>> {
        let located = self.locate(table)?;
        let mut matrix = self.zeros(table.rows())?;
        let values = located
            .iter()
            .map(|(input, index)| input.values::<G, F>(table, *index));
        let values = values.collect::<Result<Vec<_>>>()?;

        let width = matrix.ncols();
        let blocks = matrix
            .as_slice_mut()
            .expect("it is new")
            .chunks_mut(BLOCK_ROWS * width);
        for (block, first_row) in blocks.zip((0..).step_by(BLOCK_ROWS)) {
            let mut start = 0;
            for ((Input { note, .. }, _), values) in located.iter().zip(&values) {
                for (row, &value) in block.chunks_exact_mut(width).zip(&values[first_row..]) {
                    note.treatment.put(value, note.origin(), &mut row[start..]);
                }
                start += note.treatment.width();
            }
        }
        Ok(matrix)
    }

    /// The categories in a table that were not there when the encoder was fitted, each after its
    /// column's name.
    ///
    /// # Errors
    /// A column is missing.
    pub fn unseen<F: Float>(&self, table: &Table<F>) -> Result<Vec<(String, String)>> {
        let mut unseen = BTreeSet::new();
        let mut has_categories = self
            .inputs()
            .filter(|it| it.note.treatment.categories().is_some());
        let by_position = self.positions_in(table)?;
        has_categories.try_for_each(|input| {
            let column = &table.columns[index_in(table, &input, by_position.as_deref())?];
            let names = column
                .to_categories(&input.note.style_for(&column.style).missing)
                .names;
            let new = names
                .into_iter()
                .filter(|name| input.lookup.find(name).is_none());
            unseen.extend(new.map(|name| (input.note.name.clone(), name)));
            Ok::<(), Error>(())
        })?;
        Ok(unseen.into_iter().collect())
    }

    /// One row of features from named fields, in any order. Others are ignored, and an empty value
    /// is missing.
    ///
    /// # Errors
    /// A column has no field, or a number or a date is bad.
    pub fn encode_row<F: Float>(
        &self,
        fields: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Array2<F>> {
        self.encode_row_reporting(fields, |_, _| {})
    }

    /// The same, and calls `on_unseen` with the column's name and the value of each unseen
    /// category.
    ///
    /// # Errors
    /// As [`encode_row`](Self::encode_row).
    pub fn encode_row_reporting<F: Float>(
        &self,
        fields: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
        mut on_unseen: impl FnMut(&str, &str),
    ) -> Result<Array2<F>> {
        let (names, texts): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
        let names = Names::from_iter(names);
        let mut matrix = self.zeros::<F>(1)?;
        let mut features = matrix.as_slice_mut().expect("it is new");
        for input in self.inputs() {
            let note = input.note;
            let missing =
                || Error::missing_column(&note.name, names.list().iter().map(String::as_str));
            let text = texts[names.find(&note.name).ok_or_else(missing)?]
                .as_ref()
                .trim();
            let bad =
                |cause: &str| Error::column(&note.name, format!("has {text:?}, which {cause}"));
            // Programs write decimal points.
            let notation = if text.contains('.') {
                Notation::Likely('.')
            } else {
                Notation::Open
            };
            let style = note.style_for(&Style {
                notation,
                ..Style::default()
            });
            let value = match note.treatment {
                Treatment::Number { .. } => style.number(text).map_err(|fault| bad(fault.cause))?,
                Treatment::Date { .. } => style.date(text).map_err(|fault| bad(fault.cause))?,
                _ => as_value(input.index_of(text, &style)),
            };
            if F::of(value).is_infinite() {
                return Err(bad("is not a finite number in f32"));
            }
            if note.treatment.categories().is_some() && value.is_nan() && !style.missing.has(text) {
                on_unseen(&note.name, text);
            }
            note.treatment.put(value, note.origin(), features);
            features = &mut features[note.treatment.width()..];
        }
        Ok(matrix)
    }

    /// Each input, with the index of its column in the table.
    fn locate<F: Float>(&self, table: &Table<F>) -> Result<Vec<(Input<'_>, usize)>> {
        let by_position = self.positions_in(table)?;
        let locate =
            |input| index_in(table, &input, by_position.as_deref()).map(|index| (input, index));
        self.inputs().map(locate).collect()
    }

    /// For a table without a header, where each of the encoder's columns stands. Its width must
    /// leave no doubt about that.
    fn positions_in<F: Float>(&self, table: &Table<F>) -> Result<Option<Vec<usize>>> {
        let had_no_header = self
            .inputs()
            .all(|it| it.note.name == by_position(it.position));
        if table.has_header() || table.rows() == 0 {
            return Ok(None);
        }
        let refuse = |cause: String| {
            Err(Error::Line {
                line: table.lines[0],
                cause,
                option: Some("header"),
            })
        };
        if !had_no_header && !table.source.is_header_denied {
            let names = Vec::from_iter(self.inputs().take(5).map(|input| &input.note.name));
            return refuse(format!(
                "there is no header with the model's columns, such as {names:?}; add one, or say that \
                 there is none if the columns are in the order of training"
            ));
        }
        let width = table.columns.len();
        let all = self.columns().len();
        let inputs = Vec::from_iter(self.inputs().map(|input| input.position));
        let inputs_come_first = inputs[inputs.len() - 1] < inputs.len();
        if width == all || inputs_come_first && (inputs.len()..all).contains(&width) {
            Ok(Some((0..all).collect()))
        } else if width == inputs.len() {
            Ok(Some(
                (0..all)
                    .map(|column| inputs.partition_point(|&it| it < column))
                    .collect(),
            ))
        } else {
            refuse(format!(
                "without a header, the rows must have all {all} columns of training or only the {} \
                 inputs, but they have {width}; add a header that names them",
                inputs.len()
            ))
        }
    }

    fn zeros<F: Float>(&self, rows: usize) -> Result<Array2<F>> {
        let features = self.features();
        if (rows as u64).saturating_mul(features as u64) > MAX_CELLS {
            let cause = format!(
                "{rows} rows of {features} features are over the limit of {MAX_CELLS} cells"
            );
            return Err(Error::Table(cause));
        }
        let cells = memory::zeros("the encoded table", rows.saturating_mul(features))?;
        Ok(Array2::from_shape_vec((rows, features), cells).expect("it has this shape"))
    }
}

fn index_in<F: Float>(
    table: &Table<F>,
    input: &Input<'_>,
    positions: Option<&[usize]>,
) -> Result<usize> {
    positions.map_or_else(
        || table.index(&input.note.name),
        |it| Ok(it[input.position]),
    )
}
