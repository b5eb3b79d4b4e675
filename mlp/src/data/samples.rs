//! Training data as the user gives it.

use crate::data::matrix::AsMatrix;
use crate::data::targets::{TargetData, Targets};
use crate::data::views::View;
use crate::float::Float;
use ndarray::{AsArray, Ix1, Ix2};

/// Inputs with their targets, and optionally with weights or a choice of rows. It only borrows.
#[derive(Clone, Copy, Debug)]
pub struct Samples<'a, F> {
    pub(crate) inputs: View<'a, F, Ix2>,
    pub(crate) targets: TargetData<'a, F>,
    pub(crate) weights: Option<View<'a, F, Ix1>>,
    pub(crate) rows: Option<&'a [usize]>,
}

impl<'a, F: Float> Samples<'a, F> {
    /// One sample in each row of `inputs`, which may have any strides.
    pub fn new(inputs: impl AsMatrix<'a, F>, targets: impl Into<Targets<'a, F>>) -> Self {
        Self {
            inputs: inputs.into(),
            targets: targets.into().0,
            weights: None,
            rows: None,
        }
    }

    /// A weight for each row: finite and at least 0. The loss becomes the weighted mean, so only
    /// [`Trainer::step`](crate::Trainer::step), which sees a part of the set, takes weights that
    /// are all 0.
    #[must_use]
    pub fn weights(self, weights: impl AsArray<'a, F, Ix1>) -> Self {
        Self {
            weights: Some(weights.into()),
            ..self
        }
    }

    /// Uses only these rows, without copying them. The others are not looked at.
    #[must_use]
    pub fn rows(self, rows: &'a [usize]) -> Self {
        Self {
            rows: Some(rows),
            ..self
        }
    }
}
