//! Small networks, data and comparisons.

use mlp::ndarray::Array2;
use mlp::{Activation, Embedding, Float, LayerNorm, Network, Result, Role};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

/// Values from −1 to 1 without a pattern.
pub fn values<F: Float>(rows: usize, columns: usize) -> Array2<F> {
    let value = |index: usize| {
        ((index as u64 + 1)
            .pow(2)
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            >> 54) as f64
            / 512.0
            - 1.0
    };
    Array2::from_shape_fn((rows, columns), |(row, column)| {
        F::of(value(row * columns + column))
    })
}

/// Independent values from −1 to 1. Those of [`values`] have a pattern that a network can find.
pub fn noise<F: Float>(rows: usize, columns: usize, seed: u64) -> Array2<F> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    Array2::from_shape_simple_fn((rows, columns), || F::of(random.random_range(-1.0..1.0)))
}

pub fn matrix<F: Float, const N: usize>(rows: &[[f64; N]]) -> Array2<F> {
    Array2::from(rows.to_vec()).mapv(F::of)
}

/// Inputs of 6 columns, and for each row which of the first three is largest.
pub fn problem<F: Float>(rows: usize) -> (Array2<F>, Vec<usize>) {
    let inputs = values::<F>(rows, 6);
    let classes = mlp::metrics::classes(inputs.slice(mlp::ndarray::s![.., ..3])).unwrap();
    (inputs, classes)
}

/// A network for [`problem`].
pub fn classifier<F: Float>() -> Network<F> {
    Network::builder(6)
        .layer(20, Activation::Relu)
        .layer(3, Activation::Softmax)
        .seed(1)
        .build()
        .unwrap()
}

/// One layer whose logits are its inputs.
pub fn identity<F: Float>(width: usize, activation: Activation) -> Network<F> {
    let mut network = Network::builder(width)
        .layer(width, activation)
        .build()
        .unwrap();
    network
        .layer_mut(0)
        .unwrap()
        .weights
        .assign(&Array2::eye(width));
    network
}

/// Holds each value within `tolerance × (1 + |expected|)`: 2e-5 in `f32` and 1e-11 in `f64`.
#[track_caller]
pub fn assert_close<'a, F: Float>(
    what: &str,
    found: impl IntoIterator<Item = &'a F>,
    expected: &[f64],
) {
    let tolerance = if size_of::<F>() == 4 { 2e-5 } else { 1e-11 };
    let found: Vec<f64> = found.into_iter().map(|value| value.widen()).collect();
    assert_eq!(found.len(), expected.len(), "{what}");
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            (found - expected).abs() <= tolerance * (1.0 + expected.abs()),
            "{what}[{index}]: {found} ≠ {expected}"
        );
    }
}

pub fn widened<'a, F: Float>(values: impl IntoIterator<Item = &'a F>) -> Vec<f64> {
    values.into_iter().map(|value| value.widen()).collect()
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T>, words: &str) {
    let message = result
        .err()
        .unwrap_or_else(|| panic!("expected an error with: {words}"))
        .to_string();
    assert!(message.contains(words), "\"{message}\" lacks \"{words}\"");
}

/// Every activation, and again with a number that is not the default.
pub fn activations() -> impl Iterator<Item = Activation> {
    let others = [Activation::LeakyRelu(0.2), Activation::Elu(0.7)];
    Activation::ALL.iter().copied().chain(others)
}

/// The network with biases, scales and shifts that are not as they start, so that a fault shows.
pub fn unsettled<F: Float>(mut network: Network<F>) -> Network<F> {
    for tensor in network.tensors().to_vec() {
        if matches!(tensor.role, Role::Bias | Role::Scale | Role::Shift) {
            let offsets = values::<F>(tensor.stage + 1, tensor.rows);
            let parameters = &mut network.parameters_mut()[tensor.range];
            for (parameter, &offset) in parameters.iter_mut().zip(offsets.row(tensor.stage)) {
                *parameter += offset * F::of(0.5);
            }
        }
    }
    network
}

/// The inputs, with codes in the network's columns of categories.
pub fn codes_among<F: Float>(network: &Network<F>, mut inputs: Array2<F>) -> Array2<F> {
    for (column, embedding) in network.embeddings() {
        if let Embedding::Categories { count, .. } = embedding {
            let code = |value: F| F::of(((value.widen().abs() * 512.0) as usize % count) as f64);
            inputs.column_mut(column).mapv_inplace(code);
        }
    }
    inputs
}

/// A network for 6 inputs and 3 classes, with one stage of each kind. Column 4 has 7 categories.
pub fn with_every_stage<F: Float>() -> Network<F> {
    use Activation::{Gelu, Linear, Relu, Softmax};
    let builder = Network::builder(6)
        .embed(4, Embedding::Categories { count: 7, width: 3 })
        .embed(
            1,
            Embedding::Periodic {
                frequencies: 2,
                deviation: 0.3,
            },
        )
        .layer(12, Linear)
        .layer_norm()
        .activation(Relu)
        .residual(|block| {
            block
                .layer_norm_with(LayerNorm::new().without_shift())
                .layer(20, Gelu)
                .layer(12, Linear)
        })
        .layer_norm_with(LayerNorm::new().without_scale().epsilon(1e-3))
        .layer(3, Softmax);
    unsettled(builder.build().unwrap())
}
