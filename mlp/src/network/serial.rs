//! A network through serde. What is read passes the same checks as what is built.

use crate::activation::Activation;
use crate::architecture::Architecture;
use crate::error::Result;
use crate::float::Float;
use crate::network::Network;
use alloc::borrow::Cow;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

/// A network without its parameters.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layers {
    inputs: usize,
    layers: Vec<LayerSpec>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct LayerSpec {
    outputs: usize,
    activation: Activation,
}

impl Layers {
    pub fn of(architecture: &Architecture) -> Self {
        let layers =
            architecture.widths().into_iter().map(|(outputs, activation)| LayerSpec { outputs, activation });
        Self { inputs: architecture.inputs(), layers: layers.collect() }
    }

    pub fn checked(&self) -> Result<Architecture> {
        let layers: Vec<_> = self.layers.iter().map(|layer| (layer.outputs, layer.activation)).collect();
        Architecture::new(self.inputs, &layers)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Network", deny_unknown_fields)]
struct Plain<'a, F: Clone> {
    architecture: Layers,
    parameters: Cow<'a, [F]>,
    entries: Cow<'a, BTreeMap<String, String>>,
}

/// Refuses a parameter that is not finite.
impl<F: Float + Serialize> Serialize for Network<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.check_parameters().map_err(ser::Error::custom)?;
        let (architecture, entries) = (Layers::of(&self.plan.architecture), Cow::Borrowed(&self.entries));
        Plain { architecture, parameters: self.parameters().into(), entries }.serialize(serializer)
    }
}

impl<'de, F: Float + Deserialize<'de>> Deserialize<'de> for Network<F> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let plain = Plain::<F>::deserialize(deserializer)?;
        let network = plain
            .architecture
            .checked()
            .and_then(|architecture| Self::with_parameters(architecture, &plain.parameters));
        Ok(Self { entries: plain.entries.into_owned(), ..network.map_err(de::Error::custom)? })
    }
}
