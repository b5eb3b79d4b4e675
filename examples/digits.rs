//! Learns to read handwritten digits of 8 × 8 pixels, then saves the model and loads it again.
//! `data/README.md` credits the data.

use mlp::metrics::{ConfusionMatrix, accuracy};
use mlp::ndarray::{Array2, s};
use mlp::optim::{AdamW, Schedule};
use mlp::{Activation, Loss, Network, Samples, Trainer};
use mlp_data::{Dataset, Split};
use std::time::Instant;

fn main() -> anyhow::Result<()> {
    let digits = read_digits()?;
    let (test, train) = (0..digits.len()).partition(|row| row % 5 == 4);
    let (train, test) = digits.split(&Split { train, test })?;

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

/// Each row is 64 pixels from 0 to 16, and the digit.
fn read_digits() -> anyhow::Result<Dataset<f32>> {
    let cells = include_str!("data/digits.csv")
        .lines()
        .skip(1)
        .flat_map(|line| line.split(','));
    let cells: Vec<u8> = cells.map(str::parse).collect::<Result<_, _>>()?;
    let table = Array2::from_shape_vec((cells.len() / 65, 65), cells)?;
    let pixels = table
        .slice(s![.., ..64])
        .mapv(|pixel| f32::from(pixel) / 16.0);
    Ok(Dataset::new(
        pixels,
        table.column(64).iter().map(|&digit| digit.into()).collect(),
    )?)
}
