//! Equations, known values and samples under the solvers.

use crate::support::{assert_refused, classifier, problem, values};
use mlp::ndarray::{Array1, Array2, Axis, array};
use mlp::optim::{Adam, Optimizer, Reason, Solver};
use mlp::{Activation::*, Control, Domain, Float, Loss, Network, Problem, Quantity, Samples, Term};

const U: Quantity = Quantity::output(0);
const V: Quantity = Quantity::output(1);

fn solvers() -> [Solver; 3] {
    [
        Solver::lbfgs(),
        Solver::broyden(),
        Solver::levenberg_marquardt(),
    ]
}

fn network<F: Float>(inputs: usize, hidden: &[usize], outputs: usize) -> Network<F> {
    let builder = Network::builder(inputs).layers(hidden, Tanh);
    builder.layer(outputs, Linear).build().unwrap()
}

/// `u′ = v` and `v′ = −k u`, with readings of `u = sin 2t`. So `k` is 4.
fn oscillator<F: Float>(network: &Network<F>) -> Problem<'static, F> {
    let times = Domain::new([0.0..=1.5]);
    let read_at = times.grid(&[6]).unwrap();
    let readings = read_at.mapv(|t| (2.0 * t).sin());
    let mut problem = Problem::new(network);
    let k = problem.add_unknown(1.0).unwrap();
    let motion = Term::new(
        &times.inside(37, 0),
        [U, V, U.d(0), V.d(0), k],
        |_, [u, v, u_t, v_t, k]| [u_t - v, v_t + k * u],
    );
    problem.add(motion).unwrap();
    problem
        .add(Term::known(&read_at, &[U], &readings).unwrap().weight(10.0))
        .unwrap();
    problem
}

#[test]
fn each_solver_recovers_the_constant_of_a_system() {
    fn error<F: Float>(hidden: &[usize], solver: Solver) -> f64 {
        let mut network = network::<F>(1, hidden, 2);
        let mut problem = oscillator(&network);
        let outcome = problem.solve(&mut network, &solver).unwrap();
        let losses = problem.term_losses(&network).unwrap();
        assert!((losses.iter().sum::<f64>() - outcome.value).abs() <= 0.01 * outcome.value);
        (problem.unknowns()[0] - 4.0).abs()
    }
    for hidden in [&[8][..], &[5, 5]] {
        for (solver, bound) in solvers().into_iter().zip([3e-3, 1e-5, 1e-5]) {
            let solver = solver.target(1e-14);
            let errors = [error::<f64>(hidden, solver), error::<f32>(hidden, solver)];
            assert!(
                errors[0] < bound && errors[1] < 1e-2,
                "{solver:?}: {errors:?}"
            );
        }
    }
}

#[test]
fn levenberg_marquardt_sees_the_loss_and_the_gradient_that_the_others_do() {
    let x = values::<f64>(45, 3);
    let y = values::<f64>(45, 2);
    let weights: Array1<f64> = (0..45).map(|row| f64::from(row % 4)).collect();
    let rows: Vec<usize> = (3..40).rev().collect();
    let mut network = (Network::builder(3).layer(6, Gelu))
        .residual(|block| block.layer_norm().layer(6, Tanh))
        .layer(2, Linear)
        .build()
        .unwrap();
    let mut problem = Problem::new(&network);
    let k = problem.add_unknown(0.5).unwrap();
    let term = Term::new(&x, [U.laplacian(0..2), V.d(2), k], |_, [a, b, k]| {
        [a * k, b - k]
    });
    let samples = Samples::new(&x, &y).weights(&weights).rows(&rows);
    problem.add(term.weight(0.2)).unwrap();
    problem
        .add_samples(Loss::MeanSquaredError, samples)
        .unwrap();
    problem.add_l2(0.01).unwrap();

    assert_both_ways_agree(&mut problem, &mut network);

    // Alone in a problem, each channel decides which entry of the gradient is the steepest.
    for quantity in [V.d(1), U.d(0).d(2), V.laplacian(0..3)] {
        let mut network = self::network::<f64>(3, &[4, 4], 2);
        let mut problem = Problem::new(&network);
        problem
            .add(Term::new(&x, [quantity], |point, [q]| q - point[0]))
            .unwrap();
        assert_both_ways_agree(&mut problem, &mut network);
    }
}

