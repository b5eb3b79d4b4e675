//! Export to ONNX, opset 13.
//!
//! The input, the output and the scaling have the model's float type. The layers always run in
//! `f32`, because runtimes lack several activations in `f64`.

mod estimators;
mod graph;
mod proto;
mod stages;

use crate::error::Result;
use crate::estimators::{Classifier, Regressor};
use crate::float::Float;
use crate::network::Network;
use alloc::format;
use alloc::vec::Vec;
use graph::Graph;

impl<F: Float> Network<F> {
    /// The contents of an ONNX file, from `input` `[batch, inputs]` to `output` `[batch, outputs]`.
    /// The layers run in `f32`, also for an `f64` network. The entries become its metadata.
    /// The graph does not check a category's code: ONNX drops its fraction, and counts a negative
    /// one from the end of the table.
    ///
    /// # Errors
    /// A parameter is not finite in `f32`, or the file would be over 2 GiB.
    pub fn to_onnx(&self) -> Result<Vec<u8>> {
        let mut graph = Graph::default();
        graph.network(self, "input".into())?;
        graph.finish::<F>([self.inputs(), self.outputs()], self.entries().clone())
    }
}

impl<F: Float> Classifier<F> {
    /// The contents of an ONNX file, from unscaled inputs to probabilities. The metadata `class.0`,
    /// `class.1`, … name the columns.
    ///
    /// # Errors
    /// As [`Network::to_onnx`].
    pub fn to_onnx(&self) -> Result<Vec<u8>> {
        let mut graph = Graph::default();
        let mut entries = self.entries().clone();
        graph.ensemble(&self.ensemble)?;
        entries.extend(
            self.classes()
                .iter()
                .enumerate()
                .map(|(index, name)| (format!("class.{index}"), name.clone())),
        );
        graph.finish::<F>([self.inputs(), self.classes().len()], entries)
    }
}

impl<F: Float> Regressor<F> {
    /// The contents of an ONNX file, from unscaled inputs to the targets in their own units.
    ///
    /// # Errors
    /// As [`Network::to_onnx`].
    pub fn to_onnx(&self) -> Result<Vec<u8>> {
        let mut graph = Graph::default();
        let mean = graph.ensemble(&self.ensemble)?;
        let spread = graph.by("Mul", &mean, &self.targets.spreads);
        graph.by("Add", &spread, &self.centres());
        graph.finish::<F>([self.inputs(), self.outputs()], self.entries().clone())
    }
}
