//! All that is worked out in advance about some derivatives of a network.

use super::channels::Channels;
use crate::activation::Activation;
use crate::architecture::{Architecture, Operation};
use crate::engine::layout::{Across, BlockLayout, OVERRUN_LINES, Slots, Widths, band_scratch};
use crate::engine::plan::Plan;
use crate::engine::route;
use crate::quantity::{Quantity, Subject};
use alloc::vec::Vec;
use core::ops::Range;

/// A run of lines, at the same place in each block.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub start: usize,
    pub width: usize,
}

impl Slot {
    /// Its first `width` lines.
    pub fn first(self, width: usize) -> Self {
        Self { width, ..self }
    }
}

/// A function of each neuron alone, with what the chain rule needs on the way back.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub argument: Slot,
    pub value: Slot,
    /// Its first three derivatives, right after the value. Only the value's block uses these.
    pub slopes: [Slot; 3],
}

/// The slots of the inputs, or of a stage.
#[derive(Clone, Copy, Debug)]
pub struct StageSlots {
    /// Its argument is what the operation gives. Without an activation, that is also its value.
    pub activation: Function,
    /// The loss's derivative for the value, and then for the argument.
    pub delta: Slot,
    pub norm: Option<NormSlots>,
    pub softmax: Option<SoftmaxSlots>,
}

#[derive(Clone, Copy, Debug)]
pub struct NormSlots {
    pub centred: Slot,
    /// From the sum of their squares to the inverse deviation.
    pub factor: Function,
    pub normalised: Slot,
}

#[derive(Clone, Copy, Debug)]
pub struct SoftmaxSlots {
    pub exponential: Function,
    /// From the exponentials' sum to its inverse.
    pub factor: Function,
}

/// Where a quantity is read.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    Output { channel: usize, output: usize },
    Unknown(usize),
}

#[derive(Clone, Debug)]
pub struct JetPlan {
    pub architecture: Architecture,
    pub channels: Channels,
    pub product_terms: Vec<[usize; 3]>,
    /// One for each quantity.
    pub sources: Vec<Source>,
    /// For the inputs, then for each stage.
    pub slots: Vec<StageSlots>,
    /// As wide as any stage, and a line more, for whatever a kernel needs in passing.
    pub spare: Slot,
    pub spare_line: Slot,
    /// The transposed inputs of the stage whose gradient is being summed.
    pub transposed: usize,
    /// What the products read of a layout: the stride, and the scratch for a band.
    pub layout: BlockLayout,
    /// The points of a tile, which has about as many blocks as one without derivatives.
    pub tile_points: usize,
    /// The vector multiply-adds for a vector's worth of points, there and back.
    pub work: usize,
}

/// Hands out the lines of a block.
struct Lines {
    end: usize,
}

impl Lines {
    fn slot(&mut self, width: usize) -> Slot {
        let start = self.end;
        self.end = start.saturating_add(width);
        Slot { start, width }
    }

    fn function_of(&mut self, argument: Slot) -> Function {
        Function {
            argument,
            value: self.slot(argument.width),
            slopes: [(); 3].map(|()| self.slot(argument.width)),
        }
    }

    fn function(&mut self, width: usize) -> Function {
        let argument = self.slot(width);
        self.function_of(argument)
    }

    fn identity(&mut self, width: usize) -> Function {
        let argument = self.slot(width);
        Function {
            argument,
            value: argument,
            slopes: [argument; 3],
        }
    }
}

impl JetPlan {
    pub fn new(plan: &Plan, quantities: &[Quantity]) -> Self {
        let architecture = &plan.architecture;
        let lanes = plan.by_samples.rows_per_block;
        let channels = Channels::new(quantities);
        let source = |quantity: &Quantity| match quantity.subject {
            Subject::Unknown(index) => Source::Unknown(index),
            Subject::Output(output) => Source::Output {
                channel: channels.of(quantity.order),
                output,
            },
        };

        let widths = architecture.stages.iter().map(|stage| stage.inputs);
        let widest = widths.fold(architecture.outputs(), usize::max);
        let mut lines = Lines { end: 0 };
        let slots = stage_slots(architecture, widest, &mut lines);
        let transposed = lines.slot(widest.next_multiple_of(lanes)).start;
        let spare = lines.slot(widest);
        let spare_line = lines.slot(1);
        let band_scratch = band_scratch(architecture, lanes);
        lines.slot(OVERRUN_LINES.saturating_add(band_scratch));

        let tile_blocks = route::tile_rows(plan) / lanes;
        Self {
            architecture: architecture.clone(),
            product_terms: channels.product_terms(),
            sources: quantities.iter().map(source).collect(),
            slots,
            spare,
            spare_line,
            transposed,
            layout: BlockLayout {
                across: Across::Samples,
                rows_per_block: lanes,
                slots: Vec::new(),
                targets: Slots::default(),
                losses: 0,
                band_scratch,
                widths: Widths::Any,
                stride: lines.end | 1,
            },
            tile_points: lanes * tile_blocks.div_ceil(channels.count()),
            work: plan.work(lanes).saturating_mul(3 * channels.count()),
            channels,
        }
    }

    pub fn quantities(&self) -> usize {
        self.sources.len()
    }

    /// The floats that a tile takes.
    pub fn tile_len(&self) -> usize {
        let lines = self.layout.stride.saturating_mul(self.channels.count());
        lines.saturating_mul(self.tile_points)
    }

    /// The points of each tile, among these.
    pub fn tiles(&self, points: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let end = points.end;
        let firsts = points.step_by(self.tile_points);
        firsts.map(move |first| first..end.min(first + self.tile_points))
    }

    pub fn outputs(&self) -> &StageSlots {
        &self.slots[self.slots.len() - 1]
    }
}

fn stage_slots(architecture: &Architecture, widest: usize, lines: &mut Lines) -> Vec<StageSlots> {
    // Deltas take turns in two buffers, which then stay in the cache.
    let buffers = [lines.slot(widest), lines.slot(widest)];
    let mut slots = alloc::vec![StageSlots {
        activation: lines.identity(architecture.inputs()),
        delta: buffers[1].first(architecture.inputs()),
        norm: None,
        softmax: None,
    }];
    for (index, stage) in architecture.stages.iter().enumerate() {
        let width = stage.outputs;
        let activation = match stage.activation {
            Activation::Linear => lines.identity(width),
            _ => lines.function(width),
        };
        let delta = match stage.operation {
            // These are needed again where the block starts.
            Operation::Residual { .. } => lines.slot(width),
            _ => buffers[index % 2].first(width),
        };
        let norm = matches!(stage.operation, Operation::LayerNorm(_)).then(|| NormSlots {
            centred: lines.slot(width),
            factor: lines.function(1),
            normalised: lines.slot(width),
        });
        let softmax = (stage.activation == Activation::Softmax).then(|| SoftmaxSlots {
            exponential: lines.function_of(activation.argument),
            factor: lines.function(1),
        });
        slots.push(StageSlots {
            activation,
            delta,
            norm,
            softmax,
        });
    }
    slots
}
