//! How well a model does on rows that it has not seen, beside a model that ignores its inputs.

use super::encoded::Truth;
use crate::error::Result;
use crate::metrics::{self, ConfusionMatrix};
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::fmt;
use ndarray::{Array2, ArrayView2, Axis};

/// The most classes, and columns, that are printed.
const SHOWN: usize = 20;

/// A model's scores on rows that it neither trained on nor was tuned by. `Display` prints them.
///
/// Unless the latest rows were held out, each row is answered by the fifth of the members that did
/// not train on it. So the whole model tends to do a little better.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The rows that were scored.
    pub rows: usize,
    /// Their scores.
    pub scores: Scores,
    /// The input columns, the most important first.
    pub importances: Vec<Importance>,
}

/// The model's scores, and those of the trivial model.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Scores {
    /// The trivial model gives each row the classes' shares in training.
    Classes {
        model: ClassScores,
        trivial: ClassScores,
    },
    /// The trivial model gives each row the mean in training.
    Values {
        model: ValueScores,
        trivial: ValueScores,
    },
}

/// A classification's scores, as [`metrics`] defines them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct ClassScores {
    pub accuracy: f64,
    pub log_loss: f64,
    /// `None` if the rows have one class.
    pub auc: Option<f64>,
    /// Of each class that has rows, after its name.
    pub recalls: Vec<(String, f64)>,
}

/// A regression's scores, as [`metrics`] defines them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct ValueScores {
    pub r2: f64,
    pub rmse: f64,
    pub mae: f64,
}

/// How much a column matters to the model. Columns that say the same share it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Importance {
    /// Its name.
    pub column: String,
    /// How far the log loss or the RMSE rises when it is shuffled among held-out rows.
    pub rise: f64,
}

impl Scores {
    /// `outputs` has a row for each of the `scored` ones. The trivial model learns from the
    /// `trained`.
    pub(super) fn new(
        truth: &Truth,
        outputs: ArrayView2<'_, f32>,
        scored: &[usize],
        trained: &[usize],
    ) -> Result<Self> {
        let everywhere = |answer: &[f64]| {
            Array2::from_shape_fn(outputs.dim(), |(_, column)| answer[column] as f32)
        };
        let share = 1.0 / trained.len() as f64;
        match truth {
            Truth::Classes { names, rows } => {
                let mut shares = vec![0.0; names.len()];
                trained.iter().for_each(|&row| shares[rows[row]] += share);
                let truth = Vec::from_iter(scored.iter().map(|&row| rows[row]));
                Ok(Self::Classes {
                    model: ClassScores::new(outputs, &truth, names)?,
                    trivial: ClassScores::new(everywhere(&shares).view(), &truth, names)?,
                })
            }
            Truth::Values { rows, .. } => {
                let mean = trained
                    .iter()
                    .map(|&row| share * f64::from(rows[(row, 0)]))
                    .sum();
                let truth = rows.select(Axis(0), scored);
                Ok(Self::Values {
                    model: ValueScores::new(outputs, &truth)?,
                    trivial: ValueScores::new(everywhere(&[mean]).view(), &truth)?,
                })
            }
        }
    }
}

impl ClassScores {
    fn new(probabilities: ArrayView2<'_, f32>, truth: &[usize], names: &[String]) -> Result<Self> {
        // A weighted mean of probabilities may round to just above 1.
        let probabilities = &probabilities.mapv(|probability| probability.min(1.0));
        let recalls = names
            .iter()
            .zip(ConfusionMatrix::new(probabilities, truth)?.recalls());
        Ok(Self {
            accuracy: metrics::accuracy(probabilities, truth)?,
            log_loss: metrics::log_loss(probabilities, truth)?,
            auc: metrics::roc_auc(probabilities, truth).ok(),
            recalls: recalls
                .filter_map(|(name, recall)| Some((name.clone(), recall?)))
                .collect(),
        })
    }
}

impl ValueScores {
    fn new(values: ArrayView2<'_, f32>, truth: &Array2<f32>) -> Result<Self> {
        Ok(Self {
            r2: metrics::r2(values, truth)?,
            rmse: metrics::rmse(values, truth)?,
            mae: metrics::mae(values, truth)?,
        })
    }
}

impl Report {
    /// The name of the error whose rise is an importance.
    pub fn error_name(&self) -> &'static str {
        match self.scores {
            Scores::Classes { .. } => "log loss",
            Scores::Values { .. } => "RMSE",
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unseen = format_args!(
            "on {} rows that the scoring model did not train on",
            self.rows
        );
        match &self.scores {
            Scores::Classes { model, trivial } => {
                writeln!(out, "accuracy {:.4}, {unseen}", model.accuracy)?;
                writeln!(
                    out,
                    "  always giving the commonest class scores {:.4}",
                    trivial.accuracy
                )?;
                writeln!(
                    out,
                    "log loss {:.4}; the classes' shares score {:.4}",
                    model.log_loss, trivial.log_loss
                )?;
                if let Some(auc) = model.auc {
                    writeln!(out, "AUC {auc:.4}; chance scores 0.5")?;
                }
                let mut recalls = model.recalls.clone();
                let are_many = recalls.len() > SHOWN;
                if are_many {
                    recalls.sort_by(|a, b| a.1.total_cmp(&b.1));
                }
                writeln!(
                    out,
                    "recall of {}:",
                    if are_many {
                        "the classes that do worst"
                    } else {
                        "each class"
                    }
                )?;
                for (name, recall) in recalls.iter().take(SHOWN) {
                    writeln!(out, "  {name}: {recall:.4}")?;
                }
            }
            Scores::Values { model, trivial } => {
                writeln!(out, "R² {:.4}, {unseen}", model.r2)?;
                for (name, own, of_mean) in [
                    ("RMSE", model.rmse, trivial.rmse),
                    ("MAE", model.mae, trivial.mae),
                ] {
                    writeln!(
                        out,
                        "{name} {}; always giving the mean scores {}",
                        Digits(own),
                        Digits(of_mean)
                    )?;
                }
            }
        }
        write!(
            out,
            "rise in the {} when a column is shuffled:",
            self.error_name()
        )?;
        for Importance { column, rise } in self.importances.iter().take(SHOWN) {
            write!(out, "\n  {column}: {}", Digits(*rise))?;
        }
        Ok(())
    }
}

/// Prints four digits, or all before the point.
struct Digits(f64);

impl fmt::Display for Digits {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = if self.0 == 0.0 {
            0.0
        } else {
            3.0 - self.0.abs().log10().floor()
        };
        write!(out, "{:.*}", decimals as usize, self.0)
    }
}
