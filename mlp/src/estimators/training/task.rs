//! What is to be learned, and how an answer to it is judged.

use crate::activation::Activation;
use crate::data::{Matrix, TargetData, View, check_finite, check_sample_weights};
use crate::error::{Error, Result, same_size};
use crate::estimators::fit::Fit;
use crate::float::Float;
use crate::loss::{Loss, LossFunction};
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;
use mlp_simd::Allowed;
use ndarray::{ArrayView2, Ix2};

/// The log loss of the true class's probability, less steep near 0: otherwise one sure mistake
/// would outweigh all else, and end training while the rest still improves.
fn surprise(probability: f64) -> f64 {
    const OFFSET: f64 = 0.01;
    -libm::log((probability + OFFSET) / (1.0 + OFFSET))
}

/// What a classifier or a regressor asks its members to learn.
pub struct Task<'a, F: Float> {
    pub inputs: View<'a, F, Ix2>,
    pub targets: TargetData<'a, F>,
    pub outputs: usize,
    pub last_activation: Activation,
    pub loss: Arc<dyn LossFunction<F>>,
    /// Each row's own weight times its class's.
    pub weights: Vec<f64>,
}

impl<F: Float> Task<'_, F> {
    /// Those that count.
    pub fn rows(&self) -> Vec<usize> {
        (0..self.weights.len())
            .filter(|&row| self.weights[row] > 0.0)
            .collect()
    }

    pub fn class_of(&self, row: usize) -> Option<usize> {
        match self.targets {
            TargetData::Classes(classes) => Some(classes[row]),
            TargetData::Values(_) => None,
        }
    }

    pub fn is_regression(&self) -> bool {
        self.last_activation == Activation::Linear
    }

    /// The weighted sum of these rows' errors. `outputs` has a row for each.
    pub fn error(&self, rows: &[usize], outputs: ArrayView2<'_, F>) -> Result<f64> {
        let mut targets = vec![F::zero(); self.outputs];
        let mut gradient = targets.clone();
        let mut sum = 0.0;
        for (&row, outputs) in rows.iter().zip(outputs.rows()) {
            let outputs = outputs
                .as_slice()
                .expect("outputs are stored row after row");
            if let Some(class) = self.class_of(row) {
                sum += self.weights[row] * surprise(outputs[class].widen());
                continue;
            }
            self.targets.copy_row(row, &mut targets);
            let mean_of = |term: &dyn Fn(f64, f64) -> f64| {
                let terms = outputs
                    .iter()
                    .zip(&targets)
                    .map(|(y, t)| term(y.widen(), t.widen()));
                terms.sum::<f64>() / outputs.len() as f64
            };
            let error = match self.loss.built_in() {
                _ if !self.is_regression() => {
                    mean_of(&|y, t| t * surprise(y) + (1.0 - t) * surprise(1.0 - y))
                }
                Some(Loss::MeanSquaredError) => mean_of(&|y, t| (y - t) * (y - t)),
                _ => {
                    gradient.fill(F::zero());
                    let loss = self
                        .loss
                        .try_loss_and_gradient(outputs, &targets, &mut gradient);
                    loss.map_err(Error::Loss)?.widen()
                }
            };
            sum += self.weights[row] * error;
        }
        Ok(sum)
    }
}

impl<F: Float, M> Fit<'_, F, M> {
    /// Checks the inputs and the weights, and returns each row's weight. Some are above 0.
    pub(in crate::estimators) fn row_weights(
        &self,
        inputs: ArrayView2<'_, F>,
        target_rows: usize,
        classes: &[usize],
    ) -> Result<Vec<f64>> {
        same_size(
            "the targets' number of rows, like the inputs',",
            inputs.nrows(),
            target_rows,
        )?;
        check_finite("the inputs", &Matrix::new(inputs))?;
        if let Some(weights) = &self.sample_weights {
            check_sample_weights(weights, target_rows)?;
        }
        for &weight in &self.settings.class_weights {
            Allowed::NonNegative.check("a class weight", weight)?;
        }
        if let Some(groups) = self.groups {
            same_size(
                "the groups' number of rows, like the inputs',",
                target_rows,
                groups.len(),
            )?;
        }
        let weight = |row: usize| {
            let of_class = classes
                .get(row)
                .and_then(|&class| self.settings.class_weights.get(class));
            of_class.unwrap_or(&1.0)
                * self
                    .sample_weights
                    .map_or(1.0, |weights| weights[row].widen())
        };
        let weights = Vec::from_iter((0..target_rows).map(weight));
        if weights.iter().all(|&weight| weight == 0.0) {
            return Err(Error::empty("the data", "row with a weight above 0"));
        }
        Ok(weights)
    }
}
