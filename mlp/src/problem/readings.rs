//! The equations that say that each quantity has a known value.

use crate::problem::residuals::{Equations, Table, Wanted};
use alloc::vec::Vec;
use ndarray::{Array2, ArrayView1};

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

/// The factor on the errors of each column of values, and then of slopes.
pub fn balance(known: &Array2<f64>, outputs: usize, inputs: usize) -> Vec<f64> {
    let mean_square = |column: ArrayView1<'_, f64>, centre: f64| {
        column.fold(0.0, |sum, value| sum + (value - centre) * (value - centre))
            / column.len() as f64
    };
    let squares = known
        .columns()
        .into_iter()
        .enumerate()
        .map(|(index, column)| {
            let size = mean_square(column, 0.0);
            if index >= outputs {
                return size * inputs as f64;
            }
            // The deviation of a constant is only its rounding.
            let variance = mean_square(column, column.mean().unwrap_or(0.0));
            if variance > 1e-12 * size {
                variance
            } else {
                size
            }
        });
    let squares: Vec<f64> = squares.collect();
    // A slope that is 0 throughout, or nearly, would take all the weight.
    let floor = |index: usize| match index.checked_sub(outputs) {
        None => 0.0,
        Some(slope) => {
            let same_output = &squares[outputs + slope / inputs * inputs..][..inputs];
            1e-4 * same_output.iter().copied().fold(0.0, f64::max)
        }
    };
    let factor = |index: usize| match squares[index].max(floor(index)) {
        0.0 => 1.0,
        square => 1.0 / libm::sqrt(square),
    };
    (0..squares.len()).map(factor).collect()
}
