//! What a file says about a network or an estimator, apart from its numbers.

use super::architecture::Architecture;
#[cfg(feature = "bytes")]
use crate::float::Float;
#[cfg(feature = "bytes")]
use crate::network;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use serde::{Deserialize, Serialize};

#[cfg(feature = "bytes")]
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Network {
    pub architecture: Architecture,
    pub entries: BTreeMap<String, String>,
}

#[cfg(feature = "bytes")]
impl Network {
    pub fn of<F: Float>(network: &network::Network<F>) -> Self {
        Self {
            architecture: Architecture::of(network),
            entries: network.entries().clone(),
        }
    }
}

/// A classifier or a regressor.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Estimator {
    pub architecture: Architecture,
    pub members: usize,
    pub clip: bool,
    /// Empty for a regressor.
    pub classes: Vec<String>,
    /// Whether the classes spell the integers that were the labels. Format 1 lacks it.
    #[serde(default)]
    pub integer_labels: bool,
    pub entries: BTreeMap<String, String>,
    /// Each with the first member that has it. Format 1 lacks this and all that follows.
    #[serde(default)]
    pub later_architectures: Vec<(usize, Architecture)>,
    /// The columns of codes, each with their number.
    #[serde(default)]
    pub categories: Vec<(usize, usize)>,
    /// The columns that have a curve.
    #[serde(default)]
    pub curves: Vec<usize>,
    /// What is added to a regressor's outputs.
    #[serde(default)]
    pub origin: f64,
}
