//! Input within the stated limits is read or refused, and never aborts.
#![cfg(target_os = "linux")]

#[path = "../mlp/tests/suite/child.rs"]
mod child;

use mlp::ndarray::{Array2, ArrayView2};
use mlp::{Activation, Classifier, Network};
use mlp_data::{Encoder, Generator, Pattern, Table, idx};
use std::io::Write;

/// Runs the call in a process that has 500 MB, and expects it to be refused.
fn assert_too_large<T, E: ToString>(call: impl FnOnce() -> Result<T, E>) {
    child::in_child(
        child::after("ulimit -v 500000; export RAYON_NUM_THREADS=1"),
        || {
            let message = call().err().expect("it cannot fit").to_string();
            assert!(message.contains("not enough memory"), "{message}");
        },
    );
}

/// A gzipped IDX file of `2^power` zero bytes.
fn zeros(power: u32) -> Vec<u8> {
    let gzip = |bytes: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(vec![], flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    };
    let header = [[0, 0, 8, 1], (1_u32 << power).to_be_bytes()].concat();
    [
        gzip(&header),
        gzip(&vec![0; 1 << 20]).repeat(1 << (power - 20)),
    ]
    .concat()
}

#[test]
fn an_idx_file_that_unpacks_to_too_much() {
    assert_too_large(|| idx::parse::<f32>(&zeros(30)));
}

#[test]
fn an_idx_file_whose_floats_are_too_many() {
    assert_too_large(|| idx::parse::<f64>(&zeros(26)));
}

#[test]
fn a_table_with_many_one_hot_features() {
    assert_too_large(|| {
        let rows = (0..100_000).map(|row| format!("a{0},b{0}\n", row % 1000));
        let table = Table::<f32>::parse(format!("a,b\n{}", String::from_iter(rows)).as_bytes())?;
        Encoder::builder().fit(&table)?.encode(&table)
    });
}

#[test]
fn data_that_leave_no_room_for_their_scaled_copy() {
    assert_too_large(|| {
        let row = Array2::<f32>::zeros((1, 20_000));
        let classes = [0, 1].repeat(5000);
        Classifier::builder()
            .scale_inputs(false)
            .fit(row.broadcast((10_000, 20_000)).unwrap(), &classes)
    });
}

#[test]
fn a_large_network() {
    assert_too_large(|| {
        Network::<f32>::builder(30_000)
            .layer(30_000, Activation::Relu)
            .build()
    });
}

#[test]
fn many_predictions() {
    assert_too_large(|| {
        let network = Network::<f32>::builder(1)
            .layer(1000, Activation::Relu)
            .build()?;
        network.predict(
            ArrayView2::from(&[[0.0]])
                .broadcast((1_000_000, 1))
                .unwrap(),
        )
    });
}

#[test]
fn many_points() {
    assert_too_large(|| Generator::new(Pattern::Moons).points::<f64>(100_000_000));
}

#[test]
fn a_large_engine() {
    assert_too_large(|| neural95::Engine::new([20_000; 3], Default::default(), 0));
}
