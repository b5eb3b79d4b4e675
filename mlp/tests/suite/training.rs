//! The trainer's arithmetic, its reasons to stop, and its memory between calls.

use crate::support::{
    assert_close, assert_refused, classifier, identity, matrix, problem, widened,
};
use mlp::ndarray::Array2;
use mlp::optim::{self, Adam, AdamW, Momentum, Optimizer, Schedule, Sgd};
use mlp::{
    Activation, Backprop, Control, Float, Loss, LossFunction, Network, Samples, Stop, Targets,
    Trainer,
};
use std::sync::Mutex;

in_both_types!(
    l2_shrinks_alike_at_any_batch_size,
    the_epoch_loss_weighs_rows_not_batches,
    class_weights_act_at_batch_one,
    early_stopping_keeps_the_best_epoch,
    watching_changes_nothing,
    a_run_can_be_cut_anywhere,
    plain_descent_equals_the_optimizer,
    single_samples_give_the_same_bits_however_they_come,
    single_samples_obey_weights_and_roll_back,
    dropout_keeps_the_mean,
    an_epoch_meets_each_row_once,
    it_stops_when_told,
);

fn l2_shrinks_alike_at_any_batch_size<F: Float>() {
    for batch in [1, 100] {
        let mut network = Network::builder(1)
            .layer(1, Activation::Linear)
            .build_from(&[F::one(); 2])
            .unwrap();
        let x = Array2::zeros((100, 1));
        let y = Array2::<F>::ones((100, 1));
        let mut trainer = Trainer::new(Loss::MeanSquaredError, Sgd::new(0.5))
            .l2(0.5)
            .batch_size(batch);
        trainer
            .run(Samples::new(&x, &y))
            .steps(2)
            .fit(&mut network)
            .unwrap();
        assert_eq!(widened(network.parameters()), [0.5625, 1.0]);
    }
}

fn the_epoch_loss_weighs_rows_not_batches<F: Float>() {
    let x = Array2::zeros((5, 1));
    let y = [0.0, 0.0, 0.0, 0.0, 10.0].map(F::of);
    let mut trainer = Trainer::new(Loss::MeanAbsoluteError, Sgd::new(0.0))
        .batch_size(4)
        .epochs(6);
    let history = trainer
        .fit(&mut identity::<F>(1, Activation::Linear), &x, &y)
        .unwrap();
    assert_eq!(
        history
            .epochs
            .iter()
            .map(|epoch| epoch.loss)
            .collect::<Vec<_>>(),
        [2.0; 6]
    );
}

fn class_weights_act_at_batch_one<F: Float>() {
    let x = Array2::zeros((2, 1));
    let classes = [1, 0];
    let one_hot = matrix::<F, 1>(&[[1.0], [0.0]]);
    for samples in [Samples::new(&x, &classes), Samples::new(&x, &one_hot)] {
        let mut network = identity::<F>(1, Activation::Sigmoid);
        let mut trainer = Trainer::new(Loss::BinaryCrossEntropy, Sgd::new(1.0))
            .class_weights(&[1.0, 9.0])
            .batch_size(1)
            .shuffle(false);
        trainer.run(samples).steps(1).fit(&mut network).unwrap();
        assert_close("bias", &network.parameters()[1..], &[0.5 * 9.0 / 5.0]);
    }
}

/// Sets the bias to each of its values in turn.
struct Scripted(std::vec::IntoIter<f64>);

impl<F: Float> Optimizer<F> for Scripted {
    fn update(&mut self, parameters: &mut [F], _: &[F]) -> optim::Result<()> {
        parameters[1] = F::of(self.0.next().unwrap());
        Ok(())
    }
    fn rate(&self) -> f64 {
        1.0
    }
    fn set_rate(&mut self, _: f64) {}
}

fn early_stopping_keeps_the_best_epoch<F: Float>() {
    let zero = Array2::<F>::zeros((1, 1));
    let run = |patience: Option<usize>, least: f64, losses: &[f64]| {
        let mut network = identity::<F>(1, Activation::Linear);
        let samples = Samples::new(&zero, &zero);
        let trainer = Trainer::new(
            Loss::MeanAbsoluteError,
            Scripted(Vec::from(losses).into_iter()),
        )
        .epochs(4)
        .min_improvement(least);
        let mut trainer = patience.into_iter().fold(trainer, Trainer::early_stopping);
        let history = trainer
            .run(samples)
            .validation(samples)
            .fit(&mut network)
            .unwrap();
        (
            network.parameters()[1].widen(),
            history.best_epoch,
            history.epochs.len(),
            history.stop,
        )
    };
    assert_eq!(
        run(Some(5), 0.0, &[3.0, 1.0, 2.0, 2.0]),
        (1.0, Some(2), 4, Stop::EpochLimit)
    );
    assert_eq!(
        run(Some(1), 0.0, &[3.0, 1.0, 2.0, 2.0]),
        (1.0, Some(2), 3, Stop::EarlyStopping)
    );
    assert_eq!(
        run(Some(2), 1.0, &[3.0, 2.75, 2.5, 0.0]),
        (2.5, Some(3), 3, Stop::EarlyStopping)
    );
    assert_eq!(
        run(None, 0.0, &[3.0, 1.0, 2.0, 2.0]),
        (2.0, None, 4, Stop::EpochLimit)
    );
}

