//! A layer's weights times its inputs, and its deltas times its weights, in both layouts.
//!
//! `parameters` starts with the layer's weights `[outputs][inputs]` and biases, and ends with spare memory.

use super::micro_tile::{add_outer, micro_tiles, strips};
use crate::engine::plan::{Across, BAND, CACHED_PARAMETERS, Slots};
use crate::engine::tile::{Tile, split_slots};
use core::cell::Cell;
use mlp_simd::{Cpu, Vector, finish_sums, fold_four};

/// Overwrites the output's values with `W x + b`, through ReLU if `rectify`.
#[inline(always)]
pub fn forward<V: Vector>(
    tile: &mut Tile<'_, V>,
    parameters: &[V::Scalar],
    input: &Slots,
    output: &Slots,
    rectify: bool,
) {
    let (cpu, stride) = (tile.cpu, tile.stride);
    let floor = cpu.constant(if rectify { 0.0 } else { f64::NEG_INFINITY });
    if tile.across == Across::Features {
        return narrow_forward(tile, parameters, input, output, floor);
    }
    let (lines, depth, width) = (Cell::from_mut(tile.lines).as_slice_of_cells(), input.width, output.width);
    for (first, count) in bands(width, depth) {
        let biases = &parameters[depth * width + first..][..count];
        strips!(V, tile.blocks, |N, block| {
            let inputs = array_of!(N, |n| &lines[(block + n) * stride + input.value..][..depth]);
            let outputs = array_of!(N, |n| &lines[(block + n) * stride + output.value + first..][..count]);
            let mut rest = &parameters[first * depth..];
            micro_tiles!(V, N, count, |M, row| {
                let weights = array_of!(M, |_m| next(&mut rest, depth));
                let biases = &biases[row..][..M];
                let mut sums = array_of!(M, |m| [cpu.splat(biases[m]); N]);
                for k in 0..depth {
                    add_outer(
                        cpu,
                        &mut sums,
                        array_of!(M, |m| weights[m][k]),
                        array_of!(N, |n| cpu.read(&inputs[n][k].get())),
                    );
                }
                if rectify {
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

/// The start and length of each band of a product's rows. A large layer's band of weights serves all strips while
/// it is in the second-level cache.
#[inline(always)]
fn bands(rows: usize, depth: usize) -> impl Iterator<Item = (usize, usize)> {
    let (count, height) =
        if rows * depth > CACHED_PARAMETERS { (rows.div_ceil(BAND), BAND) } else { (1, rows) };
    (0..count).map(move |band| (band * height, height.min(rows - band * height)))
}

#[inline(always)]
fn next<'a, T>(rest: &mut &'a [T], count: usize) -> &'a [T] {
    let first;
    (first, *rest) = rest.split_at(count);
    first
}

/// Each output as a dot product. A line's weights serve all samples while they are in the cache.
#[inline(always)]
fn narrow_forward<V: Vector>(
    tile: &mut Tile<'_, V>,
    parameters: &[V::Scalar],
    input: &Slots,
    output: &Slots,
    floor: V,
) {
    let (cpu, stride, width) = (tile.cpu, tile.stride, input.width);
    if tile.blocks == 1 {
        let [inputs, outputs] = [(input.value, input.lines), (output.value, output.lines)];
        let (before, after) = tile.lines.split_at_mut(outputs.0);
        let (inputs, outputs) = (&before[inputs.0..][..inputs.1], &mut after[..outputs.1]);
        for (line, target) in outputs.iter_mut().enumerate() {
            let (first, count) = (line * V::LANES, output.width - line * V::LANES);
            let [sums] = dot_products(cpu, &parameters[first * width..], width, count, [inputs]);
            let biases = cpu.load(&parameters[width * output.width + first..]);
            *target = cpu.first(count, (sums + biases).at_least(floor), cpu.zero()).to_line();
        }
        return;
    }
    for line in 0..output.lines {
        let (first, count) = (line * V::LANES, output.width - line * V::LANES);
        let (weights, biases) =
            (&parameters[first * width..], cpu.load(&parameters[width * output.width + first..]));
        strips!(V, tile.blocks, |N, block| {
            let inputs = array_of!(N, |n| &tile.lines[(block + n) * stride + input.value..][..input.lines]);
            let sums = dot_products(cpu, weights, width, count, inputs);
            for n in 0..N {
                let result = cpu.first(count, (sums[n] + biases).at_least(floor), cpu.zero());
                tile.lines[(block + n) * stride + output.value + line] = result.to_line();
            }
        });
    }
}

/// For each input, a line of its products with the first `count` rows of `weights`. Reads run past each row, and
/// meet the input's zeros there.
#[inline(always)]
fn dot_products<V: Vector, const N: usize>(
    cpu: Cpu<V>,
    mut weights: &[V::Scalar],
    width: usize,
    count: usize,
    inputs: [&[V::Line]; N],
) -> [V; N] {
    let depth = inputs[0].len();
    let mut folded = [[cpu.zero(); 4]; N];
    for four in 0..count.min(V::LANES).div_ceil(4) {
        let rows = array_of!(4, |m| &V::lines(&weights[m * width..])[..depth]);
        let mut sums = [[cpu.zero(); 4]; N];
        for k in 0..depth {
            for m in 0..4 {
                for n in 0..N {
                    sums[n][m] = cpu.read(&rows[m][k]).mul_add(cpu.read(&inputs[n][k]), sums[n][m]);
                }
            }
        }
        for n in 0..N {
            folded[n][four] = fold_four(sums[n]);
        }
        weights = &weights[4 * width..];
    }
    array_of!(N, |n| finish_sums(folded[n]))
}

/// The derivative of the activation before a layer, as far as the backward product can apply it.
#[derive(Clone, Copy, PartialEq)]
pub enum FusedDerivative {
    None,
    /// ReLU's, which shows in its values.
    Relu,
    Slopes,
}

/// Overwrites the input's deltas with `Wᵀ δ`, through the derivative.
#[inline(always)]
pub fn backward<V: Vector>(
    tile: &mut Tile<'_, V>,
    parameters: &[V::Scalar],
    input: &Slots,
    output: &Slots,
    derivative: FusedDerivative,
) {
    let (cpu, stride, depth, width) = (tile.cpu, tile.stride, output.width, input.width);
    let floor = cpu.constant(if derivative == FusedDerivative::Relu { 0.0 } else { f64::NEG_INFINITY });
    let kept_slot = if derivative == FusedDerivative::Slopes { input.slope } else { input.value };
    macro_rules! times_derivative {
        ($sum:expr, $line:expr) => {
            match derivative {
                FusedDerivative::Slopes => $sum * cpu.read($line),
                _ => V::select(floor.lt(cpu.read($line)), $sum, cpu.zero()),
            }
            .to_line()
        };
    }

    if tile.across == Across::Features {
        // Rows are samples, and columns are lines of inputs. The padding of the result is not zero.
        strips!(V, input.lines, |N, column| {
            micro_tiles!(V, N, tile.blocks, |M, block| {
                let deltas =
                    array_of!(M, |m| &V::scalars(&tile.lines[(block + m) * stride + output.delta..])
                        [..depth]);
                let (mut sums, mut weights) = ([[cpu.zero(); N]; M], &parameters[column * V::LANES..]);
                for k in 0..depth {
                    let lines = V::lines(&weights[..N * V::LANES]);
                    add_outer(
                        cpu,
                        &mut sums,
                        array_of!(M, |m| deltas[m][k]),
                        array_of!(N, |n| cpu.read(&lines[n])),
                    );
                    weights = &weights[width..];
                }
                for m in 0..M {
                    let [kept, targets] = split_slots(
                        &mut tile.lines[(block + m) * stride + column..],
                        [kept_slot, input.delta],
                        N,
                    );
                    for n in 0..N {
                        targets[n] = times_derivative!(sums[m][n], &kept[n]);
                    }
                }
            });
        });
        return;
    }

    let (lines, scratch) =
        tile.lines.split_at_mut(tile.lines.len() - if tile.small { 0 } else { tile.layout.band_scratch });
    let lines = Cell::from_mut(lines).as_slice_of_cells();
    for (first, count) in bands(width, depth) {
        let (mut band, mut step) = (&parameters[first..], width);
        // Columns of a large layer share few cache sets, so a band that serves several strips is copied together.
        if count < width && tile.blocks * V::REGISTERS > 4 {
            for (k, row) in scratch.chunks_exact_mut(BAND / V::LANES).take(depth).enumerate() {
                row.copy_from_slice(V::lines(&band[k * width..][..BAND]));
            }
            (band, step) = (V::scalars(scratch), BAND);
        }
        strips!(V, tile.blocks, |N, block| {
            let deltas = array_of!(N, |n| &lines[(block + n) * stride + output.delta..][..depth]);
            let kept = array_of!(N, |n| &lines[(block + n) * stride + kept_slot + first..][..count]);
            let targets = array_of!(N, |n| &lines[(block + n) * stride + input.delta + first..][..count]);
            micro_tiles!(V, N, count, |M, row| {
                let (mut sums, mut rest) = ([[cpu.zero(); N]; M], &band[row..]);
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
                        targets[n][row..][..M][m]
                            .set(times_derivative!(sums[m][n], &kept[n][row..][..M][m].get()));
                    }
                }
            });
        });
    }
}
