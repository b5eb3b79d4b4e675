//! From cells to typed columns.

mod cells;
mod inference;
mod style;
mod typed;

pub(crate) use cells::Cells;
pub(crate) use inference::FEW;
pub use inference::Kind;
pub(crate) use style::Style;
pub use typed::Column;
pub(crate) use typed::{BadCell, Categories};
