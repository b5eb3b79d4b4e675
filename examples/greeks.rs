//! Learns the Black-Scholes price of a call from 256 rows, with and without its derivatives, which
//! traders call the Greeks. Writes `greeks.svg`.

use mlp::ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use mlp::optim::Solver;
use mlp::{Activation::*, Derivatives, Domain, Loss, Network, Problem, Quantity, Samples};
use mlp_examples::plot;
use std::f64::consts::{SQRT_2, TAU};

/// The spot over the strike, the years left, the volatility and the interest rate, each as its middle
/// and its half range. The network sees each from −1 to 1.
const INPUTS: [(f64, f64); 4] = [(1.0, 0.5), (1.05, 0.95), (0.3, 0.2), (0.04, 0.04)];
const NAMES: [&str; 5] = ["price", "delta", "theta", "vega", "rho"];

/// The price, and its derivative for each of the network's inputs.
fn black_scholes(point: ArrayView1<'_, f64>) -> [f64; 5] {
    let [spot, years, volatility, rate] =
        [0, 1, 2, 3].map(|i| INPUTS[i].0 + INPUTS[i].1 * point[i]);
    let normal = |x: f64| libm::erfc(-x / SQRT_2) / 2.0;
    let spread = volatility * years.sqrt();
    let d1 = (spot.ln() + rate * years) / spread + spread / 2.0;
    let paid = (-rate * years).exp() * normal(d1 - spread);
    let vega = spot * years.sqrt() * (-d1 * d1 / 2.0).exp() / TAU.sqrt();
    let theta = vega * volatility / (2.0 * years) + rate * paid;
    [
        spot * normal(d1) - paid,
        INPUTS[0].1 * normal(d1),
        INPUTS[1].1 * theta,
        INPUTS[2].1 * vega,
        INPUTS[3].1 * years * paid,
    ]
}

fn exact(points: &Array2<f64>) -> Array2<f64> {
    let rows: Vec<[f64; 5]> = points.rows().into_iter().map(black_scholes).collect();
    rows.into()
}

/// The same five from a network.
fn learned(net: &Network<f64>, points: &Array2<f64>) -> mlp::Result<Array2<f64>> {
    let price = Quantity::output(0);
    let quantities = [price, price.d(0), price.d(1), price.d(2), price.d(3)];
    Derivatives::new(net, &quantities)?.evaluate(net, points)
}

fn main() -> anyhow::Result<()> {
    let market = Domain::new(vec![-1.0..=1.0; 4]);
    let x = market.inside(256, 0);
    let known = exact(&x);
    let (prices, greeks) = known.view().split_at(Axis(1), 1);

    let start = Network::builder(4)
        .layers(&[16, 16], Softplus)
        .layer(1, Linear)
        .build()?;
    let solver = Solver::broyden().max_steps(3000);
    let mut plain = start.clone();
    let mut problem = Problem::new(&plain);
    problem.add_samples(Loss::MeanSquaredError, Samples::new(&x, prices))?;
    println!("prices alone: {}", problem.solve(&mut plain, &solver)?);

    let mut with_greeks = start;
    println!(
        "with the Greeks: {}",
        with_greeks.fit_slopes(&x, prices, greeks, &solver)?
    );

    let nets = [("prices alone", &plain), ("with the Greeks", &with_greeks)];
    draw(&nets)?;
    let test = market.inside(10_000, 1);
    let truth = exact(&test);
    println!(
        "relative errors {}",
        NAMES.map(|name| format!("{name:>8}")).concat()
    );
    for (name, net) in nets {
        let errors = norms((learned(net, &test)? - &truth).view()) / norms(truth.view());
        println!(
            "{name:15} {}",
            errors
                .map(|error| format!("{error:8.1e}"))
                .to_vec()
                .concat()
        );
    }
    Ok(())
}

fn norms(columns: ArrayView2<'_, f64>) -> Array1<f64> {
    columns.map_axis(Axis(0), |column| column.dot(&column).sqrt())
}

/// The price against the spot, and the errors of it and of delta, for an option with half a year left.
fn draw(nets: &[(&str, &Network<f64>); 2]) -> anyhow::Result<()> {
    let line =
        Domain::new([-1.0..=1.0, -0.58..=-0.58, -0.5..=-0.5, 0.0..=0.0]).grid(&[200, 1, 1, 1])?;
    let spots = line
        .column(0)
        .mapv(|x| 100.0 * (INPUTS[0].0 + INPUTS[0].1 * x));
    let series = |name: &str, values: Array1<f64>| {
        (name.to_owned(), spots.iter().copied().zip(values).collect())
    };
    let truth = exact(&line);
    let mut prices = vec![series("exact", 100.0 * &truth.column(0))];
    let mut errors = [vec![], vec![]];
    for &(name, net) in nets {
        let found = learned(net, &line)?;
        prices.push(series(name, 100.0 * &found.column(0)));
        let off = (found - &truth).abs();
        errors[0].push(series(name, 100.0 * &off.column(0)));
        errors[1].push(series(name, &off.column(1) / INPUTS[0].1));
    }
    prices.rotate_left(1);
    plot::picture(
        "greeks.svg".as_ref(),
        |[price, price_error, delta_error]| {
            plot::lines(
                price,
                "A call at a strike of 100",
                ["spot", "price"],
                &prices,
            )?;
            plot::curves(
                price_error,
                "Error of the price",
                ["spot", "error"],
                &errors[0],
            )?;
            plot::curves(delta_error, "Error of delta", ["spot", "error"], &errors[1])
        },
    )?;
    println!("wrote greeks.svg");
    Ok(())
}
