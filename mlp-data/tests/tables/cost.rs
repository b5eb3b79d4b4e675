//! Memory grows with the file, and in chunks not at all.

use crate::support::generated;
use allocation_counter::measure;
use mlp_data::{Encoder, Reader, Table};

fn numbers(rows: usize, columns: usize) -> String {
    let header = Vec::from_iter((0..columns).map(|column| format!("c{column}"))).join(",");
    generated(&header, rows, |row| {
        Vec::from_iter((0..columns).map(|it| format!("{row}.{it}1"))).join(",")
    })
}

#[test]
fn a_wide_table_takes_a_few_words_for_each_cell() {
    let text = numbers(1000, 300);
    let usage = measure(|| drop(Table::<f32>::parse(text.as_bytes()).unwrap()));
    assert!(usage.bytes_max < 40 * 300_000, "{}", usage.bytes_max);
}

#[test]
fn chunks_take_no_more_memory_for_a_longer_file() {
    let [short, long] = [150_000, 450_000].map(|rows| {
        let text = numbers(rows, 4);
        let chunks = || {
            Reader::new()
                .chunks::<f32, _>(text.as_bytes(), 1000)
                .unwrap()
        };
        measure(|| assert_eq!(chunks().count(), rows / 1000)).bytes_max
    });
    assert!(long < short + short / 10, "{short}, {long}");
}

#[test]
fn the_work_for_one_row_grows_with_its_fields() {
    let [narrow, wide] = [100, 1000].map(|columns| {
        let encoder = Encoder::builder()
            .fit(&Table::<f32>::parse(numbers(3, columns).as_bytes()).unwrap())
            .unwrap();
        let fields = Vec::from_iter((0..columns).map(|column| (format!("C {column}"), "1")));
        measure(|| drop(encoder.encode_row::<f32>(fields.clone()).unwrap())).count_total
    });
    assert!(wide < 12 * narrow, "{narrow}, {wide}");
}
