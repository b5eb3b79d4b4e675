//! Sums and products of jets, neuron by neuron.
//!
//! A slot of one line stands for all neurons: as an operand it is repeated, and as the target it
//! gets their sum.

use super::plan::Slot;
use super::tile::JetTile;
use mlp_simd::{Vector, vectorized};

#[inline(always)]
fn line_of(slot: Slot, neuron: usize) -> usize {
    neuron.min(slot.width - 1)
}

#[inline(never)]
pub fn clear<V: Vector>(tile: &mut JetTile<'_, V>, target: Slot) {
    for block in tile.lines.chunks_mut(tile.plan.layout.stride) {
        V::scalars_mut(&mut block[target.start..][..target.width]).fill(V::Scalar::default());
    }
}

/// Both have the same width.
#[inline(never)]
pub fn copy<V: Vector>(tile: &mut JetTile<'_, V>, target: Slot, source: Slot) {
    for block in tile.lines.chunks_mut(tile.plan.layout.stride) {
        block.copy_within(source.start..source.start + source.width, target.start);
    }
}

/// `target += factor × source`
#[inline(never)]
pub fn add<V: Vector>(tile: &mut JetTile<'_, V>, target: Slot, factor: f64, source: Slot) {
    let cpu = tile.cpu;
    vectorized!(cpu, {
        let factor = cpu.constant(factor);
        for block in tile.lines.chunks_mut(tile.plan.layout.stride) {
            for neuron in 0..target.width.max(source.width) {
                let term = cpu.read(&block[source.start + line_of(source, neuron)]);
                let sum = &mut block[target.start + line_of(target, neuron)];
                *sum = term.mul_add(factor, cpu.read(sum)).to_line();
            }
        }
    })
}

/// `target = left × right`
pub fn product<V: Vector>(tile: &mut JetTile<'_, V>, target: Slot, left: Slot, right: Slot) {
    clear(tile, target);
    for &term in &tile.plan.product_terms {
        add_channel_product(tile, [target, left, right], term);
    }
}

/// Adds to the deltas of one factor, given those of the product, and the `other` factor.
pub fn product_backward<V: Vector>(
    tile: &mut JetTile<'_, V>,
    factor_delta: Slot,
    product_delta: Slot,
    other: Slot,
) {
    for &[product, left, right] in &tile.plan.product_terms {
        add_channel_product(
            tile,
            [factor_delta, product_delta, other],
            [left, product, right],
        );
    }
}

/// `target += left × right`, with one channel of each.
#[inline(never)]
pub fn add_channel_product<V: Vector>(
    tile: &mut JetTile<'_, V>,
    slots: [Slot; 3],
    channels: [usize; 3],
) {
    let [target, left, right] = slots;
    vectorized!(tile.cpu, {
        for mut jet in tile.each_jet() {
            for neuron in 0..target.width.max(left.width).max(right.width) {
                let left = jet.get(channels[1], left, line_of(left, neuron));
                let right = jet.get(channels[2], right, line_of(right, neuron));
                let line = line_of(target, neuron);
                let sum = left.mul_add(right, jet.get(channels[0], target, line));
                jet.set(channels[0], target, line, sum);
            }
        }
    })
}