fn assert_both_ways_agree(problem: &mut Problem<'_, f64>, network: &mut Network<f64>) {
    let mut reported = Vec::new();
    let solver = Solver::levenberg_marquardt().max_steps(1);
    let observer = |iteration: &mlp::optim::Iteration, _: &Network<f64>| reported.push(*iteration);
    problem.solve_with(network, &solver, observer).unwrap();
    let loss = problem.loss_and_gradient(network).unwrap();
    let gradient = problem.gradient().iter().chain(problem.unknowns_gradient());
    let steepest = gradient.fold(0.0, |largest, slope| slope.abs().max(largest));
    approx::assert_relative_eq!(reported[0].value, loss, max_relative = 1e-12);
    approx::assert_relative_eq!(reported[0].steepest, steepest, max_relative = 1e-10);
}

#[test]
fn samples_give_the_ridge_solution() {
    // The mean of (w x + b − y)², plus w² / 2, is least at w = 8/7 and b = 1.
    let x = array![[-1.0], [0.0], [1.0]];
    let y = [-1.0, 1.0, 3.0];
    for solver in solvers() {
        let mut network = network::<f64>(1, &[], 1);
        let mut problem = Problem::new(&network);
        problem
            .add_samples(Loss::MeanSquaredError, Samples::new(&x, &y))
            .unwrap();
        let outcome = problem
            .add_l2(1.0)
            .unwrap()
            .solve(&mut network, &solver)
            .unwrap();
        assert!(matches!(
            outcome.reason,
            Reason::Minimum | Reason::GradientTolerance
        ));
        approx::assert_abs_diff_eq!(network.parameters(), &[8.0 / 7.0, 1.0][..], epsilon = 1e-7);
    }
}

#[test]
fn a_classifier_takes_the_solvers_that_need_no_squares() {
    let (x, classes) = problem::<f32>(100);
    let solve = |solver: Solver| {
        let mut network = classifier::<f32>();
        let mut problem = Problem::new(&network);
        problem.add_samples(Loss::CrossEntropy, Samples::new(&x, &classes))?;
        problem.solve(&mut network, &solver.max_steps(60))?;
        mlp::metrics::accuracy(&network.predict(&x)?, &classes)
    };
    assert_eq!(solve(Solver::lbfgs()).unwrap(), 1.0);
    assert_eq!(solve(Solver::broyden()).unwrap(), 1.0);
    assert_refused(
        solve(Solver::levenberg_marquardt()),
        "needs the loss MeanSquaredError",
    );
}

#[test]
fn slopes_teach_what_values_alone_cannot() {
    // At these points, sin πx is 0. The second input does not matter.
    let x = array![[-1.0, 0.3], [0.0, 0.3], [1.0, 0.3]];
    let slopes = array![[-1.0, 0.0], [1.0, 0.0], [-1.0, 0.0]] * std::f64::consts::PI;
    let mut network = network::<f64>(2, &[6], 1);
    network
        .fit_slopes(&x, &Array2::zeros((3, 1)), &slopes, &Solver::broyden())
        .unwrap();
    assert!((0.5..1.5).contains(&network.predict(&[[0.5, 0.3]]).unwrap()[(0, 0)]));
    let misfit = network.fit_slopes(&x, &x, &slopes, &Solver::broyden());
    assert_refused(misfit, "columns must be 1, got 2");
}

#[test]
fn points_are_redrawn_where_the_residual_is_large() {
    let line = Domain::new([0.0..=1.0]);
    let mut network = network::<f64>(1, &[3], 1);
    let bump = Term::new(&line.inside(400, 0), [U], |point, [u]| {
        0.01 * u.tanh() + if point[0] > 0.9 { 100.0 } else { 0.0 }
    });
    let mut problem = Problem::new(&network);
    problem
        .add(bump.redraw(2, |count, seed| line.inside(count, seed)))
        .unwrap();
    let in_the_bump = |problem: &Problem<'_, f64>| {
        let points = problem.points().next().unwrap();
        points.iter().filter(|&&x| x > 0.9).count()
    };
    problem
        .solve(&mut network, &Solver::lbfgs().max_steps(2))
        .unwrap();
    assert!((38..=42).contains(&in_the_bump(&problem)));
    problem
        .solve(&mut network, &Solver::lbfgs().max_steps(3))
        .unwrap();
    assert!(
        (175..=197).contains(&in_the_bump(&problem)),
        "{}",
        in_the_bump(&problem)
    );
}

