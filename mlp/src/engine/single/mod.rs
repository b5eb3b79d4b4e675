//! One sample at a time, on weights that were repacked for it.
//!
//! Outputs lie across the lanes. Each line of them has a *panel*: a line of biases, and a line of weights for each
//! input. So the forward product needs no sum across lanes, and no line straddles two of the cache's.

mod descend;
mod packing;
mod predict;

pub use descend::{descend_one, suits};
pub use packing::{pack, unpack};
pub use predict::{Packed, predict_one};
