//! What `train` and `predict` share.

use clap::{Args, ValueEnum};
use mlp_data::CsvFormat;
use std::borrow::Cow;

/// The entry of a model file that holds its column encoder.
pub const ENCODER: &str = "encoder";

/// Options for the rare file that is ambiguous.
#[derive(Args)]
pub struct FormatOptions {
    /// The decimal mark, for a file that leaves it open
    #[arg(long)]
    decimal: Option<Mark>,
    /// Whether the first row names the columns, for a file that leaves it open
    #[arg(long)]
    header: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Mark {
    Point,
    Comma,
}

impl FormatOptions {
    /// What was given.
    pub fn format(&self) -> CsvFormat {
        let format = self
            .header
            .into_iter()
            .fold(CsvFormat::default(), CsvFormat::header);
        self.decimal
            .map_or(format, |mark| format.decimal_comma(mark == Mark::Comma))
    }
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
///
/// ```
/// use mlp_examples::tables::as_text;
///
/// assert_eq!(["=1+1", "@SUM(A1)", "-2+3", "+cmd", "\t=1", " =1"].map(as_text), ["'=1+1", "'@SUM(A1)", "'-2+3", "'+cmd", "'\t=1", "' =1"]);
/// assert_eq!(["-1.5", "+2e3", "-0,5", "+", "-", "a=b"].map(as_text), ["-1.5", "+2e3", "-0,5", "+", "-", "a=b"]);
/// ```
pub fn as_text(cell: &str) -> Cow<'_, str> {
    let is_harmless = matches!(cell, "+" | "-")
        || cell
            .replacen(',', ".", 1)
            .parse::<f64>()
            .is_ok_and(f64::is_finite);
    let is_formula =
        cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.starts_with(['\t', '\r']);
    if is_formula && !is_harmless {
        format!("'{cell}").into()
    } else {
        cell.into()
    }
}
