//! Export to ONNX, opset 13.
//!
//! The input, the output and the scaling have the model's float type. The layers always run in
//! `f32`, because runtimes lack several activations in `f64`.

mod graph;
mod proto;
mod stages;

use crate::error::Result;
use crate::estimators::{Classifier, Ensemble, REACH, Regressor};
use crate::float::Float;
use crate::network::Network;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use graph::Graph;

impl Graph {
    fn ensemble<F: Float>(&mut self, ensemble: &Ensemble<F>) -> Result<String> {
        let centred = self.by("Sub", "input", &ensemble.scaler.centres);
        let mut x = self.by("Mul", &centred, &ensemble.scaler.factors());
        if let Some(knees) = &ensemble.scaler.knees {
            let near = self.clip(&x, knees);
            let bounded = self.clip(&x, &[F::of(1e15)]);
            let excess = self.node("Sub", &[&bounded, &near]);
            let ratio = self.by("Div", &excess, &[F::of(REACH)]);
            let square = self.node("Mul", &[&ratio, &ratio]);
            let sum = self.by("Add", &square, &[F::one()]);
            let root = self.node("Sqrt", &[&sum]);
            let softened = self.node("Div", &[&excess, &root]);
            x = self.node("Add", &[&near, &softened]);
        }
        let outputs = ensemble
            .members
            .iter()
            .map(|member| self.network(member, x.clone()))
            .collect::<Result<Vec<_>>>()?;
        let sum = self.node(
            "Sum",
            &outputs.iter().map(String::as_str).collect::<Vec<_>>(),
        );
        Ok(self.by("Div", &sum, &[F::of(outputs.len() as f64)]))
    }
}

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
        graph.finish(self, self.entries().clone())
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
        graph.finish(&self.members()[0], entries)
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
        graph.by("Add", &spread, &self.targets.centres);
        graph.finish(&self.members()[0], self.entries().clone())
    }
}
