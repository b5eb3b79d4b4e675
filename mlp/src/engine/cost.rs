//! Estimates of a network's work, by which routes and threads are chosen.

use crate::architecture::{Architecture, Stage};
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
        for stage in &architecture.stages {
            let cost = if stage.is_dense() {
                Self::of_product(stage, across, lanes)
            } else {
                Self::of_sweeps(stage, across, lanes)
            };
            total.learning = total.learning.saturating_add(cost.learning);
            total.predicting = total.predicting.saturating_add(cost.predicting);
        }
        total
    }

    /// Any other stage goes over its lines a few times.
    fn of_sweeps(stage: &Stage, across: Across, lanes: usize) -> Self {
        let lines = across.lines(stage.outputs, lanes);
        let count = lines.saturating_mul(12).saturating_add(40);
        Self {
            learning: count,
            predicting: count,
        }
    }

    fn of_product(layer: &Stage, across: Across, lanes: usize) -> Self {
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
