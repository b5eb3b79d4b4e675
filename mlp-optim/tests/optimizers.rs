//! What every optimizer must do, in both float types. The replay of PyTorch's trajectories is in
//! `mlp`'s tests.
#![allow(
    clippy::single_range_in_vec_init,
    reason = "a list of one range of weights is meant"
)]

use approx::assert_relative_eq;
use mlp_optim::*;

fn all<F: Float>(rate: f64) -> Vec<Box<dyn Optimizer<F>>> {
    let mut all: Vec<Box<dyn Optimizer<F>>> = vec![
        Box::new(Sgd::new(rate)),
        Box::new(Momentum::new(rate)),
        Box::new(Nesterov::new(rate).momentum(0.5)),
        Box::new(Adam::new(rate).betas(0.8, 0.9)),
        Box::new(AdamW::new(rate).betas(0.8, 0.9)),
        Box::new(RmsProp::new(rate).rho(0.9)),
        Box::new(Rprop::new(rate)),
    ];
    all.iter_mut()
        .for_each(|optimizer| optimizer.set_weight_ranges(&[0..1]));
    all
}

fn wave<F: Float>(len: usize, phase: usize) -> Vec<F> {
    (0..len)
        .map(|index| F::of(((index * 7 + phase * 13) % 23) as f64 / 8.0 - 1.3))
        .collect()
}

