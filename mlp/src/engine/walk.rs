//! One tile's way through the layers: forward, to the loss, back, and into the gradient.

use super::kernels::gather::{gather, gather_classes, transpose_values};
use super::kernels::gradient::Gradient;
use super::kernels::layer::{self, Gate};
use super::kernels::{activation, long_rows, loss};
use super::plan::{Plan, Shape};
use super::source::{Matrix, Rows};
use super::{Dropout, tile::Tile};
use crate::samples::{TargetData, Weights};
use crate::{Activation, Float, Loss, LossFunction};
use core::ops::Range;
use mlp_optim::cpu::{Vector, threads};
use mlp_optim::vectorized;

/// What every pass needs.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub shape: &'a Shape,
    /// Whether to leave out the last activation.
    pub logits: bool,
    /// Whether a backward pass follows.
    pub learning: bool,
    pub input_gradient: bool,
    pub dropout: Option<Dropout>,
}

/// A batch with its targets and loss.
#[derive(Clone, Copy)]
pub struct Lesson<'a, F: Float> {
    pub inputs: Matrix<'a, F>,
    pub targets: TargetData<'a, F>,
    pub weights: Weights<'a, F>,
    pub rows: Rows<'a>,
    pub loss: &'a dyn LossFunction<F>,
    pub built_in: Option<Loss>,
    /// The factor on each weighted sample's gradient.
    pub scale: f64,
}

impl<F: Float> Lesson<'_, F> {
    /// The lines of a unit. A user's loss gets spare ones, for the slices that it is shown.
    #[inline(always)]
    pub fn stride(&self, plan: &Plan) -> usize {
        let outputs = plan.outputs().width;
        let spare = (2 * outputs + self.targets.width(outputs)).div_ceil(2 * F::LANES) * 2;
        plan.stride + if self.built_in.is_some() { 0 } else { spare }
    }
}

impl<'a> Job<'a> {
    /// A forward pass and nothing else.
    #[inline]
    pub fn new(shape: &'a Shape, logits: bool) -> Self {
        Self { shape, logits, learning: false, input_gradient: false, dropout: None }
    }

    /// A layer's activation and dropout, and how the next layer's backward product goes through them. Unless that
    /// is `Slopes`, or there is a softmax, the forward product does all that is needed.
    #[inline(always)]
    fn after_product(&self, index: usize) -> (Activation, Option<&Dropout>, Gate) {
        let is_last = index + 1 == self.shape.layers.len();
        let activation =
            if is_last && self.logits { Activation::Linear } else { self.shape.layers[index].activation };
        let dropout = self.dropout.as_ref().filter(|_| !is_last);
        let gate = match (activation, dropout) {
            (Activation::Softmax, _) | (Activation::Linear, None) => Gate::Open,
            (Activation::Relu, None) if !(is_last && self.learning) => Gate::Positive,
            _ => Gate::Slopes,
        };
        (activation, dropout, gate)
    }

