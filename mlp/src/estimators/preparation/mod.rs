//! From the user's inputs to the features that the networks take. `docs/formulas.md` states the
//! rules.

mod categories;
mod curve;
mod features;
mod scaler;

pub use features::{Preparation, TrainingSet};
pub use scaler::REACH;
pub use scaler::{Role, Scaler};
#[cfg(any(feature = "serde", feature = "onnx"))]
pub use {categories::CategoryTable, curve::Curve};
