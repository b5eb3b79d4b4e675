//! Columns brought to a common scale.

use crate::Float;
use alloc::vec::Vec;
use ndarray::{Array2, ArrayView1, ArrayView2};

/// Up to this many standard deviations, an input is left as it is, so that a plain trend carries on past the data.
pub const KNEE: f64 = 3.0;
/// Beyond the knee it gains at most this many more, so that an outlier cannot dominate.
pub const REACH: f64 = 3.0;

/// `(x − centre) / spread` for each column. A spread of 0 marks a constant column, which becomes 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Scaler<F> {
    pub centres: Vec<F>,
    pub spreads: Vec<F>,
}

impl<F: Float> Scaler<F> {
    /// The mean and the standard deviation of these rows. With `keep_flags`, columns of 0 and 1 are left alone: a
    /// rare category would be blown up. With `fence`, an outlier such as 999999 counts only as a far value.
    pub fn fit(values: ArrayView2<'_, F>, rows: &[usize], keep_flags: bool, fence: bool) -> Self {
        let column = |column: ArrayView1<'_, F>| {
            let fences = if fence { fences(column, rows) } else { [f64::MIN, f64::MAX] };
            Column { low: f64::MAX, high: f64::MIN, is_flag: keep_flags, sums: [0.0; 2], fences }
        };
        let mut columns: Vec<Column> = values.columns().into_iter().map(column).collect();
        let mut each = |visit: fn(&mut Column, f64)| {
            for &row in rows {
                for (column, value) in columns.iter_mut().zip(values.row(row)) {
                    visit(column, value.widen().clamp(column.fences[0], column.fences[1]));
                }
            }
        };
        each(|column, value| {
            (column.low, column.high) = (column.low.min(value), column.high.max(value));
            column.is_flag &= value == 0.0 || value == 1.0;
        });
        // As shares of the range, no square overflows or underflows.
        each(|column, value| {
            let share = (value / 2.0 - column.low / 2.0) / column.half_range();
            column.sums = [column.sums[0] + share, column.sums[1] + share * share];
        });
        let (centres, spreads) =
            columns.iter().map(|column| column.centre_and_spread::<F>(rows.len() as f64)).unzip();
        Self { centres, spreads }
    }

    /// Leaves each value as it is.
    pub fn identity(columns: usize) -> Self {
        Self { centres: alloc::vec![F::zero(); columns], spreads: alloc::vec![F::one(); columns] }
    }

    /// The inverse of each spread, and 0 for a constant column.
    pub fn factors(&self) -> Vec<F> {
        self.spreads
            .iter()
            .map(|&spread| if spread > F::zero() { spread.recip() } else { F::zero() })
            .collect()
    }

    /// The scaled values, row after row.
    pub fn scale(&self, values: ArrayView2<'_, F>, clip: bool) -> Array2<F> {
        let (mut scaled, factors) = (Array2::zeros(values.dim()), self.factors());
        let (knee, reach, far) = (F::of(KNEE), F::of(REACH), F::of(1e15));
        for (row, scaled) in values.rows().into_iter().zip(scaled.rows_mut()) {
            for (((&value, scaled), &centre), &factor) in
                row.iter().zip(scaled).zip(&self.centres).zip(&factors)
            {
                *scaled = if factor == F::zero() { F::zero() } else { (value - centre) * factor };
                if clip && num_traits::Float::abs(*scaled) > knee {
                    let excess = (num_traits::Float::abs(*scaled) - knee).min(far);
                    *scaled = (knee + excess / (F::one() + (excess / reach) * (excess / reach)).sqrt())
                        .copysign(*scaled);
                }
            }
        }
        scaled
    }

    pub fn unscale(&self, scaled: &mut Array2<F>) {
        for row in scaled.rows_mut() {
            let columns = row.into_iter().zip(&self.centres).zip(&self.spreads);
            columns.for_each(|((value, &centre), &spread)| *value = *value * spread + centre);
        }
    }
}

/// Four times the span of the middle nine tenths beyond each of its ends, from up to 1,000 rows.
fn fences<F: Float>(column: ArrayView1<'_, F>, rows: &[usize]) -> [f64; 2] {
    let mut some: Vec<f64> =
        rows.iter().step_by(rows.len().div_ceil(1000)).map(|&row| column[row].widen()).collect();
    some.sort_unstable_by(f64::total_cmp);
    let (low, high) = (some[some.len() / 20], some[some.len() - 1 - some.len() / 20]);
    if low < high { [low - 4.0 * (high - low), high + 4.0 * (high - low)] } else { [f64::MIN, f64::MAX] }
}

struct Column {
    fences: [f64; 2],
    low: f64,
    high: f64,
    is_flag: bool,
    /// Of the shares of the range, and of their squares.
    sums: [f64; 2],
}

impl Column {
    fn half_range(&self) -> f64 {
        self.high / 2.0 - self.low / 2.0
    }

    fn centre_and_spread<F: Float>(&self, rows: f64) -> (F, F) {
        let ([mean, mean_square], half) = (self.sums.map(|sum| sum / rows), self.half_range());
        let spread = libm::sqrt((mean_square - mean * mean).max(0.0)) * 2.0 * half;
        // Values that differ only in their last bit differ by rounding.
        if half <= F::epsilon().widen() * self.low.abs() / 2.0 || spread < F::min_positive_value().widen() {
            (F::of(self.low), F::zero())
        } else if self.is_flag {
            (F::zero(), F::one())
        } else {
            (F::of(self.low + mean * half + mean * half), F::of(spread))
        }
    }
}
