//! Export to ONNX, opset 13.
//!
//! The input, the output and the scaling have the model's float type. The layers always run in
//! `f32`, because runtimes lack several activations in `f64`.

mod proto;

use crate::activation::Activation;
use crate::error::{Error, Result};
use crate::estimators::{Classifier, Ensemble, REACH, Regressor};
use crate::float::Float;
use crate::network::Network;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use prost::Message;

/// A graph under construction. Each method returns the name of its result.
#[derive(Default)]
struct Graph(proto::Graph);

fn data_type<F: Float>() -> i32 {
    if size_of::<F>() == 4 {
        proto::FLOAT
    } else {
        proto::DOUBLE
    }
}

impl Graph {
    fn tensor<F: Float>(&mut self, dims: &[usize], values: &[F]) -> String {
        let name = format!("constant{}", self.0.initializer.len());
        let dims = dims.iter().map(|&size| size as i64).collect();
        let mut tensor = proto::Tensor {
            dims,
            data_type: data_type::<F>(),
            name: name.clone(),
            ..Default::default()
        };
        match data_type::<F>() {
            proto::FLOAT => tensor
                .float_data
                .extend(values.iter().map(|value| value.widen() as f32)),
            _ => tensor
                .double_data
                .extend(values.iter().map(|value| value.widen())),
        }
        self.0.initializer.push(tensor);
        name
    }

    fn node(&mut self, operator: &str, inputs: &[&str]) -> String {
        let input = inputs.iter().map(|&name| name.into()).collect();
        let output = format!("value{}", self.0.node.len());
        self.0.node.push(proto::Node {
            input,
            output: output.clone(),
            op_type: operator.into(),
            attribute: None,
        });
        output
    }

    fn node_with(
        &mut self,
        operator: &str,
        inputs: &[&str],
        name: &str,
        (f, i): (Option<f32>, Option<i64>),
    ) -> String {
        let output = self.node(operator, inputs);
        let attribute = proto::Attribute {
            name: name.into(),
            f,
            i,
            kind: if f.is_some() { 1 } else { 2 },
        };
        self.0.node.last_mut().expect("it was just added").attribute = Some(attribute);
        output
    }

    /// `x` and a row of constants, or one for all columns.
    fn by<F: Float>(&mut self, operator: &str, x: &str, constants: &[F]) -> String {
        let constants = self.tensor(&[constants.len()], constants);
        self.node(operator, &[x, &constants])
    }

    /// Holds each column between its limit and the negative of that.
    fn clip<F: Float>(&mut self, x: &str, limits: &[F]) -> String {
        let floors: Vec<F> = limits.iter().map(|&limit| -limit).collect();
        let capped = self.by("Min", x, limits);
        self.by("Max", &capped, &floors)
    }

    fn cast<From: Float, To: Float>(&mut self, x: String) -> String {
        if data_type::<From>() == data_type::<To>() {
            return x;
        }
        self.node_with("Cast", &[&x], "to", (None, Some(data_type::<To>().into())))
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
                self.node_with("LeakyRelu", &[&z], "alpha", (Some(slope as f32), None))
            }
            Activation::Elu(alpha) => {
                self.node_with("Elu", &[&z], "alpha", (Some(alpha as f32), None))
            }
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

    fn network<F: Float>(&mut self, network: &Network<F>, x: String) -> Result<String> {
        let network = network.cast::<f32>()?;
        let mut x = self.cast::<F, f32>(x);
        for layer in &network.architecture().layers {
            let weights = self.tensor(
                &[layer.outputs, layer.inputs],
                &network.parameters()[layer.weights()],
            );
            let biases = self.tensor(&[layer.outputs], &network.parameters()[layer.biases()]);
            let z = self.node_with("Gemm", &[&x, &weights, &biases], "transB", (None, Some(1)));
            x = self.activation(layer.activation, z);
        }
        Ok(self.cast::<f32, F>(x))
    }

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

    /// The file, whose output is the last node's.
    fn finish<F: Float>(
        mut self,
        sizes: &Network<F>,
        entries: BTreeMap<String, String>,
    ) -> Result<Vec<u8>> {
        let port = |name: &str, columns: usize| {
            let rows = proto::Dimension {
                dim_param: Some("batch".into()),
                dim_value: None,
            };
            let dim = vec![
                rows,
                proto::Dimension {
                    dim_param: None,
                    dim_value: Some(columns as i64),
                },
            ];
            let tensor_type = Some(proto::TensorType {
                elem_type: data_type::<F>(),
                shape: Some(proto::Shape { dim }),
            });
            vec![proto::ValueInfo {
                name: name.into(),
                kind: Some(proto::Type { tensor_type }),
            }]
        };
        self.0
            .node
            .last_mut()
            .expect("a network has a layer")
            .output = "output".into();
        let model = proto::Model {
            ir_version: 7,
            producer_name: "mlp".into(),
            graph: Some(proto::Graph {
                name: "mlp".into(),
                input: port("input", sizes.inputs()),
                output: port("output", sizes.outputs()),
                ..self.0
            }),
            opset_import: vec![proto::OperatorSet { version: 13 }],
            metadata_props: entries
                .into_iter()
                .map(|(key, value)| proto::Entry { key, value })
                .collect(),
        };
        if model.encoded_len() > i32::MAX as usize {
            return Err(Error::Setting {
                name: "the size of an ONNX file",
                need: "under 2 GiB",
                found: model.encoded_len() as f64,
            });
        }
        Ok(model.encode_to_vec())
    }
}

impl<F: Float> Network<F> {
    /// The contents of an ONNX file, from `input` `[batch, inputs]` to `output` `[batch, outputs]`.
    /// The layers run in `f32`, also for an `f64` network. The entries become its metadata.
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
