//! What must not allocate, and memory that must not grow with the rows.

use crate::support::{classifier, codes_among, problem, with_every_stage};
use crate::training::busy_trainer;
use allocation_counter::measure;
use mlp::optim::{Adam, Clip, Optimizer};
use mlp::{Backprop, Group, Loss, Network, Samples, Scratch, Trainer};

#[test]
fn one_prediction_allocates_nothing() {
    for network in [classifier::<f32>(), with_every_stage()] {
        let mut scratch = Scratch::new();
        let mut predictor = network.predictor();
        let first = measure(|| assert!(predictor.predict(&[1.0; 6]).is_ok()));
        assert_eq!(first.count_total, 0);
        let [_, again] = [(); 2]
            .map(|()| measure(|| assert!(network.predict_one(&[1.0; 6], &mut scratch).is_ok())));
        assert_eq!(again.count_total, 0);
    }
}

#[test]
fn nor_does_one_of_a_network_too_thin_for_panels() {
    let network = mlp::Network::<f32>::builder(50_000)
        .layer(1, mlp::Activation::Tanh)
        .build()
        .unwrap();
    let input = vec![0.01; 50_000];
    let expected = network.predict_one(&input, &mut Scratch::new()).unwrap()[0];
    let mut predictor = network.predictor();
    let mut found = 0.0;
    assert_eq!(
        measure(|| found = predictor.predict(&input).unwrap()[0]).count_total,
        0
    );
    assert!((found - expected).abs() < 1e-5);
}

#[test]
fn a_step_allocates_nothing() {
    let trainer = || busy_trainer().l2(0.01).clip(Clip::Norm(1.0));
    assert_steps_allocate_nothing(classifier(), trainer());
    let tuner = trainer()
        .group(Group::layer(1).frozen())
        .moving_average(0.9);
    assert_steps_allocate_nothing(with_every_stage(), tuner);
}

fn assert_steps_allocate_nothing(mut network: Network<f32>, mut trainer: Trainer<f32>) {
    let (x, classes) = problem::<f32>(300);
    let x = codes_among(&network, x);
    let samples = Samples::new(&x, &classes);
    let mut backprop = Backprop::new(&network);
    let mut adam = Adam::new(0.01);
    let [_, again] = [(); 2].map(|()| {
        measure(|| {
            trainer.step(&mut network, samples).unwrap();
            backprop
                .loss_and_gradient_of(&network, Loss::CrossEntropy, samples)
                .unwrap();
            adam.step(network.parameters_mut(), backprop.gradient())
                .unwrap();
        })
    });
    assert_eq!(again.count_total, 0);
    let [_, again] = [(); 2].map(|()| {
        measure(|| {
            drop(
                trainer
                    .run(samples)
                    .validation(samples)
                    .fit(&mut network)
                    .unwrap(),
            )
        })
    });
    assert_eq!(again.count_total, 1, "only the history");
}

#[test]
fn memory_grows_by_the_shuffled_order_alone() {
    let peak = |rows: usize, batch: usize| {
        let (x, classes) = problem::<f32>(rows);
        let mut network = classifier::<f32>();
        let mut trainer = busy_trainer().epochs(1).batch_size(batch);
        measure(|| drop(trainer.fit(&mut network, &x, &classes).unwrap())).bytes_max
    };
    assert_eq!(
        peak(10_240, 32) - peak(1024, 32),
        (9216 * size_of::<usize>()) as u64
    );
    assert!(
        peak(10_240, usize::MAX) < peak(1024, usize::MAX) + 8000,
        "a few more spare gradients at most"
    );
}
