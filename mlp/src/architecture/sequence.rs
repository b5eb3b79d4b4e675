//! The stages in their order, checked, and with their places in the flat parameters.

use crate::activation::Activation;
use crate::architecture::embedding::{EmbeddedColumn, Embedding, MIXTURES};
use crate::architecture::grouping::{LayerStages, Skip, layers_of, skips_of, starting_at};
use crate::architecture::stage::{Operation, Stage};
use crate::architecture::tensor::Tensor;
use crate::error::{Error, Result, below};
use crate::place::{Place, Role};
use alloc::vec::Vec;
use core::ops::Range;
use mlp_simd::Allowed;

/// The most parameters that a network may have.
pub const MAX_PARAMETERS: usize = 1 << 30;

/// Which of the last stage's values are the network's outputs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Output {
    Activated,
    /// Those before the activation.
    Logits,
}

/// A network as a builder or a file gives it, before any check.
#[derive(Clone, Debug, Default)]
pub struct Description {
    pub inputs: usize,
    /// Each with its column, in any order.
    pub embeddings: Vec<(usize, Embedding)>,
    /// Without the input stage.
    pub stages: Vec<(Operation, Activation)>,
}

/// At least one layer. Each stage takes the outputs of the one before.
#[derive(Clone, Debug, Default)]
pub struct Architecture {
    pub stages: Vec<Stage>,
    /// In ascending order. If there are any, the first stage applies them.
    pub embedded: Vec<EmbeddedColumn>,
    pub layers: Vec<LayerStages>,
    /// In ascending order.
    skips: Vec<Skip>,
    /// In ascending order, and without gaps.
    pub tensors: Vec<Tensor>,
    /// Their number, in all tensors.
    pub parameters: usize,
}

/// The other fields follow from these.
impl PartialEq for Architecture {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.stages == other.stages && self.embedded == other.embedded
    }
}

impl Architecture {
    /// Checks each stage. Allocates nothing that grows with the widths.
    pub fn new(description: &Description) -> Result<Self> {
        if description.inputs == 0 {
            return Err(Error::empty("a network", "input"));
        }
        let mut stages = description.stages.clone();
        if !description.embeddings.is_empty() {
            stages.insert(0, (Operation::Embed, Activation::Linear));
        }
        let skips = skips_of(&stages)?;
        let mut architecture = Self {
            layers: layers_of(&stages, &skips)?,
            skips,
            ..Self::default()
        };
        let mut width = description.inputs;
        for layer in 0..architecture.layers.len() {
            for index in architecture.layers[layer].all.clone() {
                let (operation, activation) = stages[index];
                architecture.push(layer, width, operation, activation)?;
                if operation == Operation::Embed {
                    architecture.embed(description.embeddings.clone())?;
                }
                width = architecture.outputs();
            }
        }
        Ok(architecture)
    }

    /// Appends a stage with its tensors.
    fn push(
        &mut self,
        layer: usize,
        inputs: usize,
        operation: Operation,
        activation: Activation,
    ) -> Result<()> {
        activation.validate()?;
        let outputs = match operation {
            Operation::Dense { outputs } => outputs,
            Operation::Embed | Operation::LayerNorm(_) | Operation::Residual { .. } => inputs,
        };
        self.stages.push(Stage {
            operation,
            activation,
            inputs,
            outputs,
            layer,
            has_neurons: self.layers[layer].neurons == self.stages.len(),
            start: self.parameters,
        });
        match operation {
            Operation::Embed => {}
            Operation::Dense { outputs: 0 } => return Err(Error::ZeroWidth { layer }),
            Operation::Dense { .. } => {
                self.push_tensor(Role::Weight, outputs, Some(inputs))?;
                self.push_tensor(Role::Bias, outputs, None)?;
            }
            Operation::LayerNorm(norm) => {
                // Any network can be cast to f32, in which it must not round to 0.
                let epsilon = f64::from(norm.epsilon as f32);
                Allowed::Positive.check("the epsilon of a layer norm", epsilon)?;
                if inputs == 1 {
                    let problem = "a layer norm of one value would always give 0";
                    return Err(Error::Architecture { layer, problem });
                }
                if norm.scale {
                    self.push_tensor(Role::Scale, outputs, None)?;
                }
                if norm.shift {
                    self.push_tensor(Role::Shift, outputs, None)?;
                }
            }
            Operation::Residual { span } => {
                let from = self.stages.len() - 1 - span;
                let inputs = self.stages[from].inputs;
                if inputs != outputs {
                    return Err(Error::ResidualWidth {
                        layer,
                        inputs,
                        outputs,
                    });
                }
            }
        }
        Ok(())
    }

