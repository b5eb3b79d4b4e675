//! Which vector instructions the kernels use.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};
use fearless_simd::Level;

/// A family of vector instructions. The best one present is used unless you
/// [`select`](Self::select) another, which serves tests and benchmarks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InstructionSet {
    /// x86-64 with the AVX-512 of Ice Lake, Zen 4 and later.
    Avx512,
    /// x86-64 with AVX2 and FMA.
    Avx2,
    /// 64-bit Arm.
    Neon,
    /// What every CPU of the target has, such as SSE2. The kernels use no fused multiply-add on it.
    Baseline,
}

const BEST_FIRST: [InstructionSet; 4] = [
    InstructionSet::Avx512,
    InstructionSet::Avx2,
    InstructionSet::Neon,
    InstructionSet::Baseline,
];

/// The best set that may be used, as an index into `BEST_FIRST`.
static CEILING: AtomicU8 = AtomicU8::new(0);

impl InstructionSet {
    /// The sets that this CPU has, the best first.
    pub fn available() -> Vec<Self> {
        BEST_FIRST
            .into_iter()
            .filter(|set| set.level().is_some())
            .collect()
    }

    /// The set in use.
    pub fn current() -> Self {
        let mut allowed = BEST_FIRST.into_iter().skip(CEILING.load(Relaxed).into());
        allowed
            .find(|set| set.level().is_some())
            .unwrap_or(Self::Baseline)
    }

    /// Makes the whole process use this set. Returns `false`, and changes nothing, if the CPU lacks
    /// it.
    #[must_use]
    pub fn select(self) -> bool {
        self.level()
            .inspect(|_| CEILING.store(self as u8, Relaxed))
            .is_some()
    }

    /// Whether our kernels fuse their multiply-adds on this set. All such sets give the same bits.
    pub fn is_fused(self) -> bool {
        self != Self::Baseline
    }

    fn level(self) -> Option<Level> {
        let best = detect();
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        return match self {
            Self::Avx512 => best.as_avx512().map(Level::Avx512),
            Self::Avx2 => best.as_avx2().map(Level::Avx2),
            Self::Neon => None,
            Self::Baseline => best.as_sse2().map(Level::Sse2),
        };
        #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
        (self
            == if cfg!(target_arch = "aarch64") {
                Self::Neon
            } else {
                Self::Baseline
            })
        .then_some(best)
    }
}

#[inline]
fn detect() -> Level {
    Level::try_detect().unwrap_or(Level::baseline())
}

#[inline]
pub fn level() -> Level {
    match CEILING.load(Relaxed) {
        0 => detect(),
        selected => BEST_FIRST[usize::from(selected)]
            .level()
            .unwrap_or_else(detect),
    }
}
