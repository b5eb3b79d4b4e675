//! Named columns of equal length.

mod columns;
mod target;

pub(crate) use columns::Source;
pub use columns::{MAX_COLUMNS, Table};
pub use target::{MAX_CLASSES, Task};
