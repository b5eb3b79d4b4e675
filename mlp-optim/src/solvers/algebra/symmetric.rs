//! The storage of a symmetric matrix.

use crate::error::{Error, Result};
use mlp_simd::Aligned;

/// The `f64` in a line: one vector's worth of memory.
pub const LANES: usize = mlp_simd::lanes::<f64>();

/// A symmetric matrix, row after row, and padded with zeros. Only the upper triangle is used, in
/// whole lines: a row starts at the line that holds its diagonal entry.
#[derive(Debug)]
pub struct Symmetric {
    pub(super) size: usize,
    /// The entries from one row to the next.
    pub(super) stride: usize,
    pub(super) values: Aligned<f64>,
}

/// The rows that a product takes together.
pub const TILE_ROWS: usize = 6;

/// The rows and columns with their padding: room for whole tiles of rows, and for pairs of lines.
pub(super) fn padded(size: usize) -> usize {
    (size + TILE_ROWS - 1).next_multiple_of(2 * LANES)
}

/// An odd number of lines keeps the rows out of each other's cache sets.
fn stride(size: usize) -> usize {
    padded(size) + LANES
}

/// The column at which a row starts.
pub(super) fn start_of(row: usize) -> usize {
    row - row % LANES
}

impl Symmetric {
    pub fn bytes(size: usize) -> u64 {
        let entries = (padded(size) as u64).saturating_mul(stride(size) as u64);
        entries.saturating_mul(size_of::<f64>() as u64)
    }

    pub fn zeros(size: usize) -> Result<Self> {
        let len = padded(size).saturating_mul(stride(size));
        let fits_the_addresses = len < isize::MAX as usize / size_of::<f64>();
        let values = fits_the_addresses.then(|| Aligned::try_zeros(len));
        Ok(Self {
            size,
            stride: stride(size),
            values: (values.flatten()).ok_or(Error::memory("the solver's matrix", len))?,
        })
    }

    /// All its columns, without the padding.
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.stride..][..self.size]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.values[row * self.stride..][..self.size]
    }

    pub fn diagonal(&self) -> impl Iterator<Item = f64> {
        (0..self.size).map(|row| self.row(row)[row])
    }

    /// Makes it `value` times the identity.
    pub fn set_to_diagonal(&mut self, value: f64) {
        for (index, row) in self.values.chunks_mut(self.stride).enumerate() {
            row[start_of(index)..].fill(0.0);
            if index < self.size {
                row[index] = value;
            }
        }
    }
}
