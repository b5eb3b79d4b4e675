//! Moving rows into a tile and out of it.

use super::registers::transpose;
use crate::Float;
use crate::engine::plan::{Layout, Slots};
use crate::engine::source::{Matrix, Rows};
use crate::engine::tile::{MAX_LANES, Tile};
use mlp_optim::cpu::{Cpu, Vector};
use mlp_optim::{Float as _, vectorized};
use ndarray::ArrayView1;

/// Up to this many features are quicker to move one by one than to transpose.
const FEW: usize = 4;

/// Copies the tile's rows of `matrix` to `slot`, and to `transposed` if that is given. Returns whether all are
/// finite.
#[inline(always)]
pub fn gather<V: Vector<Scalar: Float>>(
    tile: &mut Tile<'_, V>,
    matrix: &Matrix<'_, V::Scalar>,
    rows: Rows<'_>,
    slot: usize,
    transposed: Option<usize>,
) -> bool {
    let (cpu, width) = (tile.cpu, matrix.view.ncols());
    let rows = rows.part(tile.first, tile.rows);
    match tile.plan.layout {
        Layout::Features if matrix.has_contiguous_rows() => {
            vectorized!(cpu, copy_rows(tile, matrix, rows, slot))
        }
        Layout::Samples if matrix.has_contiguous_rows() && width > FEW => {
            vectorized!(cpu, transpose_rows(tile, matrix, rows, slot, transposed))
        }
        _ => {
            let finite = vectorized!(cpu, copy_cells(tile, matrix, rows, slot));
            if transposed.is_some() {
                transpose_values(tile, &Slots { width, value: slot, transposed, ..Slots::default() });
            }
            finite
        }
    }
}

/// The next `count` features of a row, and zeros after them.
#[inline(always)]
fn load_features<V: Vector>(cpu: Cpu<V>, row: &[V::Scalar], count: usize) -> V {
    if count >= V::LANES {
        cpu.load(row)
    } else {
        V::select(cpu.first(count), cpu.load_partial(row), cpu.zero())
    }
}

#[inline(always)]
fn copy_rows<V: Vector<Scalar: Float>>(
    tile: &mut Tile<'_, V>,
    matrix: &Matrix<'_, V::Scalar>,
    rows: Rows<'_>,
    slot: usize,
) -> bool {
    let (cpu, width) = (tile.cpu, matrix.view.ncols());
    // x × 0 is 0 for a finite x, and NaN otherwise.
    let mut poison = cpu.zero();
    for unit in 0..tile.units {
        let row = matrix.row_onwards(rows.get(unit));
        for (index, line) in tile.get_mut(unit, slot, width.div_ceil(V::LANES)).iter_mut().enumerate() {
            let features = load_features(cpu, &row[index * V::LANES..], width - index * V::LANES);
            poison = poison + features * cpu.zero();
            *line = features.to_line();
        }
    }
    cpu.is_finite(poison)
}

#[inline(always)]
fn transpose_rows<V: Vector<Scalar: Float>>(
    tile: &mut Tile<'_, V>,
    matrix: &Matrix<'_, V::Scalar>,
    rows: Rows<'_>,
    slot: usize,
    transposed: Option<usize>,
) -> bool {
    let (cpu, width) = (tile.cpu, matrix.view.ncols());
    let mut poison = [cpu.zero(); 2];
    for unit in 0..tile.units {
        let (start, count) = tile.rows_of(unit);
        let mut sources = [&[][..]; MAX_LANES];
        for lane in 0..V::LANES {
            sources[lane] = matrix.row_onwards(rows.get(start + lane.min(count - 1)));
        }
        for first in (0..width).step_by(V::LANES) {
            let mut vectors = [cpu.zero(); MAX_LANES];
            if width - first >= V::LANES {
                for lane in 0..V::LANES {
                    vectors[lane] = cpu.load(&sources[lane][first..]);
                }
            } else {
                let mut lines = [cpu.zero().to_line(); MAX_LANES];
                for lane in 0..V::LANES {
                    lines[lane] = load_features(cpu, &sources[lane][first..], width - first).to_line();
                }
                vectors = array_of!(MAX_LANES, |lane| cpu.read(&lines[lane]));
            }
            for lane in 0..V::LANES {
                poison[lane % 2] = vectors[lane].mul_add(cpu.zero(), poison[lane % 2]);
            }
            if let Some(transposed) = transposed {
                put_lines(&vectors, tile.get_mut(unit, transposed + first, V::LANES));
            }
            transpose(&mut vectors);
            put_lines(&vectors, tile.get_mut(unit, slot + first, (width - first).min(V::LANES)));
        }
    }
    cpu.is_finite(poison[0] + poison[1])
}

