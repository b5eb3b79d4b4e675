//! The network in plain loops, in `f64`: what the vector kernels must compute.

use mlp::{Activation, LayerNorm, Loss, LossFunction, Network, Operation};
use std::f64::consts::TAU;

/// The activations' values, as exported source has them.
mod scalar {
    use libm::Libm;
    use mlp::Activation;
    use std::f64::consts;

    type Real = f64;

    include!("../../src/formats/source/parts/activations.rs");

    pub fn value_and_slope(activation: Activation, z: f64) -> (f64, f64) {
        let by_sign = |otherwise: f64| if z > 0.0 { 1.0 } else { otherwise };
        let logistic = sigmoid(z);
        match activation {
            Activation::Linear => (z, 1.0),
            Activation::Relu => (relu(z), by_sign(0.0)),
            Activation::LeakyRelu(leak) => (leaky_relu(z, leak), by_sign(leak)),
            Activation::Elu(alpha) => (elu(z, alpha), by_sign(alpha * z.exp())),
            Activation::Sigmoid => (logistic, logistic * (1.0 - logistic)),
            Activation::Tanh => (tanh(z), 1.0 - tanh(z).powi(2)),
            Activation::Gelu => {
                let normal = (1.0 + libm::erf(z / consts::SQRT_2)) / 2.0;
                (
                    gelu(z),
                    normal + z * (-z * z / 2.0).exp() / consts::TAU.sqrt(),
                )
            }
            Activation::Silu => (silu(z), logistic * (1.0 + z * (1.0 - logistic))),
            Activation::Softplus => (softplus(z), logistic),
            Activation::Sin => (sin(z), z.cos()),
            Activation::Mish => {
                let gate = tanh(softplus(z));
                (mish(z), gate + z * logistic * (1.0 - gate * gate))
            }
            Activation::Selu if z > 0.0 => (selu(z), selu(1.0)),
            Activation::Selu => (selu(z), selu(z) - selu(f64::NEG_INFINITY)),
            other => unreachable!("{other} is no function of one value"),
        }
    }
}

/// Multiplies a gradient by a Jacobian.
type Backward = Box<dyn Fn(&[f64]) -> Vec<f64>>;

/// Replaces `z` by its activation.
fn activate(activation: Activation, z: &mut [f64]) -> Backward {
    if activation == Activation::Softmax {
        let normaliser = log_sum_exp(z);
        z.iter_mut().for_each(|z| *z = (*z - normaliser).exp());
        let y = z.to_vec();
        return Box::new(move |g| {
            let mean = dot(g, &y);
            y.iter().zip(g).map(|(y, g)| y * (g - mean)).collect()
        });
    }
    let mut slopes = vec![];
    for value in z {
        let slope;
        (*value, slope) = scalar::value_and_slope(activation, *value);
        slopes.push(slope);
    }
    Box::new(move |g| slopes.iter().zip(g).map(|(slope, g)| slope * g).collect())
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn log_sum_exp(z: &[f64]) -> f64 {
    z.iter().map(|z| z.exp()).sum::<f64>().ln()
}

/// One output's share of the loss, and its derivative: for the logit under a cross-entropy, else
/// for the output.
fn term(loss: Loss, y: f64, t: f64, outputs: f64) -> (f64, f64) {
    let t = match loss {
        Loss::SmoothedCrossEntropy(share) => (1.0 - share) * t + share / outputs,
        Loss::SmoothedBinaryCrossEntropy(share) => (1.0 - share) * t + share / 2.0,
        _ => t,
    };
    let r = y - t;
    let (value, slope) = match loss {
        Loss::CrossEntropy | Loss::SmoothedCrossEntropy(_) => return (-t * y.ln(), r),
        Loss::BinaryCrossEntropy | Loss::SmoothedBinaryCrossEntropy(_) => {
            (-t * y.ln() - (1.0 - t) * (1.0 - y).ln(), r)
        }
        Loss::MeanSquaredError => (r * r, 2.0 * r),
        Loss::Huber(delta) if r.abs() <= delta => (r * r / 2.0, r),
        Loss::Huber(delta) => (delta * (r.abs() - delta / 2.0), delta * r.signum()),
        Loss::Poisson => (y.exp() - t * y, y.exp() - t),
        _ if r == 0.0 => (0.0, 0.0),
        Loss::Quantile(share) if r > 0.0 => ((1.0 - share) * r, 1.0 - share),
        Loss::Quantile(share) => (-share * r, -share),
        _ => (r.abs(), r.signum()),
    };
    (value / outputs, slope / outputs)
}

/// Each output's [`term`].
fn terms(loss: Loss, outputs: &[f64], targets: &[f64]) -> Vec<(f64, f64)> {
    let count = outputs.len() as f64;
    if loss != Loss::Gaussian {
        let pairs = outputs.iter().zip(targets);
        return pairs.map(|(&y, &t)| term(loss, y, t, count)).collect();
    }
    let mut terms = vec![(0.0, 0.0); outputs.len()];
    for (index, t) in targets.iter().enumerate() {
        let r = outputs[index] - t;
        let log_variance = outputs[targets.len() + index];
        let variance = log_variance.exp();
        terms[index] = (r * r / variance / count, 2.0 * r / variance / count);
        terms[targets.len() + index] = (log_variance / count, (1.0 - r * r / variance) / count);
    }
    terms
}

#[derive(Default)]
pub struct Expected {
    pub outputs: Vec<f64>,
    pub sample_losses: Vec<f64>,
    pub gradient: Vec<f64>,
    pub input_gradient: Vec<f64>,
}

/// An operation's outputs, and its way back: from their deltas to those of its inputs, adding to
/// the gradient of its own parameters.
type Applied<'a> = (Vec<f64>, Box<dyn Fn(&[f64], &mut [f64]) -> Vec<f64> + 'a>);

