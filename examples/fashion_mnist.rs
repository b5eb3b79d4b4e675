//! Trains 784-256-128-10 on Fashion-MNIST (Xiao, Rasul and Vollgraf, 2017; MIT licence, © Zalando
//! SE).

use anyhow::{Context, Result};
use clap::Parser;
use mlp::optim::{AdamW, Schedule};
use mlp::{Activation, Loss, Network, Samples, Trainer, metrics};
use mlp_data::{Dataset, idx};
use std::path::{Path, PathBuf};
use std::time::Instant;

const WHERE_FROM: &str = "Get the four IDX files with `apt install dataset-fashion-mnist`, or from \
    https://github.com/zalandoresearch/fashion-mnist, and give their folder:\n  \
    cargo run --release --example fashion_mnist -- FOLDER";

/// Trains a network on Fashion-MNIST.
#[derive(Parser)]
#[command(after_help = WHERE_FROM)]
struct Arguments {
    /// The folder with the IDX files, gzipped or not
    #[arg(default_value = "/usr/share/datasets/fashion-mnist")]
    folder: PathBuf,
    /// The seed of the weights, the shuffling and the dropout
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn main() -> std::process::ExitCode {
    mlp_examples::exit_code(run(Arguments::parse()))
}

fn run(Arguments { folder, seed }: Arguments) -> Result<()> {
    let train = read(&folder, "train")?;
    let test = read(&folder, "t10k")?;
    let hidden = Network::builder(train.inputs.ncols()).layers(&[256, 128], Activation::Relu);
    let mut net = hidden.layer(10, Activation::Softmax).seed(seed).build()?;
    println!("{net}\n");

    let optimizer = AdamW::new(0.002).weight_decay(0.05);
    let mut trainer = Trainer::new(Loss::CrossEntropy, optimizer)
        .batch_size(128)
        .dropout(0.1)
        .epochs(20)
        .seed(seed);
    let steps = trainer.total_steps(train.len());
    trainer.set_schedule(Schedule::cosine(steps).warmup(steps / 40));
    let start = Instant::now();
    trainer
        .run(Samples::new(&train.inputs, &train.targets))
        .on_epoch(|epoch, _| println!("{epoch}"))
        .fit(&mut net)?;
    println!(
        "trained on {} images in {:.1?}",
        train.len(),
        start.elapsed()
    );

    println!(
        "test accuracy {:.4}",
        metrics::accuracy(&net.predict(&test.inputs)?, &test.targets)?
    );
    Ok(())
}

/// One part of the data, with pixels from about −0.3 to 0.7 and a mean of 0.
fn read(folder: &Path, part: &str) -> Result<Dataset<f32>> {
    let find = |name: String| {
        let mut candidates = [folder.join(format!("{name}.gz")), folder.join(&name)].into_iter();
        candidates
            .find(|path| path.exists())
            .with_context(|| format!("{} has no {name}.gz\n{WHERE_FROM}", folder.display()))
    };
    let mut data = idx::read_dataset(
        find(format!("{part}-images-idx3-ubyte"))?,
        find(format!("{part}-labels-idx1-ubyte"))?,
    )?;
    data.inputs.mapv_inplace(|pixel: f32| pixel / 255.0 - 0.286);
    Ok(data)
}
