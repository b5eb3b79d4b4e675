//! From the points into a tile, and between its outputs and the user's loss.
//!
//! The loss works on a *table* in `f64`, with a row for each point. A row has the quantities, which
//! the loss replaces by its derivatives for them, and then one entry for its own value.

use super::arithmetic::clear;
use super::plan::{JetPlan, Source};
use super::tile::JetTile;
use crate::float::Float;
use alloc::vec::Vec;
use core::ops::Range;
use mlp_simd::{Float as _, Vector};
use ndarray::ArrayView2;

/// Finite points of either float type, with a column for each of the network's inputs.
pub trait Points<F>: Sync {
    fn count(&self) -> usize;

    /// Copies up to a vector's worth of rows into a line for each column.
    fn copy(&self, rows: Range<usize>, lines: &mut [F]);
}

impl<F: Float, G: Float> Points<F> for ArrayView2<'_, G> {
    fn count(&self) -> usize {
        self.nrows()
    }

    fn copy(&self, rows: Range<usize>, lines: &mut [F]) {
        let lines = lines.chunks_exact_mut(mlp_simd::lanes::<F>());
        for (column, line) in lines.enumerate() {
            for (lane, row) in line.iter_mut().zip(rows.clone()) {
                *lane = F::of(self[(row, column)].widen());
            }
        }
    }
}

/// Fills the inputs' jets. An input's derivative is 1 for itself, and otherwise 0.
pub fn gather<V: Vector>(tile: &mut JetTile<'_, V>, points: &dyn Points<V::Scalar>) {
    let plan = tile.plan;
    let inputs = plan.slots[0].activation.value;
    let Range { start, end } = tile.points;
    clear(tile, inputs);
    for (jet, first) in tile.each_jet().zip((start..end).step_by(V::LANES)) {
        let values = jet.position(0, inputs, 0);
        let lines = &mut jet.scalars[values..][..inputs.width * V::LANES];
        points.copy(first..end.min(first + V::LANES), lines);
        for derivative in &plan.channels.firsts {
            let own = jet.position(derivative.channel, inputs, derivative.input);
            jet.scalars[own..][..V::LANES].fill(V::Scalar::of(1.0));
        }
    }
}

/// Fills the table with the quantities of the tile's points.
pub fn read<V: Vector>(tile: &mut JetTile<'_, V>, unknowns: &[f64], table: &mut Vec<f64>) {
    let plan = tile.plan;
    let columns = plan.quantities() + 1;
    table.resize(tile.points.len() * columns, 0.0);
    for (jet, rows) in tile.each_jet().zip(table.chunks_mut(V::LANES * columns)) {
        for (column, &source) in plan.sources.iter().enumerate() {
            let cells = rows[column..].iter_mut().step_by(columns);
            match source {
                Source::Unknown(index) => cells.for_each(|cell| *cell = unknowns[index]),
                Source::Output { channel, output } => {
                    let start = jet.position(channel, plan.outputs().activation.value, output);
                    for (cell, lane) in cells.zip(&jet.scalars[start..]) {
                        *cell = lane.widen();
                    }
                }
            }
        }
    }
}

/// Fills the outputs' deltas from the table.
pub fn write_deltas<V: Vector>(tile: &mut JetTile<'_, V>, table: &[f64]) {
    let plan = tile.plan;
    let columns = plan.quantities() + 1;
    let deltas = plan.outputs().delta;
    clear(tile, deltas);
    for (jet, rows) in tile.each_jet().zip(table.chunks(V::LANES * columns)) {
        for (column, &source) in plan.sources.iter().enumerate() {
            if let Source::Output { channel, output } = source {
                let start = jet.position(channel, deltas, output);
                let cells = rows[column..].iter().step_by(columns);
                for (lane, &cell) in jet.scalars[start..].iter_mut().zip(cells) {
                    *lane += V::Scalar::of(cell);
                }
            }
        }
    }
}

/// Adds one row's derivatives for the unknowns to their gradient.
pub fn add_to_unknowns<F: Float>(plan: &JetPlan, row: &[f64], gradient: &mut [F]) {
    for (&source, &slope) in plan.sources.iter().zip(row) {
        if let Source::Unknown(index) = source {
            gradient[index] += F::of(slope);
        }
    }
}
