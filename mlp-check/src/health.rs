//! Why a network may not be learning.

use crate::report::{Report, assert_ran_and_passed, largest, outcome};
use mlp::AsMatrix;
use mlp::ndarray::{ArrayView1, ArrayView2};
use mlp::{
    Activation, Backprop, Float, Layer, LossFunction, Network, Operation, Result, Stage, Targets,
    optim::norm,
};
use std::fmt;

/// A layer's gradient this much smaller than the largest has vanished.
const VANISHED: f64 = 1e-6;
/// On scaled inputs, a unit's sums have a mean near 0 and a deviation near 1. A mean of this many
/// deviations is far.
const FAR_OFFSET: f64 = 10.0;
/// And so is this deviation.
const WIDE_DEVIATION: f64 = 100.0;

/// What Selu gives far below 0.
const SELU_FLOOR: f64 = -1.758_099_340_847_376_6;

/// One layer on the data.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LayerHealth {
    /// Its activation.
    pub activation: Activation,
    /// Its width.
    pub units: usize,
    /// Units of a ReLU or its kin that are flat on every row.
    pub dead: usize,
    /// Units of a sigmoid, tanh or softmax within 1% of an end of their range, on 95% of the rows.
    pub saturated: usize,
    /// Units of a first, hidden layer that the inputs' offset or scale drives far from where the
    /// activation bends.
    pub unscaled: usize,
    /// The Euclidean norm of its weights.
    pub weight_norm: f64,
    /// That of their gradient.
    pub gradient_norm: f64,
}

/// The result of [`health`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HealthReport {
    /// From the inputs to the outputs.
    pub layers: Vec<LayerHealth>,
    /// The mean loss.
    pub loss: f64,
}

impl HealthReport {
    /// What is wrong, each with what to try. A saturated last layer is only a sure one, and does
    /// not count.
    pub fn problems(&self) -> Vec<String> {
        let strongest = largest(self.layers.iter().map(|layer| layer.gradient_norm));
        let mut problems = vec![];
        for (index, layer) in self.layers.iter().enumerate() {
            let problem = if 2 * layer.saturated > layer.units && index + 1 < self.layers.len() {
                "most units are saturated; scale the inputs, or lower the learning rate"
            } else if 2 * layer.unscaled > layer.units {
                "the inputs lie far from 0; centre and scale them"
            } else if 2 * layer.dead > layer.units {
                "most units are dead; lower the learning rate, or use LeakyRelu"
            } else if layer.gradient_norm <= VANISHED * strongest && self.loss != 0.0 {
                "almost no gradient arrives; look for zero weights or flat units around it, or use fewer layers"
            } else {
                continue;
            };
            problems.push(format!("layer {index}: {problem}"));
        }
        problems
    }
}

impl Report for HealthReport {
    fn passed(&self) -> bool {
        self.problems().is_empty()
    }
}

impl fmt::Display for HealthReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "health: {}. The loss is {:.5}.",
            outcome(self),
            self.loss
        )?;
        write!(
            out,
            "\nlayer  activation       units   dead  saturated  |weights|  |gradient|"
        )?;
        for (index, layer) in self.layers.iter().enumerate() {
            let LayerHealth {
                activation,
                units,
                dead,
                saturated,
                weight_norm,
                gradient_norm,
                ..
            } = layer;
            write!(
                out,
                "\n{index:>5}  {:<15} {units:>6} {dead:>6} {saturated:>10}",
                format!("{activation:?}")
            )?;
            write!(out, " {weight_norm:>10.2e} {gradient_norm:>11.2e}")?;
        }
        self.problems()
            .iter()
            .try_for_each(|problem| write!(out, "\n{problem}"))
    }
}

