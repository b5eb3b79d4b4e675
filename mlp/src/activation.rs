//! The activations. Their arithmetic is in `engine/kernels/formulas.rs`.

use alloc::format;
use core::fmt;
use mlp_simd::{Allowed, OutOfRange};

/// What a layer applies to `z = W x + b`. Any of them may stand in any layer.
///
/// The bounds are in ULP, the distance between neighbouring floats, for `f32` and `f64` on AVX2,
/// AVX-512 and 64-bit Arm. Where an exponential falls below the smallest normal number, it may be
/// taken as 0.
///
/// It prints as its name, and parses from that in any case, with or without the underscore.
///
/// ```
/// use mlp::Activation;
///
/// assert_eq!("ReLU".parse::<Activation>()?, Activation::Relu);
/// assert_eq!("leaky_relu(0.2)".parse::<Activation>()?, Activation::LeakyRelu(0.2));
/// assert_eq!("elu".parse::<Activation>()?.to_string(), "elu(1)");
/// # Ok::<(), mlp::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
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
    /// `z × tanh(softplus z)`, within 6 ULP.
    Mish,
    /// `λ × elu(z)`, with the `λ` and `alpha` of Klambauer et al. (2017); within 4 ULP.
    Selu,
}

/// With these two, Selu keeps a mean of 0 and a variance of 1.
pub(crate) const SELU_SCALE: f64 = 1.050_700_987_355_480_5;
pub(crate) const SELU_ALPHA: f64 = 1.673_263_242_354_377_2;

impl Activation {
    /// One of each kind, with PyTorch's default slope and alpha.
    pub const ALL: &[Self] = &[
        Self::Linear,
        Self::Sigmoid,
        Self::Tanh,
        Self::Relu,
        Self::LeakyRelu(0.01),
        Self::Softmax,
        Self::Gelu,
        Self::Silu,
        Self::Softplus,
        Self::Elu(1.0),
        Self::Sin,
        Self::Mish,
        Self::Selu,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Linear => "linear",
            Self::Sigmoid => "sigmoid",
            Self::Tanh => "tanh",
            Self::Relu => "relu",
            Self::LeakyRelu(_) => "leaky_relu",
            Self::Softmax => "softmax",
            Self::Gelu => "gelu",
            Self::Silu => "silu",
            Self::Softplus => "softplus",
            Self::Elu(_) => "elu",
            Self::Sin => "sin",
            Self::Mish => "mish",
            Self::Selu => "selu",
        }
    }

    /// The number in its parentheses, if it has one.
    pub(crate) fn number_mut(&mut self) -> Option<&mut f64> {
        use Activation::*;
        match self {
            LeakyRelu(number) | Elu(number) => Some(number),
            Linear | Sigmoid | Tanh | Relu | Softmax | Gelu | Silu | Softplus | Sin | Mish
            | Selu => None,
        }
    }

    pub(crate) fn validate(self) -> Result<(), OutOfRange> {
        match self {
            Self::LeakyRelu(slope) => Allowed::Finite.check("the slope of LeakyRelu", slope),
            Self::Elu(alpha) => Allowed::Finite.check("the alpha of Elu", alpha),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Activation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut copy = *self;
        match copy.number_mut() {
            Some(number) => out.pad(&format!("{}({number})", self.name())),
            None => out.pad(self.name()),
        }
    }
}
