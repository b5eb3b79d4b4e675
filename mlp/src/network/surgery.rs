//! Networks from the parts of others.

use crate::activation::Activation;
use crate::architecture::{Architecture, LayerRange, Operation};
use crate::error::{Error, Result, same_size};
use crate::float::Float;
use crate::network::parameters::Network;
use core::ops::RangeBounds;

impl<F: Float> Network<F> {
    /// A copy of a run of layers, with their norms and embeddings, and with the entries.
    ///
    /// ```
    /// use mlp::{Activation::*, Network};
    ///
    /// let autoencoder = Network::<f32>::builder(8).layers(&[4, 2, 4, 8], Tanh).build()?;
    /// let encoder = autoencoder.slice(..2)?;
    /// let decoder = autoencoder.slice(2..)?;
    /// assert_eq!(encoder.outputs(), 2);
    /// assert_eq!(encoder.join(&decoder)?, autoencoder);
    /// # Ok::<(), mlp::Error>(())
    /// ```
    ///
    /// # Errors
    /// The run is empty, reaches past the last layer, or has the end of a residual block without
    /// its start.
    pub fn slice(&self, layers: impl RangeBounds<usize>) -> Result<Self> {
        let architecture = self.architecture();
        let layers = LayerRange::of(layers).within(self.depth())?;
        let first = architecture.layers[layers.start].all.start;
        let end = architecture.layers[layers.end - 1].all.end;
        for (index, stage) in architecture.stages[first..end].iter().enumerate() {
            if matches!(stage.operation, Operation::Residual { span } if span > index) {
                return Err(Error::Architecture {
                    layer: stage.layer,
                    problem: "a residual block ends that starts before the slice",
                });
            }
        }
        let part = Architecture::new(&architecture.description_of(first..end))?;
        let parameters = &self.parameters()[architecture.stages[first].start..][..part.parameters];
        self.remade(part, &[parameters])
    }

    /// This network, followed by `next`. It has the entries of both, and this one's where they
    /// differ. A norm at the start of `next` then belongs to this one's last layer.
    ///
    /// # Errors
    /// `next` does not take this one's outputs, or has embeddings.
    pub fn join(&self, next: &Self) -> Result<Self> {
        same_size(
            "the next network's number of inputs",
            self.outputs(),
            next.inputs(),
        )?;
        if next.embeddings().len() > 0 {
            return Err(Error::Architecture {
                layer: self.depth(),
                problem: "embeddings would follow other layers, but they must come first",
            });
        }
        let mut description = self.architecture().description();
        description
            .stages
            .extend(next.architecture().description().stages);
        let parameters = [self.parameters(), next.parameters()];
        let mut joined = self.remade(Architecture::new(&description)?, &parameters)?;
        for (key, value) in &next.entries {
            joined.entries.entry(key.clone()).or_insert(value.clone());
        }
        Ok(joined)
    }

    /// Replaces the last dense layer, and all after it, by a new one. Its first weights are the
    /// default for its activation. For another head, [`slice`](Self::slice) and
    /// [`join`](Self::join).
    ///
    /// # Errors
    /// The new layer is not valid, or the old one ends a residual block. Then nothing has changed.
    pub fn replace_head(
        &mut self,
        outputs: usize,
        activation: Activation,
        seed: u64,
    ) -> Result<()> {
        let architecture = self.architecture();
        let layer = self.depth() - 1;
        let dense = architecture.layers[layer].dense;
        let mut after = architecture.stages[dense..].iter();
        if after.any(|stage| matches!(stage.operation, Operation::Residual { .. })) {
            let problem = "a residual block ends, so there is no head to replace; join one instead";
            return Err(Error::Architecture { layer, problem });
        }
        let mut description = architecture.description_of(0..dense);
        description
            .stages
            .push((Operation::Dense { outputs }, activation));
        let whole = Architecture::new(&description)?;

        let old = &architecture.stages[dense];
        let head = Self::builder(old.inputs)
            .layer(outputs, activation)
            .seed(seed)
            .build()?;
        *self = self.remade(whole, &[&self.parameters()[..old.start], head.parameters()])?;
        Ok(())
    }

    /// Changes the activation that gives the outputs, as when a network from PyTorch ends in logits
    /// and is to be trained on under a cross-entropy.
    ///
    /// # Errors
    /// Its slope is not finite. Then nothing has changed.
    pub fn set_last_activation(&mut self, activation: Activation) -> Result<()> {
        let mut description = self.architecture().description();
        description
            .stages
            .last_mut()
            .expect("a network has a layer")
            .1 = activation;
        *self = self.remade(Architecture::new(&description)?, &[self.parameters()])?;
        Ok(())
    }

    /// A network with this one's entries, whose parameters are the `parts` in a row.
    fn remade(&self, architecture: Architecture, parts: &[&[F]]) -> Result<Self> {
        let mut network = Self::zeros(architecture)?;
        let mut start = 0;
        for part in parts {
            network.padded[start..][..part.len()].copy_from_slice(part);
            start += part.len();
        }
        network.entries.clone_from(&self.entries);
        Ok(network)
    }
}
