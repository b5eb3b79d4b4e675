#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod derivatives;
mod differences;
mod gradient;
mod health;
mod ln2;
mod report;
mod rounding;
#[cfg(feature = "proptest")]
pub mod strategies;
mod symmetry;
mod xor;

pub use derivatives::assert_derivatives;
pub use differences::{Entry, GradientReport, Location, Verdict};
pub use gradient::{GradientCheck, assert_gradients};
pub use health::{HealthReport, LayerHealth, assert_healthy, health};
pub use ln2::{Ln2Report, assert_ln2_invariant, ln2_invariant, ln2_invariant_of};
pub use report::Report;
pub use symmetry::{SymmetryReport, assert_symmetry, permute_units, same_outputs, symmetry};
pub use xor::{XorReport, assert_xor, xor, xor_with};
