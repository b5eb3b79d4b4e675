//! Models and checkpoints on their way in and out. `docs/file-format.md` specifies the files.

#[cfg(feature = "bytes")]
mod checkpoint;
#[cfg(feature = "bytes")]
mod container;
#[cfg(feature = "files")]
mod disk;
#[cfg(feature = "bytes")]
mod dtype;
#[cfg(feature = "serde")]
mod estimator_parts;
#[cfg(feature = "bytes")]
mod models;
#[cfg(feature = "bytes")]
mod network_tensors;
#[cfg(feature = "onnx")]
mod onnx;
#[cfg(feature = "serde")]
mod schema;
mod source;
#[cfg(feature = "bytes")]
mod state_dict;
#[cfg(feature = "bytes")]
mod tensors;
#[cfg(feature = "serde")]
mod with_serde;

#[cfg(feature = "tables")]
pub(crate) use disk::write as write_file;
#[cfg(feature = "bytes")]
pub use {models::Model, state_dict::StateDict};
