//! What can go wrong.

use crate::user_error::UserError;
use alloc::string::String;
use mlp_simd::OutOfRange;

/// The result of a call that can fail.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Why an optimizer, a solver, a schedule or clipping refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error("{name} must be {need}, got {found}")]
    #[non_exhaustive]
    Setting {
        /// The setting.
        name: &'static str,
        /// Its range.
        need: &'static str,
        /// Its value.
        found: f64,
    },
    /// A slice has the wrong length.
    #[error("{what} must have {expected} entries, got {found}")]
    #[non_exhaustive]
    Length {
        /// The slice.
        what: &'static str,
        /// The length needed.
        expected: usize,
        /// Its length.
        found: usize,
    },
    /// The gradient holds NaN or an infinity. Nothing was changed.
    #[error("the gradient must be finite, but entry {index} is {found}")]
    #[non_exhaustive]
    NonFiniteGradient {
        /// The first such entry.
        index: usize,
        /// Its value.
        found: f64,
    },
    /// The step would have made a parameter or its state non-finite, so it stopped part of the way.
    #[error(
        "the update of parameter {index} is not finite; try a lower learning rate, or clipping"
    )]
    #[non_exhaustive]
    Overflow {
        /// The first such parameter.
        index: usize,
    },
    /// [`AdamW`](crate::AdamW) was not told which parameters are weights.
    #[error(
        "AdamW decays weights but not biases, so it must be told which is which: call set_weight_ranges"
    )]
    WeightRangesUnknown,
    /// The weight ranges are out of order, overlap, or reach past the parameters.
    #[error(
        "weight ranges must ascend without overlap within the {parameters} parameters, got {start}..{end}"
    )]
    #[non_exhaustive]
    WeightRange {
        /// Where the range at fault starts.
        start: usize,
        /// Where it ends.
        end: usize,
        /// The number of parameters.
        parameters: usize,
    },
    /// The groups are out of order, overlap, or reach past the parameters.
    #[error(
        "groups must ascend without overlap within the {parameters} parameters, got {start}..{end}"
    )]
    #[non_exhaustive]
    GroupRange {
        /// Where the group at fault starts.
        start: usize,
        /// Where it ends.
        end: usize,
        /// The number of parameters.
        parameters: usize,
    },
    /// The optimizer has no setting of this name.
    #[error("the optimizer has no setting {name:?}")]
    #[non_exhaustive]
    UnknownSetting {
        /// The name.
        name: String,
    },
    /// A saved state does not fit this optimizer.
    #[error("cannot restore the optimizer: {0}")]
    State(String),
    /// A solver's objective is NaN or infinite where a step should start.
    #[error("the objective must be finite where the solver starts, got {found}")]
    #[non_exhaustive]
    NonFiniteValue {
        /// Its value.
        found: f64,
    },
    /// Levenberg-Marquardt was given an objective that is no sum of squares.
    #[error(
        "Levenberg-Marquardt needs a sum of squares with its residuals; for any other objective, use L-BFGS or Broyden"
    )]
    NoResiduals,
    /// A solver would need more than its [limit](crate::Solver::memory_limit).
    #[error(
        "for {variables} variables this solver needs {bytes} bytes, past its limit of {limit}; use L-BFGS with a short history, or raise memory_limit"
    )]
    #[non_exhaustive]
    TooLarge {
        /// The length of the point.
        variables: usize,
        /// What it would need.
        bytes: u64,
        /// What it may take.
        limit: u64,
    },
    /// The system refused the memory.
    #[error("there is not enough memory for {what}, of {bytes} bytes")]
    #[non_exhaustive]
    Memory {
        /// What it was for.
        what: &'static str,
        /// Its size.
        bytes: u64,
    },
    /// An optimizer or an objective of your own failed.
    #[error("the optimizer failed: {0}")]
    User(#[source] UserError),
}

/// For an optimizer of your own. Variants may gain fields, so other crates make them through these.
impl Error {
    /// An [`Error::User`], from any error or text.
    pub fn user(cause: impl Into<UserError>) -> Self {
        Self::User(cause.into())
    }

    /// An [`Error::Setting`].
    pub fn setting(name: &'static str, need: &'static str, found: f64) -> Self {
        Self::Setting { name, need, found }
    }

    /// An [`Error::Length`].
    pub fn length(what: &'static str, expected: usize, found: usize) -> Self {
        Self::Length {
            what,
            expected,
            found,
        }
    }

    /// An [`Error::Overflow`], which a trainer treats as divergence.
    pub fn overflow(index: usize) -> Self {
        Self::Overflow { index }
    }

    /// The error for `len` of `f64`.
    pub(crate) fn memory(what: &'static str, len: usize) -> Self {
        let bytes = (len as u64).saturating_mul(size_of::<f64>() as u64);
        Self::Memory { what, bytes }
    }
}

impl From<OutOfRange> for Error {
    fn from(OutOfRange { name, need, found }: OutOfRange) -> Self {
        Self::Setting { name, need, found }
    }
}
