//! Networks that were trained in PyTorch.

use super::{bad_file, tensors::Tensors};
use crate::engine::plan::Shape;
use crate::{Activation, Float, Network, Result};
use alloc::{format, string::String, vec::Vec};

/// How to read the safetensors `state_dict` of a stack of `Linear` layers, in f16, bf16, f32 or f64. Such a file
/// does not record its activations.
///
/// ```no_run
/// use mlp::{Activation::*, Network, StateDict};
///
/// // safetensors.torch.save_file(model.state_dict(), "model.safetensors")
/// let bytes = std::fs::read("model.safetensors")?;
/// let net: Network<f32> = StateDict::new(&[Relu, Relu, Linear]).read(&bytes)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct StateDict {
    activations: Vec<Activation>,
    prefix: String,
    names: Vec<String>,
}

impl StateDict {
    /// One activation for each `Linear` layer, the last included. The layers' names must differ only in numbers,
    /// which give their order: `net.2` comes before `net.10`, and gaps do not matter.
    pub fn new(activations: &[Activation]) -> Self {
        Self { activations: activations.into(), prefix: String::new(), names: Vec::new() }
    }

    /// Names the layers in their order, such as `["hidden", "head"]`, where numbers do not give it.
    pub fn layers(self, names: &[&str]) -> Self {
        Self { names: names.iter().map(|&name| name.into()).collect(), ..self }
    }

    /// Reads only the tensors whose names start with this, such as `"actor."`, out of a larger model.
    pub fn prefix(self, prefix: &str) -> Self {
        Self { prefix: prefix.into(), ..self }
    }

    /// Reads a file.
    ///
    /// # Errors
    /// As [`read`](Self::read), or the file cannot be read.
    #[cfg(feature = "files")]
    pub fn load<F: Float>(&self, path: impl AsRef<std::path::Path>) -> Result<Network<F>> {
        self.read(&super::disk::read(path.as_ref())?)
    }

    /// Reads a file's bytes. A layer without biases gets zeros.
    ///
    /// # Errors
    /// They are damaged; the layers' number, order or sizes do not fit; or there are tensors that no `Linear` layer
    /// has, such as batch norm's, which the error names.
    pub fn read<F: Float>(&self, bytes: &[u8]) -> Result<Network<F>> {
        let (_, mut tensors) = Tensors::parse(bytes, super::KEY)?;
        tensors.0.retain(|name, _| name.starts_with(&self.prefix));
        let layers = self.layer_names(&tensors)?;
        let is_used = |name: &str| {
            layers.iter().any(|layer| matches!(name.strip_prefix(layer), Some("weight" | "bias")))
        };
        let (used, others) = tensors.0.into_iter().partition(|(name, _)| is_used(name));
        Tensors(others).expect_none_left()?;
        let mut tensors = Tensors(used);
        if layers.len() != self.activations.len() {
            let (names, given) = (
                layers.iter().map(|name| name.trim_end_matches('.')).collect::<Vec<_>>(),
                self.activations.len(),
            );
            return Err(bad_file(format!(
                "it has {} Linear layers, {names:?}, but {given} activations were given",
                layers.len()
            )));
        }

        let size = |layer: &str, axis: usize| {
            let tensor = tensors.0.get(&format!("{layer}weight")).filter(|tensor| tensor.shape.len() == 2);
            tensor
                .map(|tensor| tensor.shape[axis])
                .ok_or_else(|| bad_file(format!("it has no matrix {layer}weight")))
        };
        let widths = layers
            .iter()
            .zip(&self.activations)
            .map(|(layer, &activation)| Ok((size(layer, 0)?, activation)));
        let shape = Shape::new(
            F::LANES,
            layers.first().map_or(Ok(1), |layer| size(layer, 1))?,
            &widths.collect::<Result<Vec<_>>>()?,
        )?;
        let has_biases: Vec<bool> =
            layers.iter().map(|layer| tensors.0.contains_key(&format!("{layer}bias"))).collect();
        tensors.take_layers(shape, |index| (layers[index].clone(), has_biases[index]))
    }

    /// What comes before `weight` and `bias` for each layer, in order.
    fn layer_names(&self, tensors: &Tensors<'_>) -> Result<Vec<String>> {
        if !self.names.is_empty() {
            return Ok(self.names.iter().map(|name| format!("{}{name}.", self.prefix)).collect());
        }
        let matrices = tensors.0.iter().filter(|(_, tensor)| tensor.shape.len() == 2);
        let mut names: Vec<&str> = matrices.filter_map(|(name, _)| name.strip_suffix("weight")).collect();
        let words = |name: &str| name.chars().filter(|it| !it.is_ascii_digit()).collect::<String>();
        if let Some(pair) = names.windows(2).find(|pair| words(pair[0]) != words(pair[1])) {
            return Err(bad_file(format!(
                "the order of {}weight and {}weight is unknown; name the layers, or a prefix",
                pair[0], pair[1]
            )));
        }
        let numbers = |name: &&str| {
            name.split(|it: char| !it.is_ascii_digit()).flat_map(str::parse).collect::<Vec<u64>>()
        };
        names.sort_by_cached_key(numbers);
        Ok(names.into_iter().map(String::from).collect())
    }
}
