//! A trainer and its network as one file.

use super::super::formats;
use super::early_stopping::{Best, Record};
use super::{Progress, Settings};
use crate::data::check_loss;
use crate::error::Result;
use crate::float::Float;
use crate::formats::{Contents, Description, Tensors, bad_file};
use crate::loss::Loss;
use crate::network::Network;
use crate::train::Trainer;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use mlp_simd::scan;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Checkpoint {
    float_bits: usize,
    network: Description,
    /// `None` for a user's own.
    loss: Option<Loss>,
    settings: Settings,
    progress: Progress,
    optimizer: OptimizerState,
    best: Option<Record>,
}

/// A [`State`] whose buffers are tensors.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct OptimizerState {
    name: String,
    rate: f64,
    settings: BTreeMap<String, f64>,
    steps: u64,
    buffers: usize,
}

impl<F: Float> Trainer<F> {
    /// The network, the settings, the optimizer's state and the position in the data. A run that is resumed from it
    /// on the same data equals an unbroken one, bit for bit.
    ///
    /// ```
    /// use mlp::{Activation, Loss, Network, Trainer, optim::Adam};
    ///
    /// let (x, y) = ([[0.0], [1.0], [2.0]], [1.0, 3.0, 5.0]);
    /// let mut net = Network::<f32>::builder(1).layer(1, Activation::Linear).build()?;
    /// let mut trainer = Trainer::new(Loss::MeanSquaredError, Adam::new(0.1)).batch_size(2).epochs(5);
    /// trainer.fit(&mut net, &x, &y)?;
    /// let checkpoint = trainer.checkpoint(&net)?;
    ///
    /// let mut resumed = Trainer::new(Loss::MeanSquaredError, Adam::new(0.1));
    /// let mut resumed_net = resumed.restore(&checkpoint)?;
    /// resumed.fit(&mut resumed_net, &x, &y)?;
    /// trainer.fit(&mut net, &x, &y)?;
    /// assert_eq!(resumed_net, net);
    /// # Ok::<(), mlp::Error>(())
    /// ```
    ///
    /// # Errors
    /// A setting is out of range, a number is not finite, or an optimizer of your own does not implement
    /// [`state`](mlp_optim::Optimizer::state).
    pub fn checkpoint(&self, network: &Network<F>) -> Result<Vec<u8>> {
        self.settings.validate()?;
        self.state.optimizer.validate()?;
        self.loss.built_in().map_or(Ok(()), |loss| check_loss(loss, network.plan.architecture.last()))?;
        let optimizer = self.state.optimizer.state();
        if !optimizer.is_complete() {
            return Err(crate::Error::Usage(
                "a checkpoint would lose what your optimizer remembers: implement Optimizer::state and restore",
            ));
        }
        let mlp_optim::State { name, rate, settings, steps, buffers, .. } = optimizer;
        let best = &self.state.best;
        let mut tensors = Tensors::default();
        tensors.put_network("", network)?;
        let vectors =
            buffers.iter().enumerate().map(|(index, buffer)| (format!("optimizer.{index}"), buffer));
        let snapshots =
            best.iter().flat_map(|best| [("best".into(), &best.parameters), ("latest".into(), &best.latest)]);
        for (name, values) in vectors.chain(snapshots) {
            tensors.put(name, &[values.len()], values);
        }
        // JSON has no place for these, and a file that cannot be read again must not be written.
        if settings.values().any(|value| !value.is_finite())
            || buffers.iter().any(|it| scan::first_non_finite(it).is_some())
        {
            return Err(crate::Error::Overflow { what: "the optimizer's state" });
        }
        let checkpoint = Checkpoint {
            float_bits: 8 * size_of::<F>(),
            network: Description::of(network),
            loss: self.loss.built_in(),
            settings: self.settings.clone(),
            progress: self.state.progress,
            optimizer: OptimizerState { name, rate, settings, steps, buffers: buffers.len() },
            best: best.as_ref().map(|best| best.record),
        };
        formats::write("checkpoint", checkpoint, tensors)
    }

    /// Takes all settings and all state from a checkpoint, and returns its network. This trainer must have the same
    /// loss and the same kind of optimizer, because those may be your own code.
    ///
    /// # Errors
    /// The bytes are damaged, or are for another float type, loss or optimizer. Then nothing has changed.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<Network<F>> {
        let (network, optimizer, settings, progress, best) =
            Contents::open(bytes)?.read("checkpoint", |saved: Checkpoint, tensors| {
                if saved.float_bits != 8 * size_of::<F>() {
                    return Err(bad_file(format!(
                        "it was trained in f{}, not f{}",
                        saved.float_bits,
                        8 * size_of::<F>()
                    )));
                }
                if saved.loss != self.loss.built_in() {
                    let name = |loss: Option<Loss>| {
                        loss.map_or("a loss of your own".into(), |loss| format!("{loss:?}"))
                    };
                    return Err(bad_file(format!(
                        "it was trained with {}, not {}",
                        name(saved.loss),
                        name(self.loss.built_in())
                    )));
                }
                saved.settings.validate()?;
                let OptimizerState { name, rate, settings, steps, buffers } = saved.optimizer;
                let mut optimizer = mlp_optim::State::new(name, rate);
                (optimizer.settings, optimizer.steps) = (settings, steps);
                optimizer.buffers = (0..buffers)
                    .map(|index| tensors.take_vector(&format!("optimizer.{index}")))
                    .collect::<Result<_>>()?;
                let best = saved.best.map(|record| -> Result<_> {
                    Ok(Best {
                        record,
                        parameters: tensors.take_vector("best")?,
                        latest: tensors.take_vector("latest")?,
                    })
                });
                Ok((
                    saved.network.take_network(tensors)?,
                    optimizer,
                    saved.settings,
                    saved.progress,
                    best.transpose()?,
                ))
            })?;
        self.state.optimizer.restore(optimizer)?;
        (self.settings, self.state.progress, self.state.best) = (settings, progress, best);
        self.state.guard.forget();
        Ok(network)
    }

    /// Writes a [`checkpoint`](Self::checkpoint), atomically.
    ///
    /// # Errors
    /// As `checkpoint`, or the file cannot be written.
    #[cfg(feature = "files")]
    pub fn save_checkpoint(&self, network: &Network<F>, path: impl AsRef<std::path::Path>) -> Result<()> {
        formats::disk::write(path.as_ref(), &self.checkpoint(network)?)
    }

    /// [`restore`](Self::restore) from a file.
    ///
    /// # Errors
    /// As `restore`, or the file cannot be read.
    #[cfg(feature = "files")]
    pub fn load_checkpoint(&mut self, path: impl AsRef<std::path::Path>) -> Result<Network<F>> {
        self.restore(&formats::disk::read(path.as_ref())?)
    }
}
