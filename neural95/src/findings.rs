//! The measures by which the report's findings are judged.

use crate::{Noise, Result, Training};
use std::cmp::Reverse;
use std::collections::BTreeMap;

impl Training {
    /// Of all pixels of the clean symbols, those that the filter puts on the wrong side of ½.
    pub fn wrong_pixels(&mut self) -> usize {
        let mut wrong = 0;
        for symbol in self.pipeline().set().clone().symbols() {
            let reading = self.read(&symbol.pixels).expect("a symbol fits its set");
            let pairs = reading.cleaned.iter().zip(&symbol.pixels);
            wrong += pairs
                .filter(|(cleaned, clean)| cleaned.round() != clean.round())
                .count();
        }
        wrong
    }

    /// The pairs of symbols of which one was read as the other, each with how often, and the most
    /// often first. Each symbol is read `rounds` times, with noise of this level.
    ///
    /// # Errors
    /// The level is outside 0 to 1.
    pub fn confusions(
        &mut self,
        noise: &mut Noise,
        level: f32,
        rounds: usize,
    ) -> Result<Vec<([usize; 2], usize)>> {
        let set = self.pipeline().set().clone();
        let mut counts = BTreeMap::new();
        for _ in 0..rounds {
            for (index, symbol) in set.symbols().iter().enumerate() {
                let answer = self.read(&noise.apply(&symbol.pixels, level)?)?.index;
                if answer != index {
                    *counts
                        .entry([index.min(answer), index.max(answer)])
                        .or_insert(0) += 1;
                }
            }
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, count)| Reverse(count));
        Ok(counts)
    }
}
