#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod engine;
mod error;
mod findings;
pub mod nfs;
mod palette;
mod pipeline;
mod search;
mod symbols;
mod training;

pub use engine::{Engine, Learning, OutputRule, Sigmoid};
pub use error::{Error, Result};
pub use palette::{Colour, Palette};
pub use pipeline::{Pipeline, Reading};
pub use search::{SizeSearch, Trial};
pub use symbols::{Noise, Symbol, SymbolSet};
pub use training::{Goal, Part, Settings, Training};

/// The most inputs that the 1995 programs allowed. This crate has no such limit.
pub const ORIGINAL_MAX_INPUTS: usize = 100;
/// The most hidden units that they allowed.
pub const ORIGINAL_MAX_HIDDEN: usize = 100;
/// The most outputs that they allowed.
pub const ORIGINAL_MAX_OUTPUTS: usize = 100;