/// Uses all that has a state or a seed.
pub fn busy_trainer<F: Float>() -> Trainer<F> {
    Trainer::new(Loss::CrossEntropy, AdamW::new(0.2))
        .schedule(Schedule::cosine(90).warmup(5))
        .batch_size(16)
        .dropout(0.2)
        .epochs(10)
        .seed(3)
}

fn watching_changes_nothing<F: Float>() {
    let (x, classes) = problem::<F>(70);
    let mut plain = classifier::<F>();
    let mut watched = classifier();
    let samples = Samples::new(&x, &classes);
    let mut steps = 0;
    let mut epochs = 0;
    busy_trainer().run(samples).fit(&mut plain).unwrap();
    busy_trainer()
        .run(samples)
        .validation(samples)
        .on_step(|_, _| steps += 1)
        .on_epoch(|_, _| epochs += 1)
        .fit(&mut watched)
        .unwrap();
    assert_eq!((&watched, steps, epochs), (&plain, 50, 10));
    let mut other = classifier();
    busy_trainer().seed(4).run(samples).fit(&mut other).unwrap();
    assert_ne!(other, plain);
}

fn a_run_can_be_cut_anywhere<F: Float>() {
    let (x, classes) = problem::<F>(70);
    let wrong = [1; 70];
    // Against wrong classes an early epoch is best, so the first call ends by putting weights back.
    let samples = Samples::new(&x, &classes);
    let validation = Samples::new(&x, &wrong);
    for make in [busy_trainer::<F>, || busy_trainer().early_stopping(100)] {
        let in_calls = |mut trainer: Trainer<F>, calls: &[Option<usize>]| {
            let mut network = classifier::<F>();
            let mut epochs = vec![];
            for steps in calls {
                let run = steps.iter().fold(
                    trainer.run(samples).validation(validation),
                    |run, &steps| run.steps(steps),
                );
                epochs.extend(run.fit(&mut network).unwrap().epochs);
            }
            (network, epochs)
        };
        let whole = in_calls(make(), &[None]);
        assert_eq!(in_calls(make().epochs(5), &[None, None]), whole);
        assert_eq!(in_calls(make(), &[7, 0, 1, 30, 12].map(Some)), whole);
    }
}

fn plain_descent_equals_the_optimizer<F: Float>() {
    for rows in [1, 5, 40, 200] {
        let (x, classes) = problem::<F>(rows);
        let mut trained = classifier::<F>();
        let mut by_hand = classifier::<F>();
        Trainer::new(Loss::CrossEntropy, Sgd::new(0.3))
            .full_batch()
            .epochs(3)
            .fit(&mut trained, &x, &classes)
            .unwrap();
        let mut backprop = Backprop::new(&by_hand);
        for _ in 0..3 {
            backprop
                .loss_and_gradient(&by_hand, Loss::CrossEntropy, &x, &classes)
                .unwrap();
            Sgd::new(0.3)
                .step(by_hand.parameters_mut(), backprop.gradient())
                .unwrap();
        }
        assert_close(
            "weights",
            trained.parameters(),
            &widened(by_hand.parameters()),
        );
    }
}

fn online<F: Float>(rate: f64) -> Trainer<F> {
    Trainer::new(Loss::MeanSquaredError, Sgd::new(rate))
        .batch_size(1)
        .epochs(2)
}

/// Such a run works on a repacked copy of the weights, which must never show.
fn single_samples_give_the_same_bits_however_they_come<F: Float>() {
    let (x, classes) = problem::<F>(30);
    let samples = Samples::new(&x, &classes);
    let mut whole = classifier::<F>();
    let history = online(0.5).run(samples).fit(&mut whole).unwrap();

    let mut watched = classifier::<F>();
    let mut seen = vec![];
    online(0.5)
        .run(samples)
        .on_step(|_, network| seen.push(network.clone()))
        .fit(&mut watched)
        .unwrap();
    assert_eq!(watched, whole);
    let mut cut = classifier::<F>();
    let mut trainer = online(0.5);
    for network in &seen {
        trainer.run(samples).steps(1).fit(&mut cut).unwrap();
        assert_eq!(&cut, network);
    }
    assert_eq!(cut, whole);

    let by_column = Array2::from_shape_fn((6, 30), |(column, row)| x[(row, column)]);
    let one_hot = Targets::<F>::from(&classes).to_matrix(3).unwrap();
    let mut strided = classifier::<F>();
    assert_eq!(
        online(0.5)
            .fit(&mut strided, by_column.t(), &one_hot)
            .unwrap()
            .epochs,
        history.epochs
    );
    assert_eq!(strided, whole);
}