    /// Gathers the inputs and computes each layer's values. Returns whether the inputs are finite.
    /// For a run of rows, `long_rows` may hold the first layer's panels.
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
                let rows = &flat[rows.get(tile.first) * self.shape.inputs()..];
                Some(long_rows::forward(tile, packed, rows, self.after_product(0).2 == Gate::Positive))
            }
            _ => None,
        };
        vectorized!(tile.cpu, self.forward_inlined(&mut tile.local(), parameters, inputs, rows, direct))
    }

    #[inline(always)]
    pub(super) fn forward_inlined<V: Vector<Scalar: Float>>(
        &self,
        tile: &mut Tile<'_, V>,
        parameters: &[V::Scalar],
        inputs: &Matrix<'_, V::Scalar>,
        rows: &Rows<'_>,
        direct: Option<bool>,
    ) -> bool {
        let slots = &tile.plan.slots[..];
        let finite = match direct {
            Some(finite) => finite,
            None => gather(tile, inputs, rows, slots[0].value, slots[0].transposed.filter(|_| self.learning)),
        };
        for (index, (dense, slots)) in self.shape.layers.iter().zip(slots.windows(2)).enumerate() {
            let (activation, dropout, gate) = self.after_product(index);
            let slots = [tile.bounded(&slots[0]), tile.bounded(&slots[1])];
            let is_softmax = matches!(activation, Activation::Softmax);
            if index > 0 || direct.is_none() {
                layer::forward(
                    tile,
                    &parameters[dense.start..],
                    &slots[0],
                    &slots[1],
                    gate == Gate::Positive,
                );
            }
            if gate == Gate::Slopes || is_softmax {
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

    /// Compares the outputs with the lesson's targets, if there is one, and takes their deltas back through the
    /// layers.
    #[inline(never)]
    pub fn backward<V: Vector<Scalar: Float>>(
        &self,
        tile: &mut Tile<'_, V>,
        parameters: &[V::Scalar],
        lesson: Option<&Lesson<'_, V::Scalar>>,
    ) {
        if let Some(lesson) = lesson.filter(|lesson| lesson.built_in.is_none()) {
            call_own_loss(tile, lesson);
        }
        vectorized!(tile.cpu, self.backward_inlined(&mut tile.local(), parameters, lesson))
    }

    #[inline(always)]
    pub(super) fn backward_inlined<V: Vector<Scalar: Float>>(
        &self,
        tile: &mut Tile<'_, V>,
        parameters: &[V::Scalar],
        lesson: Option<&Lesson<'_, V::Scalar>>,
    ) {
        let plan = tile.plan;
        if let Some(lesson) = lesson {
            match &lesson.targets {
                _ if lesson.built_in.is_none() => {}
                TargetData::Classes(classes) => gather_classes(tile, classes, &lesson.rows),
                TargetData::Values(values) => {
                    _ = gather(tile, values, &lesson.rows, plan.targets.value, None)
                }
            }
            loss::meet_targets(tile, lesson);
        }
        let layers = if self.learning { &self.shape.layers[..] } else { &[] };
        for (index, (dense, slots)) in layers.iter().zip(plan.slots.windows(2)).enumerate().rev() {
            let slots = [tile.bounded(&slots[0]), tile.bounded(&slots[1])];
            let (activation, _, gate) = self.after_product(index);
            if matches!(activation, Activation::Softmax) || gate == Gate::Slopes && index + 1 == layers.len()
            {
                activation::backward(tile, &slots[1], activation);
            }
            if index > 0 || self.input_gradient {
                let gate = index.checked_sub(1).map_or(Gate::Open, |before| self.after_product(before).2);
                layer::backward(tile, &parameters[dense.start..], &slots[0], &slots[1], gate);
            }
        }
    }

    /// All of the way but the gradient, on as many threads as it deserves. Returns the weighted sum of losses.
    #[inline(always)]
    pub fn propagate<V: Vector<Scalar: Float>>(
        &self,
        tile: &mut Tile<'_, V>,
        parameters: &[V::Scalar],
        lesson: &Lesson<'_, V::Scalar>,
        threaded: bool,
    ) -> f64 {
        tile.in_groups(
            if threaded { self.shape.work(tile.rows) } else { 0 },
            #[inline(always)]
            |tile| {
                self.forward(tile, parameters, &lesson.inputs, &lesson.rows, None);
                self.backward(tile, parameters, Some(lesson));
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
        let layers = &self.shape.layers;
        if !threaded || threads::helpers(self.shape.work(tile.rows)) < 2 {
            return self.gradient_part(tile, Part::Whole, gradient, add);
        }
        for (index, dense) in layers.iter().enumerate() {
            let helpers = threads::helpers(dense.weights().len().saturating_mul(tile.rows + 8) / V::LANES);
            threads::split(helpers, &mut gradient[dense.weights()], dense.inputs, &|first, rows| {
                self.gradient_part(
                    tile,
                    Part::Weights(index, first..first + rows.len() / dense.inputs),
                    rows,
                    add,
                );
            });
            let biases = &mut gradient[dense.biases().start..];
            self.gradient_part(tile, Part::Biases(index), biases, add);
        }
    }

    /// `target` starts where the part does.
    #[inline(never)]
    fn gradient_part<V: Vector>(&self, tile: &Tile<'_, V>, part: Part, target: &mut [V::Scalar], add: bool) {
        vectorized!(tile.cpu, self.gradient_inlined(tile, part, target, add))
    }
    #[inline(always)]
    pub(super) fn gradient_inlined<V: Vector>(
        &self,
        tile: &Tile<'_, V>,
        part: Part,
        target: &mut [V::Scalar],
        add: bool,
    ) {
        let (Tile { cpu, plan, stride, rows, .. }, lines, target) = (tile, &*tile.lines, &mut *target);
        let layers = match part {
            Part::Whole => 0..self.shape.layers.len(),
            Part::Weights(index, _) | Part::Biases(index) => index..index + 1,
        };
        for index in layers {
            let (dense, input, output) = (
                &self.shape.layers[index],
                &tile.bounded(&plan.slots[index]),
                &tile.bounded(&plan.slots[index + 1]),
            );
            let gradient = Gradient {
                cpu: *cpu,
                layout: tile.layout,
                units: tile.units,
                lines,
                stride: *stride,
                rows: *rows,
                input,
                output,
                add,
            };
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

/// Asks a user's loss about each row in turn.
fn call_own_loss<V: Vector<Scalar: Float>>(tile: &mut Tile<'_, V>, lesson: &Lesson<'_, V::Scalar>) {
    let (plan, outputs, zero) = (tile.plan, tile.plan.outputs(), V::Scalar::default());
    let cell =
        |slot: usize, lane: usize, feature: usize| slot * V::LANES + feature * plan.rows_per_unit + lane;
    for (unit, positions) in tile.each_unit() {
        V::scalars_mut(&mut unit[outputs.delta..][..outputs.lines]).fill(zero);
        let (cells, spare) = V::scalars_mut(unit).split_at_mut(plan.stride * V::LANES);
        let (values, spare) = spare.split_at_mut(outputs.width);
        let (slopes, spare) = spare.split_at_mut(outputs.width);
        let targets = &mut spare[..lesson.targets.width(outputs.width)];
        for (lane, position) in positions.enumerate() {
            for (feature, value) in values.iter_mut().enumerate() {
                *value = cells[cell(outputs.value, lane, feature)];
            }
            lesson.targets.copy_row(lesson.rows.get(position), targets);
            slopes.fill(zero);
            cells[cell(plan.losses, lane, 0)] = lesson.loss.loss_and_gradient(values, targets, slopes);
            for (feature, &slope) in slopes.iter().enumerate() {
                cells[cell(outputs.delta, lane, feature)] = slope;
            }
        }
    }
}
