//! What counts as a matrix of samples, and how to get one from nested lists.

use crate::error::{Error, Result};
use crate::float::Float;
use crate::memory;
use ndarray::{Array2, ArrayView1, ArrayView2};

/// A borrowed matrix with one sample in each row: `&Array2`, a view with any strides, or
/// `&[[F; N]]`. For a `Vec<Vec<F>>`, call [`from_rows`] first.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a borrowed matrix of the model's float type",
    label = "this must be `&Array2`, an `ArrayView2` or `&[[F; N]]`",
    note = "for a `Vec<Vec<_>>`, pass `&mlp::from_rows(&rows)?`"
)]
pub trait AsMatrix<'a, F: 'a>: Into<ArrayView2<'a, F>> {}

#[diagnostic::do_not_recommend]
impl<'a, F: 'a, T: Into<ArrayView2<'a, F>>> AsMatrix<'a, F> for T {}

/// Copies rows, such as a `Vec<Vec<f64>>`, into a matrix.
///
/// ```
/// let rows = vec![vec![1.0, 2.0], vec![3.0, 4.0]];
/// assert_eq!(mlp::from_rows(&rows)?, mlp::ndarray::array![[1.0, 2.0], [3.0, 4.0]]);
/// # Ok::<(), mlp::Error>(())
/// ```
///
/// # Errors
/// The rows differ in length.
pub fn from_rows<F: Float>(rows: &[impl AsRef<[F]>]) -> Result<Array2<F>> {
    let length = |row: usize| rows[row].as_ref().len();
    let expected = if rows.is_empty() { 0 } else { length(0) };
    if let Some(row) = (0..rows.len()).find(|&row| length(row) != expected) {
        return Err(Error::RowLength {
            row,
            expected,
            found: length(row),
        });
    }
    let mut matrix = memory::zeros("the matrix", (rows.len(), expected))?;
    for (mut target, row) in matrix.rows_mut().into_iter().zip(rows) {
        target.assign(&ArrayView1::from(row.as_ref()));
    }
    Ok(matrix)
}