/// `parameters` starts with the weights `[outputs][inputs]`, and then the biases.
fn dense(parameters: &[f64], outputs: usize, x: Vec<f64>) -> Applied<'_> {
    let (weights, biases) = parameters.split_at(outputs * x.len());
    let rows = weights.chunks(x.len()).zip(biases);
    let z = rows.map(|(row, bias)| dot(row, &x) + bias).collect();
    let backward = move |deltas: &[f64], gradient: &mut [f64]| {
        let mut input_deltas = vec![0.0; x.len()];
        for (row, delta) in deltas.iter().enumerate() {
            gradient[weights.len() + row] += delta;
            for column in 0..x.len() {
                gradient[row * x.len() + column] += delta * x[column];
                input_deltas[column] += delta * weights[row * x.len() + column];
            }
        }
        input_deltas
    };
    (z, Box::new(backward))
}

/// `parameters` starts with the scales and then the shifts, as far as the norm has them.
fn layer_norm(parameters: &[f64], norm: LayerNorm, x: Vec<f64>) -> Applied<'_> {
    let width = x.len();
    let count = width as f64;
    let first_shift = if norm.scale { width } else { 0 };
    let scale = move |i: usize| if norm.scale { parameters[i] } else { 1.0 };
    let shift = move |i: usize| {
        if norm.shift {
            parameters[first_shift + i]
        } else {
            0.0
        }
    };
    let mean = x.iter().sum::<f64>() / count;
    let variance = x.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / count;
    let deviation = (variance + norm.epsilon).sqrt();
    let normalised: Vec<f64> = x.iter().map(|x| (x - mean) / deviation).collect();
    let y = (0..width)
        .map(|i| scale(i) * normalised[i] + shift(i))
        .collect();
    let backward = move |deltas: &[f64], gradient: &mut [f64]| {
        let mut input_deltas = vec![0.0; width];
        for i in 0..width {
            if norm.scale {
                gradient[i] += deltas[i] * normalised[i];
            }
            if norm.shift {
                gradient[first_shift + i] += deltas[i];
            }
            for j in 0..width {
                let jacobian = f64::from(i == j) - (1.0 + normalised[i] * normalised[j]) / count;
                input_deltas[j] += deltas[i] * scale(i) * jacobian / deviation;
            }
        }
        input_deltas
    };
    (y, Box::new(backward))
}

