//! Dropout's gradient against finite differences. A new trainer with the same seed drops the same
//! neurons.

use crate::support::values;
use mlp::optim::Sgd;
use mlp::{Activation::*, Loss, Network, Samples, Trainer};

#[test]
fn the_gradient_is_that_of_the_loss_with_the_same_mask() {
    for hidden in crate::support::activations() {
        // The rows reach both layouts, and both the direct step and the optimizer.
        for rows in [1, 3, 21, 70] {
            let x = values::<f64>(rows, 3);
            let y = values::<f64>(rows, 2);
            let mut start = Network::builder(3)
                .layers(&[9, 6], hidden)
                .layer(2, Tanh)
                .build()
                .unwrap();
            // With biases of 0, a dropped layer would put the next on its kink.
            start.layer_mut(1).unwrap().biases.fill(0.1);
            let step = |mut network: Network<f64>, dropout: f64| {
                let mut trainer =
                    Trainer::new(Loss::MeanSquaredError, Sgd::new(1.0)).dropout(dropout);
                (
                    trainer
                        .step(&mut network, Samples::new(&x, &y))
                        .unwrap()
                        .loss,
                    network,
                )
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
                    "{hidden:?} × {rows}, {index}: {found} ≠ {expected}"
                );
            }
        }
    }
}
