//! What a checkpoint says about a trainer.

use super::models::Network;
use crate::architecture::LayerRange;
use crate::data;
use crate::loss::Loss;
use crate::network;
use crate::place::Role;
use crate::train::{self, Position, TrainerSettings};
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use mlp_optim::{Clip, Schedule};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checkpoint {
    pub float_bits: usize,
    pub network: Network,
    /// `None` for a user's own.
    pub loss: Option<Loss>,
    pub settings: Settings,
    pub progress: SavedPosition,
    pub optimizer: Optimizer,
    pub best: Option<BestEpoch>,
    /// The steps in the moving average, whose weights are tensors. Format 1 lacks it.
    #[serde(default)]
    pub averaged_steps: u64,
}

/// An optimizer's state, whose buffers are tensors.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Optimizer {
    pub name: String,
    pub rate: f64,
    pub settings: BTreeMap<String, f64>,
    pub steps: u64,
    pub buffers: usize,
}

/// A trainer's settings.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    batch_size: u64,
    epochs: u64,
    seed: u64,
    shuffle: bool,
    l2: f64,
    dropout: f64,
    clip: Option<Clip>,
    schedule: Schedule,
    class_weights: Vec<f64>,
    patience: Option<u64>,
    min_improvement: f64,
    target_loss: Option<f64>,
    /// Format 1 lacks these two.
    #[serde(default)]
    groups: Vec<Group>,
    #[serde(default)]
    average_decay: Option<f64>,
}

impl From<TrainerSettings> for Settings {
    fn from(live: TrainerSettings) -> Self {
        Self {
            batch_size: widened(live.batch_size),
            epochs: widened(live.epochs),
            seed: live.seed,
            shuffle: live.shuffle,
            l2: live.l2,
            dropout: live.dropout,
            clip: live.clip,
            schedule: live.schedule,
            class_weights: live.class_weights,
            patience: live.patience.map(widened),
            min_improvement: live.min_improvement,
            target_loss: live.target_loss,
            average_decay: live.average_decay,
            groups: live.groups.into_iter().map(Into::into).collect(),
        }
    }
}

impl From<Settings> for TrainerSettings {
    fn from(saved: Settings) -> Self {
        Self {
            batch_size: narrowed(saved.batch_size),
            epochs: narrowed(saved.epochs),
            seed: saved.seed,
            shuffle: saved.shuffle,
            l2: saved.l2,
            dropout: saved.dropout,
            clip: saved.clip,
            schedule: saved.schedule,
            class_weights: saved.class_weights,
            patience: saved.patience.map(narrowed),
            min_improvement: saved.min_improvement,
            target_loss: saved.target_loss,
            average_decay: saved.average_decay,
            groups: saved.groups.into_iter().map(Into::into).collect(),
        }
    }
}

/// Parameters with their own rate or decay.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    start: u64,
    end: Option<u64>,
    roles: Option<Vec<Role>>,
    rate_factor: Option<f64>,
    weight_decay: Option<f64>,
    frozen: Option<bool>,
}

impl From<network::Group> for Group {
    fn from(live: network::Group) -> Self {
        Self {
            start: widened(live.layers.start),
            end: live.layers.end.map(widened),
            roles: live.roles,
            rate_factor: live.rate_factor,
            weight_decay: live.weight_decay,
            frozen: live.frozen,
        }
    }
}

impl From<Group> for network::Group {
    fn from(saved: Group) -> Self {
        Self {
            layers: LayerRange {
                start: narrowed(saved.start),
                end: saved.end.map(narrowed),
            },
            roles: saved.roles,
            rate_factor: saved.rate_factor,
            weight_decay: saved.weight_decay,
            frozen: saved.frozen,
        }
    }
}

/// How far training has come.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedPosition {
    steps: u64,
    epochs: u64,
    schedule_steps: u64,
    rows: usize,
    rows_met: usize,
    loss_sum: f64,
    /// Format 1 lacks it.
    #[serde(default)]
    total_weight: Option<TotalWeight>,
}

impl From<Position> for SavedPosition {
    fn from(live: Position) -> Self {
        Self {
            steps: live.steps,
            epochs: live.epochs,
            schedule_steps: live.schedule_steps,
            rows: live.rows,
            rows_met: live.rows_met,
            loss_sum: live.loss_sum,
            total_weight: live.total_weight.map(Into::into),
        }
    }
}

impl From<SavedPosition> for Position {
    fn from(saved: SavedPosition) -> Self {
        Self {
            steps: saved.steps,
            epochs: saved.epochs,
            schedule_steps: saved.schedule_steps,
            rows: saved.rows,
            rows_met: saved.rows_met,
            loss_sum: saved.loss_sum,
            total_weight: saved.total_weight.map(Into::into),
        }
    }
}

/// The weight of the rows so far.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TotalWeight {
    sum: f64,
    rows: u64,
}

impl From<data::TotalWeight> for TotalWeight {
    fn from(live: data::TotalWeight) -> Self {
        Self {
            sum: live.sum,
            rows: live.rows,
        }
    }
}

impl From<TotalWeight> for data::TotalWeight {
    fn from(saved: TotalWeight) -> Self {
        Self {
            sum: saved.sum,
            rows: saved.rows,
        }
    }
}

/// Early stopping's record, whose weights are tensors.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BestEpoch {
    epoch: u64,
    loss: f64,
    renewed_at: f64,
    waited: u64,
}

impl From<train::Record> for BestEpoch {
    fn from(live: train::Record) -> Self {
        Self {
            epoch: live.epoch,
            loss: live.loss,
            renewed_at: live.renewed_at,
            waited: live.waited,
        }
    }
}

impl From<BestEpoch> for train::Record {
    fn from(saved: BestEpoch) -> Self {
        Self {
            epoch: saved.epoch,
            loss: saved.loss,
            renewed_at: saved.renewed_at,
            waited: saved.waited,
        }
    }
}

/// The largest count means "all" on a machine of any width.
fn widened(count: usize) -> u64 {
    if count == usize::MAX {
        u64::MAX
    } else {
        count as u64
    }
}

fn narrowed(count: u64) -> usize {
    count.try_into().unwrap_or(usize::MAX)
}
