//! The training of an ensemble's members, each on its own folds of the rows.

use crate::activation::Activation;
use crate::data::{Matrix, Samples, Targets, View, check_finite, check_sample_weights};
use crate::error::{Error, Result, same_size};
use crate::estimators::ensemble::Ensemble;
use crate::estimators::fit::{Fit, Progress};
use crate::estimators::scaler::{Role, Scaler};
use crate::estimators::settings::Defaults;
use crate::float::Float;
use crate::loss::Loss;
use crate::network::Network;
use crate::random::{Stream, Use, derive};
use crate::train::{Stop, Trainer};
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use mlp_optim::{AdamW, Schedule};
use mlp_simd::threads;
use mlp_simd::threads::Chunks;
use ndarray::{ArrayView2, Ix2};

/// What training a member on one row costs at the least, as `threads` counts work.
const WORK_PER_ROW: usize = 100_000;

/// With fewer rows in a fold, its loss says too little to choose an epoch by.
const MIN_FOLD_ROWS: usize = 4;

/// What a classifier or a regressor asks its members to learn.
pub struct Task<'a, F> {
    pub inputs: View<'a, F, Ix2>,
    pub targets: Targets<'a, F>,
    pub outputs: usize,
    pub last_activation: Activation,
    pub loss: Loss,
    /// The class of each row, or nothing. Each class is spread evenly over the folds.
    pub classes: &'a [usize],
    /// The rows that count.
    pub rows: Vec<usize>,
}

/// One member's share of a task.
struct Member {
    index: usize,
    seed: u64,
    training_rows: Vec<usize>,
    held_out_rows: Vec<usize>,
}

impl Member {
    /// The rows are dealt to the folds like cards.
    fn new(index: usize, seed: u64, rows: &[usize], folds: usize) -> Self {
        let mut member = Self {
            index,
            seed,
            training_rows: Vec::new(),
            held_out_rows: Vec::new(),
        };
        let holds_out = folds > 1 && rows.len() / MIN_FOLD_ROWS >= folds;
        for (position, &row) in rows.iter().enumerate() {
            if holds_out && position % folds == index % folds {
                member.held_out_rows.push(row);
            } else {
                member.training_rows.push(row);
            }
        }
        member
    }
}

impl<F: Float, M> Fit<'_, F, M> {
    /// Checks the inputs and the weights, and returns the rows whose weight is above 0.
    pub(super) fn rows_that_count(
        &self,
        inputs: ArrayView2<'_, F>,
        target_rows: usize,
        classes: &[usize],
    ) -> Result<Vec<usize>> {
        same_size(
            "the targets' number of rows, like the inputs',",
            inputs.nrows(),
            target_rows,
        )?;
        check_finite("the inputs", &Matrix::new(inputs))?;
        if let Some(weights) = &self.sample_weights {
            check_sample_weights(weights, target_rows)?;
        }
        let counts = |&row: &usize| {
            let class_weight = classes
                .get(row)
                .and_then(|&class| self.settings.class_weights.get(class));
            let has_weight = self
                .sample_weights
                .is_none_or(|weights| weights[row] > F::zero());
            has_weight && class_weight != Some(&0.0)
        };
        let rows: Vec<usize> = (0..target_rows).filter(counts).collect();
        if rows.is_empty() {
            return Err(Error::empty("the data", "row with a weight above 0"));
        }
        Ok(rows)
    }

    pub(super) fn train(&self, mut task: Task<'_, F>) -> Result<Ensemble<F>> {
        let settings = &self.settings;
        settings.validate()?;
        let scaler = if !settings.scale_inputs {
            Scaler::identity(task.inputs.ncols())
        } else if settings.clip_inputs {
            Scaler::fit(task.inputs, &task.rows, Role::ClippedInputs)
        } else {
            Scaler::fit(task.inputs, &task.rows, Role::Inputs)
        };
        let scaled = scaler.scale(task.inputs)?;

        let mut stream = Stream::new(settings.seed, Use::Members, 0);
        stream.shuffle(&mut task.rows);
        task.rows.sort_by_key(|&row| task.classes.get(row));
        let key = stream.word();
        let task = Task {
            inputs: scaled.view(),
            ..task
        };

        let uses_threads = threads::helpers(task.rows.len().saturating_mul(WORK_PER_ROW)) > 1;
        let parts = if uses_threads { settings.members } else { 1 };
        let mut results: Vec<_> = (0..settings.members).map(|_| None).collect();
        threads::for_each(parts, Chunks::new(&mut results, 1), &|part| {
            for (index, result) in (part.first..).zip(part.values) {
                let member =
                    Member::new(index, derive(key, index as u64), &task.rows, settings.folds);
                *result = Some(self.train_member(&task, &member));
            }
        });
        let members = results.into_iter().flatten().collect::<Result<_>>()?;
        Ok(Ensemble {
            scaler,
            members,
            entries: BTreeMap::new(),
        })
    }

    fn train_member(&self, task: &Task<'_, F>, member: &Member) -> Result<Network<F>> {
        let settings = &self.settings;
        let defaults = Defaults::for_rows(task.rows.len());
        let mut network = Network::builder(task.inputs.ncols())
            .layers(
                settings.hidden.as_ref().unwrap_or(&defaults.hidden),
                settings.activation,
            )
            .layer(task.outputs, task.last_activation)
            .seed(member.seed)
            .build()?;

        let [beta1, beta2] = settings.betas;
        let optimizer = AdamW::new(settings.rate)
            .betas(beta1, beta2)
            .weight_decay(settings.weight_decay);
        let epochs = settings.epochs.unwrap_or(defaults.epochs);
        let mut trainer = Trainer::new(task.loss, optimizer)
            .batch_size(settings.batch_size.unwrap_or(defaults.batch_size))
            .epochs(epochs)
            .dropout(settings.dropout.unwrap_or(defaults.dropout))
            .class_weights(&settings.class_weights)
            .seed(member.seed);
        let steps = trainer.total_steps(member.training_rows.len());
        trainer.set_schedule(
            settings
                .schedule
                .unwrap_or(Schedule::cosine(steps).warmup(steps / 20)),
        );

        let all = Samples {
            inputs: task.inputs,
            targets: task.targets.0,
            weights: self.sample_weights,
            rows: None,
        };
        let validates = !member.held_out_rows.is_empty();
        if validates {
            trainer = trainer.early_stopping(settings.patience.unwrap_or(epochs.div_ceil(2)));
        }
        // One sure mistake would outweigh all else in a cross-entropy, and end training while
        // accuracy still rises.
        let validation_loss = if task.loss.is_cross_entropy() {
            Loss::MeanSquaredError
        } else {
            task.loss
        };
        let mut fit = |trainer: &mut Trainer<F>| {
            let mut run = trainer.run(all.rows(&member.training_rows));
            if validates {
                run = run
                    .validation(all.rows(&member.held_out_rows))
                    .validation_loss(validation_loss);
            }
            if let Some(observer) = &self.observer {
                run = run.try_on_epoch(move |&epoch, _| {
                    observer(Progress {
                        member: member.index,
                        members: settings.members,
                        epochs,
                        epoch,
                    })
                });
            }
            run.fit(&mut network)
        };

        // Dropout blurs the fit to clean data, so the last epochs go without. On noisy data an
        // earlier one stays best.
        let last_epochs = epochs / 4;
        trainer = trainer.epochs(epochs - last_epochs);
        if fit(&mut trainer)?.stop == Stop::EpochLimit {
            fit(&mut trainer.dropout(0.0).epochs(last_epochs))?;
        }
        Ok(network)
    }
}
