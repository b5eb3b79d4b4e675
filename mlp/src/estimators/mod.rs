//! Arrays in, a fitted model out. A model is a scaler and a few networks whose answers are averaged.

mod classifier;
mod fit;
pub(crate) mod labels;
mod regressor;
pub(crate) mod scaler;

pub use classifier::Classifier;
pub use fit::{Fit, Progress};
pub(crate) use labels::Classes;
pub use labels::Labels;
pub use regressor::Regressor;
pub(crate) use scaler::REACH;
pub(crate) use scaler::Scaler;

use crate::data::{Matrix, check_finite};
use crate::error::{Result, same_size};
use crate::float::Float;
use crate::memory;
use crate::network::{Network, Scratch};
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use mlp_simd::threads;
use ndarray::{Array2, ArrayView2, Axis};

/// The rows that are scaled at a time, so that prediction needs no second copy of the inputs.
const CHUNK_ROWS: usize = 8192;

/// What a classifier and a regressor have in common.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ensemble<F: Float> {
    pub scaler: Scaler<F>,
    /// At least one, all of one shape.
    pub members: Vec<Network<F>>,
    pub entries: BTreeMap<alloc::string::String, alloc::string::String>,
}

impl<F: Float> Ensemble<F> {
    /// The mean of the members' outputs.
    fn predict(&self, inputs: ArrayView2<'_, F>) -> Result<Array2<F>> {
        let first = &self.members[0];
        same_size("the inputs' number of columns", first.inputs(), inputs.ncols())?;
        check_finite("the inputs", &Matrix::new(inputs))?;
        let mut mean = memory::zeros("the outputs", (inputs.nrows(), first.outputs()))?;
        let mut scratch = Scratch::new();
        let chunks =
            inputs.axis_chunks_iter(Axis(0), CHUNK_ROWS).zip(mean.axis_chunks_iter_mut(Axis(0), CHUNK_ROWS));
        for (inputs, mut mean) in chunks {
            let scaled = self.scaler.scale(inputs)?;
            let mut outputs = memory::zeros("the outputs", mean.dim())?;
            threads::enter(self.members.len(), first.work(scaled.nrows()), || {
                self.members.iter().try_for_each(|member| {
                    member.predict_into(&scaled, &mut outputs, &mut scratch).map(|()| mean += &outputs)
                })
            })?;
            mean.mapv_inplace(|sum: F| sum / F::of(self.members.len() as f64));
        }
        Ok(mean)
    }
}

/// The methods that only need the field `ensemble`.
macro_rules! ensemble_methods {
    () => {
        /// The number of input columns.
        pub fn inputs(&self) -> usize {
            self.ensemble.scaler.centres.len()
        }

        /// The networks whose outputs are averaged. They take scaled inputs.
        pub fn members(&self) -> &[crate::Network<F>] {
            &self.ensemble.members
        }

        /// Text of your own, such as a fitted column encoder, which is saved and loaded with the model.
        pub fn entries(&self) -> &alloc::collections::BTreeMap<alloc::string::String, alloc::string::String> {
            &self.ensemble.entries
        }

        /// The same, to change.
        pub fn entries_mut(
            &mut self,
        ) -> &mut alloc::collections::BTreeMap<alloc::string::String, alloc::string::String> {
            &mut self.ensemble.entries
        }
    };
}
use ensemble_methods;
