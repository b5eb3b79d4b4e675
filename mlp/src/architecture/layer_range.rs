//! A run of layers, as a user names it.

use crate::error::{Error, Result, below};
use core::ops::{Bound, Range, RangeBounds};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LayerRange {
    pub start: usize,
    /// The first layer after it, or `None` if it runs to the outputs.
    pub end: Option<usize>,
}

impl LayerRange {
    pub fn of(range: impl RangeBounds<usize>) -> Self {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(last) => Some(last.saturating_add(1)),
            Bound::Excluded(&end) => Some(end),
            Bound::Unbounded => None,
        };
        Self { start, end }
    }

    /// In a network of this depth it must have a layer, and only such as there are.
    pub fn within(self, depth: usize) -> Result<Range<usize>> {
        let end = self.end.unwrap_or(depth);
        below("the first layer of a run", depth, self.start)?;
        if end <= self.start {
            return Err(Error::empty("a run of layers", "layer"));
        }
        below("the last layer of a run", depth, end - 1)?;
        Ok(self.start..end)
    }
}
