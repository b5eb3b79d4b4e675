//! Whole batches: cut into micro_tiles, so that memory does not grow with the rows, and shared among threads.
//!
//! `parameters` and `gradient` end in a spare vector, for reads and writes that spill.

use super::kernels::gather::{gather_many, scatter};
use super::kernels::long_rows;
use super::short::{self, ShortStep};
use crate::data::{Batch, Matrix, Rows};
use crate::engine::plan::BlockLayout;
use crate::engine::tile::{GROUP_ROWS, Tile};
use crate::engine::walk::Pass;
use crate::float::Float;
use alloc::vec::Vec;
use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use mlp_simd::{Aligned, Cpu, Vector, scan, threads, with_cpu};

/// Working memory. It grows when needed, and fits any network.
#[derive(Debug, Default)]
pub struct Workspace<F> {
    blocks: Aligned<F>,
    /// The first layer, repacked for `long_rows`.
    panels: Aligned<F>,
    /// Gradients for second halves of a batch.
    spare_gradients: Vec<Aligned<F>>,
    /// For the threads that take those halves, one for each level of halving.
    neighbours: Vec<Self>,
}

impl<F: Float> Workspace<F> {
    #[inline(always)]
    fn tile<'a, V: Vector<Scalar = F>>(
        &'a mut self,
        cpu: Cpu<V>,
        layout: &'a BlockLayout,
        stride: usize,
        rows: Range<usize>,
    ) -> Tile<'a, V> {
        self.blocks.reserve(layout.blocks(rows.len()) * stride * V::LANES);
        Tile::new(cpu, layout, V::lines_mut(&mut self.blocks), stride, rows.start, rows.len())
    }

    /// Runs both, on two threads if there are `helpers` for it. Each is told how many are left for it.
    fn both<A: Send, B: Send>(
        &mut self,
        helpers: usize,
        left: impl FnOnce(&mut Self, usize) -> A + Send,
        right: impl FnOnce(&mut Self, usize) -> B + Send,
    ) -> (A, B) {
        if helpers < 2 {
            return (left(self, 1), right(self, 1));
        }
        let (mut neighbour, helpers) = (self.neighbours.pop().unwrap_or_default(), helpers.div_ceil(2));
        let results = threads::join(|| left(self, helpers), || right(&mut neighbour, helpers));
        self.neighbours.push(neighbour);
        results
    }
}

/// Where a batch's results go. Those that are empty are not wanted.
#[derive(Default)]
pub struct Results<'a, F> {
    pub gradient: &'a mut [F],
    /// Whether to add to `gradient`, or to overwrite it.
    pub add: bool,
    pub sample_losses: &'a mut [F],
    pub input_gradient: &'a mut [F],
}

/// Fills `outputs`, row after row. Returns whether all inputs and outputs are finite.
pub fn predict<F: Float>(
    job: &Pass<'_>,
    parameters: &[F],
    inputs: &Matrix<'_, F>,
    outputs: &mut [F],
    workspace: &mut Workspace<F>,
) -> bool {
    let rows = inputs.view.nrows();
    let (first_layer, mut panels) =
        (&job.plan.architecture.layers[..1], core::mem::take(&mut workspace.panels));
    let direct = inputs.flat.is_some() && long_rows::pays::<F>(&first_layer[0], rows);
    if direct {
        F::pack(first_layer, parameters, &mut panels);
    }
    let (layout, helpers) = (job.plan.prediction_plan(rows), threads::helpers_once(job.plan.work(rows)));
    let pass = Prediction { job, layout, parameters, inputs, long_rows: direct.then_some(&panels[..]) };
    let finite = with_cpu!(F, cpu => pass.run(cpu, 0..rows, outputs, workspace, helpers));
    workspace.panels = panels;
    finite
}

struct Prediction<'a, F> {
    job: &'a Pass<'a>,
    layout: &'a BlockLayout,
    parameters: &'a [F],
    inputs: &'a Matrix<'a, F>,
    long_rows: Option<&'a [F]>,
}

