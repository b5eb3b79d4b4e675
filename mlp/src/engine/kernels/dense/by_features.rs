//! The forward and backward products with features across the lanes.

use crate::engine::kernels::dense::fused::{FusedActivation, FusedDerivative};
use crate::engine::kernels::micro_tile::{micro_tiles, strips};
use crate::engine::layout::Slots;
use crate::engine::tile::{Tile, split_slots};
use mlp_simd::{Cpu, Vector, add_outer, finish_sums, fold_four};

/// Overwrites the output's values with `W x + b`, each as a dot product. A line's weights serve all
/// samples while they are in the cache.
#[inline(always)]
pub fn forward<V: Vector>(
    tile: &mut Tile<'_, V>,
    parameters: &[V::Scalar],
    input: &Slots,
    output: &Slots,
    activation: FusedActivation,
) {
    let cpu = tile.cpu;
    let stride = tile.stride;
    let width = input.width;
    let floor = activation.floor(cpu);
    // One sample is spared the strips.
    if tile.blocks == 1 {
        let (before, after) = tile.lines.split_at_mut(output.value);
        let inputs = &before[input.value..][..input.lines];
        let outputs = &mut after[..output.lines];
        for (line, target) in outputs.iter_mut().enumerate() {
            let first = line * V::LANES;
            let count = output.width - line * V::LANES;
            let [sums] = dot_products(cpu, &parameters[first * width..], width, count, [inputs]);
            let biases = cpu.load(&parameters[width * output.width + first..]);
            *target = cpu
                .first(count, (sums + biases).at_least(floor), cpu.zero())
                .to_line();
        }
        return;
    }
    for line in 0..output.lines {
        let first = line * V::LANES;
        let count = output.width - line * V::LANES;
        let weights = &parameters[first * width..];
        let biases = cpu.load(&parameters[width * output.width + first..]);
        strips!(V, tile.blocks, |N, block| {
            let inputs = array_of!(N, |n| &tile.lines[(block + n) * stride + input.value..]
                [..input.lines]);
            let sums = dot_products(cpu, weights, width, count, inputs);
            for n in 0..N {
                let result = cpu.first(count, (sums[n] + biases).at_least(floor), cpu.zero());
                tile.lines[(block + n) * stride + output.value + line] = result.to_line();
            }
        });
    }
}

/// Overwrites the input's deltas with `Wᵀ δ`.
#[inline(always)]
pub fn backward<V: Vector>(
    tile: &mut Tile<'_, V>,
    parameters: &[V::Scalar],
    input: &Slots,
    output: &Slots,
    derivative: FusedDerivative,
) {
    let cpu = tile.cpu;
    let stride = tile.stride;
    let depth = output.width;
    let width = input.width;
    let floor = derivative.activation().floor(cpu);
    let kept_slot = derivative.slot(input);
    // Rows are samples, and columns are lines of inputs. The padding of the result is not zero.
    strips!(V, input.lines, |N, column| {
        micro_tiles!(V, N, tile.blocks, |M, block| {
            let deltas = array_of!(M, |m| &V::scalars(
                &tile.lines[(block + m) * stride + output.delta..]
            )[..depth]);
            let mut sums = [[cpu.zero(); N]; M];
            let mut weights = &parameters[column * V::LANES..];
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
                    targets[n] = derivative
                        .apply(cpu, sums[m][n], cpu.read(&kept[n]), floor)
                        .to_line();
                }
            }
        });
    });
}

/// For each input, a line of its products with the first `count` rows of `weights`. Reads run past
/// each row, and meet the input's zeros there.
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
                    sums[n][m] = cpu
                        .read(&rows[m][k])
                        .mul_add(cpu.read(&inputs[n][k]), sums[n][m]);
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
