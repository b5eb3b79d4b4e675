//! The two float types.

use core::any::Any;
use core::fmt::{Debug, Display, LowerExp};
use core::iter::Sum;
use core::ops::{AddAssign, DivAssign, MulAssign, SubAssign};

/// `f32` or `f64`. The trait is sealed.
pub trait Float:
    num_traits::Float
    + num_traits::FromPrimitive
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + Sum
    + Default
    + Debug
    + Display
    + LowerExp
    + Send
    + Sync
    + sealed::Sealed
    + 'static
{
    /// The nearest value to `value`.
    fn of(value: f64) -> Self;
    /// The same value as an `f64`.
    fn widen(self) -> f64;
}

mod sealed {
    pub trait Sealed: bytemuck::Pod {}

    impl Sealed for f32 {}
    impl Sealed for f64 {}
}

impl Float for f32 {
    #[inline(always)]
    fn of(value: f64) -> Self {
        value as f32
    }

    #[inline(always)]
    fn widen(self) -> f64 {
        self.into()
    }
}

impl Float for f64 {
    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn widen(self) -> f64 {
        self
    }
}

/// The values in one vector, which has 64 bytes on every CPU.
pub const fn lanes<F: Float>() -> usize {
    64 / size_of::<F>()
}

/// Of two statics, for `f32` and for `f64`, the one whose type is `T`.
///
/// Generic code is compiled in each user's crate, at that crate's level of optimisation. A kernel
/// that a `static` points to is compiled once, in ours. This leads from the one to the other
/// without a method on [`Float`], and the optimiser removes it.
#[inline(always)]
pub fn precompiled<T: Any>(single: &'static impl Any, double: &'static impl Any) -> &'static T {
    let single: &dyn Any = single;
    let double: &dyn Any = double;
    single
        .downcast_ref()
        .or(double.downcast_ref())
        .expect("a Float is f32 or f64")
}
