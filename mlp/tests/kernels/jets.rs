//! Derivatives for the inputs around each edge of a tile, and their bits.

use crate::support::{assert_close, unsettled, values, widened};
use crate::{assert_pinned, hash_of_values, on_each_instruction_set};
use mlp::ndarray::{Array2, Axis};
use mlp::optim::Solver;
use mlp::{Activation::*, Backprop, Derivatives, Domain, Float, Network, Problem, Quantity, Term};

const U: Quantity = Quantity::output(0);

/// The outputs and first derivatives against backpropagation's, and the gradient of a loss on the
/// outputs too. The gradient of a loss on all quantities must be the mean of each point's own.
fn compare<F: Float>(sizes: &[usize], rows: usize) {
    let name = format!("{sizes:?}, {rows} rows");
    let [inputs, hidden @ .., outputs] = sizes else {
        panic!("a network has inputs and outputs");
    };
    let builder = Network::<F>::builder(*inputs).layers(hidden, Tanh);
    let network = unsettled(builder.layer(*outputs, Linear).build().unwrap());
    let points = values::<F>(rows, *inputs);
    let last = inputs - 1;
    let quantities = [
        U,
        U.d(last),
        U.d(0).d(last),
        U.laplacian(0..*inputs.min(&3)),
    ];
    let mut derivatives = Derivatives::new(&network, &quantities).unwrap();
    let found = derivatives.evaluate(&network, &points).unwrap();

    let mut backprop = Backprop::new(&network).with_input_gradient();
    let predicted = backprop.forward(&network, &points).unwrap().to_owned();
    let mut first_output = Array2::zeros(predicted.dim());
    first_output.column_mut(0).fill(F::one());
    backprop.backward(&network, &first_output).unwrap();
    assert_close(&name, found.column(0), &widened(predicted.column(0)));
    let slopes = backprop.input_gradient().unwrap();
    assert_close(&name, found.column(1), &widened(slopes.column(last)));

    let mut gradient = |points: mlp::ndarray::ArrayView2<'_, F>, factors: [f64; 4]| {
        let loss = |_: usize, _: &[f64], slopes: &mut [f64]| {
            slopes.copy_from_slice(&factors);
            0.0
        };
        derivatives
            .loss_and_gradient(&network, points, loss)
            .unwrap();
        derivatives.gradient().to_vec()
    };
    let mean: Vec<f64> = backprop
        .gradient()
        .iter()
        .map(|sum| sum.widen() / rows as f64)
        .collect();
    assert_close(&name, &gradient(points.view(), [1.0, 0.0, 0.0, 0.0]), &mean);

    let factors = [0.5, -1.0, 0.25, 0.75];
    let mut mean = vec![0.0; mean.len()];
    for point in points.axis_chunks_iter(Axis(0), 1) {
        for (mean, own) in mean.iter_mut().zip(gradient(point, factors)) {
            *mean += own.widen() / rows as f64;
        }
    }
    assert_close(&name, &gradient(points.view(), factors), &mean);
}

#[test]
fn jets_agree_with_backpropagation_around_each_edge() {
    const WIDTHS: [usize; 9] = [1, 2, 3, 5, 8, 9, 16, 17, 33];
    const ROWS: [usize; 9] = [1, 7, 8, 9, 15, 16, 17, 33, 275];
    on_each_instruction_set(|_| {
        for case in 0..27 {
            let width = |step: usize| WIDTHS[(case * step + case / 9) % WIDTHS.len()];
            let sizes = [width(1), width(2), width(4), width(5)];
            compare::<f64>(&sizes[..2 + case % 3], ROWS[case / 3]);
            compare::<f32>(&sizes[..2 + case % 3], ROWS[case / 3]);
        }
        // A layer that goes in bands.
        compare::<f64>(&[2, 260, 270, 1], 20);
    });
}

fn hashes<F: Float>() -> [u64; 3] {
    let square = Domain::new([0.0..=1.0, 0.0..=1.0]);
    let solvers = [
        Solver::lbfgs(),
        Solver::broyden(),
        Solver::levenberg_marquardt(),
    ];
    solvers.map(|solver| {
        let builder = Network::<F>::builder(2).layer(24, Tanh).layer(22, Gelu);
        let mut network = builder.layer(1, Linear).build().unwrap();
        let mut problem = Problem::new(&network);
        let k = problem.add_unknown(0.5).unwrap();
        let term = Term::new(
            &square.inside(600, 0),
            [U, U.laplacian(0..2), k],
            |point, [u, laplacian, k]| k * laplacian + u.sin() - point[0] * point[1],
        );
        problem
            .add(term.redraw(2, |count, seed| square.inside(count, seed)))
            .unwrap();
        let outcome = problem.solve(&mut network, &solver.max_steps(3)).unwrap();
        hash_of_values([widened(network.parameters()), vec![outcome.value]].concat())
    })
}

#[test]
fn the_solvers_give_the_same_bits_everywhere() {
    const PINNED: [[u64; 3]; 2] = [
        [0x636153BF458049AC, 0xDDA55AC39E029D4D, 0x49357AEC20455618],
        [0x1ED2E905A005076A, 0x4544782BC7AAA936, 0x3D3D0D389F1C95E9],
    ];
    assert_pinned(PINNED, || [hashes::<f32>(), hashes::<f64>()]);
}
