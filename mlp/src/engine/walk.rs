//! One tile's way through the layers: forward, to the loss, back, and into the gradient.

use super::kernels::gather::{gather, gather_classes, transpose_values};
use super::kernels::gradient::Gradient;
use super::kernels::layer::Layer;
use super::kernels::{activation, loss};
use super::plan::{Plan, Shape};
use super::source::{Matrix, Rows};
use super::{Dropout, tile::Tile};
use crate::samples::{TargetData, Weights};
use crate::{Activation, Float, Loss, LossFunction};
use mlp_optim::cpu::{Vector, threads};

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

    /// A layer's activation and dropout, and whether these need a pass of their own. ReLU alone does not: the
    /// product applies it, and its slope shows in its value.
    #[inline(always)]
    fn after_product(&self, index: usize) -> (Activation, Option<Dropout>, bool) {
        let is_last = index + 1 == self.shape.layers.len();
        let activation =
            if is_last && self.logits { Activation::Linear } else { self.shape.layers[index].activation };
        let dropout = if is_last { None } else { self.dropout };
        (
            activation,
            dropout,
            dropout.is_some() || !matches!(activation, Activation::Linear | Activation::Relu),
        )
    }

    /// Gathers the inputs and computes each layer's values. Returns whether the inputs are finite.
    pub fn forward<V: Vector<Scalar: Float>>(
        &self,
        tile: &mut Tile<'_, V>,
        parameters: &[V::Scalar],
        inputs: &Matrix<'_, V::Scalar>,
        rows: Rows<'_>,
    ) -> bool {
        let slots = &tile.plan.slots;
        let finite =
            gather(tile, inputs, rows, slots[0].value, slots[0].transposed.filter(|_| self.learning));
        for (index, dense) in self.shape.layers.iter().enumerate() {
            let ((activation, dropout, own_pass), outputs) = (self.after_product(index), &slots[index + 1]);
            Layer::new(tile, parameters, dense, index).forward(matches!(activation, Activation::Relu));
            if own_pass {
                activation::forward(tile, outputs, activation, self.learning);
            }
            if let Some(dropout) = dropout {
                dropout.apply(tile, outputs, index, activation != Activation::Softmax);
            }
            if self.learning {
                transpose_values(tile, outputs);
            }
        }
        finite
    }

    /// Takes the outputs' deltas back through the layers.
    pub fn backward<V: Vector>(&self, tile: &mut Tile<'_, V>, parameters: &[V::Scalar]) {
        for (index, dense) in self.shape.layers.iter().enumerate().rev() {
            let (activation, _, own_pass) = self.after_product(index);
            if own_pass || matches!(activation, Activation::Relu) {
                activation::backward(tile, &tile.plan.slots[index + 1], activation, own_pass);
            }
            if index > 0 || self.input_gradient {
                Layer::new(tile, parameters, dense, index).backward();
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
        tile.in_groups(if threaded { self.shape.work(tile.rows) } else { 0 }, |tile| {
            self.forward(tile, parameters, &lesson.inputs, lesson.rows);
            match (lesson.built_in, &lesson.targets) {
                (None, _) => call_own_loss(tile, lesson),
                (_, TargetData::Classes(classes)) => gather_classes(tile, classes, lesson.rows),
                (_, TargetData::Values(values)) => {
                    _ = gather(tile, values, lesson.rows, tile.plan.targets.value, None)
                }
            }
            loss::meet_targets(tile, lesson);
            if self.learning {
                self.backward(tile, parameters);
            }
        });
        let sum = |unit| mlp_optim::Float::widen(tile.get(unit, tile.plan.losses + 1, 1)[0].as_ref()[0]);
        (0..tile.units).map(sum).sum()
    }

    /// Adds the tile's gradient to `gradient`, or overwrites that. Threads take whole rows of weights.
    pub fn gradient<V: Vector>(
        &self,
        tile: &Tile<'_, V>,
        gradient: &mut [V::Scalar],
        add: bool,
        threaded: bool,
    ) {
        let at_once = tile.plan.units(self.shape.tile_rows());
        for (dense, slots) in self.shape.layers.iter().zip(tile.plan.slots.windows(2)) {
            let each_run = |target: &mut [V::Scalar], outputs: Option<(usize, usize)>| {
                let mut first = 0;
                while first < tile.units {
                    let (units, add) = (first..tile.units.min(first + at_once), add || first > 0);
                    let part = Gradient { tile, units, input: &slots[0], output: &slots[1], target, add };
                    match outputs {
                        Some((start, count)) => part.weights(start..start + count),
                        None => part.biases(),
                    }
                    first += at_once;
                }
            };
            let work = dense.weights().len().saturating_mul(tile.rows + 8) / V::LANES;
            match if threaded { threads::helpers(work) } else { 1 } {
                1 => each_run(&mut gradient[dense.start..], Some((0, dense.outputs))),
                helpers => {
                    threads::split(helpers, &mut gradient[dense.weights()], dense.inputs, &|first, part| {
                        each_run(part, Some((first, part.len() / dense.inputs)));
                    })
                }
            }
            each_run(&mut gradient[dense.biases().start..], None);
        }
    }
}

/// Asks a user's loss about each row in turn.
fn call_own_loss<V: Vector<Scalar: Float>>(tile: &mut Tile<'_, V>, lesson: &Lesson<'_, V::Scalar>) {
    let (plan, outputs, zero) = (tile.plan, tile.plan.outputs(), V::Scalar::default());
    for unit in 0..tile.units {
        let ((start, count), batch_row) = (tile.rows_of(unit), tile.first);
        V::scalars_mut(tile.get_mut(unit, outputs.delta, outputs.lines)).fill(zero);
        let (cells, spare) =
            V::scalars_mut(tile.get_mut(unit, 0, tile.stride)).split_at_mut(plan.stride * V::LANES);
        let (values, spare) = spare.split_at_mut(outputs.width);
        let (slopes, spare) = spare.split_at_mut(outputs.width);
        let targets = &mut spare[..lesson.targets.width(outputs.width)];
        for row in 0..count {
            for (feature, value) in values.iter_mut().enumerate() {
                *value = cells[plan.cell(V::LANES, outputs.value, row, feature)];
            }
            lesson.targets.copy_row(lesson.rows.get(batch_row + start + row), targets);
            slopes.fill(zero);
            cells[plan.cell(V::LANES, plan.losses, row, 0)] =
                lesson.loss.loss_and_gradient(values, targets, slopes);
            for (feature, &slope) in slopes.iter().enumerate() {
                cells[plan.cell(V::LANES, outputs.delta, row, feature)] = slope;
            }
        }
    }
}
