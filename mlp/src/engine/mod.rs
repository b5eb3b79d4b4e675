//! The road that data takes. Rows are gathered into a tile, go forward through the layers, meet the loss, and
//! come back as a flat gradient.
//!
//! - [`plan`] says where each number lies in a tile.
//! - [`kernels`] do one job each on a tile, written once over the vector type.
//! - [`walk`] takes one tile through the layers. [`phases`] compiles it for any tile, and [`short`] for a small one.
//! - [`batch`] cuts a batch into micro_tiles, and shares them among threads.
//! - [`single`] is the short cut for one sample, with repacked weights.
//!
//! Callers have checked all shapes. Every sum has an order that the shapes alone decide.

/// An array of `$count` values, like `array::from_fn` but certain to be inlined.
macro_rules! array_of {
    ($count:expr, |$index:ident| $value:expr) => {{
        let $index = 0;
        let mut values = [$value; $count];
        #[allow(clippy::reversed_empty_ranges, reason = "the count may be 1")]
        for $index in 1..$count {
            values[$index] = $value;
        }
        values
    }};
}

pub mod batch;
mod kernels;
mod phases;
pub mod plan;
mod short;
pub mod single;
mod span;
mod tile;
mod walk;

pub use kernels::{dropout::Dropout, loss::one_loss};
pub use walk::Pass;
pub use {batch::Results, batch::Workspace, plan::Plan, single::Packed};
