//! The 1995 engine with the textbook rule, on the one workload that it can train.

#[allow(dead_code)]
#[path = "../../../../support/case.rs"]
mod case;

use common::{self as problem, Peer, Problem};
use neural95::{Engine, Learning, OutputRule};

struct Online<'a>(&'a Problem<f32>, Engine, Vec<Vec<f32>>);

impl Peer<f32> for Online<'_> {
    type Input = ();
    type Output = ();

    fn step(&mut self, rows: &[usize]) {
        self.1
            .learn(&self.2[rows[0]], self.0.y.row(rows[0]))
            .unwrap();
    }

    fn input(&self, _: &[usize]) {}

    fn forward(&mut self, _: &()) {}

    fn predict(&mut self, rows: &[usize]) -> Vec<f32> {
        rows.iter()
            .flat_map(|&row| self.1.answer(&self.2[row]).unwrap().to_vec())
            .collect()
    }
}

fn main() {
    let (cell, spec) = common::start("neural95", "0.1.0");
    if (spec.name.as_str(), cell.mode.as_str()) != ("online", "train") {
        return cell.skip("neural95 trains one hidden layer, one sample at a time");
    }
    // The engine descends half the sum of squares, where the peers descend the mean.
    let rate = (spec.lr * 2.0 / spec.sizes[2] as f64) as f32;
    let mut case = case::Case::<f32>::new(spec);

    // Its inputs must lie from 0 to 1. The first layer is changed to match, so it starts from the
    // peers' loss.
    const REACH: f32 = 8.0;
    let inputs = case.problem.x.data.chunks(case.problem.x.cols);
    let inputs = inputs
        .map(|row| row.iter().map(|x| 0.5 + x / (2.0 * REACH)).collect())
        .collect();
    let mut first = case.network.layer_mut(0).unwrap();
    first
        .biases
        .assign(&(first.weights.sum_axis(mlp::ndarray::Axis(1)) * -REACH));
    first.weights *= 2.0 * REACH;

    let layers = [0, 1].map(|layer| case.network.layer(layer).unwrap());
    let learning = Learning {
        rate,
        rule: OutputRule::Textbook,
        ..Learning::default()
    };
    cell.measure(
        &case.problem,
        Online(
            &case.problem,
            Engine::from_layers(layers, learning).unwrap(),
            inputs,
        ),
    );
}
