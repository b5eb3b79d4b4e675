//! Proximal policy optimisation (Schulman and others, 2017) swings a pendulum up. The actor and the
//! critic have layer norms and orthogonal first weights.

use mlp::ndarray::Array2;
use mlp::optim::{Adam, Clip, Optimizer};
use mlp::{Activation::*, Backprop, Init, Loss, Network, Trainer};
use mlp_examples::pendulum::{self, Observation, Pendulum, STEPS};
use rand::{SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};

const DISCOUNT: f32 = 0.95;
/// The λ of generalised advantage estimation.
const SMOOTHING: f32 = 0.9;
/// How far an action's probability may move in one round.
const CLIP: f32 = 0.2;
/// The standard deviation of the torques that are tried.
const NOISE: f32 = 0.7;

struct Transition {
    seen: Observation,
    torque: f32,
    /// The torque that the actor meant, without the noise.
    mean: f32,
    value: f32,
    advantage: f32,
}

#[rustfmt::skip]
fn network(last_gain: f64, seed: u64) -> mlp::Result<Network<f32>> {
    let hidden = Init::Orthogonal(2_f64.sqrt());
    Network::builder(3)
        .layer_with_init(64, Linear, hidden).layer_norm().activation(Tanh)
        .layer_with_init(64, Linear, hidden).layer_norm().activation(Tanh)
        .layer_with_init(1, Linear, Init::Orthogonal(last_gain))
        .seed(seed)
        .build()
}

fn main() -> anyhow::Result<()> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut actor = network(0.01, 1)?;
    let mut critic = network(1.0, 2)?;
    let mut backprop = Backprop::new(&actor);
    let mut adam = Adam::new(1e-3);
    let mut critic_trainer = Trainer::new(Loss::MeanSquaredError, Adam::new(1e-3))
        .batch_size(128)
        .epochs(8);

    for round in 1..=200 {
        let mut rollout = Vec::new();
        for _ in 0..16 {
            rollout.extend(episode(&actor, &critic, &mut random)?);
        }
        let seen = Vec::from_iter(rollout.iter().map(|it| it.seen));
        let returns = Vec::from_iter(rollout.iter().map(|it| it.value + it.advantage));
        critic_trainer.fit(&mut critic, &seen[..], &returns)?;

        for _ in 0..8 {
            rollout.shuffle(&mut random);
            for batch in rollout.chunks(128) {
                let seen = Vec::from_iter(batch.iter().map(|it| it.seen));
                let means = backprop.forward(&actor, &seen[..])?;
                let slopes = Array2::from_shape_fn((batch.len(), 1), |cell| {
                    slope(&batch[cell.0], means[cell]) / batch.len() as f32
                });
                backprop.backward(&actor, &slopes)?;
                Clip::Norm(0.5).apply(backprop.gradient_mut())?;
                adam.step(actor.parameters_mut(), backprop.gradient())?;
            }
        }

        if round % 5 == 0 {
            let score = pendulum::score(&actor, 100, &mut random)?;
            println!("step {}: mean return {score:.0}", round * rollout.len());
            if score > -200.0 {
                println!("the pendulum swings up and stays there");
                return Ok(());
            }
        }
    }
    anyhow::bail!("the pendulum was not swung up")
}

fn episode(
    actor: &Network<f32>,
    critic: &Network<f32>,
    random: &mut ChaCha8Rng,
) -> mlp::Result<Vec<Transition>> {
    let mut actor = actor.predictor();
    let mut critic = critic.predictor();
    let mut pendulum = Pendulum::new(random);
    let mut steps = Vec::new();
    let mut value = critic.predict(&pendulum.observe())?[0];
    for _ in 0..STEPS {
        let seen = pendulum.observe();
        let mean = actor.predict(&seen)?[0];
        let torque = mean + NOISE * pendulum::normal(random);
        // Scaled, so that the critic's targets are near 1.
        let reward = pendulum.step(torque) / 100.0;
        let next_value = critic.predict(&pendulum.observe())?[0];
        let advantage = reward + DISCOUNT * next_value - value;
        steps.push(Transition {
            seen,
            torque,
            mean,
            value,
            advantage,
        });
        value = next_value;
    }
    for step in (1..STEPS).rev() {
        steps[step - 1].advantage += DISCOUNT * SMOOTHING * steps[step].advantage;
    }
    Ok(steps)
}

/// The derivative of the clipped loss, for the actor's new `mean`.
fn slope(old: &Transition, mean: f32) -> f32 {
    let log_density = |mean: f32| -0.5 * ((old.torque - mean) / NOISE).powi(2);
    let ratio = (log_density(mean) - log_density(old.mean)).exp();
    if (ratio - 1.0) * old.advantage.signum() > CLIP {
        return 0.0;
    }
    -old.advantage * ratio * (old.torque - mean) / NOISE.powi(2)
}
