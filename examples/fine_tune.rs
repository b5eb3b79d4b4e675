//! Turns half of a PyTorch autoencoder into a reader of digits: load, freeze, new head, train on.
//!
//! The autoencoder has seen no label. `data/README.md` says how it was made.

use mlp::metrics::accuracy;
use mlp::optim::{AdamW, Schedule};
use mlp::{Activation::*, Group, Loss, Network, StateDict, Trainer};

const AUTOENCODER: &[u8] = include_bytes!("data/digit_autoencoder.safetensors");

fn main() -> anyhow::Result<()> {
    let (train, test) = mlp_examples::digits::train_and_test()?;

    // A state_dict has only numbers, so a builder says what PyTorch's model does with them.
    #[rustfmt::skip]
    let model = Network::<f32>::builder(64)
        .layer(64, Linear).batch_norm(1e-5).activation(Relu)
        .layer(32, Linear).layer_norm().activation(Gelu)
        .layer(64, Linear);
    let mut net: Network<f32> = StateDict::of(&model)
        .part(&["encoder", "decoder"])
        .read(AUTOENCODER)?;

    // In place of the decoder, one output for each digit.
    net.replace_head(10, Softmax, 0)?;
    println!("{net}\n");

    // The head first, so that its random start does not spoil the encoder.
    let encoder = net.slice(..2)?;
    Trainer::new(Loss::CrossEntropy, AdamW::new(0.01))
        .group(Group::layers(..2).frozen())
        .epochs(20)
        .fit(&mut net, &train.inputs, &train.targets)?;
    anyhow::ensure!(net.slice(..2)? == encoder, "a frozen layer has changed");
    let score = accuracy(&net.predict(&test.inputs)?, &test.targets)?;
    println!("with the encoder frozen: {score:.4}");

    // Then all of it, and the encoder gently.
    let mut trainer = Trainer::new(Loss::SmoothedCrossEntropy(0.05), AdamW::new(0.01))
        .group(Group::layers(..2).rate_factor(0.3))
        .moving_average(0.99)
        .epochs(30);
    trainer.set_schedule(Schedule::cosine(trainer.total_steps(train.len())).warmup(20));
    trainer.fit(&mut net, &train.inputs, &train.targets)?;
    let score = accuracy(&net.predict(&test.inputs)?, &test.targets)?;
    println!("test accuracy {score:.4}");
    Ok(())
}
