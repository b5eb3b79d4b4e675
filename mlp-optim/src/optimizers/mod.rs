//! The built-in optimizers. Each is a list of settings in a [`shared::Core`], and a [`rule::Rule`]
//! for one parameter.

mod adaptive;
mod descent;
mod pass;
mod powers;
mod rule;
mod shared;
mod sweep;

pub use adaptive::{Adam, AdamW, RmsProp, Rprop};
pub use descent::{Momentum, Nesterov, Sgd};
