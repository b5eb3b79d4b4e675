//! A column of codes as flags for its common categories, and statistics of the target for all.

use crate::architecture::row_of_code;
use crate::error::{Error, Result};
use crate::float::Float;
use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;
use ndarray::{Array2, ArrayView1, ArrayView2};

const MAX_FLAGS: usize = 32;
/// Among many categories, one with fewer rows gets no flag.
const MIN_FLAG_ROWS: usize = 5;
/// Up to this many categories, flags say it all.
const FEW_CATEGORIES: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub struct CategoryTable<F> {
    pub column: usize,
    /// The codes that have a flag.
    pub common: Vec<F>,
    /// A row for each code: nothing, or how common it is and then the mean of each target.
    pub statistics: Array2<F>,
}

/// The rows that are trained on, and their standardised targets.
pub struct Evidence<'a> {
    /// In parts. No row's statistics may come from its own part, or they would give its target
    /// away.
    pub parts: &'a [Vec<usize>],
    pub targets: ArrayView2<'a, f64>,
}

/// For each code, its rows and the sums of their targets.
#[derive(Clone)]
struct Sums {
    rows: Vec<f64>,
    targets: Array2<f64>,
}

impl Sums {
    fn add(&mut self, code: usize, targets: ArrayView1<'_, f64>, sign: f64) {
        self.rows[code] += sign;
        self.targets.row_mut(code).scaled_add(sign, &targets);
    }

    /// The variance within categories over that between them, for a target of variance 1. A mean is
    /// shrunk towards 0 as if by so many more rows.
    fn shrinkage(&self, target: usize) -> f64 {
        let rows: f64 = self.rows.iter().sum();
        let seen = || {
            self.rows
                .iter()
                .zip(self.targets.column(target))
                .filter(|it| *it.0 > 0.0)
        };
        let categories = seen().count() as f64;
        let explained: f64 = seen().map(|(rows, sum)| sum * sum / rows).sum();
        let within = (rows - explained).max(0.0) / (rows - categories).max(1.0);
        let typical_rows = rows - seen().map(|(count, _)| count * count).sum::<f64>() / rows;
        let between = (explained - (categories - 1.0) * within) / typical_rows.max(1.0);
        within / between.max(1e-4)
    }
}

impl<F: Float> CategoryTable<F> {
    /// Also returns each row's own statistics, which come from the other parts. The codes are
    /// valid.
    pub fn fit(
        column: usize,
        count: usize,
        codes: ArrayView1<'_, F>,
        evidence: &Evidence<'_>,
    ) -> (Self, Array2<F>) {
        let code = |row: usize| codes[row].widen() as usize;
        let mut sums = Sums {
            rows: vec![0.0; count],
            targets: Array2::zeros((count, evidence.targets.ncols())),
        };
        for &row in evidence.parts.iter().flatten() {
            sums.add(code(row), evidence.targets.row(row), 1.0);
        }
        let mut seen = Vec::from_iter((0..count).filter(|&code| sums.rows[code] > 0.0));
        let has_statistics = seen.len() > FEW_CATEGORIES;
        let width = if has_statistics {
            1 + evidence.targets.ncols()
        } else {
            0
        };
        seen.retain(|&code| !has_statistics || sums.rows[code] >= MIN_FLAG_ROWS as f64);
        seen.sort_by_key(|&code| Reverse(sums.rows[code] as usize));
        let common = seen
            .iter()
            .take(MAX_FLAGS)
            .map(|&code| F::of(code as f64))
            .collect();

        let all_rows: f64 = sums.rows.iter().sum();
        let usual = sums
            .rows
            .iter()
            .map(|&rows| rows * libm::log1p(rows))
            .sum::<f64>()
            / all_rows;
        let shrinkage = Vec::from_iter((1..width).map(|feature| sums.shrinkage(feature - 1)));
        // `growth` makes up for the rows that are left out.
        let statistic = |sums: &Sums, code: usize, feature: usize, growth: f64| {
            let rows = sums.rows[code];
            F::of(match feature.checked_sub(1) {
                None => (libm::log1p(growth * rows) - usual) / 2.0,
                Some(_) if rows == 0.0 => 0.0,
                Some(target) => sums.targets[(code, target)] / (rows + shrinkage[target]),
            })
        };
        let statistics = Array2::from_shape_fn((count, width), |(code, feature)| {
            statistic(&sums, code, feature, 1.0)
        });

        let mut own = Array2::zeros((codes.len(), width));
        for part in evidence.parts {
            part.iter()
                .for_each(|&row| sums.add(code(row), evidence.targets.row(row), -1.0));
            let growth = all_rows / (all_rows - part.len() as f64).max(1.0);
            for &row in part {
                for feature in 0..width {
                    own[(row, feature)] = statistic(&sums, code(row), feature, growth);
                }
            }
            part.iter()
                .for_each(|&row| sums.add(code(row), evidence.targets.row(row), 1.0));
        }
        (
            Self {
                column,
                common,
                statistics,
            },
            own,
        )
    }

    /// The number of features: the flags, and then the statistics.
    pub fn width(&self) -> usize {
        self.common.len() + self.statistics.ncols()
    }

    /// Fills the start of `features`. The code is valid.
    #[inline]
    pub fn put(&self, code: F, features: &mut [F]) {
        let (flags, rest) = features.split_at_mut(self.common.len());
        for (flag, &common) in flags.iter_mut().zip(&self.common) {
            *flag = if common == code { F::one() } else { F::zero() };
        }
        for (feature, &value) in rest
            .iter_mut()
            .zip(self.statistics.row(code.widen() as usize))
        {
            *feature = value;
        }
    }
}

pub fn check_codes<F: Float>(inputs: ArrayView2<'_, F>, column: usize, count: usize) -> Result<()> {
    let codes = inputs.column(column);
    match codes
        .iter()
        .position(|code| row_of_code(code.widen(), count).is_none())
    {
        Some(row) => Err(Error::Code {
            row,
            column,
            count,
            found: codes[row].widen(),
        }),
        None => Ok(()),
    }
}
