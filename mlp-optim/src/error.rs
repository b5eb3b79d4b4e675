//! What can go wrong, and the ranges that settings are held to.

use alloc::string::String;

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

/// The values that a setting may take. None includes NaN or an infinity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Allowed {
    Finite,
    NonNegative,
    Positive,
    /// From 0 to just under 1.
    Fraction,
    /// From just over 0 to 1.
    Shrinking,
    Growing,
}

#[allow(missing_docs)]
impl Allowed {
    #[inline]
    pub fn check(self, name: &'static str, found: f64) -> Result<()> {
        let (holds, need) = match self {
            Self::Finite => (true, "finite"),
            Self::NonNegative => (found >= 0.0, "finite and at least 0"),
            Self::Positive => (found > 0.0, "finite and above 0"),
            Self::Fraction => ((0.0..1.0).contains(&found), "at least 0 and below 1"),
            Self::Shrinking => (found > 0.0 && found <= 1.0, "above 0 and at most 1"),
            Self::Growing => (found >= 1.0, "finite and at least 1"),
        };
        if holds && found.is_finite() { Ok(()) } else { Err(Error::Setting { name, need, found }) }
    }
}
