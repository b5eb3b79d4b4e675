//! A workload of the peer comparison, set up through `mlp`'s public API.

use super::problem::{self, Problem, Real, Workload};
use mlp::ndarray::{Array2, ArrayView2};
use mlp::optim::{Adam, Optimizer, Sgd};
use mlp::{Activation, Float, Loss, Network, Samples, Trainer};

pub struct Case<F: Float> {
    pub problem: Problem<F>,
    pub network: Network<F>,
    pub loss: Loss,
    classes: Vec<usize>,
}

impl<F: Float + Real> Case<F> {
    pub fn new(spec: Workload) -> Self {
        let problem = Problem::<F>::new(spec);
        let spec = &problem.spec;
        let activation = |name| match name {
            problem::Activation::Linear => Activation::Linear,
            problem::Activation::Relu => Activation::Relu,
            problem::Activation::Sigmoid => Activation::Sigmoid,
            problem::Activation::Tanh => Activation::Tanh,
        };
        let (loss, last) = match spec.loss {
            problem::Loss::Bce => (Loss::BinaryCrossEntropy, Activation::Sigmoid),
            problem::Loss::Ce => (Loss::CrossEntropy, Activation::Softmax),
            problem::Loss::Mse => (Loss::MeanSquaredError, activation(spec.output)),
        };
        let [inputs, hidden @ .., outputs] = &spec.sizes[..] else {
            panic!("a workload needs two sizes")
        };
        let mut builder = Network::builder(*inputs);
        if spec.blocks == 0 {
            builder = builder.layers(hidden, activation(spec.activation));
        } else {
            builder = builder.layer(hidden[0], Activation::Linear);
            for widths in hidden[1..].chunks(2) {
                builder = builder.residual(|block| {
                    let block = block
                        .layer_norm()
                        .layer(widths[0], activation(spec.activation));
                    block.layer(widths[1], Activation::Linear)
                });
            }
            builder = builder.layer_norm();
        }
        let mut network = builder.layer(*outputs, last).build().unwrap();
        for (mut layer, weights) in network.layers_mut().zip(&problem.weights) {
            layer.weights.assign(&view(weights));
        }
        let classes = problem
            .classes
            .iter()
            .map(|&class| class as usize)
            .collect();
        Self {
            problem,
            network,
            loss,
            classes,
        }
    }

    pub fn inputs(&self) -> ArrayView2<'_, F> {
        view(&self.problem.x)
    }

    pub fn samples(&self) -> Samples<'_, F> {
        match self.loss {
            Loss::CrossEntropy => Samples::new(self.inputs(), &self.classes),
            _ => Samples::new(self.inputs(), view(&self.problem.y)),
        }
    }

    pub fn optimizer(&self) -> Box<dyn Optimizer<F>> {
        match self.problem.spec.optimizer {
            problem::Optimizer::Adam => Box::new(Adam::new(self.problem.spec.lr)),
            problem::Optimizer::Sgd => Box::new(Sgd::new(self.problem.spec.lr)),
        }
    }

    /// One epoch for each call of `fit`, so that each pays for the checks of all data.
    pub fn trainer(&self) -> Trainer<F> {
        Trainer::new(self.loss, self.optimizer())
            .batch_size(self.problem.spec.batch)
            .epochs(1)
    }

    /// Whether the peers' outputs are logits.
    pub fn gives_logits(&self) -> bool {
        self.problem.spec.output == problem::Activation::Linear
    }

    pub fn outputs(&self, network: &Network<F>, inputs: ArrayView2<'_, F>) -> Array2<F> {
        if self.gives_logits() {
            network.logits(inputs)
        } else {
            network.predict(inputs)
        }
        .unwrap()
    }

    /// The loss on all rows, by the harness's own arithmetic.
    pub fn loss_of(&self, network: &Network<F>) -> f64 {
        self.problem
            .loss(self.outputs(network, self.inputs()).as_slice().unwrap())
    }
}

fn view<F: Real>(matrix: &problem::Matrix<F>) -> ArrayView2<'_, F> {
    ArrayView2::from_shape((matrix.rows(), matrix.cols), &matrix.data).unwrap()
}