/// Looks at each layer's units and gradient on these rows. A few hundred are enough.
///
/// # Errors
/// The data do not fit the network or the loss.
pub fn health<'a, F: Float>(
    network: &Network<F>,
    loss: impl LossFunction<F>,
    inputs: impl AsMatrix<'a, F>,
    targets: impl Into<Targets<'a, F>>,
) -> Result<HealthReport> {
    let inputs = inputs.into();
    let mut backprop = Backprop::new(network);
    let mut layers = vec![];
    let loss = backprop
        .loss_and_gradient(network, loss, inputs, targets)?
        .widen();
    backprop.forward(network, inputs)?;
    for (index, (layer, range)) in network.layers().zip(network.weight_ranges()).enumerate() {
        let stage = activating_stage(network, index);
        let activation = network.stages()[stage].activation;
        let values = backprop.stage_outputs(stage)?.mapv(F::widen);
        let count = |holds: fn(Activation, ArrayView1<'_, f64>) -> bool| {
            values
                .columns()
                .into_iter()
                .filter(|unit| holds(activation, *unit))
                .count()
        };
        layers.push(LayerHealth {
            activation,
            units: values.ncols(),
            dead: count(is_dead),
            saturated: count(is_saturated),
            unscaled: if index == 0 && network.depth() > 1 {
                // What the first layer takes may have been embedded or normalised.
                let before = network.stages().iter().take_while(|stage| !is_dense(stage));
                match before.count() {
                    0 => count_unscaled(&layer, inputs),
                    stages => count_unscaled(&layer, backprop.stage_outputs(stages - 1)?.view()),
                }
            } else {
                0
            },
            weight_norm: norm(&network.parameters()[range.clone()]),
            gradient_norm: norm(&backprop.gradient()[range]),
        });
    }
    Ok(HealthReport { layers, loss })
}

fn is_dense(stage: &Stage) -> bool {
    matches!(stage.operation, Operation::Dense { .. })
}

/// The stage with a layer's neurons, or the first after it that has an activation if that has none,
/// as in `relu(x + f(x))`.
fn activating_stage<F: Float>(network: &Network<F>, layer: usize) -> usize {
    let stages = network.stages();
    let neurons = stages
        .iter()
        .position(|stage| stage.layer == layer && stage.has_neurons);
    let neurons = neurons.expect("each layer has neurons");
    let mut rest_of_layer = stages[neurons..]
        .iter()
        .take_while(|stage| stage.layer == layer);
    neurons
        + rest_of_layer
            .position(|stage| stage.activation != Activation::Linear)
            .unwrap_or(0)
}

/// A ReLU on such inputs is not flat, but it is always on or always off, and so cannot bend within
/// the data.
fn count_unscaled<F: Float>(layer: &Layer<'_, F>, inputs: ArrayView2<'_, F>) -> usize {
    let products = inputs.mapv(F::widen).dot(&layer.weights.mapv(F::widen).t());
    let is_unscaled = |(products, bias): &(ArrayView1<'_, f64>, &F)| {
        let mean = products.mean().unwrap_or(0.0);
        let deviation = products.std(0.0);
        // A bias may make up for an offset, but a large bias alone is no fault of the inputs.
        let offset = mean.abs().min((mean + bias.widen()).abs());
        offset > FAR_OFFSET * deviation.max(1.0) || deviation > WIDE_DEVIATION
    };
    products
        .columns()
        .into_iter()
        .zip(layer.biases)
        .filter(is_unscaled)
        .count()
}

fn is_dead(activation: Activation, values: ArrayView1<'_, f64>) -> bool {
    values.iter().all(|&value| match activation {
        Activation::Relu | Activation::LeakyRelu(0.0) => value == 0.0,
        Activation::Gelu | Activation::Silu | Activation::Softplus | Activation::Mish => {
            value.abs() < 1e-6
        }
        Activation::Selu => (value - SELU_FLOOR).abs() < 1e-6,
        Activation::Elu(alpha) => (value + alpha).abs() < 1e-6,
        _ => false,
    })
}

fn is_saturated(activation: Activation, values: ArrayView1<'_, f64>) -> bool {
    let at_an_end = values.iter().filter(|&&value| match activation {
        Activation::Sigmoid | Activation::Softmax => (value - 0.5).abs() > 0.49,
        Activation::Tanh => value.abs() > 0.98,
        _ => false,
    });
    20 * at_an_end.count() >= 19 * values.len()
}

/// [`health`] in one line.
///
/// # Panics
/// The check fails or cannot run.
#[track_caller]
pub fn assert_healthy<'a, F: Float>(
    network: &Network<F>,
    loss: impl LossFunction<F>,
    inputs: impl AsMatrix<'a, F>,
    targets: impl Into<Targets<'a, F>>,
) {
    assert_ran_and_passed(health(network, loss, inputs, targets));
}
