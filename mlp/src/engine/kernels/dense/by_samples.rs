//! The forward and backward products with samples across the lanes.
//!
//! A micro-tile's rows are neurons, and its columns are blocks.

use crate::engine::kernels::dense::fused::FusedActivation;
use crate::engine::kernels::micro_tile::{micro_tiles, strips};
use crate::engine::layout::{BAND, CACHED_PARAMETERS, Slots, Widths};
use crate::engine::tile::Tile;
use core::cell::Cell;
use mlp_simd::{Vector, add_outer};

/// Overwrites the output's values with `W x + b`, where each block has its own factor on `b`.
#[inline(always)]
pub fn forward<V: Vector>(
    tile: &mut Tile<'_, V>,
    parameters: &[V::Scalar],
    input: &Slots,
    output: &Slots,
    activation: FusedActivation,
    bias_factor: impl Fn(usize) -> V,
) {
    let cpu = tile.cpu;
    let stride = tile.stride;
    let floor = activation.floor(cpu);
    let lines = Cell::from_mut(tile.lines).as_slice_of_cells();
    let depth = input.width;
    let width = output.width;
    for (first, count) in bands(width, depth) {
        let biases = &parameters[depth * width + first..][..count];
        strips!(V, tile.blocks, |N, block| {
            let inputs = array_of!(N, |n| &lines[(block + n) * stride + input.value..][..depth]);
            let outputs = array_of!(N, |n| &lines[(block + n) * stride + output.value + first..]
                [..count]);
            let factors = array_of!(N, |n| bias_factor(block + n));
            let mut rest = &parameters[first * depth..];
            micro_tiles!(V, N, count, |M, row| {
                let weights = array_of!(M, |_m| next(&mut rest, depth));
                let biases = &biases[row..][..M];
                let mut sums =
                    array_of!(M, |m| array_of!(N, |n| cpu.splat(biases[m]) * factors[n]));
                for k in 0..depth {
                    add_outer(
                        cpu,
                        &mut sums,
                        array_of!(M, |m| weights[m][k]),
                        array_of!(N, |n| cpu.read(&inputs[n][k].get())),
                    );
                }
                if activation == FusedActivation::Relu {
                    sums = array_of!(M, |m| array_of!(N, |n| sums[m][n].at_least(floor)));
                }
                for n in 0..N {
                    for m in 0..M {
                        outputs[n][row..][..M][m].set(sums[m][n].to_line());
                    }
                }
            });
        });
    }
}

/// Overwrites the input's deltas with `finish(Wᵀ δ, kept)`, where `kept` is from that slot.
#[inline(always)]
pub fn backward<V: Vector>(
    tile: &mut Tile<'_, V>,
    parameters: &[V::Scalar],
    input: &Slots,
    output: &Slots,
    kept_slot: usize,
    finish: impl Fn(V, V) -> V,
) {
    let cpu = tile.cpu;
    let stride = tile.stride;
    let depth = output.width;
    let width = input.width;
    let scratch_lines = if tile.widths == Widths::Small {
        0
    } else {
        tile.layout.band_scratch
    };
    let (lines, scratch) = tile.lines.split_at_mut(tile.lines.len() - scratch_lines);
    let lines = Cell::from_mut(lines).as_slice_of_cells();
    for (first, count) in bands(width, depth) {
        let mut band = &parameters[first..];
        let mut step = width;
        // Columns of a large layer share few cache sets, so a band that serves several strips is
        // copied together.
        if count < width && tile.blocks * V::REGISTERS > 4 {
            for (k, row) in scratch
                .chunks_exact_mut(BAND / V::LANES)
                .take(depth)
                .enumerate()
            {
                row.copy_from_slice(V::lines(&band[k * width..][..BAND]));
            }
            band = V::scalars(scratch);
            step = BAND;
        }
        strips!(V, tile.blocks, |N, block| {
            let deltas = array_of!(N, |n| &lines[(block + n) * stride + output.delta..]
                [..depth]);
            let kept = array_of!(N, |n| &lines[(block + n) * stride + kept_slot + first..]
                [..count]);
            let targets = array_of!(N, |n| &lines[(block + n) * stride + input.delta + first..]
                [..count]);
            micro_tiles!(V, N, count, |M, row| {
                let mut sums = [[cpu.zero(); N]; M];
                let mut rest = &band[row..];
                for k in 0..depth {
                    let weights = &next(&mut rest, step)[..M];
                    add_outer(
                        cpu,
                        &mut sums,
                        array_of!(M, |m| weights[m]),
                        array_of!(N, |n| cpu.read(&deltas[n][k].get())),
                    );
                }
                for n in 0..N {
                    for m in 0..M {
                        let kept = cpu.read(&kept[n][row..][..M][m].get());
                        targets[n][row..][..M][m].set(finish(sums[m][n], kept).to_line());
                    }
                }
            });
        });
    }
}

/// The start and length of each band of a product's rows. A large layer's band of weights serves
/// all strips while it is in the second-level cache.
#[inline(always)]
fn bands(rows: usize, depth: usize) -> impl Iterator<Item = (usize, usize)> {
    let (count, height) = if rows * depth > CACHED_PARAMETERS {
        (rows.div_ceil(BAND), BAND)
    } else {
        (1, rows)
    };
    (0..count).map(move |band| (band * height, height.min(rows - band * height)))
}

/// Takes `count` entries off the front of `rest`.
#[inline(always)]
fn next<'a, T>(rest: &mut &'a [T], count: usize) -> &'a [T] {
    let first;
    (first, *rest) = rest.split_at(count);
    first
}
