//! The three ways in, as the manual first shows them.

use mlp::ndarray::{Array2, array};
use mlp::optim::{Adam, Optimizer, Sgd};
use mlp::{Activation, Backprop, Loss, Network, Trainer};

#[test]
fn trains_predicts_and_saves_xor() -> Result<(), Box<dyn std::error::Error>> {
    let x = array![[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
    let y = array![[0.0], [1.0], [1.0], [0.0]];

    let mut net = Network::<f32>::builder(2)
        .layer(4, Activation::Tanh)
        .layer(1, Activation::Sigmoid)
        .seed(7)
        .build()?;

    let mut trainer = Trainer::new(Loss::BinaryCrossEntropy, Adam::new(0.05))
        .batch_size(4)
        .epochs(500)
        .seed(7);
    let history = trainer.fit(&mut net, &x, &y)?;
    assert!(history.final_loss().unwrap() < 0.01);

    let all: Array2<f32> = net.predict(&x)?;
    assert_eq!(all.round(), y);
    let mut predictor = net.predictor();
    let one: &[f32] = predictor.predict(&[1.0, 0.0])?;
    assert!((one[0] - all[(2, 0)]).abs() < 1e-6);

    let mut backprop = Backprop::new(&net);
    let mut sgd = Sgd::new(0.1);
    let loss: f32 = backprop.loss_and_gradient(&net, Loss::BinaryCrossEntropy, &x, &y)?;
    sgd.step(net.parameters_mut(), backprop.gradient())?;
    assert!(backprop.loss_and_gradient(&net, Loss::BinaryCrossEntropy, &x, &y)? < loss);

    let folder = tempfile::tempdir()?;
    net.save(folder.path().join("xor.safetensors"))?;
    assert_eq!(
        Network::<f32>::load(folder.path().join("xor.safetensors"))?,
        net
    );
    Ok(())
}
