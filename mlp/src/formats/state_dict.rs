//! Networks that were trained in PyTorch.

use crate::activation::Activation;
use crate::architecture::{Architecture, Description, Operation};
use crate::error::{Result, bad_file};
use crate::float::Float;
use crate::formats::network_tensors::{parameter_name, take_named};
use crate::formats::tensors::Tensors;
use crate::network::Network;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// How to read the safetensors `state_dict` of a stack of `Linear` layers, in f16, bf16, f32 or
/// f64. Such a file does not record its activations.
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
    ignored: Vec<String>,
}

impl StateDict {
    /// One activation for each `Linear` layer, the last included. The layers' names must differ
    /// only in numbers, which give their order: `net.2` comes before `net.10`, and gaps do not
    /// matter.
    pub fn new(activations: &[Activation]) -> Self {
        Self {
            activations: activations.into(),
            prefix: String::new(),
            names: Vec::new(),
            ignored: Vec::new(),
        }
    }

    /// Names the layers in their order, such as `["hidden", "head"]`, where numbers do not give it.
    pub fn layers(self, names: &[&str]) -> Self {
        Self {
            names: names.iter().map(|&name| name.into()).collect(),
            ..self
        }
    }

    /// Reads only the tensors whose names start with this, such as `"actor."`, out of a larger
    /// model.
    pub fn prefix(self, prefix: &str) -> Self {
        Self {
            prefix: prefix.into(),
            ..self
        }
    }

    /// Leaves out a module, such as `"critic_norm"`, that is no part of this network.
    pub fn ignore(mut self, module: &str) -> Self {
        self.ignored
            .push(format!("{}.", module.trim_end_matches('.')));
        self
    }

    /// Reads a file.
    ///
    /// # Errors
    /// As [`read`](Self::read), or the file cannot be read.
    #[cfg(feature = "files")]
    pub fn load<F: Float>(&self, path: impl AsRef<std::path::Path>) -> Result<Network<F>> {
        self.read(&super::disk::read(path.as_ref())?)
    }

    /// Reads a file's bytes. A layer without biases gets zeros, and one that shares another's gets
    /// a copy.
    ///
    /// # Errors
    /// They are damaged; the layers' number, order or sizes do not fit; or there are tensors that
    /// no `Linear` layer has, such as batch norm's, which the error names. That holds also for a
    /// module beside the prefix that could lie between the layers.
    pub fn read<F: Float>(&self, bytes: &[u8]) -> Result<Network<F>> {
        let (metadata, mut tensors) = Tensors::parse(bytes)?;
        self.add_shared(&metadata, &mut tensors)?;
        tensors.0.retain(|name, _| !self.ignores(name));
        let (inside, outside) = tensors
            .0
            .into_iter()
            .partition(|(name, _)| name.starts_with(&self.prefix));
        let tensors = Tensors(inside);
        let layers = self.layer_names(&tensors)?;
        let wanted: BTreeSet<String> = layers
            .iter()
            .flat_map(|layer| [format!("{layer}weight"), format!("{layer}bias")])
            .collect();
        let (used, others) = tensors
            .0
            .into_iter()
            .partition(|(name, _)| wanted.contains(name));
        Tensors(others).expect_none_left()?;
        let mut tensors = Tensors(used);
        if layers.len() != self.activations.len() {
            let names = layers
                .iter()
                .map(|name| name.trim_end_matches('.'))
                .collect::<Vec<_>>();
            let given = self.activations.len();
            return Err(bad_file(format!(
                "it has {} Linear layers, {names:?}, but {given} activations were given",
                layers.len()
            )));
        }

        let size = |layer: &str, axis: usize| {
            let tensor = tensors
                .0
                .get(&format!("{layer}weight"))
                .filter(|tensor| tensor.shape.len() == 2);
            tensor
                .map(|tensor| tensor.shape[axis])
                .ok_or_else(|| bad_file(format!("it has no matrix {layer}weight")))
        };
        let stages = layers
            .iter()
            .zip(&self.activations)
            .map(|(layer, &activation)| {
                let outputs = size(layer, 0)?;
                Ok((Operation::Dense { outputs }, activation))
            });
        let architecture = Architecture::new(&Description {
            inputs: layers.first().map_or(Ok(1), |layer| size(layer, 1))?,
            embeddings: Vec::new(),
            stages: stages.collect::<Result<_>>()?,
        })?;
        self.check_siblings(&Tensors(outside), &architecture)?;
        let present: BTreeSet<String> = tensors.0.keys().cloned().collect();
        take_named(&mut tensors, architecture, |tensor| {
            let name = format!("{}{}", layers[tensor.layer], parameter_name(tensor.role));
            present.contains(&name).then_some(name)
        })
    }

