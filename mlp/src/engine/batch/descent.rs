//! Steps of plain descent, `w ← w − rate × g`, that never store the gradient.

use crate::data::Batch;
use crate::engine::kernels::own_loss;
use crate::engine::pass::Pass;
use crate::engine::plan::Plan;
use crate::engine::route;
use crate::engine::route::Purpose;
use crate::engine::shortcuts::panel_descent::PanelDescent;
use crate::engine::shortcuts::short_step::Target;
use crate::engine::shortcuts::{direct_descent, short_step};
use crate::engine::workspace::Workspace;
use crate::float::Float;
use mlp_optim::UserError;
use mlp_simd::{Cpu, Vector, Vectorized, with_cpu};

/// What lasts through a run of such steps.
#[derive(Clone, Debug, Default)]
pub struct Descent<F: Float> {
    panels: PanelDescent<F>,
    /// Whether the panels have the weights, and the flat parameters lag behind.
    is_on_panels: bool,
}

impl<F: Float> Descent<F> {
    /// Whether a step on this many rows can be taken without a stored gradient.
    #[inline]
    pub fn can_step(&self, plan: &Plan, rows: usize) -> bool {
        self.is_on_panels || route::descends_directly(plan, rows)
    }

    /// Whether a step runs on one thread, whatever its size.
    pub fn is_serial(&self) -> bool {
        self.is_on_panels
    }

    /// Ends a run, whose weights must have been written back.
    pub fn end(&mut self) {
        self.is_on_panels = false;
    }
}

pub fn begin<F: Float + Vectorized>(
    pass: &Pass<'_>,
    parameters: &[F],
    batch: &Batch<'_, F>,
    descent: &mut Descent<F>,
) {
    descent.is_on_panels = route::descends_on_panels(pass, batch);
    if descent.is_on_panels {
        descent.panels.read(&pass.plan.architecture, parameters);
    }
}

#[inline(always)]
pub fn step<F: Float + Vectorized>(
    pass: &Pass<'_>,
    parameters: &mut [F],
    batch: &Batch<'_, F>,
    descent: &mut Descent<F>,
    workspace: &mut Workspace<F>,
) -> Result<f64, UserError> {
    match batch.built_in {
        Some(loss) if descent.is_on_panels => Ok(descent.panels.step(pass, batch, loss)),
        _ => step_on_parameters(pass, parameters, batch, workspace),
    }
}

/// Out of line, so that it costs a step on panels no registers.
#[inline(never)]
fn step_on_parameters<F: Float + Vectorized>(
    pass: &Pass<'_>,
    parameters: &mut [F],
    batch: &Batch<'_, F>,
    workspace: &mut Workspace<F>,
) -> Result<f64, UserError> {
    with_cpu!(F, cpu => step_on(cpu, pass, parameters, batch, workspace))
}

#[inline(always)]
fn step_on<F: Float + Vectorized, V: Vector<Scalar = F>>(
    cpu: Cpu<V>,
    pass: &Pass<'_>,
    parameters: &mut [F],
    batch: &Batch<'_, F>,
    workspace: &mut Workspace<F>,
) -> Result<f64, UserError> {
    let rows = batch.rows.len();
    let is_short = route::takes_short_step(pass, batch);
    if const { route::short_step_is_compiled::<V>() } && is_short {
        return Ok(short_step::run(
            cpu,
            pass,
            batch,
            Target::Parameters(parameters),
            workspace,
        ));
    }
    let layout = if is_short {
        &pass.plan.by_samples
    } else {
        route::layout_for(pass.plan, Purpose::Loss, rows)
    };
    let mut tile = workspace.tile(cpu, layout, own_loss::stride(layout, batch), 0..rows);
    direct_descent::step(pass, &mut tile, parameters, batch)
}

pub fn write_back<F: Float + Vectorized>(plan: &Plan, parameters: &mut [F], descent: &Descent<F>) {
    if descent.is_on_panels {
        descent.panels.write(&plan.architecture, parameters);
    }
}
