//! Nodes and constants, and the file around them.

use super::proto;
use crate::error::{Error, Result};
use crate::float::Float;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::ops::Range;
use prost::Message;

/// A graph under construction. Each method returns the name of its result.
#[derive(Default)]
pub struct Graph(proto::Graph);

/// The value of a node's attribute.
pub enum Setting {
    Float(f64),
    Integer(i64),
    /// A list of one integer.
    List(i64),
}

pub fn data_type<F: Float>() -> i32 {
    if size_of::<F>() == 4 {
        proto::FLOAT
    } else {
        proto::DOUBLE
    }
}

impl Graph {
    pub fn tensor<F: Float>(&mut self, dims: &[usize], values: &[F]) -> String {
        let mut tensor = proto::Tensor {
            data_type: data_type::<F>(),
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
        self.constant(dims, tensor)
    }

    /// These columns of `x`. With no `dims` it is one column, as a vector.
    pub fn columns(&mut self, x: &str, dims: &[usize], columns: Range<usize>) -> String {
        let tensor = proto::Tensor {
            data_type: proto::INT64,
            int64_data: columns.map(|column| column as i64).collect(),
            ..Default::default()
        };
        let columns = self.constant(dims, tensor);
        self.node_with("Gather", &[x, &columns], "axis", Setting::Integer(1))
    }

    fn constant(&mut self, dims: &[usize], tensor: proto::Tensor) -> String {
        let name = format!("constant{}", self.0.initializer.len());
        self.0.initializer.push(proto::Tensor {
            dims: dims.iter().map(|&size| size as i64).collect(),
            name: name.clone(),
            ..tensor
        });
        name
    }

    pub fn node(&mut self, operator: &str, inputs: &[&str]) -> String {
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

    pub fn node_with(
        &mut self,
        operator: &str,
        inputs: &[&str],
        name: &str,
        value: Setting,
    ) -> String {
        let output = self.node(operator, inputs);
        let mut attribute = proto::Attribute {
            name: name.into(),
            ..Default::default()
        };
        match value {
            Setting::Float(value) => (attribute.kind, attribute.f) = (1, Some(value as f32)),
            Setting::Integer(value) => (attribute.kind, attribute.i) = (2, Some(value)),
            Setting::List(value) => (attribute.kind, attribute.ints) = (7, vec![value]),
        }
        self.0.node.last_mut().expect("it was just added").attribute = Some(attribute);
        output
    }

    /// `x` and a row of constants, or one for all columns.
    pub fn by<F: Float>(&mut self, operator: &str, x: &str, constants: &[F]) -> String {
        let constants = self.tensor(&[constants.len()], constants);
        self.node(operator, &[x, &constants])
    }

    /// Holds each column between its limit and the negative of that.
    pub fn clip<F: Float>(&mut self, x: &str, limits: &[F]) -> String {
        let floors: Vec<F> = limits.iter().map(|&limit| -limit).collect();
        let capped = self.by("Min", x, limits);
        self.by("Max", &capped, &floors)
    }

    pub fn cast<From: Float, To: Float>(&mut self, x: String) -> String {
        if data_type::<From>() == data_type::<To>() {
            return x;
        }
        self.node_with(
            "Cast",
            &[&x],
            "to",
            Setting::Integer(data_type::<To>().into()),
        )
    }

    /// The file, whose output is the last node's.
    pub fn finish<F: Float>(
        mut self,
        [inputs, outputs]: [usize; 2],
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
                input: port("input", inputs),
                output: port("output", outputs),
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
