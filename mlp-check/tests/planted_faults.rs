//! Each check passes on what is right, and fails on a planted fault.

use mlp::ndarray::{Array2, array};
use mlp::optim::{Adam, Sgd};
use mlp::{Activation, Backprop, Float, Init, Loss, LossFunction, Network, Place, Trainer};
use mlp_check::*;

const BCE: Loss = Loss::BinaryCrossEntropy;
const CLASSES: [usize; 4] = [0, 1, 1, 0];

fn xor_inputs<F: Float>() -> Array2<F> {
    array![[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]].mapv(F::of)
}

fn network<F: Float>(hidden: Activation) -> Network<F> {
    Network::builder(2)
        .layers(&[5, 4], hidden)
        .layer(1, Activation::Sigmoid)
        .seed(3)
        .build()
        .unwrap()
}

fn gradient<F: Float>(network: &Network<F>, l2: f64) -> Vec<F> {
    let mut backprop = Backprop::new(network);
    backprop
        .loss_and_gradient(network, BCE, &xor_inputs(), &CLASSES)
        .unwrap();
    backprop.add_l2(network, l2).unwrap();
    backprop.gradient().to_vec()
}

fn judge<F: Float>(network: &Network<F>, l2: f64, gradient: &[F]) -> GradientReport {
    GradientCheck::new()
        .l2(l2)
        .gradient(network, BCE, &xor_inputs(), &CLASSES, gradient)
        .unwrap()
}

/// Binary cross-entropy, with its value and its slope multiplied.
struct Scaled(f64, f64);

impl<F: Float> LossFunction<F> for Scaled {
    fn loss_and_gradient(&self, outputs: &[F], targets: &[F], gradient: &mut [F]) -> F {
        let loss = BCE.loss_and_gradient(outputs, targets, gradient);
        gradient[0] *= F::of(self.1);
        loss * F::of(self.0)
    }
    fn reads_logits(&self) -> bool {
        true
    }
}

#[test]
fn a_wrong_sign_fails() {
    let network = network::<f32>(Activation::Tanh);
    let check = |loss| {
        GradientCheck::new()
            .network(&network, loss, &xor_inputs(), &CLASSES)
            .unwrap()
    };
    check(Scaled(1.0, 1.0)).assert();
    assert!(!check(Scaled(1.0, -1.0)).passed());
    assert!((check(Scaled(1.0, -1.0)).worst().unwrap().relative_error - 2.0).abs() < 1e-4);

    let learn = |loss| xor_with(Trainer::<f32>::new(loss, Adam::new(0.05)).epochs(500)).unwrap();
    learn(Scaled(1.0, 1.0)).assert();
    assert!(!learn(Scaled(1.0, -1.0)).passed());
    assert!(
        xor_with(Trainer::<f32>::new(BCE, Sgd::new(1e9)))
            .unwrap()
            .diverged
    );
    assert_xor::<f64>();
}

#[test]
fn one_entry_that_is_one_percent_off_is_found_and_named() {
    fn each_entry<F: Float>(hidden: Activation) {
        let network = network::<F>(hidden);
        let right = gradient(&network, 0.01);
        let kinks: Vec<Location> = judge(&network, 0.01, &right)
            .kinks()
            .map(|entry| entry.location)
            .collect();
        judge(&network, 0.01, &right).assert();
        for index in (0..right.len()).filter(|&index| right[index].abs() > F::of(1e-4)) {
            let mut planted = right.clone();
            let location = Location::Parameter(network.place(index).unwrap());
            // Within the jump of a kink any slope is a fair one, so the fault there must be large.
            planted[index] += if kinks.contains(&location) {
                F::one()
            } else {
                right[index] / F::of(100.0)
            };
            let report = judge(&network, 0.01, &planted);
            assert_eq!(
                report
                    .failures()
                    .map(|entry| entry.location)
                    .collect::<Vec<_>>(),
                [location]
            );
            assert!(
                report.to_string().contains("FAILED")
                    && report.to_string().contains(&location.to_string())
            );
        }
    }
    for hidden in [Activation::Tanh, Activation::Relu] {
        each_entry::<f32>(hidden);
        each_entry::<f64>(hidden);
    }
}

