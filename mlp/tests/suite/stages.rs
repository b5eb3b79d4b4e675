//! Norms, residual blocks and embeddings on each way in. `tests/kernels` has their arithmetic.

use crate::support::{assert_close, assert_refused, codes_among, problem, values};
use crate::support::{widened, with_every_stage};
use crate::training::busy_trainer;
use mlp::ndarray::Array2;
use mlp::{Activation::*, Backprop, Builder, Embedding, Error, Float, LayerNorm, Loss};
use mlp::{Network, Samples, Scratch};

in_both_types!(each_way_to_predict_agrees, files_and_serde_keep_every_stage);

fn start() -> Builder<f32> {
    Network::builder(4)
}

#[test]
fn a_bad_combination_is_refused() {
    let codes = |count, width| Embedding::Categories { count, width };
    let periodic = |frequencies, deviation| Embedding::Periodic {
        frequencies,
        deviation,
    };
    let embedded = |column, embedding| start().embed(column, embedding).layer(1, Linear);
    let normed = |norm| start().layer_norm_with(norm).layer(1, Linear);
    for (builder, words) in [
        (
            start().residual(|it| it.layer(5, Relu)),
            "must give 4, got 5",
        ),
        (start().layer(4, Relu).residual(|it| it), "residual block"),
        (
            start().layer(4, Relu).residual(Builder::layer_norm),
            "residual block",
        ),
        (start().layer_norm(), "at least one layer"),
        (start().layer(1, Relu).layer_norm(), "would always give 0"),
        (
            start().layer(4, Relu).activation(Tanh),
            "an activation must follow",
        ),
        (
            start().activation(Tanh).layer(4, Relu),
            "an activation must follow",
        ),
        (start().layer(4, Relu).batch_norm(1e-5), "StateDict"),
        (normed(LayerNorm::new().epsilon(0.0)), "epsilon"),
        (embedded(4, codes(3, 2)), "must be below 4, got 4"),
        (
            embedded(1, codes(3, 2)).embed(1, codes(3, 2)),
            "column 1 has more",
        ),
        (embedded(1, codes(0, 2)), "the number of categories"),
        (embedded(1, codes(3, 0)), "at least one value"),
        (embedded(1, codes(3, usize::MAX)), "past the limit"),
        (embedded(1, periodic(usize::MAX, 1.0)), "past the limit"),
        (embedded(1, periodic(2, 0.0)), "deviation"),
    ] {
        assert_refused(builder.build(), words);
    }
}

#[test]
fn a_bad_code_is_refused_on_every_way_in() {
    let start = with_every_stage::<f32>();
    let (x, classes) = problem::<f32>(300);
    let good = codes_among(&start, x);
    for code in [7.0, -1.0, 2.5, 1e30] {
        let mut x = good.clone();
        x[(290, 4)] = code;
        let samples = Samples::new(&x, &classes);
        let mut network = start.clone();
        let mut backprop = Backprop::new(&start);
        let errors = [
            start.predict(&x).err(),
            start.logits(&x).err(),
            start.loss(Loss::CrossEntropy, samples).err(),
            backprop.forward(&start, &x).err(),
            backprop
                .loss_and_gradient_of(&start, Loss::CrossEntropy, samples)
                .err(),
            busy_trainer().fit(&mut network, &x, &classes).err(),
            busy_trainer().step(&mut network, samples).err(),
        ];
        for (way, error) in errors.into_iter().enumerate() {
            let is_named = matches!(
                error,
                Some(Error::Code {
                    row: 290,
                    column: 4,
                    count: 7,
                    ..
                })
            );
            assert!(is_named, "{code} by way {way}: {error:?}");
        }
        let row = x.row(290).to_vec();
        assert_refused(start.predictor().predict(&row), "codes in column 4");
        assert_refused(
            start.predict_one(&row, &mut Scratch::new()),
            "codes in column 4",
        );
        let mut trainer = busy_trainer();
        let run = trainer
            .run(Samples::new(&good, &classes))
            .validation(samples);
        assert_refused(run.fit(&mut network), "in the validation set, the codes");
        assert_eq!(network, start);
    }
}

fn each_way_to_predict_agrees<F: Float>() {
    let network = with_every_stage::<F>();
    let x = codes_among(&network, values::<F>(70, 6));
    let expected = network.predict(&x).unwrap();
    let mut predictor = network.predictor();
    let mut scratch = Scratch::new();
    for (row, expected) in x.rows().into_iter().zip(expected.rows()) {
        let row = row.to_vec();
        let expected = widened(expected);
        assert_close("predictor", predictor.predict(&row).unwrap(), &expected);
        assert_close(
            "one",
            network.predict_one(&row, &mut scratch).unwrap(),
            &expected,
        );
    }
}

#[test]
fn forward_and_backward_apart_give_the_same_gradient() {
    let network = with_every_stage::<f64>();
    for rows in [1, 5, 150] {
        let x = codes_among(&network, values::<f64>(rows, 6));
        let y = values::<f64>(rows, 3);
        let mut whole = Backprop::new(&network).with_input_gradient();
        let mut apart = whole.clone();
        whole
            .loss_and_gradient(&network, Loss::MeanSquaredError, &x, &y)
            .unwrap();
        let errors: Array2<f64> = &apart.forward(&network, &x).unwrap() - &y;
        apart
            .backward(&network, &(errors * 2.0 / y.len() as f64))
            .unwrap();
        assert_close("gradient", apart.gradient(), whole.gradient());
        let expected = widened(whole.input_gradient().unwrap());
        assert_close("inputs", apart.input_gradient().unwrap(), &expected);
    }
}

fn files_and_serde_keep_every_stage<F>()
where
    F: Float + serde::Serialize + serde::de::DeserializeOwned,
{
    for network in [with_every_stage::<F>(), crate::support::classifier()] {
        let bytes = network.to_bytes().unwrap();
        assert_eq!(Network::<F>::from_bytes(&bytes).unwrap(), network);
        let json = serde_json::to_string(&network).unwrap();
        assert_eq!(serde_json::from_str::<Network<F>>(&json).unwrap(), network);
        // This format has no names, so it cannot tell that a field was left out.
        let packed = postcard::to_allocvec(&network).unwrap();
        assert_eq!(
            postcard::from_bytes::<Network<F>>(&packed).unwrap(),
            network
        );
    }
}
