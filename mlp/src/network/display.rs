//! A network as text.

use crate::architecture::Operation;
use crate::float::Float;
use crate::network::parameters::Network;
use alloc::format;
use alloc::string::String;
use core::fmt;

impl<F: Float> fmt::Debug for Network<F> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Network")
            .field("architecture", &self.architecture().description())
            .field("parameters", &self.parameters())
            .field("entries", &self.entries)
            .finish()
    }
}

/// A table of the stages. Those that are not dense say what they are.
impl<F: Float> fmt::Display for Network<F> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "layer  inputs  outputs  activation       parameters")?;
        for (index, stage) in self.stages().iter().enumerate() {
            let activation = format!("{:?}", stage.activation);
            let tensors = self.architecture().tensors_of(index);
            let count: usize = tensors.iter().map(|tensor| tensor.range.len()).sum();
            let note = match stage.operation {
                Operation::Embed => "  embeddings".into(),
                Operation::Dense { .. } => String::new(),
                Operation::LayerNorm(_) => "  layer norm".into(),
                Operation::Residual { span } => {
                    let first = self.stages()[index - span].layer;
                    format!("  plus the inputs of layer {first}")
                }
            };
            writeln!(
                out,
                "{:>5}  {:>6}  {:>7}  {activation:<15}  {count:>10}{note}",
                stage.layer, stage.inputs, stage.outputs
            )?;
        }
        write!(
            out,
            "{} parameters of type {}",
            self.architecture().parameters,
            core::any::type_name::<F>()
        )
    }
}
