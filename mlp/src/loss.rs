//! The losses. The arithmetic of the built-in ones is in `engine/kernels/loss.rs`.

use crate::float::Float;
use alloc::boxed::Box;
use alloc::sync::Arc;
use mlp_optim::UserError;
use mlp_simd::{Allowed, OutOfRange};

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
    /// [`CrossEntropy`](Self::CrossEntropy) with label smoothing `ε`, from 0 to below 1: each
    /// target counts as `(1 − ε) t + ε / K`.
    SmoothedCrossEntropy(f64),
    /// [`BinaryCrossEntropy`](Self::BinaryCrossEntropy) with each target as `(1 − ε) t + ε / 2`.
    SmoothedBinaryCrossEntropy(f64),
    /// The pinball loss, which is least where the share `q` of the targets lies below the output:
    /// the mean of `(1 − q) r` where `r > 0`, and of `−q r` elsewhere. Its slope at 0 is 0.
    Quantile(f64),
    /// `Σ (exp(y) − t y) / K`, for counts `t ≥ 0`. The last layer is
    /// [`Linear`](crate::Activation::Linear), and gives **the logarithm** of the expected count.
    /// This is PyTorch's `PoissonNLLLoss`, and can be below 0.
    Poisson,
    /// The mean of `(s + (m − t)² / exp(s)) / 2` over the targets. The last layer is
    /// [`Linear`](crate::Activation::Linear), with two outputs for each target: first all means
    /// `m`, then all **logarithms of the variances** `s`. This is PyTorch's `GaussianNLLLoss`
    /// without its floor on the variance, and can be below 0.
    Gaussian,
}

impl Loss {
    pub(crate) fn is_cross_entropy(self) -> bool {
        matches!(
            self.unsmoothed(),
            Self::BinaryCrossEntropy | Self::CrossEntropy
        )
    }

    #[inline(always)]
    pub(crate) fn outputs_per_target(self) -> usize {
        if matches!(self, Self::Gaussian) { 2 } else { 1 }
    }

    /// The same loss without label smoothing.
    #[inline(always)]
    pub(crate) fn unsmoothed(self) -> Self {
        match self {
            Self::SmoothedCrossEntropy(_) => Self::CrossEntropy,
            Self::SmoothedBinaryCrossEntropy(_) => Self::BinaryCrossEntropy,
            other => other,
        }
    }

    #[inline]
    pub(crate) fn validate(self) -> Result<(), OutOfRange> {
        match self {
            Self::Huber(delta) => Allowed::Positive.check("the delta of Huber", delta),
            Self::Quantile(share) => Allowed::AboveZeroBelowOne.check("the quantile", share),
            Self::SmoothedCrossEntropy(share) | Self::SmoothedBinaryCrossEntropy(share) => {
                Allowed::FromZeroBelowOne.check("the label smoothing", share)
            }
            _ => Ok(()),
        }
    }
}

/// A loss of your own, or a [`Loss`].
///
/// ```
/// use mlp::ndarray::array;
/// use mlp::{Activation, LossFunction, Network, Trainer, optim::Adam};
///
/// /// An output that is too low costs nine times as much as one that is too high.
/// struct Cautious;
///
/// impl LossFunction<f32> for Cautious {
///     fn loss_and_gradient(&self, outputs: &[f32], targets: &[f32], gradient: &mut [f32]) -> f32 {
///         gradient[0] = if outputs[0] > targets[0] { 0.1 } else { -0.9 };
///         gradient[0] * (outputs[0] - targets[0])
///     }
/// }
///
/// let x = array![[0.0], [0.0], [0.0]];
/// let y = array![[1.0], [2.0], [3.0]];
/// let mut net = Network::<f32>::builder(1).layer(1, Activation::Linear).build()?;
/// Trainer::new(Cautious, Adam::new(0.01)).epochs(600).fit(&mut net, &x, &y)?;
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

through_pointer!(&L, Box<L>, Arc<L>);
