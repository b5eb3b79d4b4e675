//! The encoder, and what it says about its features.

use super::lookup::Lookup;
use super::note::ColumnNote;
use crate::reader::{Expected, Reader};
use std::fmt;

/// The most columns that the encoded matrix may have.
pub const MAX_FEATURES: usize = 20_000;

/// A fitted way from named columns to features. It is plain data, which threads can share.
///
/// ```
/// use mlp_data::{Encoder, Table, ndarray::array};
///
/// let table = Table::<f32>::parse(&b"size,colour,price\n1,red,5\n,blue,7\n3,red,9"[..])?;
/// let encoder = Encoder::builder().drop("price").fit(&table)?;
/// assert_eq!(encoder.feature_names(), ["size", "size is missing", "colour=blue", "colour=red"]);
/// assert_eq!(encoder.encode(&table)?.row(1), array![2.0, 1.0, 1.0, 0.0]);
/// let row = encoder.encode_row::<f32>([("colour", "green"), ("size", "2")])?;
/// assert_eq!(row, array![[2.0, 0.0, 0.0, 0.0]]);
/// # Ok::<(), mlp_data::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Encoder {
    columns: Vec<ColumnNote>,
    /// One for each column.
    lookups: Vec<Lookup>,
}

/// A column of the encoded matrix.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Feature {
    /// Such as `age`, `island=Dream` or `day: Monday`.
    pub name: String,
    /// The one that it comes from, as an index into [`Encoder::columns`].
    pub column: usize,
    /// If it holds codes, their number: the count for an embedding.
    pub codes: Option<usize>,
}

/// A column that has features.
pub struct Input<'a> {
    pub position: usize,
    pub note: &'a ColumnNote,
    pub lookup: &'a Lookup,
}

impl Encoder {
    /// The error is a message.
    pub(super) fn new(columns: Vec<ColumnNote>) -> Result<Self, String> {
        let lookups = columns.iter().map(Lookup::new).collect();
        let encoder = Self { columns, lookups };
        match encoder.features() {
            0 => Err(format!("no column is left as an input:\n{encoder}")),
            1..=MAX_FEATURES => Ok(encoder),
            count => Err(format!(
                "the columns give {count} features, and the limit is {MAX_FEATURES}; drop some, or use codes"
            )),
        }
    }

    /// What became of each column. `Display` prints the same.
    pub fn columns(&self) -> &[ColumnNote] {
        &self.columns
    }

    /// The number of columns that it makes.
    pub fn features(&self) -> usize {
        self.columns.iter().map(|note| note.treatment.width()).sum()
    }

    /// Their names.
    pub fn feature_names(&self) -> Vec<String> {
        self.feature_list()
            .into_iter()
            .map(|feature| feature.name)
            .collect()
    }

    /// What each of them is.
    pub fn feature_list(&self) -> Vec<Feature> {
        let mut features = Vec::new();
        for (
            column,
            ColumnNote {
                name, treatment, ..
            },
        ) in self.columns.iter().enumerate()
        {
            let codes = treatment.codes();
            let names = treatment.feature_names(name).into_iter();
            features.extend(names.map(|name| Feature {
                name,
                column,
                codes,
            }));
        }
        features
    }

    /// A reader for tables to encode. It knows their header by the columns that are needed, and
    /// keeps a row whose cells are all empty, unless only such rows follow.
    pub fn reader(&self) -> Reader {
        let mut reader = Reader::new();
        reader.expected = Expected::Inputs(self.inputs().map(|it| it.note.name.clone()).collect());
        reader
    }

    pub(super) fn inputs(&self) -> impl Iterator<Item = Input<'_>> {
        let columns = self.columns.iter().zip(&self.lookups).enumerate();
        let all = columns.map(|(position, (note, lookup))| Input {
            position,
            note,
            lookup,
        });
        all.filter(|input| input.note.treatment.width() > 0)
    }
}

impl PartialEq for Encoder {
    fn eq(&self, other: &Self) -> bool {
        self.columns == other.columns
    }
}

/// A line for each column.
impl fmt::Display for Encoder {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = Vec::from_iter(self.columns.iter().map(|note| format!("  {note}")));
        out.write_str(&lines.join("\n"))
    }
}
