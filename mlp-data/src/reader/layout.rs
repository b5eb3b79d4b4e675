//! The delimiter, the header and the columns' names, from the start of a file.

use super::header::{self, Line, Start, commonest};
use super::options::Reader;
use super::rows::Rows;
use crate::cell::missing::is_usually_missing;
use crate::cell::number::is_number;
use crate::cell::tidy;
use crate::names;
use crate::table::MAX_COLUMNS;
use crate::{Error, Result};
use std::collections::HashSet;

/// The rows from which the layout is told.
const SAMPLE_ROWS: usize = 200;
/// Of two that cut the rows equally well, the later wins: a comma may well be a decimal one, but a
/// tab is hardly anything else.
const DELIMITERS: &[u8] = b" ,|;\t";

pub struct Layout {
    pub delimiter: u8,
    pub ends_in_cr: bool,
    pub names: Vec<String>,
    /// The rows above the data, a header included.
    pub rows_to_skip: usize,
    pub has_header: bool,
}

/// The first rows, cut at one delimiter.
struct Sample {
    delimiter: u8,
    lines: Vec<Line>,
    /// The one that holds the names that are expected, and how many of them.
    named: Option<(usize, usize)>,
}

impl Layout {
    /// `head` is the start of a file, and all of it if `is_whole`.
    pub fn of(head: &[u8], is_whole: bool, reader: &Reader) -> Result<Self> {
        // A workbook, or UTF-16 without its mark.
        if head.iter().take(16).any(|&byte| byte == 0) {
            let cause = "this is not text in UTF-8; save it as \"CSV UTF-8\", or name its encoding";
            return Err(Error::Line {
                line: 1,
                cause: cause.into(),
                option: Some("encoding"),
            });
        }
        let ends_in_cr = ends_in_cr(head);
        let last_break = head.iter().rposition(|byte| b"\r\n".contains(byte));
        let head = if is_whole {
            head
        } else {
            &head[..last_break.unwrap_or(0)]
        };

        let format = reader.format;
        let expected = if format.header == Some(false) {
            &[]
        } else {
            reader.expected.names()
        };
        let mut best: Option<Sample> = None;
        for &delimiter in format
            .delimiter
            .as_ref()
            .map_or(DELIMITERS, std::slice::from_ref)
        {
            let lines = first_lines(Rows::new(head, delimiter, ends_in_cr))?;
            let named = header::find(&lines, expected);
            let sample = Sample {
                delimiter,
                lines,
                named,
            };
            if best
                .as_ref()
                .is_none_or(|best| sample.rank() >= best.rank())
            {
                best = Some(sample);
            }
        }
        let Some(Sample {
            delimiter,
            lines,
            named,
        }) = best.filter(|it| !it.lines.is_empty())
        else {
            let cause = if is_whole {
                "the file is empty"
            } else {
                "the file's first line is over 4 MiB long"
            };
            return Err(Error::Table(cause.into()));
        };

        let start = match named {
            Some((row, _)) => Start {
                row,
                is_header: true,
            },
            None => header::infer(&lines, format.header, expected),
        };
        Ok(Self {
            delimiter,
            ends_in_cr,
            names: names_of(&lines[start.row..], start.is_header, delimiter)?,
            rows_to_skip: start.row + usize::from(start.is_header),
            has_header: start.is_header,
        })
    }
}

fn first_lines(mut rows: Rows<&[u8]>) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    while lines.len() < SAMPLE_ROWS
        && let Some(row) = rows.next_in_use()?
    {
        let cells = row.cells.iter().take(MAX_COLUMNS + 2);
        lines.push(Line {
            number: row.line,
            cells: cells.map(|cell| tidy(cell).into()).collect(),
            starts_with_quote: row.starts_with_quote,
        });
    }
    Ok(lines)
}

impl Sample {
    /// The best delimiter shows the expected names, and cuts the most rows into equally many cells.
    fn rank(&self) -> (usize, usize) {
        let names = self.named.map_or(0, |(_, names)| names);
        let lines = &self.lines[self.named.map_or(0, |(row, _)| row)..];
        let (width, rows) = commonest(lines.iter().map(|line| line.cells.len()));
        let agreement = match self.delimiter {
            // A file of one column is taken to be parted by commas, unless those are in its
            // numbers.
            b',' if width < 2 => 2,
            b';' if width < 2 => 1,
            _ if width < 2 => 0,
            b',' if is_one_column(lines) => 0,
            // Words have spaces too, so these count only where nothing else parts the columns.
            b' ' => 3 * usize::from(self.has_columns_of_its_own(lines, width)),
            _ => 3 + rows,
        };
        (names, agreement)
    }

    fn has_columns_of_its_own(&self, lines: &[Line], width: usize) -> bool {
        let is_narrow = |line: &Line| line.cells.len() == 1;
        let has_numbers =
            |line: &Line| line.cells.len() == width && line.cells.iter().any(|it| is_number(it));
        !is_narrow(&lines[0])
            && 2 * lines.iter().filter(|line| has_numbers(line)).count() >= lines.len()
    }
}

/// Whether the commas are those of one column of numbers, under a header of one cell.
fn is_one_column(lines: &[Line]) -> bool {
    let is_split_number = |Line { cells, .. }: &Line| {
        cells.len() <= 2 && (is_number(&cells.join(",")) || is_usually_missing(&cells.concat()))
    };
    lines[0].cells.len() == 1 && lines[1..].iter().all(is_split_number)
}

/// Whether lines end in CR alone. Line breaks within quotes say nothing about that.
fn ends_in_cr(head: &[u8]) -> bool {
    let unquoted = || head.split(|&it| it == b'"').step_by(2);
    !unquoted().any(|text| text.contains(&b'\n')) && unquoted().any(|text| text.contains(&b'\r'))
}

/// `lines` start with the header, if there is one.
fn names_of(lines: &[Line], has_header: bool, delimiter: u8) -> Result<Vec<String>> {
    let first = &lines[0];
    let mut given = if has_header {
        first.cells.clone()
    } else {
        Vec::new()
    };
    if has_header && header::lacks_row_names(first, &lines[1..], delimiter) {
        given.insert(0, String::new());
    }
    // Delimiters at the end of every line make no columns.
    let widest = lines.iter().map(Line::used).max().unwrap_or(0);
    let width = widest.min(given.len().max(first.cells.len()));
    if width > MAX_COLUMNS {
        return Err(Error::line(
            first.number,
            format!("a table may have at most {MAX_COLUMNS} columns"),
        ));
    }
    let name = |index: usize| given.get(index).filter(|name| !name.is_empty()).cloned();
    let names = Vec::from_iter(
        (0..width).map(|index| name(index).unwrap_or_else(|| names::by_position(index))),
    );
    let mut seen = HashSet::new();
    match names.iter().find(|name| !seen.insert(*name)) {
        Some(name) => Err(Error::line(
            first.number,
            format!("two columns are both named {name:?}"),
        )),
        None => Ok(names),
    }
}
