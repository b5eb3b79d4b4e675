//! What a fitted model can do besides predicting a batch.

use crate::data::AsMatrix;
use crate::error::Result;
use crate::estimators::classifier::Classifier;
use crate::estimators::predictor::EnsemblePredictor;
use crate::estimators::regressor::Regressor;
use crate::float::Float;
use crate::network::Network;
use alloc::vec::Vec;
use ndarray::Array2;

impl<F: Float> Classifier<F> {
    /// The quickest way to get the probabilities of one row at a time. Making it copies the
    /// weights.
    pub fn predictor(&self) -> EnsemblePredictor<'_, F> {
        EnsemblePredictor::new(&self.ensemble, Vec::new())
    }

    /// The networks whose outputs are averaged. They take [scaled inputs](Self::scale_inputs).
    pub fn members(&self) -> &[Network<F>] {
        &self.ensemble.members
    }

    /// Each member's share of the average.
    pub fn member_weights(&self) -> Vec<f64> {
        self.ensemble.shares()
    }

    /// Each member's [`probabilities`](Self::probabilities). Where they disagree, the model has
    /// seen little.
    ///
    /// # Errors
    /// As `probabilities`.
    pub fn member_probabilities<'a>(&self, inputs: impl AsMatrix<'a, F>) -> Result<Vec<Array2<F>>> {
        self.ensemble.predict_each(inputs.into())
    }

    /// The derivative of a class's probability for each input, in that input's own units. It is 0
    /// for a column of codes.
    ///
    /// # Errors
    /// As [`probabilities`](Self::probabilities), or there is no such class.
    pub fn derivatives<'a>(&self, inputs: impl AsMatrix<'a, F>, class: usize) -> Result<Array2<F>> {
        self.ensemble.derivatives(inputs.into(), class)
    }

    /// The inputs as the members take them, for use with a [`Trainer`](crate::Trainer): each column
    /// scaled, then any features of categories, then any ranks.
    ///
    /// # Errors
    /// As [`probabilities`](Self::probabilities).
    pub fn scale_inputs<'a>(&self, inputs: impl AsMatrix<'a, F>) -> Result<Array2<F>> {
        self.ensemble.features(inputs.into())
    }
}

impl<F: Float> Regressor<F> {
    /// The quickest way to predict one row at a time. Making it copies the weights.
    pub fn predictor(&self) -> EnsemblePredictor<'_, F> {
        let unscaling = self.targets.spreads.iter().copied().zip(self.centres());
        EnsemblePredictor::new(&self.ensemble, unscaling.collect())
    }

    /// The networks whose outputs are averaged. They take [scaled inputs](Self::scale_inputs), and
    /// give [scaled targets](Self::scale_targets).
    pub fn members(&self) -> &[Network<F>] {
        &self.ensemble.members
    }

    /// Each member's share of the average.
    pub fn member_weights(&self) -> Vec<f64> {
        self.ensemble.shares()
    }

    /// Each member's [predictions](Self::predict). Where they disagree, the model has seen little.
    ///
    /// # Errors
    /// As `predict`.
    pub fn member_predictions<'a>(&self, inputs: impl AsMatrix<'a, F>) -> Result<Vec<Array2<F>>> {
        let outputs = self.ensemble.predict_each(inputs.into())?;
        outputs
            .iter()
            .map(|outputs| self.unscale_outputs(outputs))
            .collect()
    }

    /// The derivative of one target for each input, in their own units. It is 0 for a column of
    /// codes.
    ///
    /// # Errors
    /// As [`predict`](Self::predict), or there is no such target.
    pub fn derivatives<'a>(
        &self,
        inputs: impl AsMatrix<'a, F>,
        target: usize,
    ) -> Result<Array2<F>> {
        let scaled = self.ensemble.derivatives(inputs.into(), target)?;
        Ok(scaled.mapv_into(|slope| slope * self.targets.spreads[target]))
    }

    /// The inputs as the members take them, for use with a [`Trainer`](crate::Trainer): each column
    /// scaled, then any features of categories, then any ranks.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    pub fn scale_inputs<'a>(&self, inputs: impl AsMatrix<'a, F>) -> Result<Array2<F>> {
        self.ensemble.features(inputs.into())
    }
}
