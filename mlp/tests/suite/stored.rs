//! Files of format 1, which every later release must open. Never write them again.

use crate::support::{assert_close, matrix, problem, with_every_stage};
use mlp::{Classifier, Loss, Network, Regressor, Samples, Trainer, optim::AdamW};

macro_rules! stored {
    ($kind:literal) => {
        include_bytes!(concat!("../fixtures/format-1/", $kind, ".safetensors"))
    };
}

#[test]
fn models_open_and_answer_as_they_did() {
    let x = matrix::<f32, 2>(&[[1000.5, -0.5]]);
    let network = Network::<f32>::from_bytes(stored!("network")).unwrap();
    assert_eq!(
        (network.layers().len(), &*network.entries()["note"]),
        (11, "every activation")
    );
    assert_close(
        "network",
        &network.predict(&[[0.5, -0.5]]).unwrap(),
        &[0.8058225, 0.40778542, 0.22209264],
    );

    let classifier = Classifier::<f32>::from_bytes(stored!("classifier")).unwrap();
    assert_eq!(classifier.classes(), ["10", "a", "z"]);
    assert_close(
        "classifier",
        &classifier.probabilities(&x).unwrap(),
        &[0.29043216, 0.17743877, 0.53212905],
    );
    let far_out = classifier.probabilities(&[[1e6, -4.0]]).unwrap();
    assert_close("clipped", &far_out, &[0.27269536, 0.02788573, 0.6994189]);

    let regressor = Regressor::<f64>::from_bytes(stored!("regressor")).unwrap();
    assert_close(
        "regressor",
        &regressor.predict(&[[1009.0, -0.5]]).unwrap(),
        &[1001.6548418815815, -0.09727561713401413],
    );
}

#[test]
fn a_checkpoint_carries_on() {
    let (x, classes) = problem::<f32>(70);
    let mut trainer = Trainer::new(Loss::CrossEntropy, AdamW::new(1.0));
    let mut network = trainer.restore(stored!("checkpoint")).unwrap();
    let samples = Samples::new(&x, &classes);
    assert_eq!((trainer.steps_taken(), trainer.epochs_finished()), (12, 2));
    let epoch = trainer
        .run(samples)
        .validation(samples)
        .steps(3)
        .fit(&mut network)
        .unwrap()
        .epochs[0];
    assert_close(
        "losses",
        &[epoch.loss as f32, epoch.validation_loss.unwrap() as f32],
        &[0.39248952, 0.22165225],
    );
}

/// The first release would misread anything else of today, so it must be told to
/// refuse them.
#[test]
fn only_a_plain_network_is_still_written_in_format_1() {
    let is_of = |format: u32, bytes: Vec<u8>| {
        String::from_utf8_lossy(&bytes).contains(&format!("format\\\":{format},"))
    };
    let network = Network::<f32>::from_bytes(stored!("network")).unwrap();
    assert!(is_of(1, network.to_bytes().unwrap()));
    let mut with_mish = network;
    with_mish
        .set_last_activation(mlp::Activation::Mish)
        .unwrap();
    assert!(is_of(2, with_mish.to_bytes().unwrap()));
    assert!(is_of(2, with_every_stage::<f32>().to_bytes().unwrap()));
    let classifier = Classifier::<f32>::from_bytes(stored!("classifier")).unwrap();
    assert!(is_of(2, classifier.to_bytes().unwrap()));
}
