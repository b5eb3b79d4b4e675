//! Telling a quoted line break from a stray quote, which would swallow the rows after it.

use crate::cell::missing::is_usually_missing;
use crate::cell::number::is_number;
use crate::cell::tidy;

/// With no number to go by, this many lines that are cut like rows are taken for rows.
const ROWS_OF_WORDS: usize = 3;

/// Whether a cell with line breaks has swallowed rows. `text` is the row as the file has it.
pub fn swallows_rows(
    text: &[u8],
    cells: &csv::StringRecord,
    delimiter: u8,
    terminator: u8,
) -> bool {
    let terminator = char::from(terminator);
    !are_closed(text, delimiter, terminator)
        || (0..cells.len()).any(|index| holds_rows(cells, index, delimiter.into(), terminator))
}

/// Whether each quote that runs over a line's end is closed at the end of a cell. A stray one never
/// closes, or "closes" at the opening quote of a later cell, which text follows.
fn are_closed(text: &[u8], delimiter: u8, terminator: char) -> bool {
    #[derive(Clone, Copy, PartialEq)]
    enum Place {
        CellStart,
        Unquoted,
        Quoted,
        /// Past a quote that closes the cell, unless a second follows.
        Closed,
    }
    let mut place = Place::CellStart;
    let mut has_break = false;
    for &byte in text {
        place = match (place, byte) {
            (Place::Quoted, b'"') => Place::Closed,
            (Place::Quoted, _) => {
                has_break |= char::from(byte) == terminator;
                Place::Quoted
            }
            (Place::CellStart | Place::Closed, b'"') => Place::Quoted,
            _ if byte == delimiter => {
                has_break = false;
                Place::CellStart
            }
            _ if has_break && !byte.is_ascii_whitespace() => return false,
            _ => Place::Unquoted,
        };
    }
    place != Place::Quoted
}

/// Two stray quotes in one column, such as ditto marks, make a well-formed cell. Its lines then
/// read as rows: they have the table's number of cells, with numbers where the row around them has.
fn holds_rows(cells: &csv::StringRecord, index: usize, delimiter: char, terminator: char) -> bool {
    let Some((first, rest)) = cells[index].split_once(terminator) else {
        return false;
    };
    let width = cells.len();
    if width == 1 || index + first.split(delimiter).count() < width {
        return false;
    }
    // The last line lacks the cells that follow the closing quote.
    let rest = format!("{rest}{}", delimiter.to_string().repeat(width - 1 - index));
    let others = || {
        cells
            .iter()
            .map(tidy)
            .enumerate()
            .filter(|&(column, cell)| column != index && !is_usually_missing(cell))
    };
    let is_row = |line: &&str| {
        let found: Vec<&str> = line.split(delimiter).map(tidy).collect();
        found.len() == width
            && others().all(|(column, cell)| {
                is_usually_missing(found[column]) || is_number(found[column]) == is_number(cell)
            })
    };
    let lines = rest
        .split(terminator)
        .filter(|line| !line.trim().is_empty());
    let rows = lines.clone().filter(is_row).count();
    let has_number = others().any(|(_, cell)| is_number(cell));
    2 * rows > lines.count() && (has_number || rows >= ROWS_OF_WORDS)
}
