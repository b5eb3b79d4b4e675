//! What a product does to its sums as it stores them, which saves a trip over the tile.

use crate::engine::layout::Slots;
use mlp_simd::{Cpu, Vector};

/// The part of a layer's activation that its forward product applies.
#[derive(Clone, Copy, PartialEq)]
pub enum FusedActivation {
    None,
    Relu,
}

impl FusedActivation {
    /// The least that a sum may be.
    #[inline(always)]
    pub fn floor<V: Vector>(self, cpu: Cpu<V>) -> V {
        cpu.constant(if self == Self::Relu {
            0.0
        } else {
            f64::NEG_INFINITY
        })
    }
}

/// The part of an activation's derivative that the *next* stage applies on its way back.
#[derive(Clone, Copy, PartialEq)]
pub enum FusedDerivative {
    None,
    /// ReLU's, which shows in its values.
    Relu,
    /// Any other, from the slopes that the forward pass kept.
    Slopes,
}

impl FusedDerivative {
    /// The forward half: a ReLU that needs no slopes is applied by its own product.
    #[inline(always)]
    pub fn activation(self) -> FusedActivation {
        if self == Self::Relu {
            FusedActivation::Relu
        } else {
            FusedActivation::None
        }
    }

    /// The slot from which it is read.
    #[inline(always)]
    pub fn slot(self, slots: &Slots) -> usize {
        if self == Self::Slopes {
            slots.slope
        } else {
            slots.value
        }
    }

    /// `delta` times the derivative. `kept` is from its [`slot`](Self::slot), and `floor` from its
    /// [`activation`](Self::activation).
    #[inline(always)]
    pub fn apply<V: Vector>(self, cpu: Cpu<V>, delta: V, kept: V, floor: V) -> V {
        match self {
            Self::Slopes => delta * kept,
            // No derivative is that of a ReLU whose floor is −∞.
            Self::None | Self::Relu => V::select(floor.lt(kept), delta, cpu.zero()),
        }
    }
}
