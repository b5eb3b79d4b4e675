//! A network as a function, with a line for each stage.

use super::file::{File, joined, literal};
use crate::activation::Activation;
use crate::architecture::{Embedding, Operation, Tensor, plain_columns};
use crate::error::Result;
use crate::float::Float;
use crate::network::Network;
use crate::place::Role;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// A network's function.
pub struct Callable {
    name: String,
    /// Only one that looks up categories can fail.
    can_fail: bool,
}

impl Callable {
    /// Its outputs for this reference to its inputs.
    pub fn of(&self, inputs: &str) -> String {
        format!(
            "{}({inputs}){}",
            self.name,
            if self.can_fail { "?" } else { "" }
        )
    }
}

impl File {
    /// The names of its statics start with `prefix`.
    pub fn network<F: Float>(
        &mut self,
        name: &str,
        prefix: &str,
        network: &Network<F>,
    ) -> Result<Callable> {
        network.check_parameters()?;
        let architecture = network.architecture();
        let mut statements = Vec::new();
        let mut result = String::new();
        for (index, stage) in architecture.stages.iter().enumerate() {
            let mut input = "inputs";
            if index > 0 {
                statements.push(format!("let x: [Real; {}] = {result};", stage.inputs));
                input = "&x";
            }
            if !architecture.skips_from(index).is_empty() {
                statements.push(format!("let block_{index} = {input};"));
            }
            let tensors = architecture.tensors_of(index);
            let statics = tensors
                .iter()
                .map(|tensor| self.tensor(prefix, tensor, network));
            let statics = statics.collect::<Result<Vec<String>>>()?;
            let sums = match stage.operation {
                Operation::Embed => embedded(network, &statics),
                Operation::Dense { .. } => format!("dense({input}, {})", statics.join(", ")),
                Operation::Residual { span } => format!("add(x, block_{})", index - span),
                Operation::LayerNorm(norm) => {
                    let mut call = format!("normalise({input}, {})", literal(F::of(norm.epsilon))?);
                    for (tensor, name) in tensors.iter().zip(statics) {
                        let function = if tensor.role == Role::Scale {
                            "multiply"
                        } else {
                            "add"
                        };
                        call = format!("{function}({call}, {name})");
                    }
                    call
                }
            };
            result = activated::<F>(sums, stage.activation)?;
        }

        let is_category = |(_, embedding)| matches!(embedding, Embedding::Categories { .. });
        let can_fail = network.embeddings().any(is_category);
        let mut returns = format!("[Real; {}]", network.outputs());
        if can_fail {
            returns = format!("Result<{returns}, Error>");
            result = format!("Ok({result})");
        }
        // Inlined, the stacks of several networks could add up.
        let head = format!(
            "#[inline(never)]\nfn {name}(inputs: &[Real; {}]) -> {returns}",
            network.inputs()
        );
        self.function_of(&head, &statements, &result);
        Ok(Callable {
            name: name.into(),
            can_fail,
        })
    }

    /// Each is numbered by its stage, or an embedding by its input.
    fn tensor<F: Float>(
        &mut self,
        prefix: &str,
        tensor: &Tensor,
        network: &Network<F>,
    ) -> Result<String> {
        let role = match tensor.role {
            Role::Weight => "WEIGHTS",
            Role::Bias => "BIASES",
            Role::Scale => "SCALES",
            Role::Shift => "SHIFTS",
            Role::Category => "CATEGORIES",
            Role::Frequency => "FREQUENCIES",
            Role::Wave => "WAVES",
        };
        let name = format!("{prefix}{role}_{}", tensor.input.unwrap_or(tensor.stage));
        let numbers = &network.parameters()[tensor.range.clone()];
        match tensor.columns {
            Some(columns) => self.matrix(&name, [tensor.rows, columns], numbers),
            None => self.vector(&name, numbers),
        }
    }
}

/// The input stage. `statics` has the tensor of each embedding.
fn embedded<F: Float>(network: &Network<F>, statics: &[String]) -> String {
    let embedded = &network.architecture().embedded;
    let mut embeddings = embedded.iter().zip(statics);
    let mut parts = Vec::new();
    for plain in plain_columns(embedded, network.inputs()) {
        if plain.count > 0 {
            let end = plain.first_column + plain.count;
            parts.push(format!("&inputs[{}..{end}]", plain.first_column));
        }
        let Some((next, name)) = embeddings.next() else {
            break;
        };
        let column = next.column;
        match next.embedding {
            Embedding::Categories { .. } => {
                parts.push(format!("look_up({name}, inputs[{column}], {column})?"))
            }
            Embedding::Waves { .. } => parts.push(format!("&waves(inputs[{column}], {name})")),
            Embedding::Periodic { .. } => {
                parts.extend(
                    ["cos", "sin"]
                        .map(|wave| format!("&periodic(inputs[{column}], {name}, {wave})")),
                );
            }
        }
    }
    joined(&parts)
}

/// Each activation's function has the activation's name.
fn activated<F: Float>(sums: String, mut activation: Activation) -> Result<String> {
    let name = activation.name();
    Ok(match (activation, activation.number_mut()) {
        (Activation::Linear, _) => sums,
        (Activation::Softmax, _) => format!("softmax({sums})"),
        (_, None) => format!("{sums}.map({name})"),
        (_, Some(number)) => format!("{sums}.map(|z| {name}(z, {}))", literal(F::of(*number))?),
    })
}
