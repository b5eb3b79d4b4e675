//! The sizes of known values and slopes, by which they are balanced and standardised.

use alloc::vec::Vec;
use ndarray::{ArrayView1, ArrayView2};

/// No column counts as smaller than this share of its output's scale. One that is 0, or only
/// rounding, would otherwise take all the weight.
const LEAST_SHARE: f64 = 0.01;

/// A column's mean, and how far it strays from that. The spread is above 0.
#[derive(Clone, Copy)]
pub struct Scale {
    pub centre: f64,
    pub spread: f64,
}

impl Scale {
    pub const NONE: Self = Self {
        centre: 0.0,
        spread: 1.0,
    };

    /// A constant has no spread but its rounding, and gets 1.
    fn new(centre: f64, spread: f64) -> Self {
        let is_constant = spread <= 1e-12 * centre.abs();
        Self {
            centre,
            spread: if is_constant { 1.0 } else { spread },
        }
    }

    /// The map that undoes `x × spread + centre`, in the same form.
    pub fn inverse(self) -> Self {
        Self {
            centre: -self.centre / self.spread,
            spread: 1.0 / self.spread,
        }
    }

    pub fn standardise(self, value: f64) -> f64 {
        (value - self.centre) / self.spread
    }
}

pub struct Scales {
    pub inputs: Vec<Scale>,
    /// Each spreads as far as its values do, or as its slopes would take them.
    pub outputs: Vec<Scale>,
    /// On the errors of each column of values, and then of slopes.
    pub factors: Vec<f64>,
}

fn mean(column: ArrayView1<'_, f64>) -> f64 {
    column.mean().unwrap_or(0.0)
}

/// The root mean square of the distances from `centre`.
fn distance(column: ArrayView1<'_, f64>, centre: f64) -> f64 {
    let distances = Vec::from_iter(column.iter().map(|value| value - centre));
    mlp_optim::norm(&distances) / libm::sqrt(column.len().max(1) as f64)
}

impl Scales {
    /// `known` has the columns of values, and then for each of them a slope for each input.
    pub fn of(points: ArrayView2<'_, f64>, known: ArrayView2<'_, f64>) -> Self {
        let of_input = |column| Scale::new(mean(column), distance(column, mean(column)));
        let inputs: Vec<Scale> = points.columns().into_iter().map(of_input).collect();
        let count = known.ncols() / (1 + inputs.len());
        let mut outputs = Vec::new();
        let mut factors = alloc::vec![1.0; known.ncols()];
        for output in 0..count {
            let centre = mean(known.column(output));
            let deviation = distance(known.column(output), centre);
            let first_slope = count + output * inputs.len();
            let slopes = Vec::from_iter(
                (0..inputs.len()).map(|input| distance(known.column(first_slope + input), 0.0)),
            );
            let rises = slopes
                .iter()
                .zip(&inputs)
                .map(|(slope, input)| slope * input.spread);
            let scale = Scale::new(centre, rises.fold(deviation, f64::max));

            let least = LEAST_SHARE * scale.spread;
            factors[output] = 1.0 / deviation.max(least);
            for (input, slope) in slopes.into_iter().enumerate() {
                let size = slope.max(least / inputs[input].spread);
                factors[first_slope + input] = 1.0 / (size * libm::sqrt(inputs.len() as f64));
            }
            outputs.push(scale);
        }
        Self {
            inputs,
            outputs,
            factors,
        }
    }
}
