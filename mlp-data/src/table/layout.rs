//! The delimiter and the header, from the start of a file.

use super::cell::{is_missing, is_number, tidy};
use super::format::{CsvFormat, MAX_COLUMNS};
use super::rows::Rows;
use crate::{Error, Result};
use std::collections::{BTreeMap, HashSet};

/// The rows from which the layout is told.
const SAMPLE_ROWS: usize = 200;

pub struct Layout {
    pub delimiter: u8,
    pub ends_in_cr: bool,
    pub names: Vec<String>,
    /// The rows above the data, a header included.
    pub rows_to_skip: usize,
    pub has_header: bool,
}

type Sample = Vec<(u64, Vec<String>)>;

impl Layout {
    /// `head` is the start of a file, and all of it if `is_whole`.
    pub fn of(head: &[u8], is_whole: bool, format: &CsvFormat) -> Result<Self> {
        let ends_in_cr = ends_in_cr(head);
        let end = head
            .iter()
            .rposition(|byte| b"\r\n".contains(byte))
            .filter(|_| !is_whole);
        let head = &head[..if is_whole {
            head.len()
        } else {
            end.unwrap_or(0)
        }];
        let sample = |delimiter: u8| -> Result<(u8, Sample)> {
            let mut rows = Rows::new(head, delimiter, ends_in_cr);
            let mut sample = vec![];
            while sample.len() < SAMPLE_ROWS
                && let Some(row) = rows.next()?
            {
                sample.push((
                    row.line,
                    row.cells
                        .iter()
                        .take(MAX_COLUMNS + 2)
                        .map(|cell| tidy(cell).into())
                        .collect(),
                ));
            }
            Ok((delimiter, sample))
        };
        // The best delimiter cuts the most rows into equally many cells. Of equals the later wins:
        // a comma may well be a decimal one, but a tab is hardly anything else.
        let delimiters = format
            .delimiter
            .map_or(b",|;\t".to_vec(), |delimiter| vec![delimiter]);
        let samples = delimiters
            .into_iter()
            .map(sample)
            .collect::<Result<Vec<_>>>()?;
        let is_one_column = |sample: &Sample| {
            let split_number = |(_, row): &(u64, Vec<String>)| {
                row.len() <= 2 && (is_number(&row.join(",")) || is_missing(&row.concat()))
            };
            sample.split_first().is_some_and(|((_, header), rows)| {
                header.len() == 1 && rows.iter().all(split_number)
            })
        };
        let agreement = |(delimiter, sample): &(u8, Sample)| match commonest(
            sample.iter().map(|row| row.1.len()),
        ) {
            (2.., _) if *delimiter == b',' && is_one_column(sample) => 0,
            (2.., rows) => 3 * rows,
            _ => [b';', b',']
                .iter()
                .position(|usual| usual == delimiter)
                .map_or(0, |rank| rank + 1),
        };
        let (delimiter, sample) = samples
            .into_iter()
            .max_by_key(agreement)
            .expect("there are delimiters");
        if sample.is_empty() {
            return Err(Error::Table(
                if is_whole {
                    "the file is empty"
                } else {
                    "the file's first line is over 4 MiB long"
                }
                .into(),
            ));
        }

        // A title has fewer cells in use than the rows below it.
        let used = |row: &[String]| {
            row.iter()
                .rposition(|cell| !cell.is_empty())
                .map_or(0, |last| last + 1)
        };
        let usual = commonest(sample.iter().map(|row| used(&row.1))).0;
        let mut full = (0..sample.len()).filter(|&index| used(&sample[index].1) >= usual);
        let mut first = full.next().unwrap_or(0);
        // One that is as wide as they are shows by a date or a colon, and by the header below it.
        let is_title = sample[first]
            .1
            .iter()
            .any(|cell| cell.ends_with(':') || cell.starts_with(|it: char| it.is_ascii_digit()));
        if let Some(next) = full
            .next()
            .filter(|_| is_title && format.header != Some(false))
        {
            let row = &sample[next].1;
            let below = &sample[next + 1..];
            let are_numbers_below = below
                .first()
                .is_some_and(|it| it.1.iter().any(|cell| is_number(cell)));
            if are_numbers_below
                && row.iter().all(|cell| !is_number(cell) && !is_missing(cell))
                && !is_number(&sample[first].1[0])
                && is_header(row, below)
            {
                first = next;
            }
        }
        let has_header = format
            .header
            .unwrap_or_else(|| is_header(&sample[first].1, &sample[first + 1..]));
        let titles = sample[..first]
            .iter()
            .take_while(|(_, row)| has_header || used(row) == 1 && !is_number(&row[0]))
            .count();

        let (line, header) = &sample[first];
        let widest = sample[first..]
            .iter()
            .map(|row| used(&row.1))
            .max()
            .unwrap_or(0);
        let width = if has_header {
            widest.clamp(used(header), header.len())
        } else {
            widest.min(header.len())
        };
        let name = |index: usize| {
            Some(header[index].clone()).filter(|name| has_header && !name.is_empty())
        };
        let names: Vec<String> = (0..width)
            .map(|index| name(index).unwrap_or_else(|| format!("column{}", index + 1)))
            .collect();
        if width > MAX_COLUMNS {
            return Err(Error::Line {
                line: *line,
                cause: format!("a table may have at most {MAX_COLUMNS} columns"),
            });
        }
        let mut seen = HashSet::new();
        if let Some(name) = names.iter().find(|name| !seen.insert(*name)) {
            return Err(Error::Line {
                line: *line,
                cause: format!("two columns are both named {name:?}"),
            });
        }
        Ok(Self {
            delimiter,
            ends_in_cr,
            names,
            rows_to_skip: titles + usize::from(has_header),
            has_header,
        })
    }
}

