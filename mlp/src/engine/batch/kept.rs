//! A forward pass whose whole batch stays in the workspace, as one tile, for a backward pass by the
//! user's own loss.

use crate::data::{Matrix, Rows};
use crate::engine::batch::gradient::Results;
use crate::engine::kernels::dense::gradient::Write;
use crate::engine::kernels::gather::gather_many;
use crate::engine::kernels::scatter::scatter;
use crate::engine::pass::{Gradients, Pass, Sharing, Start};
use crate::engine::plan::Plan;
use crate::engine::route;
use crate::engine::route::Purpose;
use crate::engine::tile::Tile;
use crate::engine::workspace::Workspace;
use crate::float::Float;
use mlp_simd::{Cpu, NotFinite, Vector, Vectorized, threads, with_cpu};

#[inline(always)]
fn kept_tile<'a, V: Vector<Scalar: Float>>(
    cpu: Cpu<V>,
    plan: &'a Plan,
    rows: usize,
    workspace: &'a mut Workspace<V::Scalar>,
) -> Tile<'a, V> {
    let layout = route::layout_for(plan, Purpose::KeptForward, rows);
    workspace.tile(cpu, layout, layout.stride, 0..rows)
}

pub fn forward<F: Float + Vectorized>(
    pass: &Pass<'_>,
    parameters: &[F],
    inputs: &Matrix<'_, F>,
    workspace: &mut Workspace<F>,
) -> Result<(), NotFinite> {
    let rows = Rows::all(inputs.view.nrows());
    let start = Start::Inputs(inputs, &rows);
    let helpers = threads::helpers(pass.plan.work(rows.len()));
    with_cpu!(F, cpu => {
        let mut tile = kept_tile(cpu, pass.plan, rows.len(), workspace);
        tile.in_groups(helpers, |group| pass.forward(group, parameters, start))
    })
}

pub fn read_values<F: Float + Vectorized>(
    plan: &Plan,
    stage: usize,
    values: &mut [F],
    workspace: &mut Workspace<F>,
) -> Result<(), NotFinite> {
    let width = plan.architecture.stages[stage].outputs;
    with_cpu!(F, cpu => {
        let mut tile = kept_tile(cpu, plan, values.len() / width, workspace);
        let slot = tile.layout.slots[stage + 1].value;
        scatter(&mut tile, slot, width, values)
    })
}

pub fn backward<F: Float + Vectorized>(
    pass: &Pass<'_>,
    parameters: &[F],
    output_gradient: &Matrix<'_, F>,
    results: Results<'_, F>,
    workspace: &mut Workspace<F>,
) {
    let rows = output_gradient.view.nrows();
    // The deltas and the gradient are two products.
    threads::enter(2, pass.plan.work(rows), || {
        with_cpu!(F, cpu => {
            let tile = kept_tile(cpu, pass.plan, rows, workspace);
            backward_on(pass, tile, parameters, output_gradient, results)
        })
    });
}

fn backward_on<V: Vector<Scalar: Float>>(
    pass: &Pass<'_>,
    mut tile: Tile<'_, V>,
    parameters: &[V::Scalar],
    output_gradient: &Matrix<'_, V::Scalar>,
    mut results: Results<'_, V::Scalar>,
) {
    let Tile {
        cpu,
        layout,
        stride,
        rows,
        ..
    } = tile;
    // The output gradient has been checked, and the user is the judge of the results.
    let _ = tile.in_groups(threads::helpers(pass.plan.work(rows)), |group| {
        let verdict = gather_many(
            group.local(),
            output_gradient,
            &Rows::all(rows),
            layout.outputs().delta,
            None,
        );
        pass.backward(group, parameters, None);
        verdict
    });

    let tile_rows = route::tile_rows(pass.plan);
    for first in (0..rows).step_by(tile_rows) {
        let lines = &mut tile.lines[layout.blocks(first) * stride..];
        let part = Tile::new(
            cpu,
            layout,
            lines,
            stride,
            first..rows.min(first + tile_rows),
        );
        pass.gradient(
            &part,
            parameters,
            results.gradient,
            results.write,
            Sharing::WithHelpers,
        );
        results.write = Write::Add;
    }
    if pass.gradients == Gradients::ParametersAndInputs {
        let inputs = &layout.slots[0];
        let _ = scatter(
            &mut tile,
            inputs.delta,
            inputs.width,
            results.input_gradient,
        );
    }
}
