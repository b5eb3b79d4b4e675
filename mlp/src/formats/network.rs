//! A network as a file.

use super::tensors::Tensors;
use crate::error::Result;
use crate::float::Float;
use crate::network::{Layers, Network};
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use serde::{Deserialize, Serialize};

/// All of a network that is not a tensor.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    architecture: Layers,
    entries: BTreeMap<String, String>,
}

impl Description {
    pub fn of<F: Float>(network: &Network<F>) -> Self {
        Self { architecture: Layers::of(&network.plan.architecture), entries: network.entries().clone() }
    }

    pub fn take_network<F: Float>(self, tensors: &mut Tensors<'_>) -> Result<Network<F>> {
        let mut network = tensors.take_network("", self.architecture.checked()?)?;
        *network.entries_mut() = self.entries;
        Ok(network)
    }
}

impl<F: Float> Network<F> {
    /// The contents of a model file. Equal networks give equal bytes.
    ///
    /// # Errors
    /// A parameter is not finite.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut tensors = Tensors::default();
        tensors.put_network("", self)?;
        super::write("network", Description::of(self), tensors)
    }

    /// Reads a model file, of either float type. With `include_bytes!`, the model is part of the program.
    ///
    /// # Errors
    /// The bytes are damaged or hold something else, or a parameter does not fit `F`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        super::Contents::open(bytes)?.read("network", Description::take_network)
    }

    super::save_and_load!();
}
