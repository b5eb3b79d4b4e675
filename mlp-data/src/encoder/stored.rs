//! An encoder through serde: a list of columns, each with a name and a treatment.
//!
//! Format 2 is one more kind of treatment, so format 1 also opens where serde has no names.

use super::fitted::Encoder;
use super::note::{ColumnNote, Memory};
use super::treatment::Treatment;
use crate::{Error, Result};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::borrow::Cow;

#[derive(Serialize, Deserialize)]
#[serde(rename = "ColumnNote", deny_unknown_fields)]
struct StoredColumn<'a> {
    name: Cow<'a, str>,
    treatment: Stored<'a>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Treatment", rename_all = "snake_case", deny_unknown_fields)]
enum Stored<'a> {
    Number {
        fill: f64,
        thousands: Option<char>,
        missing: usize,
    },
    Category {
        names: Vec<String>,
        missing: usize,
    },
    Dropped,
    Constant,
    Identifier,
    #[serde(rename = "format_2")]
    Format2 {
        features: Cow<'a, Treatment>,
        written: Cow<'a, Memory>,
    },
}

impl StoredColumn<'_> {
    fn into_note(self) -> ColumnNote {
        let mut memory = Memory::default();
        let treatment = match self.treatment {
            Stored::Number {
                fill,
                thousands,
                missing,
            } => Treatment::Number {
                fill,
                thousands,
                missing,
            },
            Stored::Category { names, missing } => Treatment::Category { names, missing },
            Stored::Dropped => Treatment::Dropped,
            Stored::Constant => Treatment::Constant,
            Stored::Identifier => Treatment::Identifier,
            Stored::Format2 { features, written } => {
                memory = written.into_owned();
                features.into_owned()
            }
        };
        ColumnNote {
            name: self.name.into(),
            treatment,
            memory,
        }
    }
}

impl Serialize for Encoder {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.columns().iter().map(|note| StoredColumn {
            name: Cow::Borrowed(&note.name),
            treatment: Stored::Format2 {
                features: Cow::Borrowed(&note.treatment),
                written: Cow::Borrowed(&note.memory),
            },
        }))
    }
}

impl<'de> Deserialize<'de> for Encoder {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let columns = Vec::<StoredColumn<'_>>::deserialize(deserializer)?;
        Self::new(columns.into_iter().map(StoredColumn::into_note).collect())
            .map_err(de::Error::custom)
    }
}

impl Encoder {
    /// As JSON, for a model's entries.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("it is plain data")
    }

    /// Reads what [`to_json`](Self::to_json) wrote, in this release or an earlier one.
    ///
    /// # Errors
    /// The text is not such an encoder.
    pub fn from_json(json: &str) -> Result<Self> {
        serde_json::from_str(json).map_err(|cause| Error::Encoder(cause.to_string()))
    }
}
