//! Describing a network, and making it.

use crate::activation::Activation;
use crate::architecture::{Description, Embedding, LayerNorm, Operation};
use crate::error::Result;
use crate::float::Float;
use crate::network::init::{Init, fill_normal, fill_waves};
use crate::network::outline::Outline;
use crate::network::parameters::Network;
use crate::place::Role;
use crate::random::{Stream, Use};
use alloc::vec::Vec;
use core::marker::PhantomData;

/// The description of a [`Network`], from its inputs to its outputs. A layer names only its own
/// width, so sizes cannot mismatch.
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder<F> {
    pub(crate) outline: Outline,
    /// One for each layer.
    inits: Vec<Init>,
    /// Whether the last stage can still be given an activation.
    takes_activation: bool,
    seed: u64,
    float: PhantomData<F>,
}

impl<F: Float> Network<F> {
    /// Starts a network with this many inputs.
    pub fn builder(inputs: usize) -> Builder<F> {
        Builder {
            outline: Outline {
                description: Description {
                    inputs,
                    ..Description::default()
                },
                ..Outline::default()
            },
            inits: Vec::new(),
            takes_activation: false,
            seed: 0,
            float: PhantomData,
        }
    }
}

impl<F: Float> Builder<F> {
    /// Replaces a column of the inputs by learned values, before all else. The other columns pass
    /// as they are, and all keep their order.
    ///
    /// ```
    /// use mlp::{Activation::*, Embedding, Network};
    ///
    /// let net = Network::<f32>::builder(3)
    ///     .embed(0, Embedding::Categories { count: 7, width: 4 })
    ///     .embed(2, Embedding::Periodic { frequencies: 8, deviation: 0.5 })
    ///     .layer(1, Linear)
    ///     .build()?;
    /// assert_eq!(net.layer(0)?.weights.ncols(), 4 + 1 + 16);
    /// assert!(net.predict(&[[6.0, 0.3, -1.2]]).is_ok());
    /// assert!(net.predict(&[[7.0, 0.3, -1.2]]).is_err());
    /// # Ok::<(), mlp::Error>(())
    /// ```
    pub fn embed(mut self, column: usize, embedding: Embedding) -> Self {
        self.outline
            .description
            .embeddings
            .push((column, embedding));
        self
    }

    /// Adds a layer, with the initialisation that suits its activation.
    pub fn layer(self, width: usize, activation: Activation) -> Self {
        self.layer_with_init(width, activation, Init::default_for(activation))
    }

    /// Adds a layer for each width, all with one activation.
    pub fn layers(self, widths: &[usize], activation: Activation) -> Self {
        widths
            .iter()
            .fold(self, |builder, &width| builder.layer(width, activation))
    }

    /// Adds a layer with this initialisation.
    pub fn layer_with_init(mut self, width: usize, activation: Activation, init: Init) -> Self {
        self.inits.push(init);
        self.stage(Operation::Dense { outputs: width })
            .activation(activation)
    }

    /// Normalises the values so far, with a scale and a shift.
    ///
    /// ```
    /// use mlp::{Activation::*, Network};
    ///
    /// let net = Network::<f32>::builder(4)
    ///     // Before the activation:
    ///     .layer(8, Linear).layer_norm().activation(Relu)
    ///     // And after it:
    ///     .layer(8, Relu).layer_norm()
    ///     .layer(1, Linear)
    ///     .build()?;
    /// assert_eq!(net.depth(), 3);
    /// # Ok::<(), mlp::Error>(())
    /// ```
    pub fn layer_norm(self) -> Self {
        self.layer_norm_with(LayerNorm::new())
    }

    /// The same, with these settings.
    pub fn layer_norm_with(self, norm: LayerNorm) -> Self {
        self.stage(Operation::LayerNorm(norm))
    }

    /// Marks where a PyTorch model has a `BatchNorm1d` with this `eps`, which is 1e-5 by default.
    /// Such a builder only describes a file, for `StateDict::of`: `mlp` does not train batch norms.
    pub fn batch_norm(mut self, epsilon: f64) -> Self {
        self.outline
            .batch_norms
            .push(self.outline.description.stages.len());
        self.layer_norm_with(LayerNorm::new().epsilon(epsilon))
    }

