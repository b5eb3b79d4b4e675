//! One tile's way through the layers: forward, to the loss, back, and into the gradient.
//!
//! It is inlined into `phases` and `short`, which enable the instruction set.

use super::kernels::gather::{gather, gather_classes, transpose_values};
use super::kernels::gradient::Gradient;
use super::kernels::layer::{self, FusedDerivative};
use super::kernels::{activation, loss};
use crate::activation::Activation;
use crate::data::{Batch, Matrix, Rows, TargetData};
use crate::engine::kernels::dropout::Dropout;
use crate::engine::plan::{BlockLayout, Plan};
use crate::engine::tile::Tile;
use crate::float::Float;
use core::ops::Range;
use mlp_simd::Vector;

/// What every pass needs.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub plan: &'a Plan,
    /// Whether to leave out the last activation.
    pub logits: bool,
    /// Whether a backward pass follows.
    pub learning: bool,
    pub input_gradient: bool,
    pub dropout: Option<Dropout>,
}

impl<F: Float> Batch<'_, F> {
    /// The lines of a block. A user's loss gets spare ones, for the slices that it is shown.
    #[inline(always)]
    pub fn stride(&self, layout: &BlockLayout) -> usize {
        let outputs = layout.outputs().width;
        let spare = (2 * outputs + self.targets.width(outputs)).div_ceil(2 * F::LANES) * 2;
        layout.stride + if self.built_in.is_some() { 0 } else { spare }
    }
}

impl<'a> Pass<'a> {
    /// A forward pass and nothing else.
    #[inline]
    pub fn new(plan: &'a Plan, logits: bool) -> Self {
        Self { plan, logits, learning: false, input_gradient: false, dropout: None }
    }

    /// A layer's activation and dropout, and how the next layer's backward product goes through them. Unless that
    /// is `Slopes`, or there is a softmax, the forward product does all that is needed.
    #[inline(always)]
    pub(super) fn after_product(&self, index: usize) -> (Activation, Option<&Dropout>, FusedDerivative) {
        let is_last = index + 1 == self.plan.architecture.layers.len();
        let activation = if is_last && self.logits {
            Activation::Linear
        } else {
            self.plan.architecture.layers[index].activation
        };
        let dropout = self.dropout.as_ref().filter(|_| !is_last);
        let derivative = match (activation, dropout) {
            (Activation::Softmax, _) | (Activation::Linear, None) => FusedDerivative::None,
            (Activation::Relu, None) if !(is_last && self.learning) => FusedDerivative::Relu,
            _ => FusedDerivative::Slopes,
        };
        (activation, dropout, derivative)
    }

    /// Gathers the inputs and computes each layer's values. Returns whether the inputs are finite. `direct` says
    /// that already, if the first product is done.
    #[inline(always)]
    pub(super) fn walk_forward<V: Vector<Scalar: Float>>(
        &self,
        tile: &mut Tile<'_, V>,
        parameters: &[V::Scalar],
        inputs: &Matrix<'_, V::Scalar>,
        rows: &Rows<'_>,
        direct: Option<bool>,
    ) -> bool {
        let slots = &tile.layout.slots[..];
        let finite = match direct {
            Some(finite) => finite,
            None => gather(tile, inputs, rows, slots[0].value, slots[0].transposed.filter(|_| self.learning)),
        };
        for (index, (dense, slots)) in self.plan.architecture.layers.iter().zip(slots.windows(2)).enumerate()
        {
            let (activation, dropout, derivative) = self.after_product(index);
            let slots = [slots[0].bounded(tile.small), slots[1].bounded(tile.small)];
            let is_softmax = matches!(activation, Activation::Softmax);
            if index > 0 || direct.is_none() {
                layer::forward(
                    tile,
                    &parameters[dense.start..],
                    &slots[0],
                    &slots[1],
                    derivative == FusedDerivative::Relu,
                );
            }
            if derivative == FusedDerivative::Slopes || is_softmax {
                activation::forward(tile, &slots[1], activation, self.learning);
            }
            if let Some(dropout) = dropout {
                dropout.apply(tile, &slots[1], index, !is_softmax);
            }
            if self.learning {
                transpose_values(tile, &slots[1]);
            }
        }
        finite
    }

    /// Compares the outputs with the batch's targets, if there is one, and takes their deltas back through the
    /// layers.
    #[inline(always)]
    pub(super) fn walk_backward<V: Vector<Scalar: Float>>(
        &self,
        tile: &mut Tile<'_, V>,
        parameters: &[V::Scalar],
        batch: Option<&Batch<'_, V::Scalar>>,
    ) {
        let layout = tile.layout;
        if let Some(batch) = batch {
            match &batch.targets {
                _ if batch.built_in.is_none() => {}
                TargetData::Classes(classes) => gather_classes(tile, classes, &batch.rows),
                TargetData::Values(values) => {
                    _ = gather(tile, values, &batch.rows, layout.targets.value, None)
                }
            }
            loss::loss_backward(tile, batch);
        }
        let layers = if self.learning { &self.plan.architecture.layers[..] } else { &[] };
        for (index, (dense, slots)) in layers.iter().zip(layout.slots.windows(2)).enumerate().rev() {
            let slots = [slots[0].bounded(tile.small), slots[1].bounded(tile.small)];
            let (activation, _, derivative) = self.after_product(index);
            if matches!(activation, Activation::Softmax)
                || derivative == FusedDerivative::Slopes && index + 1 == layers.len()
            {
                activation::backward(tile, &slots[1], activation);
            }
            if index > 0 || self.input_gradient {
                let derivative =
                    index.checked_sub(1).map_or(FusedDerivative::None, |before| self.after_product(before).2);
                layer::backward(tile, &parameters[dense.start..], &slots[0], &slots[1], derivative);
            }
        }
    }

    /// Adds a part of the tile's gradient to `target`, which starts where the part does, or overwrites that.
    #[inline(always)]
    pub(super) fn walk_gradient<V: Vector>(
        &self,
        tile: &Tile<'_, V>,
        small: bool,
        part: Part,
        target: &mut [V::Scalar],
        add: bool,
    ) {
        let Tile { cpu, layout, across, stride, blocks, rows, .. } = *tile;
        let lines = &*tile.lines;
        let layers = match part {
            Part::Whole => 0..self.plan.architecture.layers.len(),
            Part::Weights(index, _) | Part::Biases(index) => index..index + 1,
        };
        for index in layers {
            let dense = &self.plan.architecture.layers[index];
            let (input, output) =
                (&layout.slots[index].bounded(small), &layout.slots[index + 1].bounded(small));
            let gradient = Gradient { cpu, across, lines, stride, blocks, rows, input, output, add };
            let (weights, biases) = match &part {
                Part::Whole => (Some((dense.start, 0..output.width)), Some(dense.biases().start)),
                Part::Weights(_, outputs) => (Some((0, outputs.clone())), None),
                Part::Biases(_) => (None, Some(0)),
            };
            if let Some((start, outputs)) = weights {
                gradient.weights(outputs, &mut target[start..]);
            }
            if let Some(start) = biases {
                gradient.biases(&mut target[start..]);
            }
        }
    }
}

/// All of a gradient, or a piece of one layer's.
pub(super) enum Part {
    Whole,
    Weights(usize, Range<usize>),
    Biases(usize),
}
