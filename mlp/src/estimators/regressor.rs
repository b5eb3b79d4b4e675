//! Numbers from rows.

use crate::activation::Activation;
use crate::data::{AsMatrix, Matrix, TargetData, Targets, check_finite};
use crate::error::{Error, Result, same_size};
use crate::estimators::ensemble::Ensemble;
use crate::estimators::fit::Fit;
use crate::estimators::intervals::{Intervals, error_sizes, half_width};
use crate::estimators::preparation::{Role, Scaler};
use crate::estimators::training::{HeldOut, Task};
use crate::float::Float;
use crate::loss::LossFunction;
use crate::metrics;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use ndarray::{Array2, ArrayView2};

/// A fitted regressor of one target or many. It holds the scaling of its inputs and of its targets.
///
/// ```
/// let x = mlp::ndarray::Array2::from_shape_fn((100, 1), |(row, _)| row as f32);
/// let y: Vec<f32> = (0..100).map(|row| 5000.0 + 30.0 * row as f32).collect();
/// let model = mlp::Regressor::fit(&x, &y)?;
/// assert!((model.predict(&[[105.0]])?[(0, 0)] - 8150.0).abs() < 60.0);
/// # Ok::<(), mlp::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Regressor<F: Float> {
    pub(crate) ensemble: Ensemble<F>,
    pub(crate) targets: Scaler<F>,
    /// What was taken off the targets beforehand, because `F` could not hold their digits.
    pub(crate) origin: f64,
    /// For each target, the sizes of its scaled errors on held-out rows, in ascending order.
    pub(crate) errors: Vec<Vec<F>>,
}

impl<F: Float> Fit<'_, F, Regressor<F>> {
    /// The loss on the standardised targets: a [`Loss`](crate::Loss), or one of your own. The mean
    /// squared error by default.
    pub fn loss(mut self, loss: impl LossFunction<F> + 'static) -> Self {
        self.own_loss = None;
        match loss.built_in() {
            Some(built_in) => self.settings.loss = built_in,
            None => self.own_loss = Some(Arc::new(loss)),
        }
        self
    }

    /// Fits the regressor to a matrix or a slice of floats.
    ///
    /// # Errors
    /// There is no row, the shapes differ, a value is not finite, or a setting is out of range.
    pub fn fit<'b>(
        self,
        inputs: impl AsMatrix<'b, F>,
        targets: impl Into<Targets<'b, F>>,
    ) -> Result<Regressor<F>> {
        Ok(self
            .fit_and_hold_out(inputs.into(), values_of(targets.into())?)?
            .0)
    }

    /// The held-out outputs are in the targets' own units.
    pub(crate) fn fit_and_hold_out(
        &self,
        inputs: ArrayView2<'_, F>,
        truth: ArrayView2<'_, F>,
    ) -> Result<(Regressor<F>, HeldOut<F>)> {
        let weights = self.row_weights(inputs, truth.nrows(), &[])?;
        let rows = Vec::from_iter((0..weights.len()).filter(|&row| weights[row] > 0.0));
        let targets = Scaler::fit(truth, &rows, Role::Targets);
        let scaled = targets.scale(truth)?;
        let (ensemble, mut held_out) = self.train(&self.task(inputs.view(), &scaled, weights))?;
        let errors = error_sizes(held_out.outputs.view(), scaled.view(), &held_out.rows);
        targets.unscale(&mut held_out.outputs);
        Ok((
            Regressor {
                ensemble,
                targets,
                origin: 0.0,
                errors,
            },
            held_out,
        ))
    }

    /// Trains a fitted regressor on these rows, by default at a fifth of the rate. It keeps its
    /// scaling and its members, each of which keeps its best epoch on a fold of these rows. To keep
    /// what it knows, include some old rows. Its intervals come from the new errors, unless no row
    /// is held out.
    ///
    /// # Errors
    /// As [`fit`](Self::fit). Then the model is as it was.
    pub fn train_further<'b>(
        self,
        model: &mut Regressor<F>,
        inputs: impl AsMatrix<'b, F>,
        targets: impl Into<Targets<'b, F>>,
    ) -> Result<()> {
        let inputs = inputs.into();
        let scaled = model.scale_targets(targets)?;
        let weights = self.row_weights(inputs, scaled.nrows(), &[])?;
        let (ensemble, held_out) =
            self.train_on(&self.task(inputs.view(), &scaled, weights), &model.ensemble)?;
        model.ensemble = ensemble;
        if !held_out.rows.is_empty() {
            model.errors = error_sizes(held_out.outputs.view(), scaled.view(), &held_out.rows);
        }
        Ok(())
    }

    fn task<'b>(
        &self,
        inputs: ArrayView2<'b, F>,
        scaled: &'b Array2<F>,
        weights: Vec<f64>,
    ) -> Task<'b, F> {
        Task {
            inputs,
            targets: Targets::from(scaled).0,
            outputs: scaled.ncols(),
            last_activation: Activation::Linear,
            loss: self
                .own_loss
                .clone()
                .unwrap_or_else(|| Arc::new(self.settings.loss)),
            weights,
        }
    }
}

