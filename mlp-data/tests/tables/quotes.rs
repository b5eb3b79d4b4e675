//! Quoted line breaks are read, and a stray quote never swallows rows.

use mlp_data::Table;

/// Forty rows of `header`'s columns: numbers, but for `note`, which is `ok` unless `notes` say
/// otherwise.
fn file(header: &str, notes: &[(usize, &str)], end: &str) -> String {
    let row = |row: usize| {
        let note = notes
            .iter()
            .find(|note| note.0 == row)
            .map_or("ok", |note| note.1);
        let cell = |name| match name {
            "note" => note.into(),
            "word" => format!("w{row}"),
            _ => format!("{row}.5"),
        };
        Vec::from_iter(header.split(',').map(cell)).join(",")
    };
    std::iter::once(header.into())
        .chain((0..40).map(row))
        .map(|line: String| line + end)
        .collect()
}

const HEADERS: [&str; 6] = [
    "a,b,note",
    "a,note,b",
    "note,a,b",
    "a,note",
    "word,note",
    "note",
];

fn each_layout(test: impl Fn(&str, &str)) {
    for header in HEADERS {
        for end in ["\n", "\r\n", "\r"] {
            test(header, end);
        }
    }
}

#[test]
fn a_stray_quote_is_refused_with_its_line() {
    each_layout(|header, end| {
        let mut cases = vec![
            vec![(1, "\"1,200 lost")],
            vec![(1, "\"lost")],
            vec![(39, "\"cut short")],
            vec![(1, "\"lost"), (30, "\"well quoted\"")],
            vec![(1, "\"lost"), (2, "\"lost too")],
            vec![(1, "\"lost"), (20, "\"\"")],
        ];
        // With one column, these cannot be told from a cell of several lines.
        if header != "note" {
            cases.extend([
                vec![(1, "\"1,200 lost"), (30, "a nail of 5\"")],
                vec![(1, "\""), (9, "\"")],
            ]);
        }
        if header.contains("a,") {
            cases.push(vec![(1, "\""), (2, "\"")]);
        }
        for notes in cases {
            let text = file(header, &notes, end);
            let found = Table::<f32>::parse(text.as_bytes()).map(|table| table.rows());
            let words = format!("line {}: a quote opens here", notes[0].0 + 2);
            assert!(
                found
                    .as_ref()
                    .is_err_and(|it| it.to_string().contains(&words)),
                "{text:?}: {found:?}"
            );
        }
    });
}

#[test]
fn quoted_line_breaks_are_read() {
    let notes = [
        "thanks\n\n",
        "\nx",
        "a\r\nb",
        "a\rb",
        "12 Main St\nSpringfield,IL",
        "one\n\"\"two\"\"\n",
        "x\na,b,c",
    ];
    each_layout(|header, end| {
        for note in notes.map(|note| format!("\"{note}\"")) {
            let text = file(header, &[(1, &note), (39, &note)], end);
            for text in [&text[..], text.trim_end()] {
                let found = Table::<f32>::parse(text.as_bytes()).map(|table| table.rows());
                assert!(matches!(found, Ok(40)), "{text:?}: {found:?}");
            }
        }
    });
}

#[test]
fn lines_are_counted_through_quoted_breaks_and_empty_lines() {
    for end in ["\n", "\r\n", "\r"] {
        let text =
            "\u{FEFF}\"the\nnote\",a\n\"x\n\ny\" ,1\n\n\nz,2,3\n5\" nail,4\n".replace('\n', end);
        let error = Table::<f32>::parse(text.as_bytes())
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with("line 8: the row has 3 cell(s)"),
            "{error}"
        );
    }
}
