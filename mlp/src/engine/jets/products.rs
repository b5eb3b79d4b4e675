//! A dense layer's three products, on all channels of a tile.

use super::plan::Slot;
use super::tile::JetTile;
use crate::architecture::Stage;
use crate::engine::kernels::dense::by_samples;
use crate::engine::kernels::dense::fused::FusedActivation;
use crate::engine::kernels::dense::gradient::{Gradient, Write};
use crate::engine::kernels::transposition::transpose_values;
use crate::engine::layout::{Across, Slots, is_thin};
use mlp_simd::{Vector, vectorized};

/// A slot as the products take it. Each reads it either as values or as deltas.
#[inline(always)]
fn as_slots(slot: Slot) -> Slots {
    Slots {
        width: slot.width,
        lines: slot.width,
        value: slot.start,
        delta: slot.start,
        ..Slots::default()
    }
}

/// `output = W input`, and in the value's channel, plus `b`.
#[inline(never)]
pub fn forward<V: Vector>(
    tile: &mut JetTile<'_, V>,
    parameters: &[V::Scalar],
    input: Slot,
    output: Slot,
) {
    let cpu = tile.cpu;
    let channels = tile.plan.channels.count();
    vectorized!(
        cpu,
        by_samples::forward(
            &mut tile.blocks(),
            parameters,
            &as_slots(input),
            &as_slots(output),
            FusedActivation::None,
            #[inline(always)]
            |block| cpu.constant(if block % channels == 0 { 1.0 } else { 0.0 }),
        )
    )
}

/// `input_delta = Wᵀ output_delta`
#[inline(never)]
pub fn backward<V: Vector>(
    tile: &mut JetTile<'_, V>,
    parameters: &[V::Scalar],
    input_delta: Slot,
    output_delta: Slot,
) {
    vectorized!(
        tile.cpu,
        by_samples::backward(
            &mut tile.blocks(),
            parameters,
            &as_slots(input_delta),
            &as_slots(output_delta),
            input_delta.start,
            #[inline(always)]
            |delta, _| delta,
        )
    )
}

/// Adds `delta inputᵀ`, summed over all points and channels, to the start of `target`.
#[inline(never)]
pub fn add_weight_gradient<V: Vector>(
    tile: &mut JetTile<'_, V>,
    stage: &Stage,
    input: Slot,
    delta: Slot,
    target: &mut [V::Scalar],
) {
    let input = Slots {
        transposed: (!is_thin(stage)).then_some(tile.plan.transposed),
        ..as_slots(input)
    };
    vectorized!(tile.cpu, {
        let mut blocks = tile.blocks();
        transpose_values(&mut blocks, &input);
        let gradient = Gradient {
            cpu: blocks.cpu,
            across: Across::Samples,
            lines: blocks.lines,
            stride: blocks.stride,
            blocks: blocks.blocks,
            rows: blocks.rows,
            input: &input,
            output: &as_slots(delta),
            write: Write::Add,
        };
        gradient.weights(0..delta.width, target);
    })
}

/// Adds the sums of a slot's first channel over all points to the start of `target`.
pub fn add_sums<V: Vector>(tile: &JetTile<'_, V>, slot: Slot, target: &mut [V::Scalar]) {
    let slots = as_slots(slot);
    let gradient = Gradient {
        cpu: tile.cpu,
        across: Across::Samples,
        lines: tile.lines,
        stride: tile.jet_stride(),
        blocks: tile.points.len().div_ceil(V::LANES),
        rows: tile.points.len(),
        input: &slots,
        output: &slots,
        write: Write::Add,
    };
    gradient.sums_apart(slot.start, 0..slot.width, target);
}
