//! A user's own loss, optimizer and observer: they are called as written, and they can fail.

use crate::support::{assert_refused, classifier, problem, values};
use mlp::optim::{self, Optimizer, Sgd};
use mlp::{Backprop, Classifier, Error, Loss, LossFunction, Samples, Trainer, UserError};
use std::fmt;

/// The squared error, which refuses targets above 1.
struct Fussy;

impl LossFunction<f32> for Fussy {
    fn loss_and_gradient(&self, outputs: &[f32], targets: &[f32], gradient: &mut [f32]) -> f32 {
        Loss::MeanSquaredError.loss_and_gradient(outputs, targets, gradient)
    }

    fn try_loss_and_gradient(
        &self,
        outputs: &[f32],
        targets: &[f32],
        gradient: &mut [f32],
    ) -> Result<f32, UserError> {
        if targets[0] > 1.0 {
            return Err(fmt::Error.into());
        }
        Ok(self.loss_and_gradient(outputs, targets, gradient))
    }
}

#[test]
fn a_failing_loss_ends_the_call_without_an_update() {
    // One row, one tile, and halves for threads.
    for rows in [1, 40, 600] {
        let x = values::<f32>(rows, 6);
        let mut y = values::<f32>(rows, 3);
        y[(rows - 1, 0)] = 2.0;
        let mut network = classifier();
        let mut trainer = Trainer::new(Fussy, Sgd::new(0.1)).full_batch();
        let Err(Error::Loss(cause)) = trainer.fit(&mut network, &x, &y) else {
            panic!("the loss failed on {rows} rows");
        };
        assert!(cause.is::<fmt::Error>());
        assert_refused(
            trainer.step(&mut network, Samples::new(&x, &y)),
            "the loss failed",
        );
        assert_eq!(network, classifier());
        let mut backprop = Backprop::new(&network);
        assert_refused(
            backprop.loss_and_gradient(&network, Box::new(Fussy), &x, &y),
            "the loss failed",
        );
    }
}

/// Its own `step` sets the first parameter to the number of steps, and fails in the fourth.
struct Counting(f32);

impl Optimizer<f32> for Counting {
    fn step(&mut self, parameters: &mut [f32], _: &[f32]) -> optim::Result<()> {
        if self.0 == 3.0 {
            return Err(optim::Error::user("out of steps"));
        }
        self.0 += 1.0;
        parameters[0] = self.0;
        Ok(())
    }

    fn update(&mut self, _: &mut [f32], _: &[f32]) -> optim::Result<()> {
        Ok(())
    }

    fn rate(&self) -> f64 {
        0.1
    }

    fn set_rate(&mut self, _: f64) {}
}

#[test]
fn an_optimizer_s_own_step_is_called_and_can_fail() {
    let (x, classes) = problem::<f32>(200);
    let mut network = classifier();
    let result = Trainer::new(Loss::CrossEntropy, Counting(0.0)).fit(&mut network, &x, &classes);
    assert_refused(result, "the optimizer failed: out of steps");
    assert_eq!(network.parameters()[0], 3.0);
}

#[test]
fn a_failing_observer_stops_the_run_and_keeps_its_work() {
    let (x, classes) = problem::<f32>(40);
    let samples = Samples::new(&x, &classes);
    let new_trainer = || Trainer::new(Loss::CrossEntropy, Sgd::new(0.1)).batch_size(1);
    let full_disk = || Err::<(), UserError>("the disk is full".into());

    let mut expected = classifier();
    new_trainer()
        .epochs(1)
        .fit(&mut expected, &x, &classes)
        .unwrap();
    let mut network = classifier();
    let mut trainer = new_trainer();
    let result = trainer
        .run(samples)
        .try_on_epoch(|_, _| full_disk())
        .fit(&mut network);
    assert_refused(result, "the observer failed: the disk is full");
    assert_eq!(network, expected);

    let result = trainer
        .run(samples)
        .try_on_step(|_, _| full_disk())
        .fit(&mut network);
    assert_refused(result, "the disk is full");
    assert_eq!(trainer.steps_taken(), 41);

    let result = Classifier::builder()
        .try_on_progress(|_| full_disk())
        .fit(&x, &classes);
    assert_refused(result, "the disk is full");
}
