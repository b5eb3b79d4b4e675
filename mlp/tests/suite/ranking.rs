//! Metrics of ranking and calibration. The expected values are scikit-learn 1.10's, on scores with
//! many ties, of which some lie on the edges of bins.

use crate::support::{assert_close, assert_refused};
use mlp::metrics::*;
use mlp::ndarray::{Array2, Axis, concatenate};

fn tied() -> (Array2<f64>, Vec<usize>) {
    let scores = Array2::from_shape_fn((40, 1), |(row, _)| (row * 7 % 11) as f64 / 10.0);
    let truth = (0..40).map(|row| usize::from(row * 7 % 11 + row % 5 * 2 > 8));
    (scores, truth.collect())
}

#[test]
fn areas_equal_scikit_learns() {
    let (scores, truth) = tied();
    for scores in [concatenate![Axis(1), 1.0 - &scores, scores], scores] {
        let areas = [
            roc_auc(&scores, &truth).unwrap(),
            average_precision(&scores, &truth).unwrap(),
        ];
        assert_close("areas", &areas, &[0.8863636363636364, 0.9039100791781869]);
    }
    let mut scores =
        Array2::from_shape_fn((40, 3), |(row, class)| (row % [4, 3, 5][class] + 1) as f64);
    scores /= &scores.sum_axis(Axis(1)).insert_axis(Axis(1));
    let truth = Vec::from_iter((0..40_usize).map(|row| (row * row + row / 7) % 3));
    let areas = [
        roc_auc(&scores, &truth).unwrap(),
        average_precision(&scores, &truth).unwrap(),
    ];
    assert_close(
        "three classes",
        &areas,
        &[0.5404456654456655, 0.4012524060026384],
    );
    assert_refused(thresholds(&scores, &truth), "for two classes");
    assert_refused(
        roc_auc(&[[0.2], [0.4]], &[1_usize, 1]),
        "each of two classes",
    );
}

#[test]
fn thresholds_equal_scikit_learns() {
    let (scores, truth) = tied();
    let all = thresholds(&scores, &truth).unwrap();
    let counts = |count: fn(&Threshold) -> usize| Vec::from_iter(all.iter().map(count));
    assert_eq!(
        counts(|it| it.false_positives),
        [0, 0, 1, 1, 3, 3, 6, 8, 12, 14, 18]
    );
    assert_eq!(
        counts(|it| it.true_positives),
        [4, 8, 10, 14, 16, 19, 19, 21, 21, 22, 22]
    );
    let best = best_threshold(&scores, &truth, Threshold::f1).unwrap();
    let expected = [0.5, 0.8636363636363636, (19.0 / 22.0 + 15.0 / 18.0) / 2.0];
    assert_close(
        "best",
        &[best.score, best.f1(), best.balanced_accuracy()],
        &expected,
    );
}

#[test]
fn calibration_equals_scikit_learns() {
    let (scores, truth) = tied();
    let of = |bins, part: fn(&Bin) -> f64| {
        Vec::from_iter(calibration(&scores, &truth, bins).unwrap().iter().map(part))
    };
    let observed = [1.0 / 11.0, 2.0 / 7.0, 5.0 / 7.0, 6.0 / 7.0, 1.0];
    assert_close("observed", &of(5, |bin| bin.observed), &observed);
    let predicted = [
        0.1,
        0.34285714285714286,
        0.5571428571428572,
        0.7428571428571429,
        0.95,
    ];
    assert_close("predicted", &of(5, |bin| bin.predicted), &predicted);
    let observed = [1.0 / 7.0, 0.0, 0.5, 0.0, 1.0, 0.5, 1.0, 2.0 / 3.0, 1.0, 1.0];
    assert_close("ten bins", &of(10, |bin| bin.observed), &observed);
    assert_refused(calibration(&scores, &truth, 0), "the number of bins");
}
