//! Estimates of a network's work, by which routes and threads are chosen.

use crate::architecture::{Architecture, Dense};
use crate::engine::layout::{Across, is_thin};

/// Rough counts of the instructions that one block takes in one product of all layers. The
/// constants were fitted to where the two layouts cross in `benches/sweep.rs`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub learning: usize,
    pub predicting: usize,
}

impl Cost {
    pub fn new(architecture: &Architecture, across: Across, lanes: usize) -> Self {
        let mut total = Self::default();
        for layer in &architecture.layers {
            let cost = Self::of_layer(layer, across, lanes);
            total.learning = total.learning.saturating_add(cost.learning);
            total.predicting = total.predicting.saturating_add(cost.predicting);
        }
        total
    }

    fn of_layer(layer: &Dense, across: Across, lanes: usize) -> Self {
        let count = |per_output: usize, fixed: usize| {
            layer
                .outputs
                .saturating_mul(per_output)
                .saturating_add(fixed)
        };
        match across {
            Across::Samples => {
                let transposition = if is_thin(layer) { 0 } else { 150 };
                Self {
                    learning: count(2 * layer.inputs + 12, transposition),
                    predicting: count(2 * layer.inputs + 2, 20),
                }
            }
            Across::Features => {
                let lines = layer.inputs.div_ceil(lanes);
                Self {
                    learning: count(2 * lines + 2, 30),
                    predicting: count(2 * lines + 4, 30),
                }
            }
        }
    }
}
