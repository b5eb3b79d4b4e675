//! The CPU as the kernels see it: one vector type, and the instruction set that runs it.

mod dispatch;
mod instruction_set;
pub mod math;
mod pair;
pub mod scan;
mod vector;

pub use dispatch::cpu;
pub use fearless_simd;
pub use instruction_set::{InstructionSet, level};
pub use pair::Four;
pub use vector::{Cpu, Lanewise, Vector, Vectorized};
