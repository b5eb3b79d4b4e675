//! The CPU as the kernels see it: one vector type, the choice of instruction set, and threads.
//!
//! Public only so that the sibling crates can share it. It is not part of the stable API.
#![allow(missing_docs)]

mod aligned;
mod instruction_set;
mod pair;
pub(crate) mod scan;
pub mod threads;
mod vector;

pub use aligned::Aligned;
pub use fearless_simd;
pub use instruction_set::{InstructionSet, level};
pub use pair::Four;
pub use vector::{Cpu, Lanewise, Vector};

/// Evaluates `$body` with the instructions of `$cpu` enabled. Everything that `$body` calls on vectors must
/// be `#[inline(always)]`: a missed inline turns each instruction into a call.
#[doc(hidden)]
#[macro_export]
macro_rules! vectorized {
    ($cpu:expr, $body:expr) => {
        $crate::cpu::fearless_simd::Simd::vectorize(
            $cpu.0,
            #[inline(always)]
            || $body,
        )
    };
}

/// Evaluates `$body` with `$cpu` bound to the current instruction set.
#[doc(hidden)]
#[macro_export]
macro_rules! with_cpu {
    ($float:ty, $cpu:ident => $body:expr) => {{
        let level = $crate::cpu::level();
        // Spelled out on x86, to spare the build a fourth copy of every kernel for SSE4.2.
        #[cfg(target_arch = "x86_64")]
        let result = if let Some(simd) = level.as_avx512() {
            $crate::with_cpu!(@on simd, $float, $cpu => $body)
        } else if let Some(simd) = level.as_avx2() {
            $crate::with_cpu!(@on simd, $float, $cpu => $body)
        } else {
            let simd = level.as_sse2().expect("every x86-64 CPU has SSE2");
            $crate::with_cpu!(@on simd, $float, $cpu => $body)
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result =
            $crate::cpu::fearless_simd::dispatch!(level, simd => $crate::with_cpu!(@on simd, $float, $cpu => $body));
        result
    }};
    (@on $simd:ident, $float:ty, $cpu:ident => $body:expr) => {{
        let $cpu = $crate::cpu::cpu::<$float, _>($simd);
        $body
    }};
}

/// [`with_cpu!`] and [`vectorized!`] in one.
#[doc(hidden)]
#[macro_export]
macro_rules! dispatch {
    ($float:ty, $cpu:ident => $body:expr) => {
        $crate::with_cpu!($float, $cpu => $crate::vectorized!($cpu, $body))
    };
}

#[inline(always)]
pub fn cpu<F: crate::Float, S: fearless_simd::Simd>(simd: S) -> Cpu<F::Vector<S>> {
    Cpu(simd)
}
