//! `mlp` as a user runs it: the public API with all checks, from the main thread, with the system's
//! allocator.

#[path = "../../../support/case.rs"]
#[allow(dead_code)]
mod case;

use case::Case;
use common::{self as problem, Cell, Dtype, Peer, Real, Rng, Workload};
use mlp::ndarray::{Array2, Axis};
use mlp::{Float, Network, Predictor, Trainer};
use std::hint::black_box;

/// Training, and prediction in batches.
struct Batches<'a, F: Float> {
    case: &'a Case<F>,
    network: Network<F>,
    trainer: Trainer<F>,
}

impl<F: Float + Real> Peer<F> for Batches<'_, F> {
    type Input = Array2<F>;
    type Output = Array2<F>;

    fn step(&mut self, rows: &[usize]) {
        self.trainer
            .step(&mut self.network, self.case.samples().rows(rows))
            .unwrap();
    }

    /// The trainer does its own shuffling.
    fn epoch(&mut self, _: &mut [usize], _: &mut Rng, _: usize) {
        self.trainer
            .run(self.case.samples())
            .fit(&mut self.network)
            .unwrap();
    }

    fn input(&self, rows: &[usize]) -> Array2<F> {
        self.case.inputs().select(Axis(0), rows)
    }

    fn forward(&mut self, input: &Array2<F>) -> Array2<F> {
        self.case.outputs(&self.network, input.view())
    }

    fn predict(&mut self, rows: &[usize]) -> Vec<F> {
        self.forward(&self.input(rows)).into_iter().collect()
    }
}

/// One sample at a time.
struct Singles<'a, F: Float> {
    case: &'a Case<F>,
    predictor: Predictor<'a, F>,
}

impl<F: Float + Real> Singles<'_, F> {
    fn outputs(&mut self, input: &[F]) -> &[F] {
        if self.case.gives_logits() {
            self.predictor.logits(input)
        } else {
            self.predictor.predict(input)
        }
        .unwrap()
    }
}

impl<F: Float + Real> Peer<F> for Singles<'_, F> {
    type Input = Vec<F>;
    type Output = ();

    fn step(&mut self, _: &[usize]) {
        unreachable!("a predictor is not timed in training");
    }

    fn input(&self, rows: &[usize]) -> Vec<F> {
        self.case.problem.x.gather(rows)
    }

    fn forward(&mut self, input: &Vec<F>) {
        black_box(self.outputs(input));
    }

    fn predict(&mut self, rows: &[usize]) -> Vec<F> {
        rows.iter()
            .flat_map(|&row| self.outputs(self.case.problem.x.row(row)).to_vec())
            .collect()
    }
}

fn run<F: Float + Real>(cell: Cell, spec: Workload) {
    let case = &Case::<F>::new(spec);
    if cell.mode == "infer1" {
        cell.measure(
            &case.problem,
            Singles {
                case,
                predictor: case.network.predictor(),
            },
        );
    } else {
        cell.measure(
            &case.problem,
            Batches {
                case,
                network: case.network.clone(),
                trainer: case.trainer(),
            },
        );
    }
}

fn main() {
    let (cell, spec) = common::start("mlp", "0.1.0");
    match spec.dtype {
        Dtype::F32 => run::<f32>(cell, spec),
        Dtype::F64 => run::<f64>(cell, spec),
    }
}
