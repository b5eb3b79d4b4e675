//! Building a network, looking into it, and predicting.

use crate::support::{assert_close, assert_refused, classifier, values, widened};
use mlp::ndarray::{Array2, s};
use mlp::{Activation, Float, Init, Network, Place, Scratch};

in_both_types!(
    each_init_has_its_deviation,
    all_ways_to_predict_agree,
    views_follow_the_flat_layout
);

fn each_init_has_its_deviation<F: Float>() {
    let glorot = (2.0_f64 / 400.0).sqrt();
    let he = (2.0_f64 / 300.0).sqrt();
    // The fourth moment tells a normal distribution (3) from a uniform one (1.8).
    for (init, deviation, kurtosis) in [
        (Init::GlorotNormal, glorot, 3.0),
        (Init::GlorotUniform, glorot, 1.8),
        (Init::HeNormal, he, 3.0),
        (Init::HeUniform, he, 1.8),
        (Init::LecunNormal, he / 2_f64.sqrt(), 3.0),
    ] {
        let network = Network::<F>::builder(300)
            .layer_with_init(100, Activation::Tanh, init)
            .build()
            .unwrap();
        let layer = network.layer(0).unwrap();
        let moment = |power| {
            layer
                .weights
                .mapv(|weight| (weight.widen() / deviation).powi(power))
                .mean()
                .unwrap()
        };
        assert!(
            moment(1).abs() < 0.02
                && (moment(2) - 1.0).abs() < 0.03
                && (moment(4) - kurtosis).abs() < 0.2,
            "{init:?}"
        );
        assert!(layer.biases.iter().all(|bias| bias.is_zero()));
    }
    let with = |activation, init| {
        Network::<F>::builder(3)
            .layer_with_init(4, activation, init)
            .build()
            .unwrap()
    };
    let default = |activation, seed| {
        Network::<F>::builder(3)
            .layer(4, activation)
            .seed(seed)
            .build()
            .unwrap()
    };
    assert_eq!(
        default(Activation::Relu, 0),
        with(Activation::Relu, Init::HeNormal)
    );
    assert_eq!(
        default(Activation::Tanh, 0),
        with(Activation::Tanh, Init::GlorotUniform)
    );
    assert_ne!(default(Activation::Tanh, 0), default(Activation::Tanh, 1));
    assert_eq!(
        with(Activation::Tanh, Init::Zeros).parameters(),
        [F::zero(); 16]
    );
}

fn all_ways_to_predict_agree<F: Float>() {
    let network = classifier::<F>();
    let x = values::<F>(70, 6);
    let mut scratch = Scratch::new();
    let all = network.predict(&x).unwrap();
    let mut owning = network.clone().into_predictor();
    for (row, expected) in x.rows().into_iter().zip(all.rows()) {
        assert_close(
            "predictor",
            owning.predict(row.as_slice().unwrap()).unwrap(),
            &widened(expected),
        );
        assert_close(
            "predict_one",
            network
                .predict_one(row.as_slice().unwrap(), &mut scratch)
                .unwrap(),
            &widened(expected),
        );
    }
    assert_close(
        "logits",
        owning.logits(x.row(0).as_slice().unwrap()).unwrap(),
        &widened(network.logits(&x).unwrap().row(0)),
    );
    let mut by_row = Array2::zeros((70, 3));
    let mut by_column = Array2::zeros((3, 70)).reversed_axes();
    network.predict_into(&x, &mut by_row, &mut scratch).unwrap();
    network
        .predict_into(&x, &mut by_column, &mut scratch)
        .unwrap();
    assert_eq!([&by_row, &by_column], [&all; 2]);
    assert_eq!(network.predict(x.slice(s![..0, ..])).unwrap().dim(), (0, 3));
}

fn views_follow_the_flat_layout<F: Float>() {
    let numbers: Vec<F> = (0..13).map(|index| F::of(index.into())).collect();
    let mut network = Network::builder(2)
        .layer(3, Activation::Relu)
        .layer(1, Activation::Linear)
        .build_from(&numbers)
        .unwrap();
    assert_eq!(network.layer(0).unwrap().weights[(2, 0)], F::of(4.0));
    assert_eq!(network.weight_ranges(), [0..6, 9..12]);
    let place = |index| {
        network.place(index).map(
            |Place {
                 layer, row, column, ..
             }| (layer, row, column),
        )
    };
    assert_eq!(place(4), Some((0, 2, Some(0))));
    assert_eq!(place(12), Some((1, 0, None)));
    assert_eq!(place(13), None);
    network.layer_mut(1).unwrap().biases.fill(F::one());
    assert_eq!(network.parameters()[12], F::one());
    assert_refused(network.layer(2), "the layer must be below 2, got 2");
    assert_refused(network.set_parameters(&numbers[1..]), "must be 13, got 12");
}

#[test]
fn display_is_a_table_of_layers() {
    let expected = "\
layer  inputs  outputs  activation       parameters
    0       6       20  Relu                    140
    1      20        3  Softmax                  63
203 parameters of type f32";
    assert_eq!(classifier::<f32>().to_string(), expected);
}

#[test]
fn threads_can_share_what_they_should() {
    fn shared<T: Clone + Send + Sync + 'static>() {}
    fn sent<T: Send + 'static>() {}
    shared::<(Network<f32>, mlp::Predictor<'static, f32>, Scratch<f32>)>();
    sent::<(mlp::Trainer<f32>, mlp::Backprop<f32>)>();
    let network = classifier::<f32>();
    let x = values(5, 6);
    let elsewhere =
        std::thread::scope(|scope| scope.spawn(|| network.predict(&x).unwrap()).join().unwrap());
    assert_eq!(elsewhere, network.predict(&x).unwrap());
}

#[test]
fn orthogonal_weights_are_orthogonal_and_favour_no_sign() {
    let weights = |inputs, outputs, gain, seed| {
        let builder = Network::<f64>::builder(inputs).seed(seed);
        let builder = builder.layer_with_init(outputs, Activation::Tanh, Init::Orthogonal(gain));
        builder
            .build()
            .map(|network| network.layer(0).unwrap().weights.to_owned())
    };
    for (inputs, outputs) in [(1, 1), (3, 64), (64, 3), (9, 9), (130, 130)] {
        let w = weights(inputs, outputs, 1.5, 0).unwrap();
        let products = if outputs <= inputs {
            w.dot(&w.t())
        } else {
            w.t().dot(&w)
        };
        let expected = mlp::ndarray::Array2::<f64>::eye(inputs.min(outputs)) * 2.25;
        crate::support::assert_close("products", &products, expected.as_slice().unwrap());
    }
    // A QR decomposition whose signs are left as they fall always gives one sign here.
    let is_positive = |seed: &u64| weights(4, 4, 1.0, *seed).unwrap()[(0, 0)] > 0.0;
    assert!((70..130).contains(&(0..200).filter(is_positive).count()));
    assert_refused(weights(2, 2, f64::NAN, 0), "the gain of Orthogonal");
}
