#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "what users see of it is documented")]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod aligned;
mod float;
mod range;
pub mod threads;
#[cfg(feature = "vectors")]
mod vectors;

pub use aligned::Aligned;
pub use float::{Float, lanes, precompiled};
pub use range::{Allowed, OutOfRange, require};
#[cfg(feature = "vectors")]
pub use vectors::*;
