//! Runs the four checks of `mlp-check` on a trained network, and writes `model_check.svg`.

use mlp::{Activation, Loss, Network, Trainer, optim::Adam};
use mlp_check::{GradientCheck, Report};
use mlp_data::{Generator, Pattern};
use mlp_examples::plot;

fn main() -> anyhow::Result<()> {
    let data = Generator::new(Pattern::Moons)
        .noise(0.1)
        .points::<f32>(40)?;
    let x = &data.inputs;
    let classes = &data.targets;
    let loss = Loss::BinaryCrossEntropy;
    let mut net = Network::builder(2)
        .layer(12, Activation::Relu)
        .layer(8, Activation::Tanh)
        .layer(1, Activation::Sigmoid)
        .build()?;
    Trainer::new(loss, Adam::new(0.01))
        .epochs(10)
        .fit(&mut net, x, classes)?;
    println!("{}\n", mlp_check::health(&net, loss, x, classes)?);

    let gradients = GradientCheck::new()
        .l2(0.01)
        .network(&net, loss, x, classes)?;
    let reports: [&dyn Report; 4] = [
        &gradients,
        &mlp_check::symmetry(&net, x)?,
        &mlp_check::ln2_invariant(&net, x)?,
        &mlp_check::xor::<f32>()?,
    ];
    reports.iter().for_each(|report| println!("{report}\n"));

    let pairs: Vec<_> = gradients
        .entries
        .iter()
        .map(|entry| (entry.numerical, entry.analytic))
        .collect();
    plot::picture("model_check.svg".as_ref(), |[panel]| {
        plot::scatter(
            panel,
            "Each derivative",
            ["finite differences", "backpropagation"],
            &pairs,
        )
    })?;
    println!("wrote model_check.svg");

    let passed = reports.iter().filter(|report| report.passed()).count();
    println!("{passed} of 4 checks passed");
    std::process::exit(i32::from(passed < 4))
}
