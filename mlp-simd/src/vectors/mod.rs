//! The CPU as the kernels see it: one vector type, and the instruction set that runs it.

mod cross_lane;
mod dispatch;
mod finite;
mod instruction_set;
pub mod math;
mod outer;
mod pair;
pub mod scan;
mod vector;

pub use cross_lane::{MAX_LANES, finish_sums, fold_four, transpose};
pub use dispatch::{apart, cpu};
pub use fearless_simd;
pub use finite::{FiniteProbe, NotFinite};
pub use instruction_set::{InstructionSet, level};
pub use outer::add_outer;
pub use pair::Four;
pub use vector::{Cpu, Lanewise, Vector, Vectorized};
