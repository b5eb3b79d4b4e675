//! The checks, turned on `mlp` itself with random networks.

use mlp::ndarray::Array2;
use mlp::{Activation::*, Float, Loss, Network, Scratch};
use mlp_check::strategies::{any_case, any_network, batch, case, network};
use mlp_check::{GradientCheck, Report, health, ln2_invariant, permute_units, symmetry};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(95),
        failure_persistence: None,
        ..ProptestConfig::with_cases(cases)
    }
}

#[test]
fn every_activation_under_every_valid_loss() {
    let plain = [
        Loss::MeanSquaredError,
        Loss::MeanAbsoluteError,
        Loss::Huber(0.3),
    ];
    let all = mlp::Activation::ALL
        .iter()
        .copied()
        .chain([LeakyRelu(0.1), Elu(1.5)]);
    for activation in all {
        let crossed = [
            (Sigmoid, Loss::BinaryCrossEntropy),
            (Softmax, Loss::CrossEntropy),
        ];
        for (last, loss) in plain
            .map(|loss| (activation, loss))
            .into_iter()
            .chain(crossed)
        {
            let shapes = (1..10_usize, 1..20_usize)
                .prop_flat_map(|(inputs, rows)| batch::<f64>(rows, inputs));
            proptest!(seeded(4), |(x in shapes, hidden in 1..12_usize, outputs in 2..10_usize, seed: u64)| {
                let network = Network::builder(x.ncols()).layer(hidden, activation).layer(outputs, last).seed(seed).build()?;
                let classes: Vec<usize> = (0..x.nrows()).map(|row| row % outputs).collect();
                let report = GradientCheck::new().l2(0.01).network(&network, loss, &x, &classes)?;
                prop_assert!(report.passed(), "{activation:?}, {loss:?}: {report}");
            });
        }
    }
}

fn assert_singles_equal_the_batch<F: Float>(
    network: &Network<F>,
    inputs: &Array2<F>,
    tolerance: f64,
) {
    let mut predictor = network.predictor();
    let mut scratch = Scratch::new();
    for (row, expected) in inputs
        .rows()
        .into_iter()
        .zip(network.predict(inputs).unwrap().rows())
    {
        let row = row.as_slice().unwrap();
        for found in [
            predictor.predict(row).unwrap(),
            network.predict_one(row, &mut scratch).unwrap(),
        ] {
            let close =
                |(a, b): (&F, &F)| (*a - *b).abs().widen() <= tolerance * (1.0 + b.abs().widen());
            assert!(
                found.len() == expected.len() && found.iter().zip(expected).all(close),
                "{found:?} ≠ {expected}"
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn deep_gradients_equal_finite_differences(case in case::<f32>(9, 20)) {
        let report = GradientCheck::new().sample(60, 0).network(&case.network, case.loss, &case.inputs, &case.targets)?;
        prop_assert!(report.failures().count() == 0, "{report}");
    }

    #[test]
    fn hidden_units_have_no_order(case in case::<f32>(40, 20)) {
        prop_assume!(case.network.layers().rev().skip(1).any(|layer| layer.biases.len() > 1));
        symmetry(&case.network, &case.inputs)?.assert();
    }

    #[test]
    fn single_predictions_equal_the_batch(single in case::<f32>(90, 70), double in case::<f64>(50, 70)) {
        assert_singles_equal_the_batch(&single.network, &single.inputs, 1e-4);
        assert_singles_equal_the_batch(&double.network, &double.inputs, 1e-12);
    }

    #[test]
    fn files_and_serde_keep_every_bit(single in network::<f32>(20), double in network::<f64>(20)) {
        prop_assert_eq!(&Network::from_bytes(&single.to_bytes()?)?, &single);
        prop_assert_eq!(&Network::from_bytes(&double.to_bytes()?)?, &double);
        prop_assert_eq!(serde_json::from_str::<Network<f32>>(&serde_json::to_string(&single)?)?, single);
        prop_assert_eq!(serde_json::from_str::<Network<f64>>(&serde_json::to_string(&double)?)?, double);
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn gradients_of_any_stages_equal_finite_differences(case in any_case::<f64>(7, 20)) {
        let report = GradientCheck::new().sample(60, 0).network(&case.network, case.loss, &case.inputs, &case.targets)?;
        prop_assert!(report.failures().count() == 0, "{report}");
    }

    #[test]
    fn units_move_with_their_norms_and_connections(case in any_case::<f32>(20, 20)) {
        prop_assume!(case.network.depth() > 1);
        // Only a network of nothing but connections around single layers would have no free units.
        symmetry(&case.network, &case.inputs)?.assert();
    }

    #[test]
    fn single_predictions_through_any_stages_equal_the_batch(case in any_case::<f64>(40, 70)) {
        assert_singles_equal_the_batch(&case.network, &case.inputs, 1e-12);
    }

    #[test]
    fn files_and_serde_keep_any_stages(network in any_network::<f64>(20)) {
        prop_assert_eq!(&Network::from_bytes(&network.to_bytes()?)?, &network);
        prop_assert_eq!(serde_json::from_str::<Network<f64>>(&serde_json::to_string(&network)?)?, network);
    }

    #[test]
    fn health_reports_on_each_layer_of_any_stages(case in any_case::<f32>(20, 20)) {
        let report = health(&case.network, case.loss, &case.inputs, &case.targets)?;
        let widths = case.network.layers().map(|layer| layer.biases.len());
        prop_assert!(report.layers.iter().map(|layer| layer.units).eq(widths));
    }
}

#[test]
fn units_that_are_tied_to_the_inputs_cannot_move() {
    let builder = Network::<f64>::builder(2).residual(|block| block.layers(&[3, 2], Tanh));
    let network = builder.layer(1, Linear).build().unwrap();
    assert!(permute_units(&network, 0, &[2, 0, 1]).is_ok());
    let error = permute_units(&network, 1, &[1, 0]).unwrap_err();
    assert!(error.to_string().contains("ties the layer's units"));
}

#[test]
fn dead_units_show_before_a_norm_and_after_a_connection() {
    let start = || Network::<f64>::builder(4);
    let before_a_norm = start().layer(4, Relu).layer_norm();
    let after_a_connection = start()
        .residual(|block| block.layer(4, Linear))
        .activation(Relu);
    for builder in [before_a_norm, after_a_connection] {
        let mut network = builder.layer(1, Linear).build().unwrap();
        network.layer_mut(0).unwrap().biases[1] = -100.0;
        network.layer_mut(0).unwrap().biases[2] = -100.0;
        let x = Array2::from_shape_fn((50, 4), |(row, column)| {
            ((row * 4 + column) as f64).powi(2).sin()
        });
        let report = health(&network, Loss::MeanSquaredError, &x, x.column(0)).unwrap();
        assert_eq!(report.layers[0].dead, 2);
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn a_blank_output_layer_costs_ln_k(case in case::<f32>(20, 40)) {
        ln2_invariant(&case.network, &case.inputs)?.assert();
    }

    #[test]
    fn it_does_so_behind_any_stages(case in any_case::<f32>(20, 40)) {
        ln2_invariant(&case.network, &case.inputs)?.assert();
    }
}
