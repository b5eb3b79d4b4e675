//! An estimator's answer for one row at a time.

use crate::error::{Error, Result};
use crate::estimators::ensemble::Ensemble;
use crate::estimators::preparation::Preparation;
use crate::float::Float;
use crate::network::Predictor;
use alloc::vec;
use alloc::vec::Vec;
use ndarray::{ArrayView1, Axis};

/// Gives a [`Regressor`](crate::Regressor)'s values or a [`Classifier`](crate::Classifier)'s
/// probabilities for one row, without allocating. Use one for each thread: clones share their
/// weights.
#[derive(Clone, Debug)]
pub struct EnsemblePredictor<'a, F: Float> {
    preparation: &'a Preparation<F>,
    factors: Vec<F>,
    /// Each with its share.
    members: Vec<(Predictor<'a, F>, F)>,
    /// For each output, what it is multiplied by and what is then added.
    unscaling: Vec<(F, F)>,
    features: Vec<F>,
    outputs: Vec<F>,
}

impl<'a, F: Float> EnsemblePredictor<'a, F> {
    pub(super) fn new(ensemble: &'a Ensemble<F>, unscaling: Vec<(F, F)>) -> Self {
        let predictors = ensemble.members.iter().map(|member| member.predictor());
        Self {
            preparation: &ensemble.preparation,
            factors: ensemble.preparation.scaler.factors(),
            members: predictors
                .zip(ensemble.shares().into_iter().map(F::of))
                .collect(),
            unscaling,
            features: vec![F::zero(); ensemble.preparation.width()],
            outputs: vec![F::zero(); ensemble.outputs()],
        }
    }

    /// The outputs for one row of inputs. They agree with a batch's within rounding.
    ///
    /// # Errors
    /// The number of inputs is wrong, or one is not finite or is no code of its column.
    pub fn predict(&mut self, input: &[F]) -> Result<&[F]> {
        let row = ArrayView1::from(input);
        self.preparation.check(row.insert_axis(Axis(0)))?;
        self.preparation
            .put_row(&self.factors, row, &mut self.features);
        self.outputs.fill(F::zero());
        for (member, share) in &mut self.members {
            for (sum, &output) in self.outputs.iter_mut().zip(member.predict(&self.features)?) {
                *sum += *share * output;
            }
        }
        for (output, &(spread, centre)) in self.outputs.iter_mut().zip(&self.unscaling) {
            *output = *output * spread + centre;
        }
        if self.outputs.iter().all(|output| output.is_finite()) {
            Ok(&self.outputs)
        } else {
            Err(Error::Overflow { what: "an output" })
        }
    }
}
