//! What the kernels do within registers: the tile of a matrix product, sums across lanes, and transposition.

use crate::engine::tile::MAX_LANES;
use core::ops::Range;
use mlp_optim::cpu::{Cpu, Vector};

/// A matrix product whose result has scalar rows and vector columns.
pub trait Product<V: Vector> {
    /// Computes and stores `M` rows of `N` vectors.
    fn tile<const M: usize, const N: usize>(&mut self, cpu: Cpu<V>, row: usize, column: usize);
}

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

/// Covers a result with the largest tiles that fit the registers. In each band of rows the last columns come
/// first, so that lanes which spill past the end of a row can be overwritten.
#[inline(always)]
pub fn cover<V: Vector>(cpu: Cpu<V>, product: &mut impl Product<V>, rows: usize, columns: Range<usize>) {
    let mut row = 0;
    macro_rules! bands {
        ($height:literal) => {
            while rows - row >= $height {
                band::<V, $height>(cpu, product, row, columns.clone());
                row += $height;
            }
        };
    }
    // 8 × 3 and 6 × 4 sums fill 24 of AVX-512's 32 registers. 6 × 1 fills 12 of AVX2's 16, and 24 of NEON's 32.
    if const { V::REGISTERS == 1 } && columns.len() < 4 {
        bands!(8);
    }
    if const { V::REGISTERS <= 2 || cfg!(target_arch = "aarch64") } {
        // Two bands of four are quicker than one of six and one of two.
        while rows - row >= 6 && rows - row != 8 {
            band::<V, 6>(cpu, product, row, columns.clone());
            row += 6;
        }
        bands!(4);
    }
    bands!(2);
    bands!(1);
}

#[inline(always)]
fn band<V: Vector, const M: usize>(
    cpu: Cpu<V>,
    product: &mut impl Product<V>,
    row: usize,
    columns: Range<usize>,
) {
    let mut end = columns.end;
    while end > columns.start {
        let left = end - columns.start;
        macro_rules! tile {
            ($width:literal) => {{
                end -= $width;
                product.tile::<M, $width>(cpu, row, end);
            }};
        }
        if const { V::REGISTERS > 1 } {
            tile!(1);
        } else if const { M <= 6 } && left >= 4 && left != 5 {
            tile!(4);
        } else if left >= 3 {
            tile!(3);
        } else if left == 2 {
            tile!(2);
        } else {
            tile!(1);
        }
    }
}

/// Adds neighbouring lanes: those of `a` give the first half, and those of `b` the second.
#[inline(always)]
fn fold<V: Vector>(a: V, b: V) -> V {
    let (even, odd) = a.deinterleave(b);
    even + odd
}

/// The first half of summing the lanes of many vectors at once: four vectors become one.
#[inline(always)]
pub fn fold_four<V: Vector>([a, b, c, d]: [V; 4]) -> V {
    fold(fold(a, b), fold(c, d))
}

/// The second half: lane `4i + j` of the result is the sum of vector `j` of those that gave `folded[i]`.
#[inline(always)]
pub fn finish_sums<V: Vector>(folded: [V; 4]) -> V {
    if V::LANES == 16 { fold_four(folded) } else { fold(folded[0], folded[1]) }
}

/// Transposes the first `LANES` vectors.
#[inline(always)]
pub fn transpose<V: Vector>(vectors: &mut [V; MAX_LANES]) {
    let half = V::LANES / 2;
    for _ in 0..V::LANES.ilog2() {
        let before = *vectors;
        for i in 0..half {
            (vectors[2 * i], vectors[2 * i + 1]) = before[i].interleave(before[i + half]);
        }
    }
}
