//! A number as the mean of its scaled value and its rank's, which spreads crowded values out.

use super::scaler::Scaler;
use crate::float::Float;
use alloc::vec::Vec;

/// Knots lie this far apart in the rank's score.
const KNOT_SPACING: f64 = 0.125;
/// The logistic distribution with this scale is nearly the standard normal one.
const LOGISTIC_SCALE: f64 = 1.0 / 1.702;

/// Straight between its knots, and level outside them.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve<F> {
    pub column: usize,
    /// At least two, strictly ascending.
    pub knots: Vec<F>,
    pub values: Vec<F>,
}

impl<F: Float> Curve<F> {
    /// `None` for a column with under three different values. It sorts the `data`.
    pub fn of_ranks(column: usize, data: &mut [F], scaler: &Scaler<F>) -> Option<Self> {
        data.sort_unstable_by(|a, b| a.widen().total_cmp(&b.widen()));
        let spread = scaler.spreads[column].widen();
        if spread == 0.0 {
            return None;
        }
        let reach = scaler
            .knees
            .as_ref()
            .map_or(f64::MAX, |knees| knees[column].widen());
        let mut curve = Self {
            column,
            knots: Vec::new(),
            values: Vec::new(),
        };
        let mut below = 0;
        let mut last_score = f64::MIN;
        for equals in data.chunk_by(|a, b| a == b) {
            let share = (below as f64 + equals.len() as f64 / 2.0) / data.len() as f64;
            let score = LOGISTIC_SCALE * libm::log(share / (1.0 - share));
            below += equals.len();
            if score - last_score >= KNOT_SPACING || below == data.len() {
                let scaled = (equals[0].widen() - scaler.centres[column].widen()) / spread;
                curve.knots.push(equals[0]);
                curve
                    .values
                    .push(F::of((scaled.clamp(-reach, reach) + score) / 2.0));
                last_score = score;
            }
        }
        (curve.knots.len() > 2).then_some(curve)
    }

    /// The value at `x`, and its derivative.
    #[inline]
    pub fn at(&self, x: F) -> (F, F) {
        let next = self.knots.partition_point(|&knot| knot <= x);
        if next == 0 || next == self.knots.len() {
            return (self.values[next.saturating_sub(1)], F::zero());
        }
        // In halves, no difference overflows.
        let half = F::of(0.5);
        let start = self.knots[next - 1] * half;
        let length = (self.knots[next] * half - start).max(F::min_positive_value());
        let rise = self.values[next] - self.values[next - 1];
        (
            self.values[next - 1] + (x * half - start) / length * rise,
            rise * half / length,
        )
    }
}
