//! What a user says about a `state_dict`, because the file does not.

use crate::activation::Activation;
use crate::float::Float;
use crate::network::{Builder, Outline};
use alloc::string::String;
use alloc::vec::Vec;

/// How to read a PyTorch `state_dict` from safetensors, in f16, bf16, f32 or f64. Such a file
/// records neither activations nor residual connections, so you describe the model.
///
/// ```no_run
/// use mlp::{Activation::*, Network, StateDict};
///
/// // safetensors.torch.save_file(model.state_dict(), "model.safetensors")
/// let bytes = std::fs::read("model.safetensors")?;
///
/// // For a stack of Linear layers, the activations are enough.
/// let net: Network<f32> = StateDict::new(&[Relu, Relu, Linear]).read(&bytes)?;
///
/// // For any other model, a builder says what it does.
/// let model = Network::<f32>::builder(4)
///     .layer(16, Linear).batch_norm(1e-5).activation(Relu)
///     .residual(|block| block.layer_norm().layer(16, Gelu))
///     .layer(3, Linear);
/// let net: Network<f32> = StateDict::of(&model)
///     .layers(&["stem", "stem_norm", "block.norm", "block.linear", "head"])
///     .read(&bytes)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct StateDict {
    pub(super) model: Model,
    pub(super) prefix: String,
    pub(super) parts: Vec<String>,
    pub(super) names: Vec<String>,
    pub(super) ignored: Vec<String>,
}

#[derive(Clone, Debug)]
pub(super) enum Model {
    /// `Linear` layers with these activations, as wide as the file says.
    Stack(Vec<Activation>),
    Described(Outline),
}

impl StateDict {
    /// One activation for each `Linear` layer, the last included. The layers' names must differ
    /// only in numbers, which give their order: `net.2` comes before `net.10`, and gaps do not
    /// matter.
    pub fn new(activations: &[Activation]) -> Self {
        Self::for_model(Model::Stack(activations.into()))
    }

    /// The model that `builder` describes. Its modules are, in this order: each embedding, by
    /// column, with a `weight`; then each layer, batch norm, and layer norm with parameters. Their
    /// names give that order as in [`new`](Self::new), or you list them with
    /// [`layers`](Self::layers).
    ///
    /// A [batch norm](Builder::batch_norm) acts as in evaluation mode. It is folded into the layer
    /// whose sums it takes, or else into the layer that alone takes its outputs. Where there is
    /// neither, it becomes a layer of its own, with diagonal weights.
    pub fn of<F: Float>(builder: &Builder<F>) -> Self {
        Self::for_model(Model::Described(builder.outline.clone()))
    }

    fn for_model(model: Model) -> Self {
        Self {
            model,
            prefix: String::new(),
            parts: Vec::new(),
            names: Vec::new(),
            ignored: Vec::new(),
        }
    }

    /// Names the modules in their order, such as `["hidden", "head"]`, where numbers do not give
    /// it.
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

    /// Reads only these modules of a larger model, in this order. Within each, numbers give the
    /// order. For the actor of stable-baselines3's PPO, that is
    /// `["mlp_extractor.policy_net", "action_net"]`, and for SAC's
    /// `["actor.latent_pi", "actor.mu"]`.
    pub fn part(self, modules: &[&str]) -> Self {
        Self {
            parts: modules
                .iter()
                .map(|module| module.trim_end_matches('.').into())
                .collect(),
            ..self
        }
    }

    /// Leaves out a module or a tensor, such as `"critic_norm"` or `"log_std"`, that is no part of
    /// this network. Its name may be given with the prefix or without.
    pub fn ignore(mut self, name: &str) -> Self {
        self.ignored.push(name.trim_end_matches('.').into());
        self
    }
}
