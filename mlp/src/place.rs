//! Where a parameter sits in a network.

use core::fmt;

/// What a parameter is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Role {
    /// A dense layer's weight.
    Weight,
    /// A dense layer's bias.
    Bias,
    /// A layer norm's scale.
    Scale,
    /// A layer norm's shift.
    Shift,
    /// An entry of a table of [categories](crate::Embedding::Categories).
    Category,
    /// A [periodic embedding](crate::Embedding::Periodic)'s frequency.
    Frequency,
    /// A frequency, a phase or a share of [waves](crate::Embedding::Waves).
    Wave,
}

/// Where a parameter sits. All count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// What it is.
    pub role: Role,
    /// Its layer.
    pub layer: usize,
    /// Its index in [`Network::stages`](crate::Network::stages).
    pub stage: usize,
    /// For an embedding, the column of the inputs that it reads.
    pub input: Option<usize>,
    /// The neuron that it feeds, or a category's code.
    pub row: usize,
    /// The input that it weighs, or `None` for an entry of a vector, such as a bias.
    pub column: Option<usize>,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { layer, stage, .. } = self;
        match self.role {
            Role::Weight => write!(out, "weight in layer {layer}")?,
            Role::Bias => write!(out, "bias in layer {layer}")?,
            Role::Scale => write!(out, "norm's scale in layer {layer}, stage {stage}")?,
            Role::Shift => write!(out, "norm's shift in layer {layer}, stage {stage}")?,
            Role::Category => write!(out, "category embedding")?,
            Role::Wave => write!(out, "wave embedding")?,
            Role::Frequency => write!(out, "frequency")?,
        }
        if let Some(input) = self.input {
            write!(out, " of input {input}")?;
        }
        write!(out, ", row {}", self.row)?;
        match self.column {
            Some(column) => write!(out, ", column {column}"),
            None => Ok(()),
        }
    }
}
