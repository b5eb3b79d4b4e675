//! Trains the models on the host, and exports them as Rust. Beside each it writes some questions for
//! the chip, and the host's answers to them.

use mlp::ndarray::Array2;
use mlp::optim::Solver;
use mlp::{
    Activation, Activation::*, Classifier, Domain, Embedding, Loss, Network, Problem, Samples,
};
use std::error::Error;
use std::path::Path;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    sine()?;
    tilt()?;
    every_layer()?;
    println!(
        "cargo::rustc-link-search={}",
        env::var("CARGO_MANIFEST_DIR")?
    );
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rerun-if-changed=memory.x");
    Ok(())
}

/// A 1-16-16-1 network that learns one period of the sine.
fn sine() -> Result<()> {
    let period = Domain::new([0.0..=std::f64::consts::TAU]);
    let x = single(period.inside(200, 0));
    let y = x.sin();
    let mut net = Network::builder(1)
        .layers(&[16, 16], Tanh)
        .layer(1, Linear)
        .build()?;
    Problem::new(&net)
        .add_samples(Loss::MeanSquaredError, Samples::new(&x, &y))?
        .solve(&mut net, &Solver::lbfgs().max_steps(300))?;

    let questions = single(period.grid(&[9])?);
    write(
        "sine",
        &net.to_rust()?,
        &questions,
        &net.predict(&questions)?,
    )
}

/// A small classifier, with its scaling and its names, for the tilt of a board.
fn tilt() -> Result<()> {
    let readings = Domain::new([-512.0..=512.0, -512.0..=512.0]);
    let x = single(readings.inside(400, 0));
    let name = |x: f32, y: f32| match (x.abs() > y.abs(), x + y > 0.0) {
        (true, true) => "right",
        (true, false) => "left",
        (false, true) => "forward",
        (false, false) => "back",
    };
    let labels: Vec<&str> = x
        .rows()
        .into_iter()
        .map(|row| name(row[0], row[1]))
        .collect();
    let model = Classifier::builder()
        .members(1)
        .hidden(&[12])
        .fit(&x, &labels)?;

    let questions = single(readings.inside(6, 1));
    write(
        "tilt",
        &model.to_rust()?,
        &questions,
        &model.probabilities(&questions)?,
    )
}

/// An untrained network with each kind of layer and each activation.
fn every_layer() -> Result<()> {
    let start = Network::builder(3)
        .embed(0, Embedding::Categories { count: 2, width: 2 })
        .embed(
            1,
            Embedding::Periodic {
                frequencies: 2,
                deviation: 0.5,
            },
        )
        .embed(2, Embedding::Waves { count: 4 })
        .layer(4, Linear);
    let with_block = |builder: mlp::Builder<f32>, &activation: &Activation| {
        builder.residual(|block| block.layer_norm().layer(4, activation))
    };
    let net = Activation::ALL
        .iter()
        .fold(start, with_block)
        .layer_norm()
        .layer(2, Linear)
        .build()?;

    let questions = single(Domain::new([0.0..=1.0, -1.0..=1.0, 0.3..=0.3]).grid(&[2, 3, 1])?);
    write(
        "every_layer",
        &net.to_rust()?,
        &questions,
        &net.predict(&questions)?,
    )
}

fn single(points: Array2<f64>) -> Array2<f32> {
    points.mapv(|value| value as f32)
}

fn write(name: &str, source: &str, questions: &Array2<f32>, answers: &Array2<f32>) -> Result<()> {
    let rows = |matrix: &Array2<f32>| -> Vec<Vec<f32>> {
        matrix.rows().into_iter().map(|row| row.to_vec()).collect()
    };
    let folder = env::var("OUT_DIR")?;
    let folder = Path::new(&folder);
    fs::write(folder.join(format!("{name}.rs")), source)?;
    fs::write(
        folder.join(format!("{name}.questions")),
        format!("{:?}", rows(questions)),
    )?;
    fs::write(
        folder.join(format!("{name}.answers")),
        format!("{:?}", rows(answers)),
    )?;
    Ok(())
}
