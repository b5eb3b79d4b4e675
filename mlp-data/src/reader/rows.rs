//! From a file's bytes to its rows.

use super::quotes;
use crate::{Error, Result};
use std::io::{self, Read};

/// A row that has delimiters, quotes or text.
pub struct Row<'a> {
    /// The line on which it starts, counted from 1.
    pub line: u64,
    pub cells: &'a csv::StringRecord,
    /// Whether no cell has any text.
    pub is_blank: bool,
    pub starts_with_quote: bool,
    /// Whether a stray quote has swallowed the rows after it.
    swallows_rows: bool,
}

impl Row<'_> {
    pub fn check_quotes(&self) -> Result<()> {
        if self.swallows_rows {
            let cause =
                "a quote opens here and is not closed before the next row; close it, or remove it";
            return Err(Error::line(self.line, cause));
        }
        Ok(())
    }
}

/// The rows of a file. Empty lines are none.
pub struct Rows<R> {
    reader: csv::Reader<Recorder<io::Chain<R, &'static [u8]>>>,
    record: csv::StringRecord,
    delimiter: u8,
    terminator: u8,
    next_line: u64,
    /// The table's, once it is known.
    pub width: Option<usize>,
}

impl<R: Read> Rows<R> {
    /// There is one kind of terminator, and one after the last row too, so that counting them tells
    /// the line.
    pub fn new(source: R, delimiter: u8, ends_in_cr: bool) -> Self {
        let end: &[u8] = if ends_in_cr { b"\r" } else { b"\n" };
        let recorder = Recorder {
            source: source.chain(end),
            bytes: vec![],
            used: 0,
        };
        let reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .terminator(csv::Terminator::Any(end[0]))
            .has_headers(false)
            .flexible(true)
            .from_reader(recorder);
        Self {
            reader,
            record: csv::StringRecord::new(),
            delimiter,
            terminator: end[0],
            next_line: 1,
            width: None,
        }
    }

    /// After a space the parser takes a quote for text, and cuts at the delimiters within. This
    /// joins the pieces.
    fn mend_quotes(&mut self) {
        let pieces = Vec::from_iter(&self.record);
        let mut cells = vec![];
        let mut start = 0;
        while start < pieces.len() {
            let is_open = pieces[start].starts_with(' ')
                && pieces[start].trim_start().starts_with('"')
                && pieces[start].matches('"').count() % 2 == 1;
            let closing = pieces[start + 1..]
                .iter()
                .take(if is_open { 100 } else { 0 })
                .position(|piece| piece.trim_end().ends_with('"'));
            let end = start + closing.map_or(1, |closing| closing + 2);
            cells.push(pieces[start..end].join(&char::from(self.delimiter).to_string()));
            start = end;
        }
        self.record = cells.into();
    }

    pub fn delimiter(&self) -> char {
        self.delimiter.into()
    }

    /// Where spaces part the cells, any run of spaces and tabs does. Only in a row that has the
    /// table's width as it is, two spaces hold an empty cell.
    fn join_spaces(&mut self) {
        if Some(self.record.len()) != self.width {
            let cells = self.record.iter().flat_map(|cell| cell.split('\t'));
            self.record = cells.filter(|cell| !cell.trim().is_empty()).collect();
        }
    }

    /// The next row that is not blank.
    pub fn next_in_use(&mut self) -> Result<Option<Row<'_>>> {
        self.read(false)
    }

    pub fn next(&mut self) -> Result<Option<Row<'_>>> {
        self.read(true)
    }

    fn read(&mut self, wants_blanks: bool) -> Result<Option<Row<'_>>> {
        loop {
            let start = self.reader.position().byte();
            let more = self.reader.read_record(&mut self.record);
            let length = (self.reader.position().byte() - start) as usize;
            let text = self.reader.get_mut().advance(length);
            let empty_lines = text
                .iter()
                .take_while(|&&byte| byte == self.terminator)
                .count();
            let breaks = text.iter().filter(|&&byte| byte == self.terminator).count();
            let starts_with_quote = text.get(empty_lines) == Some(&b'"');
            let line = self.next_line + empty_lines as u64;
            self.next_line += breaks as u64;
            match more.map_err(csv::Error::into_kind) {
                Ok(true) => {}
                Ok(false) => return Ok(None),
                Err(csv::ErrorKind::Io(cause)) => return Err(cause.into()),
                Err(_) => {
                    let cause = "the text is not UTF-8; save the file as \"CSV UTF-8\", or name its encoding";
                    return Err(Error::Line {
                        line,
                        cause: cause.into(),
                        option: Some("encoding"),
                    });
                }
            }

            let is_blank = self.record.iter().all(|cell| cell.trim().is_empty());
            let has_delimiters = self.record.len() > 1 && self.delimiter != b' ';
            if is_blank && !(wants_blanks && (has_delimiters || starts_with_quote)) {
                continue;
            }
            if self.delimiter == b' ' {
                self.join_spaces();
            } else if self.record.as_slice().contains('"') {
                self.mend_quotes();
            }
            let has_break = self.record.as_slice().contains(char::from(self.terminator));
            let text = self.reader.get_ref().last(length - empty_lines);
            let swallows_rows = has_break
                && quotes::swallows_rows(text, &self.record, self.delimiter, self.terminator);
            let cells = &self.record;
            return Ok(Some(Row {
                line,
                cells,
                is_blank,
                starts_with_quote,
                swallows_rows,
            }));
        }
    }
}

/// Keeps the bytes that the parser has been given, until it is past them. The parser forgives
/// broken quotes, so only these bytes can show them.
struct Recorder<R> {
    source: R,
    bytes: Vec<u8>,
    used: usize,
}

impl<R> Recorder<R> {
    /// Moves past `length` bytes, and returns them.
    fn advance(&mut self, length: usize) -> &[u8] {
        self.used += length;
        self.last(length)
    }

    fn last(&self, length: usize) -> &[u8] {
        &self.bytes[self.used - length..self.used]
    }
}

impl<R: Read> Read for Recorder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.drain(..std::mem::take(&mut self.used));
        let count = self.source.read(buffer)?;
        self.bytes.extend_from_slice(&buffer[..count]);
        Ok(count)
    }
}
