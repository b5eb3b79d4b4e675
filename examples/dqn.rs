//! Deep Q-learning on a cart-pole: a loss on the chosen action alone, and a target network.

use mlp::ndarray::Array2;
use mlp::optim::{Adam, Optimizer};
use mlp::{Activation, Backprop, Network, Scratch};
use mlp_examples::cart_pole::{self, MAX_STEPS, State};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

const BATCH: usize = 64;
const DISCOUNT: f32 = 0.99;

fn main() -> anyhow::Result<()> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut online = Network::<f32>::builder(4)
        .layers(&[64, 64], Activation::Relu)
        .layer(2, Activation::Linear)
        .build()?;
    let mut target = online.clone();
    let mut backprop = Backprop::new(&online);
    let mut adam = Adam::new(1e-3);
    let mut scratch = Scratch::new();
    let mut memory: Vec<(State, usize, Option<State>)> = vec![];
    let mut state = cart_pole::start(&mut random);
    let mut age = 0;

    for step in 1..=300_000 {
        let values = online.predict_one(&state, &mut scratch)?;
        let explores = random.random_bool((1.0 - step as f64 / 10_000.0).max(0.05));
        let action = if explores {
            random.random_range(0..2)
        } else {
            usize::from(values[1] > values[0])
        };
        let next = cart_pole::push(state, action);
        memory.push((state, action, next));
        (state, age) = match next {
            Some(next) if age < MAX_STEPS => (next, age + 1),
            _ => (cart_pole::start(&mut random), 0),
        };

        let batch: Vec<_> = (0..BATCH)
            .map(|_| memory[random.random_range(0..memory.len())])
            .collect();
        let states: Vec<State> = batch.iter().map(|it| it.0).collect();
        let next_states: Vec<State> = batch.iter().map(|it| it.2.unwrap_or_default()).collect();
        let future = target.predict(&next_states[..])?;
        let values = backprop.forward(&online, &states[..])?;
        let mut slopes = Array2::zeros((BATCH, 2));
        for (row, &(_, action, next)) in batch.iter().enumerate() {
            let wanted =
                1.0 + next.map_or(0.0, |_| DISCOUNT * future[(row, 0)].max(future[(row, 1)]));
            // The derivative of the mean Huber loss.
            slopes[(row, action)] =
                (values[(row, action)] - wanted).clamp(-1.0, 1.0) / BATCH as f32;
        }
        backprop.backward(&online, &slopes)?;
        adam.step(online.parameters_mut(), backprop.gradient())?;

        if step % 250 == 0 {
            target.set_parameters(online.parameters())?;
        }
        if step % 2500 == 0 {
            let score = cart_pole::score(&online, 20, &mut random)?;
            println!("step {step}: the pole stays up for {score:.0} of {MAX_STEPS} steps");
            if score >= 475.0 {
                return Ok(());
            }
        }
    }
    anyhow::bail!("the pole was not balanced")
}