#[inline(always)]
fn copy_cells<V: Vector<Scalar: Float>>(
    tile: &mut Tile<'_, V>,
    matrix: &Matrix<'_, V::Scalar>,
    rows: Rows<'_>,
    slot: usize,
) -> bool {
    let (cpu, width, view) = (tile.cpu, matrix.view.ncols(), matrix.view);
    let mut poison = cpu.zero();
    for unit in 0..tile.units {
        let (start, count) = tile.rows_of(unit);
        let by_samples = tile.plan.layout == Layout::Samples;
        let sources = array_of!(MAX_LANES, |lane| rows.get(start + lane.min(V::LANES - 1).min(count - 1)));
        let lines = if by_samples { width } else { width.div_ceil(V::LANES) };
        for (index, line) in tile.get_mut(unit, slot, lines).iter_mut().enumerate() {
            let mut cells = cpu.zero().to_line();
            for (lane, cell) in cells.as_mut().iter_mut().enumerate() {
                *cell = match matrix.flat {
                    Some(flat) => flat[sources[lane] * width + index],
                    None if by_samples => view[(sources[lane], index)],
                    None => view.get((sources[0], index * V::LANES + lane)).copied().unwrap_or_default(),
                };
            }
            poison = poison + cpu.read(&cells) * cpu.zero();
            *line = cells;
        }
    }
    cpu.is_finite(poison)
}

/// Writes class indices to the targets' slot: one-hot, or as they are if there is one output.
#[inline(always)]
pub fn gather_classes<V: Vector>(tile: &mut Tile<'_, V>, classes: &ArrayView1<'_, usize>, rows: Rows<'_>) {
    let (cpu, targets, rows) = (tile.cpu, tile.plan.targets, rows.part(tile.first, tile.rows));
    vectorized!(
        cpu,
        for unit in 0..tile.units {
            let (start, count) = tile.rows_of(unit);
            tile.get_mut(unit, targets.value, targets.lines).fill(cpu.zero().to_line());
            for row in 0..count {
                let class = classes[rows.get(start + row)];
                let (feature, value) =
                    if targets.width == 1 { (0, f64::from(class as u8)) } else { (class, 1.0) };
                let cell = tile.plan.cell(V::LANES, unit * tile.stride + targets.value, row, feature);
                V::scalars_mut(tile.lines)[cell] = V::Scalar::of(value);
            }
        }
    );
}

/// Fills `slots.transposed` from `slots.value`.
#[inline(always)]
pub fn transpose_values<V: Vector>(tile: &mut Tile<'_, V>, slots: &Slots) {
    let (cpu, Some(transposed)) = (tile.cpu, slots.transposed) else { return };
    vectorized!(
        cpu,
        for unit in 0..tile.units {
            for first in (0..slots.width).step_by(V::LANES) {
                let vectors = transposed_lines(cpu, &tile.get(unit, slots.value, slots.width)[first..]);
                put_lines(&vectors, tile.get_mut(unit, transposed + first, V::LANES));
            }
        }
    );
}

/// Copies `slot` to `rows`, which has `width` entries for each of the tile's rows. Returns whether all are finite.
#[inline(always)]
pub fn scatter<V: Vector>(tile: &Tile<'_, V>, slot: usize, width: usize, rows: &mut [V::Scalar]) -> bool {
    vectorized!(tile.cpu, scatter_rows(tile, slot, width, rows))
}

#[inline(always)]
fn scatter_rows<V: Vector>(tile: &Tile<'_, V>, slot: usize, width: usize, rows: &mut [V::Scalar]) -> bool {
    let (cpu, by_samples) = (tile.cpu, tile.plan.layout == Layout::Samples);
    let mut poison = cpu.zero();
    for unit in 0..tile.units {
        let (start, count) = tile.rows_of(unit);
        let rows = &mut rows[start * width..];
        let lines = tile.get(unit, slot, if by_samples { width } else { width.div_ceil(V::LANES) });
        for line in lines {
            poison = poison + cpu.read(line) * cpu.zero();
        }
        if !by_samples {
            rows[..width].copy_from_slice(&V::scalars(lines)[..width]);
        } else if width == 1 {
            cpu.read(&lines[0]).store_partial(rows);
        } else if width <= FEW {
            for (feature, line) in lines.iter().enumerate() {
                for (row, &value) in line.as_ref().iter().enumerate().take(count) {
                    rows[row * width + feature] = value;
                }
            }
        } else {
            // Backwards, because the last vector of a row spills into the start of the next.
            for first in (0..width).step_by(V::LANES).rev() {
                for (row, vector) in transposed_lines(cpu, &lines[first..]).iter().enumerate().take(count) {
                    vector.store_partial(&mut rows[row * width + first..]);
                }
            }
        }
    }
    cpu.is_finite(poison)
}

/// The transpose of the first `LANES` lines, with zeros for those that are missing.
#[inline(always)]
fn transposed_lines<V: Vector>(cpu: Cpu<V>, lines: &[V::Line]) -> [V; MAX_LANES] {
    let mut vectors = [cpu.zero(); MAX_LANES];
    for index in 0..V::LANES {
        if let Some(line) = lines.get(index) {
            vectors[index] = cpu.read(line);
        }
    }
    transpose(&mut vectors);
    vectors
}

#[inline(always)]
fn put_lines<V: Vector>(vectors: &[V; MAX_LANES], lines: &mut [V::Line]) {
    for index in 0..V::LANES {
        if let Some(line) = lines.get_mut(index) {
            *line = vectors[index].to_line();
        }
    }
}
