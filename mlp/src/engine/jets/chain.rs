//! The chain rule for `y = f(z)`, neuron by neuron. For inputs `i` and `j`:
//!
//! ```text
//! yᵢ = f′ zᵢ        yᵢⱼ = f′ zᵢⱼ + f″ zᵢ zⱼ
//! ```

use super::channels::Channels;
use super::plan::{Function, Slot};
use super::tile::{Jet, JetTile, each_neuron};
use crate::activation::Activation;
use crate::engine::kernels::formulas::with_formula;
use mlp_simd::{Lanewise, Vector, apart};

/// Fills an activation's value and slopes from its argument. The formula waits on arithmetic and the
/// chain rule on memory, so in one loop they overlap.
#[inline(never)]
pub fn activate<V: Vector>(tile: &mut JetTile<'_, V>, activation: Activation, function: Function) {
    let channels = &tile.plan.channels;
    macro_rules! each {
        (|$cpu:ident, $z:ident| $formula:expr) => {
            apart(
                tile.cpu,
                #[inline(always)]
                move || {
                    each_neuron!(V, tile, function.value.width, |jet, neuron| {
                        let $cpu = jet.cpu;
                        let $z = jet.get(0, function.argument, neuron);
                        forward(jet, channels, function, neuron, $formula)
                    })
                },
            )
        };
    }
    with_formula!(activation, each, unreachable!("softmax is a rescaling"))
}

/// Fills all channels of one neuron, given `f` and its three derivatives at its argument.
#[inline(always)]
pub fn forward<W: Lanewise>(
    jet: &mut Jet<'_, W>,
    channels: &Channels,
    function: Function,
    neuron: usize,
    [value, slopes @ ..]: [W; 4],
) {
    jet.set(0, function.value, neuron, value);
    for order in 0..3 {
        jet.set(0, function.slopes[order], neuron, slopes[order]);
    }
    let z = function.argument;
    let [slope, curvature, _] = slopes;
    for channel in 1..channels.firsts.len() + 1 {
        let derivative = slope * jet.get(channel, z, neuron);
        jet.set(channel, function.value, neuron, derivative);
    }
    for second in &channels.seconds {
        let mut derivative = slope * jet.get(second.channel, z, neuron);
        for &[left, right] in &second.pairs {
            let product = jet.get(left, z, neuron) * jet.get(right, z, neuron);
            derivative = curvature.mul_add(product, derivative);
        }
        jet.set(second.channel, function.value, neuron, derivative);
    }
}

/// Takes the deltas in this slot from the function's value to its argument.
#[inline(never)]
pub fn backward<V: Vector>(tile: &mut JetTile<'_, V>, function: Function, delta: Slot) {
    let channels = &tile.plan.channels;
    apart(
        tile.cpu,
        #[inline(always)]
        move || {
            each_neuron!(V, tile, function.value.width, |jet, neuron| {
                backward_neuron(jet, channels, function, delta, neuron)
            })
        },
    )
}

/// Each channel of `z` acts on its own of `y`, and a first derivative also on the second ones. The
/// value acts on all, through `f′` and `f″`.
#[inline(always)]
fn backward_neuron<W: Lanewise>(
    jet: &mut Jet<'_, W>,
    channels: &Channels,
    function: Function,
    delta: Slot,
    neuron: usize,
) {
    let cpu = jet.cpu;
    let z = function.argument;
    let slope = jet.get(0, function.slopes[0], neuron);
    let curvature = jet.get(0, function.slopes[1], neuron);
    let mut slope_delta = cpu.zero();
    // Each pair of channels is met from both of its sides.
    let mut twice_curvature_delta = cpu.zero();
    for first in &channels.firsts {
        let own = jet.get(first.channel, delta, neuron);
        let argument = jet.get(first.channel, z, neuron);
        slope_delta = own.mul_add(argument, slope_delta);
        let mut total = slope * own;
        for partner in &first.partners {
            let other = jet.get(partner.other, z, neuron) * cpu.constant(partner.factor);
            let through_second = jet.get(partner.second, delta, neuron) * other;
            twice_curvature_delta = argument.mul_add(through_second, twice_curvature_delta);
            total = curvature.mul_add(through_second, total);
        }
        jet.set(first.channel, delta, neuron, total);
    }
    for channel in channels.firsts.len() + 1..channels.count() {
        let own = jet.get(channel, delta, neuron);
        slope_delta = own.mul_add(jet.get(channel, z, neuron), slope_delta);
        jet.set(channel, delta, neuron, slope * own);
    }
    let half_third = jet.get(0, function.slopes[2], neuron) * cpu.constant(0.5);
    let through_slopes = curvature.mul_add(slope_delta, half_third * twice_curvature_delta);
    let total = slope.mul_add(jet.get(0, delta, neuron), through_slopes);
    jet.set(0, delta, neuron, total);
}
