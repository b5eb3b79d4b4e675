//! Derivatives and problems against finite differences.

use mlp::{
    Activation, Activation::*, Domain, Dual, Loss, Network, Problem, Quantity, Samples, Term,
};
use mlp_check::{GradientCheck, Location, Report, assert_derivatives};

const U: Quantity = Quantity::output(0);
const V: Quantity = Quantity::output(1);

fn network(hidden: &[usize], activation: Activation) -> Network<f64> {
    let builder = Network::builder(3).layers(hidden, activation);
    builder.layer(2, Linear).seed(5).build().unwrap()
}

fn points() -> mlp::ndarray::Array2<f64> {
    Domain::new([-1.0..=1.0, -2.0..=0.5, 0.0..=1.0]).inside(11, 0)
}

#[test]
fn every_activation_has_the_derivatives_that_it_claims() {
    let firsts = [U, V.d(0), U.d(2)];
    let seconds = [U.d(1).d(1), V.d(2).d(0), V.laplacian(0..3), U.d(1)];
    for &activation in Activation::ALL {
        for hidden in [&[5][..], &[5, 6]] {
            let network = network(hidden, activation);
            assert_derivatives(&network, &firsts, &points());
            if !matches!(activation, Relu | LeakyRelu(_) | Selu) {
                assert_derivatives(&network, &seconds, &points());
            }
        }
    }
}

#[test]
fn a_report_covers_each_parameter_and_each_derivative_at_each_point() {
    let network = network(&[4], Tanh);
    let check = GradientCheck::new();
    let report = check.derivatives(&network, &[U, U.d(0), V.laplacian(0..2)], &points());
    assert_eq!(
        report.unwrap().entries.len(),
        network.parameters().len() + 2 * 11
    );
}

#[test]
fn each_function_of_a_residual_has_its_slope() {
    let points = points();
    let targets = points.slice(mlp::ndarray::s![.., ..2]).to_owned();
    for hidden in [&[5][..], &[4, 5]] {
        let network = network(hidden, Tanh);
        let mut problem = Problem::new(&network);
        let k = problem.add_unknown(0.7).unwrap();
        let term = Term::new(
            &points,
            [U, V.d(0), U.d(1).d(2), k],
            |point, [a, b, c, k]| {
                let mut all: Dual<4> = [a.sin(), b.cos(), c.tanh(), (k * a).exp()]
                    .into_iter()
                    .sum();
                all /= 2.0 + b * b;
                all -= point[0];
                [
                    all,
                    (1.0 + a * a).sqrt() - (3.0 - k).ln() + 1.0 / k,
                    a.powi(3) * k.powi(-2) + k.powf(1.5) / 3.0 - b.powi(0),
                    a.abs() + b.max(c) - c.min(0.1) * -k,
                ]
            },
        );
        problem.add(term.weight(0.3)).unwrap();
        problem
            .add(
                Term::values_and_slopes(
                    &points,
                    &targets,
                    &points.select(mlp::ndarray::Axis(1), &[0, 1, 2, 2, 1, 0]),
                )
                .unwrap(),
            )
            .unwrap();
        problem
            .add_samples(Loss::Huber(0.5), Samples::new(&points, &targets))
            .unwrap();
        problem.add_l2(0.1).unwrap();
        let report = GradientCheck::new()
            .problem(&mut problem, &network)
            .unwrap();
        assert!(report.passed(), "{report}");
        assert_eq!(problem.unknowns(), [0.7]);
    }
}

#[test]
fn a_wrong_slope_in_a_residual_is_found() {
    let network = network(&[4], Tanh);
    let mut problem = Problem::new(&network);
    let k = problem.add_unknown(0.7).unwrap();
    let term = Term::new(&points(), [U, k], |_, [u, k]| {
        u + k.apply(k.value().atan(), 1.0 / (1.0 + k.value()))
    });
    problem.add(term).unwrap();
    let report = GradientCheck::new()
        .problem(&mut problem, &network)
        .unwrap();
    let failures: Vec<Location> = report.failures().map(|entry| entry.location).collect();
    assert_eq!(failures, [Location::Unknown(0)]);
}
