//! Quicker ways for special cases, which all need a plain stack of dense layers.
//!
//! None is needed for a right result, and only [`route`](super::route) decides on one. To delete
//! one, remove its file, its line in that table, and the arm in [`batch`](super::batch) that the
//! compiler then points to. Each states what it gains; `docs/benchmarks.md` names the workloads and
//! the machine.

pub mod direct_descent;
pub mod long_rows;
pub mod panel_descent;
pub mod panel_prediction;
pub mod panels;
pub mod short_step;
