//! Columns brought to a common scale. `docs/formulas.md` states the rules.

use crate::error::Result;
use crate::float::Float;
use crate::memory;
use alloc::vec;
use alloc::vec::Vec;
use ndarray::{Array2, ArrayView1, ArrayView2};

/// Beyond its knee a value gains at most this many standard deviations, so that it cannot dominate.
pub const REACH: f64 = 3.0;
/// A knee lies this many times as far from the centre as the data reach, so that a trend carries on
/// past them.
const MARGIN: f64 = 3.0;
/// The gap, in spans of the rest of its column, that makes a value a stray. The largest of 2,000
/// log-normal values with σ = 2 leaves such a gap in one table of 400.
const STRAY_GAP: f64 = 30.0;
/// The most different strays on each side. More are a part of the data.
const MAX_STRAYS: usize = 5;

/// `(x − centre) / spread` for each column. A spread of 0 marks a constant column, which becomes 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Scaler<F> {
    pub centres: Vec<F>,
    pub spreads: Vec<F>,
    /// For each column, the scaled size beyond which a value is held back. `None` if no value is.
    pub knees: Option<Vec<F>>,
}

/// What a [`Scaler`] is fitted to.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Targets,
    /// Columns of 0 and 1 are left alone, because a rare category would be blown up.
    Inputs,
    /// The same, and values far outside the data are held back.
    ClippedInputs,
}

impl<F: Float> Scaler<F> {
    /// Fits every one of these rows. Their order does not matter.
    pub fn fit(values: ArrayView2<'_, F>, rows: &[usize], role: Role) -> Self {
        let mut centres = Vec::new();
        let mut spreads = Vec::new();
        let mut knees = Vec::new();
        for column in values.columns() {
            let mut sorted: Vec<f64> = rows.iter().map(|&row| column[row].widen()).collect();
            sorted.sort_unstable_by(f64::total_cmp);
            let data = if role == Role::ClippedInputs {
                without_strays(&sorted)
            } else {
                &sorted
            };
            let scale = ColumnScale::of::<F>(data, role);
            centres.push(F::of(scale.centre));
            spreads.push(F::of(scale.spread));
            knees.push(F::of(MARGIN * scale.farthest));
        }
        Self {
            centres,
            spreads,
            knees: (role == Role::ClippedInputs).then_some(knees),
        }
    }

    /// Leaves each value as it is.
    pub fn identity(columns: usize) -> Self {
        Self {
            centres: vec![F::zero(); columns],
            spreads: vec![F::one(); columns],
            knees: None,
        }
    }

    /// The inverse of each spread, and 0 for a constant column.
    pub fn factors(&self) -> Vec<F> {
        self.spreads
            .iter()
            .map(|&spread| {
                if spread > F::zero() {
                    spread.recip()
                } else {
                    F::zero()
                }
            })
            .collect()
    }

    /// The scaled values, row after row.
    pub fn scale(&self, values: ArrayView2<'_, F>) -> Result<Array2<F>> {
        let mut scaled = memory::zeros("a scaled copy of the data", values.dim())?;
        let factors = self.factors();
        for (row, mut scaled) in values.rows().into_iter().zip(scaled.rows_mut()) {
            self.scale_row(&factors, row, scaled.as_slice_mut().expect("it is new"));
        }
        Ok(scaled)
    }

    /// Fills the start of `scaled`.
    #[inline]
    pub fn scale_row(&self, factors: &[F], row: ArrayView1<'_, F>, scaled: &mut [F]) {
        let scales = self.centres.iter().zip(factors);
        for ((&value, scaled), (&centre, &factor)) in row.iter().zip(&mut *scaled).zip(scales) {
            *scaled = if factor == F::zero() {
                F::zero()
            } else {
                (value - centre) * factor
            };
        }
        for (scaled, &knee) in scaled
            .iter_mut()
            .zip(self.knees.as_deref().unwrap_or_default())
        {
            *scaled = held_back(*scaled, knee);
        }
    }

