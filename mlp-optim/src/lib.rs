#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod clip;
mod control;
mod error;
mod group;
mod optimizer;
mod optimizers;
mod schedule;
mod solvers;
mod user_error;

pub use clip::{Clip, norm};
pub use control::Control;
pub use error::{Error, Result};
pub use group::ParameterGroup;
pub use mlp_simd::{Float, InstructionSet};
pub use optimizer::{Optimizer, State};
pub use optimizers::{Adam, AdamW, Momentum, Nesterov, RmsProp, Rprop, Sgd};
pub use schedule::{Decay, Schedule};
pub use solvers::{
    Function, Iteration, Next, NormalEquations, Objective, Outcome, Reason, Solver, SumOfSquares,
};
pub use user_error::UserError;
