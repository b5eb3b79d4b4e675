//! The classifier or the regressor within a table's model.

use crate::error::Result;
use crate::estimators::{Classifier, Ensemble, Regressor};
use ndarray::{Array2, ArrayView2};

#[derive(Clone, Debug, PartialEq)]
pub enum Estimator {
    Classifier(Classifier<f32>),
    Regressor(Regressor<f32>),
}

impl Estimator {
    pub fn ensemble(&self) -> &Ensemble<f32> {
        match self {
            Self::Classifier(model) => &model.ensemble,
            Self::Regressor(model) => &model.ensemble,
        }
    }

    pub fn ensemble_mut(&mut self) -> &mut Ensemble<f32> {
        match self {
            Self::Classifier(model) => &mut model.ensemble,
            Self::Regressor(model) => &mut model.ensemble,
        }
    }

    /// The probabilities, or the values less their origin, under these weights of the members.
    pub fn outputs(&self, inputs: ArrayView2<'_, f32>, weights: &[f32]) -> Result<Array2<f32>> {
        let mut outputs = self.ensemble().predict_with(inputs, weights)?;
        if let Self::Regressor(model) = self {
            model.targets.unscale(&mut outputs);
        }
        Ok(outputs)
    }
}
