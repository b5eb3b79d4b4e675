//! A network's stages as nodes.

use super::graph::{Graph, Setting};
use super::proto;
use crate::activation::Activation;
use crate::architecture::{Embedding, MIXTURES, Operation, Tensor, plain_columns};
use crate::error::Result;
use crate::float::Float;
use crate::network::Network;
use crate::place::Role;
use alloc::string::String;
use alloc::vec::Vec;

impl Graph {
    pub fn network<F: Float>(&mut self, network: &Network<F>, x: String) -> Result<String> {
        let network = &network.cast::<f32>()?;
        let mut x = self.cast::<F, f32>(x);
        let mut inputs_of_stages = Vec::new();
        for (index, stage) in network.stages().iter().enumerate() {
            inputs_of_stages.push(x.clone());
            let tensors = network.architecture().tensors_of(index);
            let z = match stage.operation {
                Operation::Embed => self.embed(network, &x),
                Operation::Dense { .. } => {
                    let weights = self.parameter(network, &tensors[0]);
                    let biases = self.parameter(network, &tensors[1]);
                    let inputs = [&x[..], &weights, &biases];
                    self.node_with("Gemm", &inputs, "transB", Setting::Integer(1))
                }
                Operation::LayerNorm(norm) => {
                    let normalised = self.normalise(&x, norm.epsilon);
                    self.scale_and_shift(network, tensors, normalised)
                }
                Operation::Residual { span } => {
                    self.node("Add", &[&x, &inputs_of_stages[index - span]])
                }
            };
            x = self.activation(stage.activation, z);
        }
        Ok(self.cast::<f32, F>(x))
    }

    fn parameter(&mut self, network: &Network<f32>, tensor: &Tensor) -> String {
        self.tensor(&tensor.shape(), &network.parameters()[tensor.range.clone()])
    }

    fn embed(&mut self, network: &Network<f32>, x: &str) -> String {
        let architecture = network.architecture();
        let mut embedded = architecture.embedded.iter().zip(&architecture.tensors);
        let mut parts = Vec::new();
        for run in plain_columns(&architecture.embedded, network.inputs()) {
            if run.count > 0 {
                let columns = run.first_column..run.first_column + run.count;
                parts.push(self.columns(x, &[run.count], columns));
            }
            let Some((it, tensor)) = embedded.next() else {
                break;
            };
            let column = it.column..it.column + 1;
            match it.embedding {
                Embedding::Waves { count } => {
                    let numbers = self.columns(x, &[1], column);
                    parts.push(self.waves(
                        &numbers,
                        count,
                        &network.parameters()[tensor.range.clone()],
                    ));
                }
                Embedding::Categories { .. } => {
                    let parameter = self.parameter(network, tensor);
                    let codes = self.columns(x, &[], column);
                    let integers = Setting::Integer(proto::INT64.into());
                    let rows = self.node_with("Cast", &[&codes], "to", integers);
                    parts.push(self.node("Gather", &[&parameter, &rows]));
                }
                Embedding::Periodic { .. } => {
                    let parameter = self.parameter(network, tensor);
                    let numbers = self.columns(x, &[1], column);
                    let speeds = self.by("Mul", &parameter, &[core::f32::consts::TAU]);
                    let angles = self.node("Mul", &[&speeds, &numbers]);
                    parts.push(self.node("Cos", &[&angles]));
                    parts.push(self.node("Sin", &[&angles]));
                }
            }
        }
        let parts: Vec<&str> = parts.iter().map(String::as_str).collect();
        self.node_with("Concat", &parts, "axis", Setting::Integer(1))
    }

    fn waves(&mut self, x: &str, count: usize, tensor: &[f32]) -> String {
        let (frequencies, rest) = tensor.split_at(count);
        let (phases, shares) = rest.split_at(count);
        let product = self.by("Mul", x, frequencies);
        let turns = self.by("Add", &product, phases);
        let nearest = self.node("Round", &[&turns]);
        let offset = self.node("Sub", &[&turns, &nearest]);
        let square = self.node("Mul", &[&offset, &offset]);
        let lowered = self.by("Sub", &square, &[0.25_f32]);
        let quartic = self.node("Mul", &[&lowered, &lowered]);
        let raised = self.by("Mul", &quartic, &[32_f32]);
        let waves = self.by("Sub", &raised, &[1_f32]);
        let shares = self.tensor(&[MIXTURES, count], shares);
        self.node_with("Gemm", &[&waves, &shares], "transB", Setting::Integer(1))
    }

    /// Opset 13 has no operator for a layer norm.
    fn normalise(&mut self, x: &str, epsilon: f64) -> String {
        let mean = self.node_with("ReduceMean", &[x], "axes", Setting::List(1));
        let centred = self.node("Sub", &[x, &mean]);
        let square = self.node("Mul", &[&centred, &centred]);
        let variance = self.node_with("ReduceMean", &[&square], "axes", Setting::List(1));
        let guarded = self.by("Add", &variance, &[epsilon as f32]);
        let deviation = self.node("Sqrt", &[&guarded]);
        self.node("Div", &[&centred, &deviation])
    }

    fn scale_and_shift(&mut self, network: &Network<f32>, tensors: &[Tensor], x: String) -> String {
        tensors.iter().fold(x, |x, tensor| {
            let operator = if tensor.role == Role::Scale {
                "Mul"
            } else {
                "Add"
            };
            let values = self.parameter(network, tensor);
            self.node(operator, &[&x, &values])
        })
    }

    fn activation(&mut self, activation: Activation, z: String) -> String {
        match activation {
            Activation::Linear => z,
            Activation::Sigmoid => self.node("Sigmoid", &[&z]),
            Activation::Tanh => self.node("Tanh", &[&z]),
            Activation::Relu => self.node("Relu", &[&z]),
            Activation::Softmax => self.node("Softmax", &[&z]),
            Activation::Softplus => self.node("Softplus", &[&z]),
            Activation::Sin => self.node("Sin", &[&z]),
            Activation::LeakyRelu(slope) => {
                self.node_with("LeakyRelu", &[&z], "alpha", Setting::Float(slope))
            }
            Activation::Elu(alpha) => self.node_with("Elu", &[&z], "alpha", Setting::Float(alpha)),
            // The operator's defaults are Selu's constants.
            Activation::Selu => self.node("Selu", &[&z]),
            Activation::Mish => {
                let softplus = self.node("Softplus", &[&z]);
                let gate = self.node("Tanh", &[&softplus]);
                self.node("Mul", &[&z, &gate])
            }
            Activation::Silu => {
                let sigmoid = self.node("Sigmoid", &[&z]);
                self.node("Mul", &[&z, &sigmoid])
            }
            Activation::Gelu => {
                let scaled = self.by("Div", &z, &[core::f32::consts::SQRT_2]);
                let erf = self.node("Erf", &[&scaled]);
                let twice = self.by("Add", &erf, &[1_f32]);
                let product = self.node("Mul", &[&z, &twice]);
                self.by("Mul", &product, &[0.5_f32])
            }
        }
    }
}
