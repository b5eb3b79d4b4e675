//! The rows, dealt to folds.
//!
//! A fold has two halves. What is chosen on one, such as the best epoch, is scored on the other, so
//! the choice cannot flatter the score.

use super::copies::with_copies;
use super::task::Task;
use crate::estimators::settings::FitSettings;
use crate::float::Float;
use crate::random::Stream;
use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

/// With fewer rows in a fold, its loss says too little to choose an epoch by.
const MIN_FOLD_ROWS: usize = 4;
/// The statistics of categories need parts, also where no fold is held out.
const PARTS_WITHOUT_FOLDS: usize = 10;

pub struct Folds {
    /// Those that are held out in turn. With 0, none is.
    pub count: usize,
    /// The first half of each fold, and then the second of each.
    pub parts: Vec<Vec<usize>>,
}

impl Folds {
    /// Classes are spread evenly, and groups or copies stay together.
    pub fn new<F: Float>(
        task: &Task<'_, F>,
        groups: Option<&[usize]>,
        settings: &FitSettings,
        stream: &mut Stream,
    ) -> Self {
        let rows = task.rows();
        let mut sets = with_copies(task, &rows, &settings.categories);
        if let Some(groups) = groups {
            // Copies in several groups go with the first.
            let mut merged: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
            for set in sets {
                merged.entry(groups[set[0]]).or_default().extend(set);
            }
            sets = merged.into_values().collect();
        }
        let mut order = Vec::from_iter(0..sets.len());
        stream.shuffle(&mut order);
        order.sort_by_key(|&set| task.class_of(sets[set][0]));

        let count = settings.folds.min(sets.len());
        let holds_out = count > 1 && rows.len() / MIN_FOLD_ROWS >= count;
        let count = if holds_out { count } else { 0 };
        let mut parts = vec![
            Vec::new();
            if holds_out {
                2 * count
            } else {
                PARTS_WITHOUT_FOLDS
            }
        ];
        for set in order {
            let smallest = parts.iter_mut().min_by_key(|part| part.len());
            smallest.expect("there are parts").extend(&sets[set]);
        }
        Self { count, parts }
    }

    pub fn halves(&self, fold: usize) -> [&[usize]; 2] {
        match self.count {
            0 => [&[], &[]],
            count => [0, count].map(|first| &self.parts[first + fold % count][..]),
        }
    }

    pub fn training_rows(&self, fold: usize) -> Vec<usize> {
        let is_held_out = |part: usize| self.count > 0 && part % self.count == fold % self.count;
        let parts = self
            .parts
            .iter()
            .enumerate()
            .filter(|&(part, _)| !is_held_out(part));
        parts.flat_map(|(_, rows)| rows).copied().collect()
    }
}
