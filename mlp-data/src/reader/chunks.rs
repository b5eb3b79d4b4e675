//! A file's rows, a table at a time.

use super::assembly::Assembly;
use super::layout::Layout;
use super::options::{Expected, Reader};
use super::rows::{Row, Rows};
use super::totals::Totals;
use crate::column::Cells;
use crate::error::require;
use crate::table::Table;
use crate::{Error, Float, Result};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use std::io::{Chain, Cursor, Read};
use std::marker::PhantomData;

/// The start of a file, from which its layout is told.
const HEAD_BYTES: usize = 4 << 20;

/// The head, and then the rest.
type Text<R> = Chain<Cursor<Vec<u8>>, DecodeReaderBytes<R, Vec<u8>>>;

/// The tables of [`Reader::chunks`]. A decimal mark or an order of dates that one of them shows
/// also holds for the later ones. It ends at its first error.
pub struct Chunks<F, R> {
    rows: Rows<Text<R>>,
    assembly: Assembly,
    totals: Option<Totals>,
    rows_per_chunk: usize,
    /// Whether a row of delimiters alone counts, if another row follows it.
    keeps_blank_rows: bool,
    /// The lines of such rows, while none has followed.
    blank_lines: Vec<u64>,
    has_ended: bool,
    float: PhantomData<F>,
}

impl<F: Float, R: Read> Chunks<F, R> {
    pub(super) fn new(reader: &Reader, source: R, rows_per_chunk: usize) -> Result<Self> {
        require(rows_per_chunk > 0, "the rows of a chunk", "at least 1", 0.0)?;
        let mut text = DecodeReaderBytesBuilder::new()
            .encoding(reader.format.encoding)
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(source);
        let mut head = Vec::new();
        text.by_ref()
            .take(HEAD_BYTES as u64)
            .read_to_end(&mut head)?;
        let layout = Layout::of(&head, head.len() < HEAD_BYTES, reader)?;

        let mut rows = Rows::new(
            Cursor::new(head).chain(text),
            layout.delimiter,
            layout.ends_in_cr,
        );
        for _ in 0..layout.rows_to_skip {
            rows.next_in_use()?
                .as_ref()
                .map_or(Ok(()), Row::check_quotes)?;
        }
        rows.width = Some(layout.names.len());
        Ok(Self {
            rows,
            totals: (!reader.keeps_totals).then(|| Totals::new(layout.names.len())),
            assembly: Assembly::new(layout, reader),
            rows_per_chunk,
            keeps_blank_rows: matches!(reader.expected, Expected::Inputs(_)),
            blank_lines: Vec::new(),
            has_ended: false,
            float: PhantomData,
        })
    }

    /// It has no rows only at the end of the file.
    pub(super) fn next_table(&mut self) -> Result<Table<F>> {
        let width = self.assembly.width();
        let delimiter = self.rows.delimiter();
        let mut columns = vec![Cells::default(); width];
        let mut lines = Vec::new();
        let mut empty_rows = 0;
        while lines.len() < self.rows_per_chunk {
            let Some(row) = self.rows.next()? else {
                self.has_ended = true;
                empty_rows += self.blank_lines.drain(..).count();
                break;
            };
            if row.is_blank && width > 1 {
                if self.keeps_blank_rows {
                    self.blank_lines.push(row.line);
                } else {
                    empty_rows += 1;
                }
                continue;
            }
            for line in self.blank_lines.drain(..) {
                columns.iter_mut().for_each(|column| column.push(""));
                lines.push(line);
            }
            row.check_quotes()?;
            check_width(&row, width, delimiter)?;
            for (column, text) in columns.iter_mut().zip(row.cells) {
                column.push(text);
            }
            lines.push(row.line);
        }

        let mut table = self.assembly.table(columns, lines);
        if let Some(totals) = &mut self.totals {
            let rows = totals.find(&table);
            if !rows.is_empty() {
                table = self.assembly.without_totals(table, &rows);
            }
        }
        self.assembly.remember(&table);
        table.source.empty_rows = empty_rows;
        Ok(table)
    }

    /// At most this many of the rows that are left, each as likely as any other, and in their
    /// order. An encoder that is fitted on them serves the whole file, even a sorted one.
    ///
    /// # Errors
    /// As [`Reader::read`].
    pub fn sample(mut self, rows: usize, seed: u64) -> Result<Table<F>> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut kept: Vec<(u64, Vec<String>)> = Vec::new();
        let mut seen = 0;
        for table in &mut self {
            let table = table?;
            for (row, &line) in table.lines.iter().enumerate() {
                let cells = || {
                    table
                        .columns
                        .iter()
                        .map(|it| it.cells.text(row).into())
                        .collect()
                };
                if kept.len() < rows {
                    kept.push((line, cells()));
                } else if let Some(place) = kept.get_mut(random.random_range(0..=seen)) {
                    *place = (line, cells());
                }
                seen += 1;
            }
        }
        kept.sort_unstable();
        let mut columns = vec![Cells::default(); self.assembly.width()];
        for (_, cells) in &kept {
            columns
                .iter_mut()
                .zip(cells)
                .for_each(|(column, text)| column.push(text));
        }
        Ok(self
            .assembly
            .table(columns, kept.iter().map(|(line, _)| *line).collect()))
    }
}

impl<F: Float, R: Read> Iterator for Chunks<F, R> {
    type Item = Result<Table<F>>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.has_ended {
            match self.next_table() {
                Ok(table) if table.rows() == 0 => {}
                result => {
                    self.has_ended |= result.is_err();
                    return Some(result);
                }
            }
        }
        None
    }
}

fn check_width(row: &Row<'_>, width: usize, delimiter: char) -> Result<()> {
    let cells = row.cells;
    let has_more = cells.len() > width && cells.iter().skip(width).any(|it| !it.trim().is_empty());
    if cells.len() < width || has_more {
        let advice = if has_more {
            format!("a cell that holds {delimiter:?} needs quotes")
        } else {
            "complete it, or delete it if it is a note".into()
        };
        let cause = format!(
            "the row has {} cell(s), but the table has {width} columns; {advice}",
            cells.len()
        );
        return Err(Error::line(row.line, cause));
    }
    Ok(())
}
