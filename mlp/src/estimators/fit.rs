//! The settings of an estimator, their defaults, and the training of its members.

use super::{Ensemble, scaler::Role, scaler::Scaler};
use crate::activation::Activation;
use crate::data::{Matrix, Samples, Targets, View, check_finite, check_sample_weights};
use crate::error::{Error, Result, same_size};
use crate::float::Float;
use crate::loss::Loss;
use crate::network::Network;
use crate::random::{Stream, Use, derive};
use crate::train::{Epoch, Stop, Trainer};
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::marker::PhantomData;
use mlp_optim::{AdamW, Schedule};
use mlp_simd::threads::Chunks;
use mlp_simd::{Allowed, threads};
use ndarray::{ArrayView2, AsArray, Ix1};

/// What an observer of a fit is told after each epoch of each member.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The member, counted from 0. Several may train at once.
    pub member: usize,
    /// The number of members.
    pub members: usize,
    /// The most epochs that it will train.
    pub epochs: usize,
    /// The epoch that it has finished. A classifier's validation loss is the mean squared error of its
    /// probabilities. A regressor's losses are in scaled units.
    pub epoch: Epoch,
}

/// The settings with which a [`Classifier`](crate::Classifier) or a [`Regressor`](crate::Regressor), `M`, is
/// fitted. None is required: those that are not given follow from the number of rows.
#[must_use = "nothing happens until `fit` is called"]
pub struct Fit<'a, F: Float, M> {
    hidden: Option<Vec<usize>>,
    activation: Activation,
    members: usize,
    folds: usize,
    epochs: Option<usize>,
    patience: Option<usize>,
    batch_size: Option<usize>,
    rate: f64,
    betas: [f64; 2],
    weight_decay: f64,
    dropout: Option<f64>,
    schedule: Option<Schedule>,
    scale: bool,
    clip: bool,
    seed: u64,
    sample_weights: Option<View<'a, F, Ix1>>,
    observer: Option<Box<dyn Fn(Progress) + Sync + 'a>>,
    pub(super) loss: Loss,
    pub(super) class_weights: Vec<f64>,
    pub(super) class_names: Option<Vec<String>>,
    model: PhantomData<M>,
}

