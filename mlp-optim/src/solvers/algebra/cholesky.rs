//! The factorisation `M + λ I = UᵀU`, and the solution of a system by it.

use super::row_batch::{RowBatch, Sign};
use super::symmetric::{Symmetric, start_of};
use super::vectors::dot;
use crate::error::Result;
use mlp_simd::scan::add_scaled;

/// The rows that are finished one by one, before all later ones are updated in one product.
const BLOCK: usize = 16;

pub struct Cholesky {
    /// `U`, from the diagonal on.
    upper: Symmetric,
    block: RowBatch,
}

impl Cholesky {
    pub fn new(size: usize) -> Result<Self> {
        Ok(Self {
            upper: Symmetric::zeros(size)?,
            block: RowBatch::new(size),
        })
    }

    /// `None` if the sum is not positive definite.
    pub fn factorise(&mut self, matrix: &Symmetric, damping: f64) -> Option<()> {
        let size = matrix.size;
        for row in 0..size {
            let start = start_of(row);
            let copy = self.upper.row_mut(row);
            copy[start..].copy_from_slice(&matrix.row(row)[start..]);
            copy[row] += damping;
        }
        for first in (0..size).step_by(BLOCK) {
            let end = size.min(first + BLOCK);
            for row in first..end {
                self.finish_row(row, end)?;
            }
            if end < size {
                for row in first..end {
                    self.block.push_from(end, self.upper.row(row));
                }
                self.block.drain_into(&mut self.upper, end, Sign::Minus);
            }
        }
        Some(())
    }

    /// Divides a row by the root of its pivot, and takes it out of the later rows up to `end`.
    fn finish_row(&mut self, row: usize, end: usize) -> Option<()> {
        let Symmetric { size, stride, .. } = self.upper;
        let (finished, later) = self.upper.values[row * stride..].split_at_mut(stride);
        let pivot = Some(finished[row]).filter(|&pivot| pivot > 0.0)?;
        let inverse = 1.0 / libm::sqrt(pivot);
        for entry in &mut finished[row..size] {
            *entry *= inverse;
        }
        for (other, target) in (row + 1..end).zip(later.chunks_mut(stride)) {
            let columns = start_of(other)..size;
            add_scaled(
                &mut target[columns.clone()],
                -finished[other],
                &finished[columns],
            );
        }
        Some(())
    }

    /// Replaces the right-hand side by the solution.
    pub fn solve(&self, values: &mut [f64]) {
        for index in 0..values.len() {
            let row = self.upper.row(index);
            values[index] /= row[index];
            let solved = values[index];
            add_scaled(&mut values[index + 1..], -solved, &row[index + 1..]);
        }
        for index in (0..values.len()).rev() {
            let row = self.upper.row(index);
            let known = dot(&row[index + 1..], &values[index + 1..]);
            values[index] = (values[index] - known) / row[index];
        }
    }
}
