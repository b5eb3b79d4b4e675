//! The lowest level.

use crate::support::{assert_close, assert_refused, classifier, problem, values, widened};
use mlp::ndarray::{Array2, ArrayView2, s};
use mlp::{Backprop, Float, Loss, Samples};

in_both_types!(
    forward_and_backward_equal_the_loss,
    gradients_accumulate,
    any_view_equals_its_copy,
    misuse_is_named,
    backward_needs_the_weights_of_its_forward_pass,
);

fn forward_and_backward_equal_the_loss<F: Float>() {
    for rows in [1, 3, 21, 333] {
        let network = classifier::<F>();
        let x = values::<F>(rows, 6);
        let y = values::<F>(rows, 3);
        let [mut whole, mut parts] =
            [(); 2].map(|()| Backprop::new(&network).with_input_gradient());
        whole
            .loss_and_gradient(&network, Loss::MeanSquaredError, &x, &y)
            .unwrap();
        let slopes = (&parts.forward(&network, &x).unwrap() - &y)
            .mapv(|error| error * F::of(2.0 / (3 * rows) as f64));
        // A forward pass serves any number of backward passes.
        parts.backward(&network, &y).unwrap();
        parts.backward(&network, &slopes).unwrap();
        assert_close("gradient", parts.gradient(), &widened(whole.gradient()));
        assert_close(
            "inputs",
            parts.input_gradient().unwrap(),
            &widened(whole.input_gradient().unwrap()),
        );

        let first = network.layer(0).unwrap();
        let hidden = (x.dot(&first.weights.t()) + first.biases).mapv(|z| z.max(F::zero()));
        assert_close("hidden", &parts.activations(0).unwrap(), &widened(&hidden));
        assert_eq!(
            parts.forward_logits(&network, &x).unwrap(),
            network.logits(&x).unwrap()
        );
    }
}

fn gradients_accumulate<F: Float>() {
    let network = classifier::<F>();
    let (x, classes) = problem::<F>(600);
    let rows = Vec::from_iter(0..600);
    let mut whole = Backprop::new(&network);
    let mut parts = Backprop::new(&network).accumulating();
    whole
        .loss_and_gradient(&network, Loss::CrossEntropy, &x, &classes)
        .unwrap();
    for size in [300, 2] {
        parts.clear_gradient();
        for rows in rows.chunks(size) {
            parts
                .loss_and_gradient_of(
                    &network,
                    Loss::CrossEntropy,
                    Samples::new(&x, &classes).rows(rows),
                )
                .unwrap();
        }
        parts
            .gradient_mut()
            .iter_mut()
            .for_each(|sum| *sum *= F::of(size as f64 / 600.0));
        assert_close("gradient", parts.gradient(), &widened(whole.gradient()));
    }
}

fn any_view_equals_its_copy<F: Float>() {
    let network = classifier::<F>();
    let big = values::<F>(80, 80);
    let result = |x: ArrayView2<'_, F>, y: ArrayView2<'_, F>| {
        let mut backprop = Backprop::new(&network);
        let loss = backprop
            .loss_and_gradient(&network, Loss::MeanSquaredError, x.view(), y.view())
            .unwrap();
        (
            loss,
            backprop.gradient().to_vec(),
            network.predict(x).unwrap(),
        )
    };
    let copy = |view: ArrayView2<'_, F>| {
        Array2::from_shape_vec(view.dim(), view.iter().copied().collect()).unwrap()
    };
    for rows in [1, 2, 37] {
        let row = big.slice(s![..1, ..6]);
        let column = big.slice(s![..rows, ..1]);
        let views = [
            big.slice(s![..6, ..rows]).reversed_axes(),
            big.slice(s![3..3 + rows, 5..11]),
            big.slice(s![..2 * rows;-2, ..12;-2]),
            row.broadcast((rows, 6)).unwrap(),
            column.broadcast((rows, 6)).unwrap(),
        ];
        for x in views {
            let y = x.slice(s![.., 2..5]);
            assert_eq!(result(x, y), result(copy(x).view(), copy(y).view()));
        }
    }
}

fn misuse_is_named<F: Float>() {
    let network = classifier::<F>();
    let x = values::<F>(4, 6);
    let mut backprop = Backprop::new(&network);
    assert_refused(
        backprop.backward(&network, &values(4, 3)),
        "call forward first",
    );
    assert_refused(backprop.input_gradient(), "with_input_gradient");
    backprop.forward(&network, &x).unwrap();
    assert_refused(
        backprop.backward(&network, &values(5, 3)),
        "number of rows must be 4, got 5",
    );
    assert_refused(backprop.activations(2), "the layer must be below 2");
    assert_refused(
        backprop.forward(&crate::support::identity(6, mlp::Activation::Tanh), &x),
        "layers differ",
    );
}

fn backward_needs_the_weights_of_its_forward_pass<F: Float>() {
    let network = classifier::<F>();
    let slopes = values::<F>(4, 3);
    let mut backprop = Backprop::new(&network);
    backprop.forward(&network, &values(4, 6)).unwrap();
    let mut assert_noticed = |change: &dyn Fn(&mut [F])| {
        let mut other = network.clone();
        change(other.parameters_mut());
        if other != network {
            assert_refused(
                backprop.backward(&other, &slopes),
                "not those of the last forward pass",
            );
        }
    };
    assert_noticed(&|all| all.iter_mut().for_each(|value| *value = -*value));
    for index in 0..network.parameters().len() {
        assert_noticed(&|all| all[index] += F::epsilon());
        for first in [0, 1, 17, 64] {
            assert_noticed(&|all| all.swap(first, index));
            assert_noticed(&|all| (all[first], all[index]) = (-all[first], -all[index]));
        }
    }
    backprop.backward(&network.clone(), &slopes).unwrap();
}
