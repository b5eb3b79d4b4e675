#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod clip;
#[doc(hidden)]
pub mod cpu;
mod error;
mod float;
mod optimizer;
mod optimizers;
mod schedule;

pub use clip::{Clip, norm};
pub use cpu::InstructionSet;
#[doc(hidden)]
pub use error::Allowed;
pub use error::{Error, Result};
pub use float::Float;
pub use optimizer::{Optimizer, State};
pub use optimizers::{Adam, AdamW, Momentum, Nesterov, RmsProp, Rprop, Sgd};
pub use schedule::Schedule;
