//! Samples with a loss, as a part of a problem.

use crate::architecture::Architecture;
use crate::backprop::Backprop;
use crate::data::{Batch, Samples, TotalWeight};
use crate::error::{Error, Result};
use crate::float::Float;
use crate::loss::{Loss, LossFunction};
use crate::network::Network;
use crate::problem::on_points::OnPoints;
use crate::problem::readings::Readings;
use crate::problem::term::Term;
use crate::quantity::Quantity;
use alloc::boxed::Box;
use alloc::vec::Vec;
use mlp_simd::scan;
use ndarray::Array2;

pub struct OnSamples<'a, F: Float> {
    data: Data<'a, F>,
    backprop: Option<Backprop<F>>,
    /// The same loss as a sum of squares, once Levenberg-Marquardt has asked for it.
    as_residuals: Option<OnPoints<'static>>,
}

/// Its rows have been checked.
struct Data<'a, F: Float> {
    loss: Box<dyn LossFunction<F> + 'a>,
    samples: Samples<'a, F>,
    total_weight: Option<TotalWeight>,
}

impl<F: Float> Data<'_, F> {
    fn batch(&self, architecture: &Architecture) -> Result<Batch<'_, F>> {
        let mut batch = Batch::new(&self.samples, architecture, &*self.loss, &[])?;
        if let Some(total) = self.total_weight {
            batch.weights.divide_by(total.mean())?;
        }
        Ok(batch)
    }

    fn as_residuals(&self, network: &Network<F>) -> Result<OnPoints<'static>> {
        let batch = self.batch(network.architecture())?;
        if batch.built_in != Some(Loss::MeanSquaredError) {
            return Err(Error::Usage(
                "Levenberg-Marquardt needs the loss MeanSquaredError; for any other, use L-BFGS or Broyden",
            ));
        }
        let outputs = network.outputs();
        let count = batch.rows.len();
        let input = |(position, column)| batch.inputs.view[(batch.rows.get(position), column)];
        let points = Array2::from_shape_fn((count, network.inputs()), |cell| input(cell).widen());
        let mut known = Array2::zeros((count, outputs));
        let mut targets = alloc::vec![F::zero(); outputs];
        let mut row_factors = Vec::with_capacity(count);
        for (row, mut known) in batch.rows.iter().zip(known.rows_mut()) {
            batch.targets.copy_row(row, &mut targets);
            known
                .iter_mut()
                .zip(&targets)
                .for_each(|(known, target)| *known = target.widen());
            row_factors.push(libm::sqrt(batch.weights.relative(&batch.targets, row)));
        }
        let readings = Readings {
            known,
            column_factors: alloc::vec![1.0; outputs],
            row_factors,
        };
        let quantities = (0..outputs).map(Quantity::output).collect();
        let term = Term::of(points, quantities, readings).weight(1.0 / outputs as f64);
        OnPoints::new::<F>(term, &network.plan, 0)
    }
}

impl<'a, F: Float> OnSamples<'a, F> {
    pub fn new(
        loss: impl LossFunction<F> + 'a,
        samples: Samples<'a, F>,
        architecture: &Architecture,
    ) -> Result<Self> {
        let total_weight = Batch::checked(&samples, architecture, &loss, &[])?.total_weight();
        Ok(Self {
            data: Data {
                loss: Box::new(loss),
                samples,
                total_weight,
            },
            backprop: None,
            as_residuals: None,
        })
    }

    /// Returns the mean loss, and adds to the gradient.
    pub fn loss(&mut self, network: &Network<F>, gradient: &mut [F]) -> Result<f64> {
        let batch = self.data.batch(network.architecture())?;
        let backprop = self.backprop.get_or_insert_with(|| Backprop::new(network));
        let sum = backprop.compute(network, &batch)?;
        scan::add_scaled(gradient, F::one(), backprop.gradient());
        Ok(sum / batch.rows.len() as f64)
    }

    /// The same loss as a sum of squares.
    pub fn as_residuals(&mut self, network: &Network<F>) -> Result<&OnPoints<'static>> {
        let residuals = match self.as_residuals.take() {
            Some(residuals) => residuals,
            None => self.data.as_residuals(network)?,
        };
        Ok(self.as_residuals.insert(residuals))
    }
}
