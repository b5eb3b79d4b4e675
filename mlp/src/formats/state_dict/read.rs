//! From a file to a network.

use super::batch_norm::Affine;
use super::settings::StateDict;
use crate::error::Result;
use crate::float::Float;
use crate::formats::network_tensors::filled;
use crate::network::{LayerMut, Network};
use crate::place::Role;
use alloc::vec::Vec;

impl StateDict {
    /// Reads a file.
    ///
    /// # Errors
    /// As [`read`](Self::read), or the file cannot be read.
    #[cfg(feature = "files")]
    pub fn load<F: Float>(&self, path: impl AsRef<std::path::Path>) -> Result<Network<F>> {
        self.read(&crate::formats::disk::read(path.as_ref())?)
    }

    /// Reads a file's bytes. A layer without biases gets zeros, and one that shares another's gets
    /// a copy.
    ///
    /// # Errors
    /// They are damaged; the modules' number, order or sizes do not fit; or there are tensors that
    /// the description has no place for. That holds also for a module beside the prefix or the part
    /// that could act on its values. The error names them, and says what to pass.
    pub fn read<F: Float>(&self, bytes: &[u8]) -> Result<Network<F>> {
        let selection = self.select(bytes)?;
        let mapping = self.map(&selection)?;
        let tensors = &selection.inside;

        let mut found = Vec::new();
        for (index, tensor) in mapping.architecture.tensors.iter().enumerate() {
            let is_needed = |name: &_| tensor.role != Role::Bias || tensors.0.contains_key(name);
            if let Some(name) = mapping.name_of(index, tensor).filter(is_needed) {
                found.push((
                    tensor.range.clone(),
                    tensors.get(&name, &tensor.shape())?.clone(),
                ));
            }
        }
        let mut network = filled(mapping.architecture.clone(), found)?;

        let layers = mapping.architecture.layers.iter().zip(network.layers_mut());
        for (stages, mut layer) in layers {
            let source = &mapping.sources[stages.dense];
            if source.module.is_none() {
                layer.weights.diag_mut().fill(F::one());
            }
            if let Some(norm) = &source.norm_before {
                fold_before(&norm.read(tensors, layer.weights.ncols())?, &mut layer);
            }
            if let Some(norm) = &source.norm_after {
                fold_after(&norm.read(tensors, layer.weights.nrows())?, &mut layer);
            }
        }
        network.check_parameters().map(|()| network)
    }
}

/// `W (scale × x + shift) + b`
fn fold_before<F: Float>(inputs: &[Affine], layer: &mut LayerMut<'_, F>) {
    for (mut row, bias) in layer.weights.rows_mut().into_iter().zip(&mut layer.biases) {
        let mut sum = bias.widen();
        for (weight, input) in row.iter_mut().zip(inputs) {
            sum += weight.widen() * input.shift;
            *weight = F::of(weight.widen() * input.scale);
        }
        *bias = F::of(sum);
    }
}

/// `scale × (W x + b) + shift`
fn fold_after<F: Float>(outputs: &[Affine], layer: &mut LayerMut<'_, F>) {
    let neurons = layer.weights.rows_mut().into_iter().zip(&mut layer.biases);
    for ((mut row, bias), output) in neurons.zip(outputs) {
        row.mapv_inplace(|weight| F::of(weight.widen() * output.scale));
        *bias = F::of(bias.widen() * output.scale + output.shift);
    }
}
