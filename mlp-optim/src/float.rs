//! The two float types, and the door through which generic code reaches the compiled kernels.

use crate::cpu::{Vector, scan};
use crate::optimizers::sweep::{self, Rule, Slices};
use core::fmt::{Debug, Display, LowerExp};
use core::iter::Sum;
use core::ops::{AddAssign, DivAssign, MulAssign, SubAssign};
use fearless_simd::{Simd, f32x16, f64x8};

/// `f32` or `f64`. The trait is sealed.
pub trait Float:
    num_traits::Float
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
    + Kernels
    + 'static
{
    /// The nearest value to `value`.
    fn of(value: f64) -> Self;
    /// The same value as an `f64`.
    fn widen(self) -> f64;
}

/// Not generic, so the kernels behind it are compiled once, here, and not in each user's crate.
pub trait Kernels: bytemuck::Pod {
    #[doc(hidden)]
    const LANES: usize;
    #[doc(hidden)]
    type Vector<S: Simd>: Vector<Scalar = Self, Simd = S>;
    #[doc(hidden)]
    fn sweep(rule: &Rule, slices: &mut Slices<'_, Self>) -> Result<(), usize>;
    #[doc(hidden)]
    fn first_non_finite(values: &[Self]) -> Option<usize>;
    #[doc(hidden)]
    fn sum_of_squares(values: &[Self]) -> f64;
    #[doc(hidden)]
    fn add_scaled(target: &mut [Self], factor: Self, values: &[Self]);
    #[doc(hidden)]
    fn fingerprint(values: &[Self]) -> u64;
}

macro_rules! float {
    ($float:ty, $vector:ident) => {
        impl Float for $float {
            #[inline(always)]
            fn of(value: f64) -> Self {
                value as $float
            }
            #[inline(always)]
            fn widen(self) -> f64 {
                self as f64
            }
        }

        impl Kernels for $float {
            const LANES: usize = 64 / size_of::<$float>();
            type Vector<S: Simd> = $vector<S>;
            #[inline(never)]
            fn sweep(rule: &Rule, slices: &mut Slices<'_, Self>) -> Result<(), usize> {
                sweep::sweep(rule, slices)
            }
            #[inline(never)]
            fn first_non_finite(values: &[Self]) -> Option<usize> {
                scan::first_non_finite(values)
            }
            #[inline(never)]
            fn sum_of_squares(values: &[Self]) -> f64 {
                scan::sum_of_squares(values)
            }
            #[inline(never)]
            fn add_scaled(target: &mut [Self], factor: Self, values: &[Self]) {
                scan::add_scaled(target, factor, values)
            }
            #[inline(never)]
            fn fingerprint(values: &[Self]) -> u64 {
                scan::fingerprint(values)
            }
        }
    };
}

float!(f32, f32x16);
float!(f64, f64x8);