#[test]
fn an_optimizer_can_take_the_gradient() {
    let mut network = network::<f32>(1, &[8], 2);
    let mut problem = oscillator(&network);
    let first = problem.loss_and_gradient(&network).unwrap();
    let mut adam = Adam::new(0.02);
    for _ in 0..300 {
        problem.loss_and_gradient(&network).unwrap();
        adam.step(network.parameters_mut(), problem.gradient())
            .unwrap();
    }
    assert!(problem.loss_and_gradient(&network).unwrap() < first / 4.0);
}

#[test]
fn an_observer_stops_with_the_network_that_it_saw() {
    for solver in solvers() {
        let mut network = network::<f64>(1, &[8], 2);
        let mut seen = None;
        let outcome = oscillator(&network).solve_with(&mut network, &solver, |_, network| {
            seen = Some(network.clone());
            Control::Stop
        });
        assert_eq!(outcome.unwrap().reason, Reason::Observer);
        assert!(seen == Some(network));
    }
}

#[test]
fn faults_are_named_and_the_network_stays() {
    let mut network = network::<f64>(1, &[3], 1);
    let before = network.clone();
    let points = array![[1.0], [0.0]];
    let term = || Term::new(&points, [U], |point, [u]| u / point[0]);
    let mut problem = Problem::new(&network);
    assert_refused(
        problem.solve(&mut network, &Solver::lbfgs()),
        "at least one term",
    );
    assert_refused(
        problem.add(term().weight(-1.0)),
        "in term 0, the weight of a term",
    );
    assert_refused(
        problem.add(term().redraw(0, |_, _| points.clone())),
        "between two draws",
    );
    assert_refused(
        problem.add(Term::new(&[[0.0; 2]], [U], |_, [u]| u)),
        "must be 1, got 2",
    );
    let foreign = Problem::new(&network).add_unknown(1.0).unwrap();
    assert_refused(
        problem.add(Term::new(&points, [foreign], |_, [k]| k)),
        "another problem",
    );
    let known = Term::known(&points, &[U], &points).unwrap();
    assert_refused(
        problem.add(known.redraw(5, |_, _| points.clone())),
        "cannot be redrawn",
    );
    assert_refused(Term::known(&points, &[U], &[[1.0]]), "must be 2, got 1");

    problem
        .add(term().redraw(9, |_, _| points.clone()))
        .unwrap();
    assert_refused(problem.redraw(&network), "points drawn must be 10, got 2");
    for solver in solvers() {
        let failed = problem.solve(&mut network, &solver);
        assert_refused(
            failed,
            "in term 0, residuals and their slopes must be finite, but one at the point [0.0]",
        );
    }
    let tight = Solver::broyden().memory_limit(100);
    assert_refused(problem.solve(&mut network, &tight), "past its limit of 100");
    assert!(network == before);
}

#[test]
fn memory_does_not_grow_with_the_points() {
    let peak = |count: usize, solver: Solver| {
        let mut network = network::<f64>(1, &[3, 3], 1);
        let points = Domain::new([0.0..=1.0]).inside(count, 0);
        let mut problem = Problem::new(&network);
        problem
            .add(Term::new(&points, [U.d(0).d(0)], |_, [u_xx]| u_xx - 1.0))
            .unwrap();
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(1)
            .build()
            .unwrap();
        pool.install(|| {
            let solve = || drop(problem.solve(&mut network, &solver.max_steps(1)));
            allocation_counter::measure(solve).bytes_max
        })
    };
    for solver in solvers() {
        let [few, many] = [17_000, 68_000].map(|count| peak(count, solver));
        assert!(many < few + 4096, "{solver:?}: {few}, {many}");
    }
}

