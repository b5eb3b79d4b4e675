//! Which of a file's tensors are the network's.

use super::settings::StateDict;
use crate::architecture::Architecture;
use crate::error::{Result, bad_file};
use crate::formats::tensors::Tensors;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

pub struct Selection<'a> {
    pub inside: Tensors<'a>,
    /// The others, unless they are ignored.
    outside: Tensors<'a>,
    /// What the names inside start with, in the user's order.
    pub scopes: Vec<String>,
}

impl Selection<'_> {
    /// Refuses a module outside that may act on the network's values.
    pub fn check_outside(&self, architecture: &Architecture) -> Result<()> {
        let mut scopes = self.scopes.iter();
        scopes.try_for_each(|scope| check_siblings(scope, &self.outside, architecture))
    }
}

impl StateDict {
    pub(super) fn select<'a>(&self, bytes: &'a [u8]) -> Result<Selection<'a>> {
        let (metadata, mut tensors) = Tensors::parse(bytes)?;
        self.add_shared(&metadata, &mut tensors)?;
        let scopes = self.scopes();
        for scope in scopes.iter().filter(|scope| !scope.is_empty()) {
            if !tensors.0.keys().any(|name| name.starts_with(scope)) {
                let names = tensors.listed();
                return Err(bad_file(format!(
                    "no tensor's name starts with {scope}; it has {names}"
                )));
            }
        }
        tensors.0.retain(|name, _| !self.ignores(name));
        let (inside, outside) = tensors
            .0
            .into_iter()
            .partition(|(name, _)| self.selects(name));
        Ok(Selection {
            inside: Tensors(inside),
            outside: Tensors(outside),
            scopes,
        })
    }

    fn scopes(&self) -> Vec<String> {
        if self.parts.is_empty() {
            return vec![self.prefix.clone()];
        }
        self.parts
            .iter()
            .map(|part| format!("{}{part}.", self.prefix))
            .collect()
    }

    fn selects(&self, name: &str) -> bool {
        self.scopes().iter().any(|scope| name.starts_with(scope)) && !self.ignores(name)
    }

    fn ignores(&self, name: &str) -> bool {
        let starts_with = |name: &str, ignored: &str| {
            let rest = name.strip_prefix(ignored);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let short = name.strip_prefix(&self.prefix).unwrap_or(name);
        let mut ignored = self.ignored.iter();
        ignored.any(|ignored| starts_with(name, ignored) || starts_with(short, ignored))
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
            if tensor.shape.len() > 1 && self.selects(name) {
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
}

/// Refuses what lies beside the `scope` and may act on its values, as `bn1` does between `fc1` and
/// `fc2`, or `action_scale` on the outputs. It has a vector as long as those, or a single slope,
/// and no matrix of its own.
fn check_siblings(scope: &str, outside: &Tensors<'_>, architecture: &Architecture) -> Result<()> {
    let parent_length = scope
        .trim_end_matches('.')
        .rfind('.')
        .map_or(0, |dot| dot + 1);
    let parent = &scope[..parent_length];
    let siblings = outside.0.iter().filter_map(|(name, tensor)| {
        let module = name.strip_prefix(parent)?.split('.').next()?;
        Some((module, &tensor.shape[..]))
    });
    let networks: BTreeSet<&str> = siblings
        .clone()
        .filter(|(_, sizes)| sizes.len() > 1)
        .map(|(module, _)| module)
        .collect();
    let mut widths = BTreeSet::from([1, architecture.outputs()]);
    widths.extend(architecture.stages.iter().map(|stage| stage.inputs));
    for (module, sizes) in siblings {
        // A policy's noise has no part in its mean action.
        let is_apart = networks.contains(module) || module == "log_std";
        if !is_apart && matches!(sizes, [length] if widths.contains(length)) {
            return Err(bad_file(format!(
                "the prefix or the part leaves out {parent}{module}, which may act before, between \
                 or after the layers; if it does not, call ignore(\"{parent}{module}\")"
            )));
        }
    }
    Ok(())
}
