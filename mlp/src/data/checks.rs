//! Checks of cells, which name the first that is wrong.

use crate::architecture::{EmbeddedColumn, Embedding, row_of_code};
use crate::data::views::{Matrix, Rows};
use crate::error::{Error, Result, same_size};
use crate::float::Float;
use ndarray::{ArrayView1, ArrayView2, Axis};

pub fn check_finite<F: Float>(what: &'static str, matrix: &Matrix<'_, F>) -> Result<()> {
    let Some((row, column)) = matrix.first_non_finite() else {
        return Ok(());
    };
    Err(Error::Value {
        what,
        need: "finite",
        row,
        column,
        found: matrix.view[(row, column)].widen(),
    })
}

pub fn check_finite_rows<F: Float>(
    what: &'static str,
    matrix: &Matrix<'_, F>,
    rows: Rows<'_>,
) -> Result<()> {
    if rows.are_all(matrix.view.nrows()) {
        check_finite(what, matrix)
    } else {
        check_cells(what, CellRange::Finite, &matrix.view, rows)
    }
}

/// A network's inputs must be finite, and its `embedded` columns of categories must hold their
/// codes.
#[inline]
pub fn check_inputs<F: Float>(
    embedded: &[EmbeddedColumn],
    inputs: &Matrix<'_, F>,
    rows: Rows<'_>,
) -> Result<()> {
    check_finite_rows("the inputs", inputs, rows)?;
    if embedded.is_empty() {
        return Ok(());
    }
    check_codes(embedded, inputs, rows)
}

#[inline(never)]
fn check_codes<F: Float>(
    embedded: &[EmbeddedColumn],
    inputs: &Matrix<'_, F>,
    rows: Rows<'_>,
) -> Result<()> {
    for row in rows.iter() {
        for &EmbeddedColumn {
            column, embedding, ..
        } in embedded
        {
            let found = inputs.view[(row, column)].widen();
            if let Embedding::Categories { count, .. } = embedding
                && row_of_code(found, count).is_none()
            {
                return Err(Error::Code {
                    row,
                    column,
                    count,
                    found,
                });
            }
        }
    }
    Ok(())
}

pub fn check_sample_weights<F: Float>(weights: &ArrayView1<'_, F>, rows: usize) -> Result<()> {
    same_size("the number of sample weights", rows, weights.len())?;
    check_cells(
        "the sample weights",
        CellRange::NonNegative,
        &weights.insert_axis(Axis(1)),
        Rows::all(rows),
    )
}

pub fn check_probabilities<F: Float>(what: &'static str, values: &ArrayView2<'_, F>) -> Result<()> {
    check_cells(
        what,
        CellRange::Probability,
        values,
        Rows::all(values.nrows()),
    )
}

pub fn check_classes(
    indices: &ArrayView1<'_, usize>,
    classes: usize,
    rows: Rows<'_>,
) -> Result<()> {
    let Some(row) = rows.iter().find(|&row| indices[row] >= classes) else {
        return Ok(());
    };
    Err(Error::Class {
        row,
        classes,
        found: indices[row],
    })
}

/// What a cell may hold.
#[derive(Clone, Copy)]
pub enum CellRange {
    Finite,
    NonNegative,
    Probability,
}

#[inline(always)]
pub fn check_cells<F: Float>(
    what: &'static str,
    range: CellRange,
    values: &ArrayView2<'_, F>,
    rows: Rows<'_>,
) -> Result<()> {
    let (lowest, highest, need) = match range {
        CellRange::Finite => (F::min_value(), F::max_value(), "finite"),
        CellRange::NonNegative => (F::zero(), F::max_value(), "finite and at least 0"),
        CellRange::Probability => (F::zero(), F::one(), "from 0 to 1"),
    };
    let is_allowed = |value: F| (value >= lowest) & (value <= highest);
    // Without an early exit, the compiler vectorises the usual case.
    let and_allowed = |all: bool, value: &F| all & is_allowed(*value);
    if rows.are_all(values.nrows()) && values.fold(true, and_allowed) {
        return Ok(());
    }
    let Some(row) = rows
        .iter()
        .find(|&row| !values.row(row).fold(true, and_allowed))
    else {
        return Ok(());
    };
    let column = values
        .row(row)
        .iter()
        .position(|&value| !is_allowed(value))
        .expect("one is not");
    Err(Error::Value {
        what,
        need,
        row,
        column,
        found: values[(row, column)].widen(),
    })
}
