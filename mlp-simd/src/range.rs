//! The ranges that settings are held to. Each crate's error converts from [`OutOfRange`].

/// A setting that is out of range.
#[derive(Clone, Copy, Debug)]
pub struct OutOfRange {
    pub name: &'static str,
    /// The range, in words.
    pub need: &'static str,
    pub found: f64,
}

/// The usual ranges. None includes NaN or an infinity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Allowed {
    Finite,
    NonNegative,
    Positive,
    AtLeastOne,
    FromZeroBelowOne,
    AboveZeroBelowOne,
    AboveZeroToOne,
}

impl Allowed {
    #[inline]
    pub fn check(self, name: &'static str, found: f64) -> Result<(), OutOfRange> {
        let (holds, need) = match self {
            Self::Finite => (true, "finite"),
            Self::NonNegative => (found >= 0.0, "finite and at least 0"),
            Self::Positive => (found > 0.0, "finite and above 0"),
            Self::AtLeastOne => (found >= 1.0, "finite and at least 1"),
            Self::FromZeroBelowOne => ((0.0..1.0).contains(&found), "at least 0 and below 1"),
            Self::AboveZeroBelowOne => (found > 0.0 && found < 1.0, "above 0 and below 1"),
            Self::AboveZeroToOne => (found > 0.0 && found <= 1.0, "above 0 and at most 1"),
        };
        require(holds && found.is_finite(), name, need, found)
    }
}

/// The check for any other range.
#[inline]
pub fn require(
    holds: bool,
    name: &'static str,
    need: &'static str,
    found: f64,
) -> Result<(), OutOfRange> {
    if holds {
        Ok(())
    } else {
        Err(OutOfRange { name, need, found })
    }
}
