//! Strategies for `proptest`.
//!
//! ```
//! use mlp_check::strategies::case;
//! use proptest::prelude::*;
//!
//! proptest!(|(case in case::<f32>(8, 5))| {
//!     prop_assert!(case.network.predict(&case.inputs).is_ok());
//! });
//! ```

use mlp::ndarray::{Array2, Axis};
use mlp::{
    Activation, Activation::*, Builder, Embedding, Float, LayerNorm, Loss, LossFunction, Network,
    Role,
};
use proptest::collection::vec;
use proptest::prelude::*;

/// A network with a loss and data that fit it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Case<F: Float> {
    /// The network.
    pub network: Network<F>,
    /// A loss that its last layer allows.
    pub loss: Loss,
    /// At least one row.
    pub inputs: Array2<F>,
    /// Targets that the loss allows.
    pub targets: Array2<F>,
}

/// Any activation.
pub fn activation() -> impl Strategy<Value = Activation> {
    (0..Activation::ALL.len(), 0.01..1.0).prop_map(|(index, slope)| match Activation::ALL[index] {
        LeakyRelu(_) => LeakyRelu(slope),
        Elu(_) => Elu(2.0 * slope),
        other => other,
    })
}

/// A plain stack of 1 to 4 layers, with sizes from 1 to `max_width`, and biases that are not zero.
pub fn network<F: Float>(max_width: usize) -> impl Strategy<Value = Network<F>> {
    let width = 1..=max_width.max(1);
    (
        width.clone(),
        vec((width, activation()), 1..=4),
        any::<u64>(),
    )
        .prop_map(|(inputs, layers, seed)| {
            let builder = layers.iter().fold(Network::builder(inputs), |all, layer| {
                all.layer(layer.0, layer.1)
            });
            let mut network = builder.seed(seed).build().expect("the sizes are valid");
            for index in 0..layers.len() {
                let mut layer = network.layer_mut(index).expect("the layer was built");
                let biases = layer
                    .weights
                    .column(0)
                    .mapv(|weight: F| (weight * F::of(100.0)).sin() / F::of(2.0));
                layer.biases.assign(&biases);
            }
            network
        })
}

/// The same with embeddings, layer norms and residual blocks in any places. Its sizes are at least
/// 2.
pub fn any_network<F: Float>(max_width: usize) -> impl Strategy<Value = Network<F>> {
    let width = 2..=max_width.max(2);
    let embedding = prop_oneof![
        4 => Just(None),
        1 => (1..6_usize, 1..5_usize).prop_map(|(count, width)| Some(Embedding::Categories { count, width })),
        1 => (1..4_usize).prop_map(|count| Some(Embedding::Waves { count })),
        1 => (1..4_usize).prop_map(|frequencies| Some(Embedding::Periodic { frequencies, deviation: 0.2 })),
    ];
    let part = (0..5_u8, width.clone(), activation(), any::<[bool; 2]>());
    (vec(embedding, width), vec(part, 1..=4), any::<u64>()).prop_map(|(columns, parts, seed)| {
        let mut builder = Network::builder(columns.len()).seed(seed);
        let mut values = 0;
        for (column, embedding) in columns.into_iter().enumerate() {
            values += embedding.map_or(1, Embedding::outputs);
            builder = embedding
                .into_iter()
                .fold(builder, |all, it| all.embed(column, it));
        }
        for (kind, width, activation, [scale, shift]) in parts {
            // A larger epsilon keeps a few values that happen to be alike from magnifying the
            // rounding.
            let mut norm = LayerNorm::new().epsilon(0.05);
            (norm.scale, norm.shift) = (scale, shift);
            let block = |block: Builder<F>| block.layer(width, activation).layer(values, Linear);
            (builder, values) = match kind {
                0 => (builder.layer(width, activation), width),
                1 => (
                    builder.layer(width, activation).layer_norm_with(norm),
                    width,
                ),
                2 => (
                    builder
                        .layer(width, Linear)
                        .layer_norm_with(norm)
                        .activation(activation),
                    width,
                ),
                3 => (
                    builder.residual(|it| block(it.layer_norm_with(norm))),
                    values,
                ),
                _ => (builder.residual(block).activation(activation), values),
            };
        }
        let mut network = builder.build().expect("the sizes are valid");
        for tensor in network.tensors().to_vec() {
            if matches!(tensor.role, Role::Bias | Role::Scale | Role::Shift) {
                for index in tensor.range {
                    let offset = ((seed % 1000 + 1) as f64 * index as f64).sin() / 2.0;
                    network.parameters_mut()[index] += F::of(offset);
                }
            }
        }
        network
    })
}

