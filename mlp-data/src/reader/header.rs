//! Where a table starts: at the row that holds the expected names, or else where its shape says.

use crate::cell::missing::is_usually_missing;
use crate::cell::number::is_number;
use crate::names::{Names, position_in};
use std::collections::{BTreeMap, HashSet};

/// One of a file's first rows.
pub struct Line {
    pub number: u64,
    pub cells: Vec<String>,
    pub starts_with_quote: bool,
}

impl Line {
    /// Its cells, up to the last that is not empty.
    pub fn used(&self) -> usize {
        self.cells
            .iter()
            .rposition(|cell| !cell.is_empty())
            .map_or(0, |last| last + 1)
    }

    fn has_number(&self) -> bool {
        self.cells.iter().any(|cell| is_number(cell))
    }
}

/// The first row of the table, below any title.
pub struct Start {
    pub row: usize,
    pub is_header: bool,
}

/// The first of the rows that hold the most of these names, and their number.
pub fn find(lines: &[Line], names: &[String]) -> Option<(usize, usize)> {
    if names.is_empty() {
        return None;
    }
    let full = first_full(lines);
    // Any row of data may hold a number, so such names count only at the top.
    let are_numbers = names.iter().all(|name| is_number(name));
    let searched = if are_numbers {
        &lines[..lines.len().min(full + 1)]
    } else {
        lines
    };
    let usual = usual_width(lines);
    let mut best = None;
    for (row, line) in searched.iter().enumerate() {
        let cells = Names::from_iter(&line.cells);
        let found = names
            .iter()
            .filter(|name| cells.find(name).is_some())
            .count();
        // A title may mention the target, but is narrower than the header.
        let rank = (found, line.used().min(usual));
        if found > 0 && best.is_none_or(|(_, best)| rank > best) {
            best = Some((row, rank));
        }
        if rank == (names.len(), usual) {
            break;
        }
    }
    best.map(|(row, (found, _))| (row, found))
}

/// Where no row holds an expected name. `given` says whether there is a header.
pub fn infer(lines: &[Line], given: Option<bool>, expected: &[String]) -> Start {
    let mut row = first_full(lines);
    // Columns that are known by their positions have no header, or an empty cell in it.
    let is_unnamed = |name: &String| {
        position_in(name)
            .is_some_and(|index| lines[row].cells.get(index).is_none_or(|it| !it.is_empty()))
    };
    let is_denied = !expected.is_empty() && expected.iter().all(is_unnamed);
    let given = given.or(is_denied.then_some(false));
    if given != Some(false) {
        row = header_nearby(lines, row).unwrap_or(row);
    }
    let is_header = given.unwrap_or_else(|| is_header(&lines[row], &lines[row + 1..]));
    if !is_header {
        // Narrow rows may then be data with missing cells, unless they are one word.
        let is_title = |line: &&Line| line.used() == 1 && !is_number(&line.cells[0]);
        row = lines[..row].iter().take_while(is_title).count();
    }
    Start { row, is_header }
}

/// A header that is not the first full row: R's narrow one above, or one below a wide title.
fn header_nearby(lines: &[Line], full: usize) -> Option<usize> {
    let first = &lines[full];
    if let Some(above) = lines[..full].last()
        && above.used() > 1
        && !above.has_number()
        && lacks_row_names(above, &lines[full..], b',')
        && !is_header(first, &lines[full + 1..])
    {
        return Some(full - 1);
    }
    // A wide title shows by a date or a colon.
    let is_title_word =
        |cell: &String| cell.ends_with(':') || cell.starts_with(|it: char| it.is_ascii_digit());
    let next = full + 1 + first_full(&lines[full + 1..]);
    let [header, below @ ..] = lines.get(next..)? else {
        return None;
    };
    let is_title = first.cells.iter().any(is_title_word) && !is_number(&first.cells[0]);
    let are_words = header
        .cells
        .iter()
        .all(|cell| !is_number(cell) && !is_usually_missing(cell));
    (is_title && are_words && below.first()?.has_number() && is_header(header, below))
        .then_some(next)
}

/// Whether each row starts with a name for which the header has no cell, as R writes them.
pub fn lacks_row_names(header: &Line, rows: &[Line], delimiter: u8) -> bool {
    let width = header.cells.len() + 1;
    let mut names = HashSet::new();
    let are_wider = rows
        .iter()
        .all(|row| row.cells.len() == width && names.insert(&row.cells[0]))
        && rows.iter().any(|row| row.used() == width);
    // With commas, a decimal one without quotes would give such rows too.
    let counts = |(row, number): (&Line, usize)| row.cells[0].parse() == Ok(number);
    are_wider
        && (delimiter != b','
            || rows
                .iter()
                .all(|row| row.starts_with_quote || !is_number(&row.cells[0]))
            || rows.len() > 2 && rows.iter().zip(1..).all(counts))
}

/// The most frequent size, the largest of equals, and its frequency.
pub fn commonest(sizes: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    sizes.for_each(|size| *counts.entry(size).or_insert(0) += 1);
    counts
        .into_iter()
        .max_by_key(|(_, count)| *count)
        .unwrap_or_default()
}

fn usual_width(lines: &[Line]) -> usize {
    commonest(lines.iter().map(Line::used)).0
}

/// A title has fewer cells in use than the rows below it.
fn first_full(lines: &[Line]) -> usize {
    let usual = usual_width(lines);
    lines
        .iter()
        .position(|line| line.used() >= usual)
        .unwrap_or(0)
}

/// Whether `line` names the columns, and is not one of the rows.
fn is_header(line: &Line, below: &[Line]) -> bool {
    let row = &line.cells;
    let column = |index: usize| {
        let cells = below.iter().filter_map(move |line| line.cells.get(index));
        cells.filter(|cell| !is_usually_missing(cell))
    };
    let is_numeric = |index: usize| {
        2 * column(index).filter(|cell| is_number(cell)).count() > column(index).count()
    };
    let (numbers, words): (Vec<usize>, Vec<usize>) = (0..row.len())
        .filter(|&index| !is_usually_missing(&row[index]))
        .partition(|&index| is_number(&row[index]));
    let words_over_numbers = words.iter().filter(|&&index| is_numeric(index)).count();

    // Numbers as names, such as years or pandas's defaults, count up by one.
    let values = Vec::from_iter(numbers.iter().map(|&index| row[index].parse::<i32>().ok()));
    let follows =
        |pair: &[Option<i32>]| pair[0].is_some() && pair[0] == pair[1].map(|it| it.wrapping_sub(1));
    let counts_up = values.len() >= 2 && values.windows(2).all(follows);
    match (words_over_numbers, numbers.len()) {
        (0, 0) => {
            let recurs = |index: &&usize| column(**index).any(|cell| *cell == row[**index]);
            2 * words.iter().filter(recurs).count() <= words.len()
        }
        (0, count) => {
            let has_fractions = |&index: &usize| column(index).any(|it| it.contains(['.', ',']));
            counts_up && count >= 3 && values[0] == Some(0) && numbers.iter().any(has_fractions)
        }
        (over, count) => over >= count || counts_up,
    }
}
