//! From a CSV file, as people save it, to a table.
//!
//! Bytes become text in [`chunks`], text becomes [`rows`] under a [`layout`] that is told from the
//! start of the file, and rows become typed columns in [`assembly`].

mod assembly;
mod chunks;
mod format;
mod header;
mod layout;
mod options;
mod quotes;
mod reading;
mod rows;
mod totals;

pub use chunks::Chunks;
pub use format::CsvFormat;
pub(crate) use options::Expected;
pub use options::Reader;
