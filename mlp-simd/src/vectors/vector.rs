//! One vector type for every kernel: 64 bytes, whatever the CPU's registers hold.
//!
//! With a fixed width every sum has the same order on every instruction set. Where registers are
//! narrower, a vector takes two or four of them.

use crate::Float;
use core::ops::{Add, Div, Mul, Neg, Sub};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8, mask32x16, mask64x8, u32x16, u64x8};

/// Arithmetic on each lane alone. There is no plain `max`, because x86 and Arm disagree on NaN.
pub trait Lanewise:
    Copy
    + Send
    + Sync
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + 'static
{
    type Scalar: Float;
    type Simd: Simd;
    type Mask: Copy;
    /// A vector's worth of scalars in memory.
    type Line: Copy + Send + Sync;

    const LANES: usize;

    fn splat(simd: Self::Simd, value: Self::Scalar) -> Self;
    fn from_line(simd: Self::Simd, line: &Self::Line) -> Self;
    fn to_line(self) -> Self::Line;
    /// The whole lines of `values`.
    fn lines(values: &[Self::Scalar]) -> &[Self::Line];
    fn lines_mut(values: &mut [Self::Scalar]) -> &mut [Self::Line];
    fn scalars(lines: &[Self::Line]) -> &[Self::Scalar];
    fn scalars_mut(lines: &mut [Self::Line]) -> &mut [Self::Scalar];

    /// `self * factor + addend`, rounded once where the CPU can.
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    fn copysign(self, sign: Self) -> Self;

    /// `floor` where that is greater. NaN stays NaN.
    fn at_least(self, floor: Self) -> Self;

    fn lt(self, other: Self) -> Self::Mask;
    fn eq(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    fn all(mask: Self::Mask) -> bool;
    fn is_finite(self, simd: Self::Simd) -> bool;

    // The lanes as unsigned integers.
    fn shift_bits_left(self, by: u32) -> Self;
    fn shift_bits_right(self, by: u32) -> Self;
    fn add_bits(self, other: Self) -> Self;
    fn xor_bits(self, other: Self) -> Self;
}

/// Sixteen `f32` or eight `f64`, with the operations that cross lanes.
pub trait Vector:
    Lanewise<Line: AsRef<[<Self as Lanewise>::Scalar]> + AsMut<[<Self as Lanewise>::Scalar]>>
{
    /// How many of the CPU's registers a vector takes.
    const REGISTERS: usize = 16 / <<Self::Simd as Simd>::f32s as SimdBase<Self::Simd>>::LEN;

    fn sum(self) -> Self::Scalar;
    /// The largest lane; unspecified if one is NaN.
    fn largest(self) -> Self::Scalar;
    fn interleave(self, other: Self) -> (Self, Self);
    fn deinterleave(self, other: Self) -> (Self, Self);

    /// Writes the first `LANES` entries of `target`.
    #[inline(always)]
    fn store(self, target: &mut [Self::Scalar]) {
        Self::lines_mut(&mut target[..Self::LANES])[0] = self.to_line();
    }

    /// Writes as many lanes as `target` has room for.
    #[inline(always)]
    fn store_partial(self, target: &mut [Self::Scalar]) {
        if target.len() >= Self::LANES {
            self.store(target);
        } else {
            copy_few(self.to_line().as_ref(), target);
        }
    }
}

/// A float with its vector type. Only precompiled code asks for it, so users' `Float` shows nothing
/// of it.
pub trait Vectorized: Float {
    const LANES: usize = crate::lanes::<Self>();
    type Vector<S: Simd>: Vector<Scalar = Self, Simd = S>;
}

/// Copies what fits, which is under 16 entries, in pieces of fixed size: quicker than a call of
/// `memcpy`.
#[inline(always)]
fn copy_few<T: Copy>(from: &[T], to: &mut [T]) {
    let count = from.len().min(to.len());
    let mut done = 0;
    for piece in [8, 4, 2, 1] {
        if count & piece != 0 {
            to[done..done + piece].copy_from_slice(&from[done..done + piece]);
            done += piece;
        }
    }
}

/// Proof that the CPU has the instructions of `V`, and the maker of its vectors. It takes no space.
#[derive(Clone, Copy)]
pub struct Cpu<V: Lanewise>(pub V::Simd);

impl<V: Lanewise> Cpu<V> {
    #[inline(always)]
    pub fn splat(self, value: V::Scalar) -> V {
        V::splat(self.0, value)
    }

    #[inline(always)]
    pub fn constant(self, value: f64) -> V {
        self.splat(Float::of(value))
    }

    #[inline(always)]
    pub fn zero(self) -> V {
        self.constant(0.0)
    }

    #[inline(always)]
    pub fn read(self, line: &V::Line) -> V {
        V::from_line(self.0, line)
    }

    /// The first `LANES` entries of `values`.
    #[inline(always)]
    pub fn load(self, values: &[V::Scalar]) -> V {
        self.read(&V::lines(&values[..V::LANES])[0])
    }

    #[inline(always)]
    pub fn is_finite(self, vector: V) -> bool {
        vector.is_finite(self.0)
    }

    /// Zero in place of subnormal numbers, which are very slow on some CPUs.
    #[inline(always)]
    pub fn flush(self, vector: V) -> V {
        let smallest = self.splat(num_traits::Float::min_positive_value());
        V::select(vector.abs().lt(smallest), self.zero(), vector)
    }

    /// The same in one instruction less, for a vector that holds no NaN.
    #[inline(always)]
    pub fn flush_finite(self, vector: V) -> V {
        let below_one = <V::Scalar as Float>::of(1.0) - num_traits::Float::epsilon();
        let largest_subnormal = self.splat(below_one * num_traits::Float::min_positive_value());
        V::select(largest_subnormal.lt(vector.abs()), vector, self.zero())
    }
}

impl<V: Vector> Cpu<V> {
    /// As `load`, with zeros where `values` ends early.
    #[inline(always)]
    pub fn load_partial(self, values: &[V::Scalar]) -> V {
        if values.len() >= V::LANES {
            return self.load(values);
        }
        let mut line = self.zero().to_line();
        copy_few(values, line.as_mut());
        self.read(&line)
    }

    /// The first `count` lanes of `vector`, and the others of `rest`.
    #[inline(always)]
    pub fn first(self, count: usize, vector: V, rest: V) -> V {
        let mut numbers = self.zero().to_line();
        for lane in 0..V::LANES {
            numbers.as_mut()[lane] = Float::of(lane as f64);
        }
        V::select(
            self.read(&numbers)
                .lt(self.constant(f64::from(count.min(V::LANES) as u8))),
            vector,
            rest,
        )
    }
}

macro_rules! forward {
    ($($name:ident($($argument:ident),*) -> $result:ty = $target:path;)*) => {$(
        #[inline(always)]
        fn $name(self $(, $argument: Self)*) -> $result {
            $target(self $(, $argument)*)
        }
    )*};
}

/// Marks each function as always inlined.
macro_rules! inlined {
    ($($function:item)*) => { $(#[inline(always)] $function)* };
}
pub(super) use inlined;

macro_rules! vector {
    ($vector:ident, $scalar:ty, $lanes:literal, $mask:ident, $bits:ident) => {
        impl Vectorized for $scalar {
            type Vector<S: Simd> = $vector<S>;
        }

        impl<S: Simd> Lanewise for $vector<S> {
            type Scalar = $scalar;
            type Simd = S;
            type Mask = $mask<S>;
            type Line = [$scalar; $lanes];

            const LANES: usize = $lanes;

            forward! {
                to_line() -> Self::Line = SimdBase::to_array;
                mul_add(factor, addend) -> Self = SimdFloat::mul_add;
                sqrt() -> Self = SimdFloat::sqrt;
                abs() -> Self = SimdBase::abs;
                copysign(sign) -> Self = SimdFloat::copysign;
                lt(other) -> $mask<S> = SimdBase::simd_lt;
                eq(other) -> $mask<S> = SimdBase::simd_eq;
            }

            inlined! {
                fn splat(simd: S, value: $scalar) -> Self {
                    SimdBase::splat(simd, value)
                }
                fn from_line(simd: S, line: &Self::Line) -> Self {
                    Self::load_array_ref(simd, line)
                }
                fn lines(values: &[$scalar]) -> &[Self::Line] {
                    values.as_chunks().0
                }
                fn lines_mut(values: &mut [$scalar]) -> &mut [Self::Line] {
                    values.as_chunks_mut().0
                }
                fn scalars(lines: &[Self::Line]) -> &[$scalar] {
                    lines.as_flattened()
                }
                fn scalars_mut(lines: &mut [Self::Line]) -> &mut [$scalar] {
                    lines.as_flattened_mut()
                }
                fn select(mask: $mask<S>, yes: Self, no: Self) -> Self {
                    mask.select(yes, no)
                }
                fn at_least(self, floor: Self) -> Self {
                    // x86's instruction is exactly this selection.
                    if cfg!(target_arch = "x86_64") {
                        floor.max(self)
                    } else {
                        self.simd_lt(floor).select(floor, self)
                    }
                }
                fn all(mask: $mask<S>) -> bool {
                    mask.all_true()
                }
                fn is_finite(self, _: S) -> bool {
                    SimdBase::abs(self).simd_lt(<$scalar>::INFINITY).all_true()
                }
                fn shift_bits_left(self, by: u32) -> Self {
                    (self.bitcast::<$bits<S>>() << by).bitcast()
                }
                fn shift_bits_right(self, by: u32) -> Self {
                    (self.bitcast::<$bits<S>>() >> by).bitcast()
                }
                fn add_bits(self, other: Self) -> Self {
                    (self.bitcast::<$bits<S>>() + other.bitcast::<$bits<S>>()).bitcast()
                }
                fn xor_bits(self, other: Self) -> Self {
                    (self.bitcast::<$bits<S>>() ^ other.bitcast::<$bits<S>>()).bitcast()
                }
            }
        }

        impl<S: Simd> Vector for $vector<S> {
            forward! {
                sum() -> $scalar = SimdBase::reduce_sum;
                largest() -> $scalar = SimdBase::reduce_max;
                interleave(other) -> (Self, Self) = SimdBase::interleave;
                deinterleave(other) -> (Self, Self) = SimdBase::deinterleave;
            }
        }
    };
}

vector!(f32x16, f32, 16, mask32x16, u32x16);
vector!(f64x8, f64, 8, mask64x8, u64x8);
