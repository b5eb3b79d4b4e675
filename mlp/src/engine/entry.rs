//! The engine's one door. The rest of the crate uses what is named here, and nothing else.

use super::batch::{descent, gradient, kept, prediction, single};
use super::jets;
use crate::architecture::Output;
use crate::data::{Batch, Matrix};
use crate::engine::kernels::loss::sample_loss;
use crate::float::Float;
use crate::loss::Loss;
use mlp_optim::UserError;
use mlp_simd::{NotFinite, Vectorized, precompiled};

pub use super::batch::descent::Descent;
pub use super::batch::gradient::Results;
pub use super::batch::single::SinglePredictor;
pub use super::frozen::Frozen;
pub use super::jets::batch::{JetResults, TableLoss};
pub use super::jets::jacobian::ResidualRows;
pub use super::jets::request::JetRequest;
pub use super::jets::request::JetRoutes;
pub use super::kernels::dense::gradient::Write;
pub use super::kernels::dropout::Dropout;
pub use super::pass::{Gradients, Pass};
pub use super::plan::Plan;
pub use super::workspace::Workspace;

/// The engine for a float type. It is compiled once, in this crate, and not in each user's.
#[inline(always)]
pub fn engine<F: Float>() -> &'static dyn Engine<F> {
    static SINGLE: &dyn Engine<f32> = &Compiled;
    static DOUBLE: &dyn Engine<f64> = &Compiled;
    *precompiled(&SINGLE, &DOUBLE)
}

/// All that the engine does. Callers have checked all shapes, and `parameters` has its
/// [padding](Plan::padded_len).
pub trait Engine<F: Float>: Sync {
    /// Fills `outputs`, row after row. Fails if an input or an output is not finite.
    fn predict(
        &self,
        pass: &Pass<'_>,
        parameters: &[F],
        inputs: &Matrix<'_, F>,
        outputs: &mut [F],
        workspace: &mut Workspace<F>,
    ) -> Result<(), NotFinite>;

    /// Copies the weights, for [`predict_one`](Self::predict_one).
    fn predictor(&self, plan: &Plan, parameters: &[F]) -> SinglePredictor<F>;

    /// The outputs for one sample, or `None` if they or the input are not finite.
    fn predict_one<'a>(
        &self,
        predictor: &'a mut SinglePredictor<F>,
        input: &[F],
        output: Output,
    ) -> Option<&'a [F]>;

    /// Returns the weighted sum of the samples' losses, and fills the results that are wanted.
    fn loss_and_gradient(
        &self,
        pass: &Pass<'_>,
        parameters: &[F],
        batch: &Batch<'_, F>,
        results: Results<'_, F>,
        workspace: &mut Workspace<F>,
    ) -> Result<f64, UserError>;

    /// A built-in loss and its derivative, on the slices of one sample.
    fn sample_loss(&self, loss: Loss, outputs: &[F], targets: &[F], gradient: &mut [F]) -> F;

    /// A forward pass that leaves the whole batch in the workspace. Fails if an input is not
    /// finite.
    fn forward(
        &self,
        pass: &Pass<'_>,
        parameters: &[F],
        inputs: &Matrix<'_, F>,
        workspace: &mut Workspace<F>,
    ) -> Result<(), NotFinite>;

    /// Copies a stage's values after [`forward`](Self::forward). Fails if one is not finite.
    fn read_values(
        &self,
        plan: &Plan,
        stage: usize,
        values: &mut [F],
        workspace: &mut Workspace<F>,
    ) -> Result<(), NotFinite>;

    /// The backward pass after [`forward`](Self::forward).
    fn backward(
        &self,
        pass: &Pass<'_>,
        parameters: &[F],
        output_gradient: &Matrix<'_, F>,
        results: Results<'_, F>,
        workspace: &mut Workspace<F>,
    );

    /// Prepares a run of [`descend`](Self::descend) on batches of this one's size. From here on,
    /// the parameters may lag behind until they are [written back](Self::write_back).
    fn begin_descent(
        &self,
        pass: &Pass<'_>,
        parameters: &[F],
        batch: &Batch<'_, F>,
        descent: &mut Descent<F>,
    );

    /// Adds a batch's gradient straight to the weights, if [`Descent::can_step`]. With the negative
    /// rate in the pass's scale, that is a step of plain descent. Returns the weighted sum of the
    /// samples' losses.
    fn descend(
        &self,
        pass: &Pass<'_>,
        parameters: &mut [F],
        batch: &Batch<'_, F>,
        descent: &mut Descent<F>,
        workspace: &mut Workspace<F>,
    ) -> Result<f64, UserError>;

    /// Brings the parameters up to date.
    fn write_back(&self, plan: &Plan, parameters: &mut [F], descent: &Descent<F>);

    /// Returns the sum of a loss on the derivatives at each point, and fills the results that are
    /// wanted.
    fn loss_on_jets(
        &self,
        request: &JetRequest<'_, F>,
        loss: &TableLoss<'_>,
        results: JetResults<'_, F>,
        workspace: &mut Workspace<F>,
    ) -> f64;

    /// Hands over each point's residuals, with their gradients.
    fn jacobian(
        &self,
        request: &JetRequest<'_, F>,
        residuals: &mut dyn ResidualRows<F>,
        workspace: &mut Workspace<F>,
    );
}

