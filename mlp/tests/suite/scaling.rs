//! What the estimators' scaling keeps, and what it holds back.

use crate::estimators::quick;
use crate::support::values;
use mlp::ndarray::{Array1, Array2, Axis, s};
use mlp::{Classifier, Fit, Regressor};

fn column(values: impl IntoIterator<Item = f32>) -> Array2<f32> {
    Array1::from_iter(values).insert_axis(Axis(1))
}

#[track_caller]
fn assert_follows_y_equals_x(x: &Array2<f32>, probes: &[f32], within: f32) {
    let model = Regressor::fit(x, x).unwrap();
    for &probe in probes {
        let found = model.predict(&[[probe]]).unwrap()[(0, 0)];
        assert!((found - probe).abs() < within, "{found} for {probe}");
    }
}

#[test]
fn a_period_in_the_rows_does_not_decide_the_scale() {
    for period in [2, 3] {
        let rows = 1000 * (period - 1) + 2;
        let size = |row: usize| if row % period == 1 { 10_000.0 } else { 10.0 };
        let x = column((0..rows).map(|row| size(row) * row as f32 / rows as f32));
        assert_follows_y_equals_x(&x, &[1000.0, 5000.0, 9000.0], 200.0);
    }
}

#[test]
fn a_small_group_of_large_values_is_not_flattened() {
    let size = |row: usize| {
        if row < 30 {
            1000.0 + 33.0 * row as f32
        } else {
            row as f32 / 1000.0
        }
    };
    assert_follows_y_equals_x(&column((0..1000).map(size)), &[1100.0, 1900.0], 60.0);
}

#[test]
fn a_heavy_tail_is_learned() {
    // The sum of twelve uniform values from −1 to 1 is nearly normal, with a deviation of 2.
    let uniform = values::<f32>(2500, 13);
    let amount = uniform.slice(s![.., 1..]).sum_axis(Axis(1)).exp();
    let factor = &uniform.column(0) / 2.0 + 1.0;
    let x = mlp::ndarray::stack![Axis(1), amount, factor];
    let y = &amount * &factor;
    let model = Regressor::fit(x.slice(s![..2000, ..]), y.slice(s![..2000])).unwrap();
    let score = model
        .score(x.slice(s![2000.., ..]), y.slice(s![2000..]))
        .unwrap();
    assert!(score > 0.96, "{score}");
}

#[test]
fn strays_and_markers_do_not_flatten_their_column() {
    let marked = Vec::from_iter((0..300).step_by(12).map(|row| (row, -9999.0)));
    for strays in [&marked[..], &[(3, 1e4), (40, 7e8), (41, 1e6), (90, -1e30)]] {
        let mut x = values::<f32>(300, 1) * 10.0 + 50.0;
        let flags: Vec<bool> = x.iter().map(|&value| value > 50.0).collect();
        strays.iter().for_each(|&(row, stray)| x[(row, 0)] = stray);
        let model = quick(Classifier::builder()).fit(&x, &flags).unwrap();
        assert_eq!(model.predict(&[[48.0], [52.0]]).unwrap(), [0, 1]);
    }
}

type Settings = Fit<'static, f64, Regressor<f64>>;

/// What the networks are given for `probe`, after a fit to one column of `data`.
fn scaled(settings: Settings, data: &[f64], probe: f64) -> f64 {
    // Targets of −1 and 1 are standardised already, and a network without a hidden layer can be
    // inverted.
    let x = Array1::from(data.repeat(2)).insert_axis(Axis(1));
    let y = [vec![-1.0; data.len()], vec![1.0; data.len()]].concat();
    let model = settings
        .hidden(&[])
        .members(1)
        .epochs(1)
        .fit(&x, &y)
        .unwrap();
    let &[weight, bias] = model.members()[0].parameters() else {
        panic!("it has one weight")
    };
    (model.predict(&[[probe]]).unwrap()[(0, 0)] - bias) / weight
}

#[test]
fn inputs_are_scaled_and_clipped_as_the_settings_say() {
    let default = Regressor::builder;
    // The mean is 10, and the deviation 2. The data reach 1 deviation, so the knee is at 3.
    let two = [8.0, 12.0];
    let skewed = [0.0, 0.0, 0.0, 0.0, 10.0];
    for (settings, data, probe, expected) in [
        (default(), &two[..], 16.0, 3.0),
        (
            default(),
            &two,
            24.0,
            3.0 + 4.0 / (1.0_f64 + 16.0 / 9.0).sqrt(),
        ),
        (default(), &two, -1e300, -6.0),
        (
            default().scale_inputs(true).clip_inputs(true),
            &two,
            1e9,
            6.0,
        ),
        (default().clip_inputs(false), &two, 1010.0, 500.0),
        (default().scale_inputs(false), &two, 1010.0, 1010.0),
        (default(), &skewed, 1e9, 9.0),
        (default(), &skewed.map(|value| -value), 1e9, 9.0),
        (default(), &[0.0, 0.0, 1.0], 1.0, 1.0),
        (default(), &[0.0, 0.0, 1.0], 1e9, 6.0),
        // A stray lies over 30 spans from the rest.
        (default(), &[8.0, 12.0, 133.0], 12.0, 1.0),
        (default(), &[-113.0, 8.0, 12.0], 12.0, 1.0),
        (default(), &[8.0, 12.0, 130.0], 50.0, 0.0),
        (default(), &[-110.0, 8.0, 12.0], -30.0, 0.0),
        (
            default().clip_inputs(false),
            &[8.0, 12.0, 280.0],
            100.0,
            0.0,
        ),
        (default(), &[8.0, 12.0, 500.0, 600.0], 280.0, 0.0),
    ] {
        let found = scaled(settings, data, probe);
        assert!(
            (found - expected).abs() < 1e-6,
            "{probe} after {data:?} is {found}, not {expected}"
        );
    }
}
