//! Small tables, and comparisons.

use mlp_data::ndarray::Array2;
use mlp_data::{Encoder, Reader, Result, Table};

pub fn table(text: &str) -> Table<f32> {
    Table::parse(text.as_bytes()).unwrap()
}

pub fn encoded(text: impl AsRef<[u8]>) -> Result<(Encoder, Array2<f32>)> {
    let table = Table::parse(text.as_ref())?;
    let encoder = Encoder::builder().fit(&table)?;
    encoder.encode(&table).map(|matrix| (encoder, matrix))
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T>, words: &str) {
    let message = result
        .err()
        .unwrap_or_else(|| panic!("expected an error with: {words}"))
        .to_string();
    assert!(message.contains(words), "\"{message}\" lacks \"{words}\"");
}

/// A table from a header and a function of the row.
pub fn generated(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    format!(
        "{header}\n{}",
        (0..rows).map(|index| row(index) + "\n").collect::<String>()
    )
}

/// A file of one column `x` with these cells, beside one that says nothing.
pub fn column_of(cells: &[impl AsRef<str>]) -> String {
    generated("x,other", cells.len(), |row| {
        format!("\"{}\",a", cells[row].as_ref())
    })
}

pub fn precise(text: &str) -> Table<f64> {
    Table::parse(text.as_bytes()).unwrap()
}

pub fn read(reader: Reader, text: &str) -> Result<Table<f64>> {
    reader.parse(text.as_bytes())
}

/// An encoder of all but `y`, after a trip through JSON.
pub fn fitted(text: &str) -> Encoder {
    let table = precise(text);
    let builder = if table.column("y").is_ok() {
        Encoder::builder().drop("y")
    } else {
        Encoder::builder()
    };
    Encoder::from_json(&builder.fit(&table).unwrap().to_json()).unwrap()
}

/// What `predict` would encode, row after row.
pub fn asked(encoder: &Encoder, text: &str) -> Result<Vec<f64>> {
    Ok(encoder
        .encode(&read(encoder.reader(), text)?)?
        .into_iter()
        .collect())
}

pub fn field(encoder: &Encoder, text: &str) -> Result<Vec<f64>> {
    Ok(encoder.encode_row([("x", text)])?.into_iter().collect())
}