struct Compiled;

impl<F: Float + Vectorized> Engine<F> for Compiled {
    fn predict(
        &self,
        pass: &Pass<'_>,
        parameters: &[F],
        inputs: &Matrix<'_, F>,
        outputs: &mut [F],
        workspace: &mut Workspace<F>,
    ) -> Result<(), NotFinite> {
        prediction::predict(pass, parameters, inputs, outputs, workspace)
    }

    fn predictor(&self, plan: &Plan, parameters: &[F]) -> SinglePredictor<F> {
        single::new(plan, parameters)
    }

    fn predict_one<'a>(
        &self,
        predictor: &'a mut SinglePredictor<F>,
        input: &[F],
        output: Output,
    ) -> Option<&'a [F]> {
        single::predict(predictor, input, output)
    }

    fn loss_and_gradient(
        &self,
        pass: &Pass<'_>,
        parameters: &[F],
        batch: &Batch<'_, F>,
        results: Results<'_, F>,
        workspace: &mut Workspace<F>,
    ) -> Result<f64, UserError> {
        gradient::loss_and_gradient(pass, parameters, batch, results, workspace)
    }

    fn sample_loss(&self, loss: Loss, outputs: &[F], targets: &[F], gradient: &mut [F]) -> F {
        sample_loss(loss, outputs, targets, gradient)
    }

    fn forward(
        &self,
        pass: &Pass<'_>,
        parameters: &[F],
        inputs: &Matrix<'_, F>,
        workspace: &mut Workspace<F>,
    ) -> Result<(), NotFinite> {
        kept::forward(pass, parameters, inputs, workspace)
    }

    fn read_values(
        &self,
        plan: &Plan,
        stage: usize,
        values: &mut [F],
        workspace: &mut Workspace<F>,
    ) -> Result<(), NotFinite> {
        kept::read_values(plan, stage, values, workspace)
    }

    fn backward(
        &self,
        pass: &Pass<'_>,
        parameters: &[F],
        output_gradient: &Matrix<'_, F>,
        results: Results<'_, F>,
        workspace: &mut Workspace<F>,
    ) {
        kept::backward(pass, parameters, output_gradient, results, workspace);
    }

    fn begin_descent(
        &self,
        pass: &Pass<'_>,
        parameters: &[F],
        batch: &Batch<'_, F>,
        descent: &mut Descent<F>,
    ) {
        descent::begin(pass, parameters, batch, descent);
    }

    fn descend(
        &self,
        pass: &Pass<'_>,
        parameters: &mut [F],
        batch: &Batch<'_, F>,
        descent: &mut Descent<F>,
        workspace: &mut Workspace<F>,
    ) -> Result<f64, UserError> {
        descent::step(pass, parameters, batch, descent, workspace)
    }

    fn write_back(&self, plan: &Plan, parameters: &mut [F], descent: &Descent<F>) {
        descent::write_back(plan, parameters, descent);
    }

    fn loss_on_jets(
        &self,
        request: &JetRequest<'_, F>,
        loss: &TableLoss<'_>,
        results: JetResults<'_, F>,
        workspace: &mut Workspace<F>,
    ) -> f64 {
        jets::batch::loss_and_gradient(request, loss, results, workspace)
    }

    fn jacobian(
        &self,
        request: &JetRequest<'_, F>,
        residuals: &mut dyn ResidualRows<F>,
        workspace: &mut Workspace<F>,
    ) {
        jets::jacobian::jacobian(request, residuals, workspace);
    }
}
