//! The training of an ensemble.
//!
//! The rows of a [`task`] are dealt to [`folds`]. Each [`member`] trains on all but one of them.
//! [`rounds`] decides which members are trained, and [`weighting`] how much each counts.

mod copies;
mod folds;
mod gates;
mod member;
mod rounds;
mod task;
mod weighting;

pub use task::Task;
pub use weighting::HeldOut;
