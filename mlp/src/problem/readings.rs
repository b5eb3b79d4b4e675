//! The equations that say that each quantity has a known value.

use crate::problem::residuals::{Equations, Table, Wanted};
use alloc::vec::Vec;
use ndarray::Array2;

/// Each residual is `row's factor × column's factor × (quantity − known)`.
pub struct Readings {
    /// A row for each point, and a column for each quantity.
    pub known: Array2<f64>,
    pub column_factors: Vec<f64>,
    /// Empty if all are 1.
    pub row_factors: Vec<f64>,
}

impl Equations for Readings {
    fn count(&self) -> usize {
        self.known.ncols()
    }

    fn hold_anywhere(&self) -> bool {
        false
    }

    fn evaluate(&self, table: Table<'_>, wanted: Wanted) {
        let count = self.count();
        for (row, cells) in table.rows.zip(table.cells.chunks_exact_mut(count + 1)) {
            let row_factor = self.row_factors.get(row).unwrap_or(&1.0);
            let mut total = 0.0;
            for (column, &known) in self.known.row(row).iter().enumerate() {
                let slope = row_factor * self.column_factors[column];
                let residual = slope * (cells[column] - known);
                let (value, outer_slope) = match wanted {
                    Wanted::Squares { factor } => {
                        (factor * residual * residual, 2.0 * factor * residual)
                    }
                    Wanted::Residual { index, factor } if index == column => {
                        (factor * residual, factor)
                    }
                    Wanted::Residual { .. } => (0.0, 0.0),
                };
                total += value;
                cells[column] = outer_slope * slope;
            }
            cells[count] = total;
        }
    }
}
