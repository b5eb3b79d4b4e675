//! The tensors whose gradient is not wanted.

use crate::architecture::{Architecture, Tensor};
use alloc::vec::Vec;
use core::ops::Range;

/// Their gradient is 0, and the backward pass ends where nothing before is trained.
#[derive(Clone, Debug)]
pub struct Frozen {
    /// One for each tensor, in ascending order.
    pub(super) ranges: Vec<Range<usize>>,
    /// The first stage with a tensor that is not frozen; if there is none, their number.
    pub(super) first_trained: usize,
}

impl Frozen {
    /// `None` if no tensor is frozen.
    pub fn new(architecture: &Architecture, is_frozen: impl Fn(&Tensor) -> bool) -> Option<Self> {
        let (frozen, trained): (Vec<&Tensor>, Vec<&Tensor>) = architecture
            .tensors
            .iter()
            .partition(|tensor| is_frozen(tensor));
        (!frozen.is_empty()).then(|| Self {
            ranges: frozen.iter().map(|tensor| tensor.range.clone()).collect(),
            first_trained: trained
                .first()
                .map_or(architecture.stages.len(), |tensor| tensor.stage),
        })
    }

    /// Whether the tensor that starts at this parameter is among them.
    pub(super) fn has(&self, start: usize) -> bool {
        self.ranges
            .binary_search_by_key(&start, |range| range.start)
            .is_ok()
    }
}