    fn ignores(&self, name: &str) -> bool {
        self.ignored.iter().any(|module| name.starts_with(module))
    }

    /// Of tensors that share their memory, `safetensors.torch.save_model` writes one. The metadata
    /// maps the names of the others to it.
    fn add_shared(
        &self,
        metadata: &BTreeMap<String, String>,
        tensors: &mut Tensors<'_>,
    ) -> Result<()> {
        for (name, original) in metadata {
            let is_parameter = name.ends_with("weight") || name.ends_with("bias");
            let is_absent = is_parameter && !tensors.0.contains_key(name);
            let Some(tensor) = tensors.0.get(original).filter(|_| is_absent) else {
                continue;
            };
            if tensor.shape.len() > 1 && name.starts_with(&self.prefix) && !self.ignores(name) {
                return Err(bad_file(format!(
                    "{name} shares its memory with {original}, and may be its transpose; \
                     save a copy of each tensor: save_file({{k: v.contiguous().clone() \
                     for k, v in model.state_dict().items()}}, path)"
                )));
            }
            tensors.0.insert(name.clone(), tensor.clone());
        }
        Ok(())
    }

    /// Refuses a module beside the prefix that may lie between its layers, as `bn1` does between
    /// `fc1` and `fc2`. Such a module has a vector as long as a hidden layer is wide, or a single
    /// slope, and no matrix of its own.
    fn check_siblings(&self, outside: &Tensors<'_>, architecture: &Architecture) -> Result<()> {
        let parent_length = self
            .prefix
            .trim_end_matches('.')
            .rfind('.')
            .map_or(0, |dot| dot + 1);
        let parent = &self.prefix[..parent_length];
        let siblings = outside.0.iter().filter_map(|(name, tensor)| {
            let (module, _) = name.strip_prefix(parent)?.split_once('.')?;
            Some((module, &tensor.shape[..]))
        });
        let networks: BTreeSet<&str> = siblings
            .clone()
            .filter(|(_, sizes)| sizes.len() > 1)
            .map(|(module, _)| module)
            .collect();
        let hidden: BTreeSet<usize> = architecture.stages[1..]
            .iter()
            .flat_map(|layer| [layer.inputs, 1])
            .collect();
        for (module, sizes) in siblings {
            if !networks.contains(module) && matches!(sizes, [length] if hidden.contains(length)) {
                return Err(bad_file(format!(
                    "the prefix leaves out {parent}{module}, which may lie between the layers; \
                     if it does not, call ignore(\"{parent}{module}\")"
                )));
            }
        }
        Ok(())
    }

    /// What comes before `weight` and `bias` for each layer, in order.
    fn layer_names(&self, tensors: &Tensors<'_>) -> Result<Vec<String>> {
        if !self.names.is_empty() {
            return Ok(self
                .names
                .iter()
                .map(|name| format!("{}{name}.", self.prefix))
                .collect());
        }
        let matrices = tensors
            .0
            .iter()
            .filter(|(_, tensor)| tensor.shape.len() == 2);
        let mut names: Vec<&str> = matrices
            .filter_map(|(name, _)| name.strip_suffix("weight"))
            .collect();
        names.sort_by_cached_key(|name| NumberedName::of(name));
        let are_ordered = |pair: &[&str]| {
            let [first, second] = [pair[0], pair[1]].map(NumberedName::of);
            first.words == second.words && first.numbers != second.numbers
        };
        if let Some(pair) = names.windows(2).find(|pair| !are_ordered(pair)) {
            return Err(bad_file(format!(
                "the order of {}weight and {}weight is unknown; name the layers, or a prefix",
                pair[0], pair[1]
            )));
        }
        Ok(names.into_iter().map(String::from).collect())
    }
}

/// A name, cut into its numbers and the text around them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NumberedName<'a> {
    words: Vec<&'a [u8]>,
    /// Each as its count of digits and those digits, without leading zeros, which sorts by value.
    numbers: Vec<(usize, &'a [u8])>,
}

impl<'a> NumberedName<'a> {
    fn of(name: &'a str) -> Self {
        let mut parts = Self {
            words: Vec::new(),
            numbers: Vec::new(),
        };
        for run in name
            .as_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
        {
            if run[0].is_ascii_digit() {
                let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
                parts.numbers.push((digits.len(), digits));
                parts.words.push(b"0");
            } else {
                parts.words.push(run);
            }
        }
        parts
    }
}
