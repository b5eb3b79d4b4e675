//! Solves Burgers' equation `u_t + u u_x = ν u_xx`, in which a sine steepens into a shock, and writes
//! `burgers.svg`.

use clap::Parser;
use mlp::{Activation::*, Domain, Network, Problem, Quantity, Term, optim::Solver};
use mlp_examples::field::Field;
use std::f64::consts::PI;

const NU: f64 = 0.01 / PI;
const X: usize = 0;
const T: usize = 1;

/// Solves Burgers' equation.
#[derive(Parser)]
struct Options {
    /// The steps of self-scaled Broyden, which are cheap, and find the shock.
    #[arg(long, default_value_t = 600)]
    broyden: u64,
    /// The steps of Levenberg-Marquardt after them, which add the digits.
    #[arg(long, default_value_t = 30)]
    levenberg_marquardt: u64,
    /// For the first weights.
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    let judged_on = Domain::new([-1.0..=1.0, 0.0..=0.99]);
    let field = Field::new(&judged_on, [("x", 256), ("t", 100)], exact)?;

    let builder = Network::builder(2).layers(&[20; 4], Tanh).layer(1, Linear);
    let mut net = builder.seed(options.seed).build()?;
    let domain = Domain::new([-1.0..=1.0, 0.0..=1.0]);
    let at_start = Domain::new([-1.0..=1.0, 0.0..=0.0]);
    let u = Quantity::output(0);
    let equation = Term::new(
        &domain.inside(8000, 0),
        [u, u.d(T), u.d(X), u.d(X).d(X)],
        |_, [u, u_t, u_x, u_xx]| u_t + u * u_x - NU * u_xx,
    );
    let start = Term::new(&at_start.inside(500, 0), [u], |point, [u]| {
        u + (PI * point[X]).sin()
    });
    let walls = Term::new(&domain.sides([X], 500, 0)?, [u], |_, [u]| u);
    let mut problem = Problem::new(&net);
    problem
        .add(equation.redraw(200, |count, seed| domain.inside(count, seed)))?
        .add(start.weight(5.0))?
        .add(walls.weight(5.0))?;

    let solver = Solver::broyden().max_steps(options.broyden);
    println!(
        "{}",
        problem.solve_with(&mut net, &solver, field.progress(100))?
    );
    problem.redraw(&net)?;
    let solver = Solver::levenberg_marquardt().max_steps(options.levenberg_marquardt);
    println!(
        "{}",
        problem.solve_with(&mut net, &solver, field.progress(2))?
    );
    field.report("burgers.svg", &net)
}

/// Cole and Hopf's solution: a mean of the start's values, by the trapezoidal rule.
fn exact(x: f64, t: f64) -> f64 {
    let mut sum = 0.0;
    let mut total_weight = 0.0;
    for node in -280..=280 {
        let s = 0.05 * f64::from(node);
        let angle = PI * (x - (4.0 * NU * t).sqrt() * s);
        let weight = (-s * s - angle.cos() / (2.0 * PI * NU)).exp();
        sum -= weight * angle.sin();
        total_weight += weight;
    }
    sum / total_weight
}