macro_rules! in_both_types {
    ($($test:ident),*) => {
        mod single { $(#[test] fn $test() { super::$test::<f32>() })* }
        mod double { $(#[test] fn $test() { super::$test::<f64>() })* }
    };
}

in_both_types!(
    adam_adds_epsilon_outside_the_root,
    adamw_decays_weights_alone,
    no_state_goes_subnormal,
    clipping_survives_squares_that_overflow,
    each_parameter_moves_as_it_would_alone,
    a_restored_optimizer_carries_on,
    groups_move_as_they_would_alone,
    bad_groups_change_nothing,
    bad_input_changes_nothing,
    an_overflow_leaves_finite_parameters
);

fn adam_adds_epsilon_outside_the_root<F: Float>() {
    let mut weight = [F::zero()];
    Adam::new(1e-3).step(&mut weight, &[F::of(1e-8)]).unwrap();
    assert_relative_eq!(weight[0].widen(), -5e-4, max_relative = 1e-6);
}

fn adamw_decays_weights_alone<F: Float>() {
    let mut adamw = AdamW::new(0.1).weight_decay(0.1);
    let mut values = [F::one(); 2];
    assert_eq!(
        adamw.step(&mut values, &[F::zero(); 2]),
        Err(Error::WeightRangesUnknown)
    );
    adamw.set_weight_ranges(&[0..3]);
    assert!(matches!(
        adamw.step(&mut values, &[F::zero(); 2]),
        Err(Error::WeightRange { .. })
    ));
    adamw.set_weight_ranges(&[0..1]);
    adamw.step(&mut values, &[F::zero(); 2]).unwrap();
    assert_eq!(values, [F::of(0.99), F::one()]);
}

fn no_state_goes_subnormal<F: Float>() {
    for mut optimizer in all::<F>(0.01) {
        let mut values = [F::one(); 3];
        optimizer.step(&mut values, &[F::one(); 3]).unwrap();
        for _ in 0..10_000 {
            optimizer.step(&mut values, &[F::zero(); 3]).unwrap();
            let state = optimizer.state();
            assert!(
                state
                    .buffers
                    .iter()
                    .flatten()
                    .all(|value| value.is_normal() || value.is_zero()),
                "{state:?}"
            );
        }
    }
}

fn clipping_survives_squares_that_overflow<F: Float>() {
    for size in [1e19, F::max_value().widen() / 4.0] {
        let mut gradient = [F::of(3.0 * size), F::of(4.0 * size)];
        Clip::Norm(1.0).apply(&mut gradient).unwrap();
        assert_relative_eq!(gradient[0].widen(), 0.6, max_relative = 1e-6);
        assert_relative_eq!(gradient[1].widen(), 0.8, max_relative = 1e-6);
    }
    let mut gradient = [-3.0, 0.5, 2.0].map(F::of);
    Clip::Value(1.0).apply(&mut gradient).unwrap();
    assert_eq!(gradient, [-1.0, 0.5, 1.0].map(F::of));
    assert!(Clip::Norm(1.0).apply(&mut [F::nan()]).is_err());
    assert!(Clip::Value(0.0).apply(&mut gradient).is_err());
}

/// Lengths around a vector's edge, and one long enough for threads.
fn each_parameter_moves_as_it_would_alone<F: Float>() {
    for len in [2, 7, 8, 9, 15, 16, 17, 33, 1_600_003] {
        for (kind, mut optimizer) in all::<F>(0.01).into_iter().enumerate() {
            let mut values = wave::<F>(len, 0);
            let gradients = [1, 2].map(|step| wave::<F>(len, step));
            let start = values.clone();
            gradients
                .iter()
                .for_each(|gradient| optimizer.step(&mut values, gradient).unwrap());
            for index in (1..len).step_by(len / 40 + 1).chain([len / 2, len - 1]) {
                let mut alone = all::<F>(0.01).swap_remove(kind);
                let mut value = [start[index]];
                alone.set_weight_ranges(&[]);
                gradients
                    .iter()
                    .for_each(|gradient| alone.step(&mut value, &[gradient[index]]).unwrap());
                assert_eq!(
                    values[index],
                    value[0],
                    "{} at {index} of {len}",
                    alone.state().name
                );
            }
        }
    }
}

fn a_restored_optimizer_carries_on<F: Float + serde::Serialize + serde::de::DeserializeOwned>() {
    for (mut first, mut second) in all::<F>(0.01).into_iter().zip(all::<F>(0.5)) {
        let mut values = wave::<F>(20, 0);
        (1..4).for_each(|step| first.step(&mut values, &wave(20, step)).unwrap());
        second
            .restore(serde_json::from_str(&serde_json::to_string(&first.state()).unwrap()).unwrap())
            .unwrap();
        let mut copy = values.clone();
        first.step(&mut values, &wave(20, 4)).unwrap();
        second.step(&mut copy, &wave(20, 4)).unwrap();
        assert_eq!(values, copy);
        assert!(second.restore(State::new("Other", 0.1)).is_err());
        second.reset();
        assert_eq!((second.state().steps, second.state().buffers.len()), (0, 0));
    }
}

fn bad_input_changes_nothing<F: Float>() {
    for mut optimizer in all::<F>(0.01) {
        let mut values = [F::one(); 2];
        let error = optimizer
            .step(&mut values, &[F::one(), F::infinity()])
            .unwrap_err();
        assert_eq!(
            error.to_string(),
            "the gradient must be finite, but entry 1 is inf"
        );
        assert!(matches!(
            optimizer.step(&mut values, &[F::one()]),
            Err(Error::Length { .. })
        ));
        for rate in [-1.0, f64::NAN] {
            optimizer.set_rate(rate);
            assert!(matches!(
                optimizer.step(&mut values, &[F::one(); 2]),
                Err(Error::Setting { .. })
            ));
        }
        assert_eq!((values, optimizer.state().steps), ([F::one(); 2], 0));
    }
    assert!(Adam::<F>::new(0.1).betas(1.0, 0.9).validate().is_err());
    assert!(Schedule::cosine(5).warmup(5).validate().is_err());
    assert!(Schedule::step(0, 0.5).validate().is_err());
}

fn an_overflow_leaves_finite_parameters<F: Float>() {
    let mut values = [F::one(); 2];
    let result = Sgd::new(1e10).step(&mut values, &[F::one(), F::max_value()]);
    assert_eq!(result, Err(Error::overflow(1)));
    assert!(values.iter().all(|value| value.is_finite()));
}

#[test]
fn settings_can_be_read_back() {
    let schedule = mlp_optim::Schedule::cosine(50).warmup(5).min_rate(0.25);
    assert_eq!(
        schedule.decay(),
        mlp_optim::Decay::Cosine { total_steps: 50 }
    );
    assert_eq!(schedule.warmup_steps(), 5);
    assert_eq!(schedule.lowest_rate(), 0.25);

    let mut adam: Box<dyn Optimizer<f32>> = Box::new(Adam::new(0.1).betas(0.5, 0.75));
    assert_eq!(adam.setting("beta2"), Some(0.75));
    assert_eq!(adam.setting("momentum"), None);
    adam.step(&mut [0.0], &[1.0]).unwrap();
    adam.set_setting("beta2", 1.5).unwrap();
    assert!(
        adam.step(&mut [0.0], &[1.0])
            .unwrap_err()
            .to_string()
            .contains("beta2")
    );
}

#[test]
fn inverse_time_falls_to_the_lowest_rate() {
    let schedule = Schedule::inverse_time(0.5).min_rate(0.125);
    assert_eq!(
        [0, 2, 6, 100].map(|step| schedule.rate(1.0, step)),
        [1.0, 0.5, 0.25, 0.125]
    );
}

#[test]
fn an_overflow_of_the_state_names_its_parameter() {
    for index in [0, 70, 150, 270, 299] {
        let mut gradient = [1.0; 300];
        gradient[index] = f32::MAX;
        let result = Adam::new(0.1).step(&mut [0.0; 300], &gradient);
        assert!(
            matches!(result, Err(Error::Overflow { index: found, .. }) if found == index),
            "{result:?}"
        );
    }
}

#[test]
fn by_default_an_optimizer_restores_a_rate_and_nothing_else() {
    struct Own(f64);
    impl Optimizer<f32> for Own {
        fn update(&mut self, _: &mut [f32], _: &[f32]) -> Result<()> {
            Ok(())
        }
        fn rate(&self) -> f64 {
            self.0
        }
        fn set_rate(&mut self, rate: f64) {
            self.0 = rate;
        }
    }

    let mut own = Own(0.1);
    assert!(!own.state().is_complete());
    own.restore(State::new("custom", 0.5)).unwrap();
    let mut richer = State::new("custom", 0.7);
    richer.settings.insert("momentum".into(), 0.9);
    assert!(own.restore(richer).is_err());
    assert_eq!(own.rate(), 0.5);
}

#[test]
fn a_cosine_is_halfway_to_the_lowest_rate_in_its_middle() {
    let schedule = Schedule::cosine(10).min_rate(0.5);
    assert_relative_eq!(schedule.rate(1.0, 5), 0.75);
    assert_eq!(schedule.rate(1.0, 10), 0.5);
}

fn groups_move_as_they_would_alone<F: Float>() {
    let groups = [
        ParameterGroup::new(3..20).frozen(),
        ParameterGroup::new(20..45).rate_factor(0.25),
        ParameterGroup::new(50..70).weight_decay(0.5),
    ];
    let trios = all::<F>(0.02)
        .into_iter()
        .zip(all::<F>(0.02))
        .zip(all::<F>(0.005));
    for ((mut grouped, mut usual), mut slow) in trios {
        let mut start = wave::<F>(80, 0);
        // A sweep would turn this into 0.
        start[7] = F::min_positive_value() / F::of(4.0);
        grouped.set_weight_ranges(&[0..60]);
        usual.set_weight_ranges(&[0..50]);
        slow.set_weight_ranges(&[0..50]);
        let [mut found, mut at_usual, mut at_slow] = [(); 3].map(|()| start.clone());
        for step in 1..6 {
            let gradient = wave::<F>(80, step);
            grouped
                .step_in_groups(&mut found, &gradient, &groups)
                .unwrap();
            at_usual[50..70]
                .iter_mut()
                .for_each(|value| *value *= F::of(1.0 - 0.02 * 0.5));
            usual.step(&mut at_usual, &gradient).unwrap();
            slow.step(&mut at_slow, &gradient).unwrap();
        }
        assert_eq!(found[3..20], start[3..20]);
        for index in (0..3).chain(20..80) {
            let expected = if (20..45).contains(&index) {
                &at_slow
            } else {
                &at_usual
            };
            assert_relative_eq!(
                found[index].widen(),
                expected[index].widen(),
                epsilon = 1e-6
            );
        }
    }
}

fn bad_groups_change_nothing<F: Float>() {
    let group = ParameterGroup::new;
    for mut optimizer in all::<F>(0.1) {
        for (groups, last, words) in [
            (vec![group(0..2), group(1..3)], 1.0, "got 1..3"),
            (vec![group(0..4)], 1.0, "within the 3 parameters"),
            (vec![group(0..1).rate_factor(-1.0)], 1.0, "rate factor"),
            (
                vec![group(0..1).weight_decay(f64::NAN)],
                1.0,
                "weight decay",
            ),
            (
                vec![group(0..1).weight_decay(0.5)],
                f64::NAN,
                "entry 2 is NaN",
            ),
        ] {
            let mut values = [F::one(); 3];
            let gradient = [1.0, 1.0, last].map(F::of);
            let error = optimizer
                .step_in_groups(&mut values, &gradient, &groups)
                .unwrap_err();
            assert!(error.to_string().contains(words), "{error}");
            assert_eq!(values, [F::one(); 3]);
        }
    }
}
