//! The table of a network's parameters, by which they are decayed, frozen, named and saved.

use crate::place::{Place, Role};
use core::ops::Range;

/// A matrix or a vector among a network's flat parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tensor {
    /// What its entries are.
    pub role: Role,
    /// The layer that it belongs to.
    pub layer: usize,
    /// Its index in [`Network::stages`](crate::Network::stages).
    pub stage: usize,
    /// For an embedding, the column of the inputs that it reads.
    pub input: Option<usize>,
    /// Its rows, or a vector's length.
    pub rows: usize,
    /// `None` for a vector.
    pub columns: Option<usize>,
    /// Where it lies in [`Network::parameters`](crate::Network::parameters), row after row.
    pub range: Range<usize>,
}

impl Tensor {
    #[cfg(any(feature = "bytes", feature = "onnx"))]
    pub(crate) fn shape(&self) -> alloc::vec::Vec<usize> {
        [self.rows].into_iter().chain(self.columns).collect()
    }

    /// Of the parameter with this index, which lies in the range.
    pub(super) fn place(&self, index: usize) -> Place {
        let offset = index - self.range.start;
        Place {
            role: self.role,
            layer: self.layer,
            stage: self.stage,
            input: self.input,
            row: offset / self.columns.unwrap_or(1),
            column: self.columns.map(|columns| offset % columns),
        }
    }
}