#[test]
fn a_missing_l2_term_fails_on_weights_alone() {
    let network = network::<f64>(Activation::Gelu);
    let report = judge(&network, 1e-3, &gradient(&network, 0.0));
    assert_eq!(report.failures().count(), 10 + 20 + 4);
    assert!(report.failures().all(|entry| matches!(
        entry.location,
        Location::Parameter(Place {
            column: Some(_),
            ..
        })
    )));
}

#[test]
fn kinks_are_reported_apart() {
    let report = GradientCheck::new()
        .network(
            &network::<f32>(Activation::Relu),
            BCE,
            &xor_inputs(),
            &CLASSES,
        )
        .unwrap();
    report.assert();
    let at_the_origin = |entry: &Entry| {
        matches!(
            entry.location,
            Location::Parameter(Place { column: None, .. }) | Location::Input { row: 0, .. }
        )
    };
    assert!(
        report.kinks().count() >= 5 && report.kinks().all(at_the_origin),
        "{report}"
    );

    let absolute = |slope| {
        GradientCheck::new()
            .function(|x| x[0].abs() + x[1].abs(), &[0.0, 1e-6], &[slope, 1.0])
            .unwrap()
    };
    assert_eq!(
        absolute(0.0)
            .entries
            .iter()
            .map(|entry| entry.verdict)
            .collect::<Vec<_>>(),
        [Verdict::Kink, Verdict::Agrees]
    );
    let faint = |x: &[f64]| x[0] + 3e-5 * (x[0] - 1e-9).max(0.0) + x[1];
    let with_slope = |slope| {
        GradientCheck::new()
            .function(faint, &[0.0, 0.0], &[slope, 1.0])
            .unwrap()
    };
    assert!(with_slope(1.0).passed() && !with_slope(0.9999).passed());
    assert!(!absolute(1.1).passed() && !absolute(f64::NAN).passed());
    assert!(
        !GradientCheck::new()
            .function(|x| x[0].abs(), &[0.0], &[0.0])
            .unwrap()
            .passed(),
        "nothing was compared"
    );
    assert!(
        !GradientCheck::new()
            .function(|_| f64::NAN, &[0.0], &[0.0])
            .unwrap()
            .passed()
    );
}

#[test]
fn a_check_at_a_minimum_says_that_it_shows_little() {
    let at = |x: f64| {
        GradientCheck::new()
            .function(|x| 1.0 + x[0] * x[0], &[x], &[2.0 * x])
            .unwrap()
            .to_string()
    };
    assert!(at(1e-12).contains("shows little") && !at(0.1).contains("shows little"));
}

#[test]
fn a_large_network_is_sampled_by_its_seed() {
    let network = Network::<f32>::builder(300)
        .layer(300, Activation::Relu)
        .layer(2, Activation::Softmax)
        .build()
        .unwrap();
    let inputs = Array2::from_shape_fn((4, 300), |(row, column)| {
        ((row * 300 + column) as f32).sin() * 50.0
    });
    let check = GradientCheck::new().sample_weights(&[1.0, 0.0, 2.0, 3.0]);
    let sample = |seed| {
        check
            .clone()
            .sample(40, seed)
            .network(&network, Loss::CrossEntropy, &inputs, &CLASSES)
            .unwrap()
    };
    sample(1).assert();
    assert_eq!((sample(1).entries.len(), sample(1)), (80, sample(1)));
    assert_ne!(sample(1), sample(2));
}

#[test]
fn a_swap_that_forgets_the_outgoing_weights_fails() {
    let network = network::<f32>(Activation::Tanh);
    assert_eq!(
        symmetry(&network, &xor_inputs())
            .inspect(Report::assert)
            .unwrap()
            .rearrangements,
        4
    );
    let mut swapped = permute_units(&network, 0, &[1, 0, 2, 3, 4]).unwrap();
    assert_ne!(swapped, network);
    swapped
        .layer_mut(1)
        .unwrap()
        .weights
        .assign(&network.layer(1).unwrap().weights);
    assert!(
        !same_outputs(&network, &swapped, &xor_inputs())
            .unwrap()
            .passed()
    );
    assert!(
        permute_units(&network, 0, &[0, 0, 2, 3, 4]).is_err()
            && permute_units(&network, 2, &[0]).is_err()
    );
    assert!(
        symmetry(
            &Network::<f32>::builder(2)
                .layer(3, Activation::Tanh)
                .build()
                .unwrap(),
            &xor_inputs()
        )
        .is_err()
    );
}

