//! Dropout's gradient against finite differences. A new trainer with the same seed drops the same
//! neurons.

use crate::support::{codes_among, unsettled, values, with_every_stage};
use mlp::optim::Sgd;
use mlp::{Activation::*, Loss, Network, Samples, Trainer};

#[test]
fn the_gradient_is_that_of_the_loss_with_the_same_mask() {
    for hidden in crate::support::activations() {
        let mut start = Network::builder(3)
            .layers(&[9, 6], hidden)
            .layer(2, Tanh)
            .build()
            .unwrap();
        // With biases of 0, a dropped layer would put the next on its kink.
        start.layer_mut(1).unwrap().biases.fill(0.1);
        check(&format!("{hidden:?}"), &start);
    }
}

#[test]
fn so_it_is_through_norms_and_residual_blocks() {
    check("every stage", &with_every_stage());
    let skipping_a_relu = Network::builder(3)
        .layer(7, Relu)
        .residual(|block| block.layer(7, Relu))
        .activation(Tanh)
        .layer(7, Relu)
        .layer_norm()
        .layer(2, Linear);
    check(
        "a skip from a ReLU",
        &unsettled(skipping_a_relu.build().unwrap()),
    );
}

fn check(name: &str, start: &Network<f64>) {
    // The rows reach both layouts, and both the direct step and the optimizer.
    for rows in [1, 3, 21, 70] {
        let x = codes_among(start, values::<f64>(rows, start.inputs()));
        let y = values::<f64>(rows, start.outputs());
        let step = |mut network: Network<f64>, dropout: f64| {
            let mut trainer = Trainer::new(Loss::MeanSquaredError, Sgd::new(1.0)).dropout(dropout);
            let step = trainer.step(&mut network, Samples::new(&x, &y)).unwrap();
            (step.loss, network)
        };
        let (loss, moved) = step(start.clone(), 0.3);
        assert_ne!(loss, step(start.clone(), 0.0).0);
        for index in 0..start.parameters().len() {
            let [below, above] = [-1e-6, 1e-6].map(|shift| {
                let mut shifted = start.clone();
                shifted.parameters_mut()[index] += shift;
                step(shifted, 0.3).0
            });
            let expected = (above - below) / 2e-6;
            let found = start.parameters()[index] - moved.parameters()[index];
            assert!(
                (found - expected).abs() < 1e-8,
                "{name} × {rows}, {index}: {found} ≠ {expected}"
            );
        }
    }
}
