//! A table in, and a model out. This needs the feature `tables`.
//!
//! ```
//! use mlp::tables::{Table, TableModel};
//!
//! let rows = (0..60).map(|row| format!("{},{}\n", 20 + row, if row < 30 { "cold" } else { "warm" }));
//! let table: Table = Table::parse(format!("degrees,feel\n{}", String::from_iter(rows)).as_bytes())?;
//!
//! let model = TableModel::fit(&table, "feel")?;
//! println!("{}", model.report().expect("there are enough rows"));
//! let model = TableModel::from_bytes(&model.to_bytes()?)?;
//! assert_eq!(model.predict_row([("degrees", "75")])?.class(), Some("warm"));
//! # Ok::<(), mlp::Error>(())
//! ```

mod encoded;
mod estimator;
mod fit;
mod importance;
mod model;
mod report;
mod settings;

pub use encoded::Encoded;
pub use mlp_data::{self as data, Column, Reader, Table, Task};
pub use model::{Prediction, TableModel};
pub use report::{ClassScores, Importance, Report, Scores, ValueScores};
pub use settings::{HoldOut, TableFit};
