//! Untangles three spiral arms, and writes `spiral.svg`.

use mlp::optim::{Adam, Schedule};
use mlp::{Activation, Loss, Network, Samples, Trainer};
use mlp_data::{Generator, Pattern};

fn main() -> anyhow::Result<()> {
    let spiral = Generator::new(Pattern::Spiral { arms: 3 })
        .noise(0.02)
        .seed(1);
    let train = spiral.points(900)?;
    let test = spiral.test_points(300)?;

    let mut net = Network::builder(2)
        .layers(&[32, 32], Activation::Relu)
        .layer(3, Activation::Softmax)
        .build()?;
    let mut trainer = Trainer::new(Loss::CrossEntropy, Adam::new(0.01)).epochs(300);
    trainer.set_schedule(Schedule::cosine(trainer.total_steps(train.len())));
    let history = trainer
        .run(Samples::new(&train.inputs, &train.targets))
        .validation(Samples::new(&test.inputs, &test.targets))
        .fit(&mut net)?;

    mlp_examples::plane::report("spiral.svg", &net, &history, &train, &test)
}
