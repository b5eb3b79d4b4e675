//! The two float types.

/// `f32` or `f64`. The trait is sealed.
///
/// It is also the `Float` of `mlp-optim` and of `mlp-data`, so one bound serves all the crates.
///
/// ```
/// use mlp::Float;
/// use mlp::ndarray::{Array2, array};
///
/// fn standardised<F: Float>(x: &Array2<F>) -> Option<Array2<F>> {
///     Some((x - x.mean()?) / x.std(F::of(0.0)))
/// }
/// assert_eq!(standardised(&array![[1.0_f32, 5.0]]).unwrap(), array![[-1.0, 1.0]]);
/// ```
pub trait Float: mlp_optim::Float + ndarray::ScalarOperand {}

impl Float for f32 {}
impl Float for f64 {}
