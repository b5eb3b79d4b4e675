//! Whether many vectors are all finite, for one instruction each.

use super::vector::{Cpu, Lanewise};

/// That a value is NaN or infinite. The caller finds out which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotFinite;

/// Sums `x × 0`, which is 0 for a finite `x` and NaN otherwise.
#[derive(Clone, Copy)]
pub struct FiniteProbe<V: Lanewise> {
    cpu: Cpu<V>,
    sum: V,
}

impl<V: Lanewise> FiniteProbe<V> {
    #[inline(always)]
    pub fn new(cpu: Cpu<V>) -> Self {
        Self {
            cpu,
            sum: cpu.zero(),
        }
    }

    #[inline(always)]
    pub fn add(&mut self, vector: V) {
        self.sum = vector.mul_add(self.cpu.zero(), self.sum);
    }

    /// Each `add` waits for the one before, so a tight loop fills several probes and merges them.
    #[inline(always)]
    pub fn merge(self, other: Self) -> Self {
        Self {
            sum: self.sum + other.sum,
            ..self
        }
    }

    #[inline(always)]
    pub fn check(self) -> Result<(), NotFinite> {
        if self.cpu.is_finite(self.sum) {
            Ok(())
        } else {
            Err(NotFinite)
        }
    }
}
