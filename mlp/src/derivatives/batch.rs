//! Chosen derivatives at a batch of points.

use crate::architecture::Architecture;
use crate::data::AsMatrix;
use crate::derivatives::checks::{check_points, checked_routes};
use crate::engine::{JetRequest, JetResults, JetRoutes, TableLoss, Workspace, engine};
use crate::error::{Error, Result};
use crate::float::Float;
use crate::memory;
use crate::network::Network;
use crate::quantity::Quantity;
use core::ops::Range;
use mlp_simd::{Aligned, scan};
use ndarray::{Array2, ArrayView2};

/// Chosen derivatives of a network's outputs for its inputs, and the parameters' gradient of a loss
/// on them. Like a [`Backprop`](crate::Backprop), it serves any network of the same shape. To state
/// an equation and have it solved, use a [`Problem`](crate::Problem).
///
/// ```
/// use mlp::ndarray::array;
/// use mlp::{Activation, Derivatives, Network, Quantity};
///
/// // u = sin(2x), at x = 0.
/// let net = Network::<f64>::builder(1).layer(1, Activation::Sin).build_from(&[2.0, 0.0])?;
/// let u = Quantity::output(0);
/// let mut derivatives = Derivatives::new(&net, &[u, u.d(0), u.d(0).d(0)])?;
/// assert_eq!(derivatives.evaluate(&net, &[[0.0]])?, array![[0.0, 2.0, 0.0]]);
///
/// // The loss u′², whose gradient for the weight is 4.
/// let loss = derivatives.loss_and_gradient(&net, &[[0.0]], |_row, values, slopes| {
///     slopes[1] = 2.0 * values[1];
///     values[1] * values[1]
/// })?;
/// assert_eq!((loss, derivatives.gradient()), (4.0, &[4.0, 0.0][..]));
/// # Ok::<(), mlp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Derivatives<F: Float> {
    architecture: Architecture,
    routes: JetRoutes,
    /// The gradient, and its padding.
    padded: Aligned<F>,
    workspace: Workspace<F>,
}

impl<F: Float> Derivatives<F> {
    /// For these quantities, in this order. The work grows with the number of different derivatives,
    /// and not with the outputs of which they are taken.
    ///
    /// # Errors
    /// There is no such input or output; a derivative is past the second; a second one would pass
    /// through an activation with a kink, such as ReLU; or the network has embeddings.
    pub fn new(network: &Network<F>, quantities: &[Quantity]) -> Result<Self> {
        Ok(Self {
            architecture: network.architecture().clone(),
            routes: checked_routes::<F>(&network.plan, quantities, 0)?,
            padded: Aligned::zeros(network.padded.len()),
            workspace: Workspace::default(),
        })
    }

    /// A row for each point, with a column for each quantity.
    ///
    /// # Errors
    /// The network has another shape, the points do not fit it, or something is not finite.
    pub fn evaluate<'a>(
        &mut self,
        network: &Network<F>,
        points: impl AsMatrix<'a, F>,
    ) -> Result<Array2<F>> {
        let points = points.into();
        self.check(network, points)?;
        let columns = self.routes.quantities();
        let mut values = memory::zeros("the derivatives", (points.nrows(), columns))?;
        let rows = values.as_slice_mut().expect("it is stored row after row");
        let results = JetResults {
            gradient: &mut [],
            rows,
            columns: 0..columns,
        };
        run(
            &self.routes,
            network,
            points,
            &|_, _| (),
            results,
            &mut self.workspace,
        );
        match scan::first_non_finite(rows) {
            None => Ok(values),
            Some(_) => Err(network.blame("a derivative")),
        }
    }

    /// Returns the mean of a loss over the points, and computes its [`gradient`](Self::gradient).
    ///
    /// `loss(row, values, slopes)` gets one point's quantities. It returns that point's loss, and
    /// writes its derivative for each quantity to `slopes`, which starts as zeros. It is called in
    /// any order, from any thread. The points pass through in tiles, so the working memory does not
    /// grow with them.
    ///
    /// # Errors
    /// As [`evaluate`](Self::evaluate).
    pub fn loss_and_gradient<'a>(
        &mut self,
        network: &Network<F>,
        points: impl AsMatrix<'a, F>,
        loss: impl Fn(usize, &[f64], &mut [f64]) -> f64 + Sync,
    ) -> Result<f64> {
        let points = points.into();
        self.check(network, points)?;
        let quantities = self.routes.quantities();
        let share = 1.0 / points.nrows() as f64;
        let on_table = |rows: Range<usize>, table: &mut [f64]| {
            let mut values = alloc::vec![0.0; quantities];
            for (row, cells) in rows.zip(table.chunks_exact_mut(quantities + 1)) {
                values.copy_from_slice(&cells[..quantities]);
                cells.fill(0.0);
                cells[quantities] = loss(row, &values, &mut cells[..quantities]);
                cells.iter_mut().for_each(|cell| *cell *= share);
            }
        };
        self.padded.fill(F::zero());
        let results = JetResults {
            gradient: &mut self.padded,
            ..JetResults::default()
        };
        let mean = run(
            &self.routes,
            network,
            points,
            &on_table,
            results,
            &mut self.workspace,
        );
        if mean.is_finite() && scan::first_non_finite(self.gradient()).is_none() {
            Ok(mean)
        } else {
            Err(network.blame("the loss or its gradient"))
        }
    }

    /// The gradient, in the order of [`Network::parameters`].
    pub fn gradient(&self) -> &[F] {
        &self.padded[..self.architecture.parameters]
    }

    fn check(&self, network: &Network<F>, points: ArrayView2<'_, F>) -> Result<()> {
        if *network.architecture() != self.architecture {
            return Err(Error::Usage(
                "the network's layers differ from those for which these Derivatives were made",
            ));
        }
        check_points(&self.architecture, points)
    }
}

fn run<F: Float>(
    routes: &JetRoutes,
    network: &Network<F>,
    points: ArrayView2<'_, F>,
    loss: &TableLoss<'_>,
    results: JetResults<'_, F>,
    workspace: &mut Workspace<F>,
) -> f64 {
    let request = JetRequest {
        routes,
        parameters: &network.padded,
        unknowns: &[],
        points: &points,
    };
    engine().loss_on_jets(&request, loss, results, workspace)
}
