//! Level 1: arrays in, a fitted model out.
//!
//! [`classifier`] and [`regressor`] turn their targets into a task. [`members`] trains an
//! [`ensemble`] on it, with the [`settings`] that [`fit`] has collected.

mod classes;
mod classifier;
mod ensemble;
mod fit;
mod members;
mod regressor;
mod scaler;
mod settings;

pub use classifier::Classifier;
#[cfg(any(feature = "serde", feature = "onnx"))]
pub(crate) use ensemble::Ensemble;
pub use fit::{Fit, Progress};
pub use regressor::Regressor;
#[cfg(feature = "onnx")]
pub(crate) use scaler::REACH;
pub use settings::FitSettings;
#[cfg(feature = "serde")]
pub(crate) use {classes::Classes, scaler::Scaler};
