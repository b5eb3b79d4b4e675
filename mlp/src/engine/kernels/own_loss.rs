//! A user's loss, which works on the slices of one sample.

use crate::data::Batch;
use crate::engine::layout::BlockLayout;
use crate::engine::tile::Tile;
use crate::float::Float;
use mlp_optim::UserError;
use mlp_simd::Vector;

/// The lines of a block. A user's loss gets spare ones, for the three slices that it is shown.
#[inline(always)]
pub fn stride<F: Float>(layout: &BlockLayout, batch: &Batch<'_, F>) -> usize {
    if batch.built_in.is_some() {
        return layout.stride;
    }
    let outputs = layout.outputs().width;
    let spare_lines = (2 * outputs + batch.targets.width(outputs)).div_ceil(mlp_simd::lanes::<F>());
    // The stride stays odd.
    layout.stride + spare_lines.next_multiple_of(2)
}

/// Asks the loss about each row in turn, and fills the outputs' deltas and the slot of losses.
pub fn call<V: Vector<Scalar: Float>>(
    tile: &mut Tile<'_, V>,
    batch: &Batch<'_, V::Scalar>,
) -> Result<(), UserError> {
    let layout = tile.layout;
    let outputs = tile.layout.outputs();
    let zero = V::Scalar::default();
    let cell = |slot: usize, lane: usize, feature: usize| {
        slot * V::LANES + feature * layout.rows_per_block + lane
    };
    for (block, positions) in tile.each_block() {
        V::scalars_mut(&mut block[outputs.delta..][..outputs.lines]).fill(zero);
        let (cells, spare) = V::scalars_mut(block).split_at_mut(layout.stride * V::LANES);
        let (values, spare) = spare.split_at_mut(outputs.width);
        let (slopes, spare) = spare.split_at_mut(outputs.width);
        let targets = &mut spare[..batch.targets.width(outputs.width)];
        for (lane, position) in positions.enumerate() {
            for (feature, value) in values.iter_mut().enumerate() {
                *value = cells[cell(outputs.value, lane, feature)];
            }
            batch.targets.copy_row(batch.rows.get(position), targets);
            slopes.fill(zero);
            cells[cell(layout.losses, lane, 0)] =
                batch.loss.try_loss_and_gradient(values, targets, slopes)?;
            for (feature, &slope) in slopes.iter().enumerate() {
                cells[cell(outputs.delta, lane, feature)] = slope;
            }
        }
    }
    Ok(())
}
