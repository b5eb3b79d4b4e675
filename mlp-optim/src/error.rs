//! What can go wrong.

use alloc::string::String;
use mlp_simd::OutOfRange;

/// The result of a call that can fail.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Why an optimizer, a schedule or clipping refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error("{name} must be {need}, got {found}")]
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
    NonFiniteGradient {
        /// The first such entry.
        index: usize,
        /// Its value.
        found: f64,
    },
    /// The step would have made a parameter or its state non-finite, so it stopped part of the way.
    #[error("the update of parameter {index} is not finite; try a lower learning rate, or clipping")]
    Overflow {
        /// The first such parameter.
        index: usize,
    },
    /// [`AdamW`](crate::AdamW) was not told which parameters are weights.
    #[error("AdamW decays weights but not biases, so it must be told which is which: call set_weight_ranges")]
    WeightRangesUnknown,
    /// The weight ranges are out of order, overlap, or reach past the parameters.
    #[error(
        "weight ranges must ascend without overlap within the {parameters} parameters, got {start}..{end}"
    )]
    WeightRange {
        /// Where the range at fault starts.
        start: usize,
        /// Where it ends.
        end: usize,
        /// The number of parameters.
        parameters: usize,
    },
    /// A saved state does not fit this optimizer.
    #[error("cannot restore the optimizer: {0}")]
    State(String),
}

impl From<OutOfRange> for Error {
    fn from(OutOfRange { name, need, found }: OutOfRange) -> Self {
        Self::Setting { name, need, found }
    }
}
