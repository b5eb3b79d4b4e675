#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod activation;
mod backprop;
mod engine;
mod error;
mod estimators;
#[cfg(feature = "bytes")]
mod files;
mod float;
mod loss;
mod memory;
pub mod metrics;
mod network;
#[cfg(feature = "onnx")]
mod onnx;
mod random;
mod samples;
mod trainer;

pub use mlp_optim as optim;
pub use ndarray;

pub use activation::Activation;
pub use backprop::Backprop;
pub use engine::plan::MAX_PARAMETERS;
pub use error::{Error, Result};
pub use estimators::{Classifier, Fit, Labels, Progress, Regressor};
#[cfg(feature = "bytes")]
pub use files::{Model, StateDict};
pub use float::Float;
pub use loss::{Loss, LossFunction};
pub use network::{Builder, Init, Layer, LayerMut, Network, Place, Predictor, Scratch};
pub use samples::{Samples, Targets};
pub use trainer::{Control, Epoch, History, Run, Step, Stop, Trainer};
