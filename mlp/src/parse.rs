//! Settings from text, as on a command line.

use crate::activation::Activation;
use crate::error::{Error, Result};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::str::FromStr;

impl FromStr for Activation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let activation = parse_activation(text.trim()).ok_or_else(|| {
            let names: Vec<String> = Self::ALL.iter().map(Self::to_string).collect();
            Error::UnknownActivation {
                known: names.join(", "),
                found: text.into(),
            }
        })?;
        activation.validate()?;
        Ok(activation)
    }
}

/// Reads `name` or `name(number)`.
fn parse_activation(text: &str) -> Option<Activation> {
    let Some((name, rest)) = text.split_once('(') else {
        return activation_named(text);
    };
    let mut activation = activation_named(name.trim())?;
    *activation.number_mut()? = rest.strip_suffix(')')?.trim().parse().ok()?;
    Some(activation)
}

fn activation_named(name: &str) -> Option<Activation> {
    let letters = |name: &str| name.replace(['_', '-'], "").to_ascii_lowercase();
    Activation::ALL
        .iter()
        .copied()
        .find(|activation| letters(activation.name()) == letters(name))
}
