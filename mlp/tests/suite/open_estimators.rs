//! What a fitted model can do besides predicting a batch.

use crate::estimators::quick;
use crate::recipes::{every_recipe, mixed};
use crate::support::{assert_close, assert_refused, noise, problem, widened};
use mlp::ndarray::{Array2, s};
use mlp::{Classifier, Control, Loss, LossFunction, Regressor, Samples, Trainer, optim::Sgd};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[test]
fn a_predictor_agrees_and_allocates_nothing() {
    let model = every_recipe::<f64>();
    let (x, _) = mixed::<f64>(20, 1);
    let mut predictor = model.predictor();
    let mut found = Vec::with_capacity(20);
    let usage = allocation_counter::measure(|| {
        found.extend(
            x.as_slice()
                .unwrap()
                .chunks(3)
                .map(|row| predictor.predict(row).unwrap()[0]),
        );
    });
    assert_eq!(usage.count_total, 0);
    assert_close("values", &found, &widened(&model.predict(&x).unwrap()));
    assert_refused(predictor.predict(&[0.0; 2]), "must be 3, got 2");
    assert_refused(predictor.predict(&[f64::NAN, 0.0, 0.0]), "must be finite");

    let (x, classes) = problem::<f64>(60);
    let model = quick(Classifier::builder()).fit(&x, &classes).unwrap();
    let expected = widened(model.probabilities(&x).unwrap().row(0));
    assert_close(
        "probabilities",
        model.predictor().predict(&x.row(0).to_vec()).unwrap(),
        &expected,
    );
}

#[test]
fn the_members_and_the_scaling_give_the_prediction() {
    let model = every_recipe::<f64>();
    let (x, y) = mixed::<f64>(20, 1);
    let answers = model.member_predictions(&x).unwrap();
    let weighted = answers
        .iter()
        .zip(model.member_weights())
        .map(|(answer, weight)| answer * weight);
    let mean = weighted.fold(Array2::<f64>::zeros((20, 1)), |sum, term| sum + term);
    assert_close("mean", &mean, &widened(&model.predict(&x).unwrap()));

    let features = model.scale_inputs(&x).unwrap();
    let targets = model.scale_targets(&y).unwrap();
    assert_close(
        "targets",
        &model.unscale_outputs(&targets).unwrap(),
        &widened(&y),
    );
    for (member, answer) in model.members().iter().zip(&answers) {
        assert_eq!(
            &model
                .unscale_outputs(&member.predict(&features).unwrap())
                .unwrap(),
            answer
        );
        let mut trainer = Trainer::new(Loss::MeanSquaredError, Sgd::new(0.01));
        assert!(
            trainer
                .step(&mut member.clone(), Samples::new(&features, &targets))
                .unwrap()
                .loss
                < 0.5
        );
    }
}

#[test]
fn derivatives_are_in_the_users_units() {
    let (mut x, y) = mixed::<f64>(300, 1);
    let classes = Vec::from_iter(y.iter().map(|&value| value > 100.0));
    let classifier = quick(Classifier::builder())
        .categories(1, 41)
        .fit(&x, &classes)
        .unwrap();
    let regressor = every_recipe::<f64>();
    // Past the knee, where the input is held back.
    x[(0, 0)] = 7.0;
    x += &mlp::ndarray::array![1e-4, 0.0, 1e-4];
    let check =
        |found: Array2<f64>, predict: &dyn Fn(&Array2<f64>) -> Array2<f64>, output: usize| {
            for column in [0, 2] {
                let [below, above] = [-1e-9, 1e-9].map(|shift| {
                    let mut shifted = x.clone();
                    shifted
                        .column_mut(column)
                        .mapv_inplace(|value| value + shift);
                    predict(&shifted).column(output).to_owned()
                });
                for (found, expected) in found.column(column).iter().zip((above - below) / 2e-9) {
                    assert!(
                        (found - expected).abs() < 1e-3 * (0.5 + expected.abs()),
                        "{found} ≠ {expected}"
                    );
                }
            }
            assert!(found.column(1).iter().all(|&slope| slope == 0.0));
        };
    check(
        regressor.derivatives(&x, 0).unwrap(),
        &|x| regressor.predict(x).unwrap(),
        0,
    );
    check(
        classifier.derivatives(&x, 1).unwrap(),
        &|x| classifier.probabilities(x).unwrap(),
        1,
    );
    assert_refused(regressor.derivatives(&x, 1), "must be below 1");
}

