//! The walk's three phases, each compiled once for any tile, and shared among threads.

use super::kernels::layer::FusedDerivative;
use super::kernels::{long_rows, own_loss};
use crate::data::{Batch, Matrix, Rows};
use crate::engine::tile::Tile;
use crate::engine::walk::{Part, Pass};
use crate::float::Float;
use mlp_simd::threads::Chunks;
use mlp_simd::{Vector, threads, vectorized};

impl Pass<'_> {
    /// [`walk_forward`](Self::walk_forward). For a run of rows, `long_rows` may hold the first layer's panels.
    #[inline(never)]
    pub fn forward<V: Vector<Scalar: Float>>(
        &self,
        tile: &mut Tile<'_, V>,
        parameters: &[V::Scalar],
        inputs: &Matrix<'_, V::Scalar>,
        rows: &Rows<'_>,
        long_rows: Option<&[V::Scalar]>,
    ) -> bool {
        let direct = match (long_rows, inputs.flat) {
            (Some(packed), Some(flat)) => {
                let rows = &flat[rows.get(tile.first) * self.plan.architecture.inputs()..];
                Some(long_rows::forward(tile, packed, rows, self.after_product(0).2 == FusedDerivative::Relu))
            }
            _ => None,
        };
        vectorized!(tile.cpu, self.walk_forward(&mut tile.local(), parameters, inputs, rows, direct))
    }

    /// [`walk_backward`](Self::walk_backward), with any loss.
    #[inline(never)]
    pub fn backward<V: Vector<Scalar: Float>>(
        &self,
        tile: &mut Tile<'_, V>,
        parameters: &[V::Scalar],
        batch: Option<&Batch<'_, V::Scalar>>,
    ) {
        if let Some(batch) = batch.filter(|batch| batch.built_in.is_none()) {
            own_loss::call(tile, batch);
        }
        vectorized!(tile.cpu, self.walk_backward(&mut tile.local(), parameters, batch))
    }

    /// All of the way but the gradient, on as many threads as it deserves. Returns the weighted sum of losses.
    #[inline(always)]
    pub fn propagate<V: Vector<Scalar: Float>>(
        &self,
        tile: &mut Tile<'_, V>,
        parameters: &[V::Scalar],
        batch: &Batch<'_, V::Scalar>,
        threaded: bool,
    ) -> f64 {
        tile.in_groups(
            if threaded { self.plan.work(tile.rows) } else { 0 },
            #[inline(always)]
            |tile| {
                self.forward(tile, parameters, &batch.inputs, &batch.rows, None);
                self.backward(tile, parameters, Some(batch));
            },
        );
        tile.loss()
    }

    /// Adds the tile's gradient to `gradient`, or overwrites that. Threads take whole rows of weights.
    #[inline(always)]
    pub fn gradient<V: Vector>(
        &self,
        tile: &Tile<'_, V>,
        gradient: &mut [V::Scalar],
        add: bool,
        threaded: bool,
    ) {
        let layers = &self.plan.architecture.layers;
        if !threaded || threads::helpers(self.plan.work(tile.rows)) < 2 {
            return self.gradient_part(tile, Part::Whole, gradient, add);
        }
        for (index, dense) in layers.iter().enumerate() {
            let helpers = threads::helpers(dense.weights().len().saturating_mul(tile.rows + 8) / V::LANES);
            threads::for_each(
                helpers,
                Chunks::new(&mut gradient[dense.weights()], dense.inputs),
                &|Chunks { first, values: rows, .. }| {
                    self.gradient_part(
                        tile,
                        Part::Weights(index, first..first + rows.len() / dense.inputs),
                        rows,
                        add,
                    );
                },
            );
            let biases = &mut gradient[dense.biases().start..];
            self.gradient_part(tile, Part::Biases(index), biases, add);
        }
    }

    #[inline(never)]
    fn gradient_part<V: Vector>(&self, tile: &Tile<'_, V>, part: Part, target: &mut [V::Scalar], add: bool) {
        vectorized!(tile.cpu, self.walk_gradient(tile, false, part, target, add))
    }
}
