//! A network's parameters as tensors, named as PyTorch names those of a `Sequential` in which each
//! stage is two modules: its operation and its activation.

use super::schema;
use crate::architecture::{Architecture, Tensor};
use crate::error::Result;
use crate::float::Float;
use crate::formats::tensors::Tensors;
use crate::network::Network;
use crate::place::Role;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// What PyTorch calls such a tensor within its module.
pub fn parameter_name(role: Role) -> &'static str {
    match role {
        Role::Weight | Role::Scale | Role::Category | Role::Frequency => "weight",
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
    take_named(tensors, architecture, |tensor| {
        Some(own_name(prefix, tensor))
    })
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

/// A tensor that has no name gets zeros.
pub fn take_named<F: Float>(
    tensors: &mut Tensors<'_>,
    architecture: Architecture,
    name_of: impl Fn(&Tensor) -> Option<String>,
) -> Result<Network<F>> {
    // All are found before the network is allocated, so its size is bounded by the file's.
    let mut found = Vec::new();
    for tensor in &architecture.tensors {
        if let Some(name) = name_of(tensor) {
            found.push((tensor.range.clone(), tensors.take(&name, &tensor.shape())?));
        }
    }
    let mut network = Network::zeros(architecture)?;
    for (range, tensor) in found {
        tensor.read_into(&mut network.parameters_mut()[range]);
    }
    network.check_parameters().map(|()| network)
}
