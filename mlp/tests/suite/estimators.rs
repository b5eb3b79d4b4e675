//! Classifiers and regressors, with their defaults unless a test is about a setting.

use crate::support::{assert_refused, matrix, problem, values};
use mlp::ndarray::{Array2, Axis, concatenate, s};
use mlp::{Classifier, Fit, Float, Model, Regressor};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

in_both_types!(
    a_line_carries_on_past_the_data,
    columns_of_any_scale_are_used_and_constant_ones_are_not,
    bad_data_are_named
);

/// For tests that are not about accuracy.
pub fn quick<F: Float, M>(fit: Fit<'_, F, M>) -> Fit<'_, F, M> {
    fit.hidden(&[12]).members(2).epochs(30).batch_size(16)
}

fn a_line_carries_on_past_the_data<F: Float>() {
    let x = Array2::from_shape_fn((200, 1), |(row, _)| F::of(row as f64 / 20.0));
    let y = concatenate![
        Axis(1),
        x.mapv(|x| F::of(3.0) * x + F::of(2.0)),
        x.mapv(|x| F::of(1e6) - F::of(1e3) * x)
    ];
    let model = Regressor::fit(&x, &y).unwrap();
    assert!(model.score(&x, &y).unwrap() > 0.999);
    for x in [-1.0, 5.0, 11.0] {
        let found = model.predict(&matrix(&[[x]])).unwrap().mapv(F::widen);
        // Within 2% of each target's range.
        assert!(
            (found[(0, 0)] - (3.0 * x + 2.0)).abs() < 0.6
                && (found[(0, 1)] - (1e6 - 1e3 * x)).abs() < 200.0,
            "{x}: {found}"
        );
    }
    let far_out = model.predict(&[[F::max_value()]]).unwrap()[(0, 0)].widen();
    assert!((32.0..100.0).contains(&far_out), "{far_out}");
}

fn columns_of_any_scale_are_used_and_constant_ones_are_not<F: Float>() {
    let x = matrix::<F, 2>(&[[0.1, 1e-20], [0.1, 2e-20], [0.1, 3e-20]]);
    let y = [1.0, 2.0, 3.0].map(F::of);
    let model = Regressor::fit(&x, &y).unwrap();
    assert!(model.score(&x, &y).unwrap() > 0.95);
    let [usual, changed] =
        [0.1, 0.2].map(|first| model.predict(&matrix(&[[first, 2e-20]])).unwrap());
    assert_eq!(usual, changed);
    assert_eq!(
        Regressor::fit(&x, &[F::of(0.7); 3])
            .unwrap()
            .predict(&x)
            .unwrap(),
        matrix(&[[0.7]; 3])
    );
}

fn bad_data_are_named<F: Float>() {
    let (mut x, classes) = problem::<F>(30);
    assert_refused(Classifier::fit(&x, &[1; 30]), "at least two classes");
    assert_refused(Classifier::fit(&x, &classes[1..]), "must be 30, got 29");
    let many = Vec::from_iter(0..10_001);
    assert_refused(
        Classifier::fit(&values::<F>(10_001, 1), &many),
        "at most 10,000 classes",
    );
    assert_refused(
        Classifier::builder()
            .class_names(&["a", "a", "b"])
            .fit(&x, &classes),
        "its own name",
    );
    assert_refused(
        Classifier::builder()
            .class_names(&["a", "b"])
            .fit(&x, &[-1; 30]),
        "row 0 has \"-1\"",
    );
    assert_refused(
        Classifier::fit(x.slice(s![..0, ..]), &classes[..0]),
        "at least one row",
    );
    assert_refused(
        Classifier::builder()
            .class_names(&["a", "b"])
            .fit(&x, &classes),
        "below 2",
    );
    assert_refused(
        Classifier::builder()
            .class_names(&["a", "b"])
            .fit(&x, &["c"; 30]),
        "row 0 has \"c\"",
    );
    assert_refused(
        Classifier::builder()
            .class_weights(&[1.0])
            .fit(&x, &classes),
        "must be 3, got 1",
    );
    assert_refused(
        Classifier::builder().members(0).fit(&x, &classes),
        "the number of members",
    );
    assert_refused(
        Classifier::builder().rate(-1.0).fit(&x, &classes),
        "the learning rate",
    );
    assert_refused(Regressor::fit(&x, &classes), "must be floats");
    assert_refused(
        Regressor::fit(&x, &[F::nan(); 30]),
        "the targets must be finite",
    );
    let model = quick(Classifier::builder()).fit(&x, &classes).unwrap();
    x[(4, 2)] = F::infinity();
    assert_refused(model.predict(&x), "row 4, column 2 is inf");
    assert_refused(Classifier::fit(&x, &classes), "row 4, column 2 is inf");
    assert_refused(model.predict(&values(1, 5)), "must be 6, got 5");
}

#[test]
fn classes_are_learned_and_noise_is_not() {
    let (x, classes) = problem::<f32>(500);
    let model = Classifier::fit(x.slice(s![..300, ..]), &classes[..300]).unwrap();
    assert!(
        model
            .score(x.slice(s![300.., ..]), &classes[300..])
            .unwrap()
            > 0.92
    );
    assert!(
        model
            .probabilities(&x)
            .unwrap()
            .sum_axis(Axis(1))
            .iter()
            .all(|sum| (sum - 1.0).abs() < 1e-5)
    );

    // On pure noise the best epoch is an early one, which stays near a coin toss. The last epoch is
    // sure, and wrong.
    let noise: Vec<usize> = (0..500_usize)
        .map(|row| row.count_ones() as usize % 2)
        .collect();
    let [with_folds, without] = [5, 1].map(|folds| {
        let model = Classifier::builder()
            .folds(folds)
            .fit(x.slice(s![..300, ..]), &noise[..300])
            .unwrap();
        mlp::metrics::log_loss(
            &model.probabilities(x.slice(s![300.., ..])).unwrap(),
            &noise[300..],
        )
        .unwrap()
    });
    assert!(
        with_folds < 0.8 && without > 1.0,
        "{with_folds} and {without}"
    );
}

#[test]
fn one_wild_cell_does_not_flatten_its_column_and_labels_come_in_many_types() {
    let mut x = values::<f32>(300, 1) * 10.0 + 50.0;
    let flags: Vec<bool> = x.iter().map(|&value| value > 50.0).collect();
    x[(7, 0)] = 999_999.0;
    let model = quick(Classifier::builder()).fit(&x, &flags).unwrap();
    assert!(model.score(&x, &flags).unwrap() > 0.95);
    let small = Vec::from_iter(flags.iter().map(|&flag| u8::from(flag)));
    let column = Array2::from_shape_fn((300, 1), |(row, _)| f32::from(flags[row]));
    assert_eq!(quick(Classifier::builder()).fit(&x, &small).unwrap(), model);
    assert_eq!(
        quick(Classifier::builder()).fit(&x, &column).unwrap(),
        model
    );
}

#[test]
fn integers_are_labels_and_not_indices() {
    let x = Array2::from_shape_fn((60, 1), |(row, _)| (row % 3) as f32);
    let probes = [[0.0], [1.0], [2.0]];
    let fit = |labels: [i64; 3]| {
        let truth = labels.repeat(20);
        let model = quick(Classifier::builder()).fit(&x, &truth).unwrap();
        let model = Classifier::<f32>::from_bytes(&model.to_bytes().unwrap()).unwrap();
        assert_eq!(model.score(&x, &truth).unwrap(), 1.0);
        assert_eq!(
            model.predict_names(&probes).unwrap(),
            labels.map(|label| label.to_string())
        );
        model
    };
    let years = fit([2021, 2020, 300]);
    assert_eq!(years.classes(), ["300", "2020", "2021"]);
    assert_eq!(years.probabilities(&probes).unwrap().ncols(), 3);
    assert_eq!(years.predict(&probes).unwrap(), [2021, 2020, 300]);
    assert_eq!(years.score(&probes, &[2, 1, 300]).unwrap(), 1.0 / 3.0);

    let signs = fit([1, -1, 1]);
    assert_eq!(signs.classes(), ["-1", "1"]);
    assert_refused(signs.predict(&probes), "use predict_integers");

    // With names, they are indices, and a class may have no row.
    let named = quick(Classifier::builder()).class_names(&["7", "8", "9", "10"]);
    assert_eq!(
        named
            .fit(&x, &[3, 0, 2].repeat(20))
            .unwrap()
            .predict(&probes)
            .unwrap(),
        [3, 0, 2]
    );
}

#[test]
fn a_row_may_have_several_labels() {
    let x = values::<f32>(200, 3);
    let labels = x.slice(s![.., ..2]).mapv(|value| f32::from(value > 0.0));
    let model = quick(Classifier::builder())
        .class_names(&["east", "north"])
        .fit(&x, &labels)
        .unwrap();
    assert!(model.is_multi_label() && model.score(&x, &labels).unwrap() > 0.95);
    assert_eq!(
        model
            .predict_labels(&[[0.8, 0.8, 0.0], [-0.8, 0.8, 0.0]])
            .unwrap(),
        mlp::ndarray::array![[true, true], [false, true]]
    );
    assert_refused(model.predict(&x), "multi-label");
}

#[test]
fn weights_shift_the_odds_and_a_weight_of_zero_erases_a_row() {
    let x = Array2::<f32>::zeros((200, 1));
    let classes = Vec::from_iter((0..200).map(|row| row % 2));
    let by_row = Vec::from_iter(classes.iter().map(|&class| [1.0, 3.0][class]));
    for fit in [
        Classifier::builder().class_weights(&[1.0, 3.0]),
        Classifier::builder().sample_weights(&by_row),
    ] {
        let second = quick(fit)
            .fit(&x, &classes)
            .unwrap()
            .probabilities(&[[0.0]])
            .unwrap()[(0, 1)];
        assert!((second - 0.75).abs() < 0.02, "{second}");
    }
    let mut x = values::<f32>(41, 2);
    let mut y = values::<f32>(41, 1);
    let mut weights = [1.0; 41];
    let without = quick(Regressor::builder())
        .fit(x.slice(s![..40, ..]), y.slice(s![..40, ..]))
        .unwrap();
    x[(40, 0)] = 1e9;
    y[(40, 0)] = 1e9;
    weights[40] = 0.0;
    assert_eq!(
        quick(Regressor::builder())
            .sample_weights(&weights)
            .fit(&x, &y)
            .unwrap(),
        without
    );
}

#[test]
fn a_seed_gives_the_same_model_on_any_number_of_threads() {
    let (x, classes) = problem::<f32>(100);
    let epochs = AtomicUsize::new(0);
    let fit = |threads, seed| {
        let builder = || {
            quick(Classifier::builder())
                .members(3)
                .patience(99)
                .seed(seed)
                .on_progress(|_| _ = epochs.fetch_add(1, Relaxed))
        };
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| builder().fit(&x, &classes).unwrap())
    };
    assert_eq!(fit(1, 0), fit(4, 0));
    assert_ne!(fit(1, 0), fit(1, 1));
    assert_eq!(epochs.into_inner(), 4 * 3 * 30);
}

