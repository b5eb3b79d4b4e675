//! Weights in `Trainer::step`, which never sees the whole set.

use crate::support::{assert_close, identity};
use mlp::ndarray::Array2;
use mlp::optim::Sgd;
use mlp::{Activation, Loss, Samples, Trainer};

fn trainer(rate: f64) -> Trainer<f64> {
    Trainer::new(Loss::BinaryCrossEntropy, Sgd::new(rate))
}

/// The bias after one step from 0, on rows of class 1. Without weights it is ½.
fn bias_after(trainer: &mut Trainer<f64>, weights: &[f64]) -> f64 {
    let x = Array2::zeros((weights.len(), 1));
    let classes = vec![1; weights.len()];
    let mut network = identity(1, Activation::Sigmoid);
    trainer
        .step(&mut network, Samples::new(&x, &classes).weights(weights))
        .unwrap();
    network.parameters()[1]
}

#[test]
fn the_weight_of_a_lone_row_acts_and_may_be_zero() {
    let mut plain = trainer(1.0);
    assert_eq!(
        [3.0, 0.0, 0.5].map(|weight| bias_after(&mut plain, &[weight])),
        [1.5, 0.0, 0.25]
    );
    assert_eq!(bias_after(&mut plain, &[0.0, 0.0]), 0.0);
    assert_eq!(
        bias_after(&mut trainer(1.0).class_weights(&[1.0, 9.0]), &[2.0]),
        9.0
    );
}

#[test]
fn a_step_divides_by_the_mean_weight_so_far() {
    let mut first = trainer(1.0);
    assert_close(
        "first",
        &[bias_after(&mut first, &[1000.0, 3000.0])],
        &[0.5],
    );
    assert_close(
        "second",
        &[bias_after(&mut first, &[6000.0, 6000.0])],
        &[0.75],
    );
    let mut resumed = trainer(1.0);
    resumed
        .restore(&first.checkpoint(&identity(1, Activation::Sigmoid)).unwrap())
        .unwrap();
    assert_close("lone", &[bias_after(&mut resumed, &[1000.0])], &[0.125]);
    assert_eq!(
        bias_after(&mut resumed.class_weights(&[1.0, 2.0]), &[1.0]),
        1.0
    );

    let mut fitted = trainer(1.0).epochs(1).class_weights(&[1.0, 9.0]);
    fitted
        .fit(
            &mut identity(1, Activation::Sigmoid),
            &[[0.0], [0.0]],
            &[0, 1],
        )
        .unwrap();
    assert_close("after a fit", &[bias_after(&mut fitted, &[1.0])], &[0.9]);
}

#[test]
fn weights_shift_the_odds_at_any_batch_size() {
    let classes = [0, 0, 0, 0, 1, 1, 1, 1];
    for batch in [1, 2, 4, 8] {
        for (by_class, by_row) in [([1.0, 9.0], [1.0, 1.0]), ([1.0, 1.0], [1.0, 9.0])] {
            let mut network = identity(1, Activation::Sigmoid);
            let mut trainer = trainer(0.02).class_weights(&by_class);
            for classes in classes.chunks(batch).cycle().take(4000) {
                let x = Array2::zeros((batch, 1));
                let weights = Vec::from_iter(classes.iter().map(|&it| by_row[it]));
                trainer
                    .step(&mut network, Samples::new(&x, classes).weights(&weights))
                    .unwrap();
            }
            let odds = network.predict(&[[0.0]]).unwrap()[(0, 0)];
            assert!((odds - 0.9).abs() < 0.01, "{odds} at batch {batch}");
        }
    }
}
