//! A pendulum whose motor is too weak to lift it at once, with the constants of Gymnasium's
//! `Pendulum-v1`.

use rand::{Rng, RngExt};
use std::f32::consts::{PI, TAU};

/// The length of an episode.
pub const STEPS: usize = 200;

/// The cosine and sine of the angle, and the rate of turn, each from −1 to 1.
pub type Observation = [f32; 3];

const TOP_SPEED: f32 = 8.0;

/// Its angle is 0 when it stands upright.
pub struct Pendulum {
    angle: f32,
    speed: f32,
}

impl Pendulum {
    /// At any angle, and nearly at rest.
    pub fn new(random: &mut impl Rng) -> Self {
        Self {
            angle: random.random_range(-PI..PI),
            speed: random.random_range(-1.0..1.0),
        }
    }

    /// What a policy sees.
    pub fn observe(&self) -> Observation {
        [self.angle.cos(), self.angle.sin(), self.speed / TOP_SPEED]
    }

    /// Applies a torque of at most 2 for 0.05 s. The reward is from −16.3 to 0.
    pub fn step(&mut self, torque: f32) -> f32 {
        let torque = torque.clamp(-2.0, 2.0);
        let cost = self.angle.powi(2) + 0.1 * self.speed.powi(2) + 0.001 * torque.powi(2);
        let acceleration = 15.0 * self.angle.sin() + 3.0 * torque;
        self.speed = (self.speed + 0.05 * acceleration).clamp(-TOP_SPEED, TOP_SPEED);
        self.angle = (self.angle + 0.05 * self.speed + PI).rem_euclid(TAU) - PI;
        -cost
    }
}

/// The mean return of some episodes in which the network's output is the torque. Hanging down gives
/// about −1200, and a good policy about −150.
pub fn score(
    network: &mlp::Network<f32>,
    episodes: usize,
    random: &mut impl Rng,
) -> mlp::Result<f32> {
    let mut predictor = network.predictor();
    let mut total = 0.0;
    for _ in 0..episodes {
        let mut pendulum = Pendulum::new(random);
        for _ in 0..STEPS {
            total += pendulum.step(predictor.predict(&pendulum.observe())?[0]);
        }
    }
    Ok(total / episodes as f32)
}

/// A standard normal number, by the Box-Muller transform.
pub fn normal(random: &mut impl Rng) -> f32 {
    let radius = (-2.0 * (1.0 - random.random::<f32>()).ln()).sqrt();
    radius * random.random_range(0.0..TAU).cos()
}
