//! Every choice of path. None depends on the number of threads, and none that changes a bit depends
//! on the CPU.
//!
//! | work | path | when | chosen by |
//! | --- | --- | --- | --- |
//! | any | features across the lanes | under three vectors of rows, and estimated to be cheaper | [`layout_for`] |
//! | any | samples across the lanes | otherwise | [`layout_for`] |
//! | a gradient | tiles of 64 rows, or 256 for a large network | always | [`tile_rows`] |
//! | a gradient | two halves, each with its own sums | over 128 rows, or 2,048 for a large network | [`is_halved`] |
//! | a prediction | tiles of 64 rows, or 256 for a small network | always | [`prediction_tile_rows`] |
//! | a prediction | short cut: [`long_rows`] | many contiguous rows, as long as the first layer is wide | [`takes_long_rows`] |
//! | a predictor | short cut: [`panel_prediction`] | the panels waste few lanes | [`predicts_on_panels`] |
//! | a gradient, or descent | short cut: [`short_step`] | layers up to 16 wide, and up to two vectors of rows | [`takes_short_step`] |
//! | plain descent | short cut: [`direct_descent`] | one tile | [`descends_directly`] |
//! | plain descent | short cut: [`panel_descent`] | a run of single samples | [`descends_on_panels`] |
//!
//! Each short cut first asks `Architecture::is_plain_stack`, so a new kind of layer needs only the
//! general [`Pass`]. The thresholds were fitted to where the paths cross in `benches/sweep.rs`.
//! Features across the lanes gain 4.7 × for `predict_one` on `digits` and `mnist`.
//!
//! [`long_rows`]: super::shortcuts::long_rows
//! [`panel_prediction`]: super::shortcuts::panel_prediction
//! [`short_step`]: super::shortcuts::short_step
//! [`direct_descent`]: super::shortcuts::direct_descent
//! [`panel_descent`]: super::shortcuts::panel_descent

use super::shortcuts::panels;
use crate::data::{Batch, Matrix};
use crate::engine::cost::Cost;
use crate::engine::layout::{BlockLayout, CACHED_PARAMETERS, Widths};
use crate::engine::pass::{Gradients, Pass};
use crate::engine::plan::Plan;
use crate::engine::shortcuts::panel_descent::MAX_LINES;
use crate::engine::shortcuts::short_step::SHORT_STEP_BLOCKS;
use crate::engine::tile::GROUP_ROWS;
use crate::float::Float;
use mlp_simd::{Vector, Vectorized};

/// What a tile is laid out for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Prediction,
    /// A forward pass that a backward pass may follow. It takes a prediction's path, and so has its
    /// bits.
    KeptForward,
    /// A loss, with its gradient or without.
    Loss,
}

#[inline]
pub fn layout_for(plan: &Plan, purpose: Purpose, rows: usize) -> &BlockLayout {
    let total = |layout: &BlockLayout, cost: Cost| {
        let per_block = if purpose == Purpose::Loss {
            cost.learning
        } else {
            cost.predicting
        };
        per_block.saturating_mul(layout.blocks(rows))
    };
    let is_narrow = rows < 3 * plan.by_samples.rows_per_block
        && total(&plan.by_features, plan.cost_by_features)
            < total(&plan.by_samples, plan.cost_by_samples);
    match purpose {
        _ if is_narrow => &plan.by_features,
        Purpose::Prediction => &plan.predicting_by_samples,
        Purpose::KeptForward => &plan.kept_by_samples,
        Purpose::Loss => &plan.by_samples,
    }
}

#[inline]
fn is_large(plan: &Plan) -> bool {
    plan.architecture.parameters > CACHED_PARAMETERS
}

/// The rows whose gradient is summed in registers. A large gradient is worth fewer trips to memory.
#[inline]
pub fn tile_rows(plan: &Plan) -> usize {
    if is_large(plan) {
        4 * GROUP_ROWS
    } else {
        GROUP_ROWS
    }
}

#[inline]
pub fn is_halved(plan: &Plan, rows: usize) -> bool {
    rows > if is_large(plan) { 2048 } else { 128 }
}

/// Longer tiles spread the fixed cost of a small network, and still fit the cache.
#[inline]
pub fn prediction_tile_rows(layout: &BlockLayout) -> usize {
    if layout.widths == Widths::Small {
        4 * GROUP_ROWS
    } else {
        GROUP_ROWS
    }
}

#[inline]
pub fn takes_long_rows<F: Vectorized>(plan: &Plan, inputs: &Matrix<'_, F>) -> bool {
    let first = &plan.architecture.stages[0];
    let padded = first.outputs.next_multiple_of(F::LANES);
    let fills_the_lanes = 16 * first.outputs >= 15 * padded;
    // The results wait in the inputs' slot, and the panels must stay in the cache.
    let fits = padded <= first.inputs.min(128);
    let pays_for_packing = inputs.view.nrows() >= 8 * padded.max(32);
    plan.architecture.is_plain_stack()
        && inputs.flat.is_some()
        && fills_the_lanes
        && fits
        && pays_for_packing
}

/// On panels, a layer of one output takes as many lines as one of a whole vector.
pub fn predicts_on_panels<F: Vectorized>(plan: &Plan) -> bool {
    let architecture = &plan.architecture;
    let flat_lines = architecture.parameters / F::LANES;
    architecture.is_plain_stack()
        && panels::lines(&architecture.stages, F::LANES) <= 4 * flat_lines + 2048
}

/// It lays samples across the lanes, also on a CPU for which it [is not
/// compiled](short_step_is_compiled).
#[inline(always)]
pub fn takes_short_step<F: Float + Vectorized>(pass: &Pass<'_>, batch: &Batch<'_, F>) -> bool {
    let architecture = &pass.plan.architecture;
    let rows = batch.rows.len();
    let is_usual = pass.gradients == Gradients::Parameters
        && pass.frozen.is_none()
        && pass.dropout.is_none()
        && batch.built_in.is_some();
    let fits = pass.plan.by_samples.widths == Widths::Small && rows <= SHORT_STEP_BLOCKS * F::LANES;
    let beats_features_across = || architecture.parameters <= 128 * rows + 32;
    architecture.is_plain_stack() && is_usual && fits && beats_features_across()
}

/// Where a vector takes four registers, the gain is not worth the time to compile it.
pub const fn short_step_is_compiled<V: Vector>() -> bool {
    V::REGISTERS <= 2
}

#[inline]
pub fn descends_directly(plan: &Plan, rows: usize) -> bool {
    plan.architecture.is_plain_stack() && rows <= tile_rows(plan)
}

/// For a run of steps that each have as many rows as `batch`.
pub fn descends_on_panels<F: Float + Vectorized>(pass: &Pass<'_>, batch: &Batch<'_, F>) -> bool {
    let architecture = &pass.plan.architecture;
    let layers = &architecture.stages;
    let is_usual = batch.rows.len() == 1
        && pass.dropout.is_none()
        && batch
            .built_in
            .is_some_and(|loss| loss.outputs_per_target() == 1);
    let fits = layers
        .iter()
        .all(|layer| layer.outputs <= MAX_LINES * F::LANES);
    let flat_lines = architecture.parameters / F::LANES;
    let wastes_few_lanes =
        panels::lines(layers, F::LANES) <= flat_lines + flat_lines / 2 + 64 * layers.len();
    architecture.is_plain_stack() && is_usual && fits && wastes_few_lanes
}
