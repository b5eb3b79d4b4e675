//! The solvers' linear algebra. The order of each sum follows from the sizes alone, so every CPU and
//! any number of threads give the same bits.

mod cholesky;
mod row_batch;
mod symmetric;
mod update;
mod vectors;

pub use cholesky::Cholesky;
pub use mlp_simd::scan::add_scaled;
pub use row_batch::{RowBatch, Sign};
pub use symmetric::Symmetric;
pub use update::{Outer, Update};
pub use vectors::{dot, largest, zeros};
