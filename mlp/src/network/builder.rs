//! Describing a network, and making it.

use crate::activation::Activation;
use crate::architecture::Architecture;
use crate::error::Result;
use crate::float::Float;
use crate::network::init::Init;
use crate::network::parameters::Network;
use crate::random::{Stream, Use};
use alloc::vec::Vec;
use core::marker::PhantomData;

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
    /// No input, no layer, a width of 0, a slope or a gain that is not finite, or more than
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
            init.fill(layer.inputs, stream, &mut network.padded[layer.weights()])?;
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
