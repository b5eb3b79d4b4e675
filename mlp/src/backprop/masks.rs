//! Which neurons dropout leaves out, in one pass after another.

use crate::engine::Dropout;
use crate::random::{Stream, Use, derive};

/// The masks of a pass follow from the seed and the number of that pass alone.
#[derive(Clone, Copy, Debug, Default)]
pub struct Masks {
    pub rate: f64,
    seed: u64,
    /// Drawn from the seed when it is first needed.
    key: Option<u64>,
    passes: u64,
}

impl Masks {
    /// Makes the next masks those of the pass with this number, counted from 0.
    pub fn seek(&mut self, seed: u64, pass: u64) {
        self.key = self.key.filter(|_| seed == self.seed);
        self.seed = seed;
        self.passes = pass;
    }

    /// The dropout of the next pass.
    #[inline]
    pub fn peek(&mut self) -> Option<Dropout> {
        if self.rate == 0.0 {
            return None;
        }
        let key = *self
            .key
            .get_or_insert_with(|| Stream::new(self.seed, Use::Dropout, 0).word());
        Some(Dropout {
            rate: self.rate,
            key: derive(key, self.passes),
        })
    }

    /// The same, and moves on.
    #[inline]
    pub fn draw(&mut self) -> Option<Dropout> {
        let dropout = self.peek();
        self.passes = self.passes.wrapping_add(1);
        dropout
    }
}
