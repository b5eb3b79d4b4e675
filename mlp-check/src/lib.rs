#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod differences;
mod gradient;
mod health;
mod ln2;
mod rounding;
#[cfg(feature = "proptest")]
pub mod strategies;
mod symmetry;
mod xor;

pub use differences::{Entry, GradientReport, Location, Verdict};
pub use gradient::{GradientCheck, assert_gradients};
pub use health::{HealthReport, LayerHealth, assert_healthy, health};
pub use ln2::{Ln2Report, assert_ln2_invariant, ln2_invariant, ln2_invariant_of};
pub use symmetry::{SymmetryReport, assert_symmetry, permute_units, same_outputs, symmetry};
pub use xor::{XorReport, assert_xor, xor, xor_with};

use std::fmt::Display;

/// What a check found. An `Err` in its place means that the check could not run.
pub trait Report: Display {
    /// Whether the check holds.
    fn passed(&self) -> bool;

    /// # Panics
    /// With the report, unless it passed.
    #[track_caller]
    fn assert(&self) {
        assert!(self.passed(), "{self}");
    }
}

#[track_caller]
fn assert_ran_and_passed(report: mlp::Result<impl Report>) {
    match report {
        Ok(report) => report.assert(),
        Err(error) => panic!("the check could not run: {error}"),
    }
}

fn outcome(report: &impl Report) -> &'static str {
    if report.passed() { "passed" } else { "FAILED" }
}

/// The largest absolute value; NaN if there is one.
fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap_or(0.0)
}
