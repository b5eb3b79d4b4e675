//! All features of a row: each input scaled, then those of each column of codes, then the curves.

use super::categories::{CategoryTable, Evidence, check_codes};
use super::curve::Curve;
use super::scaler::{Role, Scaler};
use crate::architecture::check_categories;
use crate::data::{Matrix, TargetData, check_finite};
use crate::error::{Result, below, same_size};
use crate::estimators::settings::FitSettings;
use crate::float::Float;
use crate::memory;
use alloc::vec::Vec;
use core::cmp::Reverse;
use ndarray::{Array2, ArrayView1, ArrayView2, Axis};

/// With more columns of numbers, their waves would cost more than all else. Such inputs are mostly
/// pixels or spectra, which gain nothing from them.
const MAX_CURVES: usize = 200;
/// The most targets or classes of which categories keep a mean.
const MAX_STATISTICS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Preparation<F> {
    /// It takes a column of codes for a constant one.
    pub scaler: Scaler<F>,
    pub tables: Vec<CategoryTable<F>>,
    pub curves: Vec<Curve<F>>,
}

/// What a preparation is fitted to.
pub struct TrainingSet<'a, F> {
    pub inputs: ArrayView2<'a, F>,
    pub targets: TargetData<'a, F>,
    pub outputs: usize,
    /// The rows that count, in parts.
    pub parts: &'a [Vec<usize>],
}

impl<F: Float> Preparation<F> {
    /// Also returns the features to train on, which differ from [`apply`](Self::apply)'s in that no
    /// row's statistics know its own target.
    pub fn fit(
        set: &TrainingSet<'_, F>,
        settings: &FitSettings,
        wants_curves: bool,
    ) -> Result<(Self, Array2<F>)> {
        let inputs = set.inputs;
        let rows = set.parts.concat();
        let mut scaler = match (settings.scale_inputs, settings.clip_inputs) {
            (false, _) => Scaler::identity(inputs.ncols()),
            (true, true) => Scaler::fit(inputs, &rows, Role::ClippedInputs),
            (true, false) => Scaler::fit(inputs, &rows, Role::Inputs),
        };

        let mut tables = Vec::new();
        let mut own_statistics = Vec::new();
        if !settings.categories.is_empty() {
            let targets = standardised_targets(set, &rows);
            let evidence = Evidence {
                parts: set.parts,
                targets: targets.view(),
            };
            for (&column, &count) in &settings.categories {
                below("a column of categories", inputs.ncols(), column)?;
                check_categories(count)?;
                check_codes(inputs, column, count)?;
                scaler.spreads[column] = F::zero();
                let (table, own) =
                    CategoryTable::fit(column, count, inputs.column(column), &evidence);
                tables.push(table);
                own_statistics.push(own);
            }
        }

        let curve = |column: usize| {
            let mut data = Vec::from_iter(rows.iter().map(|&row| inputs[(row, column)]));
            Curve::of_ranks(column, &mut data, &scaler)
        };
        let columns = if wants_curves && settings.scale_inputs {
            inputs.ncols()
        } else {
            0
        };
        let mut curves = Vec::from_iter((0..columns).filter_map(curve).take(MAX_CURVES + 1));
        if curves.len() > MAX_CURVES {
            curves.clear();
        }

        let preparation = Self {
            scaler,
            tables,
            curves,
        };
        let mut features = preparation.apply(inputs)?;
        let mut end = inputs.ncols();
        for (table, own) in preparation.tables.iter().zip(&own_statistics) {
            end += table.width();
            features
                .slice_axis_mut(Axis(1), (end - own.ncols()..end).into())
                .assign(own);
        }
        Ok((preparation, features))
    }

    pub fn inputs(&self) -> usize {
        self.scaler.centres.len()
    }

    /// The number of features before the curves.
    pub fn first_curve(&self) -> usize {
        self.inputs() + self.tables.iter().map(CategoryTable::width).sum::<usize>()
    }

    pub fn width(&self) -> usize {
        self.first_curve() + self.curves.len()
    }

    pub fn check(&self, inputs: ArrayView2<'_, F>) -> Result<()> {
        same_size(
            "the inputs' number of columns",
            self.inputs(),
            inputs.ncols(),
        )?;
        check_finite("the inputs", &Matrix::new(inputs))?;
        let mut tables = self.tables.iter();
        tables.try_for_each(|table| check_codes(inputs, table.column, table.statistics.nrows()))
    }

    /// The inputs have been checked.
    pub fn apply(&self, inputs: ArrayView2<'_, F>) -> Result<Array2<F>> {
        let mut features =
            memory::zeros("a scaled copy of the data", (inputs.nrows(), self.width()))?;
        let factors = self.scaler.factors();
        for (row, mut features) in inputs.rows().into_iter().zip(features.rows_mut()) {
            self.put_row(&factors, row, features.as_slice_mut().expect("it is new"));
        }
        Ok(features)
    }

    /// `factors` are the scaler's.
    #[inline]
    pub fn put_row(&self, factors: &[F], row: ArrayView1<'_, F>, features: &mut [F]) {
        self.scaler.scale_row(factors, row, features);
        let mut start = row.len();
        for table in &self.tables {
            table.put(row[table.column], &mut features[start..]);
            start += table.width();
        }
        for (feature, curve) in features[start..].iter_mut().zip(&self.curves) {
            *feature = curve.at(row[curve.column]).0;
        }
    }

    /// From derivatives for the features to those for the inputs.
    pub fn backward(&self, inputs: ArrayView2<'_, F>, deltas: ArrayView2<'_, F>) -> Array2<F> {
        let of_scaled = |(row, column)| {
            deltas[(row, column)] * self.scaler.slope(column, inputs[(row, column)])
        };
        let mut result = Array2::from_shape_fn(inputs.dim(), of_scaled);
        for (feature, curve) in (self.first_curve()..).zip(&self.curves) {
            for row in 0..inputs.nrows() {
                let (_, slope) = curve.at(inputs[(row, curve.column)]);
                result[(row, curve.column)] += deltas[(row, feature)] * slope;
            }
        }
        result
    }
}

/// Those of which categories keep a mean, each with a mean of 0 and a variance of 1 over the
/// `rows`.
fn standardised_targets<F: Float>(set: &TrainingSet<'_, F>, rows: &[usize]) -> Array2<f64> {
    let mut targets = match set.targets {
        TargetData::Values(values) => values
            .view
            .slice_axis(Axis(1), (..set.outputs.min(MAX_STATISTICS)).into())
            .mapv(F::widen),
        TargetData::Classes(classes) => {
            let mut counts = Vec::from_iter((0..set.outputs).map(|class| (0_usize, class)));
            rows.iter().for_each(|&row| counts[classes[row]].0 += 1);
            counts.sort_by_key(|&(count, _)| Reverse(count));
            // Of two classes, one says it all.
            let kept = if set.outputs == 2 {
                1
            } else {
                set.outputs.min(MAX_STATISTICS)
            };
            Array2::from_shape_fn((classes.len(), kept), |(row, index)| {
                f64::from(classes[row] == counts[index].1)
            })
        }
    };
    for mut target in targets.axis_iter_mut(Axis(1)) {
        let mean_of = |term: &dyn Fn(f64) -> f64| {
            rows.iter().map(|&row| term(target[row])).sum::<f64>() / rows.len() as f64
        };
        let mean = mean_of(&|value| value);
        let deviation = libm::sqrt(mean_of(&|value| (value - mean) * (value - mean)));
        target.mapv_inplace(|value| {
            if deviation > 0.0 {
                (value - mean) / deviation
            } else {
                0.0
            }
        });
    }
    targets
}
