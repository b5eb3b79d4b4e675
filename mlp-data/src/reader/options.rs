//! What a caller knows of a file's contents.

use super::format::CsvFormat;
use crate::cell::missing::Missing;

/// Reads tables, with what you know of them. The more it is told, the less it has to infer.
/// [`Encoder::reader`](crate::Encoder::reader) gives one for the files that a model is to predict.
///
/// ```
/// use mlp_data::{Reader, Table};
///
/// let text = "Run 7,2024,draft\n400,410,region\n0.2,0.5,NA\n0.1,?,EU\n";
/// let table: Table = Reader::new().target("region").missing(["?"]).parse(text.as_bytes())?;
/// assert_eq!(table.numbers("410")?, [Some(0.5), None]);
/// assert_eq!(table.classes("region")?.0, ["EU", "NA"]);
/// # Ok::<(), mlp_data::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reader {
    pub(super) format: CsvFormat,
    pub(super) missing: Missing,
    pub(super) keeps_totals: bool,
    pub(crate) expected: Expected,
}

/// The names by which the header is known.
#[derive(Clone, Debug, Default)]
pub enum Expected {
    #[default]
    Nothing,
    Target(String),
    /// Those that a model needs. Each row is then to get an answer, also one with no value.
    Inputs(Vec<String>),
}

impl Expected {
    pub fn names(&self) -> &[String] {
        match self {
            Self::Nothing => &[],
            Self::Target(name) => std::slice::from_ref(name),
            Self::Inputs(names) => names,
        }
    }
}

impl Reader {
    /// One that knows nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// How the file is written.
    pub fn format(self, format: CsvFormat) -> Self {
        Self { format, ..self }
    }

    /// The name of a column. The row that holds it is the header. A name such as `column3` that no
    /// row holds says that there is no header.
    pub fn target(self, name: &str) -> Self {
        Self {
            expected: Expected::Target(name.trim().into()),
            ..self
        }
    }

    /// The words that mean missing, in place of `NA`, `?` and the like, which can then be
    /// categories. A word may be a number, such as `-9999`. An empty cell is always missing.
    pub fn missing(self, words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let words = words
            .into_iter()
            .map(|word| word.as_ref().trim().into())
            .collect();
        Self {
            missing: Missing {
                words,
                only_these: true,
            },
            ..self
        }
    }

    /// Keeps the rows that hold the totals of others, which are otherwise left out.
    pub fn keep_totals(self) -> Self {
        Self {
            keeps_totals: true,
            ..self
        }
    }
}
