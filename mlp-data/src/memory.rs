//! Allocations that can be far larger than the file behind them. Where the system refuses one, that
//! is an error, not an abort.

use crate::{Error, Result};
use bytemuck::Zeroable;

pub fn zeros<T: Zeroable>(what: &'static str, len: usize) -> Result<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(len).map_err(|()| Error::Memory {
        what,
        bytes: (len as u64).saturating_mul(size_of::<T>() as u64),
    })
}

pub fn collect<T: Zeroable>(
    what: &'static str,
    items: impl ExactSizeIterator<Item = T>,
) -> Result<Vec<T>> {
    let mut values = zeros(what, items.len())?;
    values
        .iter_mut()
        .zip(items)
        .for_each(|(value, item)| *value = item);
    Ok(values)
}
