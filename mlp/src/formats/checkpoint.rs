//! A trainer and its network as one file.

use super::{container, schema};
use crate::data::check_loss;
use crate::error::{Error, Result, bad_file};
use crate::float::Float;
use crate::formats::container::Container;
use crate::formats::network_tensors::{put_network, take_described_network};
use crate::formats::tensors::Tensors;
use crate::loss::Loss;
use crate::network::Network;
use crate::train::{Average, Best, Trainer, TrainerSettings};
use alloc::format;
use alloc::vec::Vec;
use mlp_optim::Optimizer;
use mlp_simd::scan;

impl<F: Float> Trainer<F> {
    /// The network, the settings, the optimizer's state and the position in the data. A run that is
    /// resumed from it on the same data equals an unbroken one, bit for bit.
    ///
    /// ```
    /// use mlp::{Activation, Loss, Network, Trainer, optim::Adam};
    ///
    /// let x = [[0.0], [1.0], [2.0]];
    /// let y = [1.0, 3.0, 5.0];
    /// let mut net = Network::<f32>::builder(1).layer(1, Activation::Linear).build()?;
    /// let mut trainer = Trainer::new(Loss::MeanSquaredError, Adam::new(0.1))
    ///     .batch_size(2)
    ///     .epochs(5);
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
    /// A setting is out of range, a number is not finite, or an optimizer of your own does not
    /// implement [`state`](mlp_optim::Optimizer::state).
    pub fn checkpoint(&self, network: &Network<F>) -> Result<Vec<u8>> {
        self.settings.validate()?;
        self.state.optimizer.validate()?;
        if let Some(loss) = self.loss.built_in() {
            check_loss(loss, network.architecture().last())?;
        }

        let mut tensors = Tensors::default();
        put_network(&mut tensors, "", network)?;
        // After a change of groups, the next call would drop these.
        let is_current = self.state.groups == self.settings.groups;
        let best = self.state.best.as_ref().filter(|_| is_current);
        let average = Some(&self.state.average).filter(|average| is_current && average.steps > 0);
        if let Some(best) = best {
            tensors.put_vector("best", &best.parameters);
            tensors.put_vector("latest", &best.latest);
        }
        if let Some(average) = average {
            tensors.put_vector("average", &average.parameters);
            tensors.put_vector("unaveraged", &average.latest);
        }
        let checkpoint = schema::Checkpoint {
            float_bits: 8 * size_of::<F>(),
            network: schema::Network::of(network),
            loss: self.loss.built_in(),
            settings: self.settings.clone().into(),
            progress: self.state.position.into(),
            optimizer: put_optimizer(&mut tensors, self.state.optimizer.state())?,
            best: best.map(|best| best.record.into()),
            averaged_steps: average.map_or(0, |average| average.steps),
        };
        container::write("checkpoint", checkpoint, tensors)
    }

    /// Takes all settings and all state from a checkpoint, and returns its network. This trainer
    /// must have the same loss and the same kind of optimizer, because those may be your own code.
    ///
    /// # Errors
    /// The bytes are damaged, or are for another float type, loss or optimizer. Then nothing has
    /// changed.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<Network<F>> {
        let (saved, mut tensors) =
            Container::open(bytes)?.describe::<schema::Checkpoint>("checkpoint")?;
        self.check_kind(&saved)?;
        let settings = TrainerSettings::from(saved.settings);
        settings.validate()?;
        let optimizer = take_optimizer(&mut tensors, saved.optimizer)?;
        let best = match saved.best {
            Some(record) => Some(Best {
                record: record.into(),
                parameters: tensors.take_vector("best")?,
                latest: tensors.take_vector("latest")?,
            }),
            None => None,
        };
        let average = match saved.averaged_steps {
            0 => Average::default(),
            steps => Average {
                steps,
                parameters: tensors.take_vector("average")?,
                latest: tensors.take_vector("unaveraged")?,
            },
        };
        let network = take_described_network(&mut tensors, saved.network)?;
        tensors.expect_none_left()?;

        self.state.optimizer.restore(optimizer)?;
        self.resume_from(settings, saved.progress.into(), best, average);
        Ok(network)
    }

    fn check_kind(&self, saved: &schema::Checkpoint) -> Result<()> {
        let float_bits = 8 * size_of::<F>();
        if saved.float_bits != float_bits {
            return Err(bad_file(format!(
                "it was trained in f{}, not f{float_bits}",
                saved.float_bits
            )));
        }
        let name = |loss: Option<Loss>| {
            loss.map_or("a loss of your own".into(), |loss| format!("{loss:?}"))
        };
        let own = self.loss.built_in();
        if saved.loss != own {
            return Err(bad_file(format!(
                "it was trained with {}, not {}",
                name(saved.loss),
                name(own)
            )));
        }
        Ok(())
    }

    /// Writes a [`checkpoint`](Self::checkpoint), atomically.
    ///
    /// # Errors
    /// As `checkpoint`, or the file cannot be written.
    #[cfg(feature = "files")]
    pub fn save_checkpoint(
        &self,
        network: &Network<F>,
        path: impl AsRef<std::path::Path>,
    ) -> Result<()> {
        super::disk::write(path.as_ref(), &self.checkpoint(network)?)
    }

    /// [`restore`](Self::restore) from a file.
    ///
    /// # Errors
    /// As `restore`, or the file cannot be read.
    #[cfg(feature = "files")]
    pub fn load_checkpoint(&mut self, path: impl AsRef<std::path::Path>) -> Result<Network<F>> {
        self.restore(&super::disk::read(path.as_ref())?)
    }
}

fn put_optimizer<F: Float>(
    tensors: &mut Tensors<'_>,
    state: mlp_optim::State<F>,
) -> Result<schema::Optimizer> {
    if !state.is_complete() {
        return Err(Error::Usage(
            "a checkpoint would lose what your optimizer remembers: \
             implement Optimizer::state and restore",
        ));
    }
    // JSON has no place for these, and a file that cannot be read again must not be written.
    let is_finite = state.settings.values().all(|value| value.is_finite())
        && state
            .buffers
            .iter()
            .all(|buffer| scan::first_non_finite(buffer).is_none());
    if !is_finite {
        return Err(Error::Overflow {
            what: "the optimizer's state",
        });
    }
    for (index, buffer) in state.buffers.iter().enumerate() {
        tensors.put_vector(&format!("optimizer.{index}"), buffer);
    }
    Ok(schema::Optimizer {
        name: state.name,
        rate: state.rate,
        settings: state.settings,
        steps: state.steps,
        buffers: state.buffers.len(),
    })
}

fn take_optimizer<F: Float>(
    tensors: &mut Tensors<'_>,
    saved: schema::Optimizer,
) -> Result<mlp_optim::State<F>> {
    let mut state = mlp_optim::State::new(saved.name, saved.rate);
    state.settings = saved.settings;
    state.steps = saved.steps;
    for index in 0..saved.buffers {
        state
            .buffers
            .push(tensors.take_vector(&format!("optimizer.{index}"))?);
    }
    Ok(state)
}
