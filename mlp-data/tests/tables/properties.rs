//! Any table that the csv crate writes is read back whole, or refused with a cause.

use csv::{QuoteStyle, Terminator, WriterBuilder};
use mlp_data::{Column, CsvFormat, Encoder, Reader, Table};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// Without the spaces around it, which a reader drops.
fn cell() -> impl Strategy<Value = String> {
    let cell = prop_oneof![
        3 => "-?[0-9]{1,5}([.,][0-9]{1,4})?",
        3 => "[a-cé]{0,4}",
        1 => "[0-9]{1,2}/[0-9]{1,2}/20[0-9]{2}",
        1 => "[ab1,;|\t \"\n\r$(]{0,7}",
    ];
    cell.prop_map(|text| text.trim().into())
}

fn rows() -> impl Strategy<Value = Vec<Vec<String>>> {
    (1..5_usize)
        .prop_flat_map(|width| prop::collection::vec(prop::collection::vec(cell(), width), 1..12))
}

fn written(
    rows: &[Vec<String>],
    delimiter: u8,
    style: QuoteStyle,
    terminator: Terminator,
) -> Vec<u8> {
    let mut writer = WriterBuilder::new()
        .delimiter(delimiter)
        .quote_style(style)
        .terminator(terminator)
        .from_writer(vec![]);
    writer
        .write_record(&["y", "first", "second", "third"][..rows[0].len()])
        .unwrap();
    rows.iter()
        .for_each(|row| writer.write_record(row).unwrap());
    writer.into_inner().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..ProptestConfig::with_cases(3000) })]

    #[test]
    fn a_written_table_is_read_back_whole(
        rows in rows(),
        delimiter in select(&b",;\t|"[..]),
        style in select(&[QuoteStyle::Necessary, QuoteStyle::Always, QuoteStyle::NonNumeric][..]),
        terminator in select(&[Terminator::CRLF, Terminator::Any(b'\n')][..]),
        is_told in any::<bool>(),
    ) {
        let file = written(&rows, delimiter, style, terminator);
        // One column shows no delimiter.
        let is_told = is_told || rows[0].len() == 1;
        let format = if is_told { CsvFormat::default().delimiter(delimiter) } else { CsvFormat::default() };
        let text = String::from_utf8_lossy(&file);
        match Reader::new().target("y").format(format).keep_totals().parse::<f64>(&file[..]) {
            Ok(table) => {
                let kept = rows.iter().filter(|row| row.len() == 1 || !row.concat().is_empty());
                prop_assert_eq!(table.names().len(), rows[0].len(), "{:?}", text);
                for (index, name) in table.names().enumerate() {
                    let found = Vec::from_iter(table.column(name).unwrap().texts());
                    prop_assert_eq!(found, Vec::from_iter(kept.clone().map(|row| &row[index][..])), "{:?}", text);
                }
            }
            Err(error) => {
                let has_breaks = rows.iter().flatten().any(|cell| cell.contains(['\n', '\r']));
                prop_assert!(error.to_string().starts_with("line ") && has_breaks, "{:?}: {}", text, error);
            }
        }
    }

    #[test]
    fn a_float_keeps_its_bits(values in prop::collection::vec(any::<f64>().prop_filter("", |it| it.is_finite()), 1..9), digits in 4..20_usize) {
        for spell in [|it: f64, _| format!("{it:?}"), |it, digits| format!("{it:.digits$e}"), |it: f64, digits| format!("{:.digits$}", it % 1e6)] {
            let texts = Vec::from_iter(values.iter().map(|&value| spell(value, digits)).chain(["0.5".into()]));
            let table: Table = Table::from_columns([("x", Column::parse(&texts))]).unwrap();
            prop_assert_eq!(table.numbers("x").unwrap(), Vec::from_iter(texts.iter().map(|it| it.parse().ok())));
        }
    }

    #[test]
    fn a_row_is_encoded_as_in_its_table(rows in rows()) {
        let file = written(&rows, b'\t', QuoteStyle::Necessary, Terminator::CRLF);
        let Ok(table) = Reader::new().target("y").parse::<f64>(&file[..]) else { return Ok(()) };
        let Ok(encoder) = Encoder::builder().fit(&table) else { return Ok(()) };
        for (row, expected) in encoder.encode(&table).unwrap().rows().into_iter().enumerate() {
            let fields = table.names().map(|name| (name, table.column(name).unwrap().texts().nth(row).unwrap()));
            // Alone, a number may lack what its column showed of the decimal mark.
            match encoder.encode_row::<f64>(fields) {
                Ok(found) => prop_assert_eq!(found.row(0), expected),
                Err(error) => prop_assert!(error.to_string().contains("thousands"), "{}", error),
            }
        }
    }
}
