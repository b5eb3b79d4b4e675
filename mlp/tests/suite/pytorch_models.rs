//! Models that PyTorch wrote, with its results. `checks/interop/write_fixtures.py` has each in
//! Python.

use crate::reference::{fixture, flat, matrix};
use crate::support::{assert_close, assert_refused, values, widened};
use mlp::optim::{AdamW, Sgd};
use mlp::{Activation::*, Backprop, Builder, Embedding, Float, Group, LayerNorm, Loss};
use mlp::{Network, Role, StateDict, Trainer};
use safetensors::SafeTensors;

in_both_types!(
    layers_and_losses_equal_pytorch,
    batch_norms_and_policies_give_pytorchs_outputs
);

fn file(name: &str) -> Vec<u8> {
    let folder = env!("CARGO_MANIFEST_DIR");
    std::fs::read(format!("{folder}/tests/fixtures/pytorch/{name}")).unwrap()
}

fn model(name: &str) -> Vec<u8> {
    file(&format!("{name}.safetensors"))
}

fn start() -> Builder<f32> {
    Network::builder(4)
}

fn reader(name: &str) -> StateDict {
    let pre_norm = |block: Builder<f32>| block.layer_norm().layer(11, Gelu).layer(8, Linear);
    let builder = match name {
        "layer_norm" => start()
            .layer_norm_with(LayerNorm::new().without_scale().without_shift())
            .layer(17, Linear)
            .layer_norm()
            .activation(Relu)
            .layer(6, Selu)
            .layer_norm_with(LayerNorm::new().epsilon(1e-3).without_shift())
            .layer(3, Softmax),
        "pre_norm" => {
            let blocks = start()
                .layer(8, Linear)
                .residual(pre_norm)
                .residual(pre_norm);
            let whole = blocks.layer_norm().layer(4, Linear);
            return StateDict::of(&whole).part(&["0", "1", "2", "3", "4"]);
        }
        "post_norm" => {
            let first = start().residual(|block| block.layer(4, Mish)).layer_norm();
            let second = first
                .layer(5, Relu)
                .residual(|block| block.layer(7, Tanh).layer(5, Linear));
            let whole = second.activation(Relu).layer(2, Linear);
            let names = ["0.block.0", "1", "2", "4.block.0", "4.block.2", "6"];
            return StateDict::of(&whole).layers(&names);
        }
        "embeddings" => {
            let periodic = Embedding::Periodic {
                frequencies: 4,
                deviation: 0.5,
            };
            let whole = start()
                .embed(0, Embedding::Categories { count: 7, width: 3 })
                .embed(2, periodic)
                .embed(3, Embedding::Categories { count: 2, width: 2 })
                .layer(9, Mish)
                .layer(2, Linear);
            return StateDict::of(&whole).layers(&["city", "hour", "kind", "hidden", "head"]);
        }
        "binary" => return StateDict::new(&[Selu, Mish, Sigmoid]),
        "batch_norm" => start()
            .batch_norm(1e-5)
            .layer(6, Relu)
            .layer(7, Linear)
            .batch_norm(1e-3)
            .activation(Relu)
            .layer(5, Tanh)
            .batch_norm(1e-5)
            .layer(2, Linear),
        "batch_norm_blocks" => {
            let block = |block: Builder<f32>| {
                let layers = block.batch_norm(1e-5).layer(9, Relu).layer(6, Linear);
                layers.batch_norm(1e-5)
            };
            let body = start().layer(6, Relu).batch_norm(1e-5).residual(block);
            let whole = body.batch_norm(1e-5).activation(Relu).layer(2, Linear);
            return StateDict::of(&whole).part(&["0", "2", "3", "4", "6"]);
        }
        "ppo" => {
            let actor = ["mlp_extractor.policy_net", "action_net"];
            return StateDict::new(&[Tanh, Tanh, Linear]).part(&actor);
        }
        "sac" => return StateDict::new(&[Relu, Relu, Tanh]).part(&["actor.latent_pi", "actor.mu"]),
        other => panic!("no fixture {other}"),
    };
    StateDict::of(&builder)
}

