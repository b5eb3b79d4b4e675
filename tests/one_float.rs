//! One generic function can use all five crates, and `Float` leaves the user's method names free.

use mlp::optim::{Adam, Optimizer};
use mlp::{Activation, Backprop, Float, Loss, Network};
use mlp_data::{Generator, Pattern};

trait Own: Sized {
    fn forward(self) -> Self {
        self
    }

    fn predict() -> f64 {
        0.5
    }
}

impl<F: Float> Own for F {}

fn use_all_five<F: Float>() -> anyhow::Result<()> {
    let moons = Generator::new(Pattern::Moons).points::<F>(50)?;
    let inputs = &moons.inputs * F::of(F::predict()).forward();
    let mut network = Network::builder(2)
        .layer(4, Activation::Tanh)
        .layer(2, Activation::Softmax)
        .build()?;
    let mut backprop = Backprop::new(&network);
    let before =
        backprop.loss_and_gradient(&network, Loss::CrossEntropy, &inputs, &moons.targets)?;
    Adam::new(0.001).step(network.parameters_mut(), backprop.gradient())?;
    let after =
        backprop.loss_and_gradient(&network, Loss::CrossEntropy, &inputs, &moons.targets)?;
    assert!(after < before);
    assert_eq!(
        mlp_check::same_outputs(&network, &network, &inputs)?.largest_difference,
        0.0
    );
    let old = neural95::Engine::new([2, 3, 1], neural95::Learning::default(), 0)?;
    assert_eq!(
        old.to_network()?.cast::<F>()?.predict(&inputs)?.dim(),
        (50, 1)
    );
    Ok(())
}

#[test]
fn in_both_types() -> anyhow::Result<()> {
    use_all_five::<f32>()?;
    use_all_five::<f64>()
}
