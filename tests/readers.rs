//! Arbitrary and damaged bytes into every reader: no panic, and no large allocation.

use mlp::{Activation, Loss, Model, Network, StateDict, Trainer, optim::AdamW};
use mlp_data::{Encoder, Table, Task, idx};
use neural95::{Pipeline, SymbolSet, nfs};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const GOOD: [&[u8]; 12] = [
    include_bytes!("../mlp/tests/fixtures/format-1/network.safetensors"),
    include_bytes!("../mlp/tests/fixtures/format-1/classifier.safetensors"),
    include_bytes!("../mlp/tests/fixtures/format-1/checkpoint.safetensors"),
    include_bytes!("../mlp/tests/fixtures/torch_sequential.safetensors"),
    include_bytes!("../neural95/sets/55_10.NFS"),
    include_bytes!("../neural95/sets/digits.txt"),
    b"\x02\0\x02\0\x01\0\xFF\xFF\0\0\0\0\x01\0",
    b"\0\0\x08\x02\0\0\0\x02\0\0\0\x02abcd",
    b"Title\n\na;b;c\n1,5;\"x\ny\";NA\n2.000;z;-3e2\r\n4;z;5%\n",
    b"1,a,\n2,b,\n,,\n3,a,",
    br#"{"architecture":{"inputs":1,"layers":[{"outputs":1,"activation":{"elu":1.0}}]},"parameters":[1,2],"entries":{}}"#,
    br#"[{"name":"a","treatment":{"number":{"fill":0.5,"missing":1}}},{"name":"b","treatment":{"category":{"names":["z"],"missing":0}}}]"#,
];

/// How many readers accept the bytes.
fn read_with_all(bytes: &[u8]) -> usize {
    let text = String::from_utf8_lossy(bytes);
    let use_table = |table: Table<f32>| {
        for name in table.names() {
            let _ = (
                table.suggest_task(name),
                table.classes(name),
                table.clone().drop_rows_without(name, Task::Classification),
            );
        }
        Encoder::builder().fit(&table)?.encode(&table)
    };
    let results = [
        Model::<f32>::from_bytes(bytes).is_ok(),
        Trainer::<f32>::new(Loss::CrossEntropy, AdamW::new(0.1))
            .restore(bytes)
            .is_ok(),
        StateDict::new(&[Activation::Relu; 3])
            .read::<f64>(bytes)
            .is_ok(),
        serde_json::from_slice::<Network<f32>>(bytes).is_ok(),
        idx::parse::<f32>(bytes).is_ok(),
        Table::parse(bytes).and_then(use_table).is_ok(),
        Encoder::from_json(&text)
            .and_then(|encoder| encoder.encode_row::<f32>([("a", ""), ("b", "z")]))
            .is_ok(),
        nfs::decode(bytes, nfs::Geometry::from_name("22_1.NFS")).is_ok(),
        SymbolSet::from_art(&text).is_ok(),
        Pipeline::from_bytes(bytes).is_ok(),
    ];
    results.into_iter().filter(|accepted| *accepted).count()
}

/// A good file with a few pieces replaced by ones that matter to some reader.
fn damaged() -> impl Strategy<Value = Vec<u8>> {
    const PIECES: [&str; 16] = [
        "",
        "\n",
        "\r",
        "\"",
        ",",
        ";",
        "\0",
        "é",
        "-",
        ".",
        "0",
        "99999999",
        "18446744073709551615",
        "1e999",
        "NA",
        "\u{FEFF}",
    ];
    let piece = prop_oneof![
        prop::sample::select(&PIECES[..]).prop_map(|text| text.as_bytes().to_vec()),
        any::<[u8; 1]>().prop_map(Vec::from)
    ];
    let edits = prop::collection::vec((any::<prop::sample::Index>(), 0..3_usize, piece), 1..5);
    (prop::sample::select(&GOOD[..]), edits).prop_map(|(good, edits)| {
        let mut bytes = good.to_vec();
        for (place, removed, piece) in edits {
            let start = place.index(bytes.len().clamp(1, 500)).min(bytes.len());
            bytes.splice(start..(start + removed).min(bytes.len()), piece);
        }
        bytes
    })
}

#[test]
fn the_good_files_are_good() {
    assert!(GOOD.iter().all(|bytes| read_with_all(bytes) > 0));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(95), failure_persistence: None, ..ProptestConfig::with_cases(3000) })]

    #[test]
    fn no_reader_panics_or_allocates_much(bytes in prop_oneof![4 => damaged(), 1 => any::<Vec<u8>>(), 2 => "[-01.,;\"a \n\r]{0,40}".prop_map(Vec::from)]) {
        let usage = allocation_counter::measure(|| _ = read_with_all(&bytes));
        prop_assert!(usage.bytes_max < 2_000_000, "{} bytes", usage.bytes_max);
    }
}
