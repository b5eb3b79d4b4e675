//! Calls that users expect to compile, and to mean what they say.

use crate::support::{assert_refused, classifier, problem, values};
use mlp::ndarray::{Array1, Array2};
use mlp::optim::{Adam, Momentum};
use mlp::{Activation, Backprop, Classifier, Fit, Loss, Regressor, Trainer, metrics};
use std::error::Error;
use std::fmt::Debug;
use std::sync::atomic::{AtomicUsize, Ordering};

fn brief<'a>() -> Fit<'a, f32, Classifier<f32>> {
    Classifier::builder().hidden(&[16]).members(1).epochs(40)
}

#[test]
fn settings_can_be_read_changed_copied_and_sent() {
    let (x, classes) = problem::<f32>(60);
    let epochs = AtomicUsize::new(0);
    let mut fit = brief()
        .folds(1)
        .on_progress(|_| _ = epochs.fetch_add(1, Ordering::Relaxed));
    fit.settings_mut().epochs = Some(4);
    assert_eq!(fit.settings().hidden, Some(vec![16]));
    assert!(format!("{fit:?}").contains("epochs: Some(4)"));

    let copy = fit.clone();
    let elsewhere = std::thread::scope(|scope| scope.spawn(|| copy.fit(&x, &classes)).join());
    assert_eq!(elsewhere.unwrap().unwrap(), fit.fit(&x, &classes).unwrap());
    assert_eq!(epochs.into_inner(), 8);
}

#[test]
fn a_trainer_is_shared_by_threads_and_changed_in_place() {
    fn shared<T: Sync + Debug>(value: &T) -> &T {
        value
    }
    let (x, classes) = problem::<f32>(60);
    let mut chained = Trainer::new(Loss::CrossEntropy, Momentum::new(0.1).momentum(0.5)).epochs(3);
    let mut changed = Trainer::new(Loss::CrossEntropy, Momentum::new(0.1));
    changed.settings_mut().epochs = 3;
    changed
        .optimizer_mut()
        .set_setting("momentum", 0.5)
        .unwrap();
    assert_eq!(shared(&changed).optimizer().setting("momentum"), Some(0.5));
    assert!(changed.optimizer_mut().set_setting("beta1", 0.5).is_err());

    let [expected, found] = [&mut chained, &mut changed].map(|trainer| {
        let mut network = classifier();
        trainer.fit(&mut network, &x, &classes).unwrap();
        network
    });
    assert_eq!(found, expected);

    changed.settings_mut().batch_size = 0;
    assert_refused(
        changed.fit(&mut classifier(), &x, &classes),
        "the batch size",
    );
}

#[test]
fn a_clone_of_backprop_has_the_gradient() {
    let (x, classes) = problem::<f32>(20);
    let network = classifier();
    let mut backprop = Backprop::new(&network);
    backprop
        .loss_and_gradient(&network, Loss::CrossEntropy, &x, &classes)
        .unwrap();
    assert_eq!(backprop.clone().gradient(), backprop.gradient());
    assert!(backprop.gradient().iter().any(|&slope| slope != 0.0));
}

#[test]
fn labels_come_as_views_and_as_they_were_predicted() {
    let (x, classes) = problem::<f32>(60);
    let labels = Array1::from(classes.clone());
    assert_eq!(
        brief().fit(&x, labels.view()).unwrap(),
        brief().fit(&x, &classes).unwrap()
    );

    let several = Array2::from_shape_fn((60, 2), |cell| x[cell] > 0.0);
    let model = brief().fit(&x, &several).unwrap();
    assert_eq!(model, brief().fit(&x, &several.mapv(f32::from)).unwrap());
    assert_eq!(
        model.score(&x, &model.predict_labels(&x).unwrap()).unwrap(),
        1.0
    );
}

