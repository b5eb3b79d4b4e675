//! A `state_dict` as PyTorch saves it. `checks/pytorch.sh` tries the same against PyTorch itself.

use crate::reference::{fixture, flat, matrix};
use crate::support::{assert_close, assert_refused, classifier};
use mlp::{Activation::*, Float, Network, StateDict};
use safetensors::tensor::{Dtype, TensorView};

in_both_types!(a_sequential_gives_its_outputs);

fn a_sequential_gives_its_outputs<F: Float>() {
    let bytes = include_bytes!("../fixtures/torch_sequential.safetensors");
    let case = fixture("torch_sequential");
    let network: Network<F> = StateDict::new(&[Relu, Tanh, Linear]).read(bytes).unwrap();
    let inputs = matrix::<f32>(&case["inputs"]).mapv(|value| F::of(value.into()));
    assert_close(
        "outputs",
        &network.predict(&inputs).unwrap(),
        &flat(&case["expected"]["outputs_float64"]),
    );
    assert_refused(
        StateDict::new(&[Relu, Linear]).read::<F>(bytes),
        "it has 3 Linear layers, [\"0\", \"2\", \"4\"], but 2 activations",
    );
    assert_refused(Network::<F>::from_bytes(bytes), "StateDict");
}

/// Tensors in f32, each filled with one value.
fn file(tensors: &[(&str, &[usize], f32)]) -> Vec<u8> {
    file_with_metadata(tensors, &[])
}

fn file_with_metadata(tensors: &[(&str, &[usize], f32)], metadata: &[(&str, &str)]) -> Vec<u8> {
    let data: Vec<Vec<u8>> = tensors
        .iter()
        .map(|(_, shape, value)| value.to_le_bytes().repeat(shape.iter().product()))
        .collect();
    let views = tensors.iter().zip(&data).map(|((name, shape, _), data)| {
        (
            *name,
            TensorView::new(Dtype::F32, shape.to_vec(), data).unwrap(),
        )
    });
    let metadata = metadata
        .iter()
        .map(|&(key, value)| (key.into(), value.into()))
        .collect();
    safetensors::serialize(views, Some(metadata)).unwrap()
}

#[test]
fn layers_are_ordered_by_number_and_may_lack_biases() {
    let bytes = file(&[
        ("net.10.weight", &[1, 1], 3.0),
        ("net.2.weight", &[1, 1], 2.0),
        ("net.2.bias", &[1], 5.0),
    ]);
    assert_eq!(
        StateDict::new(&[Relu, Linear])
            .read::<f32>(&bytes)
            .unwrap()
            .parameters(),
        [2.0, 5.0, 3.0, 0.0]
    );

    let bytes = file(&[
        ("actor.in.weight", &[1, 1], 1.0),
        ("actor.head.weight", &[1, 1], 2.0),
        ("critic.weight", &[1, 1], 9.0),
    ]);
    let actor = StateDict::new(&[Relu, Linear]).prefix("actor.");
    assert_refused(
        actor.read::<f32>(&bytes),
        "the order of actor.head.weight and actor.in.weight is unknown",
    );
    assert_eq!(
        actor
            .layers(&["in", "head"])
            .read::<f32>(&bytes)
            .unwrap()
            .parameters(),
        [1.0, 0.0, 2.0, 0.0]
    );
    assert_eq!(
        StateDict::new(&[Relu, Softmax])
            .read(&classifier::<f32>().to_bytes().unwrap())
            .ok(),
        Some(classifier::<f32>())
    );
}

