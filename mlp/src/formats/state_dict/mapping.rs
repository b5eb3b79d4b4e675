//! Which modules of a file make up each stage.

use super::batch_norm::{BATCH_NORM_TENSORS, BatchNorm};
use super::order::{module_of, modules_in_order};
use super::selection::Selection;
use super::settings::{Model, StateDict};
use crate::activation::Activation;
use crate::architecture::{Architecture, Description, Operation, Tensor};
use crate::error::{Result, bad_file};
use crate::formats::network_tensors::parameter_name;
use crate::formats::tensors::{Tensors, listed};
use crate::network::Outline;
use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// A network's architecture, with the modules that it comes from.
pub struct Mapping {
    pub architecture: Architecture,
    /// The module of each embedded column.
    embeddings: Vec<String>,
    /// One for each stage.
    pub sources: Vec<Source>,
}

#[derive(Default)]
pub struct Source {
    /// `None` if the stage has no parameters, or is a batch norm alone.
    pub module: Option<String>,
    /// Those that are folded into a dense stage.
    pub norm_before: Option<BatchNorm>,
    pub norm_after: Option<BatchNorm>,
}

impl Mapping {
    /// What the file would call the architecture's tensor with this index.
    pub fn name_of(&self, index: usize, tensor: &Tensor) -> Option<String> {
        // The embeddings' tensors come first.
        let module = self
            .embeddings
            .get(index)
            .or(self.sources[tensor.stage].module.as_ref())?;
        Some(format!("{module}{}", parameter_name(tensor.role)))
    }
}

impl StateDict {
    /// Checks that the description accounts for all of the selection. Shapes are checked later.
    pub(super) fn map(&self, selection: &Selection<'_>) -> Result<Mapping> {
        let tensors = &selection.inside;
        let modules = self.modules(selection)?;
        let mapping = match &self.model {
            Model::Stack(activations) => {
                let is_linear = |name: &str| name.ends_with("weight") || name.ends_with("bias");
                let known = BTreeSet::from_iter(modules.iter().map(String::as_str));
                refuse_unused(tensors, |name| {
                    is_linear(name) && known.contains(module_of(name))
                })?;
                fold(&stack(tensors, &modules, activations)?, modules)?
            }
            Model::Described(outline) => fold(outline, modules)?,
        };

        let own = mapping.architecture.tensors.iter().enumerate();
        let mut used =
            BTreeSet::from_iter(own.filter_map(|(index, tensor)| mapping.name_of(index, tensor)));
        for source in &mapping.sources {
            for norm in source.norm_before.iter().chain(&source.norm_after) {
                used.extend(BATCH_NORM_TENSORS.map(|name| norm.name(name)));
            }
        }
        refuse_unused(tensors, |name| used.contains(name))?;
        selection.check_outside(&mapping.architecture)?;
        Ok(mapping)
    }

    fn modules(&self, selection: &Selection<'_>) -> Result<Vec<String>> {
        if !self.names.is_empty() {
            let module = |name: &String| {
                let module = format!("{}{name}.", self.prefix);
                let mut from_there = selection.inside.0.range(module.clone()..);
                match from_there.next() {
                    Some((tensor, _)) if tensor.starts_with(&module) => Ok(module),
                    _ => Err(bad_file(format!(
                        "no tensor's name starts with {module}, which is the prefix and a name \
                         from layers(..); it has {}",
                        selection.inside.listed()
                    ))),
                }
            };
            return self.names.iter().map(module).collect();
        }
        modules_in_order(
            &selection.inside,
            &selection.scopes,
            |name, tensor| match self.model {
                Model::Stack(_) => name.ends_with("weight") && tensor.shape.len() == 2,
                Model::Described(_) => ["weight", "bias", "running_mean"]
                    .iter()
                    .any(|end| name.ends_with(end)),
            },
        )
    }
}

fn refuse_unused(tensors: &Tensors<'_>, is_used: impl Fn(&str) -> bool) -> Result<()> {
    let mut unused = tensors
        .0
        .keys()
        .map(String::as_str)
        .filter(|name| !is_used(name))
        .peekable();
    if unused.peek().is_none() {
        return Ok(());
    }
    Err(bad_file(format!(
        "it has tensors that cannot be used: {}; if they are the network's, describe it for \
         StateDict::of, with batch_norm for a BatchNorm1d and layer_norm for a LayerNorm; RMSNorm, \
         GroupNorm and PReLU look alike but are not supported, and weight_norm must be removed \
         before saving; if they are not the network's, choose its modules with part(&[..]), or \
         leave them out with ignore(..)",
        listed(unused)
    )))
}

