//! From Moré, Garbow and Hillstrom, "Testing unconstrained optimization software", ACM TOMS 7
//! (1981): each function with its number there, its standard start, and its published minima.

use crate::solvers;
use mlp_optim::{Reason, SumOfSquares};
use num_complex::Complex64 as C;
use std::f64::consts::TAU;

struct Standard {
    name: &'static str,
    start: Vec<f64>,
    /// With any local ones that the paper lists.
    minima: &'static [f64],
    residuals: fn(&[C]) -> Vec<C>,
}

fn real(value: f64) -> C {
    value.into()
}

/// A residual for each of `1..=count`.
fn each(count: usize, residual: impl Fn(f64) -> C) -> Vec<C> {
    (1..=count).map(|i| residual(i as f64)).collect()
}

/// The residual `model(i) − y[i]`, with `i` from 1.
fn fit(y: &[f64], model: impl Fn(f64) -> C) -> Vec<C> {
    each(y.len(), |i| model(i) - y[i as usize - 1])
}

fn rosenbrock(x: &[C]) -> Vec<C> {
    let pair = |x: &[C]| [10.0 * (x[1] - x[0] * x[0]), 1.0 - x[0]];
    x.chunks(2).flat_map(pair).collect()
}

fn powell_singular(x: &[C]) -> Vec<C> {
    vec![
        x[0] + 10.0 * x[1],
        5_f64.sqrt() * (x[2] - x[3]),
        (x[1] - 2.0 * x[2]).powi(2),
        10_f64.sqrt() * (x[0] - x[3]).powi(2),
    ]
}

fn watson(x: &[C]) -> Vec<C> {
    let mut residuals = each(29, |i| {
        let power = |j: usize| (i / 29.0).powi(j as i32);
        let slope: C = (1..x.len()).map(|j| j as f64 * x[j] * power(j - 1)).sum();
        let value: C = (0..x.len()).map(|j| x[j] * power(j)).sum();
        slope - value * value - 1.0
    });
    residuals.extend([x[0], x[1] - x[0] * x[0] - 1.0]);
    residuals
}

