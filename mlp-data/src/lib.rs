#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod dataset;
mod encoder;
mod error;
mod generator;
pub mod idx;
mod memory;
mod split;
mod table;

pub use dataset::Dataset;
pub use encoder::{ColumnNote, Encoder, EncoderBuilder, MAX_FEATURES, Treatment};
pub use error::{Error, Result};
pub use generator::{Gate, Generator, Pattern};
pub use mlp_simd::Float;
pub use ndarray;
pub use split::Split;
pub use table::column::MAX_CATEGORIES;
pub use table::{CsvFormat, MAX_COLUMNS, Table, Task};
