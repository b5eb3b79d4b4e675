//! The Rust side of the Python checks beside it.
//!
//! `export FOLDER` writes models, each with its inputs and our outputs.
//! `import FILE ACTIVATIONS INPUTS` prints our outputs for a `state_dict`.
//! `tune FILE INPUTS` trains a `state_dict` with norms, saves it in place, and prints our outputs.

use mlp::ndarray::{Array2, s};
use mlp::{Activation, Activation::*, Builder, Classifier, Embedding, Float, LayerNorm, Loss};
use mlp::{Network, Regressor, StateDict, Trainer, optim::Sgd};
use serde_json::json;
use std::path::Path;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn rows<F: Float>(matrix: &Array2<F>) -> Vec<Vec<f64>> {
    matrix
        .rows()
        .into_iter()
        .map(|row| row.iter().map(|value| value.widen()).collect())
        .collect()
}

fn export<F: Float>(folder: &Path) -> Result {
    let path = |name: &str, extension: &str| {
        folder.join(format!("{name}-{}.{extension}", std::any::type_name::<F>()))
    };
    let write = |name: &str,
                 onnx: Vec<u8>,
                 inputs: &Array2<F>,
                 outputs: Array2<F>,
                 activations: &[Activation]|
     -> Result {
        std::fs::write(path(name, "onnx"), onnx)?;
        let case =
            json!({"inputs": rows(inputs), "outputs": rows(&outputs), "activations": activations});
        Ok(std::fs::write(path(name, "json"), case.to_string())?)
    };
    let x = Array2::from_shape_fn((200, 4), |(row, column)| {
        F::of(3.0 * (((row * 4 + column) as f64).powi(2)).sin())
    });
    for (index, activation) in [
        Linear,
        Sigmoid,
        Tanh,
        Relu,
        LeakyRelu(0.2),
        Softmax,
        Gelu,
        Silu,
        Softplus,
        Elu(0.7),
        Sin,
        Mish,
        Selu,
    ]
    .into_iter()
    .enumerate()
    {
        let name = format!("network{index}");
        let mut network = Network::<F>::builder(4)
            .layers(&[9, 7, 3], activation)
            .build()?;
        network.layer_mut(1)?.biases.fill(F::of(0.3));
        network.save(path(&name, "safetensors"))?;
        write(
            &name,
            network.to_onnx()?,
            &x,
            network.predict(&x)?,
            &[activation; 3],
        )?;
    }

    let block = |block: Builder<F>| block.layer_norm().layer(9, Gelu).layer(6, Linear);
    let periodic = Embedding::Periodic {
        frequencies: 3,
        deviation: 0.2,
    };
    let mut staged = Network::<F>::builder(4)
        .embed(1, Embedding::Categories { count: 4, width: 2 })
        .embed(2, periodic)
        .layer(6, Linear)
        .layer_norm_with(LayerNorm::new().without_shift())
        .activation(Relu)
        .residual(block)
        .layer(3, Softmax)
        .build()?;
    staged
        .parameters_mut()
        .iter_mut()
        .for_each(|value| *value += F::of(0.05));
    let mut coded = x.clone();
    coded
        .column_mut(1)
        .mapv_inplace(|value| value.abs().round());
    write(
        "stages",
        staged.to_onnx()?,
        &coded,
        staged.predict(&coded)?,
        &[],
    )?;

    // A column with a mean of 1000, a constant one, a flag, and later some outliers.
    let mut table = x.clone();
    let labels = x
        .slice(s![.., ..2])
        .mapv(|value| F::of((value > F::zero()).into()));
    table
        .column_mut(0)
        .mapv_inplace(|value| value + F::of(1000.0));
    table.column_mut(2).fill(F::of(0.1));
    table.column_mut(3).assign(&labels.column(0));
    let mut later = table.clone();
    later
        .slice_mut(s![..4, 1])
        .assign(&mlp::ndarray::arr1(&[9.0, -30.0, 1e6, -1e30].map(F::of)));
    later[(5, 2)] = F::of(7.0);
    let classifier = Classifier::fit(&table, &mlp::metrics::classes(&x)?)?;
    write(
        "classifier",
        classifier.to_onnx()?,
        &later,
        classifier.probabilities(&later)?,
        &[],
    )?;
    let several = Classifier::fit(&table, &labels)?;
    write(
        "multi-label",
        several.to_onnx()?,
        &later,
        several.probabilities(&later)?,
        &[],
    )?;
    // Members of each recipe, and a column of 25 categories.
    let mut coded = x.clone();
    coded
        .column_mut(1)
        .mapv_inplace(|value| (value * F::of(8.0)).abs().round());
    let mixed = Regressor::builder()
        .categories(1, 25)
        .members(15)
        .epochs(20)
        .fit(&coded, x.column(0))?;
    write(
        "recipes",
        mixed.to_onnx()?,
        &coded,
        mixed.predict(&coded)?,
        &[],
    )?;
    let regressor = Regressor::fit(&table, table.slice(s![.., ..3]))?;
    write(
        "regressor",
        regressor.to_onnx()?,
        &later,
        regressor.predict(&later)?,
        &[],
    )
}

/// `check_tuning` in `in_pytorch.py` has the same model.
fn tune(file: &str, inputs: &[[f64; 4]]) -> Result {
    let stem = Network::<f64>::builder(4)
        .layer(6, Linear)
        .batch_norm(1e-5)
        .activation(Relu);
    let model = stem
        .layer(5, Tanh)
        .layer_norm()
        .batch_norm(1e-5)
        .layer(2, Linear);
    let state_dict = StateDict::of(&model);
    let mut network = state_dict.load::<f64>(file)?;
    let targets = Array2::ones((inputs.len(), 2));
    Trainer::new(Loss::MeanSquaredError, Sgd::new(0.01))
        .epochs(3)
        .fit(&mut network, inputs, &targets)?;
    state_dict.save(&network, file, file)?;
    println!("{}", json!(rows(&network.predict(inputs)?)));
    Ok(())
}

fn run() -> Result {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["export", folder] => export::<f32>(folder.as_ref()).and(export::<f64>(folder.as_ref())),
        ["tune", file, inputs] => tune(file, &serde_json::from_str::<Vec<_>>(inputs)?),
        ["import", file, activations, inputs] => {
            let network = StateDict::new(&serde_json::from_str::<Vec<Activation>>(activations)?)
                .load::<f64>(file)?;
            let inputs: Vec<[f64; 4]> = serde_json::from_str(inputs)?;
            println!("{}", json!(rows(&network.predict(&inputs[..])?)));
            Ok(())
        }
        _ => Err(
            "arguments: export FOLDER, import FILE ACTIVATIONS INPUTS, or tune FILE INPUTS".into(),
        ),
    }
}

fn main() {
    if let Err(error) = run() {
        eprintln!("{error}");
        std::process::exit(1);
    }
}
