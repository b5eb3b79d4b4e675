//! A scaler, and a few networks whose answers are averaged.

use crate::data::{Matrix, check_finite};
use crate::error::{Error, Result, same_size};
use crate::estimators::scaler::Scaler;
use crate::float::Float;
use crate::memory;
use crate::network::{Network, Scratch};
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use mlp_simd::threads;
use ndarray::{Array2, ArrayView2, Axis};

/// The rows that are scaled at a time, so that prediction needs no second copy of the inputs.
const CHUNK_ROWS: usize = 8192;

/// What a classifier and a regressor have in common.
#[derive(Clone, Debug, PartialEq)]
pub struct Ensemble<F: Float> {
    pub scaler: Scaler<F>,
    /// At least one, all of one shape.
    pub members: Vec<Network<F>>,
    pub entries: BTreeMap<String, String>,
}

impl<F: Float> Ensemble<F> {
    /// The mean of the members' outputs.
    pub fn predict(&self, inputs: ArrayView2<'_, F>) -> Result<Array2<F>> {
        let first = &self.members[0];
        same_size(
            "the inputs' number of columns",
            first.inputs(),
            inputs.ncols(),
        )?;
        check_finite("the inputs", &Matrix::new(inputs))?;
        let mut mean = memory::zeros("the outputs", (inputs.nrows(), first.outputs()))?;
        let mut scratch = Scratch::new();
        let chunks = inputs
            .axis_chunks_iter(Axis(0), CHUNK_ROWS)
            .zip(mean.axis_chunks_iter_mut(Axis(0), CHUNK_ROWS));
        for (inputs, mut mean) in chunks {
            let scaled = self.scaler.scale(inputs)?;
            let mut outputs = memory::zeros("the outputs", mean.dim())?;
            threads::enter(self.members.len(), first.work(scaled.nrows()), || {
                for member in &self.members {
                    member.predict_into(&scaled, &mut outputs, &mut scratch)?;
                    mean += &outputs;
                }
                Ok::<(), Error>(())
            })?;
            mean.mapv_inplace(|sum: F| sum / F::of(self.members.len() as f64));
        }
        Ok(mean)
    }
}
