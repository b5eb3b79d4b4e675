//! All randomness. Each use has its own ChaCha8 stream, so none disturbs another, and each draw
//! follows from the seed and a counter alone, so a checkpoint needs no generator's state.
//!
//! Only raw words are taken from `rand`: its distributions may change from one release to the next.

#[cfg(not(all(target_arch = "x86_64", not(target_feature = "sse2"))))]
use rand::rngs::ChaCha8Rng;
use rand::{Rng, SeedableRng};
#[cfg(all(target_arch = "x86_64", not(target_feature = "sse2")))]
use rand_chacha::ChaCha8Rng;

#[derive(Clone, Copy)]
pub enum Use {
    /// Counted by layer.
    Weights,
    /// Counted by epoch.
    Shuffling,
    Dropout,
    /// The folds of an estimator, and the seeds of its members.
    Members,
    /// Counted by column.
    Embeddings,
    #[cfg(feature = "tables")]
    Importance,
    /// The points of a domain.
    Points = 6,
    /// Counted by a term's draws.
    Redrawing,
}

pub struct Stream(ChaCha8Rng);

impl Stream {
    pub fn new(seed: u64, purpose: Use, counter: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        key[8] = purpose as u8;
        let mut generator = ChaCha8Rng::from_seed(key);
        generator.set_stream(counter);
        Self(generator)
    }

    pub fn word(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Uniform between 0 and 1, and never either.
    pub fn uniform(&mut self) -> f64 {
        ((self.word() >> 12) as f64 + 0.5) / (1_u64 << 52) as f64
    }

    /// Two standard normal numbers, by the Box-Muller transform.
    pub fn normal_pair(&mut self) -> [f64; 2] {
        let radius = libm::sqrt(-2.0 * libm::log(self.uniform()));
        let (sin, cos) = libm::sincos(core::f64::consts::TAU * self.uniform());
        [radius * cos, radius * sin]
    }

    /// Fisher-Yates, on words [`derive()`]d from one of the stream's: ChaCha's own would take a
    /// twentieth of a small network's time. The bias is under `count / 2⁶⁴`.
    pub fn shuffle(&mut self, items: &mut [usize]) {
        let key = self.word();
        for last in (1..items.len()).rev() {
            let product = u128::from(derive(key, last as u64)) * (last as u128 + 1);
            items.swap(last, (product >> 64) as usize);
        }
    }
}

/// One of many words from one key: SplitMix64.
#[inline]
pub fn derive(key: u64, step: u64) -> u64 {
    let value = key.wrapping_add(step.wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let value = (value ^ (value >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    value ^ (value >> 31)
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::collections::BTreeMap;

    #[test]
    fn every_order_is_equally_likely() {
        let mut counts = BTreeMap::new();
        for epoch in 0..24_000 {
            let mut items = [0, 1, 2, 3];
            Stream::new(1, Use::Shuffling, epoch).shuffle(&mut items);
            *counts.entry(items).or_insert(0) += 1;
        }
        assert_eq!(counts.len(), 24);
        assert!(
            counts.values().all(|count| (880..1120).contains(count)),
            "{counts:?}"
        );
    }
}
