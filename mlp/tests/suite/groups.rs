//! Parameter groups in a trainer. `pytorch_models.rs` holds their rates and decay to PyTorch's.

use crate::support::with_every_stage;
use crate::support::{assert_close, assert_refused, classifier, codes_among, problem};
use mlp::optim::{self, *};
use mlp::{Backprop, Group, Loss, Network, Role, Samples, Trainer};

/// Moves every parameter that it is given, whatever the gradient.
struct Drift;

impl Optimizer<f32> for Drift {
    fn update(&mut self, parameters: &mut [f32], _: &[f32]) -> optim::Result<()> {
        parameters.iter_mut().for_each(|value| *value += 0.001);
        Ok(())
    }

    fn rate(&self) -> f64 {
        0.001
    }

    fn set_rate(&mut self, _: f64) {}

    fn reset(&mut self) {}
}

fn trainers() -> [Trainer<f32>; 8] {
    let loss = Loss::CrossEntropy;
    [
        Trainer::new(loss, Sgd::new(0.01)),
        Trainer::new(loss, Momentum::new(0.01)),
        Trainer::new(loss, Nesterov::new(0.01)),
        Trainer::new(loss, Adam::new(0.01)),
        Trainer::new(loss, AdamW::new(0.01)),
        Trainer::new(loss, RmsProp::new(0.01)),
        Trainer::new(loss, Rprop::new(0.01)),
        Trainer::new(loss, Drift),
    ]
}

fn bits(network: &Network<f32>, layer: usize) -> Vec<u32> {
    let tensors = network.tensors().iter().filter(|it| it.layer == layer);
    let values = tensors.flat_map(|tensor| &network.parameters()[tensor.range.clone()]);
    values.map(|value| value.to_bits()).collect()
}

/// The layer is frozen only after the optimizer has gathered speed.
#[test]
fn a_frozen_layer_keeps_its_bits_under_every_optimizer() {
    for start in [classifier::<f32>(), with_every_stage()] {
        let (x, classes) = problem::<f32>(40);
        let x = codes_among(&start, x);
        for (batch, l2, frozen) in [(1, 0.0, 0), (8, 0.0, 1), (32, 0.1, 0), (32, 0.1, 1)] {
            for trainer in trainers() {
                let mut trainer = trainer.batch_size(batch).epochs(2).l2(l2);
                if l2 > 0.0 {
                    trainer = trainer.moving_average(0.7).clip(Clip::Norm(0.5));
                }
                let mut network = start.clone();
                trainer.fit(&mut network, &x, &classes).unwrap();
                // Arithmetic that leaves other numbers alone would change these two.
                let weights = &mut network.layer_mut(frozen).unwrap().weights;
                weights[(0, 0)] = -0.0;
                weights[(0, 1)] = 1e-42;
                let before = network.clone();

                let mut trainer = trainer.group(Group::layer(frozen).frozen());
                trainer.fit(&mut network, &x, &classes).unwrap();
                trainer
                    .step(&mut network, Samples::new(&x, &classes))
                    .unwrap();
                assert_eq!(bits(&network, frozen), bits(&before, frozen), "{trainer:?}");
                assert_ne!(bits(&network, 1 - frozen), bits(&before, 1 - frozen));
            }
        }
    }
}

#[test]
fn a_thawed_layer_learns_again() {
    let (x, classes) = problem::<f32>(40);
    let start = classifier::<f32>();
    let mut network = start.clone();
    let mut trainer = Trainer::new(Loss::CrossEntropy, Adam::new(0.01))
        .epochs(1)
        .group(Group::all().frozen())
        .group(Group::layer(1).trained());
    trainer.fit(&mut network, &x, &classes).unwrap();
    assert_eq!(bits(&network, 0), bits(&start, 0));
    assert_ne!(bits(&network, 1), bits(&start, 1));
    trainer.settings_mut().groups.clear();
    trainer.fit(&mut network, &x, &classes).unwrap();
    assert_ne!(bits(&network, 0), bits(&start, 0));
}

#[test]
fn a_groups_decay_replaces_the_l2_penalty() {
    let (x, classes) = problem::<f64>(20);
    let start = classifier::<f64>();
    let mut backprop = Backprop::new(&start);
    backprop
        .loss_and_gradient(&start, Loss::CrossEntropy, &x, &classes)
        .unwrap();
    let expected = Vec::from_iter(start.parameters().iter().enumerate().map(|(index, value)| {
        let place = start.place(index).unwrap();
        let slope = backprop.gradient()[index];
        match (place.layer, place.role) {
            (0, Role::Weight) => value - 0.05 * (slope + 0.3 * value),
            (0, _) => value - 0.05 * slope,
            (_, Role::Weight) => value - 0.1 * (slope + 0.02 * value),
            _ => value - 0.1 * slope,
        }
    }));
    let mut network = start.clone();
    Trainer::new(Loss::CrossEntropy, Sgd::new(0.1))
        .l2(0.02)
        .group(Group::layer(0).rate_factor(0.5).weight_decay(0.3))
        .step(&mut network, Samples::new(&x, &classes))
        .unwrap();
    assert_close("parameters", network.parameters(), &expected);
}

#[test]
fn a_bad_group_is_refused_before_any_step() {
    let (x, classes) = problem::<f32>(20);
    for (group, words) in [
        (Group::layer(2).frozen(), "must be below 2"),
        (Group::all().only(&[Role::Scale]).frozen(), "a group needs"),
        (Group::all().rate_factor(-1.0), "got -1"),
        (Group::all().weight_decay(f64::NAN), "got NaN"),
    ] {
        let mut network = classifier::<f32>();
        let mut trainer = Trainer::new(Loss::CrossEntropy, Sgd::new(0.1)).group(group);
        assert_refused(trainer.fit(&mut network, &x, &classes), words);
        assert_eq!(network, classifier());
    }
}
