//! A network's parameters as tensors, named as PyTorch names those of a `Sequential` in which each
//! stage is two modules: its operation and its activation.

use super::schema;
use crate::architecture::{Architecture, Tensor};
use crate::error::Result;
use crate::float::Float;
use crate::formats::tensors::{self, Tensors};
use crate::network::Network;
use crate::place::Role;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

/// What PyTorch calls such a tensor within its module.
pub fn parameter_name(role: Role) -> &'static str {
    match role {
        Role::Weight | Role::Scale | Role::Category | Role::Frequency | Role::Wave => "weight",
        Role::Bias | Role::Shift => "bias",
    }
}

fn own_name(prefix: &str, tensor: &Tensor) -> String {
    let module = 2 * tensor.stage;
    let name = parameter_name(tensor.role);
    match tensor.input {
        Some(column) => format!("{prefix}{module}.{column}.{name}"),
        None => format!("{prefix}{module}.{name}"),
    }
}

pub fn put_network<F: Float>(
    tensors: &mut Tensors<'_>,
    prefix: &str,
    network: &Network<F>,
) -> Result<()> {
    network.check_parameters()?;
    for tensor in network.tensors() {
        let values = &network.parameters()[tensor.range.clone()];
        tensors.put(own_name(prefix, tensor), &tensor.shape(), values);
    }
    Ok(())
}

pub fn take_network<F: Float>(
    tensors: &mut Tensors<'_>,
    prefix: &str,
    architecture: Architecture,
) -> Result<Network<F>> {
    let mut found = Vec::new();
    for tensor in &architecture.tensors {
        let values = tensors.take(&own_name(prefix, tensor), &tensor.shape())?;
        found.push((tensor.range.clone(), values));
    }
    filled(architecture, found)
}

/// The one network of a file, with its entries.
pub fn take_described_network<F: Float>(
    tensors: &mut Tensors<'_>,
    description: schema::Network,
) -> Result<Network<F>> {
    let mut network = take_network(tensors, "", description.architecture.checked()?)?;
    *network.entries_mut() = description.entries;
    Ok(network)
}

/// A network with each tensor in its range, and zeros elsewhere. They are found before it is
/// allocated, so its size is bounded by the file's.
pub fn filled<F: Float>(
    architecture: Architecture,
    found: Vec<(Range<usize>, tensors::Tensor<'_>)>,
) -> Result<Network<F>> {
    let mut network = Network::zeros(architecture)?;
    for (range, tensor) in found {
        tensor.read_into(&mut network.parameters_mut()[range]);
    }
    network.check_parameters().map(|()| network)
}
