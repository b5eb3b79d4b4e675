//! Where each number lies in a block. The [front page](super) has a picture.

use crate::activation::Activation;
use crate::architecture::{Architecture, Operation, Stage};
use alloc::vec::Vec;
use mlp_simd::MAX_LANES;

/// Up to this many parameters stay in the second-level cache, beside their gradient and a tile.
pub const CACHED_PARAMETERS: usize = 1 << 16;
/// Up to this width, a short batch spends more on finding its way than on arithmetic.
const SMALL_WIDTH: usize = 16;
/// The rows of a large product that are computed together: a multiple of all micro-tile heights and
/// lane counts.
pub const BAND: usize = 48;
/// The lines that a sum over samples may read past a slot. It takes four lines at a time while it
/// needs no more than four, and otherwise a vector's worth, of which it needs at least five.
pub const OVERRUN_LINES: usize = MAX_LANES - 5;

/// What lies across the lanes of a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Across {
    /// A block is a vector's worth of samples, with a line for each feature. No width wastes a
    /// lane.
    Samples,
    /// A block is one sample, padded with zeros to whole lines. For batches narrower than a vector.
    Features,
}

impl Across {
    #[inline(always)]
    pub fn rows_per_block(self, lanes: usize) -> usize {
        if self == Self::Samples { lanes } else { 1 }
    }

    /// The lines of a block that hold `width` features.
    pub fn lines(self, width: usize, lanes: usize) -> usize {
        width.div_ceil(lanes / self.rows_per_block(lanes))
    }
}

/// What is known about the widths of a network's layers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Widths {
    Any,
    /// None is above [`SMALL_WIDTH`], and samples lie across the lanes.
    Small,
}

impl Widths {
    /// A stage's operation. A tile is small only in the short step, which takes plain stacks, so
    /// there the compiler drops the other kernels.
    #[inline(always)]
    pub fn operation(self, stage: &Stage) -> Operation {
        match self {
            Self::Small => Operation::Dense {
                outputs: stage.outputs,
            },
            Self::Any => stage.operation,
        }
    }
}

/// The lines that a block keeps for the inputs, for one stage's outputs, or for the targets.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Slots {
    pub width: usize,
    /// The length of `value`, `slope` and `delta`.
    pub lines: usize,
    pub value: usize,
    /// The activation's derivative.
    pub slope: usize,
    /// The loss's derivative. It may [take the place](BlockLayout::for_one_pass) of `value`, so a
    /// kernel must read a line's value before it writes that line's delta.
    pub delta: usize,
    /// In [`Across::Samples`], a copy of `value` with features across the lanes,
    /// `[feature vector][sample]`, if the next stage's weight gradient wants one.
    pub transposed: Option<usize>,
    /// For a norm or the input stage: as many lines again, with each sample's terms of the
    /// parameters' gradient. Then come two for a norm's statistics.
    pub terms: usize,
}

impl Slots {
    /// The same slots. With [`Widths::Small`] as a constant, the compiler learns their bound, and
    /// drops loops.
    #[inline(always)]
    pub fn bounded(&self, widths: Widths) -> Self {
        // This changes no width from 1 to the bound.
        let width = self.width.wrapping_sub(1) % SMALL_WIDTH + 1;
        match widths {
            Widths::Any => *self,
            Widths::Small => Self {
                width,
                lines: width,
                ..*self
            },
        }
    }
}

/// The map of a block.
#[derive(Clone, Debug)]
pub struct BlockLayout {
    pub across: Across,
    pub rows_per_block: usize,
    /// For the inputs, then for each stage.
    pub slots: Vec<Slots>,
    pub targets: Slots,
    /// A line with each sample's loss, and one that starts with their weighted sum.
    pub losses: usize,
    /// The lines at the end of a block that can take a band of weights.
    pub band_scratch: usize,
    pub widths: Widths,
    /// The lines of a block. It is odd, which keeps the blocks out of each other's cache sets.
    pub stride: usize,
}

