//! Slicing for the kernels. A small network spends more instructions on bounds checks than on
//! arithmetic.

/// `[start..][..len]` with one comparison that depends on `start`, and a panic that keeps no
/// register busy.
pub trait Span {
    fn span(&self, start: usize, len: usize) -> &Self;
    fn span_mut(&mut self, start: usize, len: usize) -> &mut Self;
}

impl<T> Span for [T] {
    #[inline(always)]
    fn span(&self, start: usize, len: usize) -> &Self {
        check(self.len(), start, len);
        &self[start..][..len]
    }

    #[inline(always)]
    fn span_mut(&mut self, start: usize, len: usize) -> &mut Self {
        check(self.len(), start, len);
        &mut self[start..][..len]
    }
}

#[inline(always)]
fn check(all: usize, start: usize, len: usize) {
    if len > all || start > all - len {
        out_of_bounds();
    }
}

#[cold]
#[inline(never)]
fn out_of_bounds() -> ! {
    panic!("a kernel reached past the end of its memory");
}
