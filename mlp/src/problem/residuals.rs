//! The residuals at a point, as the engine's table asks for them.

use crate::problem::dual::Dual;
use core::ops::{Deref, Range};

/// One of a term's points. It dereferences to its coordinates.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Point<'a> {
    /// Its row among the term's points, by which to look up data of your own.
    pub row: usize,
    /// One for each of the network's inputs.
    pub coordinates: &'a [f64],
}

impl Deref for Point<'_> {
    type Target = [f64];

    #[inline]
    fn deref(&self) -> &[f64] {
        self.coordinates
    }
}

/// What a term's closure returns: one [`Dual`], or for a system of equations, an array of them.
pub trait Residuals<const N: usize>: sealed::Sealed {
    /// How many there are.
    const COUNT: usize;

    /// All of them.
    fn as_slice(&self) -> &[Dual<N>];
}

mod sealed {
    pub trait Sealed {}

    impl<const N: usize> Sealed for super::Dual<N> {}
    impl<const N: usize, const M: usize> Sealed for [super::Dual<N>; M] {}
}

impl<const N: usize> Residuals<N> for Dual<N> {
    const COUNT: usize = 1;

    #[inline]
    fn as_slice(&self) -> &[Dual<N>] {
        core::slice::from_ref(self)
    }
}

impl<const N: usize, const M: usize> Residuals<N> for [Dual<N>; M] {
    const COUNT: usize = M;

    #[inline]
    fn as_slice(&self) -> &[Dual<N>] {
        self
    }
}

/// What a point's residuals `r` are turned into.
#[derive(Clone, Copy)]
pub enum Wanted {
    /// `factor × Σ r²`
    Squares { factor: f64 },
    /// `factor × r[index]`
    Residual { index: usize, factor: f64 },
}

/// Some rows of a term's points, with the quantities at each.
pub struct Table<'a> {
    pub rows: Range<usize>,
    /// Of all the term's points, row after row.
    pub coordinates: &'a [f64],
    pub inputs: usize,
    /// For each row, the quantities and one more entry.
    pub cells: &'a mut [f64],
}

/// The equations that should hold at each point of a term.
pub trait Equations: Send + Sync {
    fn count(&self) -> usize;

    /// Whether they hold at any point, and not only at the rows for which they have data.
    fn hold_anywhere(&self) -> bool;

    /// Replaces each row's quantities by the derivatives of what is wanted, and ends the row with
    /// its value.
    fn evaluate(&self, table: Table<'_>, wanted: Wanted);
}

/// The user's closure over `N` quantities.
pub struct Closure<C, const N: usize>(pub C);

impl<C, R, const N: usize> Equations for Closure<C, N>
where
    C: Fn(Point<'_>, [Dual<N>; N]) -> R + Send + Sync,
    R: Residuals<N>,
{
    fn count(&self) -> usize {
        R::COUNT
    }

    fn hold_anywhere(&self) -> bool {
        true
    }

    fn evaluate(&self, table: Table<'_>, wanted: Wanted) {
        for (row, cells) in table.rows.zip(table.cells.chunks_exact_mut(N + 1)) {
            let coordinates = &table.coordinates[row * table.inputs..][..table.inputs];
            let quantities = core::array::from_fn(|index| Dual::quantity(index, cells[index]));
            let residuals = (self.0)(Point { row, coordinates }, quantities);
            let residuals = residuals.as_slice();
            let result = match wanted {
                Wanted::Squares { factor } => {
                    factor * residuals.iter().map(|it| it.powi(2)).sum::<Dual<N>>()
                }
                Wanted::Residual { index, factor } => factor * residuals[index],
            };
            cells[..N].copy_from_slice(&result.slopes);
            cells[N] = result.value();
        }
    }
}
