//! A network's sizes, and where its numbers lie in a tile.
//!
//! A tile is a run of *blocks*. A block holds all that some samples need in all layers, in *lines* of one vector
//! each. So any run of blocks is one slice, which a thread can take.

use crate::architecture::{Architecture, Dense};
use crate::float::Float;
use alloc::vec::Vec;

/// Up to this many parameters stay in the second-level cache, beside their gradient and a tile.
pub const CACHED_PARAMETERS: usize = 1 << 16;
/// Up to this width, a short batch spends more on finding its way than on arithmetic.
const SMALL_WIDTH: usize = 16;
/// The rows of a large product that are computed together: a multiple of all tile heights and lane counts.
pub const BAND: usize = 48;

/// Whether a row or column of a layer's weights is too short to fill a useful part of a vector.
pub fn is_thin(layer: &Dense) -> bool {
    layer.inputs <= 4 || layer.outputs <= 2
}

/// What lies across the lanes of a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Across {
    /// A block is a vector's worth of samples, with a line for each feature. No width wastes a lane.
    Samples,
    /// A block is one sample, padded with zeros to whole lines. For batches narrower than a vector.
    Features,
}

/// The lines that a block keeps for the inputs, for one layer's outputs, or for the targets.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Slots {
    pub width: usize,
    /// The length of `value`, `slope` and `delta`.
    pub lines: usize,
    pub value: usize,
    /// The activation's derivative.
    pub slope: usize,
    /// The loss's derivative.
    pub delta: usize,
    /// In [`Across::Samples`], a copy of `value` with features across the lanes, `[feature vector][sample]`, if the
    /// next layer's weight gradient wants one.
    pub transposed: Option<usize>,
}

impl Slots {
    /// The same slots. If they are those of a `small` layout, the compiler learns how wide they can be.
    #[inline(always)]
    pub fn bounded(&self, small: bool) -> Self {
        let width = self.width.wrapping_sub(1) % SMALL_WIDTH + 1;
        if small { Self { width, lines: width, ..*self } } else { *self }
    }
}

/// The map of a block.
#[derive(Clone, Debug, PartialEq)]
pub struct BlockLayout {
    pub across: Across,
    pub rows_per_block: usize,
    /// For the inputs, then for each layer.
    pub slots: Vec<Slots>,
    pub targets: Slots,
    /// A line with each sample's loss, and one that starts with their weighted sum.
    pub losses: usize,
    /// The lines at the end of a block that can take a band of weights.
    pub band_scratch: usize,
    /// Whether samples lie across the lanes, and no layer is wider than [`SMALL_WIDTH`].
    pub small: bool,
    /// The lines of a block.
    pub stride: usize,
    cost: Cost,
}

/// Rough counts of the instructions that one block takes in one product of all layers, fitted to where the two layouts
/// cross in `benches/sweep.rs`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Cost {
    learning: usize,
    predicting: usize,
}

impl Cost {
    fn new(across: Across, lanes: usize, layers: &[Dense]) -> Self {
        layers.iter().fold(Self::default(), |cost, layer| {
            let lines = layer.inputs.div_ceil(lanes);
            let plus = |sum: usize, per_output: usize, fixed: usize| {
                layer.outputs.saturating_mul(per_output).saturating_add(fixed).saturating_add(sum)
            };
            match across {
                Across::Samples => Self {
                    learning: plus(
                        cost.learning,
                        2 * layer.inputs + 12,
                        if is_thin(layer) { 0 } else { 150 },
                    ),
                    predicting: plus(cost.predicting, 2 * layer.inputs + 2, 20),
                },
                Across::Features => Self {
                    learning: plus(cost.learning, 2 * lines + 2, 30),
                    predicting: plus(cost.predicting, 2 * lines + 4, 30),
                },
            }
        })
    }
}

impl BlockLayout {
    fn new(across: Across, lanes: usize, layers: &[Dense]) -> Self {
        let rows_per_block = if across == Across::Samples { lanes } else { 1 };
        let lines = |width: usize| width.div_ceil(lanes / rows_per_block);
        let mut end = 0_usize;
        let mut take = |lines: usize| {
            let start = end;
            end = end.saturating_add(lines);
            start
        };
        let widths = layers.iter().map(|layer| layer.inputs).chain(layers.last().map(|layer| layer.outputs));
        let mut slots: Vec<Slots> = widths
            .map(|width| Slots { width, lines: lines(width), value: take(lines(width)), ..Slots::default() })
            .collect();
        for (index, slots) in slots.iter_mut().enumerate() {
            (slots.slope, slots.delta) = (take(slots.lines), take(slots.lines));
            if across == Across::Samples && layers.get(index).is_some_and(|next| !is_thin(next)) {
                slots.transposed = Some(take(slots.width.next_multiple_of(lanes)));
            }
        }
        let outputs = slots[layers.len()];
        let targets = Slots { value: take(outputs.lines), ..outputs };
        // Sums over lines read up to 11 past the end of a slot.
        let losses = take(11);
        let large = layers
            .iter()
            .filter(|layer| across == Across::Samples && layer.weights().len() > CACHED_PARAMETERS);
        let band_scratch =
            large.map(|layer| (layer.outputs + 1).saturating_mul(BAND / lanes)).max().unwrap_or(0);
        take(band_scratch);
        let cost = Cost::new(across, lanes, layers);
        let small = across == Across::Samples && slots.iter().all(|slots| slots.width <= SMALL_WIDTH);
        // Odd strides keep the blocks' lines out of each other's cache sets.
        Self { across, rows_per_block, slots, targets, losses, band_scratch, small, stride: end | 1, cost }
    }