    /// A residual connection around all that `block` adds: `x + block(x)`. The block has at least
    /// one layer, and gives as many values as it takes.
    ///
    /// ```
    /// use mlp::{Activation::*, Network};
    ///
    /// let net = Network::<f32>::builder(4)
    ///     .layer(8, Linear)
    ///     // A pre-norm block, as in a transformer.
    ///     .residual(|block| block.layer_norm().layer(32, Gelu).layer(8, Linear))
    ///     // relu(x + f(x)), as in a ResNet.
    ///     .residual(|block| block.layer(8, Relu).layer(8, Linear)).activation(Relu)
    ///     .layer(1, Linear)
    ///     .build()?;
    /// assert_eq!(net.depth(), 6);
    /// # Ok::<(), mlp::Error>(())
    /// ```
    pub fn residual(mut self, block: impl FnOnce(Self) -> Self) -> Self {
        let start = self.outline.description.stages.len();
        // Given to the stage before the block, an activation would act on the connection too.
        self.takes_activation = false;
        let builder = block(self);
        let span = builder
            .outline
            .description
            .stages
            .len()
            .saturating_sub(start);
        builder.stage(Operation::Residual { span })
    }

    /// Applies an activation to what was added last, which has none yet.
    pub fn activation(mut self, activation: Activation) -> Self {
        match self.outline.description.stages.last_mut() {
            Some((_, last)) if self.takes_activation => {
                *last = activation;
                self.takes_activation = activation == Activation::Linear;
            }
            _ => {
                let problem =
                    "an activation must follow a norm, a residual block or a Linear layer";
                self.outline
                    .mistake
                    .get_or_insert((self.inits.len().saturating_sub(1), problem));
            }
        }
        self
    }

    fn stage(mut self, operation: Operation) -> Self {
        self.outline
            .description
            .stages
            .push((operation, Activation::Linear));
        self.takes_activation = true;
        self
    }

    /// The seed of the first weights; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Makes the network.
    ///
    /// # Errors
    /// No input, no layer, a width of 0, a setting out of range, stages that do not go together, or
    /// more than [`MAX_PARAMETERS`](crate::MAX_PARAMETERS) or than the memory holds.
    pub fn build(&self) -> Result<Network<F>> {
        let mut network = Network::zeros(self.outline.architecture()?)?;
        let architecture = &network.plan.architecture;
        // The embeddings' tensors come first.
        for (embedded, tensor) in architecture.embedded.iter().zip(&architecture.tensors) {
            let stream = &mut Stream::new(self.seed, Use::Embeddings, embedded.column as u64);
            let values = &mut network.padded[tensor.range.clone()];
            match embedded.embedding {
                Embedding::Categories { .. } => fill_normal(stream, 1.0, values),
                Embedding::Periodic { deviation, .. } => fill_normal(stream, deviation, values),
                Embedding::Waves { count } => fill_waves(stream, count, values),
            }
        }
        for tensor in &architecture.tensors {
            let values = &mut network.padded[tensor.range.clone()];
            match tensor.role {
                Role::Weight => {
                    let stream = Stream::new(self.seed, Use::Weights, tensor.layer as u64);
                    self.inits[tensor.layer].fill(values.len() / tensor.rows, stream, values)?;
                }
                Role::Scale => values.fill(F::one()),
                Role::Bias | Role::Shift | Role::Category | Role::Frequency | Role::Wave => {}
            }
        }
        Ok(network)
    }

    /// Makes the network from given parameters, in the order of [`Network::parameters`].
    ///
    /// # Errors
    /// As [`build`](Self::build); or the parameters' number is wrong, or one is not finite.
    pub fn build_from(&self, parameters: &[F]) -> Result<Network<F>> {
        Network::with_parameters(self.outline.architecture()?, parameters)
    }
}
