//! From a table's columns to a matrix of numbers.

use crate::table::cell::{self, Notation};
use crate::table::column::{Column, MAX_CATEGORIES, Nature, in_use};
use crate::{Error, Float, Result, Table, memory};
use ndarray::{Array2, ArrayViewMut2, Axis};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap};
use std::fmt;

/// The most columns that the encoded matrix may have.
pub const MAX_FEATURES: usize = 20_000;
/// The most cells that it may have: 8 GiB of `f32`.
const MAX_CELLS: u64 = 1 << 31;

/// What becomes of a column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Treatment {
    /// One feature, and a second that marks missing cells if there were any.
    Number {
        /// What a missing cell becomes: the median.
        fill: f64,
        /// The point or comma that parted thousands, if any did. Later cells are not read against
        /// it.
        thousands: Option<char>,
        /// The cells that were missing.
        missing: usize,
    },
    /// A feature for each category, and one for missing cells if there were any. An unseen category
    /// is all zeros.
    Category {
        /// The categories, sorted.
        names: Vec<String>,
        /// The cells that were missing.
        missing: usize,
    },
    /// Left out, as asked.
    Dropped,
    /// Left out: all rows are alike.
    Constant,
    /// Left out: dates, or nearly each row has another text, or the numbers only count the rows.
    Identifier,
}

impl Treatment {
    /// The number of features.
    pub fn width(&self) -> usize {
        match self {
            Self::Number { missing, .. } => 1 + usize::from(*missing > 0),
            Self::Category { names, missing } => names.len() + usize::from(*missing > 0),
            _ => 0,
        }
    }

    /// Writes a number, which is NaN if it is missing.
    fn put_number<F: Float>(&self, value: F, mut features: ndarray::ArrayViewMut1<'_, F>) {
        features[0] = value;
        if let (Self::Number { fill, .. }, true) = (self, value.is_nan()) {
            features.fill(F::one());
            features[0] = F::of(*fill);
        }
    }

    /// The feature of a category, or of a missing cell.
    fn slot(&self, category: Option<&str>) -> Option<usize> {
        let Self::Category { names, missing } = self else {
            return None;
        };
        match category {
            Some(category) => names
                .binary_search_by(|name| name.as_str().cmp(category))
                .ok()
                .or_else(|| {
                    let key = cell::key(category);
                    names.iter().position(|name| cell::key(name) == key)
                }),
            None => (*missing > 0).then_some(names.len()),
        }
    }
}

/// A column, and what becomes of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ColumnNote {
    /// Its name.
    pub name: String,
    /// Its treatment.
    pub treatment: Treatment,
}

impl fmt::Display for ColumnNote {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: ", self.name)?;
        match &self.treatment {
            Treatment::Number { missing: 0, .. } => write!(out, "number"),
            Treatment::Number { fill, missing, .. } => {
                write!(
                    out,
                    "number; {missing} missing, filled with {}",
                    *fill as f32
                )
            }
            Treatment::Category { names, missing } => {
                let shown = names[..names.len().min(5)].join(", ");
                let more = if names.len() > 5 { ", …" } else { "" };
                write!(out, "{} categories ({shown:.80}{more})", names.len())?;
                if *missing > 0 {
                    write!(out, "; {missing} missing")
                } else {
                    Ok(())
                }
            }
            Treatment::Dropped => write!(out, "not an input"),
            Treatment::Constant => write!(out, "left out, because it is constant"),
            Treatment::Identifier => write!(out, "left out, as an identifier, a date or free text"),
        }
    }
}

/// Choices about columns, before an [`Encoder`] is fitted.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct EncoderBuilder {
    choices: Vec<(String, Option<Nature>)>,
}

impl EncoderBuilder {
    /// Leaves a column out, such as the target.
    pub fn drop(self, column: &str) -> Self {
        self.choose(column, None)
    }

    /// Treats a column as categories, also if they look like numbers or identifiers.
    pub fn categorical(self, column: &str) -> Self {
        self.choose(column, Some(Nature::Categories))
    }