#[rustfmt::skip]
fn all() -> Vec<Standard> {
    let standard = |name, start: &[f64], minima, residuals| Standard { name, start: start.to_vec(), minima, residuals };
    vec![
        standard("1 Rosenbrock", &[-1.2, 1.0], &[0.0][..], rosenbrock as fn(&[C]) -> Vec<C>),
        standard("2 Freudenstein and Roth", &[0.5, -2.0], &[0.0, 48.9842], |x| vec![
            x[0] - 13.0 + ((5.0 - x[1]) * x[1] - 2.0) * x[1],
            x[0] - 29.0 + ((x[1] + 1.0) * x[1] - 14.0) * x[1],
        ]),
        standard("3 Powell badly scaled", &[0.0, 1.0], &[0.0], |x| {
            vec![1e4 * x[0] * x[1] - 1.0, (-x[0]).exp() + (-x[1]).exp() - 1.0001]
        }),
        standard("4 Brown badly scaled", &[1.0, 1.0], &[0.0], |x| vec![x[0] - 1e6, x[1] - 2e-6, x[0] * x[1] - 2.0]),
        standard("5 Beale", &[1.0, 1.0], &[0.0], |x| fit(&[1.5, 2.25, 2.625], |i| x[0] * (1.0 - x[1].powi(i as i32)))),
        standard("6 Jennrich and Sampson", &[0.3, 0.4], &[124.362], |x| {
            each(10, |i| 2.0 + 2.0 * i - (i * x[0]).exp() - (i * x[1]).exp())
        }),
        standard("7 Helical valley", &[-1.0, 0.0, 0.0], &[0.0], |x| {
            let ratio = x[1] / x[0];
            let angle = C::new(ratio.re.atan(), ratio.im / (1.0 + ratio.re * ratio.re));
            let turn = angle / TAU + if x[0].re < 0.0 { 0.5 } else { 0.0 };
            vec![10.0 * (x[2] - 10.0 * turn), 10.0 * ((x[0] * x[0] + x[1] * x[1]).sqrt() - 1.0), x[2]]
        }),
        standard("8 Bard", &[1.0; 3], &[8.21487e-3], |x| {
            let y = [0.14, 0.18, 0.22, 0.25, 0.29, 0.32, 0.35, 0.39, 0.37, 0.58, 0.73, 0.96, 1.34, 2.10, 4.39];
            fit(&y, |i| x[0] + i / ((16.0 - i) * x[1] + i.min(16.0 - i) * x[2]))
        }),
        standard("9 Gaussian", &[0.4, 1.0, 0.0], &[1.12793e-8], |x| {
            let half = [0.3989, 0.3521, 0.2420, 0.1295, 0.0540, 0.0175, 0.0044, 0.0009];
            each(15, |i| x[0] * (-x[1] * ((8.0 - i) / 2.0 - x[2]).powi(2) / 2.0).exp() - half[(8.0 - i).abs() as usize])
        }),
        standard("10 Meyer", &[0.02, 4000.0, 250.0], &[87.9458], |x| {
            let y = [
                34780.0, 28610.0, 23650.0, 19630.0, 16370.0, 13720.0, 11540.0, 9744.0,
                8261.0, 7030.0, 6005.0, 5147.0, 4427.0, 3820.0, 3307.0, 2872.0,
            ];
            fit(&y, |i| x[0] * (x[1] / (45.0 + 5.0 * i + x[2])).exp())
        }),
        standard("12 Box three-dimensional", &[0.0, 10.0, 20.0], &[0.0], |x| each(10, |i| {
            (-0.1 * i * x[0]).exp() - (-0.1 * i * x[1]).exp() - x[2] * ((-0.1 * i).exp() - (-i).exp())
        })),
        standard("13 Powell singular", &[3.0, -1.0, 0.0, 1.0], &[0.0], powell_singular),
        standard("14 Wood", &[-3.0, -1.0, -3.0, -1.0], &[0.0], |x| vec![
            10.0 * (x[1] - x[0] * x[0]),
            1.0 - x[0],
            90_f64.sqrt() * (x[3] - x[2] * x[2]),
            1.0 - x[2],
            10_f64.sqrt() * (x[1] + x[3] - 2.0),
            (x[1] - x[3]) / 10_f64.sqrt(),
        ]),
        standard("15 Kowalik and Osborne", &[0.25, 0.39, 0.415, 0.39], &[3.07505e-4], |x| {
            let y = [0.1957, 0.1947, 0.1735, 0.1600, 0.0844, 0.0627, 0.0456, 0.0342, 0.0323, 0.0235, 0.0246];
            let u = [4.0, 2.0, 1.0, 0.5, 0.25, 0.167, 0.125, 0.1, 0.0833, 0.0714, 0.0625];
            fit(&y, |i| {
                let u = u[i as usize - 1];
                x[0] * u * (u + x[1]) / (u * (u + x[2]) + x[3])
            })
        }),
        standard("16 Brown and Dennis", &[25.0, 5.0, -5.0, -1.0], &[85822.2], |x| each(20, |i| {
            let t = i / 5.0;
            (x[0] + t * x[1] - t.exp()).powi(2) + (x[2] + t.sin() * x[3] - t.cos()).powi(2)
        })),
        standard("18 Biggs EXP6", &[1.0, 2.0, 1.0, 1.0, 1.0, 1.0], &[0.0, 5.65565e-3], |x| each(13, |i| {
            let t = -0.1 * i;
            let y = t.exp() - 5.0 * (10.0 * t).exp() + 3.0 * (4.0 * t).exp();
            x[2] * (t * x[0]).exp() - x[3] * (t * x[1]).exp() + x[5] * (t * x[4]).exp() - y
        })),
        standard("20 Watson, 6", &[0.0; 6], &[2.28767e-3], watson),
        standard("20 Watson, 9", &[0.0; 9], &[1.39976e-6], watson),
        standard("21 Extended Rosenbrock", &[-1.2, 1.0].repeat(25), &[0.0], rosenbrock),
        standard("23 Penalty I", &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0], &[7.08765e-5], |x| {
            let size = x.iter().map(|x| x * x).sum::<C>() - 0.25;
            x.iter().map(|x| 1e-5_f64.sqrt() * (x - 1.0)).chain([size]).collect()
        }),
        standard("25 Variably dimensioned", &[0.875, 0.75, 0.625, 0.5, 0.375, 0.25, 0.125, 0.0], &[0.0], |x| {
            let sum: C = each(8, |j| j * (x[j as usize - 1] - 1.0)).into_iter().sum();
            x.iter().map(|x| x - 1.0).chain([sum, sum * sum]).collect()
        }),
        standard("30 Broyden tridiagonal", &[-1.0; 37], &[0.0], |x| each(x.len(), |i| {
            let at = |i: f64| if i < 1.0 { real(0.0) } else { x.get(i as usize - 1).copied().unwrap_or_default() };
            (3.0 - 2.0 * at(i)) * at(i) - at(i - 1.0) - 2.0 * at(i + 1.0) + 1.0
        })),
        standard("32 Linear, full rank", &[1.0; 5], &[5.0], |x| {
            let shared = -0.2 * x.iter().sum::<C>() - 1.0;
            (0..10).map(|i| x.get(i).copied().unwrap_or_default() + shared).collect()
        }),
    ]
}

impl Standard {
    /// The derivatives come from a step along the imaginary axis, which is exact.
    fn evaluate(&self, point: &[f64], residuals: &mut [f64], jacobian: &mut [f64]) {
        const STEP: f64 = 1e-100;
        for column in 0..point.len() {
            let mut moved: Vec<C> = point.iter().copied().map(real).collect();
            moved[column].im = STEP;
            for (row, residual) in (self.residuals)(&moved).into_iter().enumerate() {
                residuals[row] = residual.re;
                jacobian[row * point.len() + column] = residual.im / STEP;
            }
        }
    }
}

#[test]
fn each_solver_reaches_the_published_minima_and_says_so() {
    let mut failures = Vec::new();
    for standard in all() {
        let count = (standard.residuals)(&vec![real(1.0); standard.start.len()]).len();
        for solver in solvers() {
            let objective = SumOfSquares::new(count, |point, residuals, jacobian| {
                standard.evaluate(point, residuals, jacobian);
            });
            // Where the minimum is 0 at the origin, rounding never stops a solver.
            let solver = solver.target(1e-30);
            let outcome = solver
                .solve(&mut standard.start.clone(), objective)
                .unwrap();
            // The paper gives six digits.
            let is_near = |minimum: &f64| (outcome.value - minimum).abs() <= 1e-5 * minimum + 1e-20;
            let says_so = matches!(outcome.reason, Reason::Minimum | Reason::Target);
            if !(standard.minima.iter().any(is_near) && says_so) {
                failures.push(format!("{}, {solver:?}: {outcome}", standard.name));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}
