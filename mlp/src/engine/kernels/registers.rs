//! What the kernels do within registers: the tile of a matrix product, sums across lanes, and transposition.

use crate::engine::tile::MAX_LANES;
use mlp_simd::{Cpu, Vector};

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

/// Covers the `$count` vector columns of a product with strips, and runs `$body` on each with the constant `$N`
/// as its width. The last comes first, so that lanes which spill past the end of a row can be overwritten.
macro_rules! strips {
    ($V:ty, $count:expr, |$N:ident, $column:ident| $body:expr) => {
        let mut $column: usize = $count;
        while $column > 0 {
            if const { <$V>::REGISTERS > 1 } || $column == 1 {
                strips!(@ 1, $N, $column, $body)
            } else if $column == 2 {
                strips!(@ 2, $N, $column, $body)
            } else if $column == 3 || $column == 5 {
                strips!(@ 3, $N, $column, $body)
            } else {
                strips!(@ 4, $N, $column, $body)
            }
        }
    };
    (@ $width:literal, $N:ident, $column:ident, $body:expr) => {{
        const $N: usize = $width;
        $column -= $N;
        $body
    }};
}

/// Covers the rows of a strip of width `$N` with tiles, and runs `$body` on each with the constant `$M` as its height.
///
/// 8 × 2, 6 × 3 and 6 × 4 sums fit AVX-512's 32 registers; 6 × 1 fills 12 of AVX2's 16, and 24 of NEON's 32.
macro_rules! tiles {
    ($V:ty, $N:ident, $count:expr, |$M:ident, $row:ident| $body:expr) => {
        let (mut $row, count): (usize, usize) = (0, $count);
        if const { <$V>::REGISTERS == 1 && $N <= 2 } {
            tiles!(@ 8, $M, $row, while count - $row >= 8, $body);
        } else if const { <$V>::REGISTERS <= 2 || cfg!(target_arch = "aarch64") } {
            // Two tiles of four are quicker than one of six and one of two.
            tiles!(@ 6, $M, $row, while count - $row >= 6 && count - $row != 8, $body);
        }
        if const { <$V>::REGISTERS <= 2 || cfg!(target_arch = "aarch64") } {
            tiles!(@ 4, $M, $row, while count - $row >= 4, $body);
            tiles!(@ 2, $M, $row, if count - $row >= 2, $body);
        } else {
            tiles!(@ 2, $M, $row, while count - $row >= 2, $body);
        }
        tiles!(@ 1, $M, $row, if count > $row, $body);
        debug_assert_eq!($row, count);
    };
    (@ $height:literal, $M:ident, $row:ident, $keyword:tt $fits:expr, $body:expr) => {
        $keyword $fits {
            const $M: usize = $height;
            $body;
            $row += $M;
        }
    };
}
pub(super) use {strips, tiles};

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
