//! The cycles of a column of dates.

use crate::Float;
use crate::cell::date::{DAY, clock_at};
use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};
use std::f64::consts::TAU;

const WEEKDAYS: [&str; 7] = [
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
    "Sunday",
];

/// Something that repeats in a column of dates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cycle {
    /// The time of day: its hours, and its sine and cosine.
    Hour,
    /// A feature for each day of the week.
    Weekday,
    /// The time of year: its days, and its sine and cosine.
    Season,
}

impl Cycle {
    /// Those that the `seconds` cover more than once, and in which they differ.
    pub(super) fn all_in(seconds: &[f64], times_only: bool) -> Vec<Self> {
        let first = seconds.iter().copied().fold(f64::MAX, f64::min);
        let days = (seconds.iter().copied().fold(first, f64::max) - first) / DAY;
        let clocks = || seconds.iter().map(|&seconds| clock_at(seconds));
        let start = clock_at(first);
        let is_monthly = clocks().all(|it| it.day() == start.day())
            || clocks().all(|it| it.day() == it.days_in_month());
        let is_there = |cycle: &Self| match cycle {
            Self::Hour => {
                (days > 1.0 || times_only) && clocks().any(|it| it.time() != start.time())
            }
            Self::Weekday => {
                days > 7.0 && !is_monthly && clocks().any(|it| it.weekday() != start.weekday())
            }
            Self::Season => days > 366.0 && clocks().any(|it| it.month() != start.month()),
        };
        [Self::Hour, Self::Weekday, Self::Season]
            .into_iter()
            .filter(is_there)
            .collect()
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Hour => "hour",
            Self::Weekday => "weekday",
            Self::Season => "season",
        }
    }

    pub(super) fn feature_names(self) -> &'static [&'static str] {
        match self {
            Self::Hour => &["hour", "sine of hour", "cosine of hour"],
            Self::Weekday => &WEEKDAYS,
            Self::Season => &["day of year", "sine of season", "cosine of season"],
        }
    }

    /// The features start as zeros.
    pub(super) fn put<F: Float>(self, clock: DateTime, features: &mut [F]) {
        let (position, period) = match self {
            Self::Weekday => {
                features[clock.weekday().to_monday_zero_offset() as usize] = F::one();
                return;
            }
            Self::Hour => {
                let since_midnight = clock.duration_since(clock.start_of_day());
                (since_midnight.as_secs_f64() / 3600.0, 24.0)
            }
            Self::Season => (
                f64::from(clock.day_of_year() - 1),
                f64::from(clock.days_in_year()),
            ),
        };
        let (sine, cosine) = libm::sincos(TAU * position / period);
        features[..3].copy_from_slice(&[position, sine, cosine].map(F::of));
    }
}
