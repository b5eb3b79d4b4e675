//! Permutation importance (Breiman, 2001), on rows that the members have not trained on.

use super::encoded::{Encoded, Truth};
use super::estimator::Estimator;
use super::report::Importance;
use crate::error::Result;
use crate::metrics;
use crate::random::{Stream, Use};
use alloc::vec;
use alloc::vec::Vec;
use ndarray::{Array2, Axis};

/// The rows that are shuffled for each column: fewer in a wide table, where each costs more.
const ROWS: core::ops::RangeInclusive<usize> = 100..=3000;
const ROWS_OF_ALL_COLUMNS: usize = 100_000;

/// `folds` are sets of rows, each with the weights of the members that may answer them.
pub fn importances(
    table: &Encoded<'_>,
    estimator: &Estimator,
    folds: &[(Vec<usize>, Vec<f32>)],
) -> Result<Vec<Importance>> {
    let features = table.encoder.feature_list();
    let columns = Vec::from_iter(features.chunk_by(|a, b| a.column == b.column));
    let mut rows_left = (ROWS_OF_ALL_COLUMNS / columns.len()).clamp(*ROWS.start(), *ROWS.end());
    let mut stream = Stream::new(table.fit.settings.seed, Use::Importance, 0);

    // The sums of the errors: with each column shuffled, and then with none.
    let mut sums = vec![0.0; columns.len() + 1];
    let mut all_rows = 0;
    for (rows, weights) in folds {
        let mut rows = rows.clone();
        stream.shuffle(&mut rows);
        rows.truncate(rows_left);
        if rows.len() < 2 {
            continue;
        }
        rows_left -= rows.len();
        all_rows += rows.len();
        let error = |inputs: &Array2<f32>| {
            error_sum(
                &table.truth,
                &estimator.outputs(inputs.view(), weights)?,
                &rows,
            )
        };
        let mut inputs = table.inputs.select(Axis(0), &rows);
        sums[columns.len()] += error(&inputs)?;
        let mut start = 0;
        for (sum, features) in sums.iter_mut().zip(&columns) {
            let own = start..start + features.len();
            start = own.end;
            // The rows are in a random order, so each can take the next one's values.
            let copy_from = |inputs: &mut Array2<f32>, shift: usize| {
                for (row, feature) in
                    (0..rows.len()).flat_map(|row| own.clone().map(move |it| (row, it)))
                {
                    inputs[(row, feature)] =
                        table.inputs[(rows[(row + shift) % rows.len()], feature)];
                }
            };
            copy_from(&mut inputs, 1);
            *sum += error(&inputs)?;
            copy_from(&mut inputs, 0);
        }
    }

    let score = |sum: f64| match table.truth {
        Truth::Classes { .. } => sum / all_rows.max(1) as f64,
        Truth::Values { .. } => (sum / all_rows.max(1) as f64).sqrt(),
    };
    let importance = |(features, &sum): (&&[mlp_data::Feature], &f64)| Importance {
        column: table.encoder.columns()[features[0].column].name.clone(),
        rise: score(sum) - score(sums[columns.len()]),
    };
    let mut importances = Vec::from_iter(columns.iter().zip(&sums).map(importance));
    importances.sort_by(|a, b| b.rise.total_cmp(&a.rise));
    Ok(importances)
}

/// Of the log losses, or of the squared errors.
fn error_sum(truth: &Truth, outputs: &Array2<f32>, scored: &[usize]) -> Result<f64> {
    let mean = match truth {
        Truth::Classes { rows, .. } => {
            let classes = Vec::from_iter(scored.iter().map(|&row| rows[row]));
            metrics::log_loss(&outputs.mapv(|probability| probability.min(1.0)), &classes)?
        }
        Truth::Values { rows, .. } => {
            metrics::rmse(outputs, &rows.select(Axis(0), scored))?.powi(2)
        }
    };
    Ok(mean * scored.len() as f64)
}
