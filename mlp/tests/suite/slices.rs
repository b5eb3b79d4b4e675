//! Training in slices and single steps: as safe as one call, and at the cost of their own rows.

use crate::support::{assert_refused, classifier, identity, problem, values};
use crate::training::busy_trainer;
use mlp::ndarray::{Array2, s};
use mlp::optim::{Adam, Schedule, Sgd};
use mlp::{Activation, Error, Loss, Network, Result, Samples, Trainer};
use std::panic::{AssertUnwindSafe, catch_unwind};

const MSE: Loss = Loss::MeanSquaredError;

/// The ways to train a little.
#[derive(Clone, Copy, Debug)]
enum Way {
    Steps(usize),
    Epochs(usize),
    Step,
}

const WAYS: [Way; 6] = [
    Way::Steps(1),
    Way::Steps(2),
    Way::Steps(9),
    Way::Epochs(1),
    Way::Epochs(2),
    Way::Step,
];

struct Loop {
    way: Way,
    trainer: Trainer<f64>,
    network: Network<f64>,
    x: Array2<f64>,
    y: Array2<f64>,
    batch: usize,
}

impl Loop {
    fn new(way: Way, loss: Loss, network: Network<f64>, rate: f64, batch: usize) -> Self {
        let (x, classes) = problem::<f64>(200);
        let y = mlp::Targets::from(&classes).to_matrix(3).unwrap();
        let epochs = if let Way::Epochs(epochs) = way {
            epochs
        } else {
            1
        };
        let trainer = Trainer::new(loss, Sgd::new(rate))
            .batch_size(batch)
            .epochs(epochs);
        Self {
            way,
            trainer,
            network,
            x,
            y,
            batch,
        }
    }

    fn advance(&mut self) -> Result<()> {
        let samples = Samples::new(&self.x, &self.y);
        match self.way {
            Way::Steps(steps) => self
                .trainer
                .run(samples)
                .steps(steps)
                .fit(&mut self.network)
                .map(drop),
            Way::Epochs(_) => self.trainer.run(samples).fit(&mut self.network).map(drop),
            Way::Step => {
                let first = self.trainer.steps_taken() as usize * self.batch;
                let rows =
                    Vec::from_iter((first..first + self.batch).map(|row| row % self.x.nrows()));
                self.trainer
                    .step(&mut self.network, samples.rows(&rows))
                    .map(drop)
            }
        }
    }

    #[track_caller]
    fn train_for(&mut self, steps: u64) {
        let end = self.trainer.steps_taken() + steps;
        while self.trainer.steps_taken() < end {
            self.advance()
                .unwrap_or_else(|error| panic!("{:?} at batch {}: {error}", self.way, self.batch));
        }
    }

    #[track_caller]
    fn diverge(&mut self) {
        let result = (0..2000).try_for_each(|_| self.advance());
        assert!(
            matches!(result, Err(Error::Diverged { .. })),
            "{:?} at batch {}",
            self.way,
            self.batch
        );
    }

    fn loss(&self, loss: Loss) -> f64 {
        self.network
            .loss(loss, Samples::new(&self.x, &self.y))
            .unwrap()
    }
}

fn regressor(hidden: Activation) -> Network<f64> {
    Network::builder(6)
        .layer(20, hidden)
        .layer(3, Activation::Linear)
        .build()
        .unwrap()
}

fn linear() -> Network<f64> {
    Network::builder(6)
        .layer(3, Activation::Linear)
        .build()
        .unwrap()
}

#[test]
fn a_lower_rate_succeeds_after_any_way_has_diverged() {
    for way in WAYS {
        for (loss, network, rate, batch) in [
            (MSE, regressor(Activation::Tanh), 2.0, 32),
            (MSE, regressor(Activation::Tanh), 1.0, 1),
            (MSE, regressor(Activation::Relu), 1e6, 200),
            // The loss grows by less than half in each step.
            (MSE, linear(), 3.2, 200),
            (Loss::CrossEntropy, classifier(), 1e6, 1),
            (Loss::CrossEntropy, classifier(), 1e6, 32),
        ] {
            let mut training = Loop::new(way, loss, network, rate, batch);
            let before = training.loss(loss);
            training.diverge();
            assert!(
                training.loss(loss) <= before,
                "{way:?} at {rate}: {} after {before}",
                training.loss(loss)
            );
            training.trainer.optimizer_mut().set_rate(0.02);
            training.train_for(200);
            assert!(training.loss(loss) < before, "{way:?} at {rate}");
        }
    }
}

