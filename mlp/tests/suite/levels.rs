//! A loop of one's own around `Backprop` gives the trainer's bits.

use crate::support::{assert_close, classifier, problem, widened};
use mlp::optim::{Adam, Optimizer};
use mlp::{Backprop, Float, Loss, Samples, Trainer};

in_both_types!(
    dropout_and_weights_are_the_trainer_s,
    forward_and_backward_share_their_masks
);

fn dropout_and_weights_are_the_trainer_s<F: Float>() {
    let (x, classes) = problem::<F>(60);
    let class_weights = [0.5, 1.0, 4.0];
    let mut expected = classifier::<F>();
    Trainer::new(Loss::CrossEntropy, Adam::new(0.01))
        .batch_size(20)
        .epochs(1)
        .shuffle(false)
        .dropout(0.3)
        .seed(7)
        .class_weights(&class_weights)
        .fit(&mut expected, &x, &classes)
        .unwrap();

    let mean_weight = classes
        .iter()
        .map(|&class| class_weights[class])
        .sum::<f64>()
        / 60.0;
    let mut network = classifier::<F>();
    let mut backprop = Backprop::new(&network)
        .dropout(0.3)
        .seed(7)
        .class_weights(&class_weights)
        .mean_weight(mean_weight);
    let mut adam = Adam::new(0.01);
    for rows in Vec::from_iter(0..60).chunks(20) {
        let samples = Samples::new(&x, &classes).rows(rows);
        backprop
            .loss_and_gradient_of(&network, Loss::CrossEntropy, samples)
            .unwrap();
        adam.step(network.parameters_mut(), backprop.gradient())
            .unwrap();
    }
    assert_eq!(network, expected);
}

fn forward_and_backward_share_their_masks<F: Float>() {
    let network = classifier::<F>();
    for rows in [1, 20, 150] {
        let (x, _) = problem::<F>(rows);
        let y = mlp::ndarray::Array2::zeros((rows, 3));
        let mut whole = Backprop::new(&network).dropout(0.3);
        let mut halves = whole.clone();
        for _ in 0..2 {
            whole
                .loss_and_gradient(&network, Loss::MeanSquaredError, &x, &y)
                .unwrap();
            let outputs = halves.forward(&network, &x).unwrap().to_owned();
            assert_ne!(outputs, network.predict(&x).unwrap());
            halves
                .backward(&network, &(outputs * F::of(2.0 / (3 * rows) as f64)))
                .unwrap();
            assert_close(
                "the gradient",
                halves.gradient(),
                &widened(whole.gradient()),
            );
        }
    }
}
