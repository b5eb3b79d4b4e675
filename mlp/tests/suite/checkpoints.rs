//! A resumed run equals an unbroken one.

use crate::support::{assert_refused, classifier, codes_among, problem, with_every_stage};
use crate::training::busy_trainer;
use mlp::optim::{self, Adam, AdamW, Optimizer, State};
use mlp::{Float, Group, Loss, Network, Role, Samples, Trainer};

in_both_types!(a_resumed_run_has_the_same_bits);

fn fine_tuner<F: Float>() -> Trainer<F> {
    busy_trainer()
        .moving_average(0.9)
        .group(Group::layer(0).only(&[Role::Weight]).frozen())
        .group(Group::layers(1..).rate_factor(0.1).weight_decay(0.2))
}

fn a_resumed_run_has_the_same_bits<F: Float>() {
    resume::<F>(&classifier());
    resume::<F>(&with_every_stage());
}

fn resume<F: Float>(start: &Network<F>) {
    let (x, classes) = problem::<F>(70);
    let x = codes_among(start, x);
    let wrong = [1; 70];
    let train = |trainer: &mut Trainer<F>, network: &mut Network<F>, steps| {
        trainer
            .run(Samples::new(&x, &classes))
            .validation(Samples::new(&x, &wrong))
            .steps(steps)
            .fit(network)
            .unwrap()
            .epochs
    };
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    for make in [
        busy_trainer::<F>,
        || busy_trainer().early_stopping(500),
        || busy_trainer().schedule(Default::default()).batch_size(3),
        fine_tuner,
        || fine_tuner().early_stopping(500),
    ] {
        let mut whole = start.clone();
        let mut unbroken = make();
        let expected = train(&mut unbroken, &mut whole, 300);
        // Before the first step, at the end of an epoch, within one, and past Adam's 256th step.
        for cut in [0, 25, 33, 270] {
            let mut network = start.clone();
            let mut first = make();
            let mut epochs = train(&mut first, &mut network, cut);
            first.save_checkpoint(&network, &file).unwrap();

            let mut second = Trainer::new(Loss::CrossEntropy, AdamW::new(1.0));
            let mut network = second.load_checkpoint(&file).unwrap();
            epochs.extend(train(&mut second, &mut network, 300 - cut));
            assert_eq!((&network, &epochs), (&whole, &expected), "cut at {cut}");
            assert_eq!(
                second.checkpoint(&network).unwrap(),
                unbroken.checkpoint(&whole).unwrap()
            );
        }
    }
}

#[test]
fn a_checkpoint_for_something_else_is_refused() {
    let bytes = busy_trainer::<f32>().checkpoint(&classifier()).unwrap();
    assert_refused(
        busy_trainer::<f64>().restore(&bytes),
        "trained in f32, not f64",
    );
    assert_refused(
        Trainer::<f32>::new(Loss::CrossEntropy, Adam::new(0.1)).restore(&bytes),
        "that of AdamW, not of Adam",
    );
    assert_refused(
        Trainer::<f32>::new(Loss::MeanSquaredError, AdamW::new(0.1)).restore(&bytes),
        "trained with CrossEntropy",
    );
    assert_refused(Network::<f32>::from_bytes(&bytes), "it holds a checkpoint");
    assert_refused(
        busy_trainer::<f32>().l2(f64::NAN).checkpoint(&classifier()),
        "the L2 penalty",
    );
}

/// Implements `$methods` beside the three that every optimizer needs.
macro_rules! own_optimizer {
    ($name:ident { $($methods:item)* }) => {
        struct $name(f64);
        impl Optimizer<f32> for $name {
            fn update(&mut self, _: &mut [f32], _: &[f32]) -> optim::Result<()> {
                Ok(())
            }
            fn rate(&self) -> f64 {
                self.0
            }
            fn set_rate(&mut self, rate: f64) {
                self.0 = rate;
            }
            $($methods)*
        }
    };
}

own_optimizer!(Silent {});
own_optimizer!(RateOnly {
    fn state(&self) -> State<f32> {
        State::new("custom", self.0)
    }
});
own_optimizer!(CannotRestore {
    fn state(&self) -> State<f32> {
        let mut state = State::new("custom", self.0);
        match self.0 {
            1.0 => state.steps = 1,
            2.0 => state.buffers.push(vec![1.0]),
            _ => _ = state.settings.insert("beta".into(), 0.9),
        }
        state
    }
});

#[test]
fn the_state_of_a_users_optimizer_is_kept_or_refused() {
    let loss = Loss::CrossEntropy;
    let network = classifier::<f32>();
    assert_refused(
        Trainer::new(loss, Silent(0.5)).checkpoint(&network),
        "implement Optimizer::state",
    );
    assert_refused(
        Trainer::new(loss, Box::new(Silent(0.5))).checkpoint(&network),
        "implement Optimizer::state",
    );

    let mut resumed = Trainer::new(loss, Silent(9.0));
    resumed
        .restore(
            &Trainer::new(loss, RateOnly(0.5))
                .checkpoint(&network)
                .unwrap(),
        )
        .unwrap();
    assert_eq!(resumed.optimizer().rate(), 0.5);

    for rate in [1.0, 2.0, 3.0] {
        let mut trainer = Trainer::new(loss, CannotRestore(rate));
        assert_refused(
            trainer.restore(&trainer.checkpoint(&network).unwrap()),
            "must implement restore",
        );
    }
}
