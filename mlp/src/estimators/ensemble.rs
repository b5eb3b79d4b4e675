//! A preparation of the inputs, and a few networks whose answers are averaged.

use crate::backprop::Backprop;
use crate::error::{Error, Result, below};
use crate::estimators::preparation::Preparation;
use crate::float::Float;
use crate::memory;
use crate::network::{Network, Scratch};
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use mlp_simd::threads;
use ndarray::{Array2, ArrayView2, Axis};

/// The rows that are prepared at a time, so that prediction needs no second copy of the inputs.
const CHUNK_ROWS: usize = 8192;
/// The same for derivatives, which keep each layer's values.
const KEPT_ROWS: usize = 256;

/// What a classifier and a regressor have in common.
#[derive(Clone, Debug, PartialEq)]
pub struct Ensemble<F: Float> {
    pub preparation: Preparation<F>,
    /// At least one. All take the same features, and give the same outputs.
    pub members: Vec<Network<F>>,
    /// One for each member, above 0. They need not sum to 1.
    pub weights: Vec<F>,
    pub entries: BTreeMap<String, String>,
}

impl<F: Float> Ensemble<F> {
    pub fn outputs(&self) -> usize {
        self.members[0].outputs()
    }

    /// The weights as shares of 1.
    pub fn shares(&self) -> Vec<f64> {
        let total: f64 = self.weights.iter().map(|weight| weight.widen()).sum();
        self.weights
            .iter()
            .map(|weight| weight.widen() / total)
            .collect()
    }

    /// The weighted mean of the members' outputs.
    pub fn predict(&self, inputs: ArrayView2<'_, F>) -> Result<Array2<F>> {
        self.predict_with(inputs, &self.weights)
    }

    /// The same with other weights, of which some may be 0.
    pub fn predict_with(&self, inputs: ArrayView2<'_, F>, weights: &[F]) -> Result<Array2<F>> {
        self.preparation.check(inputs)?;
        let mut mean = memory::zeros("the outputs", (inputs.nrows(), self.outputs()))?;
        let mut scratch = Scratch::new();
        let total = weights
            .iter()
            .fold(F::zero(), |total, &weight| total + weight);
        let chunks = inputs
            .axis_chunks_iter(Axis(0), CHUNK_ROWS)
            .zip(mean.axis_chunks_iter_mut(Axis(0), CHUNK_ROWS));
        for (inputs, mut mean) in chunks {
            let features = self.preparation.apply(inputs)?;
            let mut outputs = memory::zeros("the outputs", mean.dim())?;
            threads::enter(
                self.members.len(),
                self.members[0].work(features.nrows()),
                || {
                    for (member, &weight) in self.members.iter().zip(weights) {
                        if weight > F::zero() {
                            member.predict_into(&features, &mut outputs, &mut scratch)?;
                            mean.scaled_add(weight, &outputs);
                        }
                    }
                    Ok::<(), Error>(())
                },
            )?;
            mean.mapv_inplace(|sum: F| sum / total);
        }
        Ok(mean)
    }

    pub fn features(&self, inputs: ArrayView2<'_, F>) -> Result<Array2<F>> {
        self.preparation.check(inputs)?;
        self.preparation.apply(inputs)
    }

    pub fn predict_each(&self, inputs: ArrayView2<'_, F>) -> Result<Vec<Array2<F>>> {
        let features = self.features(inputs)?;
        self.members
            .iter()
            .map(|member| member.predict(&features))
            .collect()
    }

    /// The derivative of one output for each input.
    pub fn derivatives(&self, inputs: ArrayView2<'_, F>, output: usize) -> Result<Array2<F>> {
        below("the output", self.outputs(), output)?;
        self.preparation.check(inputs)?;
        let mut result = memory::zeros("the derivatives", inputs.dim())?;
        for (member, share) in self.members.iter().zip(self.shares()) {
            let frozen = member.parameter_groups(&[crate::network::Group::all().frozen()])?;
            let mut backprop = Backprop::new(member).groups(&frozen).with_input_gradient();
            let chunks = inputs
                .axis_chunks_iter(Axis(0), KEPT_ROWS)
                .zip(result.axis_chunks_iter_mut(Axis(0), KEPT_ROWS));
            for (inputs, mut result) in chunks {
                let mut seed = Array2::zeros((inputs.nrows(), self.outputs()));
                seed.column_mut(output).fill(F::of(share));
                backprop.forward(member, &self.preparation.apply(inputs)?)?;
                backprop.backward(member, &seed)?;
                result += &self
                    .preparation
                    .backward(inputs, backprop.input_gradient()?);
            }
        }
        Ok(result)
    }
}
