//! The vector code. Each public function enables the instruction set itself, and all beneath it is inlined.

pub mod activation;
pub mod dropout;
pub mod gather;
pub mod gradient;
pub mod layer;
pub mod loss;
mod math;
mod registers;
