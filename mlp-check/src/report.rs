//! What all checks report.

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
pub fn assert_ran_and_passed(report: mlp::Result<impl Report>) {
    match report {
        Ok(report) => report.assert(),
        Err(error) => panic!("the check could not run: {error}"),
    }
}

pub fn outcome(report: &impl Report) -> &'static str {
    if report.passed() { "passed" } else { "FAILED" }
}

/// The largest absolute value; NaN if there is one.
pub fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values
        .into_iter()
        .map(f64::abs)
        .max_by(f64::total_cmp)
        .unwrap_or(0.0)
}
