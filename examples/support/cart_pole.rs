//! A pole hinged on a cart, with the constants of Barto, Sutton and Anderson (1983).

use rand::{Rng, RngExt};

/// An episode that lasts this many steps is a success.
pub const MAX_STEPS: usize = 500;

/// The cart's position and speed, and the pole's angle and rate of turn.
pub type State = [f32; 4];

/// Nearly upright and nearly at rest.
pub fn start(random: &mut impl Rng) -> State {
    [(); 4].map(|()| random.random_range(-0.05..0.05))
}

/// The state 0.02 s after a push to the left (0) or to the right (1), or `None` if the pole fell or
/// the cart left.
pub fn push([position, speed, angle, turn]: State, action: usize) -> Option<State> {
    let force = [-10.0, 10.0][action];
    let (sin, cos) = angle.sin_cos();
    let total_mass = 1.1;
    let pole_mass = 0.1;
    let half_length = 0.5;
    let drive = (force + pole_mass * half_length * turn * turn * sin) / total_mass;
    let twist = (9.8 * sin - cos * drive)
        / (half_length * (4.0 / 3.0 - pole_mass * cos * cos / total_mass));
    let acceleration = drive - pole_mass * half_length * twist * cos / total_mass;
    let next = [
        position + 0.02 * speed,
        speed + 0.02 * acceleration,
        angle + 0.02 * turn,
        turn + 0.02 * twist,
    ];
    (next[0].abs() < 2.4 && next[2].abs() < 12_f32.to_radians()).then_some(next)
}

/// The mean length of some episodes in which the network's larger output chooses the push.
pub fn score(
    network: &mlp::Network<f32>,
    episodes: usize,
    random: &mut impl Rng,
) -> mlp::Result<f32> {
    let mut predictor = network.predictor();
    let mut steps = 0;
    for _ in 0..episodes {
        let mut state = Some(start(random));
        for _ in 0..MAX_STEPS {
            let Some(now) = state else { break };
            let values = predictor.predict(&now)?;
            state = push(now, usize::from(values[1] > values[0]));
            steps += 1;
        }
    }
    Ok(steps as f32 / episodes as f32)
}
