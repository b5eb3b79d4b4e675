//! Networks that were trained in PyTorch, and the way back.
//!
//! [`selection`] finds the network's tensors in a file, [`order`] puts their modules in order, and
//! [`mapping`] gives each stage its modules. [`read`] and [`write`](mod@write) then copy the
//! numbers.

mod batch_norm;
mod mapping;
mod order;
mod read;
mod selection;
mod settings;
mod write;

pub use settings::StateDict;