#[test]
fn ln_2_is_exact_and_a_slight_error_or_a_drifting_mean_fails() {
    fn holds<F: Float>() {
        for (outputs, last, classes) in [
            (1, Activation::Sigmoid, 2),
            (1, Activation::Linear, 2),
            (37, Activation::Sigmoid, 2),
            (7, Activation::Softmax, 7),
        ] {
            let network = Network::<F>::builder(2)
                .layer(3, Activation::Relu)
                .layer(outputs, last)
                .build()
                .unwrap();
            assert_eq!(
                ln2_invariant(&network, &xor_inputs())
                    .inspect(Report::assert)
                    .unwrap()
                    .classes,
                classes
            );
        }
    }
    holds::<f32>();
    holds::<f64>();
    let network = network::<f32>(Activation::Tanh);
    assert!(
        !ln2_invariant_of(&network, Scaled(1.000_000_2, 1.0), &xor_inputs())
            .unwrap()
            .passed()
    );
    let losses = vec![std::f32::consts::LN_2; 1_000_000];
    assert!(!Ln2Report::of(1, 2, &losses, f64::from(losses.iter().sum::<f32>()) / 1e6).passed());
}

#[test]
fn health_names_the_layer_that_ails() {
    let problems = |network: &Network<f32>, scale: f32| {
        health(
            network,
            BCE,
            &((xor_inputs::<f32>() + 0.5) * scale),
            &CLASSES,
        )
        .unwrap()
        .problems()
        .join("\n")
    };
    let mut dead = network::<f32>(Activation::Relu);
    let tanh = network::<f32>(Activation::Tanh);
    assert_healthy(&tanh, BCE, &xor_inputs(), &CLASSES);
    assert!(problems(&tanh, 1000.0).contains("layer 0: most units are saturated"));
    dead.layer_mut(1).unwrap().biases.fill(-100.0);
    assert!(problems(&dead, 1.0).contains("layer 1: most units are dead"));
    let zeros = Network::builder(2)
        .layer(4, Activation::Tanh)
        .layer_with_init(1, Activation::Sigmoid, Init::Zeros);
    assert!(problems(&zeros.build().unwrap(), 1.0).contains("layer 0: almost no gradient"));
}

#[test]
fn health_notices_inputs_far_from_zero_under_any_activation() {
    use Activation::*;
    let x = xor_inputs::<f32>() - 0.5;
    for hidden in [
        Relu,
        LeakyRelu(0.1),
        Gelu,
        Silu,
        Softplus,
        Elu(1.0),
        Sin,
        Linear,
    ] {
        let mut network = Network::builder(2)
            .layer(16, hidden)
            .layer(1, Sigmoid)
            .build()
            .unwrap();
        assert_healthy(&network, BCE, &(&x + 2.0), &CLASSES);
        for unscaled in [
            &x + 10_000.0,
            &x - 100.0,
            &x + &array![0.0, 10_000.0],
            &x * 10_000.0,
        ] {
            let report = health(&network, BCE, &unscaled, &CLASSES).unwrap();
            assert!(
                report
                    .to_string()
                    .contains("layer 0: the inputs lie far from 0"),
                "{report}"
            );
        }

        // Biases that make up for the offset make it harmless.
        let mut first = network.layer_mut(0).unwrap();
        first
            .biases
            .assign(&first.weights.dot(&array![-100.0, -100.0]));
        assert_healthy(&network, BCE, &(&x + 100.0), &CLASSES);
        assert_eq!(
            health(&network, BCE, &x, &CLASSES).unwrap().layers[0].unscaled,
            0
        );
    }
}

#[test]
#[should_panic(expected = "finite differences: FAILED")]
fn the_asserting_form_panics_with_the_report() {
    assert_gradients(
        &network::<f32>(Activation::Tanh),
        Scaled(1.0, 1.01),
        &xor_inputs(),
        &CLASSES,
    );
}

#[test]
fn the_gradient_check_obeys_its_settings() {
    let network = network::<f64>(Activation::Tanh);
    let run = |check: GradientCheck| {
        check
            .network(&network, BCE, &xor_inputs(), &CLASSES)
            .unwrap()
    };
    assert_eq!(run(GradientCheck::new().sample(3, 0)).entries.len(), 6);
    assert_eq!(run(GradientCheck::new().tolerance(0.25)).tolerance, 0.25);
    assert_ne!(
        run(GradientCheck::new().step(1e-3)),
        run(GradientCheck::new())
    );
}
