//! Balances a cart-pole without any gradient, by mutating the flat parameters.

use mlp::{Activation, Network};
use mlp_examples::cart_pole::{self, MAX_STEPS};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

fn main() -> anyhow::Result<()> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let shape = Network::<f32>::builder(4)
        .layer(8, Activation::Tanh)
        .layer(2, Activation::Linear);
    let mut parents = vec![shape.build()?];

    for generation in 1..=100 {
        let mut children = vec![];
        for parent in parents.iter().cycle().take(30) {
            let mut child = parent.clone();
            child
                .parameters_mut()
                .iter_mut()
                .for_each(|weight| *weight += random.random_range(-0.2..0.2));
            children.push((cart_pole::score(&child, 5, &mut random)?, child));
        }
        children.sort_by(|a, b| b.0.total_cmp(&a.0));
        parents = children
            .into_iter()
            .take(5)
            .map(|(_, child)| child)
            .collect();

        let score = cart_pole::score(&parents[0], 100, &mut random)?;
        println!("generation {generation}: the pole stays up for {score:.0} of {MAX_STEPS} steps");
        if score >= 495.0 {
            return Ok(());
        }
    }
    anyhow::bail!("the pole was not balanced")
}