/// A matrix of values from −2 to 2.
pub fn batch<F: Float>(rows: usize, columns: usize) -> impl Strategy<Value = Array2<F>> {
    vec((-2.0..2.0).prop_map(F::of), rows * columns).prop_map(move |values| {
        Array2::from_shape_vec((rows, columns), values).expect("the length fits")
    })
}

/// A squared, absolute or Huber error, or a cross-entropy that the network's last layer allows.
pub fn loss<F: Float>(network: &Network<F>) -> impl Strategy<Value = Loss> + use<F> {
    let mut losses = vec![
        Loss::MeanSquaredError,
        Loss::MeanAbsoluteError,
        Loss::Huber(0.5),
    ];
    match network.last_activation() {
        Sigmoid => losses.extend([Loss::BinaryCrossEntropy; 3]),
        Softmax if network.outputs() > 1 => losses.extend([Loss::CrossEntropy; 3]),
        _ => {}
    }
    proptest::sample::select(losses)
}

/// Any built-in loss that the network's last layer allows.
pub fn any_loss<F: Float>(network: &Network<F>) -> impl Strategy<Value = Loss> + use<F> {
    let mut others = vec![Loss::Quantile(0.8)];
    match network.last_activation() {
        Sigmoid => others.push(Loss::SmoothedBinaryCrossEntropy(0.1)),
        Softmax if network.outputs() > 1 => others.push(Loss::SmoothedCrossEntropy(0.1)),
        Linear if network.outputs().is_multiple_of(2) => {
            others.extend([Loss::Poisson, Loss::Gaussian])
        }
        Linear => others.push(Loss::Poisson),
        _ => {}
    }
    prop_oneof![loss(network), proptest::sample::select(others)]
}

/// A [`network`] with a [`loss`], and 1 to `max_rows` rows.
pub fn case<F: Float>(max_width: usize, max_rows: usize) -> impl Strategy<Value = Case<F>> {
    (network::<F>(max_width), 1..=max_rows.max(1))
        .prop_flat_map(|(network, rows)| with_data(loss(&network), network, rows))
}

/// The same for [`any_network`] and [`any_loss`].
pub fn any_case<F: Float>(max_width: usize, max_rows: usize) -> impl Strategy<Value = Case<F>> {
    (any_network::<F>(max_width), 1..=max_rows.max(1))
        .prop_flat_map(|(network, rows)| with_data(any_loss(&network), network, rows))
}

fn with_data<F: Float>(
    loss: impl Strategy<Value = Loss>,
    network: Network<F>,
    rows: usize,
) -> impl Strategy<Value = Case<F>> {
    let parts = (
        loss,
        batch::<F>(rows, network.inputs()),
        batch::<F>(rows, network.outputs()),
    );
    parts.prop_map(move |(loss, mut inputs, targets)| {
        for (column, embedding) in network.embeddings() {
            if let Embedding::Categories { count, .. } = embedding {
                let code = |value: F| (value.abs() * F::of(100.0)).floor() % F::of(count as f64);
                inputs.column_mut(column).mapv_inplace(code);
            }
        }
        Case {
            network: network.clone(),
            loss,
            inputs,
            targets: allowed_by(loss, targets),
        }
    })
}

/// Turns values from −2 to 2, one for each output, into targets for the loss.
fn allowed_by<F: Float>(loss: Loss, mut values: Array2<F>) -> Array2<F> {
    let columns = LossFunction::<F>::target_columns(&loss, values.ncols());
    values.slice_axis_inplace(Axis(1), (..columns).into());
    match loss {
        Loss::Poisson => values.mapv(F::exp),
        Loss::BinaryCrossEntropy | Loss::SmoothedBinaryCrossEntropy(_) => {
            values.mapv(F::exp) / F::of(7.4)
        }
        Loss::CrossEntropy | Loss::SmoothedCrossEntropy(_) => {
            let shares = values.mapv(F::exp);
            &shares / &shares.sum_axis(Axis(1)).insert_axis(Axis(1))
        }
        _ => values,
    }
}
