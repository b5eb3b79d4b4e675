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
pub use encoder::{ColumnNote, Encoder, EncoderBuilder, MAX_CATEGORIES, MAX_FEATURES, Treatment};
pub use error::{Error, Result};
pub use generator::{Gate, Generator, Pattern};
pub use ndarray;
pub use split::Split;
pub use table::{CsvFormat, MAX_COLUMNS, Table, Task};

/// `f32` or `f64`. The trait is sealed.
pub trait Float: num_traits::Float + Default + sealed::Sealed + Send + Sync + 'static {}

impl Float for f32 {}
impl Float for f64 {}

mod sealed {
    pub trait Sealed: bytemuck::Zeroable {
        /// The nearest value.
        fn nearest(value: f64) -> Self;
        fn widened(self) -> f64;
    }

    impl Sealed for f32 {
        fn nearest(value: f64) -> Self {
            value as f32
        }
        fn widened(self) -> f64 {
            self.into()
        }
    }

    impl Sealed for f64 {
        fn nearest(value: f64) -> Self {
            value
        }
        fn widened(self) -> f64 {
            self
        }
    }
}
