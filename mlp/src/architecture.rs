//! What a network is, but for the values of its parameters: its layers, and their places in the
//! flat buffer.

use crate::activation::Activation;
use crate::error::{Error, Result};
use crate::place::Place;
use alloc::vec::Vec;
use core::ops::Range;

/// The most parameters that a network may have.
pub const MAX_PARAMETERS: usize = 1 << 30;

/// A layer that computes `activation(W x + b)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dense {
    pub inputs: usize,
    pub outputs: usize,
    pub activation: Activation,
    /// The index of its first parameter. The weights `[outputs][inputs]` come first, and then the
    /// biases.
    pub start: usize,
}

impl Dense {
    #[inline(always)]
    pub fn weights(&self) -> Range<usize> {
        self.start..self.start + self.inputs * self.outputs
    }

    #[inline(always)]
    pub fn biases(&self) -> Range<usize> {
        self.weights().end..self.weights().end + self.outputs
    }

    #[inline(always)]
    pub fn parameters(&self) -> Range<usize> {
        self.start..self.biases().end
    }
}

/// Which of the last layer's values are the network's outputs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Output {
    Activated,
    /// Those before the activation.
    Logits,
}

/// At least one layer, each of which takes the outputs of the one before.
#[derive(Clone, Debug, PartialEq)]
pub struct Architecture {
    pub layers: Vec<Dense>,
    /// Their number, in all layers.
    pub parameters: usize,
}

impl Architecture {
    /// Checks each layer's width and activation. Allocates nothing that grows with the widths.
    pub fn new(mut inputs: usize, widths: &[(usize, Activation)]) -> Result<Self> {
        if inputs == 0 {
            return Err(Error::empty("a network", "input"));
        }
        if widths.is_empty() {
            return Err(Error::empty("a network", "layer"));
        }
        let mut parameters = 0_usize;
        let mut layers = Vec::with_capacity(widths.len());
        for (layer, &(outputs, activation)) in widths.iter().enumerate() {
            activation.validate()?;
            if outputs == 0 {
                return Err(Error::ZeroWidth { layer });
            }
            layers.push(Dense {
                inputs,
                outputs,
                activation,
                start: parameters,
            });
            parameters = inputs
                .saturating_add(1)
                .saturating_mul(outputs)
                .saturating_add(parameters);
            if parameters > MAX_PARAMETERS {
                return Err(Error::TooLarge {
                    layer,
                    inputs,
                    outputs,
                    limit: MAX_PARAMETERS,
                });
            }
            inputs = outputs;
        }
        Ok(Self { layers, parameters })
    }

    /// Whether it is dense layers and nothing else. The engine takes a short cut only then.
    #[inline(always)]
    pub fn is_plain_stack(&self) -> bool {
        // Every field is named, so that a new one stops the build here until it is given its
        // answer.
        let Self {
            layers,
            parameters: _,
        } = self;
        layers.iter().all(
            |Dense {
                 inputs: _,
                 outputs: _,
                 activation: _,
                 start: _,
             }| true,
        )
    }

    /// Each layer as [`new`](Self::new) takes it.
    pub fn widths(&self) -> Vec<(usize, Activation)> {
        self.layers
            .iter()
            .map(|layer| (layer.outputs, layer.activation))
            .collect()
    }

    #[inline]
    pub fn inputs(&self) -> usize {
        self.layers[0].inputs
    }

    #[inline]
    pub fn outputs(&self) -> usize {
        self.last().outputs
    }

    #[inline]
    pub fn last(&self) -> &Dense {
        &self.layers[self.layers.len() - 1]
    }

    /// The activation that a layer applies on the way to this output.
    #[inline(always)]
    pub fn activation(&self, layer: usize, output: Output) -> Activation {
        let is_left_out = output == Output::Logits && layer + 1 == self.layers.len();
        if is_left_out {
            Activation::Linear
        } else {
            self.layers[layer].activation
        }
    }

    /// The parameters that decay and the L2 penalty act on, in ascending order.
    pub fn weight_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.layers.iter().map(Dense::weights)
    }

    /// Where the parameter with this index sits, if there is one.
    pub fn place(&self, index: usize) -> Option<Place> {
        let layer = self
            .layers
            .iter()
            .position(|dense| dense.parameters().contains(&index))?;
        let dense = &self.layers[layer];
        if let Some(row) = index.checked_sub(dense.biases().start) {
            return Some(Place {
                layer,
                row,
                column: None,
            });
        }
        let offset = index - dense.start;
        Some(Place {
            layer,
            row: offset / dense.inputs,
            column: Some(offset % dense.inputs),
        })
    }
}
