//! Tables that a program builds, changes, or reads in chunks.

use crate::support::{assert_refused, generated, precise};
use mlp_data::jiff::civil::date;
use mlp_data::ndarray::{Axis, concatenate};
use mlp_data::{Column, Encoder, Reader, Table};

#[test]
fn a_table_from_columns_equals_that_from_a_file() {
    let built: Table = Table::from_columns([
        ("size", Column::numbers([1.234, f64::NAN, 3.0])),
        ("kind", Column::categories(["a", "b", ""])),
        (
            "day",
            Column::dates([1, 2, 20].map(|day| date(2024, 1, day).at(0, 0, 0, 0))),
        ),
    ])
    .unwrap();
    let read = precise("size,kind,day\n1.234,a,2024-01-01\n,b,2024-01-02\n3.0,,2024-01-20");
    let encoder = Encoder::builder().fit(&built).unwrap();
    assert_eq!(
        encoder.to_string(),
        Encoder::builder().fit(&read).unwrap().to_string()
    );
    assert_eq!(
        encoder.encode(&built).unwrap(),
        encoder.encode(&read).unwrap()
    );
    assert_eq!(encoder.feature_names().len(), encoder.features());
}

#[test]
fn a_column_can_be_added_or_replaced() {
    let mut table = precise("a,b\n1,x\n2,y");
    table
        .set_column("b", Column::numbers([5.0, f64::INFINITY]))
        .unwrap();
    table
        .set_column("c", Column::categories(["NA", "007"]))
        .unwrap();
    assert!(table.names().eq(["a", "b", "c"]));
    assert_eq!(table.classes("c").unwrap().0, ["007", "NA"]);
    assert_refused(
        table.numbers("b"),
        "line 3, column \"b\": \"inf\" is not a finite",
    );
    assert_refused(
        table.set_column("d", Column::numbers([1.0])),
        "must have 2 rows, got 1",
    );
    let twice = ["a", "a"].map(|name| (name, Column::numbers([1.0])));
    assert_refused(Table::<f32>::from_columns(twice), "is there twice");
}

#[test]
fn chunks_encode_as_the_whole_file_does() {
    // Only the first rows show the order and the decimal mark, and the towns are sorted.
    let rows = generated("Report\nday;amount;town;n", 900, |row| match row {
        0 => "13/01/2024;1.000.000;t0;1".into(),
        _ => format!(
            "{}/02/2024;{}.500;t{};2",
            1 + row % 12,
            1 + row % 9,
            row / 300
        ),
    });
    let text = rows + "Total;;;1799\n";
    let reader = Reader::new().target("town");
    let chunks = || reader.chunks::<f64, _>(text.as_bytes(), 100).unwrap();
    let encoder = Encoder::builder()
        .drop("n")
        .fit(&chunks().sample(60, 1).unwrap())
        .unwrap();
    assert_eq!(encoder.columns()[2].treatment.width(), 3);

    let parts = Vec::from_iter(chunks().map(|chunk| encoder.encode(&chunk.unwrap()).unwrap()));
    let stacked = concatenate(
        Axis(0),
        &Vec::from_iter(parts.iter().map(|part| part.view())),
    )
    .unwrap();
    assert_eq!(
        stacked,
        encoder
            .encode(&reader.parse::<f64>(text.as_bytes()).unwrap())
            .unwrap()
    );
    assert_eq!(stacked.nrows(), 900);
}

#[test]
fn chunks_end_at_their_first_error() {
    let chunks = Reader::new()
        .chunks::<f32, _>(&b"a,b\n1,2\n3,4\n5\n6,7\n8,9"[..], 2)
        .unwrap();
    let results =
        Vec::from_iter(chunks.map(|chunk| chunk.map(|it| it.rows()).map_err(|it| it.to_string())));
    assert!(
        matches!(&results[..], [Ok(2), Err(message)] if message.starts_with("line 4")),
        "{results:?}"
    );
    assert_refused(
        Reader::new().chunks::<f32, _>(&b"a\n1"[..], 0),
        "at least 1",
    );
}