fn read<F: Float>(name: &str) -> Network<F> {
    reader(name).read(&model(name)).unwrap()
}

fn layers_and_losses_equal_pytorch<F: Float>() {
    for (name, loss) in [
        ("layer_norm", Loss::SmoothedCrossEntropy(0.1)),
        ("pre_norm", Loss::Gaussian),
        ("post_norm", Loss::Poisson),
        ("embeddings", Loss::Quantile(0.8)),
        ("binary", Loss::SmoothedBinaryCrossEntropy(0.2)),
    ] {
        let case = fixture(&format!("pytorch/{name}"));
        let check = |what: &str, found: &[F]| {
            assert_close(&format!("{name}, {what}"), found, &flat(&case[what]));
        };
        let x = matrix::<F>(&case["inputs"]);
        let y = matrix::<F>(&case["targets"]);
        let mut network = read::<F>(name);
        check("logits", network.logits(&x).unwrap().as_slice().unwrap());

        let mut backprop = Backprop::new(&network).with_input_gradient();
        check(
            "loss",
            &[backprop.loss_and_gradient(&network, loss, &x, &y).unwrap()],
        );
        check("gradient", backprop.gradient());
        check(
            "input_gradient",
            backprop.input_gradient().unwrap().as_slice().unwrap(),
        );

        let last = Group::layer(network.depth() - 1).only(&[Role::Weight]);
        Trainer::new(loss, AdamW::new(0.01).weight_decay(0.05).epsilon(1e-3))
            .group(Group::layer(0).only(&[Role::Weight]).frozen())
            .group(last.rate_factor(3.0).weight_decay(0.2))
            .full_batch()
            .epochs(10)
            .fit(&mut network, &x, &y)
            .unwrap();
        check("trained", network.parameters());
    }
}

fn batch_norms_and_policies_give_pytorchs_outputs<F: Float>() {
    for (name, depth) in [
        ("batch_norm", 4),
        ("batch_norm_blocks", 6),
        ("ppo", 3),
        ("sac", 3),
    ] {
        let case = fixture(&format!("pytorch/{name}"));
        let network = read::<F>(name);
        let outputs = network.predict(&matrix::<F>(&case["inputs"])).unwrap();
        assert_close(name, &outputs, &flat(&case["outputs"]));
        assert_eq!(network.depth(), depth, "{name}");
    }
}

#[test]
fn a_load_that_would_have_to_guess_says_what_to_pass() {
    let refuses = |reader: StateDict, name: &str, words: &str| {
        assert_refused(reader.read::<f32>(&model(name)), words);
    };
    refuses(
        StateDict::new(&[Relu, Selu, Linear]),
        "layer_norm",
        "StateDict::of",
    );
    refuses(
        StateDict::new(&[Relu, Relu, Tanh, Linear]),
        "batch_norm",
        "with batch_norm",
    );
    refuses(StateDict::new(&[Tanh, Tanh, Linear]), "ppo", "part(&[..])");
    refuses(
        StateDict::new(&[Tanh]).part(&["actor"]),
        "ppo",
        "it has action_net.bias",
    );
    refuses(
        StateDict::of(&start().layer(3, Linear)),
        "layer_norm",
        "5 modules for them",
    );

    // Each kind of norm, described as the other.
    let layer_norms = start()
        .layer_norm()
        .layer(6, Relu)
        .layer(7, Relu)
        .layer_norm();
    let layer_norms = layer_norms.layer(5, Tanh).layer_norm().layer(2, Linear);
    refuses(StateDict::of(&layer_norms), "batch_norm", "0.running_mean");
    let batch_norms = start().layer(17, Relu).batch_norm(1e-5).layer(6, Selu);
    let batch_norms = batch_norms.batch_norm(1e-5).layer(3, Linear);
    refuses(StateDict::of(&batch_norms), "layer_norm", "2.running_mean");

    // A shift that the file lacks, and one that the description lacks.
    let with = |norm| {
        let first = start().layer(17, Relu).layer_norm_with(norm);
        StateDict::of(&first.layer(6, Selu).layer_norm_with(norm).layer(3, Linear))
    };
    refuses(with(LayerNorm::new()), "layer_norm", "6.bias");
    refuses(
        with(LayerNorm::new().without_shift()),
        "layer_norm",
        "cannot be used: 2.bias",
    );
}

