//! The network in plain loops, in `f64`: what the vector kernels must compute.

use mlp::{Activation, Loss, LossFunction, Network};

const SELU_SCALE: f64 = 1.0507009873554805;
const SELU_DEPTH: f64 = SELU_SCALE * 1.6732632423543772;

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
        let z = *value;
        let sigmoid = 1.0 / (1.0 + (-*value).exp());
        let normal = (1.0 + libm::erf(z / 2_f64.sqrt())) / 2.0;
        let slope;
        (*value, slope) = match activation {
            Activation::Relu | Activation::LeakyRelu(_) | Activation::Elu(_) if z > 0.0 => (z, 1.0),
            Activation::Relu => (0.0, 0.0),
            Activation::LeakyRelu(leak) => (leak * z, leak),
            Activation::Elu(alpha) => (alpha * z.exp_m1(), alpha * z.exp()),
            Activation::Sigmoid => (sigmoid, sigmoid * (1.0 - sigmoid)),
            Activation::Tanh => (z.tanh(), 1.0 - z.tanh().powi(2)),
            Activation::Gelu => (
                z * normal,
                normal + z * (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt(),
            ),
            Activation::Silu => (z * sigmoid, sigmoid * (1.0 + z * (1.0 - sigmoid))),
            Activation::Softplus => (z.exp().ln_1p(), sigmoid),
            Activation::Sin => z.sin_cos(),
            Activation::Mish => {
                let gate = z.exp().ln_1p().tanh();
                (z * gate, gate + z * sigmoid * (1.0 - gate * gate))
            }
            Activation::Selu if z > 0.0 => (SELU_SCALE * z, SELU_SCALE),
            Activation::Selu => (SELU_DEPTH * z.exp_m1(), SELU_DEPTH * z.exp()),
            _ => (z, 1.0),
        };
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

/// The results for the mean loss of these rows.
pub fn expected(network: &Network<f64>, loss: Loss, inputs: &[f64], targets: &[f64]) -> Expected {
    let mut all = Expected {
        gradient: vec![0.0; network.parameters().len()],
        ..Expected::default()
    };
    let rows = (inputs.len() / network.inputs()) as f64;
    for (input, target) in inputs
        .chunks(network.inputs())
        .zip(targets.chunks(targets.len() / rows as usize))
    {
        let mut values = input.to_vec();
        let mut tape = vec![];
        for (layer, range) in network.layers().zip(network.weight_ranges()) {
            let weights = network.parameters()[range.clone()].chunks(values.len());
            let mut z: Vec<f64> = weights
                .zip(layer.biases)
                .map(|(row, bias)| dot(row, &values) + bias)
                .collect();
            let through = activate(layer.activation, &mut z);
            tape.push((range, std::mem::replace(&mut values, z), through));
        }
        let terms = terms(loss, &values, target).into_iter();
        all.sample_losses
            .push(terms.clone().map(|term| term.0).sum());
        let mut deltas: Vec<f64> = terms.map(|term| term.1 / rows).collect();
        all.outputs.extend(&values);

        let mut at_logits = LossFunction::<f64>::reads_logits(&loss);
        for (range, input, through) in tape.into_iter().rev() {
            let at_z = if std::mem::take(&mut at_logits) {
                deltas
            } else {
                through(&deltas)
            };
            deltas = vec![0.0; input.len()];
            for (row, delta) in at_z.into_iter().enumerate() {
                all.gradient[range.end + row] += delta;
                for column in 0..input.len() {
                    let index = range.start + row * input.len() + column;
                    all.gradient[index] += delta * input[column];
                    deltas[column] += delta * network.parameters()[index];
                }
            }
        }
        all.input_gradient.extend(deltas);
    }
    all
}
