//! Layer norm and softmax on jets. Each scales all neurons by a function of a sum over them, so both
//! are made of sums, products and the chain rule.

use super::arithmetic::{add, clear, copy, product, product_backward};
use super::chain;
use super::plan::{Function, NormSlots, Slot, SoftmaxSlots};
use super::tile::JetTile;
use mlp_simd::math::exp;
use mlp_simd::{Vector, vectorized};

/// `normalised = (input − mean) / sqrt(variance + epsilon)`
pub fn norm_forward<V: Vector>(
    tile: &mut JetTile<'_, V>,
    norm: NormSlots,
    input: Slot,
    epsilon: f64,
) {
    copy(tile, norm.centred, input);
    centre(tile, norm.centred);
    product(tile, norm.factor.argument, norm.centred, norm.centred);
    let share = 1.0 / input.width as f64;
    inverse_power(tile, norm.factor, share, epsilon, Power::Half);
    product(tile, norm.normalised, norm.centred, norm.factor.value);
}

/// Overwrites the input's deltas, given those of the normalised values.
pub fn norm_backward<V: Vector>(
    tile: &mut JetTile<'_, V>,
    norm: NormSlots,
    input_delta: Slot,
    delta: Slot,
) {
    let sum_delta = rescaling_backward(tile, norm.centred, norm.factor, input_delta, delta);
    // The centred values are both factors of their squares.
    for _ in 0..2 {
        product_backward(tile, input_delta, sum_delta, norm.centred);
    }
    centre(tile, input_delta);
}

pub fn softmax_forward<V: Vector>(tile: &mut JetTile<'_, V>, softmax: SoftmaxSlots, output: Slot) {
    let exponentials = softmax.exponential.value;
    shifted_exponential(tile, softmax.exponential);
    clear(tile, softmax.factor.argument);
    add(tile, softmax.factor.argument, 1.0, exponentials);
    inverse_power(tile, softmax.factor, 1.0, 0.0, Power::One);
    product(tile, output, exponentials, softmax.factor.value);
}

/// Takes the deltas in this slot from the probabilities to the logits.
pub fn softmax_backward<V: Vector>(tile: &mut JetTile<'_, V>, softmax: SoftmaxSlots, delta: Slot) {
    let exponentials = softmax.exponential.value;
    let spare = tile.plan.spare.first(delta.width);
    copy(tile, spare, delta);
    let sum_delta = rescaling_backward(tile, exponentials, softmax.factor, delta, spare);
    add(tile, delta, 1.0, sum_delta);
    chain::backward(tile, softmax.exponential, delta);
}

/// For `terms × factor(sum)`: overwrites the terms' deltas with what reaches them directly, and
/// returns the slot with the sum's.
fn rescaling_backward<V: Vector>(
    tile: &mut JetTile<'_, V>,
    terms: Slot,
    factor: Function,
    terms_delta: Slot,
    delta: Slot,
) -> Slot {
    let sum_delta = tile.plan.spare_line;
    clear(tile, terms_delta);
    product_backward(tile, terms_delta, delta, factor.value);
    clear(tile, sum_delta);
    product_backward(tile, sum_delta, delta, terms);
    chain::backward(tile, factor, sum_delta);
    sum_delta
}

/// Takes the mean over the neurons off each. That is its own backward pass.
fn centre<V: Vector>(tile: &mut JetTile<'_, V>, slot: Slot) {
    let sum = tile.plan.spare_line;
    clear(tile, sum);
    add(tile, sum, 1.0, slot);
    add(tile, slot, -1.0 / slot.width as f64, sum);
}

#[derive(Clone, Copy)]
enum Power {
    Half,
    One,
}

/// `1 / (scale × argument + shift)ᵖ`, for a function of one line.
#[inline(never)]
fn inverse_power<V: Vector>(
    tile: &mut JetTile<'_, V>,
    function: Function,
    scale: f64,
    shift: f64,
    power: Power,
) {
    let cpu = tile.cpu;
    let channels = &tile.plan.channels;
    vectorized!(cpu, {
        for mut jet in tile.each_jet() {
            let argument = jet.get(0, function.argument, 0);
            let base = argument.mul_add(cpu.constant(scale), cpu.constant(shift));
            // A base that has overflowed would give zeros. Times 0 it is NaN, which shows.
            let inverse = cpu.constant(1.0) / base + base * cpu.zero();
            let (value, exponent) = match power {
                Power::Half => (inverse.sqrt(), -0.5),
                Power::One => (inverse, -1.0),
            };
            let mut derivatives = [value; 4];
            for order in 0..3 {
                let factor = cpu.constant(scale * (exponent - order as f64));
                derivatives[order + 1] = derivatives[order] * inverse * factor;
            }
            chain::forward(&mut jet, channels, function, 0, derivatives);
        }
    })
}

/// `exp(z − largest z)`. Softmax is the same for any shift, so this one counts as a constant.
#[inline(never)]
fn shifted_exponential<V: Vector>(tile: &mut JetTile<'_, V>, function: Function) {
    let cpu = tile.cpu;
    let channels = &tile.plan.channels;
    let logits = function.argument;
    vectorized!(cpu, {
        for mut jet in tile.each_jet() {
            let mut largest = jet.get(0, logits, 0);
            for neuron in 1..logits.width {
                largest = largest.at_least(jet.get(0, logits, neuron));
            }
            for neuron in 0..logits.width {
                let value = exp(cpu, jet.get(0, logits, neuron) - largest);
                chain::forward(&mut jet, channels, function, neuron, [value; 4]);
            }
        }
    })
}

/// `target = scale × source`, and in the value's channel, plus the shift. A norm may lack either.
#[inline(never)]
pub fn scale_and_shift<V: Vector>(
    tile: &mut JetTile<'_, V>,
    target: Slot,
    source: Slot,
    scales: Option<&[V::Scalar]>,
    shifts: Option<&[V::Scalar]>,
) {
    let cpu = tile.cpu;
    let channels = tile.plan.channels.count();
    vectorized!(cpu, {
        for mut jet in tile.each_jet() {
            for channel in 0..channels {
                for neuron in 0..target.width {
                    let mut value = jet.get(channel, source, neuron);
                    if let Some(scales) = scales {
                        value = value * cpu.splat(scales[neuron]);
                    }
                    if let (Some(shifts), 0) = (shifts, channel) {
                        value = value + cpu.splat(shifts[neuron]);
                    }
                    jet.set(channel, target, neuron, value);
                }
            }
        }
    })
}
