//! Single vectors.

use crate::error::{Error, Result};
use alloc::vec::Vec;
use mlp_simd::{Cpu, Vector, dispatch};

/// For a length that the user's problem decides.
pub fn zeros(what: &'static str, len: usize) -> Result<Vec<f64>> {
    let mut values = Vec::new();
    values
        .try_reserve_exact(len)
        .map_err(|_| Error::memory(what, len))?;
    values.resize(len, 0.0);
    Ok(values)
}

/// The largest size among the values.
pub fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, |largest, value| value.abs().max(largest))
}

/// Both have the same length.
pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    dispatch!(f64, cpu => dot_on(cpu, left, right))
}

#[inline(always)]
fn dot_on<V: Vector>(cpu: Cpu<V>, left: &[V::Scalar], right: &[V::Scalar]) -> V::Scalar {
    // Four sums, so that none waits for its last step.
    let mut sums = [cpu.zero(); 4];
    let (left_fours, _) = V::lines(left).as_chunks::<4>();
    let (right_fours, _) = V::lines(right).as_chunks::<4>();
    for (left, right) in left_fours.iter().zip(right_fours) {
        for index in 0..4 {
            let left = cpu.read(&left[index]);
            sums[index] = left.mul_add(cpu.read(&right[index]), sums[index]);
        }
    }
    let mut sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    for start in (4 * V::LANES * left_fours.len()..left.len()).step_by(V::LANES) {
        let left = cpu.load_partial(&left[start..]);
        sum = left.mul_add(cpu.load_partial(&right[start..]), sum);
    }
    sum.sum()
}
