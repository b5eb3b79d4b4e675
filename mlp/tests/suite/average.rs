//! Moving averages of the weights.

use crate::support::{assert_close, assert_refused, classifier, problem, with_every_stage};
use crate::training::busy_trainer;
use mlp::{Loss, Network, Samples};

#[test]
fn the_network_gets_the_weighted_mean_of_its_steps() {
    let (x, classes) = problem::<f64>(70);
    let samples = Samples::new(&x, &classes);
    let mut sums = vec![0.0; classifier::<f64>().parameters().len()];
    let mut total = 0.0;
    busy_trainer()
        .run(samples)
        .on_step(|_, network: &Network<f64>| {
            total = 0.9 * total + 1.0;
            for (sum, value) in sums.iter_mut().zip(network.parameters()) {
                *sum = 0.9 * *sum + value;
            }
        })
        .fit(&mut classifier())
        .unwrap();
    let expected = Vec::from_iter(sums.iter().map(|sum| sum / total));

    let mut network = classifier();
    busy_trainer()
        .moving_average(0.9)
        .fit(&mut network, &x, &classes)
        .unwrap();
    assert_close("average", network.parameters(), &expected);
}

#[test]
fn slices_give_the_same_average() {
    let (x, classes) = problem::<f32>(70);
    let samples = Samples::new(&x, &classes);
    let [whole, sliced] = [42, 3].map(|steps| {
        let mut trainer = busy_trainer().moving_average(0.9);
        let mut network = classifier();
        for _ in 0..42 / steps {
            trainer.run(samples).steps(steps).fit(&mut network).unwrap();
        }
        network
    });
    assert_eq!(whole, sliced);
}

#[test]
fn early_stopping_keeps_the_best_average() {
    let (x, classes) = problem::<f64>(70);
    let wrong = [1; 70];
    let held_out = Samples::new(&x, &wrong);
    let mut network = classifier();
    let history = busy_trainer()
        .moving_average(0.8)
        .early_stopping(3)
        .run(Samples::new(&x, &classes))
        .validation(held_out)
        .fit(&mut network)
        .unwrap();
    let losses = Vec::from_iter(
        history
            .epochs
            .iter()
            .flat_map(|epoch| epoch.validation_loss),
    );
    let lowest = losses.iter().copied().fold(f64::MAX, f64::min);
    assert!(lowest < losses[losses.len() - 1]);
    assert_eq!(network.loss(Loss::CrossEntropy, held_out).unwrap(), lowest);
}

#[test]
fn weights_that_the_user_sets_start_a_new_average() {
    let (x, classes) = problem::<f32>(70);
    let mut network = classifier();
    let mut trainer = busy_trainer().moving_average(0.9);
    trainer.fit(&mut network, &x, &classes).unwrap();
    network = classifier();
    trainer.optimizer_mut().set_rate(0.0);
    trainer
        .step(&mut network, Samples::new(&x, &classes))
        .unwrap();
    assert_eq!(network, classifier());

    let mut trainer = busy_trainer().moving_average(1.0);
    assert_refused(trainer.fit(&mut network, &x, &classes), "got 1");
}

#[test]
fn a_soft_update_moves_a_share_of_the_way() {
    let start = with_every_stage::<f64>();
    let mut source = start.clone();
    source
        .parameters_mut()
        .iter_mut()
        .for_each(|value| *value += 2.0);
    let mut target = start.clone();
    target.soft_update(&source, 0.25).unwrap();
    let expected = Vec::from_iter(start.parameters().iter().map(|value| value + 0.5));
    assert_close("target", target.parameters(), &expected);
    target.soft_update(&source, 1.0).unwrap();
    assert_eq!(target, source);

    assert_refused(target.soft_update(&start, 1.5), "got 1.5");
    assert!(target.soft_update(&classifier(), 0.5).is_err());
    assert_eq!(target, source);
}
