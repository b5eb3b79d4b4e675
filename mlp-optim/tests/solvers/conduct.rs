//! Stopping, observing, failing, and equal bits.

use crate::solvers;
use mlp_optim::{
    Control, Error, Iteration, Next, NormalEquations, Objective, Reason, Result, Solver,
    SumOfSquares,
};

/// A chain of Rosenbrock's valleys, least where each variable is 1.
fn valleys(variables: usize) -> impl Objective {
    SumOfSquares::new(2 * variables - 2, move |x, residuals, jacobian| {
        for i in 0..variables - 1 {
            residuals[2 * i] = 10.0 * (x[i + 1] - x[i] * x[i]);
            residuals[2 * i + 1] = 1.0 - x[i];
            jacobian[2 * i * variables + i] = -20.0 * x[i];
            jacobian[2 * i * variables + i + 1] = 10.0;
            jacobian[(2 * i + 1) * variables + i] = -1.0;
        }
    })
}

/// The square of one residual of one variable. The closure gives it and its derivative.
fn single(mut residual: impl FnMut(f64) -> [f64; 2]) -> impl Objective {
    SumOfSquares::new(1, move |x, residuals, jacobian| {
        [residuals[0], jacobian[0]] = residual(x[0]);
    })
}

#[test]
fn each_limit_is_named_as_the_reason() {
    for solver in solvers() {
        let solve = |solver: Solver| solver.solve(&mut [-1.2, 1.0], valleys(2)).unwrap();
        let limited = solve(solver.max_steps(3));
        assert_eq!((limited.reason, limited.steps), (Reason::StepLimit, 3));
        let reached = solve(solver.target(0.5));
        assert_eq!(reached.reason, Reason::Target);
        assert!((1e-3..=0.5).contains(&reached.value), "{reached}");
        let level = solve(solver.gradient_tolerance(1e-3));
        assert_eq!(level.reason, Reason::GradientTolerance);
        assert!(level.steps < solve(solver).steps);
    }
}

#[test]
fn an_observer_sees_falling_values_and_can_stop() {
    for solver in solvers() {
        let mut seen = Vec::new();
        let observed = valleys(2).on_step(|iteration, point| {
            seen.push((iteration.value, point.to_vec()));
            match iteration.steps {
                3 => Control::Stop,
                _ => Control::Continue,
            }
        });
        let mut point = [-1.2, 1.0];
        let outcome = solver.solve(&mut point, observed).unwrap();
        assert_eq!((outcome.reason, seen.len()), (Reason::Observer, 3));
        assert!(seen.is_sorted_by(|earlier, later| later.0 < earlier.0));
        assert_eq!(seen[2], (outcome.value, point.to_vec()));
    }
}

#[test]
fn a_wrong_derivative_is_not_taken_for_a_minimum() {
    for solver in solvers() {
        let mut point = [3.0];
        let outcome = solver.solve(&mut point, single(|x| [x, -1.0])).unwrap();
        assert_eq!((outcome.reason, point), (Reason::NoDescent, [3.0]));
    }
}

#[test]
fn a_step_into_nan_is_shortened() {
    for solver in solvers() {
        // From here, the first step of each ends below 0.
        let mut point = [0.9];
        let logarithm = single(|x| [(100.0 * x).ln(), 1.0 / x]);
        solver.solve(&mut point, logarithm).unwrap();
        assert!((point[0] - 0.01).abs() < 1e-12, "{solver:?}: {point:?}");
    }
}

#[test]
fn the_scale_of_the_values_does_not_matter() {
    for solver in solvers() {
        for scale in [1e-40, 1e40] {
            let mut point = [5.0];
            let objective = single(|x| [scale * (x * x - 2.0), scale * 2.0 * x]);
            solver.solve(&mut point, objective).unwrap();
            assert!((point[0].abs() - 2_f64.sqrt()).abs() < 1e-14, "{solver:?}");
        }
    }
}

/// `(x − centre)²`, whose centre moves after the first step, and which fails at some call.
struct Moving {
    centre: f64,
    calls_left: usize,
}

impl Moving {
    fn residual(&mut self, point: &[f64]) -> Result<f64> {
        self.calls_left = (self.calls_left.checked_sub(1)).ok_or(Error::user("out of fuel"))?;
        Ok(point[0] - self.centre)
    }
}

