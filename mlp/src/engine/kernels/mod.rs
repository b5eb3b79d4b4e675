//! The vector code. It is inlined into its callers, which enable the instruction set.

pub mod activation;
pub mod dropout;
pub mod gather;
pub mod gradient;
pub mod layer;
pub mod long_rows;
pub mod loss;
pub mod micro_tile;
pub mod own_loss;
