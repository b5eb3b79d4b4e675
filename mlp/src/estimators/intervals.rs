//! Prediction intervals, from the errors on rows that were held out: conformal prediction.

use crate::error::{Error, Result};
use crate::float::Float;
use alloc::vec::Vec;
use mlp_simd::require;
use ndarray::{Array2, ArrayView2};

/// The most errors that are kept for each target.
const KEPT_ERRORS: usize = 1999;

/// Where the targets of some rows are likely to lie.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Intervals<F> {
    /// A column for each target.
    pub lower: Array2<F>,
    /// The same.
    pub upper: Array2<F>,
}

/// For each target, the sizes of these rows' errors in ascending order, thinned out evenly.
pub fn error_sizes<F: Float>(
    outputs: ArrayView2<'_, F>,
    truth: ArrayView2<'_, F>,
    rows: &[usize],
) -> Vec<Vec<F>> {
    let sizes_of = |target: usize| {
        let size = |&row: &usize| (outputs[(row, target)] - truth[(row, target)]).abs();
        let mut sizes = Vec::from_iter(rows.iter().map(size));
        sizes.sort_unstable_by(|a, b| a.widen().total_cmp(&b.widen()));
        let kept = sizes.len().min(KEPT_ERRORS) as u64;
        let rank = |index: u64| (index * (sizes.len() as u64 + 1)).div_ceil(kept + 1) as usize;
        (1..=kept).map(|index| sizes[rank(index) - 1]).collect()
    };
    (0..truth.ncols()).map(sizes_of).collect()
}

/// The size below which a new error lies with this probability.
pub fn half_width<F: Float>(sizes: &[F], coverage: f64) -> Result<F> {
    require(
        coverage > 0.0 && coverage < 1.0,
        "the coverage",
        "above 0 and below 1",
        coverage,
    )?;
    // A new error is as likely to take any place among the known ones.
    let rank = libm::ceil(coverage * (sizes.len() + 1) as f64) as usize;
    sizes.get(rank - 1).copied().ok_or(Error::Usage(
        "the model knows too few held-out errors for this coverage; ask for less, or fit it on more rows",
    ))
}
