//! The weights of samples and of classes.

use crate::data::targets::TargetData;
use crate::data::views::View;
use crate::error::Result;
use crate::float::Float;
use mlp_simd::Allowed;
use ndarray::Ix1;

/// The weight of each row: its own times its class's.
#[derive(Clone, Copy)]
pub struct Weights<'a, F> {
    pub samples: Option<View<'a, F, Ix1>>,
    pub classes: &'a [f64],
    mean: f64,
}

impl<'a, F: Float> Weights<'a, F> {
    /// They count as they stand, until they are given a mean.
    pub fn new(samples: Option<View<'a, F, Ix1>>, classes: &'a [f64]) -> Self {
        Self {
            samples,
            classes,
            mean: 1.0,
        }
    }

    #[inline(always)]
    pub fn are_given(&self) -> bool {
        self.samples.is_some() || !self.classes.is_empty()
    }

    /// Sets the mean weight of the whole set.
    pub fn divide_by(&mut self, mean: f64) -> Result<()> {
        self.mean = mean;
        Ok(Allowed::Positive.check("the mean weight of the samples", mean)?)
    }

    /// The weight over the mean weight of the whole set. So a weight acts also in a batch of one.
    #[inline]
    pub fn relative(&self, targets: &TargetData<'_, F>, row: usize) -> f64 {
        self.absolute(targets, row) / self.mean
    }

    #[inline]
    pub fn absolute(&self, targets: &TargetData<'_, F>, row: usize) -> f64 {
        let class = match (targets, self.classes) {
            (_, []) => 1.0,
            (TargetData::Classes(indices), weights) => weights[indices[row]],
            (TargetData::Values(values), &[no, yes]) if values.view.ncols() == 1 => {
                let target = values.view[(row, 0)].widen();
                (1.0 - target) * no + target * yes
            }
            (TargetData::Values(values), weights) => values
                .view
                .row(row)
                .iter()
                .zip(weights)
                .map(|(target, weight)| target.widen() * weight)
                .sum(),
        };
        self.samples.map_or(1.0, |weights| weights[row].widen()) * class
    }
}

/// The weight of some rows together.
#[derive(Clone, Copy, Debug, Default)]
pub struct TotalWeight {
    pub sum: f64,
    pub rows: u64,
}

impl TotalWeight {
    pub fn mean(self) -> f64 {
        self.sum / self.rows as f64
    }
}
