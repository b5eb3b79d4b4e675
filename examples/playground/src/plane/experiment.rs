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
    /// Why training cannot go on.
    pub failure: Option<String>,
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
            failure: None,
        };
        added
            .iter()
            .for_each(|&(point, class)| experiment.add_point(point, class));
        experiment.measure();
        experiment
    }

    pub fn set_learning(&mut self, learning: Learning) {
        self.trainer = trainer(learning);
        self.failure = None;
    }

    pub fn add_point(&mut self, point: [f32; 2], class: usize) {
        self.train
            .inputs
            .push_row(ArrayView1::from(&point))
            .expect("it has two columns");
        self.train.targets.push(class);
    }

    /// Returns whether it can go on.
    pub fn train(&mut self, steps: usize) -> bool {
        match self
            .trainer
            .run(Samples::new(&self.train.inputs, &self.train.targets))
            .steps(steps)
            .fit(&mut self.network)
        {
            Ok(_) => self.steps += steps as u64,
            Err(error) => self.failure = Some(error.to_string()),
        }
        self.failure.is_none()
    }

    pub fn measure(&mut self) {
        let score = |set: &Dataset<f32>| -> mlp::Result<_> {
            let accuracy =
                mlp::metrics::accuracy(&self.network.predict(&set.inputs)?, &set.targets)?;
            Ok((
                self.network
                    .loss(LOSS, Samples::new(&set.inputs, &set.targets))?,
                accuracy,
            ))
        };
        match (score(&self.train), score(&self.test)) {
            (Ok(train), Ok(test)) => {
                self.scores = Scores {
                    step: self.steps,
                    loss: [train.0, test.0],
                    accuracy: [train.1, test.1],
                }
            }
            (Err(error), _) | (_, Err(error)) => {
                return self.failure = Some(format!("training diverged: {error}"));
            }
        }
        // Points come no closer than the thinned ones, so the start of a long curve keeps its
        // shape.
        if self
            .curve
            .last()
            .is_none_or(|last| self.steps > last.step + self.steps / CURVE_POINTS as u64)
        {
            self.curve.push(self.scores);
        }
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
