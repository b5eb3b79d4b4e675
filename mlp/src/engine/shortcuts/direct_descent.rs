//! Plain descent that adds the gradient straight to the weights, and so saves storing it and a pass
//! over both.
//!
//! Gain: 1.14 × for `Trainer::step` on `online`.

use crate::data::Batch;
use crate::engine::kernels::dense::gradient::Write;
use crate::engine::pass::{Pass, Sharing};
use crate::engine::tile::Tile;
use crate::float::Float;
use mlp_optim::UserError;
use mlp_simd::Vector;

/// A step on at most one tile, since later tiles would meet changed weights. The pass's scale holds
/// the negative rate. Returns the weighted sum of the samples' losses.
#[inline(always)]
pub fn step<V: Vector<Scalar: Float>>(
    pass: &Pass<'_>,
    tile: &mut Tile<'_, V>,
    parameters: &mut [V::Scalar],
    batch: &Batch<'_, V::Scalar>,
) -> Result<f64, UserError> {
    let loss = pass.propagate(tile, parameters, batch, Sharing::WithHelpers)?;
    pass.gradient(tile, &[], parameters, Write::Add, Sharing::WithHelpers);
    Ok(loss)
}
