//! An update of low rank and a product with a vector, in one pass over a symmetric matrix.

use super::symmetric::{LANES, Symmetric, padded, start_of};
use alloc::vec::Vec;
use mlp_simd::scan::add_scaled;
use mlp_simd::{Aligned, Cpu, Vector, dispatch, threads};

/// The rows that share each load of the vectors.
const ROWS: usize = 4;
/// A run of rows with more entries than this is halved, for two threads to take.
const HALVED_ABOVE: usize = 1 << 17;

/// `M ← scale × M + Σ factor × vector vectorᵀ`
pub struct Update {
    pub scale: f64,
    pub terms: [Outer; 3],
}

pub struct Outer {
    pub factor: f64,
    pub vector: Vec<f64>,
}

impl Update {
    pub fn none(size: usize) -> Self {
        Self {
            scale: 1.0,
            terms: core::array::from_fn(|_| Outer {
                factor: 0.0,
                vector: alloc::vec![0.0; size],
            }),
        }
    }

    pub fn clear(&mut self) {
        self.scale = 1.0;
        for term in &mut self.terms {
            term.factor = 0.0;
            term.vector.fill(0.0);
        }
    }
}

/// The operands, padded like the matrix.
struct Pass {
    stride: usize,
    scale: f64,
    /// Each term's vector times the root of its factor's size. An entry and its mirror image then
    /// get the same product, so the matrix stays exactly symmetric.
    roots: [Aligned<f64>; 3],
    signs: [f64; 3],
    vector: Aligned<f64>,
}

impl Symmetric {
    /// Applies the update, and overwrites `product` with the new matrix times `vector`.
    pub fn update_and_multiply(&mut self, update: &Update, vector: &[f64], product: &mut [f64]) {
        let columns = padded(self.size);
        let scaled = |factor: f64, values: &[f64]| {
            let mut copy = Aligned::zeros(columns);
            add_scaled(&mut copy, factor, values);
            copy
        };
        let terms = update.terms.each_ref();
        let pass = Pass {
            stride: self.stride,
            scale: update.scale,
            roots: terms.map(|term| scaled(libm::sqrt(term.factor.abs()), &term.vector)),
            signs: terms.map(|term| libm::copysign(1.0, term.factor)),
            vector: scaled(1.0, vector),
        };
        // Half of the lines are used, and the trip to memory takes as long as 16 multiply-adds.
        let work = self.values.len() / LANES * 8;
        let sums = threads::enter(1, work, || pass.run(0, &mut self.values, work));
        product.copy_from_slice(&sums[..self.size]);
    }
}

impl Pass {
    /// For the rows from `first` on. Returns their part of the product.
    fn run(&self, first: usize, rows: &mut [f64], work: usize) -> Aligned<f64> {
        let columns = self.vector.len();
        let count = rows.len() / self.stride;
        if count == ROWS || count * (columns - first - count / 2) <= HALVED_ABOVE {
            let mut product = Aligned::zeros(columns);
            for (index, rows) in rows.chunks_mut(ROWS * self.stride).enumerate() {
                dispatch!(f64, cpu => self.on_rows(cpu, first + index * ROWS, rows, &mut product));
            }
            return product;
        }
        let half = (count / 2).next_multiple_of(ROWS);
        let (upper, lower) = rows.split_at_mut(half * self.stride);
        let mut upper = || self.run(first, upper, work);
        let mut lower = || self.run(first + half, lower, work);
        let (mut product, rest) = match threads::helpers(work) {
            1 => (upper(), lower()),
            _ => threads::join(upper, lower),
        };
        add_scaled(&mut product, 1.0, &rest);
        product
    }

    /// Each entry serves its row's sum, and for its mirror image, its column's.
    #[inline(always)]
    fn on_rows<V: Vector<Scalar = f64>>(
        &self,
        cpu: Cpu<V>,
        first: usize,
        rows: &mut [f64],
        product: &mut [f64],
    ) {
        let columns = start_of(first)..self.vector.len();
        let vector = V::lines(&self.vector[columns.clone()]);
        let count = vector.len();
        let roots = (self.roots.each_ref()).map(|root| &V::lines(&root[columns.clone()])[..count]);
        let mut rows = rows.chunks_mut(self.stride);
        let rows: [&mut [V::Line]; ROWS] = core::array::from_fn(|_| {
            let row = rows.next().unwrap_or_default();
            &mut V::lines_mut(&mut row[columns.clone()])[..count]
        });
        let factors: [[f64; 3]; ROWS] = core::array::from_fn(|row| {
            core::array::from_fn(|term| self.signs[term] * self.roots[term][first + row])
        });
        let entries: [f64; ROWS] = core::array::from_fn(|row| self.vector[first + row]);

        let column_sums = &mut V::lines_mut(&mut product[columns.clone()])[..count];
        let mut row_sums = [cpu.zero(); ROWS];
        for line in 0..count {
            let mut column_sum = cpu.read(&column_sums[line]);
            for row in 0..ROWS {
                let mut entry = cpu.read(&rows[row][line]) * cpu.splat(self.scale);
                for term in 0..3 {
                    let root = cpu.read(&roots[term][line]);
                    entry = cpu.splat(factors[row][term]).mul_add(root, entry);
                }
                rows[row][line] = entry.to_line();
                row_sums[row] = entry.mul_add(cpu.read(&vector[line]), row_sums[row]);
                column_sum = entry.mul_add(cpu.splat(entries[row]), column_sum);
            }
            // On the diagonal, the mirror images are stored too.
            if line > 0 {
                column_sums[line] = column_sum.to_line();
            }
        }
        for row in 0..ROWS {
            product[first + row] += row_sums[row].sum();
        }
    }
}