/// Whether lines end in CR alone. Line breaks within quotes say nothing about that.
fn ends_in_cr(head: &[u8]) -> bool {
    let is_unquoted = |byte: u8| {
        head.split(|&it| it == b'"')
            .step_by(2)
            .any(|text| text.contains(&byte))
    };
    is_unquoted(b'\r') && !is_unquoted(b'\n')
}

/// The most frequent size, the largest of equals, and its frequency.
fn commonest(sizes: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    sizes.for_each(|size| *counts.entry(size).or_insert(0) += 1);
    counts
        .into_iter()
        .max_by_key(|(_, count)| *count)
        .unwrap_or_default()
}

/// Whether `row` names the columns, and is not one of the rows.
fn is_header(row: &[String], below: &[(u64, Vec<String>)]) -> bool {
    let column = |index: usize| {
        below
            .iter()
            .filter_map(move |row| row.1.get(index))
            .filter(|cell| !is_missing(cell))
    };
    let is_numeric = |index: usize| {
        2 * column(index).filter(|cell| is_number(cell)).count() > column(index).count()
    };
    let (numbers, words): (Vec<usize>, Vec<usize>) = (0..row.len())
        .filter(|&index| !is_missing(&row[index]))
        .partition(|&index| is_number(&row[index]));
    let words_over_numbers = words.iter().filter(|&&index| is_numeric(index)).count();
    // Numbers as names, such as years or pandas's defaults, count up by one.
    let values: Vec<Option<i64>> = numbers
        .iter()
        .map(|&index| row[index].parse().ok())
        .collect();
    let counts_up = values.len() >= 2
        && values
            .windows(2)
            .all(|pair| pair[0].is_some() && pair[0].and_then(|it| it.checked_add(1)) == pair[1]);
    match (words_over_numbers, numbers.len()) {
        (0, 0) => {
            2 * words
                .iter()
                .filter(|&&index| column(index).any(|cell| *cell == row[index]))
                .count()
                <= words.len()
        }
        (0, count) => {
            counts_up
                && count >= 3
                && values[0] == Some(0)
                && numbers
                    .iter()
                    .any(|&index| column(index).any(|it| it.contains(['.', ','])))
        }
        (over, count) => over >= count || counts_up,
    }
}
