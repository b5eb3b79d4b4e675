//! The innermost step of a matrix product.

use super::vector::{Cpu, Vector};

/// The step of every product: `sums[m][n] += a[m] × b[n]`.
#[inline(always)]
pub fn add_outer<V: Vector, const M: usize, const N: usize>(
    cpu: Cpu<V>,
    sums: &mut [[V; N]; M],
    a: [V::Scalar; M],
    b: [V; N],
) {
    for m in 0..M {
        for n in 0..N {
            sums[m][n] = cpu.splat(a[m]).mul_add(b[n], sums[m][n]);
        }
    }
}
