//! Files and serde: what goes in comes out, and what is damaged is refused.

use crate::support::{assert_refused, classifier};
use allocation_counter::measure;
use mlp::{Activation, Float, Network};

in_both_types!(
    a_file_keeps_everything,
    any_damage_is_noticed,
    a_failed_save_keeps_the_old_file
);

fn leaky<F: Float>() -> Network<F> {
    let mut network = Network::builder(2)
        .layer(3, Activation::LeakyRelu(0.2))
        .layer(1, Activation::Elu(0.7))
        .build()
        .unwrap();
    network.parameters_mut()[0] = F::of(117.633_311_394_000_17);
    network
        .entries_mut()
        .insert("note".into(), "\"quoted\", ünïcode\n".into());
    network
}

fn a_file_keeps_everything<F: Float + serde::Serialize + serde::de::DeserializeOwned>() {
    let bytes = leaky::<F>().to_bytes().unwrap();
    assert_eq!(Network::from_bytes(&bytes).unwrap(), leaky::<F>());
    assert_eq!(leaky::<F>().to_bytes().unwrap(), bytes);
    assert_eq!(
        Network::<f64>::from_bytes(&bytes).unwrap(),
        leaky::<F>().cast().unwrap()
    );
    let json = serde_json::to_string(&leaky::<F>()).unwrap();
    assert_eq!(serde_json::from_str::<Network<F>>(&json).unwrap(), leaky());

    for (from, to, words) in [
        ("\"outputs\":3", "\"outputs\":4", "must be 17, got 13"),
        ("\"outputs\":3", "\"outputs\":0", "width"),
        ("\"inputs\":2", "\"inputs\":4000000000", "limit"),
    ] {
        let error = serde_json::from_str::<Network<F>>(&json.replace(from, to)).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

fn any_damage_is_noticed<F: Float>() {
    let bytes = leaky::<F>().to_bytes().unwrap();
    let usage = measure(|| {
        for length in 0..bytes.len() {
            assert!(
                Network::<F>::from_bytes(&bytes[..length]).is_err(),
                "cut at {length}"
            );
        }
        for bit in 0..8 * bytes.len() {
            let mut damaged = bytes.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert!(Network::<F>::from_bytes(&damaged).is_err(), "bit {bit}");
        }
    });
    assert!(usage.bytes_max < 100_000);
    assert_refused(
        Network::<F>::from_bytes(&[&bytes[..], &[0]].concat()),
        "bytes, but it has",
    );
}

/// The file with its description edited, and the checksum made right again.
pub fn edited(bytes: &[u8], from: &str, to: &str) -> Vec<u8> {
    let (_, metadata) = safetensors::SafeTensors::read_metadata(bytes).unwrap();
    let fields = metadata.metadata().as_ref().unwrap()["mlp"]
        .split_once(',')
        .unwrap()
        .1;
    assert!(fields.contains(from), "{fields}");
    let fields = fields.replacen(from, to, 1);
    let mut tensors = safetensors::SafeTensors::deserialize(bytes)
        .unwrap()
        .tensors();
    tensors.sort_by(|a, b| a.0.cmp(&b.0));
    let covered = tensors
        .iter()
        .flat_map(|(name, tensor)| [name.as_bytes(), tensor.data()]);
    let checksum = crc32fast::hash(
        &[fields.as_bytes()]
            .into_iter()
            .chain(covered)
            .collect::<Vec<_>>()
            .concat(),
    );
    let metadata = [("mlp".into(), format!("{{\"checksum\":{checksum},{fields}"))]
        .into_iter()
        .collect();
    safetensors::serialize(tensors, Some(metadata)).unwrap()
}

#[test]
fn a_lying_description_is_refused_cheaply() {
    let bytes = leaky::<f32>().to_bytes().unwrap();
    for (from, to, words) in [
        (
            "\"outputs\":3",
            "\"outputs\":1099511627776",
            "past the limit",
        ),
        (
            "\"outputs\":3",
            "\"outputs\":100000000",
            "0.weight must have shape [100000000, 2], got [3, 2]",
        ),
        (
            ",{\"outputs\":1,\"activation\":{\"elu\":0.7}}",
            "",
            "cannot be used: 2.bias, 2.weight",
        ),
        ("\"format\":1", "\"format\":3", "version 3"),
        (
            "\"network\"",
            "\"regressor\"",
            "it holds a regressor, not a network",
        ),
    ] {
        let file = edited(&bytes, from, to);
        assert!(
            measure(|| assert_refused(Network::<f32>::from_bytes(&file), words)).bytes_max
                < 100_000
        );
    }
}

fn a_failed_save_keeps_the_old_file<F: Float + serde::Serialize>() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.safetensors");
    let mut broken = classifier::<F>();
    leaky::<F>().save(&path).unwrap();
    broken.parameters_mut()[120] = F::nan();
    assert_refused(broken.save(&path), "the bias in layer 0, row 0 is NaN");
    assert!(serde_json::to_string(&broken).is_err());
    assert_refused(leaky::<F>().save(folder.path()), "not a regular file");
    assert_refused(
        leaky::<F>().save(folder.path().join("no/such")),
        "cannot write",
    );
    assert_refused(Network::<F>::load(folder.path().join("absent")), "absent");
    assert_eq!(Network::load(&path).unwrap(), leaky::<F>());
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn saving_follows_a_link_and_keeps_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("file");
    let link = folder.path().join("link");
    classifier::<f32>().save(&file).unwrap();
    std::fs::set_permissions(&file, std::fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&file, &link).unwrap();
    leaky::<f32>().save(&link).unwrap();
    assert_eq!(Network::load(&file).unwrap(), leaky::<f32>());
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn saving_follows_dangling_links_and_refuses_a_circle() {
    use std::os::unix::fs::symlink;
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::create_dir(path("models")).unwrap();
    symlink("models/latest", path("link")).unwrap();
    symlink("seven", path("models/latest")).unwrap();
    leaky::<f32>().save(path("link")).unwrap();
    assert!(path("link").is_symlink() && path("models/latest").is_symlink());
    assert_eq!(Network::load(path("models/seven")).unwrap(), leaky::<f32>());

    symlink("circle", path("circle")).unwrap();
    assert_refused(leaky::<f32>().save(path("circle")), "symbolic links");
}

#[cfg(unix)]
#[test]
fn saving_to_a_pipe_writes_through_it() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(&pipe)
            .status()
            .unwrap()
            .success()
    );
    let reader = std::thread::spawn({
        let pipe = pipe.clone();
        || std::fs::read(pipe).unwrap()
    });
    leaky::<f32>().save(&pipe).unwrap();
    assert_eq!(reader.join().unwrap(), leaky::<f32>().to_bytes().unwrap());
}

#[test]
fn a_header_is_read_up_to_its_limit_of_100_mb() {
    let bytes = leaky::<f32>().to_bytes().unwrap();
    let (length, rest) = bytes.split_first_chunk().unwrap();
    let (header, data) = rest.split_at(u64::from_le_bytes(*length) as usize);
    let padded = |length: usize| {
        [
            &(length as u64).to_le_bytes(),
            header,
            &b" ".repeat(length - header.len()),
            data,
        ]
        .concat()
    };
    assert_eq!(
        Network::from_bytes(&padded(100_000_000)).unwrap(),
        leaky::<f32>()
    );
    assert_refused(
        Network::<f32>::from_bytes(&padded(100_000_001)),
        "the limit is 100 MB",
    );
}
