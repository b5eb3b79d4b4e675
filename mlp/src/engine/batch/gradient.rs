//! The loss of a batch, and its gradient.

use crate::data::Batch;
use crate::engine::halves::Half;
use crate::engine::kernels::dense::gradient::Write;
use crate::engine::kernels::own_loss;
use crate::engine::kernels::scatter::scatter;
use crate::engine::layout::BlockLayout;
use crate::engine::pass::{Pass, Sharing};
use crate::engine::route;
use crate::engine::route::Purpose;
use crate::engine::shortcuts::short_step;
use crate::engine::shortcuts::short_step::Target;
use crate::engine::tile::{GROUP_ROWS, Tile};
use crate::engine::workspace::Workspace;
use crate::float::Float;
use core::ops::Range;
use mlp_optim::UserError;
use mlp_simd::{Cpu, Vector, Vectorized, threads, with_cpu};

/// Where a batch's results go. Those that are empty are not wanted.
#[derive(Default)]
pub struct Results<'a, F> {
    /// With its padding.
    pub gradient: &'a mut [F],
    pub write: Write,
    pub sample_losses: &'a mut [F],
    pub input_gradient: &'a mut [F],
}

#[inline(always)]
pub fn loss_and_gradient<F: Float + Vectorized>(
    pass: &Pass<'_>,
    parameters: &[F],
    batch: &Batch<'_, F>,
    results: Results<'_, F>,
    workspace: &mut Workspace<F>,
) -> Result<f64, UserError> {
    with_cpu!(F, cpu => loss_and_gradient_on(cpu, pass, parameters, batch, results, workspace))
}

#[inline(always)]
fn loss_and_gradient_on<F: Float + Vectorized, V: Vector<Scalar = F>>(
    cpu: Cpu<V>,
    pass: &Pass<'_>,
    parameters: &[F],
    batch: &Batch<'_, F>,
    results: Results<'_, F>,
    workspace: &mut Workspace<F>,
) -> Result<f64, UserError> {
    let plan = pass.plan;
    let rows = batch.rows.len();
    let is_short = route::takes_short_step(pass, batch);
    let layout = if is_short {
        &plan.by_samples
    } else {
        route::layout_for(plan, Purpose::Loss, rows)
    };
    if const { route::short_step_is_compiled::<V>() } && is_short {
        let target = Target::Gradient {
            parameters,
            gradient: results.gradient,
            write: results.write,
        };
        let loss = short_step::run(cpu, pass, batch, target, workspace);
        if !results.sample_losses.is_empty() {
            copy_losses(
                &mut workspace.tile(cpu, layout, layout.stride, 0..rows),
                results.sample_losses,
            );
        }
        return Ok(loss);
    }
    let tiles = Tiles {
        cpu,
        pass,
        layout,
        parameters,
        batch,
    };
    let work = plan
        .work(rows)
        .saturating_mul(if pass.goes_back() { 3 } else { 1 });
    threads::enter(1, work, || {
        tiles.run(0..rows, results, workspace, threads::helpers(work))
    })
}

/// Ignores `scatter`'s error, since a loss that is not finite shows in the total.
#[inline(always)]
fn copy_losses<V: Vector>(tile: &mut Tile<'_, V>, losses: &mut [V::Scalar]) {
    let _ = scatter(tile, tile.layout.losses, 1, losses);
}

/// All that the tiles of a batch have in common.
struct Tiles<'a, F: Float, V: Vector> {
    cpu: Cpu<V>,
    pass: &'a Pass<'a>,
    layout: &'a BlockLayout,
    parameters: &'a [F],
    batch: &'a Batch<'a, F>,
}

impl<F: Float + Vectorized, V: Vector<Scalar = F>> Tiles<'_, F, V> {
    #[inline]
    fn run(
        &self,
        rows: Range<usize>,
        mut results: Results<'_, F>,
        workspace: &mut Workspace<F>,
        helpers: usize,
    ) -> Result<f64, UserError> {
        let Self {
            cpu,
            pass,
            layout,
            parameters,
            batch,
        } = *self;
        if route::is_halved(pass.plan, rows.len()) {
            return self.in_halves(rows, results, workspace, helpers);
        }
        let sharing = if helpers > 1 {
            Sharing::WithHelpers
        } else {
            Sharing::Alone
        };
        let inputs = &layout.slots[0];
        let mut loss = 0.0;
        let mut first = rows.start;
        while first < rows.end {
            let end = rows.end.min(first + route::tile_rows(pass.plan));
            let mut tile = workspace.tile(cpu, layout, own_loss::stride(layout, batch), first..end);
            loss += pass.propagate(&mut tile, parameters, batch, sharing)?;
            if pass.goes_back() {
                pass.gradient(&tile, parameters, results.gradient, results.write, sharing);
                results.write = Write::Add;
            }
            if let Some(losses) = results.sample_losses.split_off_mut(..tile.rows) {
                copy_losses(&mut tile, losses);
            }
            if let Some(gradient) = results
                .input_gradient
                .split_off_mut(..tile.rows * inputs.width)
            {
                let _ = scatter(&mut tile, inputs.delta, inputs.width, gradient);
            }
            first = end;
        }
        Ok(loss)
    }

    #[inline(never)]
    fn in_halves(
        &self,
        rows: Range<usize>,
        mut results: Results<'_, F>,
        workspace: &mut Workspace<F>,
        helpers: usize,
    ) -> Result<f64, UserError> {
        let granule = if rows.len() > 4 * GROUP_ROWS {
            GROUP_ROWS
        } else {
            V::LANES
        };
        let half = (rows.len() / 2).next_multiple_of(granule);
        let half_of_inputs = half * self.layout.slots[0].width;
        let left_rows = rows.start..rows.start + half;
        let right_rows = left_rows.end..rows.end;

        let left_losses = results.sample_losses.split_off_mut(..half);
        let left_inputs = results.input_gradient.split_off_mut(..half_of_inputs);
        let (left_loss, right_loss) = Half::new(results.gradient, workspace, helpers).split(
            |half| {
                let left = Results {
                    gradient: half.gradient,
                    write: results.write,
                    sample_losses: left_losses.unwrap_or_default(),
                    input_gradient: left_inputs.unwrap_or_default(),
                };
                self.run(left_rows, left, half.workspace, half.helpers)
            },
            |half| {
                let right = Results {
                    gradient: half.gradient,
                    write: Write::Overwrite,
                    sample_losses: results.sample_losses,
                    input_gradient: results.input_gradient,
                };
                self.run(right_rows, right, half.workspace, half.helpers)
            },
        );
        Ok(left_loss? + right_loss?)
    }
}
