//! Sums across lanes, and transposition, for many vectors at once.

use super::vector::Vector;

/// The most lanes that a vector has.
pub const MAX_LANES: usize = 16;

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

/// The second half: lane `4i + j` of the result is the sum of vector `j` of those that gave
/// `folded[i]`.
#[inline(always)]
pub fn finish_sums<V: Vector>(folded: [V; 4]) -> V {
    if V::LANES == 16 {
        fold_four(folded)
    } else {
        fold(folded[0], folded[1])
    }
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
