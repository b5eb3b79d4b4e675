//! `M ± AᵀA`, the product on which both the normal equations and their factorisation spend their
//! time.

use super::symmetric::{LANES, Symmetric, padded};
use mlp_simd::threads::Chunks;
use mlp_simd::{Aligned, Cpu, Vector, add_outer, dispatch, threads};

/// One line of each of this many rows is 8 kB, so a few such panels fit the first-level cache.
const ROWS: usize = 128;
/// From one panel to the next. It is odd, for the sake of the cache's sets.
const PANEL_LINES: usize = ROWS + 1;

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
        let stride = matrix.stride;
        let end = matrix.size.next_multiple_of(LANES);
        let work = (self.rows * (end - first) / LANES).saturating_mul(end - first) / 2;
        let bands = Chunks::new(
            &mut matrix.values[first * stride..end * stride],
            LANES * stride,
        );
        let add = |share: Chunks<'_, f64>| {
            for (index, band) in share.values.chunks_mut(LANES * stride).enumerate() {
                let panel = first / LANES + share.first + index;
                dispatch!(f64, cpu => self.add_to_band(cpu, band, panel, sign));
            }
        };
        threads::enter(1, work, || {
            // The upper bands are the longer, so threads need several shares each to end together.
            let shares = 8 * (threads::helpers(work) - 1) + 1;
            threads::for_each(shares, bands, &add);
        });
        self.rows = 0;
    }

    /// For the band of `LANES` rows whose factors lie in this panel.
    #[inline(always)]
    fn add_to_band<V: Vector<Scalar = f64>>(
        &self,
        cpu: Cpu<V>,
        band: &mut [f64],
        panel: usize,
        sign: Sign,
    ) {
        let panels = self.panels.len() / (PANEL_LINES * LANES);
        // As many sums as keep the multipliers busy, and fit the registers.
        if const { V::REGISTERS == 1 } {
            // The first pair may take in a line before the diagonal's, which nothing reads.
            for column in (panel - panel % 2..panels).step_by(2) {
                self.add_micro_tile::<V, 8, 2>(cpu, band, panel, [0, column], sign);
            }
        } else {
            for column in panel..panels {
                self.add_micro_tile::<V, 4, 1>(cpu, band, panel, [0, column], sign);
                self.add_micro_tile::<V, 4, 1>(cpu, band, panel, [4, column], sign);
            }
        }
    }

    /// For `M` of a band's rows and `N` lines of each, from this corner on.
    #[inline(always)]
    fn add_micro_tile<V: Vector<Scalar = f64>, const M: usize, const N: usize>(
        &self,
        cpu: Cpu<V>,
        band: &mut [f64],
        panel: usize,
        [row, column]: [usize; 2],
        sign: Sign,
    ) {
        let lines = V::lines(&self.panels);
        let left = &lines[panel * PANEL_LINES..][..self.rows];
        let mut right = [left; N];
        for n in 0..N {
            right[n] = &lines[(column + n) * PANEL_LINES..][..self.rows];
        }
        let mut sums = [[cpu.zero(); N]; M];
        for k in 0..self.rows {
            let mut factors = [0.0; M];
            factors.copy_from_slice(&left[k].as_ref()[row..][..M]);
            let mut vectors = [cpu.zero(); N];
            for n in 0..N {
                vectors[n] = cpu.read(&right[n][k]);
            }
            add_outer(cpu, &mut sums, factors, vectors);
        }

        let sign = cpu.constant(match sign {
            Sign::Plus => 1.0,
            Sign::Minus => -1.0,
        });
        let band = V::lines_mut(band);
        let stride = band.len() / LANES;
        for m in 0..M {
            let targets = &mut band[(row + m) * stride + column..][..N];
            for n in 0..N {
                targets[n] = sums[m][n].mul_add(sign, cpu.read(&targets[n])).to_line();
            }
        }
    }
}