    /// Treats a column as numbers, also if they look like identifiers.
    pub fn numeric(self, column: &str) -> Self {
        self.choose(column, Some(Nature::Numbers))
    }

    fn choose(mut self, column: &str, nature: Option<Nature>) -> Self {
        self.choices.push((column.trim().into(), nature));
        self
    }

    /// Learns each column's treatment.
    ///
    /// # Errors
    /// A chosen column is not there; a column of numbers has a bad cell; no column is left; or the
    /// table is past [`MAX_CATEGORIES`] or [`MAX_FEATURES`].
    pub fn fit<F: Float>(&self, table: &Table<F>) -> Result<Encoder> {
        let choices = self
            .choices
            .iter()
            .map(|(name, nature)| Ok((&table.column(name)?.name, *nature)));
        let choices: HashMap<&String, Option<Nature>> = choices.collect::<Result<_>>()?;
        if table.rows() == 0 {
            return Err(Error::Table("the table has no rows".into()));
        }
        let choice = |column: &Column<F>| choices.get(&column.name).copied();
        // A lone column that counts up is an input, as in y = f(x).
        let has_company = table
            .columns
            .iter()
            .filter(|column| choice(column) != Some(None))
            .count()
            > 1;
        let note = |(position, column): (usize, &Column<F>)| {
            let treatment = match choice(column).unwrap_or_else(|| Some(column.nature())) {
                None => Treatment::Dropped,
                Some(Nature::Unique) => Treatment::Identifier,
                Some(Nature::Categories) => fit_categories(column)?,
                Some(Nature::Numbers) => {
                    let values = column.numbers(None)?;
                    // pandas leaves its index without a name.
                    let name = if table.has_header() && column.name == "column1" {
                        "index"
                    } else {
                        &column.name
                    };
                    let only_counts = choice(column).is_none()
                        && has_company
                        && is_identifier(name, position, &values);
                    if only_counts {
                        Treatment::Identifier
                    } else {
                        fit_numbers(column, &values)?
                    }
                }
            };
            Ok(ColumnNote {
                name: column.name.clone(),
                treatment,
            })
        };
        let encoder = Encoder::try_from(
            table
                .columns
                .iter()
                .enumerate()
                .map(note)
                .collect::<Result<Vec<_>>>()?,
        );
        encoder.map_err(Error::Table)
    }
}

/// Whole numbers that are nearly all different under a name such as `user_id`, or a first column
/// that counts the rows.
fn is_identifier<F: Float>(name: &str, position: usize, values: &[F]) -> bool {
    if values.len() < 5 || !values.iter().all(|value| value.fract().is_zero()) {
        return false;
    }
    let lower = name.to_lowercase();
    let says_so = ["id", "index", "row", "no", "#", "key", "unnamed: 0"].contains(&&*lower)
        || ["_id", " id", "-id", ".id"]
            .iter()
            .any(|end| lower.ends_with(end))
        || name.ends_with("Id")
        || name.ends_with("ID") && name != name.to_uppercase();
    let counts = position == 0
        && values[0].abs() <= F::one()
        && values.windows(2).all(|pair| pair[1] > pair[0]);
    // Past 2²⁴, different identifiers round to the same `f32`.
    let are_different = || {
        let some = &values[..values.len().min(10_000)];
        2 * BTreeSet::from_iter(some.iter().map(|value| value.widen().to_bits())).len() > some.len()
            || values[0].widen() > 1e7
    };
    counts && values[values.len() - 1].widen() < 1.5 * values.len() as f64
        || says_so && are_different()
}

fn fit_numbers<F: Float>(column: &Column<F>, values: &[F]) -> Result<Treatment> {
    let mut present: Vec<f64> = values
        .iter()
        .map(|value| value.widen())
        .filter(|value| !value.is_nan())
        .collect();
    let missing = values.len() - present.len();
    let middle = present.len() / 2;
    let all_alike = present.iter().all(|value| *value == present[0]);
    if all_alike && column.different_numbers().is_some_and(|count| count > 1) {
        let cause =
            "has numbers that differ only past the 7 digits of f32; subtract a base from them, or drop it"
                .into();
        return Err(Error::Column {
            column: column.name.clone(),
            cause,
        });
    }
    if present.is_empty() || missing == 0 && all_alike {
        return Ok(Treatment::Constant);
    }
    Ok(Treatment::Number {
        fill: *present.select_nth_unstable_by(middle, f64::total_cmp).1,
        thousands: column.thousands,
        missing,
    })
}

