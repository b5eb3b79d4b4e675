//! The engine: a network's arithmetic, on vectors and threads.
//!
//! **What** it computes is stated in plain loops by the
//! [specification](../../tests/kernels/specification.rs), and the tests hold every path to that.
//! Read it first. This module is about **how**.
//!
//! A batch is cut into tiles. A tile's rows are gathered, go forward through the layers, meet the
//! loss, come back, and are summed into a flat gradient. Every sum has an order that the shapes
//! alone decide.
//!
//! | module | job |
//! | --- | --- |
//! | [`entry`] | the one door |
//! | [`jets`] | derivatives for the inputs, on the same kernels |
//! | [`batch`], [`halves`] | cuts a batch into tiles, and shares them among threads |
//! | [`route`] | every choice of path, in one table |
//! | [`shortcuts`] | quicker ways for special cases; skip them at first |
//! | [`pass`] | takes one tile through the stages: **start here** |
//! | [`frozen`] | what a pass may leave out |
//! | [`kernels`] | one job each on a tile, written once over the vector type |
//! | [`workspace`], [`tile`], [`plan`], [`cost`], [`layout`], [`span`] | the memory, and where each number lies in it |
//!
//! Each uses only those below it.
//!
//! # Glossary
//!
//! | word | meaning |
//! | --- | --- |
//! | vector, lane | 64 bytes in registers, on every CPU: 16 lanes of `f32`, or 8 of `f64` |
//! | line | a vector's worth of memory |
//! | sample, row | one row of the user's data |
//! | stage | an operation, such as a dense layer or a norm, and the activation after it |
//! | neuron, feature | one output of a layer; one column of any layer's values, the inputs included |
//! | value, slope, delta | a neuron's output; its activation's derivative; the loss's derivative for it. For softmax, the slot of slopes holds a copy of the values. |
//! | block | all that one vector's worth of samples needs, in all layers |
//! | slot | a run of lines in a block, such as one layer's values |
//! | tile | a run of blocks, whose gradient is summed in one go |
//! | group | the part of a tile, 64 rows, that goes through all layers while it is in the cache |
//! | micro-tile | the sums of a matrix product that stay in registers, such as 6 × 4 vectors |
//! | strip, band | a column of micro-tiles; a run of a large product's rows that stays in the cache |
//! | panel | the weights of one vector's worth of neurons, repacked for one sample at a time |
//! | fused | applied by a product as it stores its sums |
//!
//! # A tile
//!
//! For a 2-3-1 network and 40 rows in `f32`, with samples across the lanes. Each `[ ]` is one line.
//!
//! ```text
//!                       block 0          block 1          block 2
//!                       rows 0..16       rows 16..32      rows 32..40, then zeros
//! values  inputs   x₀   [            ]   [            ]   [      000000]
//!                  x₁   [            ]   [            ]   [      000000]
//!         layer 0  h₀   [            ]   [            ]   [            ]   ╮
//!                  h₁   [            ]   [            ]   [            ]   │ a slot
//!                  h₂   [            ]   [            ]   [            ]   ╯
//!         layer 1  y    [            ]   [            ]   [            ]
//! slopes and deltas     …  of all three, and transposed values where a gradient needs them
//! targets          t    [            ]   [            ]   [      000000]
//! losses                [            ]   [            ]   [            ]
//! ```
//!
//! Memory runs down each block, and then on to the next, so any run of blocks is one slice that a
//! thread can take. A product multiplies whole lines by single weights, so no width wastes a lane,
//! and weights need no packing.
//!
//! A batch narrower than a vector would waste most lanes. Then features lie across them instead: a
//! block is one sample, and a slot is that sample's values, padded with zeros to whole lines.
//!
//! # Past the end
//!
//! Rows of weights are not padded, but kernels move whole vectors. So they read and write past the
//! end of a layer, always within a slice, under this contract:
//!
//! | memory | a kernel may | that is harmless, because | see |
//! | --- | --- | --- | --- |
//! | parameters | read up to three rows and a vector past a layer's weights, since it takes rows in fours | what it reads is multiplied by zero, or masked | [`Plan::padded_len`] |
//! | a gradient | write up to a vector past a row's end | those lanes are zero. Added, they change nothing. Stored, they land on entries that are written later, or on the padding. Where a thread's share ends, it writes single values. | the same |
//! | a block | read up to 11 lines past a slot | their sums are masked | `layout::OVERRUN_LINES`, which derives the 11 |
//! | a slot, by samples | compute on lanes past the last row | they hold a row of zeros with a weight of zero, so their deltas are zero | `gather`, `loss_backward` |
//! | a slot, by features | compute on lanes past the last feature | values there are zero. Deltas there may be anything, and are never used. | `LaneLayout::pad` |
//! | the user's rows | read on into the next row, but not past the array | those lanes are masked | `Matrix::row_onwards` |
//! | the user's outputs | write on into the next row, but not past the array | that row is written later | `scatter` |
//! | panels | read up to a vector's worth of lines past one | their sums are masked | `panels::pack` |
//!
//! # Inlining
//!
//! All that touches a vector must be `#[inline(always)]` beneath a `vectorized!` or a `dispatch!`,
//! which enable the instruction set. A missed inline turns each instruction into a call.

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

mod batch;
mod cost;
mod entry;
mod frozen;
mod halves;
mod jets;
mod kernels;
mod layout;
mod pass;
mod plan;
mod route;
mod shortcuts;
mod span;
mod tile;
mod workspace;

pub use entry::*;
