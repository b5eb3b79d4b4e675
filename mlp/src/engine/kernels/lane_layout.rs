//! Sums and maxima over one sample's features, whatever lies across the lanes.

use crate::engine::layout::{Across, Slots};
use crate::engine::tile::Tile;
use mlp_simd::{Cpu, Vector};

/// How one sample's features lie in a block's lines. With it, softmax, norms and the losses serve
/// both layouts.
#[derive(Clone, Copy)]
pub struct LaneLayout<V: Vector> {
    pub cpu: Cpu<V>,
    pub across: Across,
    pub width: usize,
}

impl<V: Vector> LaneLayout<V> {
    #[inline(always)]
    pub fn of(tile: &Tile<'_, V>, slots: &Slots) -> Self {
        Self {
            cpu: tile.cpu,
            across: tile.across,
            width: slots.width,
        }
    }

    /// The scalars from one feature of a sample to its next.
    #[inline(always)]
    pub fn rows_per_block(self) -> usize {
        self.across.rows_per_block(V::LANES)
    }

    /// Finishes a sum that was taken over the lines.
    #[inline(always)]
    pub fn sum(self, partial: V) -> V {
        if self.across == Across::Samples {
            partial
        } else {
            self.cpu.splat(partial.sum())
        }
    }

    /// Each sample's means of the `terms` over the indices of its `lines`.
    #[inline(always)]
    pub fn means<const N: usize>(self, lines: usize, terms: impl Fn(usize) -> [V; N]) -> [V; N] {
        // Two sums for each, so that no addition waits for the one before.
        let mut even = [self.cpu.zero(); N];
        let mut odd = even;
        let mut line = 0;
        while line + 2 < lines {
            let [first, second] = [terms(line), terms(line + 1)];
            even = array_of!(N, |n| even[n] + first[n]);
            odd = array_of!(N, |n| odd[n] + second[n]);
            line += 2;
        }
        for line in line..lines {
            let last = terms(line);
            even = array_of!(N, |n| even[n] + self.masked(line, last[n]));
        }
        let width = self.cpu.constant(self.width as f64);
        array_of!(N, |n| self.sum(even[n] + odd[n]) / width)
    }

    /// The `vector` for this line, with zeros in the lanes past the last feature.
    #[inline(always)]
    pub fn masked(self, line: usize, vector: V) -> V {
        match self.across {
            Across::Samples => vector,
            Across::Features => {
                let count = self.width - line * V::LANES;
                self.cpu.first(count, vector, self.cpu.zero())
            }
        }
    }

    /// Of `parameters`, which has one for each feature, those that go with this line.
    #[inline(always)]
    pub fn per_feature(self, parameters: &[V::Scalar], line: usize) -> V {
        match self.across {
            Across::Samples => self.cpu.splat(parameters[line]),
            Across::Features => self.cpu.load(&parameters[line * V::LANES..]),
        }
    }

    /// One feature among a slot's `scalars`, with each sample's value in all of that sample's
    /// lanes.
    #[inline(always)]
    pub fn feature(self, scalars: &[V::Scalar], feature: usize) -> V {
        match self.across {
            Across::Samples => self.cpu.load(&scalars[feature * V::LANES..]),
            Across::Features => self.cpu.splat(scalars[feature]),
        }
    }

    /// Sets the lanes past the last feature.
    #[inline(always)]
    pub fn pad(self, lines: &mut [V::Line], value: V::Scalar) {
        let count = self.width % V::LANES;
        if self.across == Across::Features
            && count > 0
            && let Some(last) = lines.last_mut()
        {
            *last = self
                .cpu
                .first(count, self.cpu.read(last), self.cpu.splat(value))
                .to_line();
        }
    }

    /// Pads `logits` so that the padding gets no probability, and returns each sample's largest.
    #[inline(always)]
    pub fn largest(self, logits: &mut [V::Line]) -> V {
        self.pad(logits, num_traits::Float::min_value());
        let mut largest = self.cpu.read(&logits[0]);
        for line in &logits[1..] {
            largest = largest.at_least(self.cpu.read(line));
        }
        if self.across == Across::Samples {
            largest
        } else {
            self.cpu.splat(largest.largest())
        }
    }
}
