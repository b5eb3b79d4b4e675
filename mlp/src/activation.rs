//! The activations. Their arithmetic is in `engine/kernels/activation.rs`.

use mlp_simd::{Allowed, OutOfRange};

/// What a layer applies to `z = W x + b`. Any of them may stand in any layer.
///
/// The bounds are in ULP, the distance between neighbouring floats, for `f32` and `f64` on a CPU with fused
/// multiply-add. Where an exponential falls below the smallest normal number, it may be taken as 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Activation {
    /// `z`.
    Linear,
    /// `1 / (1 + e⁻ᶻ)`, within 4 ULP.
    Sigmoid,
    /// `tanh z`, within 3 ULP.
    Tanh,
    /// `max(z, 0)`. Its slope at 0 is 0.
    Relu,
    /// `z` if `z > 0`, else `slope × z`.
    LeakyRelu(f64),
    /// `exp(zⱼ) / Σₖ exp(zₖ)` over the layer's neurons. Each exponential is within 1.5 ULP.
    Softmax,
    /// `z Φ(z)` with the exact normal distribution, not the tanh approximation; within 8 ULP.
    Gelu,
    /// `z × sigmoid(z)`, within 5 ULP.
    Silu,
    /// `ln(1 + eᶻ)`, within 3 ULP.
    Softplus,
    /// `z` if `z > 0`, else `alpha × (eᶻ − 1)`; within 2 ULP.
    Elu(f64),
    /// `sin z`, within 3 ULP.
    Sin,
}

impl Activation {
    pub(crate) fn validate(self) -> Result<(), OutOfRange> {
        match self {
            Self::LeakyRelu(slope) => Allowed::Finite.check("the slope of LeakyRelu", slope),
            Self::Elu(alpha) => Allowed::Finite.check("the alpha of Elu", alpha),
            _ => Ok(()),
        }
    }
}
