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

use mlp::ndarray::Array2;
use mlp::{Activation, Activation::*, Float, Loss, Network};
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

/// A network of 1 to 4 layers, with sizes from 1 to `max_width`, and biases that are not zero.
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

/// A matrix of values from −2 to 2.
pub fn batch<F: Float>(rows: usize, columns: usize) -> impl Strategy<Value = Array2<F>> {
    vec((-2.0..2.0).prop_map(F::of), rows * columns).prop_map(move |values| {
        Array2::from_shape_vec((rows, columns), values).expect("the length fits")
    })
}

/// Any loss that the network's last layer allows.
pub fn loss<F: Float>(network: &Network<F>) -> impl Strategy<Value = Loss> + use<F> {
    let mut losses = vec![
        Loss::MeanSquaredError,
        Loss::MeanAbsoluteError,
        Loss::Huber(0.5),
    ];
    match network.layers().last().map(|layer| layer.activation) {
        Some(Sigmoid) => losses.extend([Loss::BinaryCrossEntropy; 3]),
        Some(Softmax) if network.outputs() > 1 => losses.extend([Loss::CrossEntropy; 3]),
        _ => {}
    }
    proptest::sample::select(losses)
}

/// A [`network`] with a [`loss`], and 1 to `max_rows` rows.
pub fn case<F: Float>(max_width: usize, max_rows: usize) -> impl Strategy<Value = Case<F>> {
    (network::<F>(max_width), 1..=max_rows.max(1)).prop_flat_map(|(network, rows)| {
        let parts = (
            loss(&network),
            batch(rows, network.inputs()),
            batch::<F>(rows, network.outputs()),
        );
        parts.prop_map(move |(loss, inputs, mut targets)| {
            if matches!(loss, Loss::BinaryCrossEntropy | Loss::CrossEntropy) {
                for mut row in targets.rows_mut() {
                    row.mapv_inplace(F::exp);
                    let sum = if loss == Loss::CrossEntropy {
                        row.sum()
                    } else {
                        F::of(7.4)
                    };
                    row.mapv_inplace(|value| value / sum);
                }
            }
            Case {
                network: network.clone(),
                loss,
                inputs,
                targets,
            }
        })
    })
}
