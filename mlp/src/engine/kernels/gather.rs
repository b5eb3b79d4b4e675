//! Copying the user's rows into a tile. On the way, each value is checked for being finite.

use crate::data::{Batch, Matrix, Rows, TargetData};
use crate::engine::kernels::transposition::{put_lines, transpose_values};
use crate::engine::layout::{Across, Slots};
use crate::engine::span::Span;
use crate::engine::tile::Tile;
use crate::float::Float;
use mlp_simd::{Cpu, FiniteProbe, Float as _, MAX_LANES, NotFinite, Vector, transpose, vectorized};
use ndarray::ArrayView1;

/// Copies the tile's rows of `matrix` to `slot`, and to `transposed` if that is given.
#[inline(always)]
pub fn gather<V: Vector<Scalar: Float>>(
    tile: &mut Tile<'_, V>,
    matrix: &Matrix<'_, V::Scalar>,
    rows: &Rows<'_>,
    slot: usize,
    transposed: Option<usize>,
) -> Result<(), NotFinite> {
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

/// The same without the special cases for a few features, compiled once for all callers.
#[inline(never)]
pub fn gather_many<V: Vector<Scalar: Float>>(
    mut tile: Tile<'_, V>,
    matrix: &Matrix<'_, V::Scalar>,
    rows: &Rows<'_>,
    slot: usize,
    transposed: Option<usize>,
) -> Result<(), NotFinite> {
    vectorized!(
        tile.cpu,
        match tile.across {
            _ if !matrix.has_contiguous_rows() =>
                copy_cells(&mut tile.local(), matrix, rows, slot, transposed),
            Across::Features => copy_rows(&mut tile.local(), matrix, rows, slot),
            Across::Samples => transpose_rows(&mut tile.local(), matrix, rows, slot, transposed),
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
) -> Result<(), NotFinite> {
    let cpu = tile.cpu;
    let all = flat.as_chunks::<WIDTH>().0;
    let mut probe = FiniteProbe::new(cpu);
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
            Rows::Run { first, count } if count == V::LANES => {
                copy!(all.span(first, V::LANES).iter())
            }
            rows => {
                for feature in 0..WIDTH {
                    lines[feature] = cpu.zero().to_line();
                }
                match rows {
                    Rows::Run { first, count } => {
                        copy!(all.span(first, count).iter().take(V::LANES))
                    }
                    Rows::Picked(rows) => copy!(rows.iter().map(|&row| all[row]).take(V::LANES)),
                }
            }
        }
        for line in lines {
            probe.add(cpu.read(line));
        }
    }
    probe.check()
}

/// The next `count` features of a row, and zeros after them.
#[inline(always)]
pub fn load_features<V: Vector>(cpu: Cpu<V>, row: &[V::Scalar], count: usize) -> V {
    if count >= V::LANES {
        cpu.load(row)
    } else {
        cpu.first(count, cpu.load_partial(row), cpu.zero())
    }
}

/// With features across the lanes, a row is copied as it is.
#[inline(always)]
fn copy_rows<V: Vector<Scalar: Float>>(
    tile: &mut Tile<'_, V>,
    matrix: &Matrix<'_, V::Scalar>,
    rows: &Rows<'_>,
    slot: usize,
) -> Result<(), NotFinite> {
    let cpu = tile.cpu;
    let width = matrix.view.ncols();
    let mut probe = FiniteProbe::new(cpu);
    for (block, positions) in tile.each_block() {
        let row = matrix.row_onwards(rows.get(positions.start));
        for (index, line) in block[slot..][..width.div_ceil(V::LANES)]
            .iter_mut()
            .enumerate()
        {
            let features = load_features(cpu, &row[index * V::LANES..], width - index * V::LANES);
            probe.add(features);
            *line = features.to_line();
        }
    }
    probe.check()
}

/// With samples across the lanes, each square of `LANES` rows and columns is transposed in
/// registers.
#[inline(always)]
fn transpose_rows<V: Vector<Scalar: Float>>(
    tile: &mut Tile<'_, V>,
    matrix: &Matrix<'_, V::Scalar>,
    rows: &Rows<'_>,
    slot: usize,
    transposed: Option<usize>,
) -> Result<(), NotFinite> {
    let cpu = tile.cpu;
    let width = matrix.view.ncols();
    let mut probes = [FiniteProbe::new(cpu); 2];
    // Long rows are read once beforehand: a short loop keeps far more reads in flight than a
    // transposition can.
    if width > 8 * V::LANES {
        for position in tile.first..tile.first + tile.rows {
            let row = &matrix.row_onwards(rows.get(position))[..width];
            for [even, odd] in V::lines(row).as_chunks().0 {
                probes[0].add(cpu.read(even));
                probes[1].add(cpu.read(odd));
            }
        }
    }
    for (block, positions) in tile.each_block() {
        let rows = rows.part(positions.start, positions.len());
        let count = positions.len();
        // The lines that can be read whole from all rows, even where they run into the next.
        let mut sources = [&[][..]; MAX_LANES];
        let mut readable = width.div_ceil(V::LANES);
        for lane in 0..V::LANES {
            sources[lane] = matrix.row_onwards(rows.get(lane.min(count - 1)));
            readable = readable.min(sources[lane].len() / V::LANES);
        }
        let whole = array_of!(MAX_LANES, |lane| &V::lines(sources[lane % V::LANES])
            [..readable]);
        macro_rules! put {
            ($vectors:ident, $line:expr, $left:expr) => {
                if let Some(transposed) = transposed {
                    let lines = block.span_mut(transposed + $line * V::LANES, V::LANES);
                    for lane in 0..V::LANES {
                        lines[lane] = $vectors[lane].to_line();
                    }
                }
                for lane in 0..V::LANES {
                    probes[lane % 2].add($vectors[lane]);
                }
                transpose(&mut $vectors);
                put_lines(&$vectors, block.span_mut(slot + $line * V::LANES, $left));
            };
        }
        // Full squares need no masks, and get a loop of their own.
        let full = if count == V::LANES {
            readable.min(width / V::LANES)
        } else {
            0
        };
        for line in 0..full {
            let mut vectors = array_of!(MAX_LANES, |lane| cpu.read(&whole[lane][line]));
            put!(vectors, line, V::LANES);
        }
        for line in full..width.div_ceil(V::LANES) {
            let mut vectors = [cpu.zero(); MAX_LANES];
            let left = width - line * V::LANES;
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
    probes[0].merge(probes[1]).check()
}

/// Any strides.
#[inline(always)]
fn copy_cells<V: Vector<Scalar: Float>>(
    tile: &mut Tile<'_, V>,
    matrix: &Matrix<'_, V::Scalar>,
    rows: &Rows<'_>,
    slot: usize,
    transposed: Option<usize>,
) -> Result<(), NotFinite> {
    let cpu = tile.cpu;
    let width = matrix.view.ncols();
    let step = tile.rows_per_block();
    let mut probe = FiniteProbe::new(cpu);
    for (block, positions) in tile.each_block() {
        let lines = &mut block[slot..][..(width * step).div_ceil(V::LANES)];
        lines.fill(cpu.zero().to_line());
        for (lane, position) in positions.enumerate() {
            let row = matrix.view.row(rows.get(position));
            let cells = &mut V::scalars_mut(lines)[lane..];
            for feature in 0..row.len() {
                cells[feature * step] = row[feature];
            }
        }
        for line in lines {
            probe.add(cpu.read(line));
        }
    }
    transpose_values(
        tile,
        &Slots {
            width,
            value: slot,
            transposed,
            ..Slots::default()
        },
    );
    probe.check()
}

/// Copies the tile's rows of a batch's targets to their slot.
#[inline(always)]
pub fn gather_targets<V: Vector<Scalar: Float>>(
    tile: &mut Tile<'_, V>,
    batch: &Batch<'_, V::Scalar>,
) {
    match &batch.targets {
        TargetData::Classes(classes) => gather_classes(tile, classes, &batch.rows),
        // A batch's targets have been checked.
        TargetData::Values(values) => {
            _ = gather(tile, values, &batch.rows, tile.layout.targets.value, None)
        }
    }
}

/// Writes class indices to the targets' slot: one-hot, or as they are if there is one output.
#[inline(always)]
fn gather_classes<V: Vector>(
    tile: &mut Tile<'_, V>,
    classes: &ArrayView1<'_, usize>,
    rows: &Rows<'_>,
) {
    let cpu = tile.cpu;
    let targets = tile.layout.targets;
    let step = tile.rows_per_block();
    for (block, positions) in tile.each_block() {
        let lines = &mut block[targets.value..][..targets.lines];
        lines.fill(cpu.zero().to_line());
        for (lane, position) in positions.enumerate() {
            let class = classes[rows.get(position)];
            let (feature, value) = if targets.width == 1 {
                (0, class as u8)
            } else {
                (class, 1)
            };
            V::scalars_mut(lines)[feature * step + lane] = V::Scalar::of(value.into());
        }
    }
}
