//! From a network back to the file that it came from.

use super::batch_norm::Affine;
use super::mapping::Source;
use super::settings::StateDict;
use crate::architecture::{Architecture, Operation};
use crate::error::{Error, Result};
use crate::float::Float;
use crate::formats::container;
use crate::formats::tensors::Tensors;
use crate::network::{Layer, Network};
use crate::place::Role;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use alloc::{format, vec};

impl StateDict {
    /// Writes what [`write`](Self::write) gives to `path`, atomically. That may be the
    /// `original`'s.
    ///
    /// # Errors
    /// As `write`, or a file cannot be read or written.
    #[cfg(feature = "files")]
    pub fn save<F: Float>(
        &self,
        network: &Network<F>,
        original: impl AsRef<std::path::Path>,
        path: impl AsRef<std::path::Path>,
    ) -> Result<()> {
        use crate::formats::disk;
        disk::write(
            path.as_ref(),
            &self.write(network, &disk::read(original.as_ref())?)?,
        )
    }

    /// The `original` file, from which this reads a network, with that network's tensors replaced
    /// by `network`'s. They keep their names, and take its float type and its shapes, such as a new
    /// head's. All other tensors stay, so PyTorch's `load_state_dict` takes the result.
    ///
    /// A batch norm that was folded is written as one that changes nothing in evaluation mode.
    /// Keep it in that mode if you train on in PyTorch.
    ///
    /// # Errors
    /// As [`read`](Self::read); or `network` has other stages than that gives, or has learned what
    /// the file has no place for, such as a bias that it lacks.
    pub fn write<F: Float>(&self, network: &Network<F>, original: &[u8]) -> Result<Vec<u8>> {
        network.check_parameters()?;
        let selection = self.select(original)?;
        let mapping = self.map(&selection)?;
        if !have_the_same_modules(&mapping.architecture, network.architecture()) {
            return Err(Error::Export(
                "its stages are not those of the file; only widths and activations may differ"
                    .into(),
            ));
        }

        let (mut metadata, mut tensors) = Tensors::parse(original)?;
        // A description of our own would no longer be true.
        metadata.remove(container::KEY);
        let mut written = BTreeMap::new();
        for (index, tensor) in network.tensors().iter().enumerate() {
            let has_place =
                |name: &_| tensor.role != Role::Bias || selection.inside.0.contains_key(name);
            if let Some(name) = mapping.name_of(index, tensor).filter(has_place) {
                let values = &network.parameters()[tensor.range.clone()];
                if written
                    .insert(name.clone(), values)
                    .is_some_and(|other| other != values)
                {
                    return Err(Error::Export(format!(
                        "{name} is used twice, and its copies have learned apart; freeze them"
                    )));
                }
                // If the file listed it as shared, it no longer is.
                metadata.remove(&name);
                tensors.put(name, &tensor.shape(), values);
            }
        }
        let layers = mapping.architecture.layers.iter().zip(network.layers());
        for (index, (stages, layer)) in layers.enumerate() {
            write_the_rest(&mut tensors, &mapping.sources[stages.dense], index, &layer)?;
        }
        tensors.into_bytes(metadata)
    }
}

fn have_the_same_modules(first: &Architecture, second: &Architecture) -> bool {
    let outline = |architecture: &Architecture| {
        let operations = architecture
            .stages
            .iter()
            .map(|stage| match stage.operation {
                Operation::Dense { .. } => None,
                other => Some(other),
            });
        let tensors = architecture
            .tensors
            .iter()
            .map(|tensor| (tensor.role, tensor.input));
        (Vec::from_iter(operations), Vec::from_iter(tensors))
    };
    outline(first) == outline(second)
}

/// Writes a layer's batch norms. The one after it takes what the layer's own module cannot hold.
fn write_the_rest<F: Float>(
    tensors: &mut Tensors<'_>,
    source: &Source,
    index: usize,
    layer: &Layer<'_, F>,
) -> Result<()> {
    let (outputs, inputs) = layer.weights.dim();
    let identity = Affine {
        scale: 1.0,
        shift: 0.0,
    };
    if let Some(norm) = &source.norm_before {
        norm.write::<F>(tensors, &vec![identity; inputs])?;
    }

    let mut rest = vec![identity; outputs];
    let biases = source.module.as_ref().map(|module| format!("{module}bias"));
    if !biases
        .as_ref()
        .is_some_and(|name| tensors.0.contains_key(name))
    {
        for (feature, bias) in rest.iter_mut().zip(layer.biases) {
            feature.shift = bias.widen();
        }
    }
    if source.module.is_none() {
        let mut weights = layer.weights.indexed_iter();
        if inputs != outputs
            || weights.any(|((row, column), weight)| row != column && !weight.is_zero())
        {
            return Err(Error::Export(format!(
                "layer {index} stands for a batch norm, but is no longer diagonal; \
                 freeze it with Group::layer({index}).frozen()"
            )));
        }
        for (feature, weight) in rest.iter_mut().zip(layer.weights.diag()) {
            feature.scale = weight.widen();
        }
    }

    match &source.norm_after {
        Some(norm) => norm.write::<F>(tensors, &rest),
        None if rest.iter().all(|feature| feature.shift == 0.0) => Ok(()),
        None => Err(Error::Export(format!(
            "the file has no {}, but layer {index} has biases; keep them at 0 with \
             Group::layer({index}).only(&[Role::Bias]).frozen(), or give PyTorch's layer a bias",
            biases.unwrap_or_default()
        ))),
    }
}