#[test]
fn a_domain_is_covered_evenly() {
    let domain = Domain::new([0.0..=4.0, -2.0..=2.0]);
    let mut cells = [0; 16];
    for point in domain.inside(1600, 3).rows() {
        cells[4 * point[0] as usize + (point[1] + 2.0) as usize] += 1;
    }
    // Random points would be off by about 10.
    assert!(
        cells.iter().all(|count| (95..=105).contains(count)),
        "{cells:?}"
    );
    assert_ne!(domain.inside(1, 3), domain.inside(1, 4));

    let sides = domain.sides(0..2, 8, 0).unwrap();
    assert_eq!(sides.column(0).to_vec()[..4], [0.0, 0.0, 4.0, 4.0]);
    assert_eq!(sides.column(1).to_vec()[4..], [-2.0, -2.0, 2.0, 2.0]);
    let grid = domain.grid(&[2, 3]).unwrap();
    assert_eq!(
        grid.select(Axis(0), &[0, 1, 5]),
        array![[0.0, -2.0], [0.0, 0.0], [4.0, 2.0]]
    );
    assert_refused(domain.sides(0..2, 3, 0), "at least the number of sides");
    assert_refused(domain.sides([2], 8, 0), "must be below 2");
    assert_refused(domain.grid(&[usize::MAX, 2]), "not enough memory");
}

#[test]
fn slopes_are_fitted_in_any_units() {
    // The centre and the spread of the inputs, and of the values.
    let units = [
        [0.0, 1.0, 0.0, 1000.0],
        [0.0, 1.0, 100.0, 1.0],
        [500.0, 20.0, 1.0, 1e-9],
    ];
    for [x_centre, x_spread, y_centre, y_spread] in units {
        for solver in solvers() {
            let unit = Domain::new([-1.0..=1.0]).grid(&[20]).unwrap();
            let x = &unit * x_spread + x_centre;
            let y = unit.powi(2) * y_spread + y_centre;
            let slopes = &unit * (2.0 * y_spread / x_spread);
            let mut network = network::<f64>(1, &[8], 1);
            let first = network
                .fit_slopes(&x, &y, &slopes, &solver.max_steps(200))
                .unwrap();
            let errors = (network.predict(&x).unwrap() - &y) / y_spread;
            assert!(
                errors.iter().all(|error| error.abs() < 1e-3),
                "{solver:?}: {errors}"
            );
            // A second call goes on from there.
            let second = network
                .fit_slopes(&x, &y, &slopes, &solver.max_steps(0))
                .unwrap();
            assert!(
                second.value < 1.01 * first.value + 1e-10,
                "{first}, {second}"
            );
        }
    }
}

#[test]
fn a_column_of_mere_rounding_counts_as_zeros() {
    use std::f64::consts::PI;
    let x = array![[0.0], [1.0], [2.0]];
    let [sin, cos] = [(&x * PI).sin(), (&x * PI).cos()];
    for (values, slopes) in [(&cos, &sin * -PI), (&sin, &cos * PI)] {
        let mut network = network::<f64>(1, &[8], 1);
        network
            .fit_slopes(&x, values, &slopes, &Solver::broyden())
            .unwrap();
        let mut derivatives = mlp::Derivatives::new(&network, &[U, U.d(0)]).unwrap();
        let known = mlp::ndarray::concatenate(Axis(1), &[values.view(), slopes.view()]).unwrap();
        let errors = derivatives.evaluate(&network, &x).unwrap() - known;
        assert!(errors.iter().all(|error| error.abs() < 1e-6), "{errors}");
    }
}

#[test]
fn a_slope_that_is_not_finite_is_named_with_its_point() {
    // A new network gives 0 at the origin.
    let network = network::<f64>(1, &[3], 1);
    let root = Term::new(&[[1.0], [0.0]], [U], |_, [u]| {
        u.abs().powf(0.5) - u.powf(0.0)
    });
    let mut problem = Problem::new(&network);
    assert_refused(
        problem.add(root).unwrap().loss_and_gradient(&network),
        "at the point [0.0]",
    );
}