#[test]
fn the_last_update_of_a_call_is_judged_too() {
    for way in [Way::Steps(1), Way::Epochs(1), Way::Step] {
        for (loss, network) in [
            (MSE, regressor(Activation::Relu)),
            (Loss::CrossEntropy, classifier()),
        ] {
            let mut training = Loop::new(way, loss, network.clone(), 1e6, 200);
            assert_refused(training.advance(), "training diverged in epoch 1;");
            assert_eq!(
                (&training.network, training.trainer.steps_taken()),
                (&network, 0)
            );
        }
    }
    // On inputs this large, an update that is small beside the weights is enough.
    let mut network = identity::<f64>(1, Activation::Linear);
    let mut trainer = Trainer::new(MSE, Adam::new(0.01)).epochs(1);
    assert_refused(
        trainer.fit(&mut network, &[[1e4]], &[1e4 + 1.0]),
        "training diverged",
    );
}

#[test]
fn a_rollback_keeps_what_was_learned() {
    for way in WAYS {
        let mut training = Loop::new(way, MSE, regressor(Activation::Tanh), 0.1, 20);
        training.train_for(1000);
        let learned = training.loss(MSE);
        training.trainer.optimizer_mut().set_rate(5.0);
        training.diverge();
        assert!(training.loss(MSE) < 1.1 * learned, "{way:?}");
        assert!(
            (700..=1010).contains(&training.trainer.steps_taken()),
            "{way:?}"
        );
    }
}

#[test]
fn a_rollback_keeps_what_was_learned_on_a_growing_set() {
    let mut training = Loop::new(Way::Steps(1), MSE, linear(), 0.05, 20);
    let x = training.x.clone();
    let y = training.y.clone();
    for rows in 30..200 {
        training.x = x.slice(s![..rows, ..]).to_owned();
        training.y = y.slice(s![..rows, ..]).to_owned();
        training.advance().unwrap();
    }
    training.trainer.optimizer_mut().set_rate(1e6);
    training.diverge();
    assert_eq!(training.trainer.steps_taken(), 64);
}

#[test]
fn harder_data_are_no_divergence_and_are_not_forgotten() {
    for way in WAYS {
        for factor in [5.0, 1000.0] {
            let mut training = Loop::new(way, MSE, linear(), 0.05, 20);
            training.train_for(500);
            training.y *= factor;
            training.train_for(1500);
            let learned = training.loss(MSE);
            training.trainer.optimizer_mut().set_rate(50.0);
            training.diverge();
            assert!(training.loss(MSE) < 1.1 * learned, "{way:?} at {factor}");
        }
    }
}

#[test]
fn a_rare_large_target_is_no_divergence() {
    for way in WAYS {
        let mut training = Loop::new(way, MSE, linear(), 0.001, 1);
        training.y[(77, 0)] = 1e4;
        training.train_for(1000);
    }
}

#[test]
fn a_rollback_goes_to_the_best_epoch_of_a_call() {
    let mut training = Loop::new(Way::Epochs(1), MSE, linear(), 40.0, 200);
    let samples = Samples::new(&training.x, &training.y);
    // The warm-up makes the rate too high from the middle of the call on.
    let mut trainer = training
        .trainer
        .schedule(Schedule::constant().warmup(200))
        .epochs(200);
    let mut seen = vec![];
    let run = trainer
        .run(samples)
        .on_epoch(|epoch, network| seen.push((epoch.loss, network.clone())));
    assert_refused(run.fit(&mut training.network), "training diverged");
    let best = (0..seen.len())
        .min_by(|&a, &b| seen[a].0.total_cmp(&seen[b].0))
        .unwrap();
    assert!(best > 5);
    assert_eq!(
        (&training.network, trainer.epochs_finished()),
        (&seen[best - 1].1, best as u64)
    );
}

#[test]
fn a_rollback_undoes_neither_a_finished_call_nor_the_users_changes() {
    type Change = fn(&mut Loop);
    let changes: [(Way, Change); 3] = [
        (Way::Epochs(5), |_| {}),
        (Way::Steps(1), |training| {
            training.network.parameters_mut()[0] += 0.5
        }),
        (Way::Steps(1), |training| training.trainer.reset()),
    ];
    for (way, change) in changes {
        let mut training = Loop::new(way, MSE, linear(), 0.05, 20);
        training.train_for(25);
        change(&mut training);
        let before = training.network.clone();
        training.trainer.optimizer_mut().set_rate(1e6);
        training.diverge();
        assert_eq!(training.network, before);
    }
}

