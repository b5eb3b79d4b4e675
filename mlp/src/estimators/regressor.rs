//! Numbers from rows.

use crate::activation::Activation;
use crate::data::{AsMatrix, TargetData, Targets, check_finite};
use crate::error::{Error, Result};
use crate::estimators::ensemble::Ensemble;
use crate::estimators::fit::Fit;
use crate::estimators::members::Task;
use crate::estimators::scaler::{Role, Scaler};
use crate::float::Float;
use crate::loss::Loss;
use crate::metrics;
use crate::network::Network;
use alloc::collections::BTreeMap;
use alloc::string::String;
use ndarray::Array2;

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
}

impl<F: Float> Fit<'_, F, Regressor<F>> {
    /// The loss on the standardised targets; the mean squared error by default.
    pub fn loss(mut self, loss: Loss) -> Self {
        self.settings.loss = loss;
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
        let inputs = inputs.into();
        let TargetData::Values(truth) = targets.into().0 else {
            return Err(Error::Usage(
                "a regressor's targets must be floats, not class indices",
            ));
        };
        let rows = self.rows_that_count(inputs, truth.view.nrows(), &[])?;
        check_finite("the targets", &truth)?;
        let targets = Scaler::fit(truth.view, &rows, Role::Targets);
        let scaled = targets.scale(truth.view)?;
        let task = Task {
            inputs: inputs.view(),
            targets: (&scaled).into(),
            outputs: truth.view.ncols(),
            last_activation: Activation::Linear,
            loss: self.settings.loss,
            classes: &[],
            rows,
        };
        Ok(Regressor {
            ensemble: self.train(task)?,
            targets,
        })
    }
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
        let mut outputs = self.ensemble.predict(inputs.into())?;
        self.targets.unscale(&mut outputs);
        if outputs.iter().all(|output| output.is_finite()) {
            Ok(outputs)
        } else {
            Err(Error::Overflow { what: "an output" })
        }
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
        self.ensemble.scaler.centres.len()
    }

    /// The networks whose outputs are averaged. They take scaled inputs.
    pub fn members(&self) -> &[Network<F>] {
        &self.ensemble.members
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
