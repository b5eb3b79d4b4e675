//! Level 1: arrays in, a fitted model out.
//!
//! [`classifier`] and [`regressor`] turn their targets into a task. [`training`] fits a
//! [`preparation`] of the inputs and then an [`ensemble`], with the [`settings`] that [`fit`] has
//! collected.

mod classes;
mod classifier;
mod ensemble;
mod fit;
mod intervals;
mod open;
mod predictor;
mod preparation;
mod recipe;
mod regressor;
mod settings;
mod training;

pub use classifier::Classifier;
pub(crate) use ensemble::Ensemble;
pub use fit::{Fit, Progress};
pub use intervals::Intervals;
pub use predictor::EnsemblePredictor;
#[cfg(any(feature = "serde", feature = "onnx"))]
pub(crate) use preparation::{CategoryTable, Curve};
pub(crate) use preparation::{Preparation, REACH};
pub use recipe::Recipe;
pub use regressor::Regressor;
pub use settings::FitSettings;
#[cfg(feature = "tables")]
pub(crate) use training::HeldOut;
#[cfg(feature = "serde")]
pub(crate) use {classes::Classes, preparation::Scaler};
