//! One derivative against finite differences, and the report of many.

use crate::report::{Report, outcome};
use std::fmt;

/// What a derivative is taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Location {
    /// A weight, a bias or any other parameter.
    Parameter(mlp::Place),
    /// An entry of the inputs.
    Input {
        /// Its sample.
        row: usize,
        /// Its feature.
        column: usize,
    },
    /// A derivative for the inputs.
    Derivative {
        /// Its point.
        row: usize,
        /// Which one.
        quantity: mlp::Quantity,
    },
    /// An unknown constant of a problem.
    Unknown(usize),
    /// An entry of a function's slice.
    Index(usize),
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Parameter(place) => write!(out, "the {place}"),
            Self::Input { row, column } => write!(out, "the input in row {row}, column {column}"),
            Self::Derivative { row, quantity } => write!(out, "{quantity} in row {row}"),
            Self::Unknown(index) => write!(out, "unknown {index}"),
            Self::Index(index) => write!(out, "entry {index}"),
        }
    }
}

/// How one derivative fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It equals the centred difference.
    Agrees,
    /// The slopes on the two sides differ, as for ReLU or MAE at 0, so there is no derivative to be
    /// wrong about.
    Kink,
    /// It is off. At a kink: it is neither between the two slopes, nor what `mlp` takes there.
    Wrong,
}

/// One derivative.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// What it is taken for.
    pub location: Location,
    /// The value under test.
    pub analytic: f64,
    /// The centred difference.
    pub numerical: f64,
    /// Their distance over the larger of the two, or over the size below which rounding would
    /// decide.
    pub relative_error: f64,
    /// Whether both values are so small that rounding hides most faults in them.
    pub is_faint: bool,
    /// The outcome.
    pub verdict: Verdict,
}

/// The result of a [`GradientCheck`](crate::GradientCheck).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GradientReport {
    /// Each derivative that was checked.
    pub entries: Vec<Entry>,
    /// The largest relative error that passes.
    pub tolerance: f64,
}

impl GradientReport {
    /// The entry with the largest error, kinks apart.
    pub fn worst(&self) -> Option<&Entry> {
        let judged = self
            .entries
            .iter()
            .filter(|entry| entry.verdict != Verdict::Kink);
        judged.max_by(|a, b| a.relative_error.total_cmp(&b.relative_error))
    }

    /// The entries at a kink.
    pub fn kinks(&self) -> impl Iterator<Item = &Entry> {
        self.entries
            .iter()
            .filter(|entry| entry.verdict == Verdict::Kink)
    }

    /// The entries that are wrong.
    pub fn failures(&self) -> impl Iterator<Item = &Entry> {
        self.entries
            .iter()
            .filter(|entry| entry.verdict == Verdict::Wrong)
    }
}

/// A check that met only kinks has shown nothing, and does not pass.
impl Report for GradientReport {
    fn passed(&self) -> bool {
        self.worst().is_some() && self.failures().next().is_none()
    }
}

impl fmt::Display for GradientReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.entries.len();
        let wrong = self.failures().count();
        let kinks = self.kinks().count();
        write!(
            out,
            "finite differences: {}. {count} derivatives, {wrong} wrong, {kinks} at a kink. ",
            outcome(self)
        )?;
        if self.entries.iter().all(|entry| entry.is_faint) {
            write!(
                out,
                "All are near 0, so this shows little; try a point farther from the minimum. "
            )?;
        }
        let Some(Entry {
            location,
            analytic,
            numerical,
            relative_error,
            ..
        }) = self.worst()
        else {
            return write!(out, "None could be compared.");
        };
        write!(
            out,
            "The worst relative error is {relative_error:.1e} (limit {:.0e}), at {location}: ",
            self.tolerance
        )?;
        write!(out, "analytic {analytic:.6e}, numerical {numerical:.6e}.")
    }
}

/// The settings of the comparison.
pub struct Judge {
    pub step: f64,
    pub tolerance: f64,
    /// Beside the function's value, the size of the numbers whose rounding shows in it.
    pub size: f64,
    /// The error that the derivative under test may have from its own rounding.
    pub rounding: f64,
}

impl Judge {
    /// Compares `analytic` with the slope of `function` at `x`, where its value is `centre`. At a
    /// kink, `convention` is accepted too.
    ///
    /// The slopes from the left and from the right must agree before a centred difference means
    /// anything. Where they do not, a smaller step leaves out a kink that is only near.
    pub fn entry(
        &self,
        location: Location,
        [x, centre]: [f64; 2],
        [analytic, convention]: [f64; 2],
        mut function: impl FnMut(f64) -> f64,
    ) -> Entry {
        let mut wrong: Option<(Entry, f64)> = None;
        let mut step = self.step * x.abs().max(1.0);
        for steps_left in (0..3).rev() {
            // A step that the sum holds exactly.
            let h = (x + step) - x;
            let [far_left, left, right, far_right] =
                [-2.0, -1.0, 1.0, 2.0].map(|steps| function(x + steps * h) - centre);
            let sides = [
                (far_left - 4.0 * left) / (2.0 * h),
                (4.0 * right - far_right) / (2.0 * h),
            ];
            // The first formula is the more exact. The second holds also where only the curvature
            // jumps.
            let centred = [
                (8.0 * (right - left) - (far_right - far_left)) / (12.0 * h),
                (sides[0] + sides[1]) / 2.0,
            ];
            let numerical =
                centred[usize::from((centred[1] - analytic).abs() < (centred[0] - analytic).abs())];

            // A smaller step has more noise, which must not excuse what a larger one found wrong.
            let noise = 16.0 * f64::EPSILON * (centre.abs() + self.size) / h;
            let floor = wrong
                .map_or(noise / self.tolerance, |wrong| wrong.1)
                .max(f64::MIN_POSITIVE);
            let distance =
                |a: f64, b: f64, floor: f64| ((a - b) / a.abs().max(b.abs()).max(floor)).abs();
            let analytic_floor = floor + self.rounding / self.tolerance;
            let error = |a: f64, b: f64| distance(a, b, analytic_floor);
            let entry = |verdict| Entry {
                location,
                analytic,
                numerical,
                relative_error: error(analytic, numerical),
                is_faint: analytic.abs().max(numerical.abs()) < analytic_floor / 1000.0,
                verdict,
            };

            if distance(sides[0], sides[1], floor) <= 4.0 * self.tolerance {
                if error(analytic, numerical) <= self.tolerance {
                    return entry(Verdict::Agrees);
                }
                // A faint kink nearby spoils the centred difference, but only one of the sides.
                if wrong.is_none()
                    && sides
                        .iter()
                        .any(|&side| error(analytic, side) <= self.tolerance / 2.0)
                {
                    return entry(Verdict::Kink);
                }
                wrong = wrong.or(Some((entry(Verdict::Wrong), floor)));
            } else if steps_left == 0 && wrong.is_none() {
                let between = (analytic - sides[0]) * (analytic - sides[1]) <= 0.0;
                let allowed = [sides[0], sides[1], convention]
                    .into_iter()
                    .any(|it| error(analytic, it) <= 4.0 * self.tolerance);
                return entry(if numerical.is_finite() && (between || allowed) {
                    Verdict::Kink
                } else {
                    Verdict::Wrong
                });
            }
            step /= 16.0;
        }
        wrong.expect("the last step returns unless one was wrong").0
    }
}
