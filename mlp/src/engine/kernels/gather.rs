//! Moving rows into a tile and out of it.

use crate::data::{Matrix, Rows};
use crate::engine::plan::{Across, Slots};
use crate::engine::span::Span;
use crate::engine::tile::Tile;
use crate::float::Float;
use mlp_simd::{Cpu, Float as _, MAX_LANES, Vector, transpose, vectorized};
use ndarray::ArrayView1;

/// Copies the tile's rows of `matrix` to `slot`, and to `transposed` if that is given. Returns whether all are
/// finite.
#[inline(always)]
pub fn gather<V: Vector<Scalar: Float>>(
    tile: &mut Tile<'_, V>,
    matrix: &Matrix<'_, V::Scalar>,
    rows: &Rows<'_>,
    slot: usize,
    transposed: Option<usize>,
) -> bool {
    let by_samples = tile.across == Across::Samples;
    match (matrix.flat, matrix.view.ncols()) {
        (Some(flat), 1) if by_samples => copy_few::<V, 1>(tile, flat, rows, slot),
        (Some(flat), 2) if by_samples => copy_few::<V, 2>(tile, flat, rows, slot),
        (Some(flat), 3) if by_samples => copy_few::<V, 3>(tile, flat, rows, slot),
        (Some(flat), 4) if by_samples => copy_few::<V, 4>(tile, flat, rows, slot),
        (Some(_), _) if !by_samples => copy_rows(tile, matrix, rows, slot),
        _ => gather_many(tile.local(), matrix, rows, slot, transposed),
    }
}

/// The same without the short cuts for a few features, compiled once for all callers.
#[inline(never)]
pub fn gather_many<V: Vector<Scalar: Float>>(
    mut tile: Tile<'_, V>,
    matrix: &Matrix<'_, V::Scalar>,
    rows: &Rows<'_>,
    slot: usize,
    transposed: Option<usize>,
) -> bool {
    vectorized!(
        tile.cpu,
        match (tile.across, matrix.has_contiguous_rows()) {
            (Across::Features, true) => copy_rows(&mut tile.local(), matrix, rows, slot),
            (Across::Samples, true) => transpose_rows(&mut tile.local(), matrix, rows, slot, transposed),
            (_, false) => copy_cells(&mut tile.local(), matrix, rows, slot, transposed),
        }
    )
}

/// Rows too short to be worth a transposition.
#[inline(always)]
fn copy_few<V: Vector, const WIDTH: usize>(
    tile: &mut Tile<'_, V>,
    flat: &[V::Scalar],
    rows: &Rows<'_>,
    slot: usize,
) -> bool {
    let (cpu, all) = (tile.cpu, flat.as_chunks::<WIDTH>().0);
    // x × 0 is 0 for a finite x, and NaN otherwise.
    let mut probe = cpu.zero();
    for (block, positions) in tile.each_block() {
        let lines = block.span_mut(slot, WIDTH);
        macro_rules! copy {
            ($rows:expr) => {
                for (lane, row) in $rows.enumerate() {
                    for feature in 0..WIDTH {
                        lines[feature].as_mut()[lane] = row[feature];
                    }
                }
            };
        }
        match rows.part(positions.start, positions.len()) {
            // With a fixed count the compiler turns this into shuffles.
            Rows::Run { first, count } if count == V::LANES => copy!(all.span(first, V::LANES).iter()),
            rows => {
                for feature in 0..WIDTH {
                    lines[feature] = cpu.zero().to_line();
                }
                match rows {
                    Rows::Run { first, count } => copy!(all.span(first, count).iter().take(V::LANES)),
                    Rows::Picked(rows) => copy!(rows.iter().map(|&row| all[row]).take(V::LANES)),
                }
            }
        }
        for line in lines {
            probe = cpu.read(line).mul_add(cpu.zero(), probe);
        }
    }
    cpu.is_finite(probe)
}

/// The next `count` features of a row, and zeros after them.
#[inline(always)]
pub fn load_features<V: Vector>(cpu: Cpu<V>, row: &[V::Scalar], count: usize) -> V {
    if count >= V::LANES { cpu.load(row) } else { cpu.first(count, cpu.load_partial(row), cpu.zero()) }
}

