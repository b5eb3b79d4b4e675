//! The forward product on panels, and the prediction that is made of it.

use crate::activation::Activation;
use crate::architecture::Dense;
use crate::engine::kernels::activation::{LaneLayout, activation_forward};
use crate::engine::plan::Across;
use crate::engine::span::Span;
use crate::float::Float;
use alloc::sync::Arc;
use alloc::vec::Vec;
use mlp_simd::{Aligned, Cpu, Vector, dispatch};

/// A network's panels, which clones share, and the memory for one sample's values.
#[derive(Clone, Debug)]
pub struct Packed<F: Float> {
    pub layers: Vec<Dense>,
    panels: Arc<Aligned<F>>,
    scratch: Aligned<F>,
}

impl<F: Float> Packed<F> {
    pub fn new(layers: &[Dense], parameters: &[F]) -> Self {
        let mut panels = Aligned::default();
        F::pack(layers, parameters, &mut panels);
        let scratch = layers.iter().map(|layer| layer.outputs.next_multiple_of(F::LANES)).sum();
        Self { layers: layers.into(), panels: Arc::new(panels), scratch: Aligned::zeros(scratch) }
    }
}

/// The outputs, or `None` if they or the input are not finite.
#[inline(always)]
pub fn predict_one<'a, F: Float>(packed: &'a mut Packed<F>, input: &[F], logits: bool) -> Option<&'a [F]> {
    dispatch!(F, cpu => predict_on(cpu, packed, input, logits))
}

#[inline(always)]
fn predict_on<'a, V: Vector<Scalar: Float>>(
    cpu: Cpu<V>,
    Packed { layers, panels, scratch }: &'a mut Packed<V::Scalar>,
    input: &[V::Scalar],
    logits: bool,
) -> Option<&'a [V::Scalar]> {
    let (mut panels, mut scratch, mut layers) = (V::lines(panels), V::lines_mut(scratch), &layers[..]);
    let (mut input, mut is_first) = (input, true);
    loop {
        let layer = layers.split_off_first()?;
        let values = scratch.split_off_mut(..(layer.outputs - 1) / V::LANES + 1)?;
        forward(cpu, &mut panels, input, values);
        // An input that is not finite spoils every sum of the first layer, so one line tells.
        if core::mem::take(&mut is_first) && !cpu.is_finite(cpu.read(&values[0])) {
            return None;
        }
        if !(matches!(layer.activation, Activation::Linear) || logits && layers.is_empty()) {
            let lanes = LaneLayout { cpu, across: Across::Features, width: layer.outputs };
            activation_forward(lanes, layer.activation, values, &mut []);
        }
        let outputs = V::scalars(values).span(0, layer.outputs);
        if layers.is_empty() {
            for line in &*values {
                if !cpu.is_finite(cpu.read(line)) {
                    return None;
                }
            }
            return Some(outputs);
        }
        input = outputs;
    }
}

/// Takes a layer's panels, and overwrites `values` with `W x + b`.
#[inline(always)]
pub(super) fn forward<V: Vector>(
    cpu: Cpu<V>,
    panels: &mut &[V::Line],
    input: &[V::Scalar],
    values: &mut [V::Line],
) {
    // Small layers are spared the loops.
    match values {
        [a] => return [*a] = multiply::<V, 1, 4>(cpu, panels, input),
        [a, b] => return [*a, *b] = multiply::<V, 2, 4>(cpu, panels, input),
        _ => {}
    }
    let (fours, others) = values.as_chunks_mut::<4>();
    for four in fours {
        *four = multiply::<V, 4, 2>(cpu, panels, input);
    }
    for line in others {
        [*line] = multiply::<V, 1, 4>(cpu, panels, input);
    }
}

/// Takes `N` panels, and sums each in `CHAINS` parts so that the multiply-adds need not wait for each other.
#[inline(always)]
fn multiply<V: Vector, const N: usize, const CHAINS: usize>(
    cpu: Cpu<V>,
    panels: &mut &[V::Line],
    input: &[V::Scalar],
) -> [V::Line; N] {
    let (whole, rest) = input.as_chunks::<CHAINS>();
    let (mut sums, mut weights) = ([[cpu.zero(); N]; CHAINS], [(&[][..], &[][..]); N]);
    for n in 0..N {
        let panel = panels.span(0, 1 + input.len());
        (sums[0][n], weights[n]) = (cpu.read(&panel[0]), panel[1..].as_chunks::<CHAINS>());
        (weights[n].0, *panels) = (weights[n].0.span(0, whole.len()), &panels[panel.len()..]);
    }
    for k in 0..whole.len() {
        for chain in 0..CHAINS {
            for n in 0..N {
                sums[chain][n] =
                    cpu.splat(whole[k][chain]).mul_add(cpu.read(&weights[n].0[k][chain]), sums[chain][n]);
            }
        }
    }
    for chain in 0..CHAINS - 1 {
        let Some(&input) = rest.get(chain) else { break };
        for n in 0..N {
            sums[chain][n] = cpu.splat(input).mul_add(cpu.read(&weights[n].1[chain]), sums[chain][n]);
        }
    }
    array_of!(N, |n| {
        let pair = sums[0][n] + sums[1][n];
        if CHAINS == 2 { pair } else { pair + (sums[CHAINS - 2][n] + sums[CHAINS - 1][n]) }.to_line()
    })
}
