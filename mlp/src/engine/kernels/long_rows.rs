//! The first layer of a large prediction, straight from the user's rows.
//!
//! Where rows are at least as long as the layer is wide, gathering them costs more than packing the weights in panels
//! and transposing the results, and it leaves the multipliers idle while memory is read. The sums have the same order
//! as in `layer`, so the bits are the same.

use super::gather::{put_lines, transposed_lines};
use super::micro_tile::{add_outer, micro_tiles, strips};
use crate::architecture::Dense;
use crate::engine::tile::Tile;
use crate::float::Float;
use mlp_simd::{Vector, vectorized};

/// Whether this way is the quicker one. The results must also fit the inputs' slot.
pub fn pays<F: Float>(layer: &Dense, rows: usize) -> bool {
    let padded = layer.outputs.next_multiple_of(F::LANES);
    let fills_the_lanes = 16 * layer.outputs >= 15 * padded;
    fills_the_lanes && padded <= layer.inputs.min(128) && rows >= 8 * padded.max(32)
}

/// Overwrites the first layer's values with `W x + b`, through ReLU if `rectify`. `rows` starts with the tile's.
/// Returns whether the inputs are finite.
#[inline(never)]
pub fn forward<V: Vector>(
    tile: &mut Tile<'_, V>,
    packed: &[V::Scalar],
    rows: &[V::Scalar],
    rectify: bool,
) -> bool {
    vectorized!(tile.cpu, {
        let (cpu, stride, input, output) =
            (tile.cpu, tile.stride, tile.layout.slots[0], tile.layout.slots[1]);
        let (tile, packed, depth, mut probe) = (&mut tile.local(), V::lines(packed), input.width, cpu.zero());
        let floor = cpu.constant(if rectify { 0.0 } else { f64::NEG_INFINITY });
        // Rows are samples, and columns are lines of outputs. The results wait in the inputs' slot.
        strips!(V, output.width.div_ceil(V::LANES), |N, column| {
            let biases = array_of!(N, |n| cpu.read(&packed[(column + n) * (depth + 1)]));
            let weights = array_of!(N, |n| &packed[(column + n) * (depth + 1) + 1..][..depth]);
            micro_tiles!(V, N, tile.rows, |M, row| {
                let (inputs, mut sums) = (array_of!(M, |m| &rows[(row + m) * depth..][..depth]), [biases; M]);
                for k in 0..depth {
                    add_outer(
                        cpu,
                        &mut sums,
                        array_of!(M, |m| inputs[m][k]),
                        array_of!(N, |n| cpu.read(&weights[n][k])),
                    );
                }
                for m in 0..M {
                    let start = (row + m) / V::LANES * stride + input.value + (row + m) % V::LANES;
                    probe = sums[m][0].mul_add(cpu.zero(), probe);
                    for n in 0..N {
                        tile.lines[start + (column + n) * V::LANES] = sums[m][n].at_least(floor).to_line();
                    }
                }
            });
        });
        for (block, positions) in tile.each_block() {
            for first in (0..output.width).step_by(V::LANES) {
                let vectors = transposed_lines(cpu, &block[input.value + first..][..positions.len()]);
                put_lines(&vectors, &mut block[output.value + first..output.value + output.width]);
            }
        }
        // An input that is not finite spoils every sum of its row, but a sum may also overflow.
        cpu.is_finite(probe)
            || rows[..tile.rows * depth].iter().all(|&value| num_traits::Float::is_finite(value))
    })
}
