//! `M ± AᵀA`, the product on which both the normal equations and their factorisation spend their
//! time.

use super::symmetric::{LANES, Symmetric, TILE_ROWS, padded};
use mlp_simd::threads::Chunks;
use mlp_simd::{Aligned, Cpu, Vector, add_outer, dispatch, threads};

/// One line of each of this many rows is 8 kB, so a few such panels fit the first-level cache.
const ROWS: usize = 128;
/// From one panel to the next. It is odd, for the sake of the cache's sets.
const PANEL_LINES: usize = ROWS + 1;

/// The matrix's rows that share each panel while it is in that cache.
const BAND_ROWS: usize = 4 * TILE_ROWS;

#[derive(Clone, Copy)]
pub enum Sign {
    Plus,
    Minus,
}

/// Some rows of `A`, in panels: `[line of a row][row][lane]`.
#[derive(Debug)]
pub struct RowBatch {
    panels: Aligned<f64>,
    rows: usize,
}

impl RowBatch {
    pub fn new(columns: usize) -> Self {
        Self {
            panels: Aligned::zeros(padded(columns) * PANEL_LINES),
            rows: 0,
        }
    }

    pub fn is_full(&self) -> bool {
        self.rows == ROWS
    }

    pub fn push(&mut self, row: &[f64]) {
        self.push_from(0, row);
    }

    /// Leaves out the columns before `first`, which starts a line.
    pub(super) fn push_from(&mut self, first: usize, row: &[f64]) {
        let (lines, rest) = row.as_chunks::<LANES>();
        let (panels, _) = self.panels.as_chunks_mut::<LANES>();
        for line in first / LANES..lines.len() {
            panels[line * PANEL_LINES + self.rows] = lines[line];
        }
        if !rest.is_empty() {
            panels[lines.len() * PANEL_LINES + self.rows][..rest.len()].copy_from_slice(rest);
        }
        self.rows += 1;
    }

    /// Adds or subtracts `AᵀA` from the row `first` on, which starts a line. Then it is empty.
    pub fn drain_into(&mut self, matrix: &mut Symmetric, first: usize, sign: Sign) {
        let Symmetric { size, stride, .. } = *matrix;
        let count = (size - first).next_multiple_of(TILE_ROWS);
        let work = (self.rows * count / LANES).saturating_mul(count) / 2;
        let rows = &mut matrix.values[first * stride..][..count * stride];
        let bands = Chunks::new(rows, BAND_ROWS * stride);
        let add = |share: Chunks<'_, f64>| {
            for (index, values) in share.values.chunks_mut(BAND_ROWS * stride).enumerate() {
                let band = Band {
                    values,
                    first: first + (share.first + index) * BAND_ROWS,
                    stride,
                    lines: size.div_ceil(LANES),
                };
                dispatch!(f64, cpu => self.add_to_band(cpu, band, sign));
            }
        };
        threads::enter(1, work, || {
            // The upper bands are the longer, so threads need several shares each to end together.
            let shares = 8 * (threads::helpers(work) - 1) + 1;
            threads::for_each(shares, bands, &add);
        });
        self.rows = 0;
    }

    #[inline(always)]
    fn add_to_band<V: Vector<Scalar = f64>>(&self, cpu: Cpu<V>, band: Band<'_>, sign: Sign) {
        // Twelve sums keep the multipliers busy, and fit the registers.
        if const { V::REGISTERS == 1 } {
            self.add_in_strips::<V, 2>(cpu, band, sign);
        } else {
            self.add_in_strips::<V, 1>(cpu, band, sign);
        }
    }

    /// Takes `N` lines of each row at a time. Near the diagonal, that includes some lines before a
    /// row's start, which nothing reads.
    #[inline(always)]
    fn add_in_strips<V: Vector<Scalar = f64>, const N: usize>(
        &self,
        cpu: Cpu<V>,
        band: Band<'_>,
        sign: Sign,
    ) {
        let sign = cpu.constant(match sign {
            Sign::Plus => 1.0,
            Sign::Minus => -1.0,
        });
        for line in (band.first / (N * LANES) * N..band.lines).step_by(N) {
            let tiles = band.values.chunks_mut(TILE_ROWS * band.stride);
            let rows = (band.first..(line + N) * LANES).step_by(TILE_ROWS);
            for (tile, row) in tiles.zip(rows) {
                let sums = self.products::<V, N>(cpu, row, line);
                for m in 0..TILE_ROWS {
                    let targets = &mut V::lines_mut(&mut tile[m * band.stride..])[line..][..N];
                    for n in 0..N {
                        targets[n] = sums[m][n].mul_add(sign, cpu.read(&targets[n])).to_line();
                    }
                }
            }
        }
    }

    /// The micro-tile of `AᵀA` that starts at this row and line.
    #[inline(always)]
    fn products<V: Vector<Scalar = f64>, const N: usize>(
        &self,
        cpu: Cpu<V>,
        row: usize,
        line: usize,
    ) -> [[V; N]; TILE_ROWS] {
        // Each of these lines starts with an entry of one column.
        let mut left: [&[V::Line]; TILE_ROWS] = [&[]; TILE_ROWS];
        for m in 0..TILE_ROWS {
            let panel = (row + m) / LANES;
            let start = panel * PANEL_LINES * LANES + (row + m) % LANES;
            left[m] = &V::lines(&self.panels[start..])[..self.rows];
        }
        let mut right: [&[V::Line]; N] = [&[]; N];
        for n in 0..N {
            right[n] = &V::lines(&self.panels)[(line + n) * PANEL_LINES..][..self.rows];
        }

        let mut sums = [[cpu.zero(); N]; TILE_ROWS];
        for k in 0..self.rows {
            let mut factors = [0.0; TILE_ROWS];
            for m in 0..TILE_ROWS {
                factors[m] = left[m][k].as_ref()[0];
            }
            let mut vectors = [cpu.zero(); N];
            for n in 0..N {
                vectors[n] = cpu.read(&right[n][k]);
            }
            add_outer(cpu, &mut sums, factors, vectors);
        }
        sums
    }
}

/// Some rows of the matrix.
struct Band<'a> {
    values: &'a mut [f64],
    first: usize,
    stride: usize,
    /// Of a row, without those that are only padding.
    lines: usize,
}