fn values_of<F: Float>(targets: Targets<'_, F>) -> Result<ArrayView2<'_, F>> {
    let TargetData::Values(values) = targets.0 else {
        return Err(Error::Usage(
            "a regressor's targets must be floats, not class indices",
        ));
    };
    check_finite("the targets", &values).map(|()| values.view)
}

impl<F: Float> Regressor<F> {
    /// Fits a regressor with the default settings.
    ///
    /// # Errors
    /// As [`Fit::fit`].
    pub fn fit<'a>(
        inputs: impl AsMatrix<'a, F>,
        targets: impl Into<Targets<'a, F>>,
    ) -> Result<Self> {
        Self::builder().fit(inputs, targets)
    }

    /// Settings to change before fitting.
    pub fn builder<'a>() -> Fit<'a, F, Self> {
        Fit::new()
    }

    /// The number of targets.
    pub fn outputs(&self) -> usize {
        self.targets.centres.len()
    }

    /// A column for each target, in the targets' own units.
    ///
    /// # Errors
    /// The number of columns is wrong, or an input is not finite.
    pub fn predict<'a>(&self, inputs: impl AsMatrix<'a, F>) -> Result<Array2<F>> {
        self.unscale_outputs(&self.ensemble.predict(inputs.into())?)
    }

    /// Intervals that hold this share of new rows' targets, such as 0.9, if those rows are like the
    /// ones that it was fitted on. Their width comes from its errors on held-out rows, and is the
    /// same for all rows. Those errors are of fewer members, so the intervals tend to be a little
    /// wide.
    ///
    /// # Errors
    /// As [`predict`](Self::predict); or it held out too few rows, or none, as in the first
    /// release.
    pub fn intervals<'a>(
        &self,
        inputs: impl AsMatrix<'a, F>,
        coverage: f64,
    ) -> Result<Intervals<F>> {
        let mut lower = self.predict(inputs)?;
        let mut upper = lower.clone();
        for (target, &spread) in self.targets.spreads.iter().enumerate() {
            let sizes = self.errors.get(target).map_or(&[][..], Vec::as_slice);
            let half = half_width(sizes, coverage)? * spread;
            lower.column_mut(target).mapv_inplace(|value| value - half);
            upper.column_mut(target).mapv_inplace(|value| value + half);
        }
        Ok(Intervals { lower, upper })
    }

    /// Trains on with the default settings, as [`Fit::train_further`] says.
    ///
    /// # Errors
    /// As that.
    pub fn train_further<'a>(
        &mut self,
        inputs: impl AsMatrix<'a, F>,
        targets: impl Into<Targets<'a, F>>,
    ) -> Result<()> {
        Self::builder().train_further(self, inputs, targets)
    }

    /// The targets as the members give them.
    ///
    /// # Errors
    /// Their number of columns is wrong, or one is not finite.
    pub fn scale_targets<'a>(&self, targets: impl Into<Targets<'a, F>>) -> Result<Array2<F>> {
        let targets = values_of(targets.into())?;
        same_size(
            "the targets' number of columns",
            self.outputs(),
            targets.ncols(),
        )?;
        self.targets.scale(
            targets
                .mapv(|target| F::of(target.widen() - self.origin))
                .view(),
        )
    }

    /// A member's outputs in the targets' own units.
    ///
    /// # Errors
    /// Their number of columns is wrong, or a result is not finite.
    pub fn unscale_outputs<'a>(&self, outputs: impl AsMatrix<'a, F>) -> Result<Array2<F>> {
        let mut outputs = outputs.into().to_owned();
        same_size(
            "the outputs' number of columns",
            self.outputs(),
            outputs.ncols(),
        )?;
        self.targets.unscale(&mut outputs);
        outputs.mapv_inplace(|output| F::of(output.widen() + self.origin));
        match check_finite("the outputs", &Matrix::new(outputs.view())) {
            Ok(()) => Ok(outputs),
            Err(_) => Err(Error::Overflow { what: "an output" }),
        }
    }

    /// What is added to each scaled output, after it is multiplied by its spread.
    pub(crate) fn centres(&self) -> Vec<F> {
        self.targets
            .centres
            .iter()
            .map(|centre| F::of(centre.widen() + self.origin))
            .collect()
    }

    /// R², averaged over the targets.
    ///
    /// # Errors
    /// As [`predict`](Self::predict), or the targets do not fit.
    pub fn score<'a>(
        &self,
        inputs: impl AsMatrix<'a, F>,
        targets: impl Into<Targets<'a, F>>,
    ) -> Result<f64> {
        metrics::r2(&self.predict(inputs)?, targets.into())
    }

    /// The number of input columns.
    pub fn inputs(&self) -> usize {
        self.ensemble.preparation.inputs()
    }

    /// Text of your own, such as a fitted column encoder, which is saved and loaded with the model.
    pub fn entries(&self) -> &BTreeMap<String, String> {
        &self.ensemble.entries
    }

    /// The same, to change.
    pub fn entries_mut(&mut self) -> &mut BTreeMap<String, String> {
        &mut self.ensemble.entries
    }
}
