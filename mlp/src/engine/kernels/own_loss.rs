//! A user's loss, which works on the slices of one sample.

use crate::Float;
use crate::engine::Lesson;
use crate::engine::tile::Tile;
use mlp_simd::Vector;

/// Asks the loss about each row in turn, and fills the outputs' deltas and the slot of losses.
pub fn call<V: Vector<Scalar: Float>>(tile: &mut Tile<'_, V>, lesson: &Lesson<'_, V::Scalar>) {
    let (plan, outputs, zero) = (tile.plan, tile.plan.outputs(), V::Scalar::default());
    let cell =
        |slot: usize, lane: usize, feature: usize| slot * V::LANES + feature * plan.rows_per_unit + lane;
    for (unit, positions) in tile.each_unit() {
        V::scalars_mut(&mut unit[outputs.delta..][..outputs.lines]).fill(zero);
        let (cells, spare) = V::scalars_mut(unit).split_at_mut(plan.stride * V::LANES);
        let (values, spare) = spare.split_at_mut(outputs.width);
        let (slopes, spare) = spare.split_at_mut(outputs.width);
        let targets = &mut spare[..lesson.targets.width(outputs.width)];
        for (lane, position) in positions.enumerate() {
            for (feature, value) in values.iter_mut().enumerate() {
                *value = cells[cell(outputs.value, lane, feature)];
            }
            lesson.targets.copy_row(lesson.rows.get(position), targets);
            slopes.fill(zero);
            cells[cell(plan.losses, lane, 0)] = lesson.loss.loss_and_gradient(values, targets, slopes);
            for (feature, &slope) in slopes.iter().enumerate() {
                cells[cell(outputs.delta, lane, feature)] = slope;
            }
        }
    }
}
