//! From a text to its category's index.

use super::note::ColumnNote;
use crate::cell::category;
use std::collections::HashMap;

/// The categories of one column, by each way in which a text may match them.
#[derive(Clone, Debug, Default)]
pub struct Lookup {
    by_name: HashMap<String, usize>,
    by_key: HashMap<String, usize>,
    /// `None` where several have one value, as `1` and `01` do.
    by_value: HashMap<String, Option<usize>>,
}

impl Lookup {
    pub fn new(note: &ColumnNote) -> Self {
        let mut lookup = Self::default();
        for (index, name) in note
            .treatment
            .categories()
            .unwrap_or_default()
            .iter()
            .enumerate()
        {
            let key = category::key(name);
            if key != *name {
                lookup.by_key.entry(key).or_insert(index);
            }
            lookup.by_name.insert(name.clone(), index);
            if let Some(value) = category::value(name).filter(|_| note.memory.matches_values) {
                lookup
                    .by_value
                    .entry(value)
                    .and_modify(|it| *it = None)
                    .or_insert(Some(index));
            }
        }
        lookup
    }

    pub fn find(&self, text: &str) -> Option<usize> {
        let by_key = || {
            let key = category::key(text);
            self.by_key.get(&key).or(self.by_name.get(&key))
        };
        let by_value = || self.by_value.get(&category::value(text)?)?.as_ref();
        self.by_name
            .get(text)
            .or_else(by_key)
            .or_else(by_value)
            .copied()
    }
}
