//! The order in which an epoch meets the rows. It is kept between calls, so that a slice costs only
//! its own rows.

use crate::data::Rows;
use crate::random::{Stream, Use};
use crate::train::settings::TrainerSettings;
use alloc::vec::Vec;
use core::ops::Range;

#[derive(Default)]
pub struct Order {
    /// Positions in the set, and not row numbers, because the next call may choose other rows.
    positions: Vec<usize>,
    /// The seed and the epoch for which they were shuffled.
    shuffled_for: Option<(u64, u64)>,
    /// The row numbers at some of the positions.
    picked: Vec<usize>,
}

impl Order {
    /// The rows of `set` that an epoch meets in `range`.
    pub fn rows<'a>(
        &'a mut self,
        settings: &TrainerSettings,
        epoch: u64,
        set: Rows<'a>,
        range: Range<usize>,
    ) -> Rows<'a> {
        if !settings.shuffle || settings.batch_rows(set.len()) == set.len() {
            return set.part(range.start, range.len());
        }
        if self.shuffled_for != Some((settings.seed, epoch)) || self.positions.len() != set.len() {
            self.positions.clear();
            self.positions.extend(0..set.len());
            Stream::new(settings.seed, Use::Shuffling, epoch).shuffle(&mut self.positions);
            self.shuffled_for = Some((settings.seed, epoch));
        }
        let positions = &self.positions[range];
        let Rows::Picked(chosen) = set else {
            return Rows::Picked(positions);
        };
        self.picked.clear();
        self.picked
            .extend(positions.iter().map(|&position| chosen[position]));
        Rows::Picked(&self.picked)
    }
}
