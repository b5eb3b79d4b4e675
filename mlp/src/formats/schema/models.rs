//! What a file says about a network or an estimator, apart from its numbers.

use crate::activation::Activation;
use crate::architecture;
use crate::error::Result;
use crate::float::Float;
use crate::network;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Architecture {
    inputs: usize,
    layers: Vec<Layer>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Layer {
    outputs: usize,
    activation: Activation,
}

impl Architecture {
    pub fn of<F: Float>(network: &network::Network<F>) -> Self {
        let layers = network.architecture().layers.iter();
        let layers = layers.map(|layer| Layer {
            outputs: layer.outputs,
            activation: layer.activation,
        });
        Self {
            inputs: network.inputs(),
            layers: layers.collect(),
        }
    }

    /// What is read passes the same checks as what is built.
    pub fn checked(&self) -> Result<architecture::Architecture> {
        let widths: Vec<_> = self
            .layers
            .iter()
            .map(|layer| (layer.outputs, layer.activation))
            .collect();
        architecture::Architecture::new(self.inputs, &widths)
    }
}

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
}