#[inline(always)]
fn copy_rows<V: Vector<Scalar: Float>>(
    tile: &mut Tile<'_, V>,
    matrix: &Matrix<'_, V::Scalar>,
    rows: &Rows<'_>,
    slot: usize,
) -> bool {
    let (cpu, width) = (tile.cpu, matrix.view.ncols());
    let mut probe = cpu.zero();
    for (block, positions) in tile.each_block() {
        let row = matrix.row_onwards(rows.get(positions.start));
        for (index, line) in block[slot..][..width.div_ceil(V::LANES)].iter_mut().enumerate() {
            let features = load_features(cpu, &row[index * V::LANES..], width - index * V::LANES);
            probe = probe + features * cpu.zero();
            *line = features.to_line();
        }
    }
    cpu.is_finite(probe)
}

#[inline(always)]
fn transpose_rows<V: Vector<Scalar: Float>>(
    tile: &mut Tile<'_, V>,
    matrix: &Matrix<'_, V::Scalar>,
    rows: &Rows<'_>,
    slot: usize,
    transposed: Option<usize>,
) -> bool {
    let (cpu, width) = (tile.cpu, matrix.view.ncols());
    // Long rows are read once beforehand: a short loop keeps far more reads in flight than a transposition can.
    let (mut probe, long) = ([cpu.zero(); 2], width > 8 * V::LANES);
    for position in 0..if long { tile.rows } else { 0 } {
        for line in V::lines(&matrix.row_onwards(rows.get(tile.first + position))[..width]) {
            probe[0] = probe[0] + cpu.read(line) * cpu.zero();
        }
    }
    for (block, positions) in tile.each_block() {
        let (rows, count) = (rows.part(positions.start, positions.len()), positions.len());
        // The lines that can be read whole from all rows, even where they run into the next.
        let (mut sources, mut readable) = ([&[][..]; MAX_LANES], width.div_ceil(V::LANES));
        for lane in 0..V::LANES {
            sources[lane] = matrix.row_onwards(rows.get(lane.min(count - 1)));
            readable = readable.min(sources[lane].len() / V::LANES);
        }
        let whole = array_of!(MAX_LANES, |lane| &V::lines(sources[lane % V::LANES])[..readable]);
        macro_rules! put {
            ($vectors:ident, $line:expr, $left:expr) => {
                if let Some(transposed) = transposed {
                    let lines = block.span_mut(transposed + $line * V::LANES, V::LANES);
                    for lane in 0..V::LANES {
                        lines[lane] = $vectors[lane].to_line();
                    }
                }
                for lane in 0..V::LANES {
                    probe[lane % 2] = $vectors[lane].mul_add(cpu.zero(), probe[lane % 2]);
                }
                transpose(&mut $vectors);
                put_lines(&$vectors, block.span_mut(slot + $line * V::LANES, $left));
            };
        }
        // Full blocks need no masks, and get a loop of their own.
        let full = if count == V::LANES { readable.min(width / V::LANES) } else { 0 };
        for line in 0..full {
            let mut vectors = array_of!(MAX_LANES, |lane| cpu.read(&whole[lane][line]));
            put!(vectors, line, V::LANES);
        }
        for line in full..width.div_ceil(V::LANES) {
            let (mut vectors, left) = ([cpu.zero(); MAX_LANES], width - line * V::LANES);
            if line < readable {
                for lane in 0..V::LANES {
                    if lane < count {
                        vectors[lane] = cpu.first(left, cpu.read(&whole[lane][line]), cpu.zero());
                    }
                }
            } else {
                let mut lines = [cpu.zero().to_line(); MAX_LANES];
                for (target, row) in lines.iter_mut().zip(&sources[..count]) {
                    *target = load_features(cpu, &row[line * V::LANES..], left).to_line();
                }
                vectors = array_of!(MAX_LANES, |lane| cpu.read(&lines[lane]));
            }
            put!(vectors, line, left.min(V::LANES));
        }
    }
    cpu.is_finite(probe[0] + probe[1])
}

/// Any strides.
#[inline(always)]
fn copy_cells<V: Vector<Scalar: Float>>(
    tile: &mut Tile<'_, V>,
    matrix: &Matrix<'_, V::Scalar>,
    rows: &Rows<'_>,
    slot: usize,
    transposed: Option<usize>,
) -> bool {
    let (cpu, width, step) = (tile.cpu, matrix.view.ncols(), tile.rows_per_block());
    let mut probe = cpu.zero();
    for (block, positions) in tile.each_block() {
        let lines = &mut block[slot..][..(width * step).div_ceil(V::LANES)];
        lines.fill(cpu.zero().to_line());
        for (lane, position) in positions.enumerate() {
            let (row, cells) = (matrix.view.row(rows.get(position)), &mut V::scalars_mut(lines)[lane..]);
            for feature in 0..row.len() {
                cells[feature * step] = row[feature];
            }
        }
        for line in lines {
            probe = probe + cpu.read(line) * cpu.zero();
        }
    }
    transpose_values(tile, &Slots { width, value: slot, transposed, ..Slots::default() });
    cpu.is_finite(probe)
}

