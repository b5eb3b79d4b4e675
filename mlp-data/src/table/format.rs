//! What a caller can say about a file, and its limit.

/// The most columns that a table may have.
pub const MAX_COLUMNS: usize = 10_000;

/// What is known about a file. What is not given is told from the file itself.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct CsvFormat {
    pub(super) delimiter: Option<u8>,
    pub(super) header: Option<bool>,
    pub(super) decimal_comma: Option<bool>,
}

impl CsvFormat {
    /// The byte between cells. Commas, semicolons, tabs and bars need no telling.
    pub fn delimiter(self, delimiter: u8) -> Self {
        Self {
            delimiter: Some(delimiter),
            ..self
        }
    }

    /// Whether a row names the columns.
    pub fn header(self, header: bool) -> Self {
        Self {
            header: Some(header),
            ..self
        }
    }

    /// Whether the decimal mark is a comma, or a point.
    pub fn decimal_comma(self, comma: bool) -> Self {
        Self {
            decimal_comma: Some(comma),
            ..self
        }
    }
}
