//! One prediction at a time, from weights that were repacked for it: outputs lie across the lanes, and the
//! weights in the order in which they are read.

use super::kernels::activation::{Spread, activate};
use super::plan::{Dense, Layout, Shape};
use crate::{Activation, Float};
use mlp_optim::cpu::{Aligned, Cpu, Vector};
use mlp_optim::dispatch;

/// The lines of outputs that are computed together.
const GROUP: usize = 4;

/// For each group of each layer: its biases, and then its weights for one input after another.
pub fn pack<F: Float>(shape: &Shape, parameters: &[F]) -> Aligned<F> {
    let padded = |layer: &Dense| layer.outputs.next_multiple_of(F::LANES);
    let mut packed =
        Aligned::zeros(shape.layers.iter().map(|layer| (layer.inputs + 1) * padded(layer)).sum());
    let mut rest = &mut packed[..];
    for layer in &shape.layers {
        let weights = parameters[layer.weights()].chunks(GROUP * F::LANES * layer.inputs);
        for (weights, biases) in weights.zip(parameters[layer.biases()].chunks(GROUP * F::LANES)) {
            let width = biases.len().next_multiple_of(F::LANES);
            let group = rest.split_off_mut(..(layer.inputs + 1) * width).unwrap_or_default();
            group[..biases.len()].copy_from_slice(biases);
            for (input, line) in group[width..].chunks_mut(width).enumerate() {
                for (output, weight) in line[..biases.len()].iter_mut().enumerate() {
                    *weight = weights[output * layer.inputs + input];
                }
            }
        }
    }
    packed
}

/// The room that [`predict_one`] needs for all layers' values.
pub fn room<F: Float>(layers: &[Dense]) -> usize {
    layers.iter().map(|layer| layer.outputs.next_multiple_of(F::LANES)).sum()
}

/// The outputs, or `None` if they or the input are not finite.
#[inline(always)]
pub fn predict_one<'a, F: Float>(
    layers: &[Dense],
    packed: &[F],
    input: &[F],
    logits: bool,
    room: &'a mut [F],
) -> Option<&'a [F]> {
    dispatch!(F, cpu => predict_on(cpu, layers, packed, input, logits, room))
}

#[inline(always)]
fn predict_on<'a, V: Vector>(
    cpu: Cpu<V>,
    layers: &[Dense],
    packed: &[V::Scalar],
    input: &[V::Scalar],
    logits: bool,
    room: &'a mut [V::Scalar],
) -> Option<&'a [V::Scalar]> {
    let (mut packed, mut room) = (V::lines(packed), V::lines_mut(room));
    let (mut poison, mut input, mut outputs) = (cpu.zero(), input, &[][..]);
    for (index, layer) in layers.iter().enumerate() {
        let values = room.split_off_mut(..layer.outputs.div_ceil(V::LANES))?;
        for group in values.chunks_mut(GROUP) {
            let weights = packed.split_off(..(input.len() + 1) * group.len())?;
            match group.len() {
                1 => multiply::<V, 1, 4>(cpu, weights, input, group),
                2 => multiply::<V, 2, 2>(cpu, weights, input, group),
                3 => multiply::<V, 3, 2>(cpu, weights, input, group),
                _ => multiply::<V, 4, 2>(cpu, weights, input, group),
            }
        }
        // An input that is not finite spoils every sum of the first layer, so one line tells.
        if index == 0 {
            poison = cpu.read(&values[0]) * cpu.zero();
        }
        if !(matches!(layer.activation, Activation::Linear) || logits && index + 1 == layers.len()) {
            activate(
                Spread { cpu, layout: Layout::Features, width: layer.outputs },
                layer.activation,
                values,
                &mut [],
            );
        }
        outputs = values;
        input = &V::scalars(outputs)[..layer.outputs];
    }
    for line in outputs {
        poison = cpu.read(line).mul_add(cpu.zero(), poison);
    }
    cpu.is_finite(poison).then_some(&V::scalars(outputs)[..input.len()])
}

/// `N` lines of `W x + b`, in `CHAINS` separate sums so that the multiply-adds need not wait for each other.
#[inline(always)]
fn multiply<V: Vector, const N: usize, const CHAINS: usize>(
    cpu: Cpu<V>,
    packed: &[V::Line],
    input: &[V::Scalar],
    output: &mut [V::Line],
) {
    let [biases, weights @ ..] = packed.as_chunks::<N>().0 else { return };
    let mut sums = [[cpu.zero(); N]; CHAINS];
    sums[0] = array_of!(N, |n| cpu.read(&biases[n]));
    let (weights, input) = (weights[..input.len()].as_chunks::<CHAINS>(), input.as_chunks::<CHAINS>());
    for (weights, input) in weights.0.iter().zip(input.0) {
        for chain in 0..CHAINS {
            for n in 0..N {
                sums[chain][n] =
                    cpu.splat(input[chain]).mul_add(cpu.read(&weights[chain][n]), sums[chain][n]);
            }
        }
    }
    for (weights, &input) in weights.1.iter().zip(input.1) {
        for n in 0..N {
            sums[0][n] = cpu.splat(input).mul_add(cpu.read(&weights[n]), sums[0][n]);
        }
    }
    for n in 0..N {
        let pair = sums[0][n] + sums[1][n];
        output[n] =
            if CHAINS == 2 { pair } else { pair + (sums[CHAINS - 2][n] + sums[CHAINS - 1][n]) }.to_line();
    }
}
