//! The data, the network and its trainer, as the settings describe them.

use super::settings::{Learning, Method, Setup};
use mlp::ndarray::{Array2, ArrayView1};
use mlp::optim::{Adam, Momentum, Optimizer, Sgd};
use mlp::{Activation, Backprop, Loss, Network, Samples, Trainer};
use mlp_data::{Dataset, Generator};

pub const LOSS: Loss = Loss::BinaryCrossEntropy;
/// The plane that is shown reaches this far from the origin.
pub const EDGE: f32 = 1.3;
const TEST_POINTS: usize = 200;
/// A longer curve drops every other point.
const CURVE_POINTS: usize = 1000;

/// A loss above this, some 14 times a coin toss's, means that training has run away.
const RUNAWAY_LOSS: f64 = 10.0;

/// Of the train set and of the test set.
#[derive(Clone, Copy, Default)]
pub struct Scores {
    pub step: u64,
    pub loss: [f64; 2],
    pub accuracy: [f64; 2],
}

pub struct Experiment {
    pub train: Dataset<f32>,
    pub test: Dataset<f32>,
    pub network: Network<f32>,
    trainer: Trainer<f32>,
    pub steps: u64,
    pub scores: Scores,
    pub curve: Vec<Scores>,
    /// The step that was taken back because it diverged. Training then stays stopped.
    pub diverged_at: Option<u64>,
    /// The loss that counts as divergence. A visitor's points may raise the loss, and then this too.
    ceiling: f64,
    /// The points that were not added by hand.
    generated: usize,
}

impl Experiment {
    pub fn new(setup: &Setup, learning: Learning, added: &[([f32; 2], usize)]) -> Self {
        let generator = Generator::new(setup.pattern)
            .noise(setup.noise)
            .seed(setup.seed);
        let [train, test] = [
            generator.points(setup.count),
            generator.test_points(TEST_POINTS),
        ]
        .map(|set| set.expect("the sliders hold it in range"));
        let network = Network::builder(2)
            .layers(&setup.hidden, setup.activation)
            .layer(1, Activation::Sigmoid)
            .seed(setup.seed);
        let network = network.build().expect("the sliders hold it in range");
        let mut experiment = Self {
            train,
            test,
            network,
            trainer: trainer(learning),
            steps: 0,
            scores: Scores::default(),
            curve: vec![],
            diverged_at: None,
            ceiling: RUNAWAY_LOSS,
            generated: setup.count,
        };
        added
            .iter()
            .for_each(|&(point, class)| experiment.add_point(point, class));
        experiment.measure();
        experiment
    }

    pub fn set_learning(&mut self, learning: Learning) {
        self.trainer = trainer(learning);
    }

    pub fn add_point(&mut self, point: [f32; 2], class: usize) {
        self.train
            .inputs
            .push_row(ArrayView1::from(&point))
            .expect("it has two columns");
        self.train.targets.push(class);
        self.follow_the_points();
    }

    /// The network keeps what it has learned.
    pub fn remove_added_points(&mut self) {
        let rows = Vec::from_iter(0..self.generated);
        self.train = self.train.select(&rows).expect("those rows come first");
        self.follow_the_points();
    }

    fn follow_the_points(&mut self) {
        self.ceiling = RUNAWAY_LOSS.max(2.0 * self.loss(&self.train).unwrap_or(0.0));
    }

    fn loss(&self, set: &Dataset<f32>) -> mlp::Result<f64> {
        self.network
            .loss(LOSS, Samples::new(&set.inputs, &set.targets))
    }

    /// Returns whether it can go on. Each step is judged by itself, so the speed has no say in which
    /// one diverges.
    pub fn train(&mut self, steps: usize) -> bool {
        (0..steps).all(|_| self.diverged_at.is_none() && self.step())
    }

    fn step(&mut self) -> bool {
        let before = self.network.parameters().to_vec();
        let samples = Samples::new(&self.train.inputs, &self.train.targets);
        let stepped = self.trainer.run(samples).steps(1).fit(&mut self.network);
        let loss = stepped.and_then(|_| self.loss(&self.train));
        if loss.is_ok_and(|loss| loss <= self.ceiling) {
            self.steps += 1;
        } else {
            self.network.parameters_mut().copy_from_slice(&before);
            self.diverged_at = Some(self.steps + 1);
        }
        self.diverged_at.is_none()
    }

    /// Brings the scores and the curve up to date.
    pub fn measure(&mut self) {
        let sets = [&self.train, &self.test];
        let accuracy = |set: &Dataset<f32>| {
            mlp::metrics::accuracy(&self.network.predict(&set.inputs)?, &set.targets)
        };
        self.scores = Scores {
            step: self.steps,
            loss: sets.map(|set| self.loss(set).unwrap_or(f64::NAN)),
            accuracy: sets.map(|set| accuracy(set).unwrap_or(f64::NAN)),
        };
        // The last point is always the present. The one before it stays only if it is far enough
        // from its own neighbour, so that the start of a long curve keeps its shape. No step has two
        // points, since a line that turns back on itself is drawn as a wedge.
        let spacing = self.steps / CURVE_POINTS as u64;
        let replaces_the_last = match self.curve[..] {
            [.., last] if last.step == self.steps => true,
            [.., before, last] => last.step <= before.step + spacing,
            _ => false,
        };
        if replaces_the_last {
            self.curve.pop();
        }
        self.curve.push(self.scores);
        if self.curve.len() > 2 * CURVE_POINTS {
            self.curve = self.curve.iter().copied().step_by(2).collect();
        }
    }

    /// Each layer's values at these points; nothing if the network overflows there.
    pub fn activations(&self, points: &Array2<f32>) -> Vec<Array2<f32>> {
        let mut backprop = Backprop::new(&self.network);
        let _ = backprop.forward(&self.network, points);
        (0..self.network.layers().len())
            .flat_map(|layer| backprop.activations(layer))
            .collect()
    }
}

fn trainer(
    Learning {
        method,
        rate,
        batch_size,
        l2,
    }: Learning,
) -> Trainer<f32> {
    let optimizer: Box<dyn Optimizer<f32>> = match method {
        Method::Sgd => Box::new(Sgd::new(rate)),
        Method::Momentum => Box::new(Momentum::new(rate)),
        Method::Adam => Box::new(Adam::new(rate)),
    };
    Trainer::new(LOSS, optimizer).batch_size(batch_size).l2(l2)
}

/// The centres of `cells × cells` cells over the plane, row after row from the top.
pub fn grid(cells: usize) -> Array2<f32> {
    let at = |index: usize| EDGE * ((2 * index + 1) as f32 / cells as f32 - 1.0);
    Array2::from_shape_fn((cells * cells, 2), |(cell, axis)| {
        if axis == 0 {
            at(cell % cells)
        } else {
            -at(cell / cells)
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plane::settings::presets;

    #[test]
    fn the_curve_has_one_point_for_a_step_and_ends_at_the_present() {
        let preset = &presets()[0];
        let mut experiment = Experiment::new(&preset.setup, preset.learning, &[]);
        for round in 0..1500 {
            experiment.train(round % 3);
            experiment.measure();
            if round % 100 == 0 {
                experiment.add_point([0.0, 0.0], 0);
                experiment.measure();
            }
            let curve = &experiment.curve;
            assert!(curve.is_sorted_by(|earlier, later| earlier.step < later.step));
            assert_eq!(curve[curve.len() - 1].loss, experiment.scores.loss);
        }
    }
}