    /// A layout with values alone. Layers take turns in two slots, which then stay in the first-level cache.
    fn for_prediction(&self) -> Self {
        let longest = |turn: usize| {
            self.slots.iter().skip(turn).step_by(2).fold(0, |most, slots| slots.lines.max(most))
        };
        let slots = self.slots.iter().enumerate();
        let slots =
            slots.map(|(index, slots)| Slots { value: index % 2 * longest(0), transposed: None, ..*slots });
        Self { slots: slots.collect(), stride: (longest(0) + longest(1)) | 1, ..*self }
    }

    /// The blocks that hold `rows`.
    #[inline(always)]
    pub fn blocks(&self, rows: usize) -> usize {
        (rows + self.rows_per_block - 1) >> self.rows_per_block.trailing_zeros()
    }

    #[inline(always)]
    pub fn outputs(&self) -> &Slots {
        &self.slots[self.slots.len() - 1]
    }
}

/// An architecture, with its layouts for vectors of one float type.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub architecture: Architecture,
    pub by_samples: BlockLayout,
    by_features: BlockLayout,
    predicting_by_samples: BlockLayout,
}

impl Plan {
    pub fn new<F: Float>(architecture: Architecture) -> Self {
        let by_samples = BlockLayout::new(Across::Samples, mlp_simd::lanes::<F>(), &architecture.layers);
        let by_features = BlockLayout::new(Across::Features, mlp_simd::lanes::<F>(), &architecture.layers);
        Self { architecture, predicting_by_samples: by_samples.for_prediction(), by_samples, by_features }
    }

    /// The length of the parameters or their gradient with memory for the kernels, which read up to three rows
    /// and a vector past a layer's weights.
    pub fn padded_len(&self) -> usize {
        let spill = self.architecture.layers.iter().map(|layer| layer.weights().end + 3 * layer.inputs);
        spill.fold(self.architecture.parameters, usize::max) + self.by_samples.rows_per_block
    }

    #[inline]
    fn is_narrow(&self, rows: usize, cost: impl Fn(Cost) -> usize) -> bool {
        let total = |layout: &BlockLayout| cost(layout.cost).saturating_mul(layout.blocks(rows));
        rows < 3 * self.by_samples.rows_per_block && total(&self.by_features) < total(&self.by_samples)
    }

    /// The cheaper layout for a batch of `rows`.
    #[inline]
    pub fn plan(&self, rows: usize) -> &BlockLayout {
        if self.is_narrow(rows, |cost| cost.learning) { &self.by_features } else { &self.by_samples }
    }

    /// The same, for a batch that is only predicted.
    #[inline]
    pub fn prediction_plan(&self, rows: usize) -> &BlockLayout {
        if self.is_narrow(rows, |cost| cost.predicting) {
            &self.by_features
        } else {
            &self.predicting_by_samples
        }
    }

    /// For a forward pass that is kept. It has a prediction's layout, and so its bits.
    #[inline]
    pub fn keeping_plan(&self, rows: usize) -> &BlockLayout {
        if self.is_narrow(rows, |cost| cost.predicting) { &self.by_features } else { &self.by_samples }
    }

    /// The rows whose gradient is summed in registers. A large gradient is worth fewer trips to memory.
    #[inline]
    pub fn tile_rows(&self) -> usize {
        if self.architecture.parameters <= CACHED_PARAMETERS { 64 } else { 256 }
    }

    /// A batch of more rows is halved, and each half gets a gradient of its own.
    #[inline]
    pub fn shard_rows(&self) -> usize {
        if self.architecture.parameters <= CACHED_PARAMETERS { 128 } else { 2048 }
    }

    /// The vector multiply-adds in one product of all layers.
    #[inline]
    pub fn work(&self, rows: usize) -> usize {
        self.by_samples.blocks(rows).saturating_mul(self.by_samples.cost.learning / 2)
    }
}
