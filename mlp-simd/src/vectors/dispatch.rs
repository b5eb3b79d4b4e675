//! From the instruction set that was found at run time to code that is compiled for it.

use super::vector::{Cpu, Vector, Vectorized};

/// Evaluates `$body` with the instructions of `$cpu` enabled. Everything that `$body` calls on
/// vectors must be `#[inline(always)]`: a missed inline turns each instruction into a call.
#[macro_export]
macro_rules! vectorized {
    ($cpu:expr, $body:expr) => {
        $crate::fearless_simd::Simd::vectorize(
            $cpu.0,
            #[inline(always)]
            || $body,
        )
    };
}

/// Evaluates `$body` with `$cpu` bound to the current instruction set. `$float` is [`Vectorized`].
#[macro_export]
macro_rules! with_cpu {
    ($float:ty, $cpu:ident => $body:expr) => {{
        let level = $crate::level();
        // Spelled out on x86, to spare the build a fourth copy of every kernel for SSE4.2.
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        let result = if let Some(simd) = level.as_avx512() {
            $crate::with_cpu!(@on simd, $float, $cpu => $body)
        } else if let Some(simd) = level.as_avx2() {
            $crate::with_cpu!(@on simd, $float, $cpu => $body)
        } else {
            let simd = level.as_sse2().expect("every x86-64 CPU has SSE2");
            $crate::with_cpu!(@on simd, $float, $cpu => $body)
        };
        // A kernel's target, such as `x86_64-unknown-none`, forbids the vector registers.
        #[cfg(all(target_arch = "x86_64", not(target_feature = "sse2")))]
        let result = match level {
            $crate::fearless_simd::Level::Fallback(simd) => {
                $crate::with_cpu!(@on simd, $float, $cpu => $body)
            }
            _ => unreachable!("without `std`, the target's own level is the only one"),
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result =
            $crate::fearless_simd::dispatch!(
                level,
                simd => $crate::with_cpu!(@on simd, $float, $cpu => $body)
            );
        result
    }};
    (@on $simd:ident, $float:ty, $cpu:ident => $body:expr) => {{
        let $cpu = $crate::cpu::<$float, _>($simd);
        $body
    }};
}

/// [`with_cpu!`] and [`vectorized!`] in one.
#[macro_export]
macro_rules! dispatch {
    ($float:ty, $cpu:ident => $body:expr) => {
        $crate::with_cpu!($float, $cpu => $crate::vectorized!($cpu, $body))
    };
}

/// [`vectorized!`] as a call that is never inlined, so that `run` costs its caller no registers.
#[inline(never)]
pub fn apart<V: Vector, R>(cpu: Cpu<V>, run: impl FnOnce() -> R) -> R {
    fearless_simd::Simd::vectorize(cpu.0, run)
}

#[inline(always)]
pub fn cpu<F: Vectorized, S: fearless_simd::Simd>(simd: S) -> Cpu<F::Vector<S>> {
    Cpu(simd)
}
