//! A network's parameters as tensors, named as PyTorch names those of a `Sequential` of `Linear`
//! and activation pairs.

use super::schema;
use crate::architecture::Architecture;
use crate::error::Result;
use crate::float::Float;
use crate::formats::tensors::Tensors;
use crate::network::Network;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// What a file calls a layer's tensors.
pub struct LayerNames {
    pub weights: String,
    /// `None` if the layer has no biases. It then gets zeros.
    pub biases: Option<String>,
}

fn layer_name(prefix: &str, layer: usize, part: &str) -> String {
    format!("{prefix}{}.{part}", 2 * layer)
}

pub fn put_network<F: Float>(
    tensors: &mut Tensors<'_>,
    prefix: &str,
    network: &Network<F>,
) -> Result<()> {
    network.check_parameters()?;
    let parameters = network.parameters();
    for (index, layer) in network.architecture().layers.iter().enumerate() {
        let shape = [layer.outputs, layer.inputs];
        tensors.put(
            layer_name(prefix, index, "weight"),
            &shape,
            &parameters[layer.weights()],
        );
        tensors.put_vector(
            &layer_name(prefix, index, "bias"),
            &parameters[layer.biases()],
        );
    }
    Ok(())
}

pub fn take_network<F: Float>(
    tensors: &mut Tensors<'_>,
    prefix: &str,
    architecture: Architecture,
) -> Result<Network<F>> {
    let names = (0..).map(|index| LayerNames {
        weights: layer_name(prefix, index, "weight"),
        biases: Some(layer_name(prefix, index, "bias")),
    });
    take_layers(tensors, architecture, names)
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

pub fn take_layers<F: Float>(
    tensors: &mut Tensors<'_>,
    architecture: Architecture,
    names: impl IntoIterator<Item = LayerNames>,
) -> Result<Network<F>> {
    // All are found before the network is allocated, so its size is bounded by the file's.
    let mut found = Vec::new();
    for (layer, names) in architecture.layers.iter().zip(names) {
        found.push((
            layer.weights(),
            tensors.take(&names.weights, &[layer.outputs, layer.inputs])?,
        ));
        if let Some(name) = names.biases {
            found.push((layer.biases(), tensors.take(&name, &[layer.outputs])?));
        }
    }
    let mut network = Network::zeros(architecture)?;
    for (range, tensor) in found {
        tensor.read_into(&mut network.parameters_mut()[range]);
    }
    network.check_parameters().map(|()| network)
}
