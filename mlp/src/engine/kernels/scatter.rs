//! Copying a slot of a tile out to rows.

use crate::engine::kernels::transposition::transposed_lines;
use crate::engine::layout::Across;
use crate::engine::tile::Tile;
use mlp_simd::{FiniteProbe, MAX_LANES, NotFinite, Vector, vectorized};

/// Copies `slot` to `rows`, which has `width` entries for each of the tile's rows.
#[inline(never)]
pub fn scatter<V: Vector>(
    tile: &mut Tile<'_, V>,
    slot: usize,
    width: usize,
    rows: &mut [V::Scalar],
) -> Result<(), NotFinite> {
    vectorized!(tile.cpu, scatter_rows(&mut tile.local(), slot, width, rows))
}

#[inline(always)]
fn scatter_rows<V: Vector>(
    tile: &mut Tile<'_, V>,
    slot: usize,
    width: usize,
    rows: &mut [V::Scalar],
) -> Result<(), NotFinite> {
    let cpu = tile.cpu;
    let offset = tile.first;
    let by_samples = tile.across == Across::Samples;
    let mut probe = FiniteProbe::new(cpu);
    for (block, positions) in tile.each_block() {
        let rows = &mut rows[(positions.start - offset) * width..];
        let count = positions.len();
        let lines = &block[slot..][..if by_samples {
            width
        } else {
            width.div_ceil(V::LANES)
        }];
        for line in lines {
            probe.add(cpu.read(line));
        }
        let is_full = count == V::LANES;
        match width {
            _ if !by_samples => rows[..width].copy_from_slice(&V::scalars(lines)[..width]),
            1 => cpu.read(&lines[0]).store_partial(rows),
            2 if is_full => scatter_few::<V, 2>(lines, rows),
            3 if is_full => scatter_few::<V, 3>(lines, rows),
            4 if is_full => scatter_few::<V, 4>(lines, rows),
            // Backwards, because the last vector of a row spills into the start of the next.
            _ => {
                for first in (0..width.div_ceil(V::LANES))
                    .rev()
                    .map(|line| line * V::LANES)
                {
                    let vectors = transposed_lines(cpu, &lines[first..]);
                    if is_full && rows.len() >= (V::LANES - 1) * width + first + V::LANES {
                        for row in 0..V::LANES {
                            vectors[row].store(&mut rows[row * width + first..]);
                        }
                    } else {
                        let lines = array_of!(MAX_LANES, |row| vectors[row].to_line());
                        for (row, line) in lines[..count].iter().enumerate() {
                            cpu.read(line)
                                .store_partial(&mut rows[row * width + first..]);
                        }
                    }
                }
            }
        }
    }
    probe.check()
}

/// Turns a line for each of `WIDTH` features into `LANES` rows.
#[inline(always)]
pub fn scatter_few<V: Vector, const WIDTH: usize>(lines: &[V::Line], rows: &mut [V::Scalar]) {
    let lines = array_of!(WIDTH, |feature| lines[feature]);
    for (lane, row) in rows.as_chunks_mut::<WIDTH>().0[..V::LANES]
        .iter_mut()
        .enumerate()
    {
        *row = array_of!(WIDTH, |feature| lines[feature].as_ref()[lane]);
    }
}
