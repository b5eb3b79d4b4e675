//! The outputs for a batch.

use crate::data::{Matrix, Rows};
use crate::engine::kernels::scatter::scatter;
use crate::engine::layout::BlockLayout;
use crate::engine::pass::{Pass, Start};
use crate::engine::route;
use crate::engine::route::Purpose;
use crate::engine::shortcuts::{long_rows, panels};
use crate::engine::workspace::Workspace;
use crate::float::Float;
use core::ops::Range;
use mlp_simd::threads::Chunks;
use mlp_simd::{Cpu, NotFinite, Vector, Vectorized, threads, with_cpu};

pub fn predict<F: Float + Vectorized>(
    pass: &Pass<'_>,
    parameters: &[F],
    inputs: &Matrix<'_, F>,
    outputs: &mut [F],
    workspace: &mut Workspace<F>,
) -> Result<(), NotFinite> {
    let plan = pass.plan;
    let rows = inputs.view.nrows();
    let mut packed = core::mem::take(&mut workspace.panels);
    let takes_long_rows = route::takes_long_rows(plan, inputs);
    if takes_long_rows {
        panels::pack(&plan.architecture.stages[..1], parameters, &mut packed);
    }
    let prediction = Prediction {
        pass,
        layout: route::layout_for(plan, Purpose::Prediction, rows),
        parameters,
        inputs,
        first_panels: takes_long_rows.then_some(&packed[..]),
    };
    let verdict = match threads::helpers_once(plan.work(rows)) {
        helpers @ 2.. if rows > 1 => prediction.share(helpers, outputs, workspace),
        _ => prediction.run(0..rows, outputs, workspace),
    };
    workspace.panels = packed;
    verdict
}

struct Prediction<'a, F> {
    pass: &'a Pass<'a>,
    layout: &'a BlockLayout,
    parameters: &'a [F],
    inputs: &'a Matrix<'a, F>,
    /// The first layer's, for [`long_rows`].
    first_panels: Option<&'a [F]>,
}

impl<F: Float + Vectorized> Prediction<'_, F> {
    /// Gives each thread a run of whole blocks, and a workspace.
    #[inline(never)]
    fn share(
        &self,
        helpers: usize,
        outputs: &mut [F],
        workspace: &mut Workspace<F>,
    ) -> Result<(), NotFinite> {
        let width = self.layout.outputs().width;
        let blocks = self.layout.blocks(self.inputs.view.nrows());
        let rows_each = blocks.div_ceil(helpers) * self.layout.rows_per_block;
        if workspace.helpers.len() < helpers {
            workspace.helpers.resize_with(helpers, Workspace::default);
        }
        let run = |(outputs, workspaces): (Chunks<'_, F>, Chunks<'_, Workspace<F>>)| {
            let first = outputs.first * rows_each;
            let rows = first..first + outputs.values.len() / width;
            self.run(rows, outputs.values, &mut workspaces.values[0])
        };
        let outputs = Chunks::new(outputs, rows_each * width);
        let workspaces = Chunks::new(&mut workspace.helpers, 1);
        threads::share(helpers, (outputs, workspaces), &run, Result::and)
    }

    /// `outputs` is for these rows alone.
    #[inline]
    fn run(
        &self,
        rows: Range<usize>,
        outputs: &mut [F],
        workspace: &mut Workspace<F>,
    ) -> Result<(), NotFinite> {
        with_cpu!(F, cpu => self.run_on(cpu, rows, outputs, workspace))
    }

    fn run_on<V: Vector<Scalar = F>>(
        &self,
        cpu: Cpu<V>,
        rows: Range<usize>,
        mut outputs: &mut [F],
        workspace: &mut Workspace<F>,
    ) -> Result<(), NotFinite> {
        let Self {
            pass,
            layout,
            parameters,
            inputs,
            first_panels,
        } = *self;
        let slots = layout.outputs();
        let all_rows = Rows::all(inputs.view.nrows());
        let mut first = rows.start;
        while first < rows.end {
            let end = rows.end.min(first + route::prediction_tile_rows(layout));
            let mut tile = workspace.tile(cpu, layout, layout.stride, first..end);
            let mut start = Start::Inputs(inputs, &all_rows);
            if let Some(packed) = first_panels {
                let activation = pass.after_operation(0).fused.activation();
                long_rows::forward(&mut tile, packed, inputs.row_onwards(first), activation)?;
                start = Start::FirstProduct;
            }
            pass.forward(&mut tile, parameters, start)?;
            let tile_outputs = outputs
                .split_off_mut(..tile.rows * slots.width)
                .unwrap_or_default();
            scatter(&mut tile, slots.value, slots.width, tile_outputs)?;
            first = end;
        }
        Ok(())
    }
}
