//! From a table's columns to a matrix of numbers.
//!
//! [`fit`] gives each column a [`treatment`], which says what its features are. [`encode`] applies
//! that to a table or a row.

mod calendar;
mod encode;
mod fit;
mod fitted;
mod identifier;
mod lookup;
mod note;
mod stored;
mod treatment;

pub use calendar::Cycle;
pub use fit::{EncoderBuilder, MAX_CATEGORIES};
pub use fitted::{Encoder, Feature, MAX_FEATURES};
pub use note::ColumnNote;
pub use treatment::Treatment;
