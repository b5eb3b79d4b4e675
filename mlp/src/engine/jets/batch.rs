//! A loss on the derivatives at many points, and its gradient.

use super::one_layer::OneLayer;
use super::pass::Sink;
use super::plan::{JetPlan, Slot};
use super::request::JetRequest;
use super::tile::JetTile;
use super::{pass, products, table};
use crate::architecture::Stage;
use crate::engine::halves::Half;
use crate::engine::workspace::Workspace;
use crate::float::Float;
use core::ops::Range;
use mlp_simd::{Aligned, Cpu, Vector, Vectorized, threads, with_cpu};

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
    request: &JetRequest<'_, F>,
    loss: &TableLoss<'_>,
    results: JetResults<'_, F>,
    workspace: &mut Workspace<F>,
) -> f64 {
    let Some(one_layer) = &request.routes.one_layer else {
        return on_route(request, None, loss, results, workspace);
    };
    let equivalent = JetRequest {
        parameters: &one_layer.parameters(request.parameters),
        ..*request
    };
    if results.gradient.is_empty() {
        return on_route(&equivalent, Some(one_layer), loss, results, workspace);
    }
    let unknowns = request.unknowns.len();
    let mut gradient = Aligned::zeros(one_layer.padded_len + unknowns);
    let of_equivalent = JetResults {
        gradient: &mut gradient,
        ..results
    };
    let sum = on_route(&equivalent, Some(one_layer), loss, of_equivalent, workspace);
    one_layer.add_gradient(request.parameters, &gradient, unknowns, results.gradient);
    sum
}

fn on_route<F: Float + Vectorized>(
    request: &JetRequest<'_, F>,
    one_layer: Option<&OneLayer>,
    loss: &TableLoss<'_>,
    results: JetResults<'_, F>,
    workspace: &mut Workspace<F>,
) -> f64 {
    let plan = one_layer.map_or(&request.routes.general, |it| &it.plan);
    let count = request.points.count();
    let work = plan.work.saturating_mul(count.div_ceil(F::LANES));
    threads::enter(1, work, || {
        let half = Half::new(results.gradient, workspace, threads::helpers(work));
        let columns = results.columns;
        with_cpu!(F, cpu => {
            Tiles { cpu, request, plan, one_layer, loss, columns }.run(0..count, results.rows, half)
        })
    })
}

/// All that the tiles of a batch have in common.
struct Tiles<'a, V: Vector> {
    cpu: Cpu<V>,
    request: &'a JetRequest<'a, V::Scalar>,
    plan: &'a JetPlan,
    one_layer: Option<&'a OneLayer>,
    loss: &'a TableLoss<'a>,
    columns: Range<usize>,
}

impl<F: Float, V: Vector<Scalar = F>> Tiles<'_, V> {
    fn run(&self, points: Range<usize>, rows: &mut [F], half: Half<'_, F>) -> f64 {
        let tile_points = self.plan.tile_points;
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
        let request = self.request;
        let Workspace { blocks, table, .. } = half.workspace;
        let quantities = self.plan.quantities();
        let mut cells = rows.iter_mut();
        let mut total = 0.0;
        for points in self.plan.tiles(points) {
            let tile = &mut JetTile::new(self.cpu, self.plan, blocks, points.clone());
            table::gather(tile, request.points);
            match self.one_layer {
                Some(one_layer) => one_layer.forward(tile, request.parameters),
                None => pass::forward(tile, request.parameters),
            }
            table::read(tile, request.unknowns, table);
            (self.loss)(points, table);
            for row in table.chunks_exact(quantities + 1) {
                total += row[quantities];
                for (&value, cell) in row[self.columns.clone()].iter().zip(&mut cells) {
                    *cell = F::of(value);
                }
            }
            if !half.gradient.is_empty() {
                if !request.unknowns.is_empty() {
                    let unknowns = &mut half.gradient[self.plan.architecture.parameters..];
                    for row in table.chunks_exact(quantities + 1) {
                        table::add_to_unknowns(self.plan, row, unknowns);
                    }
                }
                table::write_deltas(tile, table);
                let sink = &mut Sum(half.gradient);
                match self.one_layer {
                    Some(one_layer) => one_layer.backward(tile, request.parameters, sink),
                    None => pass::backward(tile, request.parameters, sink),
                }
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
