//! A trainer's settings, their defaults and their ranges.

use crate::error::Result;
use crate::network::Group;
use alloc::vec::Vec;
use mlp_optim::{Clip, Schedule};
use mlp_simd::Allowed;

/// The settings of a [`Trainer`](crate::Trainer). Its methods of the same names say more.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrainerSettings {
    /// The rows of a step; `usize::MAX` for all.
    pub batch_size: usize,
    /// The epochs of each call of `fit`.
    pub epochs: usize,
    /// The seed of shuffling and dropout.
    pub seed: u64,
    /// Whether each epoch meets the rows in a new order.
    pub shuffle: bool,
    /// The factor of the L2 penalty.
    pub l2: f64,
    /// The chance that a hidden neuron is dropped.
    pub dropout: f64,
    /// The bound on each gradient.
    pub clip: Option<Clip>,
    /// Changed here, it carries on at the same step. `set_schedule` starts it anew.
    pub schedule: Schedule,
    /// A weight for each class, or none.
    pub class_weights: Vec<f64>,
    /// The parameters that have their own rate or decay, or are frozen.
    pub groups: Vec<Group>,
    /// The decay of the weights' moving average, if that is on.
    pub average_decay: Option<f64>,
    /// The patience of early stopping, if that is on.
    pub patience: Option<usize>,
    /// How far the validation loss must fall to renew the patience.
    pub min_improvement: f64,
    /// The training loss at which to stop.
    pub target_loss: Option<f64>,
}

impl Default for TrainerSettings {
    fn default() -> Self {
        Self {
            batch_size: 32,
            epochs: 100,
            seed: 0,
            shuffle: true,
            l2: 0.0,
            dropout: 0.0,
            clip: None,
            schedule: Schedule::constant(),
            class_weights: Vec::new(),
            groups: Vec::new(),
            average_decay: None,
            patience: None,
            min_improvement: 0.0,
            target_loss: None,
        }
    }
}

impl TrainerSettings {
    /// The rows of a full batch, in a set of `rows`.
    pub(super) fn batch_rows(&self, rows: usize) -> usize {
        self.batch_size.min(rows)
    }

    #[inline]
    pub(crate) fn validate(&self) -> Result<()> {
        Allowed::AtLeastOne.check("the batch size", self.batch_size as f64)?;
        Allowed::NonNegative.check("the L2 penalty", self.l2)?;
        Allowed::FromZeroBelowOne.check("the dropout rate", self.dropout)?;
        for &weight in &self.class_weights {
            Allowed::NonNegative.check("a class weight", weight)?;
        }
        self.groups.iter().try_for_each(Group::validate)?;
        if let Some(decay) = self.average_decay {
            Allowed::FromZeroBelowOne.check("the decay of the moving average", decay)?;
        }
        Allowed::NonNegative.check("the least improvement", self.min_improvement)?;
        if let Some(epochs) = self.patience {
            Allowed::AtLeastOne.check("the patience", epochs as f64)?;
        }
        if let Some(loss) = self.target_loss {
            Allowed::Finite.check("the target loss", loss)?;
        }
        if let Some(clip) = self.clip {
            clip.validate()?;
        }
        Ok(self.schedule.validate()?)
    }
}
