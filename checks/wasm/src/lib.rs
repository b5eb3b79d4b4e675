//! Trains, and predicts with a model that is built into the program, without `std`.
#![no_std]

use mlp::{Activation, Classifier, Embedding, Loss, Network, Trainer, metrics, optim::Adam};

static MODEL: &[u8] = include_bytes!("../../../mlp/tests/fixtures/format-1/classifier.safetensors");

pub fn all_is_right() -> mlp::Result<bool> {
    let x = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
    let classes = [0, 1, 1, 0];
    let mut net = Network::<f32>::builder(2)
        .embed(0, Embedding::Categories { count: 2, width: 2 })
        .layer(4, Activation::Tanh)
        .residual(|block| block.layer_norm().layer(4, Activation::Mish))
        .layer(1, Activation::Sigmoid)
        .seed(7)
        .build()?;
    Trainer::new(Loss::BinaryCrossEntropy, Adam::new(0.05))
        .epochs(500)
        .fit(&mut net, &x, &classes)?;
    let has_learned = metrics::accuracy(&net.predict(&x)?, &classes)? == 1.0
        && net.predictor().predict(&x[1])?[0] > 0.99;

    let probabilities = Classifier::<f32>::from_bytes(MODEL)?.probabilities(&[[1000.5, -0.5]])?;
    Ok(has_learned && (probabilities[(0, 2)] - 0.532129).abs() < 1e-5)
}
