//! A fitted model of a table: its predictions, and its file.

use super::estimator::Estimator;
use super::report::Report;
use crate::error::{Error, Result, bad_file};
use crate::estimators::{Classifier, Regressor};
use crate::float::Float;
use crate::formats::Model;
use crate::metrics;
use alloc::string::String;
use alloc::vec::Vec;
use mlp_data::{Encoder, Reader, Table};
use ndarray::Array2;
use std::path::Path;

/// The entry of the estimator that holds the encoder.
const ENCODER: &str = "encoder";

/// An encoder of columns, and a classifier or a regressor. Any number of threads can share it.
#[derive(Clone, Debug, PartialEq)]
pub struct TableModel {
    encoder: Encoder,
    estimator: Estimator,
    report: Option<Report>,
}

/// The answer for one row.
#[derive(Clone, Debug, PartialEq)]
pub enum Prediction<'a> {
    /// A regression's, in the target's own units.
    Value(f64),
    /// A classification's.
    Class {
        /// The most probable class.
        name: &'a str,
        /// One for each of [`TableModel::classes`].
        probabilities: Vec<f32>,
    },
}

impl<'a> Prediction<'a> {
    /// The value, if it is a regression's.
    pub fn value(&self) -> Option<f64> {
        match self {
            Self::Value(value) => Some(*value),
            Self::Class { .. } => None,
        }
    }

    /// The most probable class, if it is a classification's.
    pub fn class(&self) -> Option<&'a str> {
        match self {
            Self::Value(_) => None,
            Self::Class { name, .. } => Some(name),
        }
    }
}

impl TableModel {
    pub(super) fn new(encoder: Encoder, mut estimator: Estimator, report: Option<Report>) -> Self {
        estimator
            .ensemble_mut()
            .entries
            .insert(ENCODER.into(), encoder.to_json());
        Self {
            encoder,
            estimator,
            report,
        }
    }

    /// A prediction for each row. The table's columns may be in any order, and others are ignored.
    ///
    /// # Errors
    /// A column is missing, or has a bad cell.
    pub fn predict<F: Float>(&self, table: &Table<F>) -> Result<Vec<Prediction<'_>>> {
        self.answer(&self.encoder.encode_as(table)?)
    }

    /// The prediction for one row of named fields, in any order. An empty value is missing.
    ///
    /// # Errors
    /// A column has no field, or a number or a date is bad.
    pub fn predict_row(
        &self,
        fields: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Prediction<'_>> {
        Ok(self.answer(&self.encoder.encode_row(fields)?)?.remove(0))
    }

    fn answer(&self, inputs: &Array2<f32>) -> Result<Vec<Prediction<'_>>> {
        let outputs = self
            .estimator
            .outputs(inputs.view(), &self.estimator.ensemble().weights)?;
        match &self.estimator {
            Estimator::Regressor(_) if outputs.iter().any(|value| !value.is_finite()) => {
                Err(Error::Overflow { what: "an output" })
            }
            Estimator::Regressor(model) => Ok(outputs
                .iter()
                .map(|&value| Prediction::Value(model.origin + f64::from(value)))
                .collect()),
            Estimator::Classifier(model) => {
                let classes = metrics::classes(&outputs)?.into_iter().zip(outputs.rows());
                let class =
                    |(class, row): (usize, ndarray::ArrayView1<'_, f32>)| Prediction::Class {
                        name: &model.classes()[class],
                        probabilities: row.to_vec(),
                    };
                Ok(classes.map(class).collect())
            }
        }
    }

    /// How well it does on rows that it has not seen. `None` for a model from a file, and where the
    /// table had too few rows to hold any out.
    pub fn report(&self) -> Option<&Report> {
        self.report.as_ref()
    }

    /// A reader for the files that it is to predict, which knows their header by its columns.
    pub fn reader(&self) -> Reader {
        self.encoder.reader()
    }

    /// What became of each column. It gives the inputs of the classifier or the regressor.
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// The names of the classes, or `None` for a regression.
    pub fn classes(&self) -> Option<&[String]> {
        self.classifier().map(Classifier::classes)
    }

    /// The classifier within, if it is one: for derivatives, a predictor or ONNX.
    pub fn classifier(&self) -> Option<&Classifier<f32>> {
        match &self.estimator {
            Estimator::Classifier(model) => Some(model),
            Estimator::Regressor(_) => None,
        }
    }

    /// The regressor within, if it is one: for those, and for intervals.
    pub fn regressor(&self) -> Option<&Regressor<f32>> {
        match &self.estimator {
            Estimator::Regressor(model) => Some(model),
            Estimator::Classifier(_) => None,
        }
    }

    /// The contents of its file: that of the classifier or the regressor, with the entry `encoder`.
    ///
    /// # Errors
    /// The encoder is over 100 MB.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        match &self.estimator {
            Estimator::Classifier(model) => model.to_bytes(),
            Estimator::Regressor(model) => model.to_bytes(),
        }
    }

    /// Reads such a file, also one that the `train` example wrote in an earlier release.
    ///
    /// # Errors
    /// The bytes are damaged, or hold something else.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::try_from(Model::from_bytes(bytes)?)
    }

    /// Writes the file, atomically: if that fails, an earlier one stays whole.
    ///
    /// # Errors
    /// As [`to_bytes`](Self::to_bytes), or the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        crate::formats::write_file(path.as_ref(), &self.to_bytes()?)
    }

    /// Reads a file that [`save`](Self::save) wrote.
    ///
    /// # Errors
    /// As [`from_bytes`](Self::from_bytes), or the file cannot be read.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::try_from(Model::load(path)?)
    }
}

/// From an estimator that has the entry `encoder`, as the one within has after further training.
impl TryFrom<Model<f32>> for TableModel {
    type Error = Error;

    fn try_from(model: Model<f32>) -> Result<Self> {
        let json = model
            .entries()
            .get(ENCODER)
            .ok_or_else(|| bad_file("it has no column encoder; `train` writes one that has"))?;
        let encoder = Encoder::from_json(json)?;
        let estimator = match model {
            Model::Classifier(model) if !model.is_multi_label() => Estimator::Classifier(model),
            Model::Regressor(model) if model.outputs() == 1 => Estimator::Regressor(model),
            _ => return Err(bad_file("it is no classifier or regressor of one column")),
        };
        if encoder.features() != estimator.ensemble().preparation.inputs() {
            return Err(bad_file("its encoder does not give its inputs"));
        }
        Ok(Self {
            encoder,
            estimator,
            report: None,
        })
    }
}
