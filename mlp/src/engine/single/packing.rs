//! From the flat parameters to panels, and back.

use crate::architecture::Dense;
use crate::engine::kernels::gather::{load_features, put_lines, transposed_lines};
use crate::float::Float;
use mlp_simd::{Aligned, Cpu, MAX_LANES, Vector, dispatch};

/// The lines of all panels.
pub fn lines<F: Float>(layers: &[Dense]) -> usize {
    layers.iter().map(|layer| layer.outputs.div_ceil(F::LANES) * (1 + layer.inputs)).sum()
}

/// Fills the start of `packed`, which grows if it must. Spare lines follow, for reads that run past the end.
pub fn pack<F: Float>(layers: &[Dense], parameters: &[F], packed: &mut Aligned<F>) {
    packed.reserve((lines::<F>(layers) + F::LANES) * F::LANES);
    dispatch!(F, cpu => pack_on(cpu, layers, parameters, packed));
}

#[inline(always)]
fn pack_on<V: Vector>(cpu: Cpu<V>, layers: &[Dense], parameters: &[V::Scalar], packed: &mut [V::Scalar]) {
    let mut packed = V::lines_mut(packed);
    for layer in layers {
        for first in (0..layer.outputs).step_by(V::LANES) {
            let (panel, count) =
                (packed.split_off_mut(..=layer.inputs).unwrap_or_default(), layer.outputs - first);
            panel[0] = load_features(cpu, &parameters[layer.biases().start + first..], count).to_line();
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

/// Overwrites `parameters`, and some of the spare memory after them.
pub fn unpack<F: Float>(layers: &[Dense], packed: &[F], parameters: &mut [F]) {
    dispatch!(F, cpu => unpack_on(cpu, layers, packed, parameters));
}

/// Stores are whole vectors, in such an order that lanes which spill land on entries that are written later.
#[inline(always)]
fn unpack_on<V: Vector<Scalar: Float>>(
    cpu: Cpu<V>,
    layers: &[Dense],
    packed: &[V::Scalar],
    parameters: &mut [V::Scalar],
) {
    let mut packed = V::lines(packed);
    for layer in layers {
        let panels = packed.split_off(..lines::<V::Scalar>(core::slice::from_ref(layer)));
        let panels =
            panels.unwrap_or_default().chunks(1 + layer.inputs).zip((0..layer.outputs).step_by(V::LANES));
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
            cpu.read(&panel[0]).store(&mut parameters[layer.biases().start + first..]);
        }
    }
}