macro_rules! settings {
    ($($(#[$doc:meta])* $method:ident($($argument:ident: $type:ty),*) => $field:ident = $value:expr;)*) => {$(
        $(#[$doc])*
        pub fn $method(mut self, $($argument: $type),*) -> Self {
            self.$field = $value;
            self
        }
    )*};
}

/// What a classifier or a regressor asks its members to learn.
pub(super) struct Task<'a, F> {
    pub inputs: ArrayView2<'a, F>,
    pub targets: Targets<'a, F>,
    pub outputs: usize,
    pub last: Activation,
    /// The class of each row, or nothing. Each class is spread evenly over the folds.
    pub classes: &'a [usize],
    /// The rows that count.
    pub rows: Vec<usize>,
}

impl<'a, F: Float, M> Fit<'a, F, M> {
    pub(super) fn new(loss: Loss) -> Self {
        Self {
            hidden: None,
            activation: Activation::Gelu,
            members: 5,
            folds: 5,
            epochs: None,
            patience: None,
            batch_size: None,
            rate: 0.01,
            betas: [0.9, 0.99],
            weight_decay: 0.05,
            dropout: None,
            schedule: None,
            scale: true,
            clip: true,
            seed: 0,
            sample_weights: None,
            observer: None,
            loss,
            class_weights: Vec::new(),
            class_names: None,
            model: PhantomData,
        }
    }

    settings! {
        /// The widths of the hidden layers. By default there are three of 64, or of 96 from 3,000 rows on.
        hidden(widths: &[usize]) => hidden = Some(widths.into());
        /// Their activation; `Gelu` by default.
        activation(activation: Activation) => activation = activation;
        /// The networks that are averaged; 5 by default, and at most 1,000.
        members(members: usize) => members = members;
        /// Each member holds out another of this many parts of the rows, and keeps its best epoch on them; 5 by
        /// default. With 1, or fewer than 4 rows for each part, none is held out and the last epoch is kept.
        folds(folds: usize) => folds = folds;
        /// The most epochs of each member; by default 320,000 over the rows, but from 40 to 200.
        epochs(epochs: usize) => epochs = Some(epochs);
        /// The epochs without a better one after which a member stops; by default half of all.
        patience(epochs: usize) => patience = Some(epochs);
        /// The rows of a step; by default 64, or 128 from 3,000 rows on.
        batch_size(rows: usize) => batch_size = Some(rows);
        /// AdamW's highest learning rate; 0.01 by default.
        rate(rate: f64) => rate = rate;
        /// AdamW's betas; 0.9 and 0.99 by default.
        betas(beta1: f64, beta2: f64) => betas = [beta1, beta2];
        /// AdamW's weight decay; 0.05 by default.
        weight_decay(decay: f64) => weight_decay = decay;
        /// The dropout rate in the first three quarters of the epochs; by default 0.1, or 0.05 from 3,000 rows on.
        dropout(rate: f64) => dropout = Some(rate);
        /// The schedule; by default a warm-up for a twentieth of the steps, and then a cosine.
        schedule(schedule: Schedule) => schedule = Some(schedule);
        /// Whether inputs are standardised; yes by default. Columns of 0 and 1 never are.
        scale_inputs(scale: bool) => scale = scale;
        /// Whether standardised inputs are smoothly held back where they lie far outside the training data, and
        /// strays such as 999999 are kept from setting the scale; yes by default.
        clip_inputs(clip: bool) => clip = clip;
        /// The seed of all that is random; 0 by default.
        seed(seed: u64) => seed = seed;
        /// A weight for each row. A row of weight 0 has no effect at all.
        sample_weights(weights: impl AsArray<'a, F, Ix1>) => sample_weights = Some(weights.into());
        /// Calls `observer` after each epoch of each member, from whichever thread trains it.
        on_progress(observer: impl Fn(Progress) + Sync + 'a) => observer = Some(Box::new(observer));
    }

    /// Checks the inputs and the weights, and returns the rows whose weight is above 0.
    pub(super) fn rows(
        &self,
        inputs: ArrayView2<'_, F>,
        target_rows: usize,
        classes: &[usize],
    ) -> Result<Vec<usize>> {
        same_size("the targets' number of rows, like the inputs',", inputs.nrows(), target_rows)?;
        check_finite("the inputs", &Matrix::new(inputs))?;
        self.sample_weights.iter().try_for_each(|weights| check_sample_weights(weights, target_rows))?;
        let class_weight = |row: usize| classes.get(row).and_then(|&class| self.class_weights.get(class));
        let counts = |&row: &usize| {
            self.sample_weights.is_none_or(|it| it[row] > F::zero()) && class_weight(row) != Some(&0.0)
        };
        let rows: Vec<usize> = (0..target_rows).filter(counts).collect();
        if rows.is_empty() {
            Err(Error::Empty { what: "the data", needs: "row with a weight above 0" })
        } else {
            Ok(rows)
        }
    }

    pub(super) fn train(&self, mut task: Task<'_, F>) -> Result<Ensemble<F>>
    where
        M: Sync,
    {
        mlp_simd::require(
            (1..=1000).contains(&self.members),
            "the number of members",
            "from 1 to 1000",
            self.members as f64,
        )?;
        Allowed::AtLeastOne.check("the number of folds", self.folds as f64)?;
        self.epochs
            .map_or(Ok(()), |epochs| Allowed::AtLeastOne.check("the number of epochs", epochs as f64))?;
        let scaler = if self.scale {
            Scaler::fit(task.inputs, &task.rows, if self.clip { Role::ClippedInputs } else { Role::Inputs })
        } else {
            Scaler::identity(task.inputs.ncols())
        };
        let scaled = scaler.scale(task.inputs)?;

        let mut stream = Stream::new(self.seed, Use::Members, 0);
        stream.shuffle(&mut task.rows);
        task.rows.sort_by_key(|&row| task.classes.get(row));
        let folds = if task.rows.len() / 4 >= self.folds { self.folds } else { 1 };
        let fold = |member: usize, held: bool| -> Vec<usize> {
            let rows = task.rows.iter().enumerate();
            rows.filter(|(position, _)| (folds > 1 && position % folds == member % folds) == held)
                .map(|it| *it.1)
                .collect()
        };

        let (key, mut results) = (stream.word(), Vec::from_iter((0..self.members).map(|_| None)));
        let helpers = threads::helpers(task.rows.len().saturating_mul(100_000));
        threads::for_each(
            if helpers > 1 { self.members } else { 1 },
            Chunks::new(&mut results, 1),
            &|Chunks { first, values: results, .. }| {
                for (member, result) in (first..).zip(results) {
                    let rows = [fold(member, false), fold(member, true)];
                    *result = Some(self.train_member(
                        &task,
                        scaled.view(),
                        &rows,
                        member,
                        derive(key, member as u64),
                    ));
                }
            },
        );
        let members = results.into_iter().flatten().collect::<Result<_>>()?;
        Ok(Ensemble { scaler, members, entries: Default::default() })
    }

    fn train_member(
        &self,
        task: &Task<'_, F>,
        inputs: ArrayView2<'_, F>,
        [train, held]: &[Vec<usize>; 2],
        member: usize,
        seed: u64,
    ) -> Result<Network<F>> {
        let defaults = Defaults::for_rows(task.rows.len());
        let hidden = Network::builder(inputs.ncols())
            .layers(self.hidden.as_ref().unwrap_or(&defaults.hidden), self.activation);
        let mut network = hidden.layer(task.outputs, task.last).seed(seed).build()?;

        let optimizer =
            AdamW::new(self.rate).betas(self.betas[0], self.betas[1]).weight_decay(self.weight_decay);
        let epochs = self.epochs.unwrap_or(defaults.epochs);
        let mut trainer = Trainer::new(self.loss, optimizer)
            .batch_size(self.batch_size.unwrap_or(defaults.batch_size))
            .epochs(epochs)
            .dropout(self.dropout.unwrap_or(defaults.dropout))
            .class_weights(&self.class_weights)
            .seed(seed);
        let steps = trainer.total_steps(train.len());
        trainer.set_schedule(self.schedule.unwrap_or(Schedule::cosine(steps).warmup(steps / 20)));
        if !held.is_empty() {
            trainer = trainer.early_stopping(self.patience.unwrap_or(epochs.div_ceil(2)));
        }

        let all = Samples {
            inputs: inputs.view(),
            targets: task.targets.0,
            weights: self.sample_weights,
            rows: None,
        };
        let mut fit = |trainer: &mut Trainer<F>| {
            let mut run = trainer.run(all.rows(train));
            if !held.is_empty() {
                // One sure mistake would outweigh all else in a cross-entropy, and end training while accuracy still rises.
                let judge = if self.loss.is_cross_entropy() { Loss::MeanSquaredError } else { self.loss };
                run = run.validation(all.rows(held)).validation_loss(judge);
            }
            if let Some(observer) = &self.observer {
                run = run.on_epoch(move |&epoch, _| {
                    observer(Progress { member, members: self.members, epochs, epoch })
                });
            }
            run.fit(&mut network)
        };
        // Dropout blurs the fit to clean data, so the last epochs go without. On noisy data an earlier one stays best.
        let last_epochs = epochs / 4;
        trainer = trainer.epochs(epochs - last_epochs);
        if fit(&mut trainer)?.stop == Stop::EpochLimit {
            fit(&mut trainer.dropout(0.0).epochs(last_epochs))?;
        }
        Ok(network)
    }
}

/// The settings that follow from the number of rows. They were chosen on the tuning tables of `docs/benchmarks.md`.
struct Defaults {
    hidden: Vec<usize>,
    batch_size: usize,
    dropout: f64,
    epochs: usize,
}

impl Defaults {
    fn for_rows(rows: usize) -> Self {
        let (width, batch_size, dropout) = if rows < 3000 { (64, 64, 0.1) } else { (96, 128, 0.05) };
        Self { hidden: vec![width; 3], batch_size, dropout, epochs: (320_000 / rows).clamp(40, 200) }
    }
}
