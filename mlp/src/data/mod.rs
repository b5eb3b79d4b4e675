//! The user's data: borrowed views of it, and every check of it. The engine trusts what has passed
//! them.

mod batch;
mod checks;
mod labels;
mod matrix;
mod samples;
mod targets;
mod views;
mod weights;

pub use batch::Batch;
#[cfg(feature = "bytes")]
pub use batch::check_loss;
pub use checks::{check_finite, check_inputs, check_probabilities, check_sample_weights};
pub use labels::{LabelData, LabelList, Labels};
pub use matrix::{AsMatrix, from_rows};
pub use samples::Samples;
pub use targets::{TargetData, Targets};
pub use views::{Matrix, Rows, View};
pub use weights::TotalWeight;
