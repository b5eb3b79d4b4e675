//! Scores of predictions. Each takes what a network predicts, with one sample in each row, and then
//! the truth.
//!
//! ```
//! use mlp::metrics::{ConfusionMatrix, accuracy, classes};
//!
//! let probabilities = mlp::ndarray::array![[0.9, 0.1], [0.2, 0.8], [0.6, 0.4], [0.3, 0.7]];
//! assert_eq!(accuracy(&probabilities, &[0, 1, 1, 1])?, 0.75);
//! assert_eq!(classes(&probabilities)?, [0, 1, 0, 1]);
//! assert_eq!(ConfusionMatrix::new(&probabilities, &[0, 1, 1, 1])?.counts()[(1, 0)], 1);
//! # Ok::<(), mlp::Error>(())
//! ```
//!
//! # Errors
//! There is no row, the shapes differ, or a value is not finite or out of range.

mod accuracy;
mod calibration;
mod classification;
mod columns;
mod ranking;
mod regression;

pub use crate::data::LabelList;
pub use accuracy::{Kind, Predictions, accuracy};
pub use calibration::{Bin, calibration};
pub use classification::{ConfusionMatrix, classes, log_loss};
pub use ranking::{Threshold, average_precision, best_threshold, roc_auc, thresholds};
pub use regression::{mae, r2, rmse};
