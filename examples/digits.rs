//! Learns to read handwritten digits of 8 × 8 pixels, then saves the model and loads it again.
//! `data/README.md` credits the data.

use mlp::metrics::{ConfusionMatrix, accuracy};
use mlp::optim::{AdamW, Schedule};
use mlp::{Activation, Loss, Network, Samples, Trainer};
use std::time::Instant;

fn main() -> anyhow::Result<()> {
    let (train, test) = mlp_examples::digits::train_and_test()?;

    let mut net = Network::builder(64)
        .layers(&[128, 128], Activation::Relu)
        .layer(10, Activation::Softmax)
        .build()?;
    println!("{net}\n");

    let mut trainer = Trainer::new(Loss::CrossEntropy, AdamW::new(0.005))
        .dropout(0.2)
        .epochs(60);
    trainer.set_schedule(Schedule::cosine(trainer.total_steps(train.len())));
    let start = Instant::now();
    trainer
        .run(Samples::new(&train.inputs, &train.targets))
        .on_epoch(|epoch, _| {
            if epoch.number % 10 == 0 {
                println!("{epoch}");
            }
        })
        .fit(&mut net)?;
    println!(
        "trained on {} digits in {:.2?}\n",
        train.len(),
        start.elapsed()
    );

    net.save("digits.safetensors")?;
    let loaded = Network::<f32>::load("digits.safetensors")?;
    anyhow::ensure!(loaded == net, "the loaded model differs");
    let probabilities = loaded.predict(&test.inputs)?;
    println!("{}\n", ConfusionMatrix::new(&probabilities, &test.targets)?);
    println!("saved digits.safetensors, and loaded it again");
    println!(
        "test accuracy {:.4}",
        accuracy(&probabilities, &test.targets)?
    );
    Ok(())
}