#[test]
fn accuracy_takes_what_a_classifier_predicts() {
    let (x, classes) = problem::<f32>(60);
    let years: Vec<i32> = classes.iter().map(|&class| 2020 + class as i32).collect();
    let model = brief().fit(&x, &years).unwrap();
    let expected = metrics::accuracy::<f32>(&model.probabilities(&x).unwrap(), &classes).unwrap();
    assert!(expected > 0.5);
    assert_eq!(
        metrics::accuracy(&model.predict(&x).unwrap(), &years).unwrap(),
        expected
    );

    let names: Vec<String> = years.iter().map(i32::to_string).collect();
    assert_eq!(
        metrics::accuracy(&model.predict_names(&x).unwrap(), &names).unwrap(),
        expected
    );
    assert_refused(
        metrics::accuracy(&model.predict(&x).unwrap(), &names),
        "both be integers",
    );
    assert_refused(metrics::accuracy(&[1, 2], &[1]), "must be 2, got 1");
}

#[test]
fn nested_lists_become_a_matrix() {
    let matrix = mlp::from_rows(&[vec![1.0, 2.0], vec![3.0, 4.0]]).unwrap();
    assert_eq!(matrix, mlp::ndarray::array![[1.0, 2.0], [3.0, 4.0]]);
    assert_refused(
        mlp::from_rows(&[vec![1.0, 2.0], vec![3.0]]),
        "but row 1 has 1",
    );
    assert_eq!(
        mlp::from_rows::<f32>(&Vec::<Vec<f32>>::new())
            .unwrap()
            .dim(),
        (0, 0)
    );
}

#[test]
fn activations_parse_from_what_they_print() {
    for &activation in Activation::ALL.iter().chain(&[Activation::Elu(-0.25)]) {
        assert_eq!(
            activation.to_string().parse::<Activation>().unwrap(),
            activation
        );
        assert_eq!(
            format!("{activation:?}").parse::<Activation>().unwrap(),
            activation
        );
    }
    for text in ["", "swish", "relu(2)", "elu(", "elu(x)"] {
        assert_refused(text.parse::<Activation>(), "one of linear, sigmoid");
    }
    assert_refused("elu(inf)".parse::<Activation>(), "the alpha of Elu");
}

#[test]
fn layers_are_changed_in_a_loop() {
    let mut network = classifier::<f32>();
    for (mut layer, value) in network.layers_mut().zip([1.0, 2.0]) {
        layer.weights.fill(value);
    }
    for index in 0..network.depth() {
        network.layer_mut(index).unwrap().biases.fill(-1.0);
    }
    let expected = [vec![1.0; 120], vec![-1.0; 20], vec![2.0; 60], vec![-1.0; 3]].concat();
    assert_eq!(network.parameters(), expected);
}

#[test]
fn estimators_pass_through_serde() {
    let (x, classes) = problem::<f32>(60);
    let years: Vec<usize> = classes.iter().map(|class| 2020 + class).collect();
    let mut model = brief().members(2).fit(&x, &years).unwrap();
    model.entries_mut().insert("note".into(), "kept".into());
    let json = serde_json::to_string(&model).unwrap();
    assert_eq!(
        serde_json::from_str::<Classifier<f32>>(&json).unwrap(),
        model
    );
    assert!(serde_json::from_str::<Regressor<f32>>(&json).is_err());
    assert!(
        serde_json::from_str::<Classifier<f32>>(&json.replace("\"2022\"", "\"2022\",\"2023\""))
            .is_err()
    );

    let model = Regressor::builder()
        .hidden(&[4])
        .epochs(2)
        .fit(&x, &values(60, 2))
        .unwrap();
    let json = serde_json::to_string(&model).unwrap();
    assert_eq!(
        serde_json::from_str::<Regressor<f32>>(&json).unwrap(),
        model
    );
}

#[test]
fn a_failed_read_has_the_system_s_error_as_its_source() {
    let mut trainer = Trainer::<f32>::new(Loss::CrossEntropy, Adam::new(0.1));
    let error = trainer.load_checkpoint("no such file").unwrap_err();
    let cause = error
        .source()
        .unwrap()
        .downcast_ref::<std::io::Error>()
        .unwrap();
    assert_eq!(cause.kind(), std::io::ErrorKind::NotFound);
}
