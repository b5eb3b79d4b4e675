//! The gradient check near a minimum, where rounding is large beside the gradient.

use mlp::ndarray::{Array2, array};
use mlp::{
    Activation, Activation::*, Backprop, Loss, LossFunction, Network, Samples, Trainer, optim::Adam,
};
use mlp_check::{GradientCheck, Report};

struct Trained {
    network: Network<f32>,
    loss: Loss,
    x: Array2<f32>,
    y: Array2<f32>,
}

impl Trained {
    /// XOR for an even seed, and otherwise three classes of 40 rows.
    fn new(hidden: Activation, (last, loss): (Activation, Loss), seed: u64) -> Self {
        let (x, y) = if seed.is_multiple_of(2) {
            let x = array![[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
            (x, array![[1.0, 0.0], [0.0, 1.0], [0.0, 1.0], [1.0, 0.0]])
        } else {
            let x = Array2::from_shape_fn((40, 3), |(row, column)| {
                ((row * 3 + column) as f32).powi(2).sin()
            });
            let classes = mlp::metrics::classes(&x).unwrap();
            (x, mlp::Targets::from(&classes).to_matrix(3).unwrap())
        };
        let widths = vec![5; 1 + seed as usize / 2 % 2];
        let builder = Network::builder(x.ncols())
            .layers(&widths, hidden)
            .layer(y.ncols(), last);
        let mut network = builder.seed(seed).build().unwrap();
        let epochs = [100, 500, 2000][seed as usize % 3];
        Trainer::new(loss, Adam::new(0.05))
            .full_batch()
            .epochs(epochs)
            .fit(&mut network, &x, &y)
            .unwrap();
        Self {
            network,
            loss,
            x,
            y,
        }
    }

    fn gradient(&self) -> Vec<f32> {
        let mut backprop = Backprop::new(&self.network);
        backprop
            .loss_and_gradient(&self.network, self.loss, &self.x, &self.y)
            .unwrap();
        backprop.gradient().to_vec()
    }

    /// The same by other sums: row by row, and with `p − t` for a cross-entropy.
    fn gradient_by_hand(&self) -> Vec<f32> {
        let mut backprop = Backprop::new(&self.network).accumulating();
        let rows = self.x.nrows() as f32;
        let outputs = self.y.ncols() as f32;
        for (x, y) in self.x.outer_iter().zip(self.y.outer_iter()) {
            let x = x.insert_axis(mlp::ndarray::Axis(0));
            let errors = (&backprop.forward(&self.network, x).unwrap() - &y) / rows;
            let factor = match self.loss {
                Loss::CrossEntropy => 1.0,
                Loss::BinaryCrossEntropy => 1.0 / outputs,
                _ => 2.0 / outputs,
            };
            if LossFunction::<f32>::reads_logits(&self.loss) {
                backprop.forward_logits(&self.network, x).unwrap();
            }
            backprop
                .backward(&self.network, &(errors * factor))
                .unwrap();
        }
        backprop.gradient().to_vec()
    }

    fn judge(&self, gradient: &[f32]) -> mlp_check::GradientReport {
        GradientCheck::new()
            .gradient(&self.network, self.loss, &self.x, &self.y, gradient)
            .unwrap()
    }
}

fn all_trained() -> impl Iterator<Item = Trained> {
    let heads = [
        (Sigmoid, Loss::BinaryCrossEntropy),
        (Softmax, Loss::CrossEntropy),
        (Linear, Loss::MeanSquaredError),
        (Sigmoid, Loss::MeanSquaredError),
    ];
    let kinds = [Tanh, Relu, Sigmoid, Gelu]
        .into_iter()
        .flat_map(move |hidden| heads.map(|head| (hidden, head)));
    kinds.flat_map(|(hidden, head)| (0..6).map(move |seed| Trained::new(hidden, head, seed)))
}

#[test]
fn right_gradients_in_f32_pass() {
    for trained in all_trained() {
        trained.judge(&trained.gradient()).assert();
        trained.judge(&trained.gradient_by_hand()).assert();
        mlp_check::assert_gradients(&trained.network, trained.loss, &trained.x, &trained.y);
    }
}

#[test]
fn planted_faults_still_fail() {
    let mut tried = 0;
    for trained in all_trained() {
        let right = trained.gradient();
        if mlp::optim::norm(&right) < 1e-4 {
            continue;
        }
        tried += 1;
        let scaled = |factor: f32| right.iter().map(|value| value * factor).collect::<Vec<_>>();
        assert!(!trained.judge(&scaled(1.01)).passed() && !trained.judge(&scaled(-1.0)).passed());
        let with_l2 = GradientCheck::new().l2(1e-4);
        assert!(
            !with_l2
                .gradient(
                    &trained.network,
                    trained.loss,
                    &trained.x,
                    &trained.y,
                    &right
                )
                .unwrap()
                .passed()
        );
    }
    assert!(tried > 40, "{tried}");
}

/// The squared error, as a user would write it.
struct Own;

impl LossFunction<f64> for Own {
    fn loss_and_gradient(&self, outputs: &[f64], targets: &[f64], gradient: &mut [f64]) -> f64 {
        Loss::MeanSquaredError.loss_and_gradient(outputs, targets, gradient)
    }
}

#[test]
fn a_loss_of_your_own_and_weights_are_allowed_their_rounding_too() {
    let Trained {
        network,
        loss,
        x,
        y,
    } = Trained::new(Tanh, (Linear, Loss::MeanSquaredError), 0);
    let mut backprop = Backprop::new(&network);
    backprop
        .loss_and_gradient_of(
            &network,
            loss,
            Samples::new(&x, &y).weights(&[1.0, 2.0, 0.0, 3.0]),
        )
        .unwrap();
    let check = GradientCheck::new().sample_weights(&[1.0, 2.0, 0.0, 3.0]);
    check
        .gradient(&network, Own, &x, &y, backprop.gradient())
        .unwrap()
        .assert();
    backprop.gradient_mut()[3] += 1e-5;
    assert_eq!(
        check
            .gradient(&network, Own, &x, &y, backprop.gradient())
            .unwrap()
            .failures()
            .count(),
        1
    );
}
