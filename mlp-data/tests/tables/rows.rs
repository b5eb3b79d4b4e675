//! Which lines of a file are its header and its rows.

use crate::support::{asked, assert_refused, encoded, fitted, generated, precise, read};
use mlp_data::{CsvFormat, Encoder, Reader, Table};

fn with_target(name: &str, text: &str) -> Table {
    read(Reader::new().target(name), text).unwrap()
}

#[test]
fn the_header_is_the_row_that_holds_the_target() {
    for text in [
        "a,b,y\n1,2.5,3\n4,5,6",
        "Survey,spring,draft\nby,our,team\na,b,y\n1,2.5,3\n4,5,6",
        "Target:,y\na,b,Y\n1,2.5,3\n4,5,6",
        "0,1,2\na,b,y\n1,2.5,3\n4,5,6",
        "a   b   y\n1   2.5 3\n  4 5\t6  \n",
        "# made in May\r\na b y\r\n1 2,5 3\r\n4 5 6\r\n",
        "\"a\" \"b\" \"y\"\n\"1\" 1 2.5 3\n\"2\" 4 5 6",
        "a\tb\ty\nMazda RX4\t1\t2.5\t3\nFiat\t4\t5\t6",
        "\"a\",\"b\",\"y\"\n\"7\",1,2.5,3\n\"9\",4,5,6",
    ] {
        let table = with_target("y", text);
        assert_eq!(
            table.numbers("b").unwrap(),
            [Some(2.5), Some(5.0)],
            "{text:?}"
        );
        assert_eq!(
            table.numbers("y").unwrap(),
            [Some(3.0), Some(6.0)],
            "{text:?}"
        );
    }
    assert!(
        with_target("y", "400,410,y\n1,2,3")
            .names()
            .eq(["400", "410", "y"])
    );
    assert_eq!(with_target("2", "0,1,2\n5,6,7\n1,2,2").rows(), 2);
    assert_eq!(
        with_target("column2", "red,big\nblue,small\nblue,small").rows(),
        3
    );
    assert_eq!(
        with_target("town name", "town name\nNew York\nSan Jose")
            .names()
            .len(),
        1
    );
    // A number that only a row of data holds makes no header of that row.
    assert_eq!(with_target("2", "5,6,7\n8,9,9\n1,2,3\n4,4,4").rows(), 4);
}

#[test]
fn spaces_and_row_names_need_no_target() {
    assert_eq!(
        precise(" 1.5  2\n 3    4\n").numbers("column2").unwrap(),
        [Some(2.0), Some(4.0)]
    );
    assert_eq!(
        precise("a b c\n1  3\n4 5 6\n7 8 9").numbers("b").unwrap()[0],
        None
    );
    assert_eq!(
        precise("\"a\"\t\"b\"\n\"1\"\t5\t6\n\"2\"\t7\t8")
            .numbers("a")
            .unwrap()[0],
        Some(5.0)
    );
    assert_eq!(
        precise("when\n2024-01-01 10:00\n2024-01-02 11:00")
            .names()
            .len(),
        1
    );
    // This is a decimal comma without its quotes.
    assert_refused(
        read(Reader::new().target("y"), "a,y\n2,5,4\n7,5,3"),
        "line 2: the row has 3",
    );
}

#[test]
fn without_a_header_columns_never_shift() {
    let table = precise("9,1,2,7\n8,3,4,6");
    let encoder = Encoder::builder()
        .drop("column1")
        .drop("column4")
        .fit(&table)
        .unwrap();
    assert_eq!(asked(&encoder, "0,5,6,0").unwrap(), [5.0, 6.0]);
    assert_eq!(asked(&encoder, "5,6").unwrap(), [5.0, 6.0]);
    for doubtful in ["5,6,0", "0,0,5,6,0"] {
        assert_eq!(
            asked(&encoder, doubtful).unwrap_err().option(),
            Some("header")
        );
    }

    let encoder = fitted("y,a,b\n9,1,2\n8,3,4");
    assert_refused(
        asked(&encoder, "5,6\n7,8"),
        "there is no header with the model's columns",
    );
    let denied = encoder.reader().format(CsvFormat::default().header(false));
    assert_eq!(
        encoder.encode(&read(denied, "5,6").unwrap()).unwrap().sum(),
        11.0
    );
}

