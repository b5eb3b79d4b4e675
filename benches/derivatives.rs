//! One loss and gradient on derivatives: the three cases of the comparison with JAX, and others.

mod support;

use mlp::{Activation, Activation::*, Builder, Domain, Float, Network, Problem, Quantity, Term};
use std::f64::consts::PI;
use support::timing::median_seconds;

const U: Quantity = Quantity::output(0);

fn burgers() -> mlp::Result<Vec<Term<'static>>> {
    let domain = Domain::new([-1.0..=1.0, 0.0..=1.0]);
    let quantities = [U, U.d(1), U.d(0), U.d(0).d(0)];
    let edges = domain.sides(0..2, 1000, 0)?;
    Ok(vec![
        Term::new(
            &domain.inside(8000, 0),
            quantities,
            |_, [u, u_t, u_x, u_xx]| u_t + u * u_x - 0.01 / PI * u_xx,
        ),
        Term::new(&edges, [U], |point, [u]| u + (PI * point[0]).sin()),
    ])
}

fn poisson(inputs: usize) -> mlp::Result<Vec<Term<'static>>> {
    let domain = Domain::new(vec![0.0..=1.0; inputs]);
    Ok(vec![
        Term::new(
            &domain.inside(900, 0),
            [U.laplacian(0..inputs)],
            |point, [laplacian]| {
                laplacian + 2.0 * PI * PI * (PI * point[0]).sin() * (PI * point[1]).sin()
            },
        ),
        Term::new(&domain.sides(0..inputs, 120, 0)?, [U], |_, [u]| u),
    ])
}

fn stack<F: Float>(inputs: usize, hidden: &[usize], activation: Activation) -> Builder<F> {
    Network::builder(inputs).layers(hidden, activation)
}

/// Prints the median of a second's worth of calls.
fn time<F: Float>(name: &str, body: Builder<F>, terms: Vec<Term<'_>>) -> mlp::Result<()> {
    let network = body.layer(1, Linear).build()?;
    let mut problem = Problem::new(&network);
    for term in terms {
        problem.add(term)?;
    }
    problem.loss_and_gradient(&network)?;
    let seconds = median_seconds(1.0, || drop(problem.loss_and_gradient(&network)));
    println!("{name:44} {:8.3} ms", 1e3 * seconds);
    Ok(())
}

fn main() -> mlp::Result<()> {
    println!("{}", support::set_up());
    time::<f64>(
        "Burgers, 2-20-20-20-20-1",
        stack(2, &[20; 4], Tanh),
        burgers()?,
    )?;
    time::<f64>(
        "Burgers, 2-64-64-64-1",
        stack(2, &[64; 3], Tanh),
        burgers()?,
    )?;
    time::<f64>("Poisson, 2-64-1", stack(2, &[64], Tanh), poisson(2)?)?;

    time::<f32>(
        "Burgers, 2-64-64-64-1, f32",
        stack(2, &[64; 3], Tanh),
        burgers()?,
    )?;
    time::<f64>(
        "Burgers, 2-64-64-64-1, GELU",
        stack(2, &[64; 3], Gelu),
        burgers()?,
    )?;
    let block = |block: Builder<f64>| block.layer_norm().layer(64, Tanh).layer(64, Linear);
    let with_block = stack(2, &[64], Tanh).residual(block);
    time(
        "Burgers, 2-64-64-64-1, a pre-norm block",
        with_block,
        burgers()?,
    )?;
    time::<f64>("Poisson, 2-32-32-1", stack(2, &[32; 2], Tanh), poisson(2)?)?;
    time::<f64>(
        "Poisson, 20-32-32-1",
        stack(20, &[32; 2], Tanh),
        poisson(20)?,
    )?;
    time::<f64>("Poisson, 20-64-1", stack(20, &[64], Tanh), poisson(20)?)
}
