//! The finite-difference check of derivatives for the inputs, and of losses on them.

use crate::differences::{Entry, GradientReport, Location};
use crate::gradient::GradientCheck;
use crate::report::{assert_ran_and_passed, largest};
use mlp::ndarray::{Array2, Axis};
use mlp::{AsMatrix, Derivatives, Float, Network, Problem, Quantity, Result};

impl GradientCheck {
    /// Checks each derivative at each point against differences of the order below, and then the
    /// parameters' gradient of the mean of their squares.
    ///
    /// # Errors
    /// A setting is out of range, or [`Derivatives`] refuses the quantities or the points.
    pub fn derivatives<'a, F: Float>(
        &self,
        network: &Network<F>,
        quantities: &[Quantity],
        points: impl AsMatrix<'a, F>,
    ) -> Result<GradientReport> {
        let network = network.cast::<f64>()?;
        let points = points.into().mapv(F::widen);
        let mut derivatives = Derivatives::new(&network, quantities)?;
        let values = derivatives.evaluate(&network, &points)?;
        let squares = |_: usize, values: &[f64], slopes: &mut [f64]| {
            slopes.copy_from_slice(values);
            values.iter().map(|value| value * value / 2.0).sum()
        };
        derivatives.loss_and_gradient(&network, &points, squares)?;
        let gradient = derivatives.gradient().to_vec();
        let mut report = self.variables(&network, &[], &gradient, |moved, _| {
            derivatives.loss_and_gradient(moved, &points, squares)
        })?;
        for (&quantity, values) in quantities.iter().zip(values.columns()) {
            let entries = self.one_derivative(&network, quantity, &points, &values.to_vec())?;
            report.entries.extend(entries);
        }
        Ok(report)
    }

    /// Checks the gradient of a problem's loss, for the parameters and the unknowns. That covers
    /// any slope that a residual gives to [`Dual::apply`](mlp::Dual::apply).
    ///
    /// # Errors
    /// A setting is out of range, or the problem cannot be evaluated.
    pub fn problem(
        &self,
        problem: &mut Problem<'_, f64>,
        network: &Network<f64>,
    ) -> Result<GradientReport> {
        problem.loss_and_gradient(network)?;
        let gradient = [problem.gradient(), problem.unknowns_gradient()].concat();
        let unknowns = problem.unknowns().to_vec();
        let report = self.variables(network, &unknowns, &gradient, |moved, unknowns| {
            problem.unknowns_mut().copy_from_slice(unknowns);
            problem.loss_and_gradient(moved)
        });
        problem.unknowns_mut().copy_from_slice(&unknowns);
        report
    }

    /// For a loss of the parameters and of some unknowns.
    fn variables(
        &self,
        network: &Network<f64>,
        unknowns: &[f64],
        gradient: &[f64],
        mut loss: impl FnMut(&Network<f64>, &[f64]) -> Result<f64>,
    ) -> Result<GradientReport> {
        let count = network.parameters().len();
        let mut moved = network.clone();
        let at = |point: &[f64]| {
            moved.parameters_mut().copy_from_slice(&point[..count]);
            loss(&moved, &point[count..]).unwrap_or(f64::NAN)
        };
        let mut report = self.function(at, &[network.parameters(), unknowns].concat(), gradient)?;
        for entry in &mut report.entries {
            if let Location::Index(index) = entry.location {
                entry.location = match network.place(index) {
                    Some(place) => Location::Parameter(place),
                    None => Location::Unknown(index - count),
                };
            }
        }
        Ok(report)
    }

    /// `values` has the quantity at each point. An output itself has nothing to check.
    fn one_derivative(
        &self,
        network: &Network<f64>,
        quantity: Quantity,
        points: &Array2<f64>,
        values: &[f64],
    ) -> Result<Vec<Entry>> {
        let (lower, inputs): (Vec<Quantity>, Vec<usize>) = quantity.as_slopes().unzip();
        if lower.is_empty() {
            return Ok(Vec::new());
        }
        let mut derivatives = Derivatives::new(network, &lower)?;
        let size = largest(derivatives.evaluate(network, points)?);
        let judge = self.judge(values, size)?;
        let entries = self.chosen(values.len()).into_iter().map(|row| {
            // Each lower derivative is taken at a copy of the point that has moved along its input.
            let mut sum = |step: f64| {
                let mut moved = points.select(Axis(0), &vec![row; inputs.len()]);
                for (copy, &input) in inputs.iter().enumerate() {
                    moved[(copy, input)] += step;
                }
                let found = derivatives.evaluate(network, &moved);
                found.map_or(f64::NAN, |found| found.diag().sum())
            };
            let location = Location::Derivative { row, quantity };
            judge.entry(location, [0.0, sum(0.0)], [values[row]; 2], sum)
        });
        Ok(entries.collect())
    }
}

/// [`GradientCheck::derivatives`] with its defaults.
///
/// # Panics
/// The check fails or cannot run.
#[track_caller]
pub fn assert_derivatives<'a, F: Float>(
    network: &Network<F>,
    quantities: &[Quantity],
    points: impl AsMatrix<'a, F>,
) {
    assert_ran_and_passed(GradientCheck::new().derivatives(network, quantities, points));
}
