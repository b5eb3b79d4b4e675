//! What can go wrong. Rows, columns and layers count from 0, and epochs from 1.

use crate::activation::Activation;
use crate::loss::Loss;
use crate::place::Place;
use crate::quantity::Quantity;
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use mlp_optim::UserError;
use mlp_simd::OutOfRange;

/// The result of a call that can fail.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Why a call was refused. Each message gives the place, the need and what was found.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    /// A size does not fit.
    #[error("{what} must be {expected}, got {found}")]
    #[non_exhaustive]
    Shape {
        what: &'static str,
        expected: usize,
        found: usize,
    },
    /// Rows that should make a matrix differ in length.
    #[error("each row must have {expected} values, like the first, but row {row} has {found}")]
    #[non_exhaustive]
    RowLength {
        row: usize,
        expected: usize,
        found: usize,
    },
    /// An index is past the end.
    #[error("{what} must be below {count}, got {found}")]
    #[non_exhaustive]
    Index {
        what: &'static str,
        count: usize,
        found: usize,
    },
    /// There is nothing to work on.
    #[error("{what} needs at least one {needs}, got none")]
    #[non_exhaustive]
    Empty {
        what: &'static str,
        needs: &'static str,
    },
    /// A layer has no neurons.
    #[error("the width of layer {layer} must be at least 1, got 0")]
    #[non_exhaustive]
    ZeroWidth { layer: usize },
    /// Stages are combined in a way that cannot work.
    #[error("in layer {layer}, {problem}")]
    #[non_exhaustive]
    Architecture { layer: usize, problem: &'static str },
    /// A residual block gives another number of values than it takes.
    #[error(
        "the residual block that ends in layer {layer} takes {inputs} values, so it must give {inputs}, got {outputs}"
    )]
    #[non_exhaustive]
    ResidualWidth {
        layer: usize,
        inputs: usize,
        outputs: usize,
    },
    /// A column was given two embeddings.
    #[error("a column can have one embedding, but column {column} has more")]
    #[non_exhaustive]
    EmbeddedTwice { column: usize },
    /// The network is past [`MAX_PARAMETERS`](crate::MAX_PARAMETERS).
    #[error(
        "layer {layer}, of {inputs} × {outputs} weights, takes the network past the limit of {limit} parameters"
    )]
    #[non_exhaustive]
    TooLarge {
        layer: usize,
        inputs: usize,
        outputs: usize,
        limit: usize,
    },
    /// The system refused the memory.
    #[error("there is not enough memory for {what}, of {bytes} bytes")]
    #[non_exhaustive]
    Memory { what: &'static str, bytes: u64 },
    /// A setting is out of range.
    #[error("{name} must be {need}, got {found}")]
    #[non_exhaustive]
    Setting {
        name: &'static str,
        need: &'static str,
        found: f64,
    },
    /// An entry of the data is not finite, or is out of range.
    #[error("{what} must be {need}, but row {row}, column {column} is {found}")]
    #[non_exhaustive]
    Value {
        what: &'static str,
        need: &'static str,
        row: usize,
        column: usize,
        found: f64,
    },
    /// A row of targets is not a probability distribution.
    #[error("each row of targets must sum to 1 under CrossEntropy, but row {row} sums to {found}")]
    #[non_exhaustive]
    TargetSum { row: usize, found: f64 },
    /// A class index has no output.
    #[error("class indices must be below {classes}, but row {row} has {found}")]
    #[non_exhaustive]
    Class {
        row: usize,
        classes: usize,
        found: usize,
    },
    /// An input is not one of its [embedding](crate::Embedding::Categories)'s codes.
    #[error(
        "the codes in column {column} must be whole numbers from 0 to below {count}, but row {row} has {found}"
    )]
    #[non_exhaustive]
    Code {
        row: usize,
        column: usize,
        count: usize,
        found: f64,
    },
    /// A label is not among the class names that were given.
    #[error("labels must be among the class names, but row {row} has {found:?}")]
    #[non_exhaustive]
    UnknownClass { row: usize, found: String },
    /// A text does not name an activation.
    #[error("an activation must be one of {known}, got {found:?}")]
    #[non_exhaustive]
    UnknownActivation { known: String, found: String },
    /// A loss does not match the last layer.
    #[error("{loss:?} needs a last layer of {need}, got {found:?} with {outputs} output(s)")]
    #[non_exhaustive]
    LossPairing {
        loss: Loss,
        need: &'static str,
        found: Activation,
        outputs: usize,
    },
    /// A derivative cannot be taken.
    #[error("cannot compute {quantity}: {problem}")]
    #[non_exhaustive]
    Derivative {
        quantity: Quantity,
        problem: &'static str,
    },
    /// A second derivative would pass through an activation whose slope jumps.
    #[error(
        "cannot compute {quantity} through the {activation} of layer {layer}: its slope jumps at 0, and a second derivative would miss that; use a smooth activation, such as tanh"
    )]
    #[non_exhaustive]
    Kink {
        quantity: Quantity,
        layer: usize,
        activation: Activation,
    },
    /// A weight or bias is NaN or infinite.
    #[error("parameters must be finite, but the {place} is {found}")]
    #[non_exhaustive]
    NonFiniteParameter { place: Place, found: f64 },
    /// Finite inputs and parameters gave a result that is not.
    #[error(
        "{what} is not finite, although the data and the parameters are; scale the data down, or lower the learning rate"
    )]
    #[non_exhaustive]
    Overflow { what: &'static str },
    /// Training blew up. The network and the schedule were set back to an earlier point, and the
    /// optimizer was reset.
    #[error(
        "training diverged in epoch {epoch}; try a learning rate below {rate}, or scale the data"
    )]
    #[non_exhaustive]
    Diverged { epoch: u64, rate: f64 },
    /// The fault is in the validation set.
    #[error("in the validation set, {0}")]
    Validation(#[source] Box<Error>),
    /// A term's residual, or its derivative for a quantity, is NaN or infinite.
    #[error("residuals and their slopes must be finite, but one at the point {point:?} is not")]
    #[non_exhaustive]
    Residual { point: Vec<f64> },
    /// The fault is in a term of a [`Problem`](crate::Problem).
    #[error("in term {term}, {cause}")]
    #[non_exhaustive]
    Term {
        term: usize,
        #[source]
        cause: Box<Error>,
    },
    /// A call lacks something that it builds on.
    #[error("{0}")]
    Usage(&'static str),
    /// A loss of your own failed.
    #[error("the loss failed: {0}")]
    Loss(#[source] UserError),
    /// An observer failed.
    #[error("the observer failed: {0}")]
    Observer(#[source] UserError),
    /// The optimizer refused.
    #[error(transparent)]
    Optimizer(mlp_optim::Error),
    /// A table could not be read or encoded.
    #[cfg(feature = "tables")]
    #[error("{0}")]
    Table(#[from] mlp_data::Error),
    /// The bytes are not the model that was asked for.
    #[error("cannot read the model: {0}")]
    Format(String),
    /// The network does not fit the PyTorch file that it is to be written into.
    #[error("cannot write the network under its original names: {0}")]
    Export(String),
    /// A file could not be read or written.
    #[cfg(feature = "std")]
    #[error("cannot {action} {}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        action: &'static str,
        path: std::path::PathBuf,
        #[source]
        cause: std::io::Error,
    },
}

/// Variants may gain fields, so other crates make them through these.
impl Error {
    /// An [`Error::Shape`].
    pub fn shape(what: &'static str, expected: usize, found: usize) -> Self {
        Self::Shape {
            what,
            expected,
            found,
        }
    }

    /// An [`Error::Index`].
    pub fn index(what: &'static str, count: usize, found: usize) -> Self {
        Self::Index { what, count, found }
    }

    /// An [`Error::Empty`].
    pub fn empty(what: &'static str, needs: &'static str) -> Self {
        Self::Empty { what, needs }
    }

    /// An [`Error::Memory`].
    pub fn memory(what: &'static str, bytes: u64) -> Self {
        Self::Memory { what, bytes }
    }

    /// An [`Error::Io`].
    #[cfg(feature = "std")]
    pub fn io(action: &'static str, path: &std::path::Path, cause: std::io::Error) -> Self {
        Self::Io {
            action,
            path: path.into(),
            cause,
        }
    }
}

impl From<OutOfRange> for Error {
    fn from(OutOfRange { name, need, found }: OutOfRange) -> Self {
        Self::Setting { name, need, found }
    }
}

impl From<mlp_optim::Error> for Error {
    fn from(error: mlp_optim::Error) -> Self {
        match error {
            mlp_optim::Error::Setting {
                name, need, found, ..
            } => Self::Setting { name, need, found },
            other => Self::Optimizer(other),
        }
    }
}

#[cfg(feature = "serde")]
pub(crate) fn bad_file(cause: impl core::fmt::Display) -> Error {
    Error::Format(alloc::format!("{cause}"))
}

#[inline]
pub(crate) fn same_size(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found {
        Ok(())
    } else {
        Err(Error::Shape {
            what,
            expected,
            found,
        })
    }
}

#[inline]
pub(crate) fn below(what: &'static str, count: usize, found: usize) -> Result<()> {
    if found < count {
        Ok(())
    } else {
        Err(Error::Index { what, count, found })
    }
}
