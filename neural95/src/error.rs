//! What can go wrong.

use mlp_simd::OutOfRange;

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    /// A setting is out of range.
    #[error("{name} must be {need}, got {found}")]
    #[non_exhaustive]
    Setting {
        name: &'static str,
        need: &'static str,
        found: f64,
    },
    /// An image or an answer has the wrong length.
    #[error("{what} must have {expected} values, got {found}")]
    #[non_exhaustive]
    Length {
        what: &'static str,
        expected: usize,
        found: usize,
    },
    /// A value is not an intensity.
    #[error("{what} must lie from 0 to 1, but value {index} is {found}")]
    #[non_exhaustive]
    Intensity {
        what: &'static str,
        index: usize,
        found: f32,
    },
    /// ASCII art cannot be read. Lines count from 1.
    #[error("line {line} of the drawing: {cause}")]
    #[non_exhaustive]
    Art { line: usize, cause: String },
    /// The bytes are not a .NFS file as this crate understands them.
    #[error("not a .NFS symbol set: {0}")]
    Nfs(String),
    /// A network or its file was refused, or a file could not be read.
    #[error(transparent)]
    Model(#[from] mlp::Error),
}

impl From<OutOfRange> for Error {
    fn from(OutOfRange { name, need, found }: OutOfRange) -> Self {
        Self::Setting { name, need, found }
    }
}

pub(crate) fn check_intensities(what: &'static str, expected: usize, values: &[f32]) -> Result<()> {
    if values.len() != expected {
        return Err(Error::Length {
            what,
            expected,
            found: values.len(),
        });
    }
    let Some(index) = values.iter().position(|value| !(0.0..=1.0).contains(value)) else {
        return Ok(());
    };
    Err(Error::Intensity {
        what,
        index,
        found: values[index],
    })
}
