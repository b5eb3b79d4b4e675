//! A loss that learns a mean and a spread, trained by an optimizer that follows signs.

use mlp::ndarray::Array2;
use mlp::optim::{self, Optimizer, Schedule, State};
use mlp::{Activation, LossFunction, Network, Trainer};

/// The negative log-likelihood of one target, for outputs that are a mean and the logarithm of a
/// deviation.
struct Gaussian;

impl LossFunction<f64> for Gaussian {
    fn loss_and_gradient(&self, outputs: &[f64], targets: &[f64], gradient: &mut [f64]) -> f64 {
        let mean = outputs[0];
        let log_deviation = outputs[1];
        let z = (mean - targets[0]) / log_deviation.exp();
        gradient.copy_from_slice(&[z / log_deviation.exp(), 1.0 - z * z]);
        z * z / 2.0 + log_deviation
    }

    fn target_columns(&self, _outputs: usize) -> usize {
        1
    }
}

/// Moves each parameter by the rate, against the sign of its gradient's running mean.
struct Signum {
    rate: f64,
    means: Vec<f64>,
}

impl Optimizer<f64> for Signum {
    fn update(&mut self, parameters: &mut [f64], gradient: &[f64]) -> optim::Result<()> {
        self.means.resize(gradient.len(), 0.0);
        for ((parameter, mean), slope) in parameters.iter_mut().zip(&mut self.means).zip(gradient) {
            *mean = 0.9 * *mean + 0.1 * slope;
            *parameter -= self.rate * mean.signum();
        }
        Ok(())
    }

    fn rate(&self) -> f64 {
        self.rate
    }

    fn set_rate(&mut self, rate: f64) {
        self.rate = rate;
    }

    fn reset(&mut self) {
        self.means.clear();
    }

    // These two let a checkpoint keep the means.
    fn state(&self) -> State<f64> {
        let mut state = State::new("Signum", self.rate);
        state.buffers.push(self.means.clone());
        state
    }

    fn restore(&mut self, state: State<f64>) -> optim::Result<()> {
        let ("Signum", [means]) = (state.name.as_str(), &state.buffers[..]) else {
            return Err(optim::Error::State(format!(
                "it is that of {}, not of Signum",
                state.name
            )));
        };
        *self = Self {
            rate: state.rate,
            means: means.clone(),
        };
        Ok(())
    }
}

fn main() -> anyhow::Result<()> {
    let truth = |x: f64| ((3.0 * x).sin(), 0.25 + 0.2 * x);
    let x = Array2::from_shape_fn((1000, 1), |(row, _)| row as f64 / 500.0 - 1.0);
    let y: Vec<f64> = x
        .iter()
        .zip([1.0, -1.0].iter().cycle())
        .map(|(&x, side)| truth(x).0 + side * truth(x).1)
        .collect();

    let mut net = Network::builder(1)
        .layer(32, Activation::Tanh)
        .layer(2, Activation::Linear)
        .build()?;
    mlp_check::assert_gradients(&net, Gaussian, &x, &y);
    let mut trainer = Trainer::new(
        Gaussian,
        Signum {
            rate: 0.005,
            means: vec![],
        },
    )
    .epochs(200);
    trainer.set_schedule(Schedule::cosine(trainer.total_steps(y.len())));
    trainer.fit(&mut net, &x, &y)?;

    let mut resumed = Trainer::new(
        Gaussian,
        Signum {
            rate: 0.0,
            means: vec![],
        },
    );
    resumed.restore(&trainer.checkpoint(&net)?)?;
    anyhow::ensure!(
        resumed.optimizer().state() == trainer.optimizer().state(),
        "the checkpoint lost something"
    );

    let mut predictor = net.predictor();
    for x in [-0.8, 0.0, 0.8] {
        let outputs = predictor.predict(&[x])?;
        let (mean, deviation) = truth(x);
        println!(
            "at {x:4.1}: {:5.2} ± {:.2}, and truly {mean:5.2} ± {deviation:.2}",
            outputs[0],
            outputs[1].exp()
        );
    }
    Ok(())
}