fn embed(network: &Network<f64>, x: Vec<f64>) -> Applied<'_> {
    /// One output, and its derivative for its column and for each of its parameters.
    struct Output {
        value: f64,
        column: usize,
        input_slope: f64,
        parameter_slopes: Vec<(usize, f64)>,
    }
    let parameters = network.parameters();
    let mut outputs = vec![];
    for (column, &x) in x.iter().enumerate() {
        let mut push = |value, input_slope, parameter_slopes| {
            outputs.push(Output {
                value,
                column,
                input_slope,
                parameter_slopes,
            })
        };
        let mut tensors = network.tensors().iter();
        let Some(tensor) = tensors.find(|tensor| tensor.input == Some(column)) else {
            push(x, 1.0, vec![]);
            continue;
        };
        if let (mlp::Role::Wave, Some(count)) = (tensor.role, tensor.columns) {
            for mixture in 0..4 {
                let mut value = 0.0;
                let mut input_slope = 0.0;
                let mut slopes = vec![];
                for first in tensor.range.clone().take(count) {
                    let [frequency, phase, share] =
                        [0, 1, 2 + mixture].map(|row| first + row * count);
                    let turns = parameters[frequency] * x + parameters[phase];
                    let r = turns - turns.round();
                    let wave = 2.0 * (1.0 - 4.0 * r * r).powi(2) - 1.0;
                    let slope = parameters[share] * -32.0 * r * (1.0 - 4.0 * r * r);
                    value += parameters[share] * wave;
                    input_slope += slope * parameters[frequency];
                    slopes.extend([(frequency, slope * x), (phase, slope), (share, wave)]);
                }
                push(value, input_slope, slopes);
            }
            continue;
        }
        if let Some(width) = tensor.columns {
            for index in tensor.range.clone().skip(x as usize * width).take(width) {
                push(parameters[index], 0.0, vec![(index, 1.0)]);
            }
            continue;
        }
        for is_sine in [false, true] {
            for index in tensor.range.clone() {
                let (sin, cos) = (TAU * parameters[index] * x).sin_cos();
                let (value, slope) = if is_sine { (sin, cos) } else { (cos, -sin) };
                push(
                    value,
                    slope * TAU * parameters[index],
                    vec![(index, slope * TAU * x)],
                );
            }
        }
    }
    let values = outputs.iter().map(|output| output.value).collect();
    let backward = move |deltas: &[f64], gradient: &mut [f64]| {
        let mut input_deltas = vec![0.0; x.len()];
        for (output, delta) in outputs.iter().zip(deltas) {
            input_deltas[output.column] += delta * output.input_slope;
            for &(index, slope) in &output.parameter_slopes {
                gradient[index] += delta * slope;
            }
        }
        input_deltas
    };
    (values, Box::new(backward))
}

fn sum(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

/// The results for the mean loss of these rows.
pub fn expected(network: &Network<f64>, loss: Loss, inputs: &[f64], targets: &[f64]) -> Expected {
    let mut all = Expected {
        gradient: vec![0.0; network.parameters().len()],
        ..Expected::default()
    };
    let rows = inputs.len() / network.inputs();
    let stages = network.stages();
    let start_of = |stage: usize| {
        let earlier = network
            .tensors()
            .iter()
            .filter(|tensor| tensor.stage < stage);
        earlier.map(|tensor| tensor.range.len()).sum::<usize>()
    };
    for (input, target) in inputs
        .chunks(network.inputs())
        .zip(targets.chunks(targets.len() / rows))
    {
        // Each stage's inputs, and then the outputs.
        let mut values = vec![input.to_vec()];
        let mut tape = vec![];
        for (index, stage) in stages.iter().enumerate() {
            let x = values[index].clone();
            let parameters = &network.parameters()[start_of(index)..];
            let (mut z, operation_backward): Applied<'_> = match stage.operation {
                Operation::Embed => embed(network, x),
                Operation::Dense { outputs, .. } => dense(parameters, outputs, x),
                Operation::LayerNorm(norm) => layer_norm(parameters, norm, x),
                Operation::Residual { span, .. } => (
                    sum(&x, &values[index - span]),
                    Box::new(|deltas, _| deltas.to_vec()),
                ),
                other => panic!("{other:?} has no specification"),
            };
            tape.push((operation_backward, activate(stage.activation, &mut z)));
            values.push(z);
        }
        let outputs = &values[stages.len()];
        let terms = terms(loss, outputs, target);
        all.sample_losses
            .push(terms.iter().map(|term| term.0).sum());
        all.outputs.extend(outputs);

        let mut deltas: Vec<Vec<f64>> = values.iter().map(|it| vec![0.0; it.len()]).collect();
        deltas[stages.len()] = terms.iter().map(|term| term.1 / rows as f64).collect();
        for (index, (operation_backward, activation_backward)) in tape.iter().enumerate().rev() {
            let mut at_z = deltas[index + 1].clone();
            if index + 1 < stages.len() || !LossFunction::<f64>::reads_logits(&loss) {
                at_z = activation_backward(&at_z);
            }
            let at_x = operation_backward(&at_z, &mut all.gradient[start_of(index)..]);
            deltas[index] = sum(&deltas[index], &at_x);
            if let Operation::Residual { span, .. } = stages[index].operation {
                deltas[index - span] = sum(&deltas[index - span], &at_z);
            }
        }
        all.input_gradient.extend(&deltas[0]);
    }
    all
}
