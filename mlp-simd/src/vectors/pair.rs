//! Vectors in lockstep. In a long formula each instruction waits for the one before, and a core
//! looks only so far ahead for other work. Written once over [`Lanewise`] and run on pairs, the
//! formula brings its own.

use super::vector::{Cpu, Lanewise, inlined};
use core::ops::{Add, Div, Mul, Neg, Sub};

#[derive(Clone, Copy)]
pub struct Pair<V>(V, V);

pub type Four<V> = Pair<Pair<V>>;

impl<V: Lanewise> Cpu<V> {
    #[inline(always)]
    pub fn doubled(self) -> Cpu<Pair<V>> {
        Cpu(self.0)
    }
}

macro_rules! on_both {
    ($($name:ident($($argument:ident),*)),*) => {$(
        #[inline(always)]
        fn $name(self $(, $argument: Self)*) -> Self {
            Self(self.0.$name($($argument.0),*), self.1.$name($($argument.1),*))
        }
    )*};
}

macro_rules! operators {
    ($($operator:ident $name:ident($($argument:ident)?)),*) => {$(
        impl<V: Lanewise> $operator for Pair<V> {
            type Output = Self;
            on_both!($name($($argument)?));
        }
    )*};
}

operators!(Add add(other), Sub sub(other), Mul mul(other), Div div(other), Neg neg());

impl<V: Lanewise> Lanewise for Pair<V> {
    type Scalar = V::Scalar;
    type Simd = V::Simd;
    type Mask = (V::Mask, V::Mask);
    type Line = [V::Line; 2];

    const LANES: usize = 2 * V::LANES;

    on_both!(
        mul_add(factor, addend),
        sqrt(),
        abs(),
        copysign(sign),
        at_least(floor),
        add_bits(other),
        xor_bits(other)
    );

    inlined! {
        fn splat(simd: V::Simd, value: V::Scalar) -> Self {
            Self(V::splat(simd, value), V::splat(simd, value))
        }
        fn from_line(simd: V::Simd, line: &Self::Line) -> Self {
            Self(V::from_line(simd, &line[0]), V::from_line(simd, &line[1]))
        }
        fn to_line(self) -> Self::Line {
            [self.0.to_line(), self.1.to_line()]
        }
        fn lines(values: &[V::Scalar]) -> &[Self::Line] {
            V::lines(values).as_chunks().0
        }
        fn lines_mut(values: &mut [V::Scalar]) -> &mut [Self::Line] {
            V::lines_mut(values).as_chunks_mut().0
        }
        fn scalars(lines: &[Self::Line]) -> &[V::Scalar] {
            V::scalars(lines.as_flattened())
        }
        fn scalars_mut(lines: &mut [Self::Line]) -> &mut [V::Scalar] {
            V::scalars_mut(lines.as_flattened_mut())
        }
        fn lt(self, other: Self) -> Self::Mask {
            (self.0.lt(other.0), self.1.lt(other.1))
        }
        fn eq(self, other: Self) -> Self::Mask {
            (self.0.eq(other.0), self.1.eq(other.1))
        }
        fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
            Self(V::select(mask.0, yes.0, no.0), V::select(mask.1, yes.1, no.1))
        }
        fn all(mask: Self::Mask) -> bool {
            V::all(mask.0) & V::all(mask.1)
        }
        // As in `FiniteProbe`.
        fn is_finite(self, simd: V::Simd) -> bool {
            self.0.mul_add(Cpu::<V>(simd).zero(), self.1).is_finite(simd)
        }
        fn shift_bits_left(self, by: u32) -> Self {
            Self(self.0.shift_bits_left(by), self.1.shift_bits_left(by))
        }
        fn shift_bits_right(self, by: u32) -> Self {
            Self(self.0.shift_bits_right(by), self.1.shift_bits_right(by))
        }
    }
}