#[test]
fn a_new_schedule_starts_at_its_beginning_after_a_rollback() {
    let mut training = Loop::new(Way::Steps(1), MSE, linear(), 0.05, 20);
    training.train_for(45);
    training.trainer.set_schedule(Schedule::exponential(0.5));
    training.trainer.optimizer_mut().set_rate(1e9);
    training.diverge();
    training.trainer.optimizer_mut().set_rate(0.01);
    let step = training.trainer.step(
        &mut training.network,
        Samples::new(&training.x, &training.y),
    );
    assert_eq!(step.unwrap().rate, 0.01);
}

#[test]
fn a_slice_looks_at_its_own_rows_alone() {
    let (x, classes) = problem::<f32>(100);
    let weights = values::<f32>(1, 100).row(0).abs();
    let chosen = Vec::from_iter((0..100).rev());
    let slice = |trainer: &mut Trainer<f32>, network: &mut Network<f32>, x: &Array2<f32>, steps| {
        let samples = Samples::new(x, &classes).weights(&weights).rows(&chosen);
        trainer
            .run(samples)
            .validation(samples)
            .steps(steps)
            .fit(network)
    };
    for shuffle in [false, true] {
        let make = || {
            busy_trainer()
                .batch_size(10)
                .shuffle(shuffle)
                .early_stopping(9)
        };
        let mut whole = classifier();
        slice(&mut make(), &mut whole, &x, 30).unwrap();

        let mut trainer = make();
        let mut network = classifier();
        let mut refusals = 0;
        let mut spoiled = x.clone();
        spoiled[(50, 0)] = f32::NAN;
        for _ in 0..30 {
            if let Err(error) = slice(&mut trainer, &mut network, &spoiled, 1) {
                assert!(
                    error.to_string().contains("row 50, column 0 is NaN"),
                    "{error}"
                );
                refusals += 1;
                slice(&mut trainer, &mut network, &x, 1).unwrap();
            }
        }
        assert_eq!(network, whole);
        // An epoch's first and last slices check all rows, and one more may use the spoiled row.
        assert!((7..=9).contains(&refusals), "{refusals}");
    }
}

#[test]
fn a_run_carries_on_after_a_panic_in_an_observer() {
    let (x, classes) = problem::<f32>(70);
    let wrong = [1; 70];
    let samples = Samples::new(&x, &classes);
    let validation = Samples::new(&x, &wrong);
    let make = || busy_trainer::<f32>().early_stopping(100);
    let mut unbroken = make();
    let mut whole = classifier();
    unbroken
        .run(samples)
        .validation(validation)
        .fit(&mut whole)
        .unwrap();

    // An epoch has five steps. The panic comes within one, at its last step, and after it.
    for (at_step, at_epoch) in [(13, 0), (15, 0), (0, 3)] {
        let mut trainer = make();
        let mut network = classifier();
        let run = (trainer.run(samples).validation(validation))
            .on_step(|step, _| assert_ne!(step.number, at_step))
            .on_epoch(|epoch, _| assert_ne!(epoch.number, at_epoch));
        assert!(catch_unwind(AssertUnwindSafe(|| run.fit(&mut network))).is_err());
        assert_eq!(trainer.optimizer().rate(), 0.2);
        let left = 50 - trainer.steps_taken() as usize;
        trainer
            .run(samples)
            .validation(validation)
            .steps(left)
            .fit(&mut network)
            .unwrap();
        assert_eq!(
            trainer.checkpoint(&network).unwrap(),
            unbroken.checkpoint(&whole).unwrap()
        );
    }
}

#[test]
fn a_trainer_that_was_reset_is_like_a_new_one() {
    let (x, classes) = problem::<f32>(70);
    let samples = Samples::new(&x, &classes);
    let fit = |trainer: &mut Trainer<f32>| {
        let mut network = classifier();
        (
            trainer
                .run(samples)
                .validation(samples)
                .steps(23)
                .fit(&mut network)
                .unwrap(),
            network,
        )
    };
    let mut trainer = busy_trainer().early_stopping(100);
    let first = fit(&mut trainer);
    trainer.reset();
    assert_eq!(fit(&mut trainer), first);
    assert_ne!(fit(&mut trainer), first);
}
