//! Making a network and its first weights.

use crate::activation::Activation;
use crate::architecture::{Architecture, Dense};
use crate::error::Result;
use crate::float::Float;
use crate::network::parameters::Network;
use crate::random::{Stream, Use};
use alloc::vec::Vec;
use core::marker::PhantomData;

/// How a layer's weights start. Biases start at 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Init {
    /// Normal, with standard deviation `sqrt(2 / (inputs + outputs))` (Glorot and Bengio, 2010).
    GlorotNormal,
    /// Uniform, with the same deviation. The default for `Linear`, `Sigmoid`, `Tanh`, `Softmax` and
    /// `Sin`.
    GlorotUniform,
    /// Normal, with standard deviation `sqrt(2 / inputs)` (He et al., 2015). The default for `Relu`
    /// and its kin.
    HeNormal,
    /// Uniform, with the same deviation.
    HeUniform,
    /// All 0.
    Zeros,
    /// Normal, with standard deviation `sqrt(1 / inputs)`. The default for `Selu`, which needs it.
    LecunNormal,
}

impl Init {
    fn default_for(activation: Activation) -> Self {
        use Activation::*;
        match activation {
            Relu | LeakyRelu(_) | Gelu | Silu | Softplus | Elu(_) | Mish => Self::HeNormal,
            Selu => Self::LecunNormal,
            Linear | Sigmoid | Tanh | Softmax | Sin => Self::GlorotUniform,
        }
    }

    fn fill<F: Float>(self, layer: &Dense, mut stream: Stream, weights: &mut [F]) {
        let fan = match self {
            Self::GlorotNormal | Self::GlorotUniform => layer.inputs + layer.outputs,
            Self::HeNormal | Self::HeUniform => layer.inputs,
            Self::LecunNormal => 2 * layer.inputs,
            Self::Zeros => return,
        };
        let deviation = libm::sqrt(2.0 / fan as f64);
        let limit = libm::sqrt(6.0 / fan as f64);
        for pair in weights.chunks_mut(2) {
            let values = match self {
                Self::GlorotNormal | Self::HeNormal | Self::LecunNormal => {
                    stream.normal_pair().map(|value| deviation * value)
                }
                _ => core::array::from_fn(|_| limit * (2.0 * stream.uniform() - 1.0)),
            };
            for (weight, value) in pair.iter_mut().zip(values) {
                *weight = F::of(value);
            }
        }
    }
}

/// The description of a [`Network`]. A layer names only its own width, so sizes cannot mismatch.
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder<F> {
    inputs: usize,
    layers: Vec<(usize, Activation)>,
    inits: Vec<Init>,
    seed: u64,
    float: PhantomData<F>,
}

impl<F: Float> Network<F> {
    /// Starts a network with this many inputs.
    pub fn builder(inputs: usize) -> Builder<F> {
        Builder {
            inputs,
            layers: Vec::new(),
            inits: Vec::new(),
            seed: 0,
            float: PhantomData,
        }
    }
}

impl<F: Float> Builder<F> {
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
        self.layers.push((width, activation));
        self.inits.push(init);
        self
    }

    /// The seed of the first weights; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Makes the network.
    ///
    /// # Errors
    /// No input, no layer, a width of 0, a slope that is not finite, or more than
    /// [`MAX_PARAMETERS`](crate::MAX_PARAMETERS) or than the memory holds.
    pub fn build(&self) -> Result<Network<F>> {
        let mut network = Network::zeros(Architecture::new(self.inputs, &self.layers)?)?;
        for (index, (layer, init)) in network
            .plan
            .architecture
            .layers
            .iter()
            .zip(&self.inits)
            .enumerate()
        {
            let stream = Stream::new(self.seed, Use::Weights, index as u64);
            init.fill(layer, stream, &mut network.padded[layer.weights()]);
        }
        Ok(network)
    }

    /// Makes the network from given parameters, in the order of [`Network::parameters`].
    ///
    /// # Errors
    /// As [`build`](Self::build); or the parameters' number is wrong, or one is not finite.
    pub fn build_from(&self, parameters: &[F]) -> Result<Network<F>> {
        Network::with_parameters(Architecture::new(self.inputs, &self.layers)?, parameters)
    }
}
