//! `mlp` through its public API, in one program so that it is linked once.

extern crate alloc;

/// Runs each generic test for `f32` and for `f64`.
macro_rules! in_both_types {
    ($($test:ident),* $(,)?) => {
        mod single { $(#[test] fn $test() { super::$test::<f32>() })* }
        mod double { $(#[test] fn $test() { super::$test::<f64>() })* }
    };
}

mod accuracy;
mod allocation;
mod api;
mod average;
mod backprop;
mod bad_input;
mod checkpoints;
#[cfg(target_os = "linux")]
mod child;
mod derivatives;
mod dropout;
mod estimators;
mod files;
mod front_door;
mod groups;
mod levels;
mod limits;
mod losses;
mod metrics;
mod network;
#[cfg(feature = "onnx")]
mod onnx;
mod open_estimators;
mod problems;
mod pytorch;
mod pytorch_models;
mod ranking;
mod recipes;
mod reference;
mod scaling;
mod slices;
mod stages;
mod stored;
mod streams;
mod support;
mod surgery;
#[cfg(feature = "tables")]
mod tables;
mod training;
mod user_code;