impl<F: Float> Prediction<'_, F> {
    fn run<V: Vector<Scalar = F>>(
        &self,
        cpu: Cpu<V>,
        rows: Range<usize>,
        outputs: &mut [F],
        workspace: &mut Workspace<F>,
        helpers: usize,
    ) -> bool {
        let (layout, slots) = (self.layout, self.layout.outputs());
        if helpers > 1 && layout.blocks(rows.len()) > 1 {
            let middle = rows.start + layout.blocks(rows.len()) / 2 * layout.rows_per_block;
            let (first, second) = outputs.split_at_mut((middle - rows.start) * slots.width);
            return (true, true)
                == workspace.both(
                    helpers,
                    |workspace, helpers| self.run(cpu, rows.start..middle, first, workspace, helpers),
                    |workspace, helpers| self.run(cpu, middle..rows.end, second, workspace, helpers),
                );
        }
        // Longer tiles lanes the fixed cost of a small network, and still fit the cache.
        let group = if layout.small { 4 * GROUP_ROWS } else { GROUP_ROWS };
        let (mut finite, mut first, mut rest) = (true, rows.start, outputs);
        while first < rows.end {
            let mut tile = workspace.tile(cpu, layout, layout.stride, first..rows.end.min(first + group));
            let outputs = rest.split_off_mut(..tile.rows * slots.width).unwrap_or_default();
            finite &= self.job.forward(
                &mut tile,
                self.parameters,
                self.inputs,
                &Rows::all(rows.end),
                self.long_rows,
            );
            finite &= scatter(&mut tile, slots.value, slots.width, outputs);
            first += tile.rows;
        }
        finite
    }
}

/// Returns the weighted sum of the samples' losses, and fills `results`.
pub fn learn<F: Float>(
    job: &Pass<'_>,
    parameters: &[F],
    batch: &Batch<'_, F>,
    results: Results<'_, F>,
    workspace: &mut Workspace<F>,
) -> f64 {
    let (rows, short) = (batch.rows.len(), short::plan(job, batch));
    with_cpu!(F, cpu => {
        if let Some(layout) = short {
            let (parameters, add) = (Some(parameters), results.add);
            let mut step = ShortStep { pass: job, layout, batch, parameters, target: results.gradient, add };
            if let Some(loss) = step.take(cpu, &mut workspace.blocks) {
                if !results.sample_losses.is_empty() {
                    let mut tile = workspace.tile(cpu, layout, layout.stride, 0..rows);
                    scatter(&mut tile, layout.losses, 1, results.sample_losses);
                }
                return loss;
            }
        }
        let pass = Learning { job, layout: short.unwrap_or(job.plan.plan(rows)), parameters, batch };
        let work = job.plan.work(rows).saturating_mul(if job.learning { 3 } else { 1 });
        threads::enter(1, work, || pass.run(cpu, 0..rows, results, workspace, threads::helpers(work)))
    })
}

struct Learning<'a, F: Float> {
    job: &'a Pass<'a>,
    layout: &'a BlockLayout,
    parameters: &'a [F],
    batch: &'a Batch<'a, F>,
}

impl<F: Float> Learning<'_, F> {
    #[inline]
    fn run<V: Vector<Scalar = F>>(
        &self,
        cpu: Cpu<V>,
        rows: Range<usize>,
        mut results: Results<'_, F>,
        workspace: &mut Workspace<F>,
        helpers: usize,
    ) -> f64 {
        let (job, layout) = (self.job, self.layout);
        if rows.len() > job.plan.shard_rows() {
            return self.in_halves(cpu, rows, results, workspace, helpers);
        }
        let (mut loss, mut first) = (0.0, rows.start);
        while first < rows.end {
            let mut tile = workspace.tile(
                cpu,
                layout,
                self.batch.stride(layout),
                first..rows.end.min(first + job.plan.tile_rows()),
            );
            loss += job.propagate(&mut tile, self.parameters, self.batch, helpers > 1);
            if job.learning {
                job.gradient(&tile, results.gradient, results.add || first > rows.start, helpers > 1);
            }
            if let Some(losses) = results.sample_losses.split_off_mut(..tile.rows) {
                scatter(&mut tile, layout.losses, 1, losses);
            }
            if let Some(gradient) =
                results.input_gradient.split_off_mut(..tile.rows * job.plan.architecture.inputs())
            {
                scatter(&mut tile, layout.slots[0].delta, job.plan.architecture.inputs(), gradient);
            }
            first += tile.rows;
        }
        loss
    }

    /// The halves are the same for any number of threads. Adding them in pairs also keeps the rounding error of
    /// a million rows near that of a hundred.
    #[inline(never)]
    fn in_halves<V: Vector<Scalar = F>>(
        &self,
        cpu: Cpu<V>,
        rows: Range<usize>,
        results: Results<'_, F>,
        workspace: &mut Workspace<F>,
        helpers: usize,
    ) -> f64 {
        let Results { gradient, add, sample_losses, input_gradient } = results;
        let half = (rows.len() / 2).next_multiple_of(if rows.len() > 256 { GROUP_ROWS } else { V::LANES });
        let losses = sample_losses.split_at_mut(half.min(sample_losses.len()));
        let inputs = input_gradient
            .split_at_mut((half * self.job.plan.architecture.inputs()).min(input_gradient.len()));
        let mut spare = workspace.spare_gradients.pop().unwrap_or_default();
        spare.reserve(gradient.len());
        let first = Results { gradient, add, sample_losses: losses.0, input_gradient: inputs.0 };
        let second =
            Results { gradient: &mut spare, add: false, sample_losses: losses.1, input_gradient: inputs.1 };
        let (first, second) = workspace.both(
            helpers,
            |workspace, helpers| self.run(cpu, rows.start..rows.start + half, first, workspace, helpers),
            |workspace, helpers| self.run(cpu, rows.start + half..rows.end, second, workspace, helpers),
        );
        scan::add_scaled(gradient, F::one(), &spare);
        workspace.spare_gradients.push(spare);
        first + second
    }
}

