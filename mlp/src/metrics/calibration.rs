//! Whether probabilities come true as often as they say.

use crate::data::{AsMatrix, Targets, check_probabilities};
use crate::error::Result;
use crate::float::Float;
use crate::metrics::classification::binary;
use alloc::vec;
use alloc::vec::Vec;
use mlp_simd::require;

/// The rows whose probability lies in one interval.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Bin {
    /// Their number.
    pub rows: usize,
    /// Their mean probability of class 1.
    pub predicted: f64,
    /// The share of them that have it.
    pub observed: f64,
}

/// The calibration curve, in this many equal intervals from 0 to 1, and at most 10,000. As in
/// scikit-learn, a probability on an edge goes to the lower one, and empty ones are left out. The
/// probabilities are one column for class 1, or one for each of two classes.
pub fn calibration<'a, F: Float>(
    probabilities: impl AsMatrix<'a, F>,
    truth: impl Into<Targets<'a, F>>,
    bins: usize,
) -> Result<Vec<Bin>> {
    require(
        (1..=10_000).contains(&bins),
        "the number of bins",
        "from 1 to 10000",
        bins as f64,
    )?;
    let probabilities = probabilities.into();
    check_probabilities("the probabilities", &probabilities)?;
    let edges = Vec::from_iter((1..bins).map(|edge| edge as f64 * (1.0 / bins as f64)));
    let mut sums = vec![Bin::default(); bins];
    for (probability, is_positive) in binary(probabilities, truth.into())? {
        let sum = &mut sums[edges.partition_point(|&edge| edge < probability)];
        sum.rows += 1;
        sum.predicted += probability;
        sum.observed += f64::from(is_positive);
    }
    let mean = |Bin {
                    rows,
                    predicted,
                    observed,
                }| Bin {
        rows,
        predicted: predicted / rows as f64,
        observed: observed / rows as f64,
    };
    Ok(sums
        .into_iter()
        .filter(|sum| sum.rows > 0)
        .map(mean)
        .collect())
}