#[test]
fn a_file_holds_the_names_the_scaling_and_the_entries() {
    let (x, classes) = problem::<f32>(100);
    let x = x + 1000.0;
    let names = Vec::from_iter(classes.iter().map(|&class| ["z", "a", "10"][class]));
    let mut model = quick(Classifier::builder()).fit(&x, &names).unwrap();
    model.entries_mut().insert("units".into(), "mm".into());
    assert_eq!(model.classes(), ["10", "a", "z"]);
    assert!(model.score(&x, &names).unwrap() > 0.85);
    let bytes = model.to_bytes().unwrap();
    assert_eq!(
        Model::from_bytes(&bytes).unwrap(),
        Model::Classifier(model.clone())
    );
    assert_eq!(
        Classifier::<f64>::from_bytes(&bytes)
            .unwrap()
            .predict_names(&x.mapv(f64::from))
            .unwrap(),
        model.predict_names(&x).unwrap()
    );
    assert_refused(
        Regressor::<f32>::from_bytes(&bytes),
        "it holds a classifier, not a regressor",
    );
    assert_refused(
        Classifier::<f32>::from_bytes(&crate::files::edited(&bytes, ",\"z\"", "")),
        "2 classes do not fit",
    );
    assert_refused(
        Classifier::<f32>::from_bytes(&crate::files::edited(
            &bytes,
            "\"members\":2",
            "\"members\":9999999999",
        )),
        "members.2.0.weight is missing",
    );

    let regressor = quick(Regressor::builder()).fit(&x, x.column(0)).unwrap();
    assert_eq!(
        Regressor::from_bytes(&regressor.to_bytes().unwrap()).unwrap(),
        regressor
    );
}