fn single_samples_obey_weights_and_roll_back<F: Float>() {
    let x = matrix::<F, 1>(&[[1.0], [1.0]]);
    let y = matrix::<F, 1>(&[[9.0], [3.0]]);
    let mut network = identity::<F>(1, Activation::Linear);
    let weights = [F::zero(), F::of(5.0)];
    let history = online(0.125)
        .epochs(1)
        .run(Samples::new(&x, &y).weights(&weights))
        .fit(&mut network);
    // The second row counts twice: its loss is 2 × (1 − 3)², and its gradient 2 × 2 × (1 − 3).
    assert_eq!(history.unwrap().final_loss(), Some(4.0));
    assert_eq!(widened(network.parameters()), [2.0, 1.0]);

    assert_refused(
        online(1e30).epochs(20).fit(&mut network, &x, &y),
        "training diverged",
    );
    assert_eq!(widened(network.parameters()), [2.0, 1.0]);
}

/// Writes down each output that it sees.
struct Witness(&'static Mutex<Vec<f64>>);

impl<F: Float> LossFunction<F> for Witness {
    fn loss_and_gradient(&self, outputs: &[F], _: &[F], _: &mut [F]) -> F {
        self.0.lock().unwrap().extend(widened(outputs));
        F::zero()
    }
}

fn outputs_seen<F: Float>(
    mut network: Network<F>,
    x: &Array2<F>,
    settings: impl Fn(Trainer<F>) -> Trainer<F>,
) -> Vec<f64> {
    let seen: &Mutex<_> = Box::leak(Box::default());
    settings(Trainer::new(Witness(seen), Momentum::new(0.1)))
        .fit(&mut network, x, &vec![0; x.nrows()])
        .unwrap();
    seen.lock().unwrap().clone()
}

fn dropout_keeps_the_mean<F: Float>() {
    // 100 hidden units of value 1, summed: the count of those kept is binomial.
    let parameters = [
        vec![F::one(); 100],
        vec![F::zero(); 100],
        vec![F::one(); 100],
        vec![F::zero()],
    ]
    .concat();
    let network = Network::builder(1)
        .layer(100, Activation::Relu)
        .layer(1, Activation::Linear)
        .build_from(&parameters)
        .unwrap();
    for batch in [1, 50] {
        let sums = outputs_seen(network.clone(), &Array2::ones((1000, 1)), |it| {
            it.dropout(0.2).epochs(4).batch_size(batch)
        });
        let sums = mlp::ndarray::Array1::from(sums);
        assert!(
            (sums.mean().unwrap() - 100.0).abs() < 0.3 && (sums.std(0.0) - 5.0).abs() < 0.25,
            "{sums}"
        );
    }
}

fn an_epoch_meets_each_row_once<F: Float>() {
    let x = Array2::from_shape_fn((50, 1), |(row, _)| F::of(row as f64));
    let mut seen = outputs_seen(identity(1, Activation::Linear), &x, |trainer| {
        trainer.batch_size(7).epochs(2)
    });
    assert_ne!(seen[..50], seen[50..]);
    for epoch in seen.chunks_mut(50) {
        epoch.sort_by(f64::total_cmp);
        assert_eq!(epoch, widened(&x));
    }
}

fn it_stops_when_told<F: Float>() {
    let (x, classes) = problem::<F>(70);
    let mut network = classifier::<F>();
    let samples = Samples::new(&x, &classes);
    let mut trainer = Trainer::new(Loss::CrossEntropy, Adam::new(0.05)).target_loss(0.1);
    let at = |wanted: u64, number: u64| {
        if number == wanted {
            Control::Stop
        } else {
            Control::Continue
        }
    };
    let history = trainer
        .run(samples)
        .on_step(|step, _| at(4, step.number))
        .fit(&mut network)
        .unwrap();
    assert_eq!(
        (history.stop, history.epochs.len(), trainer.steps_taken()),
        (Stop::Observer, 1, 4)
    );
    let history = trainer
        .run(samples)
        .on_epoch(|epoch, _| at(2, epoch.number))
        .fit(&mut network)
        .unwrap();
    assert_eq!((history.stop, trainer.steps_taken()), (Stop::Observer, 6));

    trainer.set_optimizer(Momentum::new(0.1));
    trainer.set_schedule(Schedule::exponential(0.999));
    let history = trainer.run(samples).fit(&mut network).unwrap();
    assert!(history.stop == Stop::TargetLoss && history.final_loss().unwrap() <= 0.1);
    assert_close(
        "rates",
        &[history.epochs[0].rate, trainer.optimizer().rate()],
        &[0.1 * 0.999 * 0.999, 0.1],
    );
}

#[test]
fn the_validation_set_can_have_its_own_loss() {
    let (x, classes) = problem::<f64>(40);
    let samples = Samples::new(&x, &classes);
    let mut network = classifier();
    let mut trainer = Trainer::new(Loss::CrossEntropy, Sgd::new(0.1)).epochs(1);
    let run = trainer.run(samples).validation(samples);
    let history = run
        .validation_loss(Loss::MeanAbsoluteError)
        .fit(&mut network)
        .unwrap();
    let expected = network.loss(Loss::MeanAbsoluteError, samples).unwrap();
    assert_eq!(history.epochs[0].validation_loss, Some(expected));
}
