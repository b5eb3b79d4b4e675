//! Gradient clipping.

use crate::optimizer::finite;
use crate::{Float, Result};
use mlp_simd::Allowed;
use mlp_simd::scan;

/// A bound on the gradient, applied before the optimizer sees it.
///
/// ```
/// let mut gradient = [3e19_f32, 4e19];
/// mlp_optim::Clip::Norm(1.0).apply(&mut gradient)?;
/// assert!((gradient[0] - 0.6).abs() < 1e-6 && (gradient[1] - 0.8).abs() < 1e-6);
/// # Ok::<(), mlp_optim::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Clip {
    /// Multiplies the whole gradient by `min(1, limit / (norm + 1e-6))`, as PyTorch's
    /// `clip_grad_norm_` does.
    Norm(f64),
    /// Holds each entry between `-limit` and `limit`.
    Value(f64),
}

impl Clip {
    /// Checks the limit.
    ///
    /// # Errors
    /// It is not finite and above 0.
    pub fn validate(self) -> Result<()> {
        let (Self::Norm(limit) | Self::Value(limit)) = self;
        Ok(Allowed::Positive.check("the clipping limit", limit)?)
    }

    /// Clips `gradient` in place.
    ///
    /// # Errors
    /// A bad limit, or a gradient that is not finite. Then nothing has changed.
    pub fn apply<F: Float>(self, gradient: &mut [F]) -> Result<()> {
        self.validate()?;
        match self {
            Self::Norm(limit) => {
                let (scale, unit_norm) = factored_norm(gradient);
                if !unit_norm.is_finite() {
                    finite(gradient)?;
                }
                if scale * unit_norm + 1e-6 > limit {
                    // Two factors, because the norm itself may be too large for the type.
                    let first = F::of(1.0 / scale);
                    let second = F::of(limit / (unit_norm + 1e-6 / scale));
                    gradient.iter_mut().for_each(|g| *g = *g * first * second);
                }
            }
            Self::Value(limit) => {
                finite(gradient)?;
                let limit = F::of(limit);
                gradient
                    .iter_mut()
                    .for_each(|g| *g = num_traits::clamp(*g, -limit, limit));
            }
        }
        Ok(())
    }
}

/// The Euclidean norm, right also where the squares would overflow or underflow.
pub fn norm<F: Float>(values: &[F]) -> f64 {
    let (scale, unit_norm) = factored_norm(values);
    scale * unit_norm
}

/// Two numbers whose product is the norm. The first is 1 unless the squares leave the type's range.
fn factored_norm<F: Float>(values: &[F]) -> (f64, f64) {
    let squares = scan::sum_of_squares(values);
    let safe = (F::min_positive_value() / F::epsilon()).widen()..f64::INFINITY;
    if safe.contains(&squares) || squares.is_nan() {
        return (1.0, libm::sqrt(squares));
    }
    let largest = values
        .iter()
        .fold(F::min_positive_value(), |largest, value| {
            largest.max(value.abs())
        });
    let scaled = values.iter().map(|value| value.widen() / largest.widen());
    (
        largest.widen(),
        libm::sqrt(scaled.map(|value| value * value).sum()),
    )
}
