//! The input stage, which turns a column into several learned values.

use crate::error::{Error, Result};
use mlp_simd::{Allowed, require};

/// Codes travel among the inputs, and `f32` holds whole numbers only up to this.
const MAX_CATEGORIES: usize = 1 << 24;

/// What the input stage makes of a column. Its values take that column's place.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Embedding {
    /// The column holds codes 0, 1, 2, …, each of which picks a row of a learned table, as in
    /// PyTorch's `Embedding`. The table starts standard normal. The column's input gradient is 0.
    Categories {
        /// The number of codes, up to 2²⁴.
        count: usize,
        /// The values for each.
        width: usize,
    },
    /// A number `x` becomes `cos(2π f x)` for each learned frequency `f`, and then `sin(2π f x)`
    /// for each (Gorishniy, Rubachev and Babenko, 2022).
    Periodic {
        /// Their number, which is half that of the values.
        frequencies: usize,
        /// The standard deviation of the first frequencies. For a standardised column, try 0.1 to
        /// 1: higher ones fit finer detail, and noise.
        deviation: f64,
    },
    /// A number `x` becomes four learned mixtures of waves `w(f x + p)`, each with a learned
    /// frequency `f` and phase `p`. That sees as much detail as [`Periodic`](Self::Periodic), and
    /// keeps the first layer narrow. `w(t) = 2 (1 − 4 r²)² − 1`, where `r` is `t` less its nearest
    /// integer, is close to `cos(2π t)`, at a fifth of its cost.
    ///
    /// It is meant for a standardised column. The frequencies start from 0.05 to 10, evenly on a
    /// logarithmic scale, and a wave's share of a mixture at about `1 / (1 + f)`.
    Waves {
        /// Their number.
        count: usize,
    },
}

/// The values of [`Embedding::Waves`]. Its tensor has a row of frequencies, one of phases, and one
/// of shares for each mixture.
pub const MIXTURES: usize = 4;

impl Embedding {
    /// The number of values that it gives.
    pub fn outputs(self) -> usize {
        match self {
            Self::Categories { width, .. } => width,
            Self::Periodic { frequencies, .. } => frequencies.saturating_mul(2),
            Self::Waves { .. } => MIXTURES,
        }
    }

    pub(super) fn validate(self) -> Result<()> {
        if self.outputs() == 0 {
            return Err(Error::empty("an embedding", "value"));
        }
        match self {
            Self::Categories { count, .. } => check_categories(count)?,
            Self::Waves { count: 0 } => return Err(Error::empty("an embedding", "wave")),
            Self::Waves { .. } => {}
            Self::Periodic { deviation, .. } => {
                let in_f32 = f64::from(deviation as f32);
                Allowed::Positive.check("the deviation of the frequencies", in_f32)?;
            }
        }
        Ok(())
    }
}

pub fn check_categories(count: usize) -> Result<()> {
    let fits = (1..=MAX_CATEGORIES).contains(&count);
    Ok(require(
        fits,
        "the number of categories",
        "from 1 to 16777216",
        count as f64,
    )?)
}

/// The row of a table of `count` rows that `code` picks, if it is a code of that table.
#[inline(always)]
pub fn row_of_code(code: f64, count: usize) -> Option<usize> {
    let row = code as u32;
    (f64::from(row) == code && (row as usize) < count).then_some(row as usize)
}

/// An embedding in its place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EmbeddedColumn {
    pub column: usize,
    pub embedding: Embedding,
    /// The first of its values among the stage's outputs.
    pub first_output: usize,
    /// The index of its first parameter.
    pub start: usize,
}

/// A run of columns that pass through the input stage unchanged.
pub struct PlainColumns {
    pub first_column: usize,
    pub first_output: usize,
    pub count: usize,
}

/// Those before each of the `embedded` columns, and those after the last. Some runs may be empty.
pub fn plain_columns(
    embedded: &[EmbeddedColumn],
    inputs: usize,
) -> impl Iterator<Item = PlainColumns> {
    (0..=embedded.len()).map(move |index| {
        let before = embedded[..index].last();
        let first_column = before.map_or(0, |it| it.column + 1);
        PlainColumns {
            first_column,
            first_output: before.map_or(0, |it| it.first_output + it.embedding.outputs()),
            count: embedded.get(index).map_or(inputs, |next| next.column) - first_column,
        }
    })
}
