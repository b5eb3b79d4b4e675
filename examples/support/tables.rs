//! What `train` and `predict` share.

use clap::{Args, ValueEnum};
use mlp_data::{CsvFormat, DateOrder, Reader, Table};
use std::borrow::Cow;

/// Options for what a file leaves open.
#[derive(Args)]
pub struct FormatOptions {
    /// The decimal mark
    #[arg(long)]
    decimal: Option<Mark>,
    /// Whether the first row names the columns
    #[arg(long)]
    header: Option<bool>,
    /// What comes first in a date such as 01/02/03
    #[arg(long)]
    dates: Option<First>,
    /// The text's encoding, such as windows-1252, if it is neither UTF-8 nor UTF-16
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// A word that means missing, in place of NA, ? and the like; may be repeated
    #[arg(long, value_name = "WORD", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// Keep the rows that hold the totals of others
    #[arg(long)]
    keep_totals: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Mark {
    Point,
    Comma,
}

#[derive(Clone, Copy, ValueEnum)]
enum First {
    Day,
    Month,
    Year,
}

impl FormatOptions {
    /// Tells the reader what was given.
    pub fn tell(&self, mut reader: Reader) -> mlp_data::Result<Reader> {
        let mut format = CsvFormat::default();
        if let Some(header) = self.header {
            format = format.header(header);
        }
        if let Some(mark) = self.decimal {
            format = format.decimal_comma(mark == Mark::Comma);
        }
        if let Some(first) = self.dates {
            format = format.dates(match first {
                First::Day => DateOrder::DayFirst,
                First::Month => DateOrder::MonthFirst,
                First::Year => DateOrder::YearFirst,
            });
        }
        if let Some(name) = &self.encoding {
            format = format.encoding(name)?;
        }
        if !self.missing.is_empty() {
            reader = reader.missing(&self.missing);
        }
        if self.keep_totals {
            reader = reader.keep_totals();
        }
        Ok(reader.format(format))
    }
}

/// What the reader has left out as totals, if anything.
pub fn totals_note<F: mlp::Float>(table: &Table<F>) -> Option<String> {
    let lines = table.total_lines();
    let first = lines.first()?;
    Some(format!(
        "{} row(s), the first on line {first}, hold the totals of others and are left out; see --keep-totals",
        lines.len()
    ))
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
