#![cfg_attr(feature = "tables", doc = include_str!("../README.md"))]
#![cfg_attr(
    not(feature = "tables"),
    doc = "Data for small models, as `ndarray` matrices."
)]
#![forbid(unsafe_code)]

mod dataset;
mod error;
mod generator;
#[cfg(feature = "idx")]
pub mod idx;
mod memory;
mod split;

#[cfg(feature = "tables")]
mod cell;
#[cfg(feature = "tables")]
mod column;
#[cfg(feature = "tables")]
mod encoder;
#[cfg(feature = "tables")]
mod names;
#[cfg(feature = "tables")]
mod reader;
#[cfg(feature = "tables")]
mod table;

pub use dataset::Dataset;
pub use error::{Error, Result};
pub use generator::{Gate, Generator, Pattern};
pub use mlp_simd::Float;
pub use ndarray;
pub use split::Split;
#[cfg(feature = "tables")]
pub use {
    cell::date::DateOrder,
    column::{Column, Kind},
    encoder::{
        ColumnNote, Cycle, Encoder, EncoderBuilder, Feature, MAX_CATEGORIES, MAX_FEATURES,
        Treatment,
    },
    jiff,
    reader::{Chunks, CsvFormat, Reader},
    table::{MAX_CLASSES, MAX_COLUMNS, Table, Task},
};
