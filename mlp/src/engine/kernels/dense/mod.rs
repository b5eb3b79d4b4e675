//! A dense layer's three products: `W x + b` forward, `Wᵀ δ` backward, and the gradient `δ xᵀ`.
//!
//! `parameters` starts with the layer's weights `[outputs][inputs]` and biases, and runs on into
//! the padding.

mod by_features;
pub mod by_samples;
pub mod fused;
pub mod gradient;

use crate::engine::kernels::dense::fused::{FusedActivation, FusedDerivative};
use crate::engine::layout::{Across, Slots};
use crate::engine::tile::Tile;
use mlp_simd::Vector;

/// Overwrites the output's values with `W x + b`.
#[inline(always)]
pub fn forward<V: Vector>(
    tile: &mut Tile<'_, V>,
    parameters: &[V::Scalar],
    input: &Slots,
    output: &Slots,
    activation: FusedActivation,
) {
    match tile.across {
        Across::Samples => {
            let one = tile.cpu.constant(1.0);
            by_samples::forward(
                tile,
                parameters,
                input,
                output,
                activation,
                #[inline(always)]
                |_| one,
            );
        }
        Across::Features => by_features::forward(tile, parameters, input, output, activation),
    }
}

/// Overwrites the input's deltas with `Wᵀ δ`.
#[inline(always)]
pub fn backward<V: Vector>(
    tile: &mut Tile<'_, V>,
    parameters: &[V::Scalar],
    input: &Slots,
    output: &Slots,
    derivative: FusedDerivative,
) {
    match tile.across {
        Across::Samples => {
            let cpu = tile.cpu;
            let floor = derivative.activation().floor(cpu);
            by_samples::backward(
                tile,
                parameters,
                input,
                output,
                derivative.slot(input),
                #[inline(always)]
                |delta, kept| derivative.apply(cpu, delta, kept, floor),
            );
        }
        Across::Features => by_features::backward(tile, parameters, input, output, derivative),
    }
}
