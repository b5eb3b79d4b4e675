//! Whole batches. Each follows its [`route`](super::route), is cut into tiles so that memory does
//! not grow with the rows, and is shared among threads.

pub mod descent;
pub mod gradient;
pub mod kept;
pub mod prediction;
pub mod single;
