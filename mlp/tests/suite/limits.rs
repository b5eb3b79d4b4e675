//! Tests that need a process of their own, with a limit from the operating system or as another
//! user.
#![cfg(target_os = "linux")]

use crate::child::{after, in_child};
use crate::support::{assert_refused, classifier, problem};
use mlp::{Activation, Classifier, Loss, Network, Trainer, optim::Adam};
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::process::Command;

const NOBODY: u32 = 65534;

fn is_root() -> bool {
    fs::metadata("/proc/self").unwrap().uid() == 0
}

#[test]
fn a_save_that_fails_half_way_keeps_the_old_file() {
    in_child(after("trap '' XFSZ; ulimit -f 8"), || {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model.safetensors");
        classifier::<f32>().save(&path).unwrap();
        let large = Network::<f32>::builder(100)
            .layer(100, Activation::Relu)
            .build()
            .unwrap();
        assert_refused(large.save(&path), "File too large");
        assert_eq!(Network::load(&path).unwrap(), classifier::<f32>());
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    });
}

#[test]
fn a_read_only_file_is_not_overwritten() {
    // Root may write to any file.
    let mut command = Command::new("/proc/self/exe");
    if is_root() {
        command.uid(NOBODY).env_remove("TMPDIR");
    }
    in_child(command, || {
        let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        fs::set_permissions(&file, Permissions::from_mode(0o444)).unwrap();
        assert_refused(classifier::<f32>().save(&file), "Permission denied");
        assert_eq!(fs::read(&file).unwrap(), b"");
    });
}

#[test]
fn saving_keeps_the_owner() {
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let owner = || fs::metadata(&file).map(|it| (it.uid(), it.gid())).unwrap();
    if is_root() {
        chown(&file, Some(NOBODY), Some(NOBODY - 1)).unwrap();
    }
    let before = owner();
    classifier::<f32>().save(&file).unwrap();
    assert_eq!(owner(), before);
}

/// No thread can have a stack of this size.
const NO_THREADS: &str = "export RUST_MIN_STACK=1000000000000000";

fn do_large_work() {
    assert!(std::thread::Builder::new().spawn(|| ()).is_err());
    let mut network = Network::<f32>::builder(6)
        .layers(&[512, 512, 3], Activation::Tanh)
        .build()
        .unwrap();
    let (x, classes) = problem::<f32>(600);
    assert_eq!(network.predict(&x).unwrap().dim(), (600, 3));
    let mut trainer = Trainer::new(Loss::MeanSquaredError, Adam::new(1e-4))
        .full_batch()
        .epochs(1);
    assert_eq!(
        trainer
            .fit(&mut network, &x, &classes)
            .unwrap()
            .epochs
            .len(),
        1
    );
    assert_eq!(
        Classifier::builder()
            .members(5)
            .epochs(1)
            .fit(&x, &classes)
            .unwrap()
            .members()
            .len(),
        5
    );
}

#[test]
fn large_work_takes_one_thread_where_none_can_start() {
    in_child(after(NO_THREADS), do_large_work);
}

#[test]
fn large_work_takes_one_thread_after_the_programs_own_pool_failed() {
    in_child(after(NO_THREADS), || {
        assert!(rayon::ThreadPoolBuilder::new().build_global().is_err());
        do_large_work();
    });
}
