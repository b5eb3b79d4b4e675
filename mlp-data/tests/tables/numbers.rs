//! Numbers as people write them, with all their digits.

use crate::support::{
    asked, assert_refused, column_of, encoded, field, fitted, generated, precise, read,
};
use mlp_data::{CsvFormat, Kind, Reader};

fn numbers(cells: &[&str]) -> mlp_data::Result<Vec<Option<f64>>> {
    let table = precise(&column_of(cells));
    assert_eq!(table.column("x")?.kind(), Kind::Number, "{cells:?}");
    table.numbers("x")
}

#[test]
fn each_spelling_gives_its_value() {
    for (text, value) in [
        ("(1,234.50)", -1234.5),
        ("($3,000.00)", -3000.0),
        ("$ (3.5)", -3.5),
        ("(12.5%)", -0.125),
        ("-$7.25", -7.25),
        ("$-7.25", -7.25),
        ("7.25-", -7.25),
        ("$ -", 0.0),
        ("1 234,5 €", 1234.5),
        ("CHF 1'234.5", 1234.5),
        ("Rs.1,23,456.5", 123_456.5),
        ("+.5", 0.5),
        ("3504.", 3504.0),
        ("1,5E-03", 0.0015),
        ("1e-05", 0.00001),
        ("1.5E+10", 1.5e10),
        ("007", 7.0),
        ("0.30000000000000004", 0.1 + 0.2),
        ("0,30000000000000004", 0.1 + 0.2),
        ("2.5 kg", 2.5),
        ("-4.5°C", -4.5),
        ("9.5 m/s2", 9.5),
        ("1,200.5 sq ft", 1200.5),
    ] {
        assert_eq!(numbers(&[text, text]).unwrap(), [Some(value); 2], "{text}");
    }
    assert_eq!(
        numbers(&["1", "-nan", "-nan(ind)", "2"]).unwrap(),
        [Some(1.0), None, None, Some(2.0)]
    );
}

#[test]
fn a_unit_must_be_shared_also_with_the_model() {
    let weights = |odd: &str| {
        let cells = (0..40).map(|row| {
            if row == 9 {
                odd.into()
            } else {
                format!("{row}.5 kg")
            }
        });
        column_of(&Vec::from_iter(cells))
    };
    assert_refused(
        encoded(weights("500 g")),
        "line 11, column \"x\": \"500 g\" has another unit",
    );
    assert_refused(numbers(&["$1", "$2", "€3"]), "\"€3\" has another unit");
    let encoder = fitted(&weights("0"));
    assert_eq!(asked(&encoder, "x\n2 kg\n3").unwrap(), [2.0, 3.0]);
    assert_refused(asked(&encoder, "x\n2 lb"), "has another unit");
    assert_refused(field(&encoder, "2 lb"), "has another unit");

    for codes in [
        ["s1", "s2", "s2"],
        ["1 year", "2 years", "2 years"],
        ["1st", "2nd", "1st"],
    ] {
        assert_eq!(
            precise(&column_of(&codes)).column("x").unwrap().kind(),
            Kind::Category
        );
    }
}

#[test]
fn a_column_that_is_mostly_numbers_is_never_dropped() {
    for rows in [100, 3000] {
        let spellings: [&dyn Fn(usize) -> String; 3] = [
            &|row| format!("{row}-{}", row + 5),
            &|row| format!("about {row}"),
            &|row| format!("{row}k"),
        ];
        for odd in spellings {
            let cells = (0..rows).map(|row| {
                if row % 3 == 1 {
                    odd(row)
                } else {
                    (7 * row).to_string()
                }
            });
            assert_refused(
                encoded(column_of(&Vec::from_iter(cells))),
                "line 3, column \"x\"",
            );
        }
    }
    let sizes = (0..60).map(|row| format!("{row}.5 {}", ["kB", "MB", "GB"][row % 3]));
    assert_refused(encoded(column_of(&Vec::from_iter(sizes))), "column \"x\"");
}

#[test]
fn a_dot_that_may_part_thousands_is_never_guessed() {
    for delimiter in [",", "\t", ";", "|"] {
        let text = "x,y\n950,1\n12.500,2\n1.200,3\n".replace(',', delimiter);
        let error = precise(&text).numbers("x").unwrap_err();
        assert_eq!(error.option(), Some("decimal"));
        assert!(
            error.to_string().starts_with("line 3, column \"x\""),
            "{error}"
        );
        for (comma, value) in [(true, 12_500.0), (false, 12.5)] {
            let reader = Reader::new().format(CsvFormat::default().decimal_comma(comma));
            assert_eq!(
                read(reader, &text).unwrap().numbers("x").unwrap()[1],
                Some(value)
            );
        }
    }
    // A proof counts however late it comes.
    let late = generated("x", 5000, |row| {
        if row < 4999 {
            format!("{}.{:03}", 1 + row / 1000, row % 1000)
        } else {
            "1.000.000".into()
        }
    });
    assert_eq!(precise(&late).numbers("x").unwrap()[1], Some(1001.0));

    assert_eq!(asked(&fitted("x\n0.5\n2\n"), "x\n1.234").unwrap(), [1.234]);
    assert_refused(
        asked(&fitted("x\n0.5\n2\n"), "x\n1,500"),
        "may be thousands",
    );
    assert_refused(asked(&fitted("x\n5\n2\n"), "x\n1.234"), "may be thousands");
}

#[test]
fn large_numbers_keep_their_differences_in_f32() {
    let times = generated("x", 50, |row| {
        if row == 7 {
            "0".into()
        } else {
            format!("{}.25", 1_700_000_000 + row)
        }
    });
    let (encoder, matrix) = encoded(&times).unwrap();
    assert_eq!(matrix[(1, 0)] - matrix[(0, 0)], 1.0);
    assert_eq!(
        f64::from(matrix[(0, 0)]) + encoder.columns()[0].origin(),
        1_700_000_000.25
    );
    assert_eq!(
        encoder.encode_row::<f32>([("x", "1700000000.25")]).unwrap()[(0, 0)],
        matrix[(0, 0)]
    );
    for plain in [
        "x\n2007\n2008\n2009",
        "x\n37.77\n37.81\n37.75",
        "x\n0\n0\n0\n0.1",
    ] {
        assert_eq!(fitted(plain).columns()[0].origin(), 0.0, "{plain}");
    }
}

#[test]
fn a_marker_can_be_named_as_missing() {
    let table = read(
        Reader::new().missing(["-9999", "n.d."]),
        "x\n1\n-9999.0\nn.d.\nNA\n2",
    )
    .unwrap();
    assert_eq!(
        table.numbers("x").unwrap(),
        [Some(1.0), None, None, None, Some(2.0)]
    );
    let encoder = mlp_data::Encoder::builder().fit(&table).unwrap();
    assert_eq!(asked(&encoder, "x\n-9999").unwrap(), [1.5, 1.0]);
    assert_eq!(field(&encoder, "-9999").unwrap(), [1.5, 1.0]);
}

#[test]
fn a_missing_cell_gets_the_median() {
    for (cells, median) in [
        (&["1", "3"][..], 2.0),
        (&["9", "1", "2", "4"], 3.0),
        (&["9", "1", "2"], 2.0),
    ] {
        let encoder = fitted(&column_of(cells));
        assert_eq!(field(&encoder, "").unwrap()[0], median, "{cells:?}");
    }
}
