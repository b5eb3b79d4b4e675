//! A loss on the derivatives at many points, and its gradient.

use super::pass::Sink;
use super::plan::Slot;
use super::table::JetPass;
use super::tile::JetTile;
use super::{pass, products, table};
use crate::architecture::Stage;
use crate::engine::halves::Half;
use crate::engine::workspace::Workspace;
use crate::float::Float;
use core::ops::Range;
use mlp_simd::{Cpu, Vector, Vectorized, threads, with_cpu};

/// More tiles than this are halved, so that the sum of two gradients is a small part of the work.
const MOST_TILES: usize = 16;

/// Is called with some points and their [table](super::table), from any thread.
pub type TableLoss<'a> = dyn Fn(Range<usize>, &mut [f64]) + Sync + 'a;

/// Where the results go. Those that are empty are not wanted.
#[derive(Default)]
pub struct JetResults<'a, F> {
    /// For the parameters and the unknowns, with the parameters' padding. It is added to.
    pub gradient: &'a mut [F],
    /// For each point, the `columns` of the table, as the loss has left them.
    pub rows: &'a mut [F],
    pub columns: Range<usize>,
}

/// Returns the sum of the points' losses.
pub fn loss_and_gradient<F: Float + Vectorized>(
    pass: &JetPass<'_, F>,
    loss: &TableLoss<'_>,
    results: JetResults<'_, F>,
    workspace: &mut Workspace<F>,
) -> f64 {
    let count = pass.points.count();
    let work = pass.plan.work.saturating_mul(count.div_ceil(F::LANES));
    threads::enter(1, work, || {
        let half = Half::new(results.gradient, workspace, threads::helpers(work));
        let columns = results.columns;
        with_cpu!(F, cpu => Tiles { cpu, pass, loss, columns }.run(0..count, results.rows, half))
    })
}

/// All that the tiles of a batch have in common.
struct Tiles<'a, V: Vector> {
    cpu: Cpu<V>,
    pass: &'a JetPass<'a, V::Scalar>,
    loss: &'a TableLoss<'a>,
    columns: Range<usize>,
}

impl<F: Float, V: Vector<Scalar = F>> Tiles<'_, V> {
    fn run(&self, points: Range<usize>, rows: &mut [F], half: Half<'_, F>) -> f64 {
        let tile_points = self.pass.plan.tile_points;
        if points.len() <= MOST_TILES * tile_points {
            return self.one_by_one(points, rows, half);
        }
        let left_count = (points.len() / 2).next_multiple_of(tile_points);
        let middle = points.start + left_count;
        let (left_rows, right_rows) = rows.split_at_mut(left_count * self.columns.len());
        let (left, right) = half.split(
            |half| self.run(points.start..middle, left_rows, half),
            |half| {
                half.gradient.fill(F::zero());
                self.run(middle..points.end, right_rows, half)
            },
        );
        left + right
    }

    fn one_by_one(&self, points: Range<usize>, rows: &mut [F], half: Half<'_, F>) -> f64 {
        let pass = self.pass;
        let Workspace { blocks, table, .. } = half.workspace;
        let quantities = pass.plan.quantities();
        let mut cells = rows.iter_mut();
        let mut total = 0.0;
        for points in pass.tiles(points) {
            let tile = &mut JetTile::new(self.cpu, pass.plan, blocks, points.clone());
            table::gather(tile, pass.points);
            pass::forward(tile, pass.parameters);
            table::read(tile, pass.unknowns, table);
            (self.loss)(points, table);
            for row in table.chunks_exact(quantities + 1) {
                total += row[quantities];
                for (&value, cell) in row[self.columns.clone()].iter().zip(&mut cells) {
                    *cell = F::of(value);
                }
            }
            if !half.gradient.is_empty() {
                if !pass.unknowns.is_empty() {
                    let unknowns = &mut half.gradient[pass.plan.architecture.parameters..];
                    for row in table.chunks_exact(quantities + 1) {
                        table::add_to_unknowns(pass.plan, row, unknowns);
                    }
                }
                table::write_deltas(tile, table);
                pass::backward(tile, pass.parameters, &mut Sum(half.gradient));
            }
        }
        total
    }
}

/// Adds all points to one gradient.
struct Sum<'a, F>(&'a mut [F]);

impl<V: Vector> Sink<V> for Sum<'_, V::Scalar> {
    fn weights(&mut self, tile: &mut JetTile<'_, V>, stage: &Stage, input: Slot, delta: Slot) {
        products::add_weight_gradient(tile, stage, input, delta, &mut self.0[stage.start..]);
    }

    fn vector(&mut self, tile: &mut JetTile<'_, V>, start: usize, slot: Slot) {
        products::add_sums(tile, slot, &mut self.0[start..]);
    }
}