/// `Linear` layers with the widths that the file gives them.
fn stack(tensors: &Tensors<'_>, modules: &[String], activations: &[Activation]) -> Result<Outline> {
    if modules.len() != activations.len() {
        let names = Vec::from_iter(modules.iter().map(|name| name.trim_end_matches('.')));
        return Err(bad_file(format!(
            "it has {} Linear layers, {names:?}, but {} activations were given",
            modules.len(),
            activations.len()
        )));
    }
    let mut description = Description {
        inputs: 1,
        ..Description::default()
    };
    for (module, &activation) in modules.iter().zip(activations) {
        let weights = tensors.0.get(&format!("{module}weight"));
        let Some(&[outputs, inputs]) = weights.map(|weights| &weights.shape[..]) else {
            return Err(bad_file(format!(
                "it has no matrix {module}weight; a model with norms needs StateDict::of"
            )));
        };
        if description.stages.is_empty() {
            description.inputs = inputs;
        }
        description
            .stages
            .push((Operation::Dense { outputs }, activation));
    }
    Ok(Outline {
        description,
        ..Outline::default()
    })
}

/// Hands the modules to the stages of the outline, and each batch norm to a dense stage.
fn fold(outline: &Outline, modules: Vec<String>) -> Result<Mapping> {
    outline.check_calls()?;
    let Description {
        inputs,
        embeddings,
        stages,
    } = &outline.description;
    let with_modules = stages
        .iter()
        .filter(|(operation, _)| has_module(*operation));
    check_count(&modules, embeddings.len() + with_modules.count())?;
    let mut modules = modules.into_iter();
    let embedding_modules = Vec::from_iter(modules.by_ref().take(embeddings.len()));

    let block_starts = BTreeSet::from_iter(stages.iter().enumerate().filter_map(
        |(index, stage)| match stage.0 {
            Operation::Residual { span } => index.checked_sub(span),
            _ => None,
        },
    ));
    let is_dense = |index: usize| matches!(stages.get(index), Some((Operation::Dense { .. }, _)));
    // Whether a stage's sums go straight to the next stage, and nowhere else.
    let feeds_the_next = |index: usize| {
        stages[index].1 == Activation::Linear && !block_starts.contains(&(index + 1))
    };

    let mut width = embeddings.iter().fold(*inputs, |width, (_, embedding)| {
        width.saturating_sub(1).saturating_add(embedding.outputs())
    });
    let mut kept: Vec<(Operation, Activation)> = Vec::new();
    let mut sources: Vec<Source> = Vec::new();
    // For each stage of the outline, the number of those before it that are kept.
    let mut positions = Vec::new();
    let mut norm_before = None;
    for (index, &(mut operation, activation)) in stages.iter().enumerate() {
        positions.push(kept.len());
        let mut source = Source {
            module: has_module(operation).then(|| modules.next()).flatten(),
            norm_before: norm_before.take(),
            norm_after: None,
        };
        match operation {
            Operation::Dense { outputs } => width = outputs,
            Operation::Residual { span } => {
                let span = kept.len() - positions[index - span];
                operation = Operation::Residual { span };
            }
            Operation::LayerNorm(settings) if outline.batch_norms.contains(&index) => {
                let module = source.module.take().unwrap_or_default();
                let norm = Some(BatchNorm::new(module, settings.epsilon)?);
                if index > 0 && is_dense(index - 1) && feeds_the_next(index - 1) {
                    let last = kept.len() - 1;
                    kept[last].1 = activation;
                    sources[last].norm_after = norm;
                    continue;
                }
                if is_dense(index + 1) && feeds_the_next(index) {
                    norm_before = norm;
                    continue;
                }
                operation = Operation::Dense { outputs: width };
                source.norm_after = norm;
            }
            Operation::LayerNorm(_) | Operation::Embed => {}
        }
        kept.push((operation, activation));
        sources.push(source);
    }

    if !embeddings.is_empty() {
        sources.insert(0, Source::default());
    }
    let folded = Description {
        inputs: *inputs,
        embeddings: embeddings.clone(),
        stages: kept,
    };
    Ok(Mapping {
        architecture: Architecture::new(&folded)?,
        embeddings: embedding_modules,
        sources,
    })
}

fn has_module(operation: Operation) -> bool {
    match operation {
        Operation::Dense { .. } => true,
        Operation::LayerNorm(norm) => norm.scale || norm.shift,
        Operation::Residual { .. } | Operation::Embed => false,
    }
}

fn check_count(modules: &[String], described: usize) -> Result<()> {
    if modules.len() == described {
        return Ok(());
    }
    Err(bad_file(format!(
        "the builder has {described} embeddings, layers and norms with parameters, but there are \
         {} modules for them: {}",
        modules.len(),
        listed(modules.iter().map(|module| module.trim_end_matches('.')))
    )))
}
