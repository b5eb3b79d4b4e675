//! The network as plain data: how it is made, looked into, and asked.

mod builder;
mod display;
mod evaluate;
mod group;
mod init;
mod outline;
mod parameters;
mod predict;
mod predictor;
mod surgery;

pub use builder::Builder;
pub use group::Group;
pub use init::Init;
#[cfg(feature = "bytes")]
pub use outline::Outline;
pub use parameters::{Layer, LayerMut, Network};
pub use predict::Scratch;
pub use predictor::Predictor;
