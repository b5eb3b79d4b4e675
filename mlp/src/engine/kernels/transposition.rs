//! Turning lines of samples into lines of features, and back.

use crate::engine::layout::Slots;
use crate::engine::span::Span;
use crate::engine::tile::Tile;
use mlp_simd::{Cpu, MAX_LANES, Vector, transpose};

/// Fills `slots.transposed` from `slots.value`.
#[inline(always)]
pub fn transpose_values<V: Vector>(tile: &mut Tile<'_, V>, slots: &Slots) {
    let (
        cpu,
        Slots {
            width,
            value,
            transposed: Some(transposed),
            ..
        },
    ) = (tile.cpu, *slots)
    else {
        return;
    };
    for (block, _) in tile.each_block() {
        for first in (0..width.div_ceil(V::LANES)).map(|line| line * V::LANES) {
            let vectors = transposed_lines(cpu, block.span(value + first, width - first));
            put_lines(&vectors, block.span_mut(transposed + first, V::LANES));
        }
    }
}

/// The transpose of the first `LANES` lines, with zeros for those that are missing.
#[inline(always)]
pub fn transposed_lines<V: Vector>(cpu: Cpu<V>, lines: &[V::Line]) -> [V; MAX_LANES] {
    let mut vectors = [cpu.zero(); MAX_LANES];
    if let Some(lines) = lines.get(..V::LANES) {
        for index in 0..V::LANES {
            vectors[index] = cpu.read(&lines[index]);
        }
    } else {
        for index in 0..V::LANES {
            vectors[index] = if index < lines.len() {
                cpu.read(&lines[index])
            } else {
                cpu.zero()
            };
        }
    }
    transpose(&mut vectors);
    vectors
}

/// Writes as many of the first `LANES` vectors as fit.
#[inline(always)]
pub fn put_lines<V: Vector>(vectors: &[V; MAX_LANES], lines: &mut [V::Line]) {
    // With an early exit, the compiler would keep the loop, and the vectors in memory.
    for index in 0..V::LANES {
        if index < lines.len() {
            lines[index] = vectors[index].to_line();
        }
    }
}
