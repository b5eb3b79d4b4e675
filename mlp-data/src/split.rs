//! Seeded divisions of rows into training and test sets.

use crate::Result;
use crate::error::require;
use mlp_simd::Allowed;
use rand::{SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};

/// Row indices, each list in ascending order. Every row is in exactly one.
///
/// ```
/// let classes = [0, 0, 0, 0, 0, 0, 1, 1, 1];
/// let split = mlp_data::Split::stratified(&classes, 1.0 / 3.0, 7)?;
/// assert_eq!(split.test.iter().map(|&row| classes[row]).collect::<Vec<_>>(), [0, 0, 1]);
/// # Ok::<(), mlp_data::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// The rows to train on.
    pub train: Vec<usize>,
    /// The rows held out.
    pub test: Vec<usize>,
}

impl Split {
    /// Holds out a random share of the rows, rounded, and at least one row on each side.
    ///
    /// # Errors
    /// The share is not between 0 and 1, or there are fewer than 2 rows.
    pub fn random(rows: usize, test_share: f64, seed: u64) -> Result<Self> {
        Self::stratified(&vec![(); rows], test_share, seed)
    }

    /// The same, and each class has that share too, to within one row.
    ///
    /// # Errors
    /// As [`random`](Self::random).
    pub fn stratified<T: Ord>(classes: &[T], test_share: f64, seed: u64) -> Result<Self> {
        Allowed::AboveZeroBelowOne.check("the test share", test_share)?;
        require(
            classes.len() >= 2,
            "the number of rows to split",
            "at least 2",
            classes.len() as f64,
        )?;
        let rows = classes.len() as u128;
        let held = ((rows as f64 * test_share).round() as u128).clamp(1, rows - 1);
        let held_before = |position: usize| (position as u128 * held + rows / 2) / rows;
        Ok(Self::deal(&grouped(classes, seed), |position| {
            held_before(position + 1) > held_before(position)
        }))
    }

    /// `folds` splits, among which each row is held out once.
    ///
    /// # Errors
    /// There are fewer than 2 folds, or more than rows.
    pub fn k_fold(rows: usize, folds: usize, seed: u64) -> Result<Vec<Self>> {
        Self::stratified_k_fold(&vec![(); rows], folds, seed)
    }

    /// The same, with each class spread evenly over the folds.
    ///
    /// # Errors
    /// As [`k_fold`](Self::k_fold).
    pub fn stratified_k_fold<T: Ord>(classes: &[T], folds: usize, seed: u64) -> Result<Vec<Self>> {
        let need = format!("from 2 to {}, the number of rows", classes.len());
        require(
            (2..=classes.len()).contains(&folds),
            "the number of folds",
            need,
            folds as f64,
        )?;
        let order = grouped(classes, seed);
        Ok((0..folds)
            .map(|fold| Self::deal(&order, |position| position % folds == fold))
            .collect())
    }

    fn deal(order: &[usize], is_held: impl Fn(usize) -> bool) -> Self {
        let mut held = vec![false; order.len()];
        order
            .iter()
            .enumerate()
            .for_each(|(position, &row)| held[row] = is_held(position));
        let (test, train) = (0..order.len()).partition(|&row| held[row]);
        Self { train, test }
    }
}

/// The rows class by class, in random order within each. Evenly spaced picks from it are
/// stratified.
fn grouped<T: Ord>(classes: &[T], seed: u64) -> Vec<usize> {
    let mut order: Vec<usize> = (0..classes.len()).collect();
    order.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    order.sort_by_key(|&row| &classes[row]);
    order
}