#[test]
fn intervals_cover_their_share_of_unseen_rows() {
    let x = noise::<f32>(8000, 3, 7);
    let errors =
        noise::<f32>(8000, 2, 8).mapv(|value| value.powi(3)) * mlp::ndarray::array![1.0, 50.0];
    let y = &x.slice(s![.., ..2]) * 5.0 + errors;
    let model = quick(Regressor::builder())
        .members(5)
        .fit(x.slice(s![..3000, ..]), y.slice(s![..3000, ..]))
        .unwrap();
    for coverage in [0.5, 0.9, 0.99] {
        let found = model.intervals(x.slice(s![3000.., ..]), coverage).unwrap();
        for target in 0..2 {
            let is_inside = |row: &usize| {
                (found.lower[(*row, target)]..found.upper[(*row, target)])
                    .contains(&y[(3000 + row, target)])
            };
            let share = (0..5000).filter(is_inside).count() as f64 / 5000.0;
            assert!(
                (share - coverage).abs() < 0.1 * (coverage * (1.0 - coverage)).sqrt(),
                "{share} for {coverage}"
            );
        }
    }
    assert_refused(model.intervals(&x, 1.0), "the coverage");
    assert_refused(model.intervals(&x, 0.99999), "too few held-out errors");
    let unchecked = quick(Regressor::builder())
        .folds(1)
        .epochs(1)
        .fit(&x, &y)
        .unwrap();
    assert_refused(unchecked.intervals(&x, 0.5), "too few held-out errors");
}

#[test]
fn further_training_follows_new_rows() {
    let mut model = every_recipe::<f32>();
    let before = model.clone();
    let [(x, y), (later_x, later_y)] = [1, 2].map(|seed| {
        let (x, y) = mixed::<f32>(400, seed);
        let y = y + &x.column(0) * 200.0;
        (x, y)
    });
    assert_refused(
        model.train_further(x.slice(s![.., ..2]), &y),
        "must be 3, got 2",
    );
    assert_eq!(model, before);
    model.train_further(&x, &y).unwrap();
    let [old, new] = [&before, &model].map(|model| model.score(&later_x, &later_y).unwrap());
    assert!(old < 0.75 && new > 0.95, "{old} and {new}");
    assert_eq!(
        model.scale_inputs(&x).unwrap(),
        before.scale_inputs(&x).unwrap()
    );

    let (x, classes) = problem::<f32>(300);
    let mut model = quick(Classifier::builder())
        .epochs(1)
        .fit(x.slice(s![..30, ..]), &classes[..30])
        .unwrap();
    assert_refused(model.train_further(&x, &[7; 300]), "row 0 has 7");
    model.train_further(&x, &classes).unwrap();
    assert!(model.score(&x, &classes).unwrap() > 0.9);
}

#[test]
fn a_loss_of_your_own_is_what_is_fitted() {
    /// Too low costs nine times as much as too high.
    struct Cautious;

    impl LossFunction<f32> for Cautious {
        fn loss_and_gradient(&self, outputs: &[f32], targets: &[f32], gradient: &mut [f32]) -> f32 {
            gradient[0] = if outputs[0] > targets[0] { 0.1 } else { -0.9 };
            gradient[0] * (outputs[0] - targets[0])
        }
    }
    let x = noise::<f32>(1000, 1, 9);
    let y = noise::<f32>(1000, 1, 10) * 10.0;
    let model = Regressor::builder()
        .loss(Cautious)
        .folds(2)
        .hidden(&[8])
        .epochs(30)
        .fit(&x, &y)
        .unwrap();
    let level = model.predict(&x).unwrap().mean().unwrap();
    assert!((level - 8.0).abs() < 0.6, "{level}");
}

#[test]
fn an_observer_can_stop_the_fit() {
    let (x, classes) = problem::<f32>(300);
    let calls = AtomicUsize::new(0);
    let watch = |_| {
        if calls.fetch_add(1, Relaxed) < 30 {
            Control::Continue
        } else {
            Control::Stop
        }
    };
    let model = Classifier::builder()
        .on_progress(watch)
        .fit(&x, &classes)
        .unwrap();
    assert!(calls.into_inner() <= 31 + rayon::current_num_threads());
    assert!(model.members().len() <= 1 + rayon::current_num_threads());
    assert_eq!(model.probabilities(&x).unwrap().dim(), (300, 3));
}
