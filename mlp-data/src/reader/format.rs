//! What a caller can say about how a file is written.

use crate::cell::date::DateOrder;
use crate::{Error, Result};
use encoding_rs::Encoding;

/// How a file is written. What is not given is told from the file itself.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct CsvFormat {
    pub(super) delimiter: Option<u8>,
    pub(super) header: Option<bool>,
    pub(super) decimal_comma: Option<bool>,
    pub(super) dates: Option<DateOrder>,
    pub(super) encoding: Option<&'static Encoding>,
}

impl CsvFormat {
    /// The byte between cells. Commas, semicolons, tabs, bars and spaces need no telling.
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

    /// Whether the day or the month comes first.
    pub fn dates(self, order: DateOrder) -> Self {
        Self {
            dates: Some(order),
            ..self
        }
    }

    /// The text's encoding, such as `"windows-1252"` or `"shift_jis"`. UTF-8, and UTF-16 with its
    /// byte-order mark, need no telling.
    ///
    /// # Errors
    /// The name is not in the WHATWG's Encoding Standard.
    pub fn encoding(self, name: &str) -> Result<Self> {
        let Some(encoding) = Encoding::for_label_no_replacement(name.as_bytes()) else {
            let known = "windows-1252, latin1, windows-1250, shift_jis, gbk or utf-16le";
            return Err(Error::Table(format!(
                "there is no encoding {name:?}; try one such as {known}"
            )));
        };
        // A decoder would replace what is not UTF-8, where the parser refuses it.
        let encoding = (encoding != encoding_rs::UTF_8).then_some(encoding);
        Ok(Self { encoding, ..self })
    }
}
