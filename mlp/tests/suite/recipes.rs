//! The kinds of member, their weights, and columns of categories.

use crate::files::edited;
use crate::support::{assert_refused, noise};
use mlp::ndarray::{Array1, Array2, s};
use mlp::{Classifier, Error, Float, Recipe, Regressor, metrics};

/// A number, one of 40 categories and a skewed number. Code 40 is in no row.
pub fn mixed<F: Float>(rows: usize, seed: u64) -> (Array2<F>, Array1<F>) {
    let mut x = noise::<f64>(rows, 3, seed);
    x.column_mut(1)
        .mapv_inplace(|value| (20.0 * (value + 1.0)).floor());
    x.column_mut(2).mapv_inplace(|value| (4.0 * value).exp());
    let y = x.map_axis(mlp::ndarray::Axis(1), |row| {
        100.0 * (row[0] + row[1] % 3.0 + row[2].ln() / 4.0)
    });
    (x.mapv(F::of), y.mapv(F::of))
}

/// It has members of each recipe.
pub fn every_recipe<F: Float>() -> Regressor<F> {
    let (x, y) = mixed::<F>(400, 0);
    Regressor::builder()
        .categories(1, 41)
        .folds(2)
        .members(6)
        .hidden(&[16])
        .epochs(25)
        .fit(&x, &y)
        .unwrap()
}

#[test]
fn waves_find_spikes_and_get_the_weight() {
    let x = noise::<f32>(2500, 6, 1);
    let y = x
        .column(0)
        .mapv(|value| f32::from((value * 20.0).floor() % 4.0 == 0.0));
    let fit = |recipes| {
        let builder = Regressor::builder()
            .recipes(recipes)
            .folds(2)
            .hidden(&[32])
            .epochs(40);
        let model = builder
            .fit(x.slice(s![..2000, ..]), y.slice(s![..2000]))
            .unwrap();
        (
            model
                .score(x.slice(s![2000.., ..]), y.slice(s![2000..]))
                .unwrap(),
            model,
        )
    };
    let (smooth, _) = fit(&[Recipe::Smooth]);
    let (all, model) = fit(Recipe::ALL);
    assert!(smooth < 0.3 && all > 0.75, "{smooth} and {all}");
    assert!(
        model
            .members()
            .iter()
            .all(|member| member.embeddings().len() == 6)
    );
    assert!((model.member_weights().iter().sum::<f64>() - 1.0).abs() < 1e-12);
    assert_refused(
        Regressor::builder().recipes(&[]).fit(&x, &y),
        "at least one recipe",
    );
}

#[test]
fn gates_close_on_useless_features() {
    let x = noise::<f32>(600, 12, 2);
    let classes = Vec::from_iter(x.column(3).iter().map(|&value| value > 0.0));
    let builder = Classifier::builder()
        .recipes(&[Recipe::Selective])
        .members(1)
        .folds(1);
    let model = builder.fit(&x, &classes).unwrap();
    let slopes = model
        .derivatives(&x, 1)
        .unwrap()
        .abs()
        .sum_axis(mlp::ndarray::Axis(0));
    assert!(slopes[3] > 0.99 * slopes.sum(), "{slopes}");
}

#[test]
fn data_without_noise_are_fitted_closely() {
    let x = noise::<f32>(700, 2, 3);
    let y = x.column(0).sin() * x.column(1).exp();
    let model = Regressor::builder()
        .members(1)
        .fit(x.slice(s![..600, ..]), y.slice(s![..600]))
        .unwrap();
    let error = metrics::rmse(
        &model.predict(x.slice(s![600.., ..])).unwrap(),
        y.slice(s![600..]),
    )
    .unwrap();
    assert!(error < 0.002 * f64::from(y.std(0.0)), "{error}");
}

#[test]
fn a_noisy_trend_carries_on_past_the_data() {
    let x = noise::<f32>(300, 1, 13);
    let y = &x * 10.0 + noise::<f32>(300, 1, 14);
    let found = Regressor::fit(&x, &y).unwrap().predict(&[[1.3]]).unwrap()[(0, 0)];
    assert!((found - 13.0).abs() < 1.2, "{found}");
}

#[test]
fn many_categories_are_learned_and_an_unseen_one_is_average() {
    let x = Array2::from_shape_fn((3000, 1), |(row, _)| (row % 500) as f32);
    let y = &x.column(0).mapv(|code| 20.0 * (code % 5.0)) + &noise::<f32>(3000, 1, 4).column(0);
    let model = Regressor::builder()
        .categories(0, 501)
        .members(2)
        .epochs(10)
        .fit(&x, &y)
        .unwrap();
    let found = model.predict(&[[401.0], [403.0], [500.0]]).unwrap();
    assert!(
        found
            .iter()
            .zip([20.0, 60.0, 40.0])
            .all(|(found, wanted)| (found - wanted).abs() < 8.0),
        "{found}"
    );

    for code in [501.0, -1.0, 0.5] {
        assert!(matches!(
            model.predict(&[[0.0], [code]]),
            Err(Error::Code {
                row: 1,
                count: 501,
                ..
            })
        ));
        assert_refused(model.predictor().predict(&[code]), "codes in column 0");
    }
    assert_refused(
        Regressor::builder().categories(0, 499).fit(&x, &y),
        "row 499 has 499",
    );
    assert_refused(
        Regressor::builder().categories(1, 9).fit(&x, &y),
        "must be below 1",
    );
}

/// If a row's own target were in its category's mean, training would find it there.
#[test]
fn a_categorys_mean_does_not_give_a_rows_target_away() {
    let x = Array2::from_shape_fn((1000, 1), |(row, _)| (row / 2) as f32);
    let shared = noise::<f32>(500, 1, 5);
    let y =
        &x.column(0).mapv(|code| shared[(code as usize, 0)]) + &noise::<f32>(1000, 1, 6).column(0);
    let lowest = std::sync::Mutex::new(f64::MAX);
    let note = |progress: mlp::Progress| {
        let mut lowest = lowest.lock().unwrap();
        *lowest = lowest.min(progress.epoch.validation_loss.unwrap());
    };
    Regressor::builder()
        .categories(0, 500)
        .members(1)
        .epochs(20)
        .on_progress(note)
        .fit(&x, &y)
        .unwrap();
    // The other row explains a quarter of the variance. With its own target, it would be three.
    assert!((0.6..0.95).contains(&lowest.into_inner().unwrap()));
}

#[test]
fn every_recipe_is_stored_and_has_the_same_bits_on_any_threads() {
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
    };
    let (x, y) = mixed::<f32>(400, 0);
    let fit = || {
        Regressor::builder()
            .categories(1, 41)
            .hidden(&[8])
            .epochs(4)
            .fit(&x, &y)
            .unwrap()
    };
    assert_eq!(on(1).install(fit), on(3).install(fit));

    let model = every_recipe::<f32>();
    let bytes = model.to_bytes().unwrap();
    assert_eq!(Regressor::from_bytes(&bytes).unwrap(), model);
    assert_eq!(
        postcard::from_bytes::<Regressor<f32>>(&postcard::to_allocvec(&model).unwrap()).unwrap(),
        model
    );
    for (from, to, words) in [
        ("[[1,41]]", "[[1,0]]", "statistics for each code"),
        ("[[1,41]]", "[[1,3]]", "statistics for each code"),
        (
            "\"curves\":[0,2]",
            "\"curves\":[0]",
            "the scaling of the inputs",
        ),
    ] {
        assert_refused(
            Regressor::<f32>::from_bytes(&edited(&bytes, from, to)),
            words,
        );
    }
}