/// Adds the gradient of at most one tile straight to the parameters. With the negative rate in the batch's
/// scale, that is a step of plain descent.
pub fn descend<F: Float>(
    job: &Pass<'_>,
    parameters: &mut [F],
    batch: &Batch<'_, F>,
    workspace: &mut Workspace<F>,
) -> f64 {
    let (rows, short) = (batch.rows.len(), short::plan(job, batch));
    with_cpu!(F, cpu => {
        if let Some(layout) = short {
            let mut step = ShortStep { pass: job, layout, batch, parameters: None, target: parameters, add: true };
            if let Some(loss) = step.take(cpu, &mut workspace.blocks) {
                return loss;
            }
        }
        let layout = short.unwrap_or(job.plan.plan(rows));
        let mut tile = workspace.tile(cpu, layout, batch.stride(layout), 0..rows);
        let loss = job.propagate(&mut tile, parameters, batch, true);
        job.gradient(&tile, parameters, true, true);
        loss
    })
}

/// A forward pass that leaves the whole batch in `workspace`. Returns whether the inputs are finite.
pub fn forward<F: Float>(
    job: &Pass<'_>,
    parameters: &[F],
    inputs: &Matrix<'_, F>,
    workspace: &mut Workspace<F>,
) -> bool {
    let (rows, finite) = (inputs.view.nrows(), AtomicBool::new(true));
    let layout = job.plan.keeping_plan(rows);
    with_cpu!(F, cpu => workspace.tile(cpu, layout, layout.stride, 0..rows).in_groups(job.plan.work(rows), |tile| {
        if !job.forward(tile, parameters, inputs, &Rows::all(rows), None) {
            finite.store(false, Relaxed);
        }
    }));
    finite.into_inner()
}

/// Copies the values of a layer after [`forward`]. Returns whether they are finite.
pub fn read_values<F: Float>(
    job: &Pass<'_>,
    layer: usize,
    values: &mut [F],
    workspace: &mut Workspace<F>,
) -> bool {
    let width = job.plan.architecture.layers[layer].outputs;
    let (rows, layout) = (values.len() / width, job.plan.keeping_plan(values.len() / width));
    with_cpu!(F, cpu => scatter(&mut workspace.tile(cpu, layout, layout.stride, 0..rows), layout.slots[layer + 1].value, width, values))
}

/// The backward pass after [`forward`].
pub fn backward<F: Float>(
    job: &Pass<'_>,
    parameters: &[F],
    output_gradient: &Matrix<'_, F>,
    results: Results<'_, F>,
    workspace: &mut Workspace<F>,
) {
    let rows = output_gradient.view.nrows();
    let (layout, work) = (job.plan.keeping_plan(rows), job.plan.work(rows));
    threads::enter(2, work, || {
        with_cpu!(F, cpu => {
            let mut tile = workspace.tile(cpu, layout, layout.stride, 0..rows);
            tile.in_groups(work, |tile| {
                gather_many(tile.local(), output_gradient, &Rows::all(rows), layout.outputs().delta, None);
                job.backward(tile, parameters, None);
            });
            for first in (0..rows).step_by(job.plan.tile_rows()) {
                let (lines, count) = (&mut tile.lines[layout.blocks(first) * layout.stride..], job.plan.tile_rows().min(rows - first));
                job.gradient(&Tile::new(cpu, layout, lines, layout.stride, first, count), results.gradient, results.add || first > 0, true);
            }
            if job.input_gradient {
                scatter(&mut tile, layout.slots[0].delta, job.plan.architecture.inputs(), results.input_gradient);
            }
        })
    });
}
