//! The vector code. It is all inlined into the phases of `walk`, which enable the instruction set.

pub mod activation;
pub mod dropout;
pub mod gather;
pub mod gradient;
pub mod layer;
pub mod long_rows;
pub mod loss;
mod math;
pub mod registers;
