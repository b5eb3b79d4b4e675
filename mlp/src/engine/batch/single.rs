//! One sample at a time, from a copy of the weights.

use super::prediction;
use crate::architecture::Output;
use crate::data::Matrix;
use crate::engine::pass::Pass;
use crate::engine::plan::Plan;
use crate::engine::route;
use crate::engine::shortcuts::panel_prediction::PanelPredictor;
use crate::engine::workspace::Workspace;
use crate::float::Float;
use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;
use mlp_simd::{Aligned, Vectorized};

/// A network's weights, which clones share, and all the memory that one sample needs.
#[derive(Clone, Debug)]
pub enum SinglePredictor<F: Float> {
    OnPanels(PanelPredictor<F>),
    General(Box<GeneralPredictor<F>>),
}

#[derive(Clone, Debug)]
pub struct GeneralPredictor<F: Float> {
    plan: Plan,
    parameters: Arc<Aligned<F>>,
    outputs: Vec<F>,
    workspace: Workspace<F>,
}

pub fn new<F: Float + Vectorized>(plan: &Plan, parameters: &[F]) -> SinglePredictor<F> {
    let architecture = &plan.architecture;
    if route::predicts_on_panels::<F>(plan) {
        return SinglePredictor::OnPanels(PanelPredictor::new(&architecture.stages, parameters));
    }
    let mut general = GeneralPredictor {
        plan: plan.clone(),
        parameters: Arc::new(Aligned::copy_of(parameters)),
        outputs: vec![F::zero(); architecture.outputs()],
        workspace: Workspace::default(),
    };
    // A first call makes the workspace grow, so that no later one allocates.
    general.predict(&vec![F::zero(); architecture.inputs()], Output::Activated);
    SinglePredictor::General(Box::new(general))
}

#[inline(always)]
pub fn predict<'a, F: Float + Vectorized>(
    predictor: &'a mut SinglePredictor<F>,
    input: &[F],
    output: Output,
) -> Option<&'a [F]> {
    match predictor {
        SinglePredictor::OnPanels(predictor) => predictor.predict(input, output),
        SinglePredictor::General(predictor) => predictor.predict(input, output),
    }
}

impl<F: Float + Vectorized> GeneralPredictor<F> {
    #[inline(never)]
    fn predict(&mut self, input: &[F], output: Output) -> Option<&[F]> {
        let pass = Pass::forward_only(&self.plan, output);
        let input = Matrix::one_row(input);
        prediction::predict(
            &pass,
            &self.parameters,
            &input,
            &mut self.outputs,
            &mut self.workspace,
        )
        .ok()?;
        Some(&self.outputs)
    }
}
