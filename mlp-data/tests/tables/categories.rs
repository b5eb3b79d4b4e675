//! Categories of any number and spelling.

use crate::support::{asked, field, fitted, generated, precise, read};
use mlp_data::{Encoder, Reader};

#[test]
fn many_categories_are_codes_with_the_commonest_first() {
    let shop = |row: usize| match row {
        ..75_000 => format!("s{}", row % 25_000),
        75_000 => "NA".into(),
        _ => "s777".into(),
    };
    let encoder = fitted(&generated("x", 75_005, shop));
    assert_eq!(encoder.feature_list()[0].codes, Some(25_002));
    let codes = asked(&encoder, "x\ns777\nS10\ns9999\n?\nnew").unwrap();
    assert_eq!(codes, [0.0, 3.0, 24_999.0, 25_000.0, 25_001.0]);

    let few = Encoder::builder()
        .one_hot_up_to(0)
        .fit(&precise("x\na\nb\nb"))
        .unwrap();
    assert_eq!(asked(&few, "x\na\nb\nNA").unwrap(), [1.0, 0.0, 2.0]);
}

#[test]
fn an_unseen_category_is_reported_and_no_error() {
    let encoder = fitted("x\nred\nblue\nred");
    let mut unseen = Vec::new();
    for text in ["RED", "", "green"] {
        let report = |column: &str, value: &str| unseen.push(format!("{column}: {value}"));
        encoder
            .encode_row_reporting::<f32>([("x", text)], report)
            .unwrap();
    }
    assert_eq!(unseen, ["x: green"]);
    let many = precise(&generated("x", 3000, |row| row.to_string()));
    assert_eq!(encoder.encode(&many).unwrap().sum(), 0.0);
    assert_eq!(encoder.unseen(&many).unwrap().len(), 3000);
}

#[test]
fn a_value_that_a_spreadsheet_respells_still_matches() {
    for (trained, respelled) in [
        (["False", "True"], ["0", "1.0"]),
        (["0", "1"], ["FALSE", "TRUE"]),
        (["02020", "10115"], ["2020", "10115.0"]),
        (["2020", "3030"], ["02020", "3,030.00"]),
        (["1.50", "2E5"], ["1,5", "2.00E+05"]),
        (
            ["0012345678901234567", "12345678901234568"],
            ["12345678901234567", "012345678901234568"],
        ),
    ] {
        let table = precise(&format!("x\n{}", trained.join("\n")));
        let encoder = Encoder::builder().categorical("x").fit(&table).unwrap();
        assert_eq!(
            encoder.feature_names(),
            trained.map(|name| format!("x={name}"))
        );
        assert_eq!(
            respelled.map(|text| field(&encoder, text).unwrap()),
            [[1.0, 0.0], [0.0, 1.0]],
            "{trained:?}"
        );
    }
    assert_eq!(
        asked(&fitted("x\n0\n1"), "x\nTRUE\nFalse").unwrap(),
        [1.0, 0.0]
    );

    // Two that were apart in training stay apart.
    let encoder = Encoder::builder()
        .categorical("x")
        .fit(&precise("x\n1.1\n1.10"))
        .unwrap();
    assert_eq!(
        asked(&encoder, "x\n1.10\n1.1\n1.100").unwrap(),
        [0.0, 1.0, 1.0, 0.0, 0.0, 0.0]
    );
}

#[test]
fn the_model_remembers_which_words_are_missing() {
    let table = read(Reader::new().missing(["?"]), "x\nNA\nEU\n?\nNA").unwrap();
    assert_eq!(
        table.classes("x").unwrap().1,
        [Some(1), Some(0), None, Some(1)]
    );
    let encoder = Encoder::from_json(&Encoder::builder().fit(&table).unwrap().to_json()).unwrap();
    assert_eq!(
        asked(&encoder, "x\nNA\n?").unwrap(),
        [0.0, 1.0, 0.0, 0.0, 0.0, 1.0]
    );
    assert_eq!(field(&encoder, "NA").unwrap(), [0.0, 1.0, 0.0]);
}
