//! Looks for cliffs: `cargo bench --bench sweep`, or with `-- shapes`, `-- options` or `-- rows`
//! for one table.
#![allow(missing_docs)]

mod support;

use mlp::ndarray::{Array2, ArrayView2, s};
use mlp::optim::{Adam, AdamW, Clip, Optimizer};
use mlp::{Activation, Backprop, Float, Loss, Network, Samples, Trainer};
use std::hint::black_box;
use support::operations;
use support::timing::{median_seconds, peak};

const WIDTHS: [usize; 13] = [1, 2, 5, 8, 16, 17, 32, 50, 100, 128, 300, 512, 1024];
const BATCHES: [usize; 12] = [1, 2, 4, 7, 12, 16, 20, 33, 64, 200, 1000, 4096];
const BUDGET: f64 = 0.03;

fn values<F: Float>(rows: usize, columns: usize) -> Array2<F> {
    Array2::from_shape_fn((rows, columns), |(row, column)| {
        F::of(((row * 31 + column * 17) % 101) as f64 / 50.0 - 1.0)
    })
}

fn network<F: Float>(sizes: [usize; 4], hidden: Activation, last: Activation) -> Network<F> {
    Network::builder(sizes[0])
        .layers(&sizes[1..3], hidden)
        .layer(sizes[3], last)
        .build()
        .unwrap()
}

fn fit_seconds<F: Float>(
    mut network: Network<F>,
    trainer: Trainer<F>,
    samples: Samples<'_, F>,
) -> f64 {
    let mut trainer = trainer.epochs(1);
    median_seconds(BUDGET, || {
        drop(trainer.run(samples).fit(&mut network).unwrap())
    })
}

fn shapes<F: Float>(training: bool) {
    let peak = peak::<F>();
    let what = if training { "fit with Adam" } else { "predict" };
    println!(
        "\n{what}, w-w-w-w, ReLU, {}: ns a sample (share of peak)\n",
        std::any::type_name::<F>()
    );
    println!(
        "width \\ batch{}",
        BATCHES.map(|batch| format!("{batch:>13}")).concat()
    );
    for width in WIDTHS {
        let network = network::<F>([width; 4], Activation::Relu, Activation::Linear);
        let cells = BATCHES.map(|batch| {
            let rows = batch * (20_000_000 / (width * width + 300) / (batch + 16)).clamp(2, 2048);
            let x = values::<F>(rows, width);
            let seconds = if training {
                let trainer =
                    Trainer::new(Loss::MeanSquaredError, Adam::new(1e-5)).batch_size(batch);
                fit_seconds(network.clone(), trainer, Samples::new(&x, &x))
            } else {
                let batches = || x.axis_chunks_iter(mlp::ndarray::Axis(0), batch);
                median_seconds(BUDGET, || {
                    batches().for_each(|x| drop(black_box(network.predict(x).unwrap())))
                })
            } / rows as f64;
            format!(
                "{:>8.0} ({:>2.0})",
                1e9 * seconds,
                100.0 * operations(&network, training) / peak / seconds
            )
        });
        println!("{width:>13}{}", cells.concat());
    }
}