/// Writes class indices to the targets' slot: one-hot, or as they are if there is one output.
#[inline(always)]
pub fn gather_classes<V: Vector>(tile: &mut Tile<'_, V>, classes: &ArrayView1<'_, usize>, rows: &Rows<'_>) {
    let (cpu, targets, step) = (tile.cpu, tile.layout.targets, tile.rows_per_block());
    for (block, positions) in tile.each_block() {
        let lines = &mut block[targets.value..][..targets.lines];
        lines.fill(cpu.zero().to_line());
        for (lane, position) in positions.enumerate() {
            let class = classes[rows.get(position)];
            let (feature, value) = if targets.width == 1 { (0, class as u8) } else { (class, 1) };
            V::scalars_mut(lines)[feature * step + lane] = V::Scalar::of(value.into());
        }
    }
}

/// Fills `slots.transposed` from `slots.value`.
#[inline(always)]
pub fn transpose_values<V: Vector>(tile: &mut Tile<'_, V>, slots: &Slots) {
    let (cpu, Slots { width, value, transposed: Some(transposed), .. }) = (tile.cpu, *slots) else { return };
    for (block, _) in tile.each_block() {
        for first in (0..width.div_ceil(V::LANES)).map(|line| line * V::LANES) {
            let vectors = transposed_lines(cpu, block.span(value + first, width - first));
            put_lines(&vectors, block.span_mut(transposed + first, V::LANES));
        }
    }
}

/// Copies `slot` to `rows`, which has `width` entries for each of the tile's rows. Returns whether all are finite.
#[inline(never)]
pub fn scatter<V: Vector>(tile: &mut Tile<'_, V>, slot: usize, width: usize, rows: &mut [V::Scalar]) -> bool {
    vectorized!(tile.cpu, scatter_rows(&mut tile.local(), slot, width, rows))
}

#[inline(always)]
fn scatter_rows<V: Vector>(
    tile: &mut Tile<'_, V>,
    slot: usize,
    width: usize,
    rows: &mut [V::Scalar],
) -> bool {
    let (cpu, offset, by_samples) = (tile.cpu, tile.first, tile.across == Across::Samples);
    let mut probe = cpu.zero();
    for (block, positions) in tile.each_block() {
        let (rows, count) = (&mut rows[(positions.start - offset) * width..], positions.len());
        let lines = &block[slot..][..if by_samples { width } else { width.div_ceil(V::LANES) }];
        for line in lines {
            probe = probe + cpu.read(line) * cpu.zero();
        }
        match (by_samples, width, count == V::LANES) {
            (false, ..) => rows[..width].copy_from_slice(&V::scalars(lines)[..width]),
            (_, 1, _) => cpu.read(&lines[0]).store_partial(rows),
            (_, 2, true) => scatter_few::<V, 2>(lines, rows),
            (_, 3, true) => scatter_few::<V, 3>(lines, rows),
            (_, 4, true) => scatter_few::<V, 4>(lines, rows),
            // Backwards, because the last vector of a row spills into the start of the next.
            _ => {
                for first in (0..width.div_ceil(V::LANES)).rev().map(|line| line * V::LANES) {
                    let vectors = transposed_lines(cpu, &lines[first..]);
                    if count == V::LANES && rows.len() >= (V::LANES - 1) * width + first + V::LANES {
                        for row in 0..V::LANES {
                            vectors[row].store(&mut rows[row * width + first..]);
                        }
                    } else {
                        let lines = array_of!(MAX_LANES, |row| vectors[row].to_line());
                        for (row, line) in lines[..count].iter().enumerate() {
                            cpu.read(line).store_partial(&mut rows[row * width + first..]);
                        }
                    }
                }
            }
        }
    }
    cpu.is_finite(probe)
}

/// Turns a line for each of `WIDTH` features into `LANES` rows.
#[inline(always)]
pub fn scatter_few<V: Vector, const WIDTH: usize>(lines: &[V::Line], rows: &mut [V::Scalar]) {
    let lines = array_of!(WIDTH, |feature| lines[feature]);
    for (lane, row) in rows.as_chunks_mut::<WIDTH>().0[..V::LANES].iter_mut().enumerate() {
        *row = array_of!(WIDTH, |feature| lines[feature].as_ref()[lane]);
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
            vectors[index] = if index < lines.len() { cpu.read(&lines[index]) } else { cpu.zero() };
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
