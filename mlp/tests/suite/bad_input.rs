//! Each kind of bad input gets an error that names it, and leaves the weights fit for use.

use crate::support::{assert_refused, classifier, identity, matrix, problem, values};
use mlp::ndarray::Array2;
use mlp::optim::{Adam, Clip, Momentum, Optimizer, Schedule, Sgd};
use mlp::{Activation, Backprop, Error, Float, Loss, Network, Samples, Scratch, Trainer};

in_both_types!(
    bad_shapes,
    bad_settings,
    bad_data,
    nothing_hides_a_nan,
    divergence_is_undone,
    a_heavy_tail_is_not_divergence
);

#[track_caller]
fn assert_fit_refused<F: Float>(mut trainer: Trainer<F>, samples: Samples<'_, F>, words: &str) {
    let mut network = classifier::<F>();
    assert_refused(trainer.run(samples).fit(&mut network), words);
    assert_eq!(network, classifier());
}

fn trainer<F: Float>() -> Trainer<F> {
    Trainer::new(Loss::CrossEntropy, Adam::new(0.01))
}

fn bad_shapes<F: Float>() {
    let layer = |inputs, width, activation| {
        Network::<F>::builder(inputs)
            .layer(width, activation)
            .build()
    };
    assert_refused(layer(0, 1, Activation::Relu), "at least one input");
    assert_refused(
        layer(2, 0, Activation::Relu),
        "the width of layer 0 must be at least 1",
    );
    assert_refused(
        layer(usize::MAX, usize::MAX, Activation::Relu),
        "past the limit",
    );
    assert_refused(
        layer(2, 1, Activation::LeakyRelu(f64::NAN)),
        "the slope of LeakyRelu",
    );
    assert_refused(Network::<F>::builder(2).build(), "at least one layer");
    assert_refused(
        classifier::<F>().predict(&values(2, 5)),
        "number of columns must be 6, got 5",
    );
    assert_refused(
        classifier::<F>().predictor().predict(&[]),
        "number of inputs must be 6, got 0",
    );

    let (x, classes) = problem::<F>(8);
    assert_fit_refused(
        trainer(),
        Samples::new(&Array2::<F>::zeros((0, 6)), &classes[..0]),
        "at least one row",
    );
    assert_fit_refused(
        trainer(),
        Samples::new(&x, &classes[..7]),
        "number of rows, like the inputs', must be 8, got 7",
    );
    assert_fit_refused(
        trainer(),
        Samples::new(&x, &values(8, 2)),
        "number of columns must be 3, got 2",
    );
    assert_fit_refused(
        trainer(),
        Samples::new(&x, &classes).rows(&[8]),
        "must be below 8, got 8",
    );
    assert_fit_refused(
        trainer(),
        Samples::new(&x, &classes).weights(&[F::one()]),
        "sample weights must be 8, got 1",
    );
}

fn bad_settings<F: Float>() {
    let (x, classes) = problem::<F>(8);
    let at_rate = |rate| Trainer::new(Loss::CrossEntropy, Sgd::new(rate));
    for (trainer, words) in [
        (
            trainer().batch_size(0),
            "the batch size must be finite and at least 1, got 0",
        ),
        (
            at_rate(-0.1),
            "the learning rate must be finite and at least 0, got -0.1",
        ),
        (at_rate(f64::NAN), "the learning rate"),
        (trainer().dropout(1.0), "the dropout rate"),
        (trainer().l2(-1.0), "the L2 penalty"),
        (trainer().clip(Clip::Norm(0.0)), "the clipping limit"),
        (trainer().schedule(Schedule::cosine(0)), "the cosine"),
        (trainer().early_stopping(3), "needs a validation set"),
        (
            trainer().class_weights(&[1.0, 2.0]),
            "class weights must be 3, got 2",
        ),
        (trainer().class_weights(&[1.0, -2.0, 1.0]), "a class weight"),
        (trainer().class_weights(&[0.0; 3]), "the mean weight"),
    ] {
        assert_fit_refused(trainer, Samples::new(&x, &classes), words);
    }
}

fn bad_data<F: Float>() {
    let x = values::<F>(1, 6);
    assert_fit_refused(
        trainer(),
        Samples::new(&x, &[3]),
        "class indices must be below 3, but row 0 has 3",
    );
    for (targets, words) in [
        ([0.0, 2.0, 0.0], "row 0, column 1 is 2"),
        ([1.0, 1.0, -1.0], "column 2 is -1"),
        ([0.0; 3], "sums to 0"),
    ] {
        assert_fit_refused(trainer(), Samples::new(&x, &matrix(&[targets])), words);
    }
    assert_fit_refused(
        trainer(),
        Samples::new(&x, &[0]).weights(&[-F::one()]),
        "row 0, column 0 is -1",
    );
    let good = Samples::new(&x, &[0]);
    let bad = Samples::new(&x, &[7]);
    assert_refused(
        trainer().run(good).validation(bad).fit(&mut classifier()),
        "in the validation set, class indices",
    );
    let one = matrix::<F, 1>(&[[2.0]]);
    assert_refused(
        identity(1, Activation::Sigmoid).loss(Loss::BinaryCrossEntropy, Samples::new(&one, &one)),
        "from 0 to 1",
    );
}

