//! Encoders as earlier releases stored them.

use crate::support::{asked, assert_refused, column_of, field, fitted};
use mlp_data::Encoder;
use mlp_data::ndarray::array;

/// Every later release must read this text. Never write it again.
#[test]
fn an_encoder_of_format_1_still_opens() {
    let json = r#"[{"name":"id","treatment":"identifier"},{"name":"y","treatment":"dropped"},{"name":"one","treatment":"constant"},
        {"name":"x","treatment":{"number":{"fill":0.5,"thousands":",","missing":1}}},{"name":"c","treatment":{"category":{"names":["a","b"],"missing":0}}}]"#;
    assert_eq!(
        Encoder::from_json(json)
            .unwrap()
            .encode_row::<f32>([("x", "NA"), ("c", "b")])
            .unwrap(),
        array![[0.5, 1.0, 0.0, 1.0]]
    );
}

#[test]
fn it_reads_cells_as_it_did() {
    let stored = |treatment: &str| {
        Encoder::from_json(&format!(r#"[{{"name":"x","treatment":{treatment}}}]"#)).unwrap()
    };
    let number = stored(r#"{"number":{"fill":1700000000.0,"thousands":null,"missing":0}}"#);
    assert_eq!(
        asked(&number, "x\tz\n1.234\t0\n€5\t0").unwrap(),
        [1.234, 5.0]
    );
    assert_eq!(field(&number, "1700000020").unwrap(), [1_700_000_020.0]);
    assert_refused(asked(&number, "x;z\n1.234;0"), "may be a decimal");

    let category = stored(r#"{"category":{"names":["2024-01-31","True"],"missing":0}}"#);
    assert_eq!(
        asked(&category, "x\n2024-01-31\nTRUE\n1").unwrap(),
        [1.0, 0.0, 0.0, 1.0, 0.0, 0.0]
    );
}

/// postcard has no names, so the order of variants and fields is all that it has.
#[test]
fn both_formats_open_where_serde_has_no_names() {
    // One column, "x": variant 0, a fill of 0.5, no thousands, and 1 missing.
    let format_1 = [&[1, 1, b'x', 0][..], &0.5_f64.to_le_bytes(), &[0, 1]].concat();
    let encoder: Encoder = postcard::from_bytes(&format_1).unwrap();
    assert_eq!(field(&encoder, "").unwrap(), [0.5, 1.0]);

    let encoder = fitted(&column_of(&[
        "31/01/2024 10:00+01:00",
        "15/02/2024 11:00+01:00",
    ]));
    let bytes = postcard::to_allocvec(&encoder).unwrap();
    assert_eq!(postcard::from_bytes::<Encoder>(&bytes).unwrap(), encoder);
}
