//! One tile's way through the stages, and back.

use super::arithmetic::{add, add_channel_product, clear, copy};
use super::plan::{NormSlots, Slot};
use super::tile::JetTile;
use super::{chain, products, rescaling};
use crate::activation::Activation;
use crate::architecture::{Architecture, Operation, Stage};
use crate::place::Role;
use mlp_simd::Vector;

/// What takes the parameters' gradient: summed over the points, or for each apart.
pub trait Sink<V: Vector> {
    /// A dense stage's weights get `delta inputᵀ`, summed over the channels.
    fn weights(&mut self, tile: &mut JetTile<'_, V>, stage: &Stage, input: Slot, delta: Slot);

    /// The parameters from `start` on get the first channel of a slot.
    fn vector(&mut self, tile: &mut JetTile<'_, V>, start: usize, slot: Slot);
}

/// The first parameter of a norm's scales or shifts, if it has them.
fn start_of(architecture: &Architecture, stage: usize, role: Role) -> Option<usize> {
    let mut tensors = architecture.tensors_of(stage).iter();
    Some(tensors.find(|tensor| tensor.role == role)?.range.start)
}

/// From the inputs' jets to those of each stage.
pub fn forward<V: Vector>(tile: &mut JetTile<'_, V>, parameters: &[V::Scalar]) {
    let plan = tile.plan;
    for (index, stage) in plan.architecture.stages.iter().enumerate() {
        let input = plan.slots[index].activation.value;
        let slots = &plan.slots[index + 1];
        let output = slots.activation.argument;
        match (stage.operation, slots.norm) {
            (Operation::Dense { .. }, _) => {
                products::forward(tile, &parameters[stage.start..], input, output);
            }
            (Operation::Residual { span }, _) => {
                copy(tile, output, input);
                add(tile, output, 1.0, plan.slots[index - span].activation.value);
            }
            (Operation::LayerNorm(settings), Some(norm)) => {
                rescaling::norm_forward(tile, norm, input, settings.epsilon);
                let [scales, shifts] = [Role::Scale, Role::Shift]
                    .map(|role| Some(&parameters[start_of(&plan.architecture, index, role)?..]));
                rescaling::scale_and_shift(tile, output, norm.normalised, scales, shifts);
            }
            (Operation::Embed | Operation::LayerNorm(_), _) => unreachable!("the plan has none"),
        }
        if let Some(softmax) = slots.softmax {
            rescaling::softmax_forward(tile, softmax, slots.activation.value);
        } else if stage.activation != Activation::Linear {
            chain::activate(tile, stage.activation, slots.activation);
        }
    }
}

/// From the outputs' deltas to the parameters' gradient. It changes no values, so it can be repeated
/// with other deltas.
pub fn backward<V: Vector>(
    tile: &mut JetTile<'_, V>,
    parameters: &[V::Scalar],
    sink: &mut dyn Sink<V>,
) {
    let plan = tile.plan;
    for (index, stage) in plan.architecture.stages.iter().enumerate().rev() {
        let before = &plan.slots[index];
        let slots = &plan.slots[index + 1];
        if let Some(softmax) = slots.softmax {
            rescaling::softmax_backward(tile, softmax, slots.delta);
        } else if stage.activation != Activation::Linear {
            chain::backward(tile, slots.activation, slots.delta);
        }
        match (stage.operation, slots.norm) {
            (Operation::Dense { .. }, _) => {
                sink.weights(tile, stage, before.activation.value, slots.delta);
                sink.vector(tile, stage.biases().start, slots.delta);
                if index > 0 {
                    products::backward(tile, &parameters[stage.start..], before.delta, slots.delta);
                }
            }
            (Operation::Residual { .. }, _) => copy(tile, before.delta, slots.delta),
            (Operation::LayerNorm(_), Some(norm)) => {
                scale_and_shift_backward(tile, parameters, index, norm, sink);
                rescaling::norm_backward(tile, norm, before.delta, slots.delta);
            }
            (Operation::Embed | Operation::LayerNorm(_), _) => unreachable!("the plan has none"),
        }
        if index > 0 {
            for skip in plan.architecture.skips_from(index) {
                add(tile, before.delta, 1.0, plan.slots[skip.to + 1].delta);
            }
        }
    }
}

/// Hands a norm's own gradient to the sink, and takes its deltas back to the normalised values.
fn scale_and_shift_backward<V: Vector>(
    tile: &mut JetTile<'_, V>,
    parameters: &[V::Scalar],
    stage: usize,
    norm: NormSlots,
    sink: &mut dyn Sink<V>,
) {
    let plan = tile.plan;
    let delta = plan.slots[stage + 1].delta;
    if let Some(start) = start_of(&plan.architecture, stage, Role::Shift) {
        sink.vector(tile, start, delta);
    }
    if let Some(start) = start_of(&plan.architecture, stage, Role::Scale) {
        let terms = plan.spare.first(delta.width);
        clear(tile, terms);
        for channel in 0..plan.channels.count() {
            add_channel_product(tile, [terms, delta, norm.normalised], [0, channel, channel]);
        }
        sink.vector(tile, start, terms);
        rescaling::scale_and_shift(tile, delta, delta, Some(&parameters[start..]), None);
    }
}
