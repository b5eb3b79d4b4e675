//! How far training has come.

use crate::data::TotalWeight;

#[derive(Clone, Copy, Debug, Default)]
pub struct Position {
    pub steps: u64,
    pub epochs: u64,
    /// The steps since the schedule was set.
    pub schedule_steps: u64,
    /// The rows of the epoch under way.
    pub rows: usize,
    /// Those of them that it has met.
    pub rows_met: usize,
    /// The sum of their losses.
    pub loss_sum: f64,
    /// Of the set that was last fitted, and of the single steps since.
    pub total_weight: Option<TotalWeight>,
}

impl Position {
    /// Starts an epoch, unless one is under way on a set of this size.
    pub(super) fn enter_epoch(&mut self, rows: usize) {
        if self.rows != rows || self.rows_met == 0 || self.rows_met > rows {
            self.rows = rows;
            self.rows_met = 0;
            self.loss_sum = 0.0;
        }
    }
}