fn fit_categories<F: Float>(column: &Column<F>) -> Result<Treatment> {
    let (texts, codes) = column.categories()?;
    let names = in_use(&texts, codes);
    if names.len() > MAX_CATEGORIES {
        return Err(column.too_many_categories());
    }
    let treatment = Treatment::Category {
        names,
        missing: codes
            .iter()
            .filter(|&&code| code as usize >= texts.len())
            .count(),
    };
    Ok(if treatment.width() < 2 {
        Treatment::Constant
    } else {
        treatment
    })
}

/// A fitted way from named columns to features. It is plain data, which threads can share.
///
/// ```
/// use mlp_data::{Encoder, Table, ndarray::array};
///
/// let table = Table::<f32>::parse(&b"size,colour,price\n1,red,5\n,blue,7\n3,red,9"[..])?;
/// let encoder = Encoder::builder().drop("price").fit(&table)?;
/// assert_eq!(encoder.encode(&table)?.row(1), array![3.0, 1.0, 1.0, 0.0]);
/// let row = encoder.encode_row::<f32>([("colour", "green"), ("size", "2")])?;
/// assert_eq!(row, array![[2.0, 0.0, 0.0, 0.0]]);
/// # Ok::<(), mlp_data::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<ColumnNote>", into = "Vec<ColumnNote>")]
pub struct Encoder {
    columns: Vec<ColumnNote>,
}

impl TryFrom<Vec<ColumnNote>> for Encoder {
    type Error = String;

    fn try_from(columns: Vec<ColumnNote>) -> Result<Self, String> {
        let is_sorted = |note: &ColumnNote| match &note.treatment {
            Treatment::Category { names, .. } => names.is_sorted_by(|a, b| a < b),
            _ => true,
        };
        if let Some(note) = columns.iter().find(|note| !is_sorted(note)) {
            return Err(format!("the categories of {:?} are not sorted", note.name));
        }
        let encoder = Self { columns };
        match encoder.features() {
            0 => Err(format!("no column is left as an input:\n{encoder}")),
            1..=MAX_FEATURES => Ok(encoder),
            count => Err(format!(
                "the columns give {count} features, and the limit is {MAX_FEATURES}; drop those with many categories"
            )),
        }
    }
}

impl From<Encoder> for Vec<ColumnNote> {
    fn from(encoder: Encoder) -> Self {
        encoder.columns
    }
}

impl Encoder {
    /// Choices to make before fitting. At least, drop the target.
    pub fn builder() -> EncoderBuilder {
        EncoderBuilder::default()
    }

    /// What became of each column. `Display` prints the same.
    pub fn columns(&self) -> &[ColumnNote] {
        &self.columns
    }

    /// The number of columns that it makes.
    pub fn features(&self) -> usize {
        self.columns.iter().map(|note| note.treatment.width()).sum()
    }

    /// A row of features for each row. The table's columns may be in any order, and others are
    /// ignored.
    ///
    /// # Errors
    /// A column is missing, a column of numbers has a bad cell, or the result would have over 2³¹
    /// cells or not fit the memory.
    pub fn encode<F: Float>(&self, table: &Table<F>) -> Result<Array2<F>> {
        self.fill(
            table.rows(),
            |ColumnNote { name, treatment }, mut features| {
                let column = table.column(name)?;
                let rows = features.rows_mut().into_iter();
                if let Treatment::Number { thousands, .. } = *treatment {
                    rows.zip(column.numbers(thousands)?.iter())
                        .for_each(|(row, &value)| treatment.put_number(value, row));
                    return Ok(());
                }
                let (texts, codes) = column.categories()?;
                let slots: Vec<Option<usize>> = texts
                    .iter()
                    .map(|text| treatment.slot(Some(text)))
                    .collect();
                for (mut row, &code) in rows.zip(codes) {
                    slots
                        .get(code as usize)
                        .copied()
                        .unwrap_or(treatment.slot(None))
                        .inspect(|&slot| row[slot] = F::one());
                }
                Ok(())
            },
        )
    }

