//! An inverse problem: finds a rod's diffusivity `κ` in `u_t = κ u_xx` from 200 noisy readings of its
//! temperature, and writes `inverse.svg`. How the rod was heated at the start is not given.

use mlp::ndarray::Array2;
use mlp::{Activation::*, Domain, Network, Problem, Quantity, Term, optim::Solver};
use mlp_examples::field::Field;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use std::f64::consts::PI;

const TRUE_KAPPA: f64 = 0.08;
const NOISE: f64 = 0.03;
const X: usize = 0;
const T: usize = 1;

fn exact(x: f64, t: f64) -> f64 {
    let mode = |n: f64| (n * PI * x).sin() * (-TRUE_KAPPA * (n * PI).powi(2) * t).exp();
    mode(1.0) + 0.5 * mode(2.0)
}

fn main() -> anyhow::Result<()> {
    let rod = Domain::new([0.0..=1.0, 0.0..=1.0]);
    let field = Field::new(&rod, [("x", 101), ("t", 101)], exact)?;
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let read_at = rod.inside(200, 1);
    let readings = Array2::from_shape_fn((200, 1), |(row, _)| {
        exact(read_at[(row, X)], read_at[(row, T)]) + random.random_range(-NOISE..NOISE)
    });

    let mut net = Network::builder(2)
        .layers(&[12, 12], Tanh)
        .layer(1, Linear)
        .build()?;
    let mut problem = Problem::new(&net);
    let u = Quantity::output(0);
    let kappa = problem.add_unknown(1.0)?;
    let heat = Term::new(
        &rod.inside(1000, 0),
        [u.d(T), u.d(X).d(X), kappa],
        |_, [u_t, u_xx, kappa]| u_t - kappa * u_xx,
    );
    problem
        .add(heat)?
        .add(Term::new(&rod.sides([X], 100, 0)?, [u], |_, [u]| u))?
        .add(Term::known(&read_at, &[u], &readings)?)?;

    let solver = Solver::broyden().max_steps(400);
    println!(
        "{}",
        problem.solve_with(&mut net, &solver, field.progress(50))?
    );
    field.report("inverse.svg", &net)?;
    println!(
        "diffusivity {:.4}, truly {TRUE_KAPPA}, from a guess of 1",
        problem.unknowns()[0]
    );
    Ok(())
}