impl Objective for Moving {
    fn value_and_gradient(&mut self, point: &[f64], gradient: &mut [f64]) -> Result<f64> {
        gradient[0] = 2.0 * self.residual(point)?;
        Ok(gradient[0] * gradient[0] / 4.0)
    }

    fn residuals(&mut self, point: &[f64], equations: &mut NormalEquations) -> Result<()> {
        equations.add_single(self.residual(point)?, 0, 1.0)
    }

    fn after_step(&mut self, iteration: &Iteration, _: &[f64]) -> Result<Next> {
        if iteration.steps > 1 {
            return Ok(Next::Continue);
        }
        self.centre = 7.0;
        Ok(Next::Changed)
    }
}

#[test]
fn a_changed_objective_is_followed() {
    for solver in solvers() {
        let mut point = [0.0];
        let moving = Moving {
            centre: 3.0,
            calls_left: 100,
        };
        solver.solve(&mut point, moving).unwrap();
        assert!((point[0] - 7.0).abs() < 1e-12, "{solver:?}: {point:?}");
    }
}

#[test]
fn a_failure_leaves_the_best_point() {
    for solver in solvers() {
        let mut point = [0.0];
        let failing = Moving {
            centre: 3.0,
            calls_left: 2,
        };
        let error = solver.solve(&mut point, failing).unwrap_err();
        assert!(error.to_string().ends_with("out of fuel"), "{error}");
        assert!((0.5..=3.0).contains(&point[0]), "{solver:?}: {point:?}");
    }
}

#[test]
fn what_cannot_work_is_refused_before_any_evaluation() {
    let refusal = |solver: Solver, point: &mut [f64]| {
        let never = |_: &[f64], _: &mut [f64]| panic!("it was evaluated");
        solver.minimize(point, never).unwrap_err().to_string()
    };
    for dense in [Solver::broyden(), Solver::levenberg_marquardt()] {
        assert!(refusal(dense, &mut vec![0.0; 100_000]).contains("use L-BFGS"));
        let unlimited = dense.memory_limit(u64::MAX);
        assert!(refusal(unlimited, &mut vec![0.0; 8_000_000]).contains("not enough memory"));
    }
    let lbfgs = Solver::lbfgs();
    assert!(refusal(lbfgs, &mut []).contains("number of variables"));
    assert!(refusal(lbfgs, &mut [f64::NAN]).contains("at the start"));
    assert!(refusal(lbfgs.target(f64::NAN), &mut [0.0]).contains("target"));
    assert!(refusal(Solver::lbfgs_with_history(0), &mut [0.0]).contains("history"));
    assert!(refusal(Solver::levenberg_marquardt(), &mut [0.0]).contains("sum of squares"));
}

#[test]
fn a_start_that_is_not_finite_is_an_error() {
    for solver in solvers() {
        let value = solver.solve(&mut [0.0], single(|_| [f64::NAN, 1.0]));
        assert!(matches!(value, Err(Error::NonFiniteValue { .. })));
        let gradient = solver.solve(&mut [0.0], single(|_| [1.0, f64::INFINITY]));
        assert!(matches!(gradient, Err(Error::NonFiniteGradient { .. })));
    }
}

#[test]
fn sizes_around_the_edges_of_the_blocks_are_solved() {
    for variables in [2, 7, 8, 9, 15, 16, 17, 33, 70] {
        for solver in solvers() {
            let mut point = vec![0.5; variables];
            solver.solve(&mut point, valleys(variables)).unwrap();
            let is_right = point.iter().all(|x| (x - 1.0).abs() < 1e-9);
            assert!(is_right, "{solver:?}, {variables}");
        }
    }
}

#[test]
fn threads_give_the_same_bits() {
    // Large enough for the matrices to be halved and shared.
    const VARIABLES: usize = 601;
    for solver in solvers() {
        let solve = || {
            let mut point: Vec<f64> = (0..VARIABLES).map(|i| (i % 7) as f64 / 7.0).collect();
            solver
                .max_steps(4)
                .solve(&mut point, valleys(VARIABLES))
                .unwrap();
            point
        };
        let on_threads = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            pool.unwrap().install(solve)
        };
        assert_eq!(on_threads(1), on_threads(3), "{solver:?}");
    }
}
