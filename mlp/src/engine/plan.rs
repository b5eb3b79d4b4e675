//! All that the engine works out about a network in advance.

use crate::architecture::Architecture;
use crate::engine::cost::Cost;
use crate::engine::layout::{Across, BlockLayout};
use crate::float::Float;

/// An architecture, with its layouts and costs for the vectors of one float type.
#[derive(Clone, Debug)]
pub struct Plan {
    pub architecture: Architecture,
    pub(super) by_samples: BlockLayout,
    pub(super) kept_by_samples: BlockLayout,
    pub(super) by_features: BlockLayout,
    pub(super) predicting_by_samples: BlockLayout,
    pub(super) cost_by_samples: Cost,
    pub(super) cost_by_features: Cost,
}

impl Plan {
    pub fn new<F: Float>(architecture: Architecture) -> Self {
        let lanes = mlp_simd::lanes::<F>();
        let by_samples = BlockLayout::new(&architecture, Across::Samples, lanes);
        Self {
            predicting_by_samples: by_samples.for_prediction(&architecture),
            by_samples: by_samples.for_one_pass(&architecture),
            kept_by_samples: by_samples,
            by_features: BlockLayout::new(&architecture, Across::Features, lanes),
            cost_by_samples: Cost::new(&architecture, Across::Samples, lanes),
            cost_by_features: Cost::new(&architecture, Across::Features, lanes),
            architecture,
        }
    }

    /// The length of the parameters or their gradient, with the [padding](super#past-the-end) that
    /// kernels need.
    pub fn padded_len(&self) -> usize {
        let dense_stages = self.architecture.dense_stages();
        let row_ends = dense_stages.map(|stage| stage.weights().end + 3 * stage.inputs);
        row_ends.fold(self.architecture.parameters, usize::max) + self.by_samples.rows_per_block
    }

    /// The vector multiply-adds in one product of all layers. A step of training has three such
    /// products.
    #[inline]
    pub fn work(&self, rows: usize) -> usize {
        self.by_samples
            .blocks(rows)
            .saturating_mul(self.cost_by_samples.learning / 2)
    }
}
