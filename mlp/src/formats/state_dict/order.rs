//! The order of modules, from the numbers in their names.

use crate::error::{Result, bad_file};
use crate::formats::tensors::{Tensor, Tensors, listed};
use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// The modules that have a tensor which `counts`, scope by scope. A module's name here ends in its
/// dot, or is empty if the file is that one module.
pub fn modules_in_order(
    tensors: &Tensors<'_>,
    scopes: &[String],
    counts: impl Fn(&str, &Tensor<'_>) -> bool,
) -> Result<Vec<String>> {
    let mut all = Vec::new();
    for scope in scopes {
        let within = tensors
            .0
            .iter()
            .filter(|(name, tensor)| name.starts_with(scope) && counts(name, tensor));
        let modules: BTreeSet<&str> = within.map(|(name, _)| module_of(name)).collect();
        let mut modules = Vec::from_iter(modules);
        modules.sort_by_cached_key(|name| NumberedName::of(name));
        let are_ordered = |pair: &[&str]| {
            let [first, second] = [pair[0], pair[1]].map(NumberedName::of);
            first.words == second.words && first.numbers != second.numbers
        };
        if let Some(pair) = modules.windows(2).find(|pair| !are_ordered(pair)) {
            return Err(bad_file(format!(
                "the order of {}weight and {}weight is unknown; name the layers with \
                 layers(&[..]), or choose a prefix(..) or a part(&[..]); the modules are {}",
                pair[0],
                pair[1],
                listed(modules.iter().map(|module| module.trim_end_matches('.')))
            )));
        }
        all.extend(modules.into_iter().map(String::from));
    }
    Ok(all)
}

/// The module of a tensor. A bare `weight` may have any prefix, such as `fc1_`.
pub fn module_of(name: &str) -> &str {
    let with_its_dot = &name[..name.rfind('.').map_or(0, |dot| dot + 1)];
    let bare = name.strip_suffix("weight").or(name.strip_suffix("bias"));
    bare.unwrap_or(with_its_dot)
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
