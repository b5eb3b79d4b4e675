//! The words that stand for no value.

use serde::{Deserialize, Serialize};

/// Which texts are missing in any column. An empty one always is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Missing {
    /// The user's own.
    pub words: Vec<String>,
    /// Whether they replace the usual ones.
    pub only_these: bool,
}

impl Missing {
    pub fn has(&self, text: &str) -> bool {
        text.is_empty()
            || !self.only_these && is_usually_missing(text)
            || self.words.iter().any(|word| word == text)
    }

    /// Those of the words that are numbers, such as −9999.
    pub fn numbers(&self) -> Vec<f64> {
        self.words.iter().flat_map(|word| word.parse()).collect()
    }
}

pub fn is_usually_missing(text: &str) -> bool {
    const WORDS: [&str; 9] = ["", "?", "NA", "N/A", "NaN", "null", "#N/A", "<NA>", "\\N"];
    text.len() <= 4 && WORDS.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Whether it is missing among numbers or dates, though among words it may be a category.
pub fn is_no_value(text: &str) -> bool {
    const WORDS: [&str; 7] = ["-", "–", "—", ".", "None", "none", "NaT"];
    const NANS_OF_C: [&str; 4] = ["-nan", "+nan", "-nan(ind)", "nan(ind)"];
    is_usually_missing(text)
        || WORDS.contains(&text)
        || NANS_OF_C.iter().any(|nan| text.eq_ignore_ascii_case(nan))
}