    /// The derivative of a column's scaled value.
    pub fn slope(&self, column: usize, value: F) -> F {
        let spread = self.spreads[column];
        if spread == F::zero() {
            return F::zero();
        }
        let size = ((value - self.centres[column]) / spread).abs();
        let excess = self
            .knees
            .as_ref()
            .map_or(F::zero(), |knees| (size - knees[column]).max(F::zero()));
        let ratio = excess / F::of(REACH);
        let square = F::one() + ratio * ratio;
        (spread * square * square.sqrt()).recip()
    }

    pub fn unscale(&self, scaled: &mut Array2<F>) {
        for row in scaled.rows_mut() {
            let columns = row.into_iter().zip(&self.centres).zip(&self.spreads);
            columns.for_each(|((value, &centre), &spread)| *value = *value * spread + centre);
        }
    }
}

/// The value itself up to the knee, and smoothly less than `knee + REACH` beyond it.
fn held_back<F: Float>(value: F, knee: F) -> F {
    if value.abs() <= knee {
        return value;
    }
    // The bound keeps the square finite.
    let excess = (value.abs() - knee).min(F::of(1e15));
    let ratio = excess / F::of(REACH);
    (knee + excess / (F::one() + ratio * ratio).sqrt()).copysign(value)
}

/// The sorted values without the few, such as 999999 or −9999, that a wide gap parts from all the
/// others.
fn without_strays(sorted: &[f64]) -> &[f64] {
    let mut distinct = sorted.to_vec();
    distinct.dedup();
    let last = distinct.len() - 1;
    // Among few different values, several far ones are no exception.
    let most = (distinct.len() / 20).clamp(1, MAX_STRAYS);
    let mut kept = 0..=last;
    for low in 0..=most {
        for high in (last.saturating_sub(most)..=last).filter(|&high| high > low) {
            let gap = STRAY_GAP * (distinct[high] - distinct[low]);
            let parted_below = low == 0 || distinct[low] - distinct[low - 1] > gap;
            let parted_above = high == last || distinct[high + 1] - distinct[high] > gap;
            if parted_below && parted_above && high - low < kept.end() - kept.start() {
                kept = low..=high;
            }
        }
    }
    let start = sorted.partition_point(|&value| value < distinct[*kept.start()]);
    let end = sorted.partition_point(|&value| value <= distinct[*kept.end()]);
    &sorted[start..end]
}

struct ColumnScale {
    centre: f64,
    spread: f64,
    /// The largest size of a scaled value.
    farthest: f64,
}

impl ColumnScale {
    fn of<F: Float>(sorted: &[f64], role: Role) -> Self {
        let low = sorted[0];
        let half_range = sorted[sorted.len() - 1] / 2.0 - low / 2.0;
        // As shares of the range, no square overflows or underflows.
        let shares = || {
            sorted
                .iter()
                .map(|value| (value / 2.0 - low / 2.0) / half_range)
        };
        let rows = sorted.len() as f64;
        let mean = shares().sum::<f64>() / rows;
        let deviation = libm::sqrt(
            shares()
                .map(|share| (share - mean) * (share - mean))
                .sum::<f64>()
                / rows,
        );
        let spread = deviation * 2.0 * half_range;

        // Values that differ only in their last bit differ by rounding.
        let is_constant = half_range <= F::epsilon().widen() * low.abs() / 2.0
            || spread < F::min_positive_value().widen();
        let is_flag =
            role != Role::Targets && sorted.iter().all(|&value| value == 0.0 || value == 1.0);
        if is_constant {
            Self {
                centre: low,
                spread: 0.0,
                farthest: 1.0,
            }
        } else if is_flag {
            Self {
                centre: 0.0,
                spread: 1.0,
                farthest: 1.0,
            }
        } else {
            let centre = low + mean * half_range + mean * half_range;
            Self {
                centre,
                spread,
                farthest: mean.max(1.0 - mean) / deviation,
            }
        }
    }
}
