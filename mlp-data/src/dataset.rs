//! Inputs with their targets.

use crate::error::{require, require_rows};
use crate::{Result, Split};
use ndarray::{Array2, Axis};

/// One sample in each row of `inputs`, and a target for each: by default, a class index.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset<F, T = usize> {
    /// `[samples, features]`
    pub inputs: Array2<F>,
    /// One for each row.
    pub targets: Vec<T>,
}

impl<F: Clone, T: Clone> Dataset<F, T> {
    /// Pairs rows with targets.
    ///
    /// # Errors
    /// Their numbers differ.
    pub fn new(inputs: Array2<F>, targets: Vec<T>) -> Result<Self> {
        let dataset = Self { inputs, targets };
        dataset.check().map(|()| dataset)
    }

    /// The number of samples.
    pub fn len(&self) -> usize {
        self.inputs.nrows()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A copy of these rows, in this order.
    ///
    /// # Errors
    /// There is no such row.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        self.check()?;
        require_rows(rows, self.len())?;
        let targets = rows.iter().map(|&row| self.targets[row].clone()).collect();
        Ok(Self {
            inputs: self.inputs.select(Axis(0), rows),
            targets,
        })
    }

    /// The training set and the test set of a split.
    ///
    /// # Errors
    /// The split is for more rows.
    pub fn split(&self, split: &Split) -> Result<(Self, Self)> {
        Ok((self.select(&split.train)?, self.select(&split.test)?))
    }

    fn check(&self) -> Result<()> {
        let need = format!("{}, the number of rows", self.len());
        require(
            self.targets.len() == self.len(),
            "the number of targets",
            need,
            self.targets.len() as f64,
        )
    }
}

impl<F> Dataset<F> {
    /// One more than the largest class index.
    pub fn classes(&self) -> usize {
        self.targets
            .iter()
            .max()
            .map_or(0, |largest| largest.saturating_add(1))
    }
}
