//! What a network is, but for the values of its parameters.
//!
//! It is a sequence of *stages*, each an operation and an activation. The engine, the files and the
//! export walk those. Users count *layers*: a dense stage, with the other stages that belong to it.

mod embedding;
mod grouping;
mod layer_range;
mod sequence;
mod stage;
mod tensor;

pub use embedding::{
    EmbeddedColumn, Embedding, MIXTURES, check_categories, plain_columns, row_of_code,
};
pub use layer_range::LayerRange;
pub use sequence::{Architecture, Description, MAX_PARAMETERS, Output};
pub use stage::{LayerNorm, Operation, Stage};
pub use tensor::Tensor;
