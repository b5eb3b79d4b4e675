//! Each metric on a case that can be worked out by hand.

use crate::support::{assert_close, assert_refused};
use mlp::metrics::*;
use mlp::ndarray::array;

#[test]
fn of_classes() {
    let scores = array![[0.5, 0.25, 0.25], [0.25, 0.5, 0.25], [0.5, 0.5, 0.0]];
    let truth = [0, 2, 1];
    assert_eq!(accuracy(&scores, &truth).unwrap(), 1.0 / 3.0);
    assert_close(
        "log loss",
        &[log_loss(&scores, &truth).unwrap()],
        &[4.0 / 3.0 * 2_f64.ln()],
    );
    let matrix = ConfusionMatrix::new(&scores, &truth).unwrap();
    assert_eq!(matrix.counts(), array![[1, 0, 0], [1, 0, 0], [0, 1, 0]]);
    assert_eq!(
        matrix.to_string().lines().last(),
        Some("               2  0  1  0")
    );
    assert_refused(accuracy(&scores, &[0, 1, 3]), "below 3");
    assert_refused(accuracy(&scores, &[0, 1]), "must be 3, got 2");

    let binary = array![[0.75], [0.5], [0.0]];
    assert_eq!(
        accuracy(&binary, &array![[1.0], [1.0], [0.0]]).unwrap(),
        2.0 / 3.0
    );
    assert_close(
        "binary",
        &[log_loss(&binary, &[0, 1, 0]).unwrap()],
        &[2_f64.ln()],
    );
    assert!(log_loss(&binary, &[0, 1, 1]).unwrap().is_finite());
}

#[test]
fn of_values() {
    let predicted = array![[2.0], [2.0], [5.0]];
    let truth = [1.0, 2.0, 3.0];
    let found = [
        rmse(&predicted, &truth),
        mae(&predicted, &truth),
        r2(&predicted, &truth),
    ]
    .map(Result::unwrap);
    assert_close("scores", &found, &[(5.0_f64 / 3.0).sqrt(), 1.0, -1.5]);
    assert_eq!(
        (
            r2(&[[0.1]; 3], &[0.1; 3]).unwrap(),
            r2(&predicted, &[0.1; 3]).unwrap()
        ),
        (1.0, 0.0)
    );
    assert_refused(rmse(&array![[f64::NAN]], &[1.0]), "finite");
}