#[test]
fn what_cannot_be_used_is_named() {
    let read = |tensors: &[(&str, &[usize], f32)]| {
        StateDict::new(&[Relu, Linear]).read::<f32>(&file(tensors))
    };
    let first: (&str, &[usize], f32) = ("0.weight", &[2, 3], 1.0);
    assert_refused(
        read(&[
            first,
            ("1.weight", &[2], 1.0),
            ("1.running_mean", &[2], 0.0),
            ("3.weight", &[1, 2], 1.0),
        ]),
        "cannot be used: 1.running_mean, 1.weight",
    );
    assert_refused(
        read(&[first, ("2.weight", &[1, 5], 1.0)]),
        "2.weight must have shape [1, 2], got [1, 5]",
    );
    assert_refused(
        read(&[first, ("2.weight", &[1, 2], f32::NAN)]),
        "layer 1, row 0, column 0 is NaN",
    );
}

#[test]
fn halves_are_widened_exactly() {
    let read = |dtype, bits: &[u16]| {
        let data: Vec<u8> = bits.iter().flat_map(|bits| bits.to_le_bytes()).collect();
        let bytes = safetensors::serialize(
            [(
                "weight",
                TensorView::new(dtype, vec![1, bits.len()], &data).unwrap(),
            )],
            None,
        )
        .unwrap();
        StateDict::new(&[Linear])
            .read::<f64>(&bytes)
            .map(|network| network.parameters()[..bits.len()].to_vec())
    };
    assert_eq!(
        read(Dtype::F16, &[0x3C00, 0xC100, 0x7BFF, 0x0001]).unwrap(),
        [1.0, -2.5, 65504.0, 2_f64.powi(-24)]
    );
    assert_eq!(read(Dtype::BF16, &[0x3F80, 0xC020]).unwrap(), [1.0, -2.5]);
    assert_refused(read(Dtype::F16, &[0x7C00]), "is inf");
    assert_refused(
        read(Dtype::I16, &[1]),
        "must be F16, BF16, F32 or F64, got I16",
    );
}

#[test]
fn an_order_that_numbers_do_not_give_is_refused() {
    let read = |first: &str, second: &str| {
        let [first, second] = [first, second].map(|name| format!("{name}.weight"));
        StateDict::new(&[Relu, Linear])
            .read::<f32>(&file(&[(&first, &[1, 1], 1.0), (&second, &[1, 1], 2.0)]))
    };
    for (first, second) in [
        ("fc1", "fc"),
        ("fc01", "fc1"),
        ("a1.b", "a.b2"),
        ("1fc", "fc2"),
    ] {
        assert_refused(read(first, second), "is unknown; name the layers");
    }
    for (first, second) in [
        ("fc09", "fc10"),
        ("b1.fc2", "b2.fc1"),
        ("fc7", "fc100000000000000000000"),
    ] {
        assert_eq!(
            read(first, second).unwrap().parameters(),
            [1.0, 0.0, 2.0, 0.0]
        );
    }
}

#[test]
fn a_shared_bias_is_copied_and_a_shared_matrix_is_refused() {
    let tensors: [(&str, &[usize], f32); 4] = [
        ("a.0.weight", &[1, 1], 1.0),
        ("a.0.bias", &[1], 5.0),
        ("a.2.weight", &[1, 1], 2.0),
        ("b.weight", &[1, 1], 0.0),
    ];
    let read = |metadata: &[(&str, &str)]| {
        StateDict::new(&[Relu, Linear])
            .prefix("a.")
            .read::<f32>(&file_with_metadata(&tensors, metadata))
    };
    let harmless = [
        ("a.2.bias", "a.0.bias"),
        ("c.weight", "b.weight"),
        ("a.first", "a.0.weight"),
        ("a.weight", "kg"),
    ];
    assert_eq!(read(&harmless).unwrap().parameters(), [1.0, 5.0, 2.0, 5.0]);
    assert_refused(
        read(&[("a.4.weight", "a.0.weight")]),
        "a.4.weight shares its memory with a.0.weight",
    );
}

