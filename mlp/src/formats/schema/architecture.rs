//! What a file says about a network's stages.

use crate::activation::Activation;
use crate::architecture::{self, Description, Embedding, LayerNorm};
use crate::error::{Result, bad_file};
use crate::float::Float;
use crate::network::Network;
use alloc::vec::Vec;
use core::fmt;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error as _, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// A plain stack has `layers`, as in format 1. Any other network has none, and `stages` instead.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Architecture(Fields);

#[derive(Serialize, Deserialize)]
#[serde(rename = "Architecture", deny_unknown_fields)]
struct Fields {
    inputs: usize,
    layers: Vec<Layer>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    stages: Vec<Stage>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Layer {
    outputs: usize,
    activation: Activation,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stage {
    operation: Operation,
    activation: Activation,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Operation {
    Dense {
        outputs: usize,
    },
    LayerNorm {
        epsilon: f64,
        scale: bool,
        shift: bool,
    },
    Residual {
        span: usize,
    },
    /// Only as the first stage, and with no activation.
    Embed(Vec<EmbeddedColumn>),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum EmbeddedColumn {
    Categories {
        column: usize,
        count: usize,
        width: usize,
    },
    Periodic {
        column: usize,
        frequencies: usize,
        deviation: f64,
    },
    Waves {
        column: usize,
        count: usize,
    },
}

impl EmbeddedColumn {
    fn of((column, embedding): (usize, Embedding)) -> Self {
        match embedding {
            Embedding::Waves { count } => Self::Waves { column, count },
            Embedding::Categories { count, width } => Self::Categories {
                column,
                count,
                width,
            },
            Embedding::Periodic {
                frequencies,
                deviation,
            } => Self::Periodic {
                column,
                frequencies,
                deviation,
            },
        }
    }

    fn live(&self) -> (usize, Embedding) {
        match *self {
            Self::Waves { column, count } => (column, Embedding::Waves { count }),
            Self::Categories {
                column,
                count,
                width,
            } => (column, Embedding::Categories { count, width }),
            Self::Periodic {
                column,
                frequencies,
                deviation,
            } => (
                column,
                Embedding::Periodic {
                    frequencies,
                    deviation,
                },
            ),
        }
    }
}

impl Architecture {
    pub fn of<F: Float>(network: &Network<F>) -> Self {
        let live = network.architecture();
        let mut fields = Fields {
            inputs: live.inputs(),
            layers: Vec::new(),
            stages: Vec::new(),
        };
        for stage in &live.stages {
            let activation = stage.activation;
            let operation = match stage.operation {
                architecture::Operation::Dense { outputs } if live.is_plain_stack() => {
                    fields.layers.push(Layer {
                        outputs,
                        activation,
                    });
                    continue;
                }
                architecture::Operation::Dense { outputs } => Operation::Dense { outputs },
                architecture::Operation::LayerNorm(LayerNorm {
                    epsilon,
                    scale,
                    shift,
                }) => Operation::LayerNorm {
                    epsilon,
                    scale,
                    shift,
                },
                architecture::Operation::Residual { span } => Operation::Residual { span },
                architecture::Operation::Embed => {
                    Operation::Embed(live.embeddings().map(EmbeddedColumn::of).collect())
                }
            };
            fields.stages.push(Stage {
                operation,
                activation,
            });
        }
        Self(fields)
    }

    /// What is read passes the same checks as what is built.
    pub fn checked(&self) -> Result<architecture::Architecture> {
        let Fields {
            inputs,
            layers,
            stages,
        } = &self.0;
        if !layers.is_empty() && !stages.is_empty() {
            return Err(bad_file("it has both layers and stages"));
        }
        let mut description = Description {
            inputs: *inputs,
            ..Description::default()
        };
        for &Layer {
            outputs,
            activation,
        } in layers
        {
            let operation = architecture::Operation::Dense { outputs };
            description.stages.push((operation, activation));
        }
        for (index, stage) in stages.iter().enumerate() {
            let operation = match stage.operation {
                Operation::Dense { outputs } => architecture::Operation::Dense { outputs },
                Operation::LayerNorm {
                    epsilon,
                    scale,
                    shift,
                } => architecture::Operation::LayerNorm(LayerNorm {
                    epsilon,
                    scale,
                    shift,
                }),
                Operation::Residual { span } => architecture::Operation::Residual { span },
                Operation::Embed(ref columns) => {
                    if index > 0 || stage.activation != Activation::Linear {
                        return Err(bad_file(
                            "its embeddings must come first, with no activation",
                        ));
                    }
                    description.embeddings = columns.iter().map(EmbeddedColumn::live).collect();
                    continue;
                }
            };
            description.stages.push((operation, stage.activation));
        }
        architecture::Architecture::new(&description)
    }

    /// Whether format 1 has all that it needs.
    #[cfg(feature = "bytes")]
    pub fn fits_format_1(&self) -> bool {
        let is_later =
            |layer: &Layer| matches!(layer.activation, Activation::Mish | Activation::Selu);
        self.0.stages.is_empty() && !self.0.layers.iter().any(is_later)
    }
}

/// Formats without names, such as postcard and bincode, cannot tell that a field was left out. So
/// there `stages` is read only after empty `layers`.
impl<'de> Deserialize<'de> for Architecture {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let names = &["inputs", "layers", "stages"];
        let fields = deserializer.deserialize_struct("Architecture", names, FieldsVisitor)?;
        Ok(Self(fields))
    }
}

struct FieldsVisitor;

impl<'de> Visitor<'de> for FieldsVisitor {
    type Value = Fields;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a network's architecture")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Fields, A::Error> {
        Fields::deserialize(MapAccessDeserializer::new(map))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Fields, A::Error> {
        let missing = A::Error::missing_field;
        let inputs = fields.next_element()?.ok_or_else(|| missing("inputs"))?;
        let layers: Vec<Layer> = fields.next_element()?.ok_or_else(|| missing("layers"))?;
        let mut stages = Vec::new();
        if layers.is_empty() {
            stages = fields.next_element()?.ok_or_else(|| missing("stages"))?;
        }
        Ok(Fields {
            inputs,
            layers,
            stages,
        })
    }
}