#[test]
fn a_pickle_gets_the_line_that_converts_it() {
    for name in ["zipped.pt", "legacy.pt"] {
        assert_refused(
            reader("binary").read::<f32>(&file(name)),
            "torch.load('model.pt'",
        );
        assert_refused(Network::<f32>::from_bytes(&file(name)), "save_file(");
    }
    let archive = b"PK\x03\x04 and at the end, its list: data policy.pth";
    assert_refused(reader("ppo").read::<f32>(archive), "open('policy.pth')");
}

fn names(bytes: &[u8]) -> Vec<String> {
    let tensors = SafeTensors::deserialize(bytes).unwrap();
    let mut names = Vec::from_iter(tensors.names().into_iter().map(String::from));
    names.sort();
    names
}

/// Takes a few steps towards outputs of 0.
fn tune(network: &mut Network<f64>, name: &str, frozen: &[usize]) {
    let x = matrix::<f64>(&fixture(&format!("pytorch/{name}"))["inputs"]);
    let y = values::<f64>(x.nrows(), network.outputs());
    let mut trainer = Trainer::new(Loss::MeanSquaredError, Sgd::new(0.05)).epochs(3);
    trainer.settings_mut().groups = frozen
        .iter()
        .map(|&layer| Group::layer(layer).frozen())
        .collect();
    trainer.fit(network, &x, &y).unwrap();
}

#[test]
fn a_tuned_network_is_written_under_its_original_names() {
    for (name, frozen) in [
        ("layer_norm", &[][..]),
        ("pre_norm", &[]),
        ("embeddings", &[]),
        ("batch_norm", &[]),
        ("batch_norm_blocks", &[1, 4]),
        ("ppo", &[]),
    ] {
        let mut network = read::<f64>(name);
        tune(&mut network, name, frozen);
        let written = reader(name).write(&network, &model(name)).unwrap();
        assert_eq!(names(&written), names(&model(name)), "{name}");
        let again = reader(name).read::<f64>(&written).unwrap();
        assert_close(name, again.parameters(), network.parameters());
        assert_ne!(widened(again.parameters()), read::<f64>(name).parameters());
    }
}

#[test]
fn saving_keeps_the_rest_of_the_file_and_takes_a_new_head() {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&path, model("ppo")).unwrap();
    let mut actor = reader("ppo").load::<f32>(&path).unwrap();
    actor.replace_head(5, Linear, 1).unwrap();
    reader("ppo").save(&actor, &path, &path).unwrap();
    assert_eq!(reader("ppo").load::<f32>(&path).unwrap(), actor);

    let critic =
        StateDict::new(&[Tanh, Tanh, Linear]).part(&["mlp_extractor.value_net", "value_net"]);
    assert_eq!(
        critic.load::<f32>(&path).unwrap(),
        critic.read(&model("ppo")).unwrap()
    );
}

#[test]
fn what_the_original_cannot_hold_is_refused() {
    let name = "batch_norm_blocks";
    let mut network = read::<f64>(name);
    tune(&mut network, name, &[1]);
    assert_refused(
        reader(name).write(&network, &model(name)),
        "Group::layer(4).frozen()",
    );
    let shorter = read::<f64>("ppo").slice(1..).unwrap();
    assert_refused(
        reader("ppo").write(&shorter, &model("ppo")),
        "not those of the file",
    );

    // Without its batch norm, this layer has nowhere to keep a bias.
    let bare = StateDict::new(&[Linear]).part(&["3"]);
    let bare = ["0", "4", "9"]
        .iter()
        .fold(bare, |bare, norm| bare.ignore(norm));
    let mut layer = bare.read::<f32>(&model("batch_norm")).unwrap();
    assert!(bare.write(&layer, &model("batch_norm")).is_ok());
    layer.layer_mut(0).unwrap().biases[2] = 0.5;
    assert_refused(
        bare.write(&layer, &model("batch_norm")),
        "the file has no 3.bias",
    );
}
