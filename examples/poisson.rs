//! Solves Poisson's equation `−Δu = 2π² sin πx sin πy` on the unit square, with `u = 0` on its edge,
//! and writes `poisson.svg`.

use mlp::{Activation::*, Domain, Network, Problem, Quantity, Term, optim::Solver};
use mlp_examples::field::Field;
use std::f64::consts::PI;

fn exact(x: f64, y: f64) -> f64 {
    (PI * x).sin() * (PI * y).sin()
}

fn main() -> anyhow::Result<()> {
    let square = Domain::new([0.0..=1.0, 0.0..=1.0]);
    let field = Field::new(&square, [("x", 101), ("y", 101)], exact)?;

    let mut net = Network::builder(2)
        .layer(64, Tanh)
        .layer(1, Linear)
        .build()?;
    let u = Quantity::output(0);
    let equation = Term::new(
        &square.inside(900, 0),
        [u.laplacian(0..2)],
        |point, [laplacian]| {
            laplacian + 2.0 * PI * PI * (PI * point[0]).sin() * (PI * point[1]).sin()
        },
    );
    // The equation's residuals are some 20 times the size of u, so the edge needs weight.
    let edge = Term::new(&square.sides(0..2, 120, 0)?, [u], |_, [u]| u).weight(100.0);

    let solver = Solver::levenberg_marquardt().max_steps(60);
    let mut problem = Problem::new(&net);
    problem.add(equation)?.add(edge)?;
    println!(
        "{}",
        problem.solve_with(&mut net, &solver, field.progress(5))?
    );
    field.report("poisson.svg", &net)
}