impl BlockLayout {
    pub fn new(architecture: &Architecture, across: Across, lanes: usize) -> Self {
        let stages = &architecture.stages;
        let by_samples = across == Across::Samples;
        let rows_per_block = across.rows_per_block(lanes);
        let mut end = 0_usize;
        let mut take = |lines: usize| {
            let start = end;
            end = end.saturating_add(lines);
            start
        };

        // All values come first, so that a forward pass touches only the start of a block.
        let mut slots = Vec::with_capacity(stages.len() + 1);
        for width in stages
            .iter()
            .map(|stage| stage.inputs)
            .chain([architecture.outputs()])
        {
            let lines = across.lines(width, lanes);
            slots.push(Slots {
                width,
                lines,
                value: take(lines),
                ..Slots::default()
            });
        }
        for (index, slots) in slots.iter_mut().enumerate() {
            slots.slope = take(slots.lines);
            slots.delta = take(slots.lines);
            let wants_transposed = |next: &Stage| next.is_dense() && !is_thin(next);
            if by_samples && stages.get(index).is_some_and(wants_transposed) {
                slots.transposed = Some(take(slots.width.next_multiple_of(lanes)));
            }
            if index > 0
                && matches!(
                    stages[index - 1].operation,
                    Operation::LayerNorm(_) | Operation::Embed
                )
            {
                slots.terms = take(slots.lines.saturating_add(2));
            }
        }
        let outputs = slots[stages.len()];
        let targets = Slots {
            value: take(outputs.lines),
            ..outputs
        };
        // The losses need two lines, which may be among those that are only read in passing.
        let losses = take(OVERRUN_LINES);

        let band_scratch = if by_samples {
            band_scratch(architecture, lanes)
        } else {
            0
        };
        take(band_scratch);

        let is_small = by_samples && slots.iter().all(|slots| slots.width <= SMALL_WIDTH);
        let widths = if is_small { Widths::Small } else { Widths::Any };
        Self {
            across,
            rows_per_block,
            slots,
            targets,
            losses,
            band_scratch,
            widths,
            stride: end | 1,
        }
    }

    /// A layout for one pass there and back, with samples across the lanes. Deltas overwrite values
    /// that are not needed again, which saves a trip to cold memory: 3% of a step on
    /// `residual`.
    pub fn for_one_pass(&self, architecture: &Architecture) -> Self {
        let mut layout = self.clone();
        let stages = &architecture.stages;
        for (index, reader) in stages.iter().enumerate() {
            let slots = &mut layout.slots[index];
            let writer = stages[..index].last();
            let gradient_needs_them = match reader.operation {
                Operation::Dense { .. } => slots.transposed.is_none(),
                Operation::Embed => true,
                Operation::LayerNorm(_) | Operation::Residual { .. } => false,
            };
            let backward_needs_them = writer.is_some_and(|writer| match writer.activation {
                Activation::Softmax => true,
                Activation::Relu => !architecture.skips_from(index).is_empty(),
                _ => writer.operation == Operation::Embed,
            });
            if !gradient_needs_them && !backward_needs_them {
                slots.delta = slots.value;
            }
        }
        layout
    }

    /// A layout with values alone. Stages take turns in two buffers, which then stay in the
    /// first-level cache. The inputs of a residual block hold on to theirs until it ends.
    pub fn for_prediction(&self, architecture: &Architecture) -> Self {
        struct Buffer {
            lines: usize,
            /// The last stage that reads what it holds.
            last_reader: usize,
        }
        let mut buffers: Vec<Buffer> = Vec::new();
        let mut chosen = Vec::with_capacity(self.slots.len());
        // The slots at `index` are written by the stage before, and read by the stage `index`.
        for (index, slots) in self.slots.iter().enumerate() {
            let last_skip = architecture.skips_from(index).last();
            let last_reader = last_skip.map_or(index, |skip| skip.to);
            let is_free = |buffer: &Buffer| buffer.last_reader + 1 < index;
            let free = buffers.iter().position(is_free).unwrap_or_else(|| {
                buffers.push(Buffer {
                    lines: 0,
                    last_reader,
                });
                buffers.len() - 1
            });
            buffers[free].lines = buffers[free].lines.max(slots.lines);
            buffers[free].last_reader = last_reader;
            chosen.push(free);
        }

        let start_of = |buffer: usize| buffers[..buffer].iter().map(|it| it.lines).sum();
        let slots = self.slots.iter().zip(chosen).map(|(slots, buffer)| Slots {
            value: start_of(buffer),
            transposed: None,
            ..*slots
        });
        Self {
            slots: slots.collect(),
            stride: start_of(buffers.len()) | 1,
            ..*self
        }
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

/// Whether a row or column of a layer's weights is too short to fill a useful part of a vector. Its
/// gradient is then summed across the lanes, and needs no transposed inputs.
pub fn is_thin(layer: &Stage) -> bool {
    layer.inputs <= 4 || layer.outputs <= 2
}

/// The lines that a band of the largest layer's weights takes, if any layer goes in bands.
pub fn band_scratch(architecture: &Architecture, lanes: usize) -> usize {
    let large = architecture
        .dense_stages()
        .filter(|layer| layer.weights().len() > CACHED_PARAMETERS);
    large
        .map(|layer| (layer.outputs + 1).saturating_mul(BAND / lanes))
        .max()
        .unwrap_or(0)
}