    /// Gives the input stage its embeddings, each of which widens it.
    fn embed(&mut self, mut embeddings: Vec<(usize, Embedding)>) -> Result<()> {
        embeddings.sort_by_key(|&(column, _)| column);
        for (column, embedding) in embeddings {
            let Stage {
                inputs, outputs, ..
            } = self.stages[0];
            below("an embedded column", inputs, column)?;
            embedding.validate()?;
            if self
                .embedded
                .last()
                .is_some_and(|last| last.column == column)
            {
                return Err(Error::EmbeddedTwice { column });
            }
            self.embedded.push(EmbeddedColumn {
                column,
                embedding,
                first_output: outputs - (inputs - column),
                start: self.parameters,
            });
            self.stages[0].outputs = (outputs - 1).saturating_add(embedding.outputs());
            match embedding {
                Embedding::Categories { count, width } => {
                    self.push_tensor(Role::Category, count, Some(width))?;
                }
                Embedding::Waves { count } => {
                    self.push_tensor(Role::Wave, 2 + MIXTURES, Some(count))?;
                }
                Embedding::Periodic { frequencies, .. } => {
                    self.push_tensor(Role::Frequency, frequencies, None)?;
                }
            }
            self.tensors.last_mut().expect("it was just added").input = Some(column);
        }
        Ok(())
    }

    /// Gives the last stage one more tensor.
    fn push_tensor(&mut self, role: Role, rows: usize, columns: Option<usize>) -> Result<()> {
        let stage = self.last();
        let len = rows.saturating_mul(columns.unwrap_or(1));
        let end = self.parameters.saturating_add(len);
        if end > MAX_PARAMETERS {
            return Err(Error::TooLarge {
                layer: stage.layer,
                inputs: stage.inputs,
                outputs: stage.outputs,
                limit: MAX_PARAMETERS,
            });
        }
        self.tensors.push(Tensor {
            role,
            layer: stage.layer,
            stage: self.stages.len() - 1,
            input: None,
            rows,
            columns,
            range: self.parameters..end,
        });
        self.parameters = end;
        Ok(())
    }

    /// Whether it is dense layers and nothing else. The engine takes a short cut only then.
    #[inline(always)]
    pub fn is_plain_stack(&self) -> bool {
        self.stages.len() == self.layers.len()
    }

    /// What [`new`](Self::new) would make it from.
    pub fn description(&self) -> Description {
        self.description_of(0..self.stages.len())
    }

    /// The same for a run of its stages.
    pub fn description_of(&self, stages: Range<usize>) -> Description {
        let mut description = Description {
            inputs: self.stages[stages.start].inputs,
            ..Description::default()
        };
        for stage in &self.stages[stages] {
            match stage.operation {
                Operation::Embed => description.embeddings.extend(self.embeddings()),
                operation => description.stages.push((operation, stage.activation)),
            }
        }
        description
    }

    pub fn embeddings(&self) -> impl ExactSizeIterator<Item = (usize, Embedding)> {
        self.embedded.iter().map(|it| (it.column, it.embedding))
    }

    #[inline]
    pub fn inputs(&self) -> usize {
        self.stages[0].inputs
    }

    #[inline]
    pub fn outputs(&self) -> usize {
        self.last().outputs
    }

    #[inline]
    pub fn last(&self) -> &Stage {
        &self.stages[self.stages.len() - 1]
    }

    /// Each layer's dense stage.
    pub fn dense_stages(&self) -> impl DoubleEndedIterator<Item = &Stage> + ExactSizeIterator {
        self.layers.iter().map(|layer| &self.stages[layer.dense])
    }

    /// The tensors of the stage with this index.
    pub fn tensors_of(&self, stage: usize) -> &[Tensor] {
        let start = self.tensors.partition_point(|tensor| tensor.stage < stage);
        let end = self.tensors.partition_point(|tensor| tensor.stage <= stage);
        &self.tensors[start..end]
    }

    /// The residual connections that start at the inputs of this stage.
    #[inline]
    pub fn skips_from(&self, stage: usize) -> &[Skip] {
        starting_at(&self.skips, stage)
    }

    /// The activation that a stage applies on the way to this output.
    #[inline(always)]
    pub fn activation(&self, stage: usize, output: Output) -> Activation {
        let is_left_out = output == Output::Logits && stage + 1 == self.stages.len();
        if is_left_out {
            Activation::Linear
        } else {
            self.stages[stage].activation
        }
    }

    /// The parameters that decay and the L2 penalty act on, in ascending order.
    pub fn weight_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.dense_stages().map(Stage::weights)
    }

    /// Where the parameter with this index sits, if there is one.
    pub fn place(&self, index: usize) -> Option<Place> {
        let position = self
            .tensors
            .partition_point(|tensor| tensor.range.end <= index);
        Some(self.tensors.get(position)?.place(index))
    }
}
