//! Rows that sum others up. Their numbers prove it; a label only says where to look.

use crate::Float;
use crate::column::{Column, Kind};
use crate::table::Table;
use std::collections::BTreeSet;

const LABELS: [&str; 12] = [
    "total", "totals", "subtotal", "totale", "totaal", "sum", "summe", "gesamt", "average", "avg",
    "mean", "all",
];
/// A total is rounded, or sums numbers that were.
const TOLERANCE: f64 = 1e-3;
/// A row that says that it is a total may date from before some rows were changed.
const STALE_TOLERANCE: f64 = 0.2;
/// Those at the end that may be totals without a label.
const LAST_ROWS: usize = 3;
/// Fewer rows may add up to the next by chance.
const ROWS_WITHOUT_LABEL: usize = 5;

/// Some of a column's numbers.
#[derive(Clone, Copy, Default)]
struct Sum {
    total: f64,
    count: usize,
    not_zero: usize,
    largest: f64,
}

impl Sum {
    fn of(values: &[f64]) -> Self {
        let mut sum = Self::default();
        for &value in values.iter().filter(|value| !value.is_nan()) {
            sum.total += value;
            sum.count += 1;
            sum.not_zero += usize::from(value != 0.0);
            if value.abs() > sum.largest {
                sum.largest = value.abs();
            }
        }
        sum
    }

    fn add(&mut self, other: Self) {
        self.total += other.total;
        self.count += other.count;
        self.not_zero += other.not_zero;
        self.largest = self.largest.max(other.largest);
    }

    /// Whether the value is their total, and larger than each of them.
    fn gives_total(&self, value: f64, rows: usize) -> bool {
        self.not_zero >= rows && value.abs() > self.largest && is_near(value, self.total)
    }

    fn gives_stale_total(&self, value: f64) -> bool {
        let is_close = (value - self.total).abs() <= STALE_TOLERANCE * self.total.abs();
        self.not_zero >= ROWS_WITHOUT_LABEL && value.abs() > self.largest && is_close
    }

    fn gives_mean(&self, value: f64) -> bool {
        self.count >= 2 && is_near(value, self.total / self.count as f64)
    }
}

fn is_near(value: f64, exact: f64) -> bool {
    (value - exact).abs() <= TOLERANCE * exact.abs()
}

/// The sums of a file's columns so far.
pub struct Totals {
    all: Vec<Sum>,
    since_last_total: Vec<Sum>,
}

impl Totals {
    pub fn new(columns: usize) -> Self {
        Self {
            all: vec![Sum::default(); columns],
            since_last_total: vec![Sum::default(); columns],
        }
    }

    /// The rows of the file's next table that are totals, in ascending order.
    pub fn find<F: Float>(&mut self, table: &Table<F>) -> Vec<usize> {
        let labelled = BTreeSet::from_iter(table.columns.iter().flat_map(labelled_rows));
        let columns = Vec::from_iter(table.columns.iter().map(Column::numbers_among_words));
        let numbers_in = |row: usize| {
            let cells = columns.iter().enumerate();
            let cells = cells.filter_map(move |(index, values)| Some((index, *values.get(row)?)));
            cells.filter(|(_, value)| !value.is_nan())
        };
        let mut candidates = labelled.clone();
        candidates.extend(table.rows().saturating_sub(LAST_ROWS)..table.rows());

        let mut totals = Vec::new();
        let mut summed = 0;
        for row in candidates {
            self.add(&columns, summed..row);
            summed = row;
            let is_total =
                if row == 0 && labelled.contains(&row) && self.all.iter().all(|it| it.count == 0) {
                    // A total on top sums what follows.
                    let mut below = Self::new(columns.len());
                    below.add(&columns, 1..table.rows());
                    below.explains(numbers_in(row), true)
                } else {
                    // A row of means often follows one of totals.
                    let follows_a_total = totals.last().is_some_and(|&last| last + 1 == row);
                    self.explains(numbers_in(row), follows_a_total || labelled.contains(&row))
                };
            if is_total {
                totals.push(row);
                self.since_last_total.fill(Sum::default());
                summed += 1;
            }
        }
        self.add(&columns, summed..table.rows());
        totals
    }

    fn add(&mut self, columns: &[impl AsRef<[f64]>], rows: std::ops::Range<usize>) {
        let sums = self.all.iter_mut().zip(&mut self.since_last_total);
        for ((all, recent), values) in sums.zip(columns) {
            let sum = Sum::of(values.as_ref().get(rows.clone()).unwrap_or_default());
            all.add(sum);
            recent.add(sum);
        }
    }

    /// Whether a row with these numbers, each after its column's index, sums up the rows so far.
    fn explains(
        &self,
        numbers: impl Iterator<Item = (usize, f64)> + Clone,
        has_label: bool,
    ) -> bool {
        [&self.all, &self.since_last_total].iter().any(|sums| {
            let count = |holds: &dyn Fn(&Sum, f64) -> bool| {
                numbers
                    .clone()
                    .filter(|&(index, value)| holds(&sums[index], value))
                    .count()
            };
            let all = count(&|_, _| true);
            let means = count(&|sum, value| sum.gives_mean(value));
            if has_label {
                // A constant column is its own mean.
                let vary = count(&|sum, value| sum.gives_mean(value) && value.abs() < sum.largest);
                count(&|sum, value| sum.gives_total(value, 2) || sum.gives_stale_total(value)) > 0
                    || means == all && vary > 0
            } else {
                // A lone number may just be the next of a series that doubles.
                let needed = if all < sums.len() { 1 } else { 2 };
                let is_exact =
                    |sum: &Sum, value: f64| sum.total.fract() != 0.0 || sum.total == value;
                let totals = count(&|sum, value| {
                    sum.gives_total(value, ROWS_WITHOUT_LABEL) && is_exact(sum, value)
                });
                let explained =
                    count(&|sum, value| is_near(value, sum.total) || sum.gives_mean(value));
                totals >= needed && explained == all
            }
        })
    }
}

/// The rows with a short text such as `Total` or `North total:`, unless that is a common category.
fn labelled_rows(column: &Column) -> Vec<usize> {
    let is_label = |text: &str| {
        let mut words = text.split(|it: char| !it.is_alphabetic());
        text.len() < 40 && words.any(|word| LABELS.iter().any(|it| word.eq_ignore_ascii_case(it)))
    };
    let texts = column.cells.counted_texts().into_iter();
    let may_recur =
        |text: &str| column.kind != Kind::Category || text.to_lowercase().contains("subtotal");
    let labels = texts.filter(|&(text, count)| is_label(text) && (count == 1 || may_recur(text)));
    let labels = BTreeSet::from_iter(labels.map(|(text, _)| text));
    if labels.is_empty() {
        return Vec::new();
    }
    let rows = column.texts().enumerate();
    rows.filter(|(_, text)| labels.contains(&**text))
        .map(|(row, _)| row)
        .collect()
}