#[test]
fn each_row_of_data_is_encoded_once() {
    let encoder = fitted("a,b\n1,10\n2,20\n3,30");
    assert_eq!(
        asked(&encoder, "a,b\n5,6\n,\n\n7,8\n,\n,\n").unwrap(),
        [5.0, 6.0, 2.0, 20.0, 7.0, 8.0]
    );
    for end in ["\n", "\r\n", "\r"] {
        let text = "a\n5\n\"\"\n7\n\"\"\n".replace('\n', end);
        assert_eq!(
            asked(&fitted("a\n1\n2\n3"), &text).unwrap(),
            [5.0, 2.0, 7.0, 2.0]
        );
    }
    let words = Encoder::builder()
        .fit(&read(Reader::new().target("column1"), "a,x\nb,y").unwrap())
        .unwrap();
    assert_eq!(asked(&words, "b,x").unwrap(), [0.0, 1.0, 1.0, 0.0]);
}

const SALES: &str = "north,3,1.5\nnorth,4,2.5\nsouth,5,0.5\nsouth,6,3.5\neast,2,4.5\neast,10,2.5\n";

#[test]
fn rows_of_totals_are_left_out() {
    let clean = encoded(format!("area,n,x\n{SALES}")).unwrap();
    for (text, lines) in [
        (format!("{SALES}Total,30,15"), &[8][..]),
        (format!("{SALES},30,2.5"), &[8]),
        (format!("{SALES},30,15\n,5,2.5"), &[8, 9]),
        (format!("{SALES}Total,32,16"), &[8]),
        (format!("{SALES}Összesen,30,15"), &[8]),
        (format!("{SALES},Total:,15"), &[8]),
        (format!("{SALES}Grand Total,30,15\nAverage,5,2.5"), &[8, 9]),
        (format!("All areas,30,15\n{SALES}"), &[2]),
        (
            SALES
                .replace("south,5", "North total,7,4\nsouth,5")
                .replace("east,2", "South total,11,4\neast,2"),
            &[4, 7],
        ),
    ] {
        let text = format!("area,n,x\n{text}");
        assert_eq!(precise(&text).total_lines(), lines, "{text}");
        assert_eq!(encoded(&text).unwrap(), clean);
        assert_eq!(
            read(Reader::new().keep_totals(), &text).unwrap().rows(),
            6 + lines.len()
        );
    }
}

#[test]
fn rows_that_only_resemble_totals_stay() {
    for text in [
        format!("area,n,x\n{SALES}Total,8,2"),
        format!("area,n,x\n{SALES}west,30,1"),
        generated("x,y", 20, |row| format!("{row},{}", 1 << row)),
        generated("x", 7, |row| {
            [1, -1][row % 2 * usize::from(row < 5)].to_string()
        }),
        generated("x,kind", 20, |row| format!("{},a", 1 << row)),
        "x\n1\n2\n3\n4\n5\n15".into(),
    ] {
        assert!(precise(&text).total_lines().is_empty(), "{text}");
    }
}

#[test]
fn a_row_of_units_is_named() {
    let error = encoded(format!("area,n,x\n,pieces,kg\n{SALES}"));
    assert_refused(
        error,
        "line 2, column \"n\": \"pieces\" is a word in a column of numbers; delete its row",
    );
}

#[test]
fn text_is_utf_8_or_has_a_mark_or_a_name() {
    let text = "°C\ttown\r\n1\tKöln\r\n2\tKöln";
    let towns = |bytes: &[u8], format| {
        Ok::<_, mlp_data::Error>(Table::<f32>::parse_as(bytes, format)?.classes("town")?.0)
    };
    let utf_16 = |bytes: fn(u16) -> [u8; 2]| {
        Vec::from_iter(format!("\u{FEFF}{text}").encode_utf16().flat_map(bytes))
    };
    let latin = Vec::from_iter(text.chars().map(|it| it as u8));
    let named = |name| CsvFormat::default().encoding(name).unwrap();
    assert_eq!(
        towns(&utf_16(u16::to_le_bytes), CsvFormat::default()).unwrap(),
        ["Köln"]
    );
    assert_eq!(
        towns(&utf_16(u16::to_be_bytes), named("latin1")).unwrap(),
        ["Köln"]
    );
    assert_eq!(towns(&latin, named("windows-1252")).unwrap(), ["Köln"]);
    for (bytes, format) in [
        (&latin[..], CsvFormat::default()),
        (&latin, named("utf-8")),
        (&utf_16(u16::to_le_bytes)[2..], CsvFormat::default()),
    ] {
        assert_eq!(towns(bytes, format).unwrap_err().option(), Some("encoding"));
    }
    assert_refused(
        CsvFormat::default().encoding("klingon"),
        "there is no encoding",
    );
}