    /// The categories in a table that were not there when the encoder was fitted, each after its
    /// column's name.
    ///
    /// # Errors
    /// A column is missing.
    pub fn unseen<F: Float>(&self, table: &Table<F>) -> Result<Vec<(String, String)>> {
        let mut unseen = BTreeSet::new();
        for note in self
            .columns
            .iter()
            .filter(|note| matches!(note.treatment, Treatment::Category { .. }))
        {
            let (texts, codes) = table.column(&note.name)?.categories()?;
            let new = in_use(&texts, codes)
                .into_iter()
                .filter(|text| note.treatment.slot(Some(text)).is_none());
            unseen.extend(new.map(|text| (note.name.clone(), text)));
        }
        Ok(unseen.into_iter().collect())
    }

    /// One row of features from named fields, in any order. Others are ignored, and an empty value
    /// is missing.
    ///
    /// # Errors
    /// A column has no field, or a number is bad.
    pub fn encode_row<F: Float>(
        &self,
        fields: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Array2<F>> {
        let fields: Vec<_> = fields.into_iter().collect();
        self.fill(1, |ColumnNote { name, treatment }, mut features| {
            let missing =
                || Error::missing_column(name, fields.iter().map(|field| field.0.as_ref()));
            let field = cell::find_by_name(&fields, name, |field| field.0.as_ref().trim())
                .ok_or_else(missing)?;
            let text = Some(field.1.as_ref().trim()).filter(|text| !cell::is_missing(text));
            if let Treatment::Number { thousands, .. } = *treatment {
                let value = text.map_or(Ok(F::nan()), |text| {
                    Notation::Likely('.').beside(thousands).read(text)
                });
                let bad = |cause| Error::Column {
                    column: name.clone(),
                    cause: format!("has {:?}, which {cause}", text.unwrap_or_default()),
                };
                treatment.put_number(value.map_err(bad)?, features.row_mut(0));
            } else if let Some(slot) = treatment.slot(text) {
                features[(0, slot)] = F::one();
            }
            Ok(())
        })
    }

    /// Calls `fill` for each column that is an input, with its features, which start as zeros.
    fn fill<F: Float>(
        &self,
        rows: usize,
        mut fill: impl FnMut(&ColumnNote, ArrayViewMut2<'_, F>) -> Result<()>,
    ) -> Result<Array2<F>> {
        if (rows as u64).saturating_mul(self.features() as u64) > MAX_CELLS {
            return Err(Error::Table(format!(
                "{rows} rows of {} features are over the limit of {MAX_CELLS} cells",
                self.features()
            )));
        }
        let cells = memory::zeros("the encoded table", rows.saturating_mul(self.features()))?;
        let mut matrix =
            Array2::from_shape_vec((rows, self.features()), cells).expect("it has this shape");
        let mut start = 0;
        for note in self
            .columns
            .iter()
            .filter(|note| note.treatment.width() > 0)
        {
            fill(
                note,
                matrix.slice_axis_mut(Axis(1), (start..start + note.treatment.width()).into()),
            )?;
            start += note.treatment.width();
        }
        Ok(matrix)
    }

    /// As JSON, for a model's entries.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("it is plain data")
    }

    /// Reads what [`to_json`](Self::to_json) wrote.
    ///
    /// # Errors
    /// The text is not such an encoder.
    pub fn from_json(json: &str) -> Result<Self> {
        serde_json::from_str(json).map_err(|cause| Error::Encoder(cause.to_string()))
    }
}

/// A line for each column.
impl fmt::Display for Encoder {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{}",
            self.columns
                .iter()
                .map(|note| format!("  {note}"))
                .collect::<Vec<_>>()
                .join("\n")
        )
    }
}
