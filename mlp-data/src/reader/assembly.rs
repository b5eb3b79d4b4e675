//! From a file's cells to a table of typed columns.

use super::layout::Layout;
use super::options::Reader;
use crate::Float;
use crate::cell::notation::Notation;
use crate::column::{Cells, Column, Kind, Style};
use crate::names::Names;
use crate::table::{Source, Table};
use std::marker::PhantomData;

/// What all tables from one file share.
pub struct Assembly {
    names: Names,
    source: Source,
    has_semicolons: bool,
    /// What is known of each column before its cells are seen.
    styles: Vec<Style>,
}

impl Assembly {
    pub fn new(layout: Layout, reader: &Reader) -> Self {
        let format = reader.format;
        let mark = format
            .decimal_comma
            .map(|comma| if comma { ',' } else { '.' });
        let given = Style {
            missing: reader.missing.clone(),
            notation: mark.map_or(Notation::Open, Notation::Known),
            date_order: format.dates,
            is_order_given: format.dates.is_some(),
            ..Style::default()
        };
        Self {
            names: layout.names.iter().collect(),
            source: Source {
                has_header: layout.has_header,
                is_header_denied: format.header == Some(false),
                title_rows: layout.rows_to_skip - usize::from(layout.has_header),
                ..Source::default()
            },
            has_semicolons: layout.delimiter == b';' && layout.names.len() > 1,
            styles: vec![given; layout.names.len()],
        }
    }

    pub fn width(&self) -> usize {
        self.styles.len()
    }

    pub fn table<F: Float>(&self, columns: Vec<Cells>, lines: Vec<u64>) -> Table<F> {
        let styled = columns.into_iter().zip(self.styles.iter().cloned());
        let mut columns =
            Vec::from_iter(styled.map(|(cells, style)| Column::inferred(cells, style)));

        let shows = |mark: char| {
            let mut numbers = columns.iter().filter(|column| column.kind == Kind::Number);
            numbers.any(|column| column.style.notation == Notation::Known(mark))
        };
        let of_file = Notation::of_file(shows('.'), shows(','), self.has_semicolons);
        for column in columns
            .iter_mut()
            .filter(|it| it.style.notation == Notation::Open)
        {
            column.style.notation = of_file;
        }
        Table {
            names: self.names.clone(),
            columns,
            lines,
            source: self.source.clone(),
            float: PhantomData,
        }
    }

    /// The kinds are told anew, since a label such as `Total` may have stood among numbers.
    pub fn without_totals<F: Float>(&self, mut table: Table<F>, totals: &[usize]) -> Table<F> {
        let total_lines = totals.iter().map(|&row| table.lines[row]).collect();
        table.keep(&Vec::from_iter(
            (0..table.rows()).filter(|row| totals.binary_search(row).is_err()),
        ));
        let cells = table
            .columns
            .into_iter()
            .map(|column| column.cells)
            .collect();
        let mut table = self.table(cells, table.lines);
        table.source.total_lines = total_lines;
        table
    }

    /// Keeps what this table has shown for the next.
    pub fn remember<F>(&mut self, table: &Table<F>) {
        for (style, column) in self.styles.iter_mut().zip(&table.columns) {
            if column.kind == Kind::Number && matches!(column.style.notation, Notation::Known(_)) {
                style.notation = column.style.notation;
            }
            style.date_order = column.style.date_order;
            style.offset = column.style.offset;
        }
    }
}
