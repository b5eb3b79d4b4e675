#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod dataset;
mod error;
mod generator;
pub mod idx;
mod split;

pub use dataset::Dataset;
pub use error::{Error, Result};
pub use generator::{Gate, Generator, Pattern};
pub use ndarray;
pub use split::Split;

/// `f32` or `f64`. The trait is sealed.
pub trait Float: num_traits::Float + Default + sealed::Sealed + Send + Sync + 'static {}

impl Float for f32 {}
impl Float for f64 {}

mod sealed {
    pub trait Sealed {
        /// The nearest value.
        fn nearest(value: f64) -> Self;
    }

    impl Sealed for f32 {
        fn nearest(value: f64) -> Self {
            value as f32
        }
    }

    impl Sealed for f64 {
        fn nearest(value: f64) -> Self {
            value
        }
    }
}
