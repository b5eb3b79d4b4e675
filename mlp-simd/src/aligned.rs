//! Storage that starts on a cache line, so that no vector straddles two.

use crate::{Float, lanes};
use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

/// A fixed number of floats, aligned to 64 bytes.
#[derive(Debug, Default)]
pub struct Aligned<F> {
    /// The values are `storage[start..]`.
    storage: Vec<F>,
    start: usize,
}

impl<F: Float> Aligned<F> {
    pub fn zeros(len: usize) -> Self {
        if len == 0 {
            return Self::default();
        }
        Self::within(alloc::vec![F::zero(); len + lanes::<F>()])
    }

    /// The same, or `None` if the memory cannot be had.
    pub fn try_zeros(len: usize) -> Option<Self> {
        bytemuck::allocation::try_zeroed_vec(len + lanes::<F>())
            .ok()
            .map(Self::within)
    }

    /// Gives up a vector's worth of `storage` to align the rest.
    fn within(mut storage: Vec<F>) -> Self {
        let start = storage.as_ptr().addr().wrapping_neg() % 64 / size_of::<F>();
        storage.truncate(start + storage.len() - lanes::<F>());
        Self { storage, start }
    }

    pub fn copy_of(values: &[F]) -> Self {
        let mut copy = Self::zeros(values.len());
        copy.copy_from_slice(values);
        copy
    }

    /// Makes room for at least `len` values. What was stored may be lost.
    #[inline]
    pub fn reserve(&mut self, len: usize) {
        if self.len() < len {
            *self = Self::zeros(len);
        }
    }
}

impl<F: Float> Clone for Aligned<F> {
    fn clone(&self) -> Self {
        Self::copy_of(self)
    }
}

impl<F> Deref for Aligned<F> {
    type Target = [F];

    #[inline(always)]
    fn deref(&self) -> &[F] {
        &self.storage[self.start..]
    }
}

impl<F> DerefMut for Aligned<F> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [F] {
        &mut self.storage[self.start..]
    }
}
