//! One step of a network: an operation, and the activation after it.

use crate::activation::Activation;
use core::ops::Range;

/// What a [`Stage`] does to its input `x`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Operation {
    /// The input stage, which applies [`Network::embeddings`](crate::Network::embeddings).
    Embed,
    /// `W x + b`.
    #[non_exhaustive]
    Dense {
        /// The rows of `W`.
        outputs: usize,
    },
    /// Layer normalisation.
    LayerNorm(LayerNorm),
    /// The end of a residual block: `x`, plus what went into the block.
    #[non_exhaustive]
    Residual {
        /// The block is this many stages before this one.
        span: usize,
    },
}

/// Layer normalisation (Ba, Kiros and Hinton, 2016), over the values of one sample:
///
/// ```text
/// y = scale × (x − mean) / sqrt(variance + ε) + shift
/// ```
///
/// As in PyTorch, the variance is divided by the width, `ε` is 1e-5 by default, and each value has
/// a scale that starts at 1 and a shift that starts at 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct LayerNorm {
    /// Above 0.
    pub epsilon: f64,
    /// Whether it learns a scale.
    pub scale: bool,
    /// Whether it learns a shift.
    pub shift: bool,
}

impl Default for LayerNorm {
    fn default() -> Self {
        Self {
            epsilon: 1e-5,
            scale: true,
            shift: true,
        }
    }
}

impl LayerNorm {
    /// With a scale and a shift.
    pub fn new() -> Self {
        Self::default()
    }

    /// The `ε` under the root.
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { epsilon, ..self }
    }

    /// Leaves out the scale. Without the shift too, it is PyTorch's `elementwise_affine=False`.
    pub fn without_scale(self) -> Self {
        Self {
            scale: false,
            ..self
        }
    }

    /// Leaves out the shift, as PyTorch's `bias=False` does.
    pub fn without_shift(self) -> Self {
        Self {
            shift: false,
            ..self
        }
    }
}

/// One step of a network: `activation(operation(x))`.
///
/// Each layer has one dense stage. The others belong to the layer before them, except at the start
/// of the network or of a residual block, where they belong to the one that follows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stage {
    /// What it does first.
    pub operation: Operation,
    /// What it does then.
    pub activation: Activation,
    /// The width of what it takes.
    pub inputs: usize,
    /// The width of what it gives.
    pub outputs: usize,
    /// The layer that it belongs to.
    pub layer: usize,
    /// Whether its values are that layer's neurons, on which dropout acts. They are the dense
    /// stage's, or those of the norm that stands between it and its activation.
    pub has_neurons: bool,
    /// The index of its first parameter.
    pub(crate) start: usize,
}

impl Stage {
    #[inline(always)]
    pub(crate) fn is_dense(&self) -> bool {
        matches!(self.operation, Operation::Dense { .. })
    }

    /// Of a dense stage: `[outputs][inputs]`.
    #[inline(always)]
    pub(crate) fn weights(&self) -> Range<usize> {
        self.start..self.start + self.inputs * self.outputs
    }

    /// Of a dense stage.
    #[inline(always)]
    pub(crate) fn biases(&self) -> Range<usize> {
        self.weights().end..self.weights().end + self.outputs
    }
}
