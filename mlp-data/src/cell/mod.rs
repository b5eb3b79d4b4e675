//! What the text of one cell means.

pub mod category;
pub mod date;
pub mod missing;
pub mod notation;
pub mod number;

/// What is wrong with a cell's text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fault {
    /// It follows the text in a message.
    pub cause: &'static str,
    /// As [`Error::option`](crate::Error::option).
    pub option: Option<&'static str>,
}

/// Without the spaces around it, and without quotes that a space before them hid from the CSV
/// parser.
pub fn tidy(text: &str) -> &str {
    let trimmed = text.trim();
    let hidden = trimmed
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .filter(|_| !text.starts_with('"'));
    hidden.map_or(trimmed, str::trim)
}
