#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod activation;
mod architecture;
mod backprop;
mod data;
mod derivatives;
mod engine;
mod error;
mod estimators;
mod float;
mod formats;
mod loss;
mod memory;
pub mod metrics;
mod network;
mod parse;
mod place;
mod problem;
mod quantity;
mod random;
#[cfg(feature = "tables")]
pub mod tables;
mod train;

pub use mlp_optim as optim;
pub use mlp_optim::UserError;
pub use ndarray;

pub use activation::Activation;
pub use architecture::{Embedding, LayerNorm, MAX_PARAMETERS, Operation, Stage, Tensor};
pub use backprop::Backprop;
pub use data::{AsMatrix, Labels, Samples, Targets, from_rows};
pub use derivatives::Derivatives;
pub use error::{Error, Result};
pub use estimators::{
    Classifier, EnsemblePredictor, Fit, FitSettings, Intervals, Progress, Recipe, Regressor,
};
pub use float::Float;
#[cfg(feature = "bytes")]
pub use formats::{Model, StateDict};
pub use loss::{Loss, LossFunction};
pub use mlp_optim::Control;
pub use network::{Builder, Group, Init, Layer, LayerMut, Network, Predictor, Scratch};
pub use place::{Place, Role};
pub use problem::{Domain, Dual, Point, Problem, Residuals, Term};
pub use quantity::Quantity;
pub use train::{Epoch, History, Run, Step, Stop, Trainer, TrainerSettings};
