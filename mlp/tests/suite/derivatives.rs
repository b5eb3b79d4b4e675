//! Derivatives for the inputs, against PyTorch's, and what they refuse.

use crate::reference::{fixture, flat, matrix};
use crate::support::{assert_close, assert_refused, values, with_every_stage};
use mlp::ndarray::{Array2, s};
use mlp::{Activation::*, Builder, Derivatives, Float, LayerNorm, Network, Quantity};

in_both_types!(derivatives_and_their_gradient_equal_pytorchs);

const U: Quantity = Quantity::output(0);
const V: Quantity = Quantity::output(1);

/// As in `checks/interop/write_derivatives.py`.
fn model<F: Float>(name: &str) -> Builder<F> {
    let start = Network::builder(3);
    match name {
        "one_layer" => start.layer(9, Silu).layer(2, Linear),
        "blocks" => start
            .residual(|block| block.layer(3, Sin))
            .layer(6, Linear)
            .layer_norm_with(LayerNorm::new().without_scale().without_shift())
            .activation(Tanh)
            .residual(|block| {
                let inner = block.layer_norm().layer(5, Gelu);
                inner
                    .residual(|block| block.layer(5, Tanh))
                    .layer(6, Linear)
            })
            .activation(Silu)
            .layer(2, Softmax),
        activation => start
            .layers(&[5, 6], activation.parse().unwrap())
            .layer(2, Linear),
    }
}

fn off_a_half(_: usize, values: &[f64], slopes: &mut [f64]) -> f64 {
    for (slope, value) in slopes.iter_mut().zip(values) {
        *slope = 2.0 * (value - 0.5);
    }
    values.iter().map(|value| (value - 0.5).powi(2)).sum()
}

fn derivatives_and_their_gradient_equal_pytorchs<F: Float>() {
    let quantities = [
        U,
        V,
        U.d(0),
        V.d(2),
        U.d(1).d(1),
        V.d(2).d(0),
        V.laplacian(0..3),
    ];
    let cases = fixture("derivatives");
    assert_eq!(cases.as_object().unwrap().len(), 11);
    for (name, case) in cases.as_object().unwrap() {
        let parameters: Vec<F> = flat(&case["parameters"]).into_iter().map(F::of).collect();
        let network = model(name).build_from(&parameters).unwrap();
        let points = matrix::<F>(&case["points"]);
        let mut derivatives = Derivatives::new(&network, &quantities).unwrap();
        let found = derivatives.evaluate(&network, &points).unwrap();
        assert_close(name, &found, &flat(&case["values"]));

        // In `f32`, the rounding of a gradient goes by the loss, and not by each entry.
        let loss = flat(&case["loss"])[0];
        let scale = if size_of::<F>() == 4 { loss } else { 1.0 };
        let found = derivatives.loss_and_gradient(&network, &points, off_a_half);
        assert_close(name, &[F::of(found.unwrap())], &[loss]);
        let gradient: Vec<F> = derivatives
            .gradient()
            .iter()
            .map(|&it| it / F::of(scale))
            .collect();
        let expected: Vec<f64> = flat(&case["gradient"])
            .iter()
            .map(|it| it / scale)
            .collect();
        assert_close(name, &gradient, &expected);
    }
}

#[test]
fn what_cannot_work_says_why() {
    let smooth = model::<f64>("tanh").build().unwrap();
    let refuse = |quantity: Quantity, words: &str| {
        assert_refused(Derivatives::new(&smooth, &[quantity]), words);
    };
    refuse(Quantity::output(2), "an output must be below 2, got 2");
    refuse(U.d(3), "must be below 3, got 3");
    refuse(U.d(3).d(0), "must be below 3, got 3");
    refuse(U.laplacian(1..usize::MAX), "must be below 3");
    refuse(U.laplacian(1..1), "that range is empty");
    refuse(U.d(0).d(0).d(0), "go up to the second");
    refuse(U.d(0).laplacian(0..2), "go up to the second");
    assert_refused(Derivatives::new(&smooth, &[]), "at least one quantity");
    assert_refused(
        Derivatives::new(&with_every_stage::<f64>(), &[U]),
        "without embeddings",
    );

    for kinked in ["relu", "leaky_relu", "selu", "elu(0.5)"] {
        let network = model::<f64>(kinked).build().unwrap();
        assert!(Derivatives::new(&network, &[U.d(0)]).is_ok());
        let second = Derivatives::new(&network, &[U.d(0).d(1)]);
        assert_refused(second, "of layer 0: its slope jumps at 0");
    }

    let mut derivatives = Derivatives::new(&smooth, &[U]).unwrap();
    assert_refused(
        derivatives.evaluate(&smooth, &[[0.0; 2]]),
        "columns must be 3, got 2",
    );
    assert_refused(
        derivatives.evaluate(&smooth, &[[0.0, f64::NAN, 0.0]]),
        "row 0, column 1",
    );
    assert_refused(
        derivatives.evaluate(&smooth, &Array2::zeros((0, 3))),
        "at least one row",
    );
    let other = model::<f64>("gelu").build().unwrap();
    assert_refused(derivatives.evaluate(&other, &[[0.0; 3]]), "layers differ");
    let nan = derivatives.loss_and_gradient(&smooth, &[[0.0; 3]], |_, _, _| f64::NAN);
    assert_refused(nan, "not finite");
}

#[test]
fn strided_points_give_the_bits_of_their_copy() {
    let network = model::<f32>("tanh").build().unwrap();
    let all = values::<f32>(6, 90);
    let points = all.t().slice_move(s![..;-2, ..;2]);
    let mut derivatives = Derivatives::new(&network, &[U.d(0), V.laplacian(0..2)]).unwrap();
    assert_eq!(
        derivatives.evaluate(&network, points).unwrap(),
        derivatives
            .evaluate(&network, &points.as_standard_layout().to_owned())
            .unwrap()
    );
}
