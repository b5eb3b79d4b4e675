//! What can go wrong.

use mlp_simd::OutOfRange;
use std::path::PathBuf;

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused. Each message gives the place, the need and what was found.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    /// A setting or a size is out of range.
    #[error("{name} must be {need}, got {found}")]
    #[non_exhaustive]
    Setting {
        name: &'static str,
        need: String,
        found: f64,
    },
    /// The bytes are not an IDX file.
    #[error("not a valid IDX file: {0}")]
    Idx(String),
    /// The rows of a table do not fit together. Lines count from 1.
    #[error("line {line}: {cause}")]
    #[non_exhaustive]
    Line {
        line: u64,
        cause: String,
        option: Option<&'static str>,
    },
    /// A cell cannot be used.
    #[error("line {line}, column {column:?}: {text:?} {cause}")]
    #[non_exhaustive]
    Cell {
        line: u64,
        column: String,
        text: String,
        cause: &'static str,
        option: Option<&'static str>,
    },
    /// A column as a whole cannot be used.
    #[error("column {column:?} {cause}")]
    #[non_exhaustive]
    Column { column: String, cause: String },
    /// A column that is needed is not there.
    #[error("there is no column {column:?}; the columns are {available}")]
    #[non_exhaustive]
    MissingColumn { column: String, available: String },
    /// The table as a whole cannot be used.
    #[error("{0}")]
    Table(String),
    /// The system refused the memory.
    #[error("there is not enough memory for {what}, of {bytes} bytes")]
    #[non_exhaustive]
    Memory { what: &'static str, bytes: u64 },
    /// A saved encoder is damaged.
    #[error("cannot read the encoder: {0}")]
    Encoder(String),
    /// Reading failed.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// The fault is in this file.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        path: PathBuf,
        #[source]
        cause: Box<Error>,
    },
}

#[cfg(feature = "tables")]
impl Error {
    /// The option that would settle what a file has left open: `header`, `decimal`, `dates`,
    /// `encoding` or `missing`. [`CsvFormat`](crate::CsvFormat) and [`Reader`](crate::Reader) have
    /// them, and so have the examples `train` and `predict`.
    pub fn option(&self) -> Option<&'static str> {
        match self {
            Self::Line { option, .. } | Self::Cell { option, .. } => *option,
            Self::File { cause, .. } => cause.option(),
            _ => None,
        }
    }

    pub(crate) fn line(line: u64, cause: impl Into<String>) -> Self {
        Self::Line {
            line,
            cause: cause.into(),
            option: None,
        }
    }

    pub(crate) fn column(column: &str, cause: impl Into<String>) -> Self {
        Self::Column {
            column: column.into(),
            cause: cause.into(),
        }
    }

    pub(crate) fn missing_column<'a>(
        column: &str,
        available: impl Iterator<Item = &'a str>,
    ) -> Self {
        let mut names: Vec<String> = available
            .take(31)
            .map(|name| format!("\"{name:.60}\""))
            .collect();
        names
            .iter_mut()
            .skip(30)
            .for_each(|name| *name = "…".into());
        Self::MissingColumn {
            column: column.into(),
            available: names.join(", "),
        }
    }
}

#[cfg(any(feature = "tables", feature = "idx"))]
impl Error {
    pub(crate) fn in_file(self, path: &std::path::Path) -> Self {
        Self::File {
            path: path.into(),
            cause: Box::new(self),
        }
    }
}

impl From<OutOfRange> for Error {
    fn from(OutOfRange { name, need, found }: OutOfRange) -> Self {
        Self::Setting {
            name,
            need: need.into(),
            found,
        }
    }
}

/// For a range that depends on the data.
pub(crate) fn require(
    holds: bool,
    name: &'static str,
    need: impl ToString,
    found: f64,
) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(Error::Setting {
            name,
            need: need.to_string(),
            found,
        })
    }
}

pub(crate) fn require_rows(rows: &[usize], count: usize) -> Result<()> {
    rows.iter().try_for_each(|&row| {
        require(
            row < count,
            "a row",
            format_args!("below {count}"),
            row as f64,
        )
    })
}
