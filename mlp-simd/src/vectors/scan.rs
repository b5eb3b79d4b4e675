//! Single passes over a slice.

use super::finite::{FiniteProbe, NotFinite};
use super::vector::{Cpu, Lanewise, Vector, Vectorized};
use crate::{Float, dispatch, precompiled, threads};

/// The index of the first NaN or infinity.
#[inline]
pub fn first_non_finite<F: Float>(values: &[F]) -> Option<usize> {
    (scans().first_non_finite)(values)
}

#[inline]
pub fn sum_of_squares<F: Float>(values: &[F]) -> f64 {
    (scans().sum_of_squares)(values)
}

/// `target += factor × values`.
#[inline]
pub fn add_scaled<F: Float>(target: &mut [F], factor: F, values: &[F]) {
    (scans().add_scaled)(target, factor, values);
}

/// Leaves the share `kept` of each target's distance from its value. A target that equals its value
/// keeps its bits, and with nothing kept it becomes a copy.
#[inline]
pub fn approach<F: Float>(target: &mut [F], kept: F, values: &[F]) {
    (scans().approach)(target, kept, values);
}

/// A hash of the values' bits, to tell whether they have changed. It is no defence against a
/// deliberate collision.
#[inline]
pub fn fingerprint<F: Float>(values: &[F]) -> u64 {
    (scans().fingerprint)(values)
}

struct Scans<F> {
    first_non_finite: fn(&[F]) -> Option<usize>,
    sum_of_squares: fn(&[F]) -> f64,
    add_scaled: fn(&mut [F], F, &[F]),
    approach: fn(&mut [F], F, &[F]),
    fingerprint: fn(&[F]) -> u64,
}

impl<F: Vectorized> Scans<F> {
    const ALL: Self = Self {
        first_non_finite: find_non_finite,
        sum_of_squares: |values| dispatch!(F, cpu => sum_of_squares_on(cpu, values)),
        add_scaled: add_scaled_in_vectors,
        approach: approach_in_vectors,
        fingerprint: |values| dispatch!(F, cpu => fingerprint_on(cpu, values)),
    };
}

#[inline(always)]
fn scans<F: Float>() -> &'static Scans<F> {
    static SINGLE: Scans<f32> = Scans::ALL;
    static DOUBLE: Scans<f64> = Scans::ALL;
    precompiled(&SINGLE, &DOUBLE)
}

fn find_non_finite<F: Vectorized>(values: &[F]) -> Option<usize> {
    let check = |part: &[F]| dispatch!(F, cpu => check_finite_on(cpu, part));
    let verdict = match threads::helpers(values.len() / 4) {
        1 => check(values),
        helpers => threads::share(helpers, values, &check, Result::and),
    };
    verdict
        .err()
        .and_then(|NotFinite| values.iter().position(|value| !value.is_finite()))
}

#[inline(always)]
fn check_finite_on<V: Vector>(cpu: Cpu<V>, values: &[V::Scalar]) -> Result<(), NotFinite> {
    // Four streams keep more reads from memory in flight.
    let lines = V::lines(values);
    let quarter = lines.len() / 4;
    let mut probes = [FiniteProbe::new(cpu); 4];
    for index in 0..quarter {
        for stream in 0..4 {
            probes[stream].add(cpu.read(&lines[stream * quarter + index]));
        }
    }
    for rest in values[4 * quarter * V::LANES..].chunks(V::LANES) {
        probes[0].add(cpu.load_partial(rest));
    }
    probes[0]
        .merge(probes[1])
        .merge(probes[2].merge(probes[3]))
        .check()
}

#[inline(always)]
fn sum_of_squares_on<V: Vector>(cpu: Cpu<V>, values: &[V::Scalar]) -> f64 {
    let mut total = 0.0;
    // Short runs in the narrow type keep the rounding error independent of the length.
    for run in values.chunks(16 * V::LANES) {
        let mut sum = cpu.zero();
        for part in run.chunks(V::LANES) {
            let vector = cpu.load_partial(part);
            sum = vector.mul_add(vector, sum);
        }
        total += sum.sum().widen();
    }
    total
}

fn add_scaled_in_vectors<F: Vectorized>(target: &mut [F], factor: F, values: &[F]) {
    dispatch!(F, cpu => for (target, &value) in target.iter_mut().zip(values) {
        *target += factor * value;
    })
}

fn approach_in_vectors<F: Vectorized>(target: &mut [F], kept: F, values: &[F]) {
    dispatch!(F, cpu => for (target, &value) in target.iter_mut().zip(values) {
        *target = value - kept * (value - *target);
    })
}

#[inline(always)]
fn fingerprint_on<V: Vector>(cpu: Cpu<V>, values: &[V::Scalar]) -> u64 {
    /// Adds `next` to a xorshift of `hash`. Both steps can be undone, so one changed value always
    /// shows.
    #[inline(always)]
    fn absorb<V: Lanewise>(hash: V, next: V) -> V {
        let hash = hash.xor_bits(hash.shift_bits_right(7));
        hash.xor_bits(hash.shift_bits_left(9)).add_bits(next)
    }

    // Four chains, so that none waits for its last step.
    let (fours, _) = V::lines(values).as_chunks::<4>();
    let mut hashes = [cpu.zero(); 4];
    for four in fours {
        for chain in 0..4 {
            hashes[chain] = absorb(hashes[chain], cpu.read(&four[chain]));
        }
    }
    for (chain, rest) in values[4 * fours.len() * V::LANES..]
        .chunks(V::LANES)
        .enumerate()
    {
        hashes[chain] = absorb(hashes[chain], cpu.load_partial(rest));
    }
    let lanes = [absorb(absorb(absorb(hashes[0], hashes[1]), hashes[2]), hashes[3]).to_line()];
    let words = bytemuck::cast_slice::<_, u8>(V::scalars(&lanes))
        .as_chunks()
        .0;
    words.iter().fold(0, |hash, &word| {
        (hash.rotate_left(29) ^ u64::from_le_bytes(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    })
}
