//! Known values and slopes in one call, in whatever units they come.

use crate::activation::Activation;
use crate::data::AsMatrix;
use crate::derivatives::check_points;
use crate::error::{Result, same_size};
use crate::float::Float;
use crate::network::{LayerMut, Network};
use crate::problem::scales::{Scale, Scales};
use crate::problem::sum::Problem;
use crate::problem::term::{KnownSlopes, Term, values_beside_slopes};
use alloc::vec::Vec;
use mlp_optim::{Outcome, Solver};

/// A network that only answers the mean has a loss of about 2 for each output. Below this, it has
/// been fitted before.
const FITTED: f64 = 1.0;

impl<F: Float> Network<F> {
    /// Fits known values and known slopes together, as a [`Term::values_and_slopes`] states them.
    ///
    /// The solver sees standardised data, and the scaling is then folded into the first and the last
    /// layer, so the network takes and gives your own units. That needs a dense layer at the start,
    /// outside any block, and a dense one without an activation at the end. A network that already
    /// fits the data roughly goes on from where it is.
    ///
    /// ```
    /// use mlp::{Activation::*, Network, optim::Solver};
    ///
    /// // x², from three points.
    /// let mut net = Network::<f64>::builder(1).layer(4, Softplus).layer(1, Linear).build()?;
    /// let x = [[-10.0], [0.0], [10.0]];
    /// net.fit_slopes(&x, &[[100.0], [0.0], [100.0]], &[[-20.0], [0.0], [20.0]], &Solver::broyden())?;
    /// assert!((net.predict(&[[5.0]])?[(0, 0)] - 25.0).abs() < 2.0);
    /// # Ok::<(), mlp::Error>(())
    /// ```
    ///
    /// # Errors
    /// The shapes do not fit each other or the network, or as [`Problem::solve`]. Then the network is
    /// as it was.
    pub fn fit_slopes<'a>(
        &mut self,
        inputs: impl AsMatrix<'a, F>,
        values: impl AsMatrix<'a, F>,
        slopes: impl AsMatrix<'a, F>,
        solver: &Solver,
    ) -> Result<Outcome> {
        let inputs = inputs.into();
        let values = values.into();
        check_points(self.architecture(), inputs)?;
        same_size(
            "the known values' number of columns",
            self.outputs(),
            values.ncols(),
        )?;
        let mut data = values_beside_slopes(inputs, values, slopes.into())?;
        let scales = self.foldable(Scales::of(data.points.view(), data.known.view()));
        standardise(&mut data, &scales);
        let mut problem = Problem::new(self);
        problem.add(Term::balanced(data))?;

        // New weights suit standardised data as they are, while fitted ones are in the user's units.
        let mut standardised = self.clone();
        standardised.fold(&scales.inputs, &inverses(&scales.outputs));
        let loss = problem.loss_and_gradient(&standardised);
        if !loss.is_ok_and(|loss| loss < FITTED * self.outputs() as f64) {
            standardised.clone_from(self);
        }
        let outcome = problem.solve(&mut standardised, solver)?;
        standardised.fold(&inverses(&scales.inputs), &scales.outputs);
        self.set_parameters(standardised.parameters())?;
        Ok(outcome)
    }

    /// Leaves out the scales that no layer could take over.
    fn foldable(&self, mut scales: Scales) -> Scales {
        let architecture = self.architecture();
        if !architecture.stages[0].is_dense() || !architecture.skips_from(0).is_empty() {
            scales.inputs.fill(Scale::NONE);
        }
        if !architecture.last().is_dense() || self.last_activation() != Activation::Linear {
            scales.outputs.fill(Scale::NONE);
        }
        scales
    }

    /// Makes the network apply `x × spread + centre` to each input, and to each output.
    fn fold(&mut self, inputs: &[Scale], outputs: &[Scale]) {
        if let Some(LayerMut {
            mut weights,
            mut biases,
        }) = self.layers_mut().next()
        {
            for (mut column, scale) in weights.columns_mut().into_iter().zip(inputs) {
                biases.scaled_add(F::of(scale.centre), &column);
                column *= F::of(scale.spread);
            }
        }
        if let Some(LayerMut {
            mut weights,
            biases,
        }) = self.layers_mut().last()
        {
            for ((mut row, bias), scale) in weights.rows_mut().into_iter().zip(biases).zip(outputs)
            {
                row *= F::of(scale.spread);
                *bias = *bias * F::of(scale.spread) + F::of(scale.centre);
            }
        }
    }
}

fn inverses(scales: &[Scale]) -> Vec<Scale> {
    scales.iter().map(|scale| scale.inverse()).collect()
}

fn standardise(KnownSlopes { points, known }: &mut KnownSlopes, scales: &Scales) {
    let of_slope = |output: &Scale, input: &Scale| Scale {
        centre: 0.0,
        spread: output.spread / input.spread,
    };
    let slopes = scales.outputs.iter().flat_map(|output| {
        scales
            .inputs
            .iter()
            .map(move |input| of_slope(output, input))
    });
    let all = scales
        .inputs
        .iter()
        .chain(&scales.outputs)
        .copied()
        .chain(slopes);
    let columns = points.columns_mut().into_iter().chain(known.columns_mut());
    for (mut column, scale) in columns.zip(all) {
        column.mapv_inplace(|value| scale.standardise(value));
    }
}
