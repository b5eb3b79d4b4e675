//! Each residual's own gradient. What a solver does with one takes far longer than to compute it, so
//! this stays on one thread.

use super::pass::Sink;
use super::plan::Slot;
use super::request::JetRequest;
use super::tile::JetTile;
use super::{pass, table};
use crate::architecture::Stage;
use crate::engine::kernels::scatter::scatter;
use crate::engine::tile::Tile;
use crate::engine::workspace::Workspace;
use crate::float::Float;
use core::ops::Range;
use mlp_simd::{Aligned, Cpu, Vector, Vectorized, vectorized, with_cpu};

/// The residuals at each point, and what takes them.
pub trait ResidualRows<F> {
    /// How many each point has.
    fn count(&self) -> usize;

    /// Treats the residual with this index as the loss of a [table](super::table).
    fn evaluate(&self, index: usize, points: Range<usize>, table: &mut [f64]);

    /// Takes one point's residual, with its derivatives for the parameters and the unknowns.
    fn take(&mut self, residual: f64, derivatives: &[F]);
}

pub fn jacobian<F: Float + Vectorized>(
    request: &JetRequest<'_, F>,
    residuals: &mut dyn ResidualRows<F>,
    workspace: &mut Workspace<F>,
) {
    with_cpu!(F, cpu => jacobian_on(cpu, request, residuals, workspace))
}

fn jacobian_on<F: Float, V: Vector<Scalar = F>>(
    cpu: Cpu<V>,
    request: &JetRequest<'_, F>,
    residuals: &mut dyn ResidualRows<F>,
    workspace: &mut Workspace<F>,
) {
    let plan = &request.routes.general;
    let Workspace { blocks, table, .. } = workspace;
    let parameters = plan.architecture.parameters;
    let variables = parameters + request.unknowns.len();
    let mut lines = Aligned::zeros(plan.tile_points * variables);
    let mut rows = Aligned::zeros(plan.tile_points * variables);
    for points in plan.tiles(0..request.points.count()) {
        let tile = &mut JetTile::new(cpu, plan, blocks, points.clone());
        table::gather(tile, request.points);
        pass::forward(tile, request.parameters);
        for index in 0..residuals.count() {
            table::read(tile, request.unknowns, table);
            residuals.evaluate(index, points.clone(), table);
            table::write_deltas(tile, table);
            let lines = V::lines_mut(&mut lines);
            pass::backward(tile, request.parameters, &mut Apart { lines, variables });

            // What is not finite shows in the solver's sums.
            let mut by_lanes = Tile::new(cpu, &plan.layout, lines, variables, 0..points.len());
            let _ = scatter(&mut by_lanes, 0, variables, &mut rows);
            let table_rows = table.chunks_exact(plan.quantities() + 1);
            for (row, table_row) in rows.chunks_exact_mut(variables).zip(table_rows) {
                table::add_to_unknowns(plan, table_row, &mut row[parameters..]);
                residuals.take(table_row[plan.quantities()], row);
            }
        }
    }
}

/// Keeps the points apart: for each vector's worth of them, a line for each variable.
struct Apart<'a, V: Vector> {
    lines: &'a mut [V::Line],
    variables: usize,
}

impl<V: Vector> Sink<V> for Apart<'_, V> {
    fn weights(&mut self, tile: &mut JetTile<'_, V>, stage: &Stage, input: Slot, delta: Slot) {
        let cpu = tile.cpu;
        let channels = tile.plan.channels.count();
        vectorized!(cpu, {
            for (jet, lines) in tile.each_jet().zip(self.lines.chunks_mut(self.variables)) {
                let rows = lines[stage.weights()].chunks_exact_mut(input.width);
                for (neuron, row) in rows.enumerate() {
                    for (column, line) in row.iter_mut().enumerate() {
                        let mut sum = cpu.zero();
                        for channel in 0..channels {
                            let delta = jet.get(channel, delta, neuron);
                            sum = delta.mul_add(jet.get(channel, input, column), sum);
                        }
                        *line = sum.to_line();
                    }
                }
            }
        })
    }

    fn vector(&mut self, tile: &mut JetTile<'_, V>, start: usize, slot: Slot) {
        let jets = tile.lines.chunks(tile.jet_stride());
        for (jet, lines) in jets.zip(self.lines.chunks_mut(self.variables)) {
            lines[start..][..slot.width].copy_from_slice(&jet[slot.start..][..slot.width]);
        }
    }
}
