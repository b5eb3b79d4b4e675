/// Why there is no answer. Inputs count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(dead_code, missing_docs)]
pub enum Error {
    /// This input is NaN or infinite.
    NotFinite { input: usize },
    /// This input is not among the codes of its categories.
    UnknownCode { input: usize },
    /// The inputs are so large that an output is not finite.
    Overflow,
}

impl core::fmt::Display for Error {
    fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        match self {
            Self::NotFinite { input } => write!(out, "input {input} is not finite"),
            Self::UnknownCode { input } => write!(out, "input {input} is no category's code"),
            Self::Overflow => out.write_str("an output is not finite"),
        }
    }
}

impl core::error::Error for Error {}

/// The outputs for one row of inputs. It allocates nothing, and cannot panic.
///
/// # Errors
/// An input is not finite, or is no code of its categories, or an output overflows.
pub fn predict(inputs: &[Real; INPUTS]) -> Result<[Real; OUTPUTS], Error> {
    if let Some(input) = inputs.iter().position(|x| !x.is_finite()) {
        return Err(Error::NotFinite { input });
    }
    let outputs = model(inputs)?;
    if outputs.iter().all(|y| y.is_finite()) {
        Ok(outputs)
    } else {
        Err(Error::Overflow)
    }
}
