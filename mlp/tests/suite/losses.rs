//! Losses and activations at the values where simple formulas fail.

use crate::support::{assert_close, assert_refused, identity, matrix, values, widened};
use approx::assert_relative_eq;
use mlp::{Activation, Backprop, Float, Loss, LossFunction};

in_both_types!(
    binary_cross_entropy_keeps_its_tails,
    cross_entropy_takes_huge_logits,
    softmax_shifts_each_row_alone,
    activations_at_their_extremes,
    a_wrapped_loss_equals_the_built_in_one,
    a_cross_entropy_needs_its_activation,
    each_loss_has_its_minimum_where_it_should,
    settings_and_targets_out_of_range_are_refused,
);

/// The loss and its derivative for each logit, alone and as a batch that fills the lanes.
fn at<F: Float, const N: usize>(
    last: Activation,
    loss: Loss,
    logits: [f64; N],
    targets: [f64; N],
) -> [(f64, Vec<f64>); 2] {
    [1, 32].map(|rows| {
        let network = identity::<F>(N, last);
        let x = matrix::<F, N>(&vec![logits; rows]);
        let y = matrix::<F, N>(&vec![targets; rows]);
        let mut backprop = Backprop::new(&network);
        let loss = backprop.loss_and_gradient(&network, loss, &x, &y).unwrap();
        (loss.widen(), widened(&backprop.gradient()[N * N..]))
    })
}

fn binary_cross_entropy_keeps_its_tails<F: Float>() {
    let tiny = 2.061_153_620_314_381e-9;
    for (logit, target, loss, slope) in [
        (20.0, 1.0, tiny, -tiny),
        (20.0, 0.0, 20.0, 1.0),
        (0.0, 0.0, 2_f64.ln(), 0.5),
    ] {
        for found in at::<F, 1>(
            Activation::Sigmoid,
            Loss::BinaryCrossEntropy,
            [logit],
            [target],
        ) {
            assert_relative_eq!(found.0, loss, max_relative = 1e-6, epsilon = 0.0);
            assert_relative_eq!(found.1[0], slope, max_relative = 1e-6, epsilon = 0.0);
        }
    }
}

fn cross_entropy_takes_huge_logits<F: Float>() {
    for found in at::<F, 3>(
        Activation::Softmax,
        Loss::CrossEntropy,
        [1000.0, 0.0, -1000.0],
        [0.0, 1.0, 0.0],
    ) {
        assert_eq!(found, (1000.0, vec![1.0, -1.0, 0.0]));
    }
}

fn softmax_shifts_each_row_alone<F: Float>() {
    let outputs = identity::<F>(2, Activation::Softmax)
        .predict(&matrix(&[[1000.0; 2], [-1000.0; 2]]))
        .unwrap();
    assert_eq!(widened(&outputs), [0.5; 4]);
}

fn activations_at_their_extremes<F: Float>() {
    let value_and_slope = |activation, z: f64| {
        let network = identity::<F>(1, activation);
        let mut backprop = Backprop::new(&network);
        let value = backprop.forward(&network, &matrix(&[[z]])).unwrap()[(0, 0)];
        backprop.backward(&network, &matrix(&[[1.0]])).unwrap();
        (value.widen(), backprop.gradient()[1].widen())
    };
    assert!((0.0..1e-80).contains(&value_and_slope(Activation::Sigmoid, -200.0).1));
    assert_eq!(value_and_slope(Activation::Softplus, 100.0), (100.0, 1.0));
    let tanh = value_and_slope(Activation::Tanh, 1e-6).0;
    assert_relative_eq!(
        tanh,
        F::of(1e-6).widen().tanh(),
        max_relative = 2.0 * F::epsilon().widen(),
        epsilon = 0.0
    );
}

/// Hides that it is built in, so it takes the way of a user's loss.
struct Wrapped(Loss);

impl<F: Float> LossFunction<F> for Wrapped {
    fn loss_and_gradient(&self, outputs: &[F], targets: &[F], gradient: &mut [F]) -> F {
        self.0.loss_and_gradient(outputs, targets, gradient)
    }
    fn reads_logits(&self) -> bool {
        LossFunction::<F>::reads_logits(&self.0)
    }
}

