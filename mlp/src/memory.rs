//! Allocations whose size a user's data or file decides. Where the system refuses one, that is an
//! error, not an abort.

use crate::error::{Error, Result};
use crate::float::Float;
use ndarray::Array2;

/// A matrix of zeros, stored row after row.
pub fn zeros<F: Float>(what: &'static str, (rows, columns): (usize, usize)) -> Result<Array2<F>> {
    let len = rows.saturating_mul(columns);
    let values = bytemuck::allocation::try_zeroed_vec(len).map_err(|()| refused::<F>(what, len))?;
    Ok(Array2::from_shape_vec((rows, columns), values).expect("it was made in this shape"))
}

/// The error for `len` floats.
#[cold]
pub fn refused<F: Float>(what: &'static str, len: usize) -> Error {
    Error::Memory {
        what,
        bytes: (len as u64).saturating_mul(size_of::<F>() as u64),
    }
}
