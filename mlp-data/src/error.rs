//! What can go wrong.

use std::path::{Path, PathBuf};

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused. Each message gives the place, the need and what was found.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    /// A setting or a size is out of range.
    #[error("{name} must be {need}, got {found}")]
    Setting { name: &'static str, need: String, found: f64 },
    /// The bytes are not an IDX file.
    #[error("not a valid IDX file: {0}")]
    Idx(String),
    /// Reading failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The fault is in this file.
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: Box<Error> },
}

impl Error {
    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self::File { path: path.into(), cause: Box::new(self) }
    }
}

pub(crate) fn require(holds: bool, name: &'static str, need: impl ToString, found: f64) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Setting { name, need: need.to_string(), found }) }
}
