//! Numbers that carry their derivatives, so that users never write a residual's own.

use core::iter::Sum;
use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

/// A number in a residual, with its derivative for each of the term's `N` quantities.
///
/// It computes like an `f64`, and mixes with one on either side of `+ − × ÷`. To branch, compare
/// its [`value`](Self::value).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Dual<const N: usize> {
    value: f64,
    pub(super) slopes: [f64; N],
}

impl<const N: usize> Dual<N> {
    /// The quantity with this index.
    #[inline(always)]
    pub(super) fn quantity(index: usize, value: f64) -> Self {
        let slopes = core::array::from_fn(|other| f64::from(other == index));
        Self { value, slopes }
    }

    /// The number itself.
    #[inline]
    pub fn value(self) -> f64 {
        self.value
    }

    /// A function of your own, given its value and its slope at [`value`](Self::value).
    #[inline]
    pub fn apply(self, value: f64, slope: f64) -> Self {
        let slopes = self.slopes.map(|inner| slope * inner);
        Self { value, slopes }
    }

    /// A function of two numbers, given its slope for each.
    #[inline(always)]
    fn combine(self, other: Self, value: f64, [own_slope, other_slope]: [f64; 2]) -> Self {
        let slope =
            |index: usize| own_slope * self.slopes[index] + other_slope * other.slopes[index];
        let slopes = core::array::from_fn(slope);
        Self { value, slopes }
    }

    /// `xⁿ`
    #[inline]
    pub fn powi(self, exponent: i32) -> Self {
        if exponent == 0 {
            return 1.0.into();
        }
        let power = |exponent: u32| num_traits::pow(self.value, exponent as usize);
        let size = exponent.unsigned_abs();
        let positive = self.apply(power(size), f64::from(size) * power(size - 1));
        if exponent > 0 {
            positive
        } else {
            1.0 / positive
        }
    }

    /// `xᵖ`
    #[inline]
    pub fn powf(self, exponent: f64) -> Self {
        if exponent == 0.0 {
            return 1.0.into();
        }
        let slope = exponent * libm::pow(self.value, exponent - 1.0);
        self.apply(libm::pow(self.value, exponent), slope)
    }

    /// `√x`. Its slope at 0 is taken as 0, so that the length of a vector of zeros has one.
    #[inline]
    pub fn sqrt(self) -> Self {
        let root = libm::sqrt(self.value);
        self.apply(root, if root == 0.0 { 0.0 } else { 0.5 / root })
    }

    /// `eˣ`
    #[inline]
    pub fn exp(self) -> Self {
        let value = libm::exp(self.value);
        self.apply(value, value)
    }

    /// `ln x`
    #[inline]
    pub fn ln(self) -> Self {
        self.apply(libm::log(self.value), 1.0 / self.value)
    }

    /// `sin x`
    #[inline]
    pub fn sin(self) -> Self {
        let (sin, cos) = libm::sincos(self.value);
        self.apply(sin, cos)
    }

    /// `cos x`
    #[inline]
    pub fn cos(self) -> Self {
        let (sin, cos) = libm::sincos(self.value);
        self.apply(cos, -sin)
    }

    /// `tanh x`
    #[inline]
    pub fn tanh(self) -> Self {
        let value = libm::tanh(self.value);
        self.apply(value, 1.0 - value * value)
    }

    /// `|x|`
    #[inline]
    pub fn abs(self) -> Self {
        if self.value < 0.0 { -self } else { self }
    }

    /// The larger of the two, or NaN if either is.
    #[inline]
    pub fn max(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        if self.value < other.value || other.value.is_nan() {
            other
        } else {
            self
        }
    }

    /// The smaller of the two, or NaN if either is.
    #[inline]
    pub fn min(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        if other.value < self.value || other.value.is_nan() {
            other
        } else {
            self
        }
    }
}

/// A constant.
impl<const N: usize> From<f64> for Dual<N> {
    #[inline]
    fn from(value: f64) -> Self {
        let slopes = [0.0; N];
        Self { value, slopes }
    }
}

impl<const N: usize> Neg for Dual<N> {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        self.apply(-self.value, -1.0)
    }
}

impl<const N: usize> Sum for Dual<N> {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(0.0.into(), Add::add)
    }
}

/// An operator in all its forms, from its slopes for the operands `$a` and `$b`.
macro_rules! operator {
    ($trait:ident $name:ident, $assign:ident $assign_name:ident, |$a:pat_param, $b:pat_param| $slopes:expr) => {
        impl<const N: usize> $trait for Dual<N> {
            type Output = Self;

            #[inline]
            fn $name(self, other: Self) -> Self {
                let ($a, $b) = (self.value, other.value);
                self.combine(other, self.value.$name(other.value), $slopes)
            }
        }

        impl<const N: usize> $trait<f64> for Dual<N> {
            type Output = Self;

            #[inline]
            fn $name(self, other: f64) -> Self {
                let ($a, $b) = (self.value, other);
                self.apply(self.value.$name(other), $slopes[0])
            }
        }

        impl<const N: usize> $trait<Dual<N>> for f64 {
            type Output = Dual<N>;

            #[inline]
            fn $name(self, other: Dual<N>) -> Dual<N> {
                let ($a, $b) = (self, other.value);
                other.apply(self.$name(other.value), $slopes[1])
            }
        }

        impl<const N: usize, T> $assign<T> for Dual<N>
        where
            Self: $trait<T, Output = Self>,
        {
            #[inline]
            fn $assign_name(&mut self, other: T) {
                *self = (*self).$name(other);
            }
        }
    };
}

operator!(Add add, AddAssign add_assign, |_, _| [1.0, 1.0]);
operator!(Sub sub, SubAssign sub_assign, |_, _| [1.0, -1.0]);
operator!(Mul mul, MulAssign mul_assign, |a, b| [b, a]);
operator!(Div div, DivAssign div_assign, |a, b| [1.0 / b, -a / (b * b)]);