fn a_wrapped_loss_equals_the_built_in_one<F: Float>() {
    use {Activation::*, Loss::*};
    let pairs = [
        (Tanh, MeanSquaredError),
        (Linear, MeanAbsoluteError),
        (Softmax, Huber(0.3)),
        (Sigmoid, BinaryCrossEntropy),
        (Softmax, CrossEntropy),
    ];
    for ((last, loss), rows) in pairs
        .into_iter()
        .flat_map(|pair| [1, 3, 37, 300].map(|rows| (pair, rows)))
    {
        let network = identity::<F>(19, last);
        let x = values::<F>(rows, 19);
        let classes: Vec<usize> = (0..rows).map(|row| row % 19).collect();
        let mut own = Backprop::new(&network);
        let mut built_in = Backprop::new(&network);
        let expected = built_in
            .loss_and_gradient(&network, loss, &x, &classes)
            .unwrap();
        let found = own
            .loss_and_gradient(&network, Wrapped(loss), &x, &classes)
            .unwrap();
        assert_close("loss", &[found], &[expected.widen()]);
        assert_close("gradient", own.gradient(), &widened(built_in.gradient()));
    }
}

fn a_cross_entropy_needs_its_activation<F: Float>() {
    let try_with =
        |last, loss| identity::<F>(1, last).loss(loss, mlp::Samples::new(&matrix(&[[0.0]]), &[0]));
    assert_refused(
        try_with(Activation::Linear, Loss::BinaryCrossEntropy),
        "needs a last layer of Sigmoid, got Linear",
    );
    assert_refused(
        try_with(Activation::Sigmoid, Loss::CrossEntropy),
        "needs a last layer of Softmax",
    );
    assert_refused(
        try_with(Activation::Softmax, Loss::CrossEntropy),
        "at least 2 outputs",
    );
    assert_refused(
        try_with(Activation::Linear, Loss::Huber(0.0)),
        "the delta of Huber",
    );
}

/// A network without inputs to speak of can only learn a constant.
fn each_loss_has_its_minimum_where_it_should<F: Float>() {
    let x = mlp::ndarray::Array2::<F>::zeros((101, 1));
    let counts = Vec::from_iter((0..=100).map(|count| F::of(f64::from(count) / 10.0)));
    let zeros = vec![F::zero(); 101];
    let variance = 8.5_f64;
    let smoothed = Loss::SmoothedBinaryCrossEntropy(0.2);
    for (loss, last, targets, expected) in [
        (Loss::Quantile(0.9), Activation::Linear, &counts, &[9.0][..]),
        (Loss::Poisson, Activation::Linear, &counts, &[5_f64.ln()]),
        (
            Loss::Gaussian,
            Activation::Linear,
            &counts,
            &[5.0, variance.ln()],
        ),
        (smoothed, Activation::Sigmoid, &zeros, &[0.1]),
    ] {
        let builder = mlp::Network::builder(1).layer(expected.len(), last);
        let mut network = builder.build().unwrap();
        let mut trainer = mlp::Trainer::new(loss, mlp::optim::Rprop::new(0.1)).full_batch();
        trainer.fit(&mut network, &x, targets).unwrap();
        let found = widened(network.predict(&x).unwrap().row(0));
        assert_relative_eq!(&found[..], expected, max_relative = 1e-3);
    }
}

fn settings_and_targets_out_of_range_are_refused<F: Float>() {
    let loss_of = |loss: Loss, width: usize, last: Activation, target: f64| {
        let x = values::<F>(1, width);
        let y = [F::of(target)];
        identity::<F>(width, last).loss(loss, mlp::Samples::new(&x, &y))
    };
    use Activation::{Linear, Relu, Sigmoid, Softmax};
    for (loss, width, last, target, words) in [
        (
            Loss::Quantile(1.0),
            1,
            Linear,
            0.0,
            "the quantile must be above 0 and below 1",
        ),
        (
            Loss::SmoothedCrossEntropy(-0.1),
            2,
            Softmax,
            0.0,
            "the label smoothing",
        ),
        (
            Loss::SmoothedCrossEntropy(0.1),
            2,
            Linear,
            0.0,
            "needs a last layer of Softmax",
        ),
        (
            Loss::SmoothedBinaryCrossEntropy(0.1),
            1,
            Sigmoid,
            2.0,
            "from 0 to 1",
        ),
        (
            Loss::Poisson,
            1,
            Linear,
            -1.0,
            "at least 0, but row 0, column 0 is -1",
        ),
        (Loss::Poisson, 1, Relu, 1.0, "the logarithm of the count"),
        (Loss::Gaussian, 1, Linear, 1.0, "a mean and a log variance"),
        (
            Loss::Gaussian,
            4,
            Linear,
            1.0,
            "number of columns must be 2, got 1",
        ),
    ] {
        assert_refused(loss_of(loss, width, last, target), words);
    }
}
