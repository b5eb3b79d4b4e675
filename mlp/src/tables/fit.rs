//! From an encoded table to a model and its report.

use super::encoded::{Encoded, Truth};
use super::estimator::Estimator;
use super::importance::importances;
use super::model::TableModel;
use super::report::{Report, Scores};
use super::settings::TableFit;
use crate::error::{Error, Result};
use crate::estimators::{Classifier, Fit, HeldOut, Regressor};
use crate::float::Float;
use alloc::vec::Vec;
use mlp_data::Table;
use ndarray::Axis;

impl TableModel {
    /// Fits a model of the column `target` with the default settings. Rows without a target are
    /// left out.
    ///
    /// # Errors
    /// As [`TableFit::fit`].
    pub fn fit<F: Float>(table: &Table<F>, target: &str) -> Result<Self> {
        Self::builder().fit(table, target)
    }

    /// Settings to change before fitting.
    pub fn builder<'a>() -> TableFit<'a> {
        TableFit::default()
    }
}

impl TableFit<'_> {
    /// Fits a model of the column `target`.
    ///
    /// # Errors
    /// As [`encode`](Self::encode) and [`Encoded::fit`].
    pub fn fit<F: Float>(self, table: &Table<F>, target: &str) -> Result<TableModel> {
        self.encode(table, target)?.fit()
    }
}

impl Encoded<'_> {
    /// Fits the model on all rows, and scores it.
    ///
    /// # Errors
    /// All rows have one class or one time, or a setting is out of range.
    pub fn fit(&self) -> Result<TableModel> {
        let latest = self
            .times
            .as_deref()
            .map(|times| self.report_on_the_latest(times))
            .transpose()?;
        let (mut estimator, held_out) = self.fit_estimator(None)?;
        let mut report = latest;
        if report.is_none() && !held_out.rows.is_empty() {
            let outputs = held_out.outputs.select(Axis(0), &held_out.rows);
            report = Some(Report {
                rows: held_out.rows.len(),
                scores: Scores::new(&self.truth, outputs.view(), &held_out.rows, &held_out.rows)?,
                importances: importances(self, &estimator, &held_out.folds)?,
            });
        }
        estimator
            .ensemble_mut()
            .entries
            .insert("target".into(), self.target.clone());
        Ok(TableModel::new(self.encoder.clone(), estimator, report))
    }

    fn report_on_the_latest(&self, times: &[f64]) -> Result<Report> {
        let mut sorted = times.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        // Rows of one time stay together.
        let later_than_the_first = &sorted[sorted.partition_point(|&time| time == sorted[0])..];
        let Some(second) = later_than_the_first.first() else {
            return Err(Error::Usage(
                "all rows have one time, so none is the latest",
            ));
        };
        let start = sorted[sorted.len() * 4 / 5].max(*second);
        let (latest, earlier): (Vec<usize>, Vec<usize>) =
            (0..times.len()).partition(|&row| times[row] >= start);

        let weights = Vec::from_iter(times.iter().map(|&time| f32::from(time < start)));
        let (estimator, _) = self.fit_estimator(Some(&weights))?;
        let members = estimator.ensemble().weights.clone();
        let outputs = estimator.outputs(self.inputs.select(Axis(0), &latest).view(), &members)?;
        Ok(Report {
            rows: latest.len(),
            scores: Scores::new(&self.truth, outputs.view(), &latest, &earlier)?,
            importances: importances(self, &estimator, &[(latest, members)])?,
        })
    }

    /// A row of weight 0 has no effect at all, so no rows need be copied.
    fn fit_estimator(&self, weights: Option<&[f32]>) -> Result<(Estimator, HeldOut<f32>)> {
        match &self.truth {
            Truth::Classes { names, rows } => {
                let fit = self
                    .configured(Classifier::builder(), weights)
                    .class_names(names);
                let (model, held_out) = fit.fit_and_hold_out(self.inputs.view(), rows.into())?;
                Ok((Estimator::Classifier(model), held_out))
            }
            Truth::Values { origin, rows } => {
                let fit = self.configured(Regressor::builder(), weights);
                let (model, held_out) = fit.fit_and_hold_out(self.inputs.view(), rows.view())?;
                Ok((
                    Estimator::Regressor(Regressor {
                        origin: *origin,
                        ..model
                    }),
                    held_out,
                ))
            }
        }
    }

    fn configured<'a, M>(
        &'a self,
        mut fit: Fit<'a, f32, M>,
        weights: Option<&'a [f32]>,
    ) -> Fit<'a, f32, M> {
        fit.settings_mut().clone_from(&self.fit.settings);
        let features = self.encoder.feature_list().into_iter().enumerate();
        fit.settings_mut().categories = features
            .filter_map(|(index, it)| Some((index, it.codes?)))
            .collect();
        if let Some(weights) = weights {
            fit = fit.sample_weights(weights);
        }
        if let Some(groups) = &self.groups {
            fit = fit.groups(groups);
        }
        match &self.fit.observer {
            Some(observer) => fit.on_progress(move |progress| observer(progress)),
            None => fit,
        }
    }
}
