//! Data-parallel training over MPI. Each process takes its share of each batch, and all add up
//! their flat gradients. The same seed and the same sums keep their networks equal.
//!
//! `cargo build --release && mpirun -n 2 target/release/data-parallel`

use mlp::optim::{Adam, Optimizer};
use mlp::{Activation, Backprop, Loss, Network, Samples};
use mlp_data::{Dataset, Generator, Pattern};
use mpi::collective::SystemOperation;
use mpi::traits::{Communicator, CommunicatorCollectives};

const BATCH: usize = 255;

/// Trains as one of `size` processes. `add_up` makes a gradient the sum of everyone's.
fn train(
    data: &Dataset<f64>,
    rank: usize,
    size: usize,
    mut add_up: impl FnMut(&mut [f64]),
) -> mlp::Result<Network<f64>> {
    let mut net = Network::builder(2)
        .layers(&[32, 32], Activation::Gelu)
        .layer(3, Activation::Softmax)
        .seed(1)
        .build()?;
    let mut backprop = Backprop::new(&net);
    let mut adam = Adam::new(0.01);
    for first in (0..data.len()).step_by(BATCH).cycle().take(1500) {
        let batch = first..data.len().min(first + BATCH);
        let mine: Vec<usize> = batch.clone().skip(rank).step_by(size).collect();
        if !mine.is_empty() {
            backprop.loss_and_gradient_of(
                &net,
                Loss::CrossEntropy,
                Samples::new(&data.inputs, &data.targets).rows(&mine),
            )?;
        }
        // Each gradient is a mean over its own rows, and shares need not be equal.
        backprop
            .gradient_mut()
            .iter_mut()
            .for_each(|slope| *slope *= mine.len() as f64 / batch.len() as f64);
        add_up(backprop.gradient_mut());
        adam.step(net.parameters_mut(), backprop.gradient())?;
    }
    Ok(net)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let universe = mpi::initialize().ok_or("MPI was started twice")?;
    let world = universe.world();
    let spiral = Generator::new(Pattern::Spiral { arms: 3 }).noise(0.02);
    let data = spiral.points(2000)?;
    let test = spiral.test_points(500)?;
    let mut own = vec![];

    let together = train(
        &data,
        world.rank() as usize,
        world.size() as usize,
        |gradient| {
            gradient.clone_into(&mut own);
            world.all_reduce_into(&own[..], gradient, SystemOperation::sum());
        },
    )?;

    if world.rank() == 0 {
        let alone = train(&data, 0, 1, |_| ())?;
        let difference = together
            .parameters()
            .iter()
            .zip(alone.parameters())
            .map(|(a, b)| (a - b).abs())
            .fold(0.0, f64::max);
        println!(
            "{} processes: test accuracy {:.3}",
            world.size(),
            mlp::metrics::accuracy(&together.predict(&test.inputs)?, &test.targets)?
        );
        println!("no weight differs from a single process's by more than {difference:.1e}");
        assert!(difference < 1e-6, "that is more than rounding");
    }
    Ok(())
}
