//! The vector code. It is inlined into its callers, which enable the instruction set.

pub mod activation;
pub mod dense;
pub mod dropout;
pub mod embedding;
pub mod formulas;
pub mod gather;
pub mod lane_layout;
pub mod loss;
pub mod micro_tile;
pub mod norm;
pub mod own_loss;
pub mod residual;
pub mod scatter;
pub mod transposition;
pub mod waves;
