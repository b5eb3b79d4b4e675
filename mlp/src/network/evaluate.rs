//! A network's loss on samples.

use crate::data::{Batch, Samples};
use crate::engine::{Pass, Results, Workspace, engine};
use crate::error::{Error, Result};
use crate::float::Float;
use crate::loss::{Loss, LossFunction};
use crate::network::parameters::Network;

impl<F: Float> Network<F> {
    /// The mean loss on these samples.
    ///
    /// # Errors
    /// The samples do not fit the network or the loss, or something is not finite.
    pub fn loss(&self, loss: impl LossFunction<F>, samples: Samples<'_, F>) -> Result<f64> {
        let batch = Batch::checked(&samples, self.architecture(), &loss, &[])?;
        let mean = self.mean_loss(&batch, &mut Workspace::default())?;
        if mean.is_finite() {
            Ok(mean)
        } else {
            Err(self.blame("the loss"))
        }
    }

    /// The result need not be finite.
    pub(crate) fn mean_loss(
        &self,
        batch: &Batch<'_, F>,
        workspace: &mut Workspace<F>,
    ) -> Result<f64> {
        let pass = Pass::forward_only(&self.plan, batch.output);
        let sum =
            engine().loss_and_gradient(&pass, &self.padded, batch, Results::default(), workspace);
        Ok(sum.map_err(Error::Loss)? / batch.rows.len() as f64)
    }
}

impl<F: Float> LossFunction<F> for Loss {
    /// For a loss of your own that builds on this one. The cross-entropies take logits. Slices
    /// whose lengths do not fit give NaN.
    fn loss_and_gradient(&self, outputs: &[F], targets: &[F], gradient: &mut [F]) -> F {
        let count = outputs.len();
        if targets.is_empty()
            || count != gradient.len()
            || count != targets.len() * self.outputs_per_target()
        {
            return F::nan();
        }
        engine().sample_loss(*self, outputs, targets, gradient)
    }

    fn reads_logits(&self) -> bool {
        self.is_cross_entropy()
    }

    fn target_columns(&self, outputs: usize) -> usize {
        outputs / self.outputs_per_target()
    }

    fn built_in(&self) -> Option<Loss> {
        Some(*self)
    }
}
