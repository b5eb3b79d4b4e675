//! Where a parameter sits in a network.

use core::fmt;

/// Where a parameter sits. All count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// Its layer.
    pub layer: usize,
    /// The neuron that it feeds.
    pub row: usize,
    /// The input that it weighs, or `None` for a bias.
    pub column: Option<usize>,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.column {
            Some(column) => write!(
                out,
                "weight in layer {}, row {}, column {column}",
                self.layer, self.row
            ),
            None => write!(out, "bias in layer {}, row {}", self.layer, self.row),
        }
    }
}
