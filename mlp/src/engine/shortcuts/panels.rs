//! Weights that were repacked for one sample at a time. Three of the short cuts build on them.
//!
//! Outputs lie across the lanes. Each line of them has a *panel*: a line of biases, and a line of
//! weights for each input. So the forward product needs no sum across lanes, and no line straddles
//! two of the cache's.

use crate::architecture::Stage;
use crate::engine::kernels::gather::load_features;
use crate::engine::kernels::transposition::{put_lines, transposed_lines};
use crate::engine::span::Span;
use mlp_simd::{Aligned, Cpu, MAX_LANES, Vector, Vectorized, dispatch};

/// The lines of all panels.
pub fn lines(layers: &[Stage], lanes: usize) -> usize {
    layers.iter().map(|layer| layer_lines(layer, lanes)).sum()
}

fn layer_lines(layer: &Stage, lanes: usize) -> usize {
    layer.outputs.div_ceil(lanes) * (1 + layer.inputs)
}

/// Fills the start of `packed`, which grows if it must. Spare lines follow, for reads that run past
/// the end.
pub fn pack<F: Vectorized>(layers: &[Stage], parameters: &[F], packed: &mut Aligned<F>) {
    packed.reserve((lines(layers, F::LANES) + F::LANES) * F::LANES);
    dispatch!(F, cpu => pack_on(cpu, layers, parameters, packed));
}

#[inline(always)]
fn pack_on<V: Vector>(
    cpu: Cpu<V>,
    layers: &[Stage],
    parameters: &[V::Scalar],
    packed: &mut [V::Scalar],
) {
    let mut packed = V::lines_mut(packed);
    for layer in layers {
        for first in (0..layer.outputs).step_by(V::LANES) {
            let panel = packed.split_off_mut(..=layer.inputs).unwrap_or_default();
            let count = layer.outputs - first;
            panel[0] =
                load_features(cpu, &parameters[layer.biases().start + first..], count).to_line();
            for (index, lines) in panel[1..].chunks_mut(V::LANES).enumerate() {
                let mut rows = [cpu.zero().to_line(); MAX_LANES];
                let rows = &mut rows[..count.min(V::LANES)];
                for (lane, row) in rows.iter_mut().enumerate() {
                    let start = layer.start + (first + lane) * layer.inputs + index * V::LANES;
                    *row = cpu.load(&parameters[start..]).to_line();
                }
                put_lines(&transposed_lines(cpu, rows), lines);
            }
        }
    }
}

/// Overwrites `parameters`, and some of the padding after them.
pub fn unpack<F: Vectorized>(layers: &[Stage], packed: &[F], parameters: &mut [F]) {
    dispatch!(F, cpu => unpack_on(cpu, layers, packed, parameters));
}

/// Stores are whole vectors, in such an order that lanes which spill land on entries that are
/// written later.
#[inline(always)]
fn unpack_on<V: Vector>(
    cpu: Cpu<V>,
    layers: &[Stage],
    packed: &[V::Scalar],
    parameters: &mut [V::Scalar],
) {
    let mut packed = V::lines(packed);
    for layer in layers {
        let panels = packed.split_off(..layer_lines(layer, V::LANES));
        let panels = panels
            .unwrap_or_default()
            .chunks(1 + layer.inputs)
            .zip((0..layer.outputs).step_by(V::LANES));
        for (panel, first) in panels.clone() {
            for (index, lines) in panel[1..].chunks(V::LANES).enumerate().rev() {
                let rows = transposed_lines(cpu, lines);
                let start = layer.start + first * layer.inputs + index * V::LANES;
                for lane in 0..V::LANES {
                    if first + lane < layer.outputs {
                        rows[lane].store(&mut parameters[start + lane * layer.inputs..]);
                    }
                }
            }
        }
        for (panel, first) in panels {
            cpu.read(&panel[0])
                .store(&mut parameters[layer.biases().start + first..]);
        }
    }
}

/// Takes a layer's panels, and overwrites `values` with `W x + b`.
#[inline(always)]
pub fn forward<V: Vector>(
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

/// Takes `N` panels, and sums each in `CHAINS` parts so that the multiply-adds need not wait for
/// each other.
#[inline(always)]
fn multiply<V: Vector, const N: usize, const CHAINS: usize>(
    cpu: Cpu<V>,
    panels: &mut &[V::Line],
    input: &[V::Scalar],
) -> [V::Line; N] {
    let (whole, rest) = input.as_chunks::<CHAINS>();
    let mut sums = [[cpu.zero(); N]; CHAINS];
    // Each panel's weights for the `whole` inputs, and for the `rest`.
    let mut weights = [(&[][..], &[][..]); N];
    for n in 0..N {
        let panel = panels.span(0, 1 + input.len());
        sums[0][n] = cpu.read(&panel[0]);
        let (for_whole, for_rest) = panel[1..].as_chunks::<CHAINS>();
        weights[n] = (for_whole.span(0, whole.len()), for_rest);
        *panels = &panels[panel.len()..];
    }
    for k in 0..whole.len() {
        for chain in 0..CHAINS {
            for n in 0..N {
                sums[chain][n] = cpu
                    .splat(whole[k][chain])
                    .mul_add(cpu.read(&weights[n].0[k][chain]), sums[chain][n]);
            }
        }
    }
    for chain in 0..CHAINS - 1 {
        let Some(&input) = rest.get(chain) else { break };
        for n in 0..N {
            sums[chain][n] = cpu
                .splat(input)
                .mul_add(cpu.read(&weights[n].1[chain]), sums[chain][n]);
        }
    }
    array_of!(N, |n| {
        let pair = sums[0][n] + sums[1][n];
        if CHAINS == 2 {
            pair
        } else {
            pair + (sums[CHAINS - 2][n] + sums[CHAINS - 1][n])
        }
        .to_line()
    })
}
