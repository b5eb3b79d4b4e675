//! Which stages make up each layer, and each residual block.

use crate::activation::Activation;
use crate::architecture::stage::Operation;
use crate::error::{Error, Result};
use alloc::vec::Vec;
use core::ops::Range;

/// The stages of one layer.
#[derive(Clone, Debug)]
pub struct LayerStages {
    pub all: Range<usize>,
    pub dense: usize,
    /// The one that [has its neurons](super::Stage::has_neurons).
    pub neurons: usize,
}

/// A residual connection: the stage `to` adds the inputs of the stage `from`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Skip {
    pub from: usize,
    pub to: usize,
}

/// All of them, in ascending order.
pub fn skips_of(stages: &[(Operation, Activation)]) -> Result<Vec<Skip>> {
    let mut skips = Vec::new();
    let mut layers = 0_usize;
    let mut last_dense = None;
    for (index, &(operation, _)) in stages.iter().enumerate() {
        if let Operation::Dense { .. } = operation {
            layers += 1;
            last_dense = Some(index);
        }
        let Operation::Residual { span } = operation else {
            continue;
        };
        let from = index.checked_sub(span);
        let problem = match from.filter(|&from| stages[from].0 != Operation::Embed) {
            None => "a residual block ends that has no start",
            Some(from) if last_dense < Some(from) => "a residual block ends that has no layer",
            Some(from) => {
                skips.push(Skip { from, to: index });
                continue;
            }
        };
        let layer = layers.saturating_sub(1);
        return Err(Error::Architecture { layer, problem });
    }
    skips.sort_unstable();
    Ok(skips)
}

/// Those of the ascending `skips` that start at this stage.
#[inline]
pub fn starting_at(skips: &[Skip], stage: usize) -> &[Skip] {
    let start = skips.partition_point(|skip| skip.from < stage);
    let end = skips.partition_point(|skip| skip.from <= stage);
    &skips[start..end]
}

/// Sorts the stages into layers, as [`Stage`](super::Stage) says.
pub fn layers_of(stages: &[(Operation, Activation)], skips: &[Skip]) -> Result<Vec<LayerStages>> {
    let mut layers: Vec<LayerStages> = Vec::new();
    // The first of the stages that wait for their dense one.
    let mut waiting = Some(0);
    for (index, (operation, _)) in stages.iter().enumerate() {
        if !starting_at(skips, index).is_empty() {
            waiting.get_or_insert(index);
        }
        if let Operation::Dense { .. } = operation {
            layers.push(LayerStages {
                all: waiting.take().unwrap_or(index)..index + 1,
                dense: index,
                neurons: index,
            });
        } else if let Some(layer) = layers.last_mut().filter(|_| waiting.is_none()) {
            layer.all.end = index + 1;
            let follows_the_product =
                index == layer.dense + 1 && stages[layer.dense].1 == Activation::Linear;
            if follows_the_product && matches!(operation, Operation::LayerNorm(_)) {
                layer.neurons = index;
            }
        }
    }
    if layers.is_empty() {
        return Err(Error::empty("a network", "layer"));
    }
    Ok(layers)
}