fn options() {
    use Activation::*;
    const ROWS: usize = 4000;
    let x = values::<f32>(ROWS, 50);
    let classes = (0..ROWS).map(|row| row % 5).collect::<Vec<_>>();
    let plain = Samples::new(&x, &classes);
    let net = |hidden| network::<f32>([50, 100, 100, 5], hidden, Softmax);
    let trainer = || Trainer::new(Loss::CrossEntropy, Adam::new(1e-4)).batch_size(200);
    let base = fit_seconds(net(Relu), trainer(), plain);
    println!(
        "\nfit, 50-100-100-5, batch 200: time against ReLU with class indices ({:.0} ns a sample)\n",
        1e9 * base / ROWS as f64
    );
    let report = |name: &str, seconds: f64| println!("{name:<28}{:>6.2}", seconds / base);
    for hidden in [
        Linear,
        LeakyRelu(0.1),
        Sigmoid,
        Tanh,
        Softmax,
        Gelu,
        Silu,
        Softplus,
        Elu(1.0),
        Sin,
    ] {
        report(
            &format!("{hidden:?}"),
            fit_seconds(net(hidden), trainer(), plain),
        );
    }
    let weights = vec![0.5; ROWS];
    let wider = values::<f32>(ROWS, 100);
    let by_column = values::<f32>(50, ROWS);
    let one_hot = Array2::from_shape_fn((ROWS, 5), |(row, class)| f32::from(classes[row] == class));
    let strided = |x: ArrayView2<'_, f32>| {
        fit_seconds(net(Relu), trainer(), Samples::new(x.view(), &classes))
    };
    report(
        "dropout",
        fit_seconds(net(Relu), trainer().dropout(0.2), plain),
    );
    report(
        "L2 and clipping",
        fit_seconds(net(Relu), trainer().l2(1e-4).clip(Clip::Norm(1.0)), plain),
    );
    report(
        "AdamW",
        fit_seconds(
            net(Relu),
            Trainer::new(Loss::CrossEntropy, AdamW::new(1e-4)).batch_size(200),
            plain,
        ),
    );
    report(
        "both kinds of weights",
        fit_seconds(
            net(Relu),
            trainer().class_weights(&[2.0; 5]),
            plain.weights(&weights),
        ),
    );
    report(
        "one-hot targets",
        fit_seconds(net(Relu), trainer(), Samples::new(&x, &one_hot)),
    );
    report("a slice of the columns", strided(wider.slice(s![.., ..50])));
    report("every other column", strided(wider.slice(s![.., ..;2])));
    report("transposed", strided(by_column.t()));

    let mut network = net(Relu);
    let mut adam = Adam::new(1e-4);
    let mut backprop = Backprop::new(&network);
    let slopes = values::<f32>(200, 5);
    let own_loop = median_seconds(BUDGET, || {
        for x in x.axis_chunks_iter(mlp::ndarray::Axis(0), 200) {
            backprop.forward(&network, x).unwrap();
            backprop.backward(&network, &slopes).unwrap();
            adam.step(network.parameters_mut(), backprop.gradient())
                .unwrap();
        }
    });
    report("forward, backward and step", own_loop);
}

fn rows() {
    println!(
        "\n32-64-64-1: ns a sample as the rows grow\n\n{:>9}{:>11}{:>12}{:>9}",
        "rows", "batch 256", "full batch", "predict"
    );
    for rows in [1000, 10_000, 100_000, 1_000_000] {
        let x = values::<f32>(rows, 32);
        let y = values::<f32>(rows, 1);
        let net = network([32, 64, 64, 1], Activation::Relu, Activation::Linear);
        let trainer =
            |batch| Trainer::new(Loss::MeanSquaredError, Adam::new(1e-4)).batch_size(batch);
        let [mini, full] =
            [256, rows].map(|batch| fit_seconds(net.clone(), trainer(batch), Samples::new(&x, &y)));
        let predict = median_seconds(BUDGET, || drop(black_box(net.predict(&x).unwrap())));
        let [mini, full, predict] =
            [mini, full, predict].map(|seconds| 1e9 * seconds / rows as f64);
        println!("{rows:>9}{mini:>11.0}{full:>12.0}{predict:>9.0}");
    }
}

fn main() {
    println!("{}", support::set_up());
    let chosen = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with('-'));
    let wanted = |table: &str| {
        chosen
            .as_ref()
            .is_none_or(|chosen| table.starts_with(chosen.as_str()))
    };
    let tables: [(&str, fn()); 5] = [
        ("shapes-fit", || shapes::<f32>(true)),
        ("shapes-predict", || shapes::<f32>(false)),
        ("shapes-f64", || shapes::<f64>(true)),
        ("options", options),
        ("rows", rows),
    ];
    tables
        .into_iter()
        .filter(|(name, _)| wanted(name))
        .for_each(|(_, table)| table());
}
