//! One neuron learns AND and OR. XOR needs a hidden layer.

use mlp::{Activation, Loss, Network, Trainer, metrics, optim::Adam};
use mlp_data::Gate;

fn main() -> anyhow::Result<()> {
    println!("gate  network       00    01    10    11    right");
    for (name, hidden) in [("one neuron", &[][..]), ("2-4-1", &[4])] {
        for gate in [Gate::And, Gate::Or, Gate::Xor] {
            let table = gate.table::<f32>();
            let mut net = Network::builder(2)
                .layers(hidden, Activation::Tanh)
                .layer(1, Activation::Sigmoid)
                .seed(7)
                .build()?;
            Trainer::new(Loss::BinaryCrossEntropy, Adam::new(0.05))
                .epochs(500)
                .fit(&mut net, &table.inputs, &table.targets)?;

            let outputs = net.predict(&table.inputs)?;
            let right = 4.0 * metrics::accuracy(&outputs, &table.targets)?;
            let outputs: String = outputs
                .iter()
                .map(|output| format!("{output:>6.2}"))
                .collect();
            println!(
                "{:<6}{name:<10}{outputs}    {right} of 4",
                format!("{gate:?}").to_uppercase()
            );
        }
    }
    println!("One neuron draws one line, and no line parts XOR's classes.");
    Ok(())
}
