//! A network through serde. What is read passes the same checks as what is built.

use crate::engine::plan::Shape;
use crate::{Activation, Float, Network, Result};
use alloc::{borrow::Cow, collections::BTreeMap, string::String, vec::Vec};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

/// A network without its parameters.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Architecture {
    inputs: usize,
    layers: Vec<LayerSpec>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct LayerSpec {
    outputs: usize,
    activation: Activation,
}

impl Architecture {
    pub fn of(shape: &Shape) -> Self {
        let layers =
            shape.widths().into_iter().map(|(outputs, activation)| LayerSpec { outputs, activation });
        Self { inputs: shape.inputs(), layers: layers.collect() }
    }

    pub fn shape<F: Float>(&self) -> Result<Shape> {
        let layers: Vec<_> = self.layers.iter().map(|layer| (layer.outputs, layer.activation)).collect();
        Shape::new(F::LANES, self.inputs, &layers)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Network", deny_unknown_fields)]
struct Plain<'a, F: Clone> {
    architecture: Architecture,
    parameters: Cow<'a, [F]>,
    entries: Cow<'a, BTreeMap<String, String>>,
}

/// Refuses a parameter that is not finite.
impl<F: Float + Serialize> Serialize for Network<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.check_parameters().map_err(ser::Error::custom)?;
        let (architecture, entries) = (Architecture::of(&self.shape), Cow::Borrowed(&self.entries));
        Plain { architecture, parameters: self.parameters().into(), entries }.serialize(serializer)
    }
}

impl<'de, F: Float + Deserialize<'de>> Deserialize<'de> for Network<F> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let plain = Plain::<F>::deserialize(deserializer)?;
        let network =
            plain.architecture.shape::<F>().and_then(|shape| Self::with_parameters(shape, &plain.parameters));
        Ok(Self { entries: plain.entries.into_owned(), ..network.map_err(de::Error::custom)? })
    }
}