fn nothing_hides_a_nan<F: Float>() {
    let network = Network::<F>::builder(6)
        .layers(&[20, 3], Activation::Relu)
        .build()
        .unwrap();
    let all_refuse = |network: &Network<F>, x: &Array2<F>, words: &str| {
        let y = values::<F>(x.nrows(), 3);
        let mut backprop = Backprop::new(network);
        assert_refused(network.predict(x), words);
        assert_refused(backprop.forward(network, x), words);
        assert_refused(
            backprop.loss_and_gradient(network, Loss::MeanAbsoluteError, x, &y),
            words,
        );
        assert_refused(
            Trainer::new(Loss::Huber(1.0), Sgd::new(0.1)).fit(&mut network.clone(), x, &y),
            words,
        );
    };
    for (rows, bad) in [
        (1, F::nan()),
        (2, F::neg_infinity()),
        (100, F::nan()),
        (100, F::infinity()),
    ] {
        let mut x = values::<F>(rows, 6);
        x[(rows - 1, 4)] = bad;
        all_refuse(
            &network,
            &x,
            &format!(
                "the inputs must be finite, but row {}, column 4 is {bad}",
                rows - 1
            ),
        );
        let last = x.row(rows - 1).to_vec();
        assert_refused(network.predictor().predict(&last), "column 4");
        assert_refused(network.predict_one(&last, &mut Scratch::new()), "column 4");
        let y = x.slice(mlp::ndarray::s![.., 3..]);
        assert_refused(
            network.loss(Loss::MeanSquaredError, Samples::new(&values(rows, 6), y)),
            "the targets must be finite",
        );

        let mut broken = network.clone();
        broken.layer_mut(0).unwrap().weights[(5, 2)] = F::nan();
        all_refuse(
            &broken,
            &values(rows, 6),
            "the weight in layer 0, row 5, column 2 is NaN",
        );
        assert_refused(
            broken.predictor().predict(&[F::one(); 6]),
            "layer 0, row 5, column 2",
        );
    }
}

fn divergence_is_undone<F: Float>() {
    let (x, classes) = problem::<F>(200);
    for (hidden, last, loss) in [
        (Activation::Relu, Activation::Linear, Loss::MeanSquaredError),
        (Activation::Tanh, Activation::Linear, Loss::MeanSquaredError),
        (Activation::Relu, Activation::Softmax, Loss::CrossEntropy),
        (
            Activation::Tanh,
            Activation::Sigmoid,
            Loss::BinaryCrossEntropy,
        ),
    ] {
        for batch in [1, 32, 200] {
            let optimizers: [Box<dyn Optimizer<F>>; 2] =
                [Box::new(Sgd::new(1e6)), Box::new(Momentum::new(1e6))];
            for optimizer in optimizers {
                let mut network = Network::<F>::builder(6)
                    .layer(9, hidden)
                    .layer(3, last)
                    .build()
                    .unwrap();
                let before = network.loss(loss, Samples::new(&x, &classes)).unwrap();
                let mut trainer = Trainer::new(loss, optimizer).batch_size(batch).epochs(5);
                trainer.set_schedule(Schedule::cosine(trainer.total_steps(200)));
                let result = trainer.fit(&mut network, &x, &classes);
                assert!(
                    matches!(result, Err(Error::Diverged { epoch: 1..=5, .. })),
                    "{loss:?} {batch}: {result:?}"
                );
                assert_refused(result, "try a learning rate below 1000000");
                assert_eq!(
                    network.loss(loss, Samples::new(&x, &classes)).unwrap(),
                    before
                );
                trainer.optimizer_mut().set_rate(0.01);
                assert_eq!(trainer.steps_taken(), 0);
                assert!(
                    trainer
                        .fit(&mut network, &x, &classes)
                        .unwrap()
                        .final_loss()
                        .unwrap()
                        < 0.999 * before
                );
            }
        }
    }
    let mut network = identity::<F>(6, Activation::Linear);
    let mut trainer = Trainer::new(Loss::MeanSquaredError, Sgd::new(1e6));
    assert_refused(
        (0..500).try_for_each(|_| {
            trainer
                .step(&mut network, Samples::new(&x, &classes))
                .map(drop)
        }),
        "diverged",
    );
    assert!(network.parameters().iter().all(|value| value.is_finite()));
}

fn a_heavy_tail_is_not_divergence<F: Float>() {
    let x = Array2::zeros((3, 1));
    let y = [0.0, 1e6, -1e6].map(F::of);
    let mut trainer = Trainer::new(Loss::MeanSquaredError, Adam::new(0.01))
        .batch_size(1)
        .shuffle(false)
        .epochs(3);
    assert!(
        trainer
            .fit(&mut identity::<F>(1, Activation::Linear), &x, &y)
            .unwrap()
            .final_loss()
            .unwrap()
            > 1e11
    );
}

#[test]
fn only_the_chosen_rows_are_looked_at() {
    let (mut x, mut classes) = problem::<f32>(8);
    let mut one_hot = mlp::Targets::<f32>::from(&classes).to_matrix(3).unwrap();
    let mut weights = [1.0; 8];
    x[(1, 2)] = f32::NEG_INFINITY;
    classes[2] = 3;
    one_hot.row_mut(3).fill(0.0);
    one_hot[(4, 1)] = 2.0;
    weights[5] = -1.0;
    let step = |samples: Samples<'_, f32>| trainer().step(&mut classifier(), samples);
    let by_class = Samples::new(&x, &classes).weights(&weights);
    let by_value = Samples::new(&x, &one_hot);
    step(by_class.rows(&[7, 0, 3])).unwrap();
    step(by_value.rows(&[7, 0, 2])).unwrap();
    assert_refused(step(by_class.rows(&[7, 1])), "row 1, column 2 is -inf");
    assert_refused(step(by_class.rows(&[7, 2])), "row 2 has 3");
    assert_refused(step(by_value.rows(&[7, 3])), "row 3 sums to 0");
    assert_refused(step(by_value.rows(&[7, 4])), "row 4, column 1 is 2");
    assert_refused(step(by_class.rows(&[7, 5])), "row 5, column 0 is -1");
}
