//! Tells a disc from the ring around it, and writes `circle.svg`.

use mlp::{Activation, Loss, Network, Samples, Trainer, optim::Adam};
use mlp_data::{Generator, Pattern};

fn main() -> anyhow::Result<()> {
    let circle = Generator::new(Pattern::Circle).noise(0.08).seed(1);
    let train = circle.points(300)?;
    let test = circle.test_points(200)?;

    let mut net = Network::builder(2)
        .layer(8, Activation::Tanh)
        .layer(1, Activation::Sigmoid)
        .build()?;
    let history = Trainer::new(Loss::BinaryCrossEntropy, Adam::new(0.01))
        .epochs(150)
        .run(Samples::new(&train.inputs, &train.targets))
        .validation(Samples::new(&test.inputs, &test.targets))
        .fit(&mut net)?;

    mlp_examples::plane::report("circle.svg", &net, &history, &train, &test)
}
