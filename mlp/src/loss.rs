//! The losses. The arithmetic of the built-in ones is in `engine/kernels/loss.rs`.

use crate::float::Float;
use alloc::boxed::Box;
use mlp_optim::UserError;

/// The built-in losses of one sample, with `K` outputs `y`, logits `z`, targets `t`, and
/// `r = y − t`. A batch's loss is the mean over its samples.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Loss {
    /// `Σ r² / K`, with no factor ½.
    MeanSquaredError,
    /// `Σ |r| / K`. Its slope at 0 is 0.
    MeanAbsoluteError,
    /// The mean of `r² / 2` where `|r| ≤ delta`, and of `delta × (|r| − delta / 2)` elsewhere.
    Huber(f64),
    /// `Σ (softplus(z) − t z) / K`, for a [`Sigmoid`](crate::Activation::Sigmoid) last layer and
    /// targets from 0 to 1.
    BinaryCrossEntropy,
    /// `Σ t (logsumexp(z) − z)`, for a [`Softmax`](crate::Activation::Softmax) last layer and
    /// targets that sum to 1.
    CrossEntropy,
}

impl Loss {
    pub(crate) fn is_cross_entropy(self) -> bool {
        matches!(self, Self::BinaryCrossEntropy | Self::CrossEntropy)
    }
}

/// A loss of your own, or a [`Loss`].
///
/// ```
/// use mlp::ndarray::array;
/// use mlp::{Activation, LossFunction, Network, Trainer, optim::Adam};
///
/// /// Least where nine tenths of the targets lie below the output.
/// struct Quantile;
///
/// impl LossFunction<f32> for Quantile {
///     fn loss_and_gradient(&self, outputs: &[f32], targets: &[f32], gradient: &mut [f32]) -> f32 {
///         gradient[0] = if outputs[0] > targets[0] { 0.1 } else { -0.9 };
///         gradient[0] * (outputs[0] - targets[0])
///     }
/// }
///
/// let x = array![[0.0], [0.0], [0.0]];
/// let y = array![[1.0], [2.0], [3.0]];
/// let mut net = Network::<f32>::builder(1).layer(1, Activation::Linear).build()?;
/// Trainer::new(Quantile, Adam::new(0.01)).epochs(600).fit(&mut net, &x, &y)?;
/// assert!((net.predict(&x)?[(0, 0)] - 3.0).abs() < 0.1);
/// # Ok::<(), mlp::Error>(())
/// ```
pub trait LossFunction<F: Float>: Send + Sync {
    /// Returns one sample's loss, and writes its derivative for each output to `gradient`, which
    /// starts as zeros. Class indices arrive as one-hot `targets`.
    fn loss_and_gradient(&self, outputs: &[F], targets: &[F], gradient: &mut [F]) -> F;

    /// The same for a loss that can fail. This is the one that training calls, and its error ends
    /// the call as [`Error::Loss`](crate::Error::Loss), without an update from that batch. If you
    /// override it, the method above can call it, and return NaN for an error.
    ///
    /// # Errors
    /// Whatever the loss cannot do.
    fn try_loss_and_gradient(
        &self,
        outputs: &[F],
        targets: &[F],
        gradient: &mut [F],
    ) -> Result<F, UserError> {
        Ok(self.loss_and_gradient(outputs, targets, gradient))
    }

    /// Whether `outputs` are taken before the last layer's activation.
    fn reads_logits(&self) -> bool {
        false
    }

    /// The columns that the targets must have: by default, one for each output.
    fn target_columns(&self, outputs: usize) -> usize {
        outputs
    }

    /// The built-in loss that this is, if any. The vector kernels then take its place.
    fn built_in(&self) -> Option<Loss> {
        None
    }
}

macro_rules! through_pointer {
    ($($pointer:ty),*) => {$(
        impl<F: Float, L: LossFunction<F> + ?Sized> LossFunction<F> for $pointer {
            fn loss_and_gradient(&self, outputs: &[F], targets: &[F], gradient: &mut [F]) -> F {
                (**self).loss_and_gradient(outputs, targets, gradient)
            }
            fn try_loss_and_gradient(
                &self,
                outputs: &[F],
                targets: &[F],
                gradient: &mut [F],
            ) -> Result<F, UserError> {
                (**self).try_loss_and_gradient(outputs, targets, gradient)
            }
            fn reads_logits(&self) -> bool {
                (**self).reads_logits()
            }
            fn target_columns(&self, outputs: usize) -> usize {
                (**self).target_columns(outputs)
            }
            fn built_in(&self) -> Option<Loss> {
                (**self).built_in()
            }
        }
    )*};
}

through_pointer!(&L, Box<L>);