/// Reads two layers, of 2 inputs, 3 hidden neurons and 4 outputs, from a file that also has
/// `others`.
fn read_beside(
    reader: StateDict,
    [first, second]: [&str; 2],
    others: &[(&str, &[usize], f32)],
) -> mlp::Result<Network<f32>> {
    let [first, second] = [first, second].map(|name| format!("{name}.weight"));
    reader.read(&file(
        &[
            &[(&*first, &[3, 2][..], 1.0), (&second, &[4, 3], 1.0)],
            others,
        ]
        .concat(),
    ))
}

#[test]
fn a_prefix_does_not_drop_what_lies_between_the_layers() {
    let with = |prefix| StateDict::new(&[Relu, Linear]).prefix(prefix);
    assert_refused(
        read_beside(with("fc"), ["fc1", "fc2"], &[("bn1.weight", &[3], 1.0)]),
        "leaves out bn1,",
    );
    assert_refused(
        read_beside(with("fc"), ["fc1", "fc2"], &[("prelu.weight", &[1], 1.0)]),
        "leaves out prelu,",
    );
    assert_refused(
        read_beside(
            with("net.fc."),
            ["net.fc.0", "net.fc.1"],
            &[("net.norms.0.running_mean", &[3], 0.0)],
        ),
        "leaves out net.norms,",
    );
    for (name, length) in [
        ("input_norm.weight", 2),
        ("output_norm.bias", 4),
        ("action_scale", 4),
    ] {
        let beside = read_beside(
            with("actor."),
            ["actor.0", "actor.2"],
            &[(name, &[length], 1.0)],
        );
        assert_refused(beside, "which may act before, between or after");
    }
    let elsewhere: [(&str, &[usize], f32); 4] = [
        ("critic.0.weight", &[3, 2], 1.0),
        ("critic.1.weight", &[3], 1.0),
        ("critic_norm.weight", &[5], 1.0),
        ("log_std", &[4], 0.0),
    ];
    assert_eq!(
        read_beside(with("actor."), ["actor.0", "actor.2"], &elsewhere)
            .unwrap()
            .outputs(),
        4
    );
}

#[test]
fn a_module_can_be_ignored() {
    let reader = |module| StateDict::new(&[Relu, Linear]).prefix("fc").ignore(module);
    let norm: [(&str, &[usize], f32); 1] = [("bn1.weight", &[3], 1.0)];
    assert_eq!(
        read_beside(reader("bn1"), ["fc1", "fc2"], &norm)
            .unwrap()
            .outputs(),
        4
    );
    assert_refused(
        read_beside(reader("bn"), ["fc1", "fc2"], &norm),
        "call ignore(\"bn1\")",
    );
}

#[test]
fn names_may_follow_the_prefix() {
    let reader = StateDict::new(&[Relu, Linear]).prefix("actor.");
    let layers = ["actor.0", "actor.2"];
    let noise: [(&str, &[usize], f32); 1] = [("actor.noise", &[4], 1.0)];
    assert!(read_beside(reader.clone().ignore("noise"), layers, &noise).is_ok());
    assert_refused(
        read_beside(reader.layers(&layers), layers, &[]),
        "starts with actor.actor.0.",
    );
}

#[test]
fn a_module_that_is_used_twice_is_written_only_while_its_copies_agree() {
    let original = file(&[("a.weight", &[1, 1], 2.0)]);
    let twice = StateDict::new(&[Relu, Linear]).layers(&["a", "a"]);
    let mut network = twice.read::<f32>(&original).unwrap();
    assert!(twice.write(&network, &original).is_ok());
    network.parameters_mut()[0] = 3.0;
    assert_refused(twice.write(&network, &original), "a.weight is used twice");
}

#[test]
fn a_file_of_our_own_is_written_back_as_a_bare_state_dict() {
    let original = classifier::<f32>().to_bytes().unwrap();
    let written = StateDict::new(&[Relu, Softmax])
        .write(&classifier::<f32>(), &original)
        .unwrap();
    assert_refused(Network::<f32>::from_bytes(&written), "StateDict");
}
