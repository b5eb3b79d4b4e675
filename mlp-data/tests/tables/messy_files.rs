//! CSV as people save it, and the encoder.

use crate::support::{assert_refused, encoded, generated, table};
use mlp_data::ndarray::array;
use mlp_data::{CsvFormat, Encoder, Table, Task, Treatment};

const CLEAN: &str = "size,colour,kind\n0.5,red,a\n-1234.25,dark blue,b\n,red,a\n3,,b\n";

#[test]
fn a_file_as_people_save_it_equals_the_clean_one() {
    let expected = encoded(CLEAN).unwrap();
    assert_eq!(expected.1.row(2), array![0.5, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0]);
    let european = CLEAN.replace(',', ";").replace('.', ",");
    for text in [
        european.replace("1234", "1.234"),
        european.replace("-1234", "−1\u{A0}234"),
        european.replace(';', "\t"),
        format!("sep=;\r\n{european}"),
        european,
        CLEAN.replace(',', "|"),
        CLEAN
            .replace("0.5", "\"0,5\"")
            .replace("-1234.25", "\"-1234,25\""),
        CLEAN
            .replace("-1234.25", "\"-$1,234.25\"")
            .replace("0.5", "50%"),
        format!("\u{FEFF}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().into(),
        CLEAN.replace(',', " , ").replace("red", "\"red\""),
        CLEAN
            .lines()
            .map(|line| format!("\"{}\"\r\n", line.replace(',', "\",\"")))
            .collect(),
        CLEAN.replace('\n', "\n\n,,\n  \n"),
        CLEAN.replace('\n', ",\n"),
        format!("Survey, spring, 2024\n{CLEAN}"),
        format!("Survey, spring\n\n{CLEAN}"),
        format!("Survey,,\n# exported 2024\n,,\n{CLEAN}"),
        CLEAN.replace("\n,", "\nNA,").replace(",,", ",?,"),
        CLEAN.replace("\n,", "\n-,").replace(",,", ",null,"),
    ] {
        let (encoder, matrix) = encoded(&text).unwrap();
        assert_eq!(
            (encoder.to_string(), &matrix),
            (expected.0.to_string(), &expected.1),
            "{text:?}"
        );
    }
}

#[test]
fn a_file_without_a_header_loses_no_row() {
    for text in [
        "\u{FEFF}1.5,a\n2,b\n3,a\n",
        "1,5;a\n2;b\n3;a",
        "A title\n1.5,a\n2,b\n3,a",
    ] {
        assert_eq!(
            (
                table(text).has_header(),
                table(text).numbers("column1").unwrap()
            ),
            (false, vec![Some(1.5), Some(2.0), Some(3.0)])
        );
    }
    assert_eq!(table("a,x\nb,y\na,x\nb,x").rows(), 4);
    assert_eq!(table("1,,\n2,5,6\n3,7,8\n").rows(), 3);
    for header in ["0,1,2", "id,2019,2020", ",x,y"] {
        assert_eq!(
            table(&format!("{header}\n1,0.5,7\n2,1.5,8")).rows(),
            2,
            "{header}"
        );
    }
    assert_eq!(
        Table::<f32>::parse_as(&b"1,2\n3,4"[..], CsvFormat::default().header(true))
            .unwrap()
            .numbers("2")
            .unwrap(),
        [Some(4.0)]
    );
}

#[test]
fn faults_are_named_with_their_line_and_column() {
    for (text, words) in [
        (
            "a,b\n1,2\n\n3,1e40\n",
            "line 4, column \"b\": \"1e40\" is not a finite number in f32",
        ),
        (
            "a,b\r\n1,2\r\n\r\n\r\n3,inf",
            "line 5, column \"b\": \"inf\"",
        ),
        (
            "a,b\n1,2\n2,two\n3,4\n",
            "line 3, column \"b\": \"two\" is a word in a column of numbers",
        ),
        (
            "a;b\n1;0,5\n2;1,5\n3;2.5\n",
            "line 4, column \"b\": \"2.5\" has another decimal mark",
        ),
        (
            "a,b\n1,\"1,234\"\n2,5\n",
            "line 2, column \"b\": \"1,234\" may be a decimal or may be thousands",
        ),
        (
            "a;b\n0,5;1.234\n2;5\n",
            "line 2, column \"b\": \"1.234\" may be",
        ),
        (
            "a,b\n1,2\n3\n4,5\n",
            "line 3: the row has 1 cell(s), but the table has 2 columns",
        ),
        ("a,b\n1,2\n3,4,5\n4,5\n", "line 3: the row has 3 cell(s)"),
        ("a,b\n1,x\n2,\"y\n3,x\n4,y\n", "line 3: a quote opens here"),
        ("a,a\n1,2\n", "line 1: two columns are both named \"a\""),
        ("a,b\n", "no rows"),
        ("\n \n", "empty"),
        ("a,b\n1,x\n1,x\n", "no column is left"),
    ] {
        assert_refused(encoded(text), words);
    }
    assert_refused(
        encoded(b"a,b\n1,caf\xE9\n"),
        "line 2: the text is not UTF-8",
    );
    assert_eq!(
        Table::<f64>::parse(&b"a\n1e40"[..])
            .unwrap()
            .numbers("a")
            .unwrap(),
        [Some(1e40)]
    );
    let told = Table::<f32>::parse_as(
        &b"a,b\n1,\"1,234\""[..],
        CsvFormat::default().decimal_comma(false),
    );
    assert_eq!(told.unwrap().numbers("b").unwrap(), [Some(1234.0)]);
}

#[test]
fn a_long_column_behaves_like_a_short_one() {
    let text = generated("x;n", 5000, |row| format!("{row},5;{}", row % 3));
    assert_eq!(
        table(&text).numbers("x").unwrap(),
        Vec::from_iter((0..5000).map(|row| Some(row as f32 + 0.5)))
    );
    for row in [7, 4000] {
        assert_refused(
            encoded(text.replace(&format!("\n{row},5;"), "\noops;")),
            &format!("line {}, column \"x\": \"oops\"", row + 2),
        );
    }
    let often = generated("x", 100, |row| {
        if row % 3 == 0 {
            "unknown".into()
        } else {
            format!("{row}.5")
        }
    });
    assert_refused(
        encoded(often),
        "line 2, column \"x\": \"unknown\" is a word",
    );
}

#[test]
fn each_kind_of_column_is_recognised() {
    let text = generated(",user_id,name,ticket,same,doors,year,flag", 60, |row| {
        let ticket = if row % 3 == 0 {
            format!("A/{row}")
        } else {
            (row * 7).to_string()
        };
        format!(
            "{row},{},Name {row},{ticket},1,{},{},{}",
            row * 37 % 101,
            ["2", "4", "5more"][row % 3],
            1950 + row,
            ["TRUE", "true", "False"][row % 3]
        )
    });
    let expected = "  column1: left out, as an identifier or free text
  user_id: left out, as an identifier or free text
  name: left out, as an identifier or free text
  ticket: 60 categories (112, 119, 133, 14, 140, …)
  same: left out, because it is constant
  doors: 3 categories (2, 4, 5more)
  year: number
  flag: 2 categories (False, true)";
    assert_eq!(encoded(&text).unwrap().0.to_string(), expected);
    let chosen = Encoder::builder()
        .numeric("user_id")
        .categorical("year")
        .drop("doors")
        .fit(&table(&text))
        .unwrap();
    assert_eq!(
        (chosen.features(), &chosen.columns()[5].treatment),
        (1 + 1 + 60 + 2, &Treatment::Dropped)
    );
    assert_refused(
        Encoder::builder().drop("age").fit(&table(&text)),
        "there is no column \"age\"; the columns are \"column1\", ",
    );
    assert_eq!(
        Encoder::builder()
            .drop("y")
            .fit(&table(&generated("x,y", 9, |row| format!("{row},{row}"))))
            .unwrap()
            .features(),
        1
    );
}

#[test]
fn spellings_of_one_category_are_one() {
    let names = table("a\ncafé\ncafe\u{301}\ncafé\nCAFÉ\nAa\naa\naaBB\naabb\nｎｏ\nNo\nNo")
        .classes("a")
        .unwrap()
        .0;
    assert_eq!(names, ["Aa", "No", "aa", "aaBB", "aabb", "café"]);
    let (encoder, matrix) = encoded(CLEAN).unwrap();
    assert_eq!(
        encoder
            .encode(&table(&CLEAN.replace("red", "RED")))
            .unwrap(),
        matrix
    );
}

#[test]
fn later_cells_are_not_read_against_the_thousands_of_training() {
    let (encoder, _) = encoded("income;rate\n85,000;2.5\n1,250,000;1\n900;3").unwrap();
    assert_refused(
        encoder.encode(&table("income;rate\n85,000;2")),
        "line 2, column \"income\": \"85,000\" may be",
    );
    assert_eq!(
        encoder.encode(&table("income,rate\n\"85,000\",2")).unwrap(),
        array![[85_000.0, 2.0]]
    );
    assert_eq!(
        encoder
            .encode_row::<f32>([("income", "85,000"), ("rate", "1.234")])
            .unwrap(),
        array![[85_000.0, 1.234]]
    );
    let (encoder, _) = encoded("price;rate\n12.500;1,5\n1.250.000;2,5").unwrap();
    assert_refused(
        encoder.encode_row::<f32>([("price", "12.500"), ("rate", "1")]),
        "may be a decimal or may be thousands",
    );
}

#[test]
fn quotes_and_lone_columns_keep_their_rows() {
    for note in [
        "\"Good.\nFast, cheap, nice\"",
        " \"Smith, John\"",
        "\"a\nb,c,d\"",
    ] {
        assert_eq!(
            table(&format!("age,note,y\n1,{note},5\n2,{note},6"))
                .numbers("y")
                .unwrap(),
            [Some(5.0), Some(6.0)],
            "{note}"
        );
    }
    assert_refused(
        encoded("a,b,c\n1,\"x,5\n2,y,6\n3,\"z,7\n"),
        "line 2: a quote opens here",
    );
    assert_eq!(
        table("x\n1.5\n\"\"\n\n3\n").numbers("x").unwrap(),
        [Some(1.5), None, Some(3.0)]
    );
    assert_eq!(
        table("x\n1,5\n2,25\n").numbers("x").unwrap(),
        [Some(1.5), Some(2.25)]
    );
    assert_eq!(table("x,y\n1,2\n,\n").empty_rows(), 1);
}

#[test]
fn what_only_looks_like_a_feature_is_left_out_or_refused() {
    let text = generated(",x", 4000, |row| format!("{},{}", row * 7 % 4000, row % 9));
    assert_eq!(encoded(text).unwrap().0.features(), 1);
    let rooms = generated("rooms", 300, |row| {
        if row % 15 == 0 {
            "unknown".into()
        } else {
            (row % 17).to_string()
        }
    });
    assert_refused(encoded(rooms), "\"unknown\" is a word");
    let bounded = generated("dose", 300, |row| {
        if row % 11 == 0 {
            format!("<0.{}", row % 8)
        } else {
            format!("{row}.5")
        }
    });
    assert_refused(encoded(bounded), "\"<0.0\" is a word");
    let codes = generated("code,x", 20, |row| {
        format!("{},{}", 100_000_001 + row % 2, row % 3)
    });
    assert_eq!(
        encoded(&codes).unwrap().1.column(0).to_vec(),
        [-0.5, 0.5].repeat(10)
    );
    assert_eq!(
        table(&codes).suggest_task("code").unwrap(),
        Task::Classification
    );
    let mut grades = table("grade\n1\n2\nNone\n-\n1\n2\nX");
    assert_eq!(
        grades
            .drop_rows_without("grade", Task::Classification)
            .unwrap(),
        1
    );
    assert_eq!(grades.classes("grade").unwrap().0, ["1", "2", "None", "X"]);
}

#[test]
fn limits_are_refused() {
    let wide = Vec::from_iter((0..10_001).map(|column| format!("c{column}"))).join(",");
    assert_refused(encoded(wide), "at most 10000 columns");
    let towns = table(&generated("town", 5000, |row| format!("t{}", row % 1001)));
    assert_refused(
        towns.classes("town"),
        "column \"town\" has more than 1000 classes",
    );
    assert_refused(Table::<f32>::parse(std::io::repeat(b'x')), "over 4 MiB");
}

#[test]
fn targets_are_counted_and_their_task_is_suggested() {
    let text = generated("word,code,grade,price", 60, |row| {
        format!(
            "{},{}.0,{},{row}.5",
            ["z", "a", "10", ""][row % 4],
            row % 12,
            3 + row % 6
        )
    });
    let mut table = table(&text);
    let tasks = ["word", "code", "grade", "price"].map(|name| table.suggest_task(name).unwrap());
    assert_eq!(
        tasks,
        [
            Task::Classification,
            Task::Classification,
            Task::Regression,
            Task::Regression
        ]
    );
    assert_eq!(
        table.classes("code").unwrap().0[8..],
        ["8", "9", "10", "11"]
    );
    assert_eq!(
        (
            table
                .drop_rows_without("word", Task::Classification)
                .unwrap(),
            table.rows()
        ),
        (15, 45)
    );
    let (names, classes) = table.classes("word").unwrap();
    assert_eq!(
        (names, &classes[..4]),
        (
            ["10", "a", "z"].map(String::from).into(),
            &[2, 1, 0, 2].map(Some)[..]
        )
    );
}

#[test]
fn an_encoder_serves_other_tables_and_single_rows() {
    let encoder = Encoder::from_json(&encoded(CLEAN).unwrap().0.to_json()).unwrap();
    let expected = array![[2.5, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]];
    assert_eq!(
        encoder
            .encode(&table("extra;kind;colour;size\n1;b;green;2,5"))
            .unwrap(),
        expected
    );
    assert_eq!(
        encoder
            .encode_row::<f32>([
                ("kind", "b"),
                ("size", " 2.5"),
                ("colour", "green"),
                ("extra", "1")
            ])
            .unwrap(),
        expected
    );
    assert_eq!(
        encoder
            .encode_row::<f32>([("kind", "a"), ("size", ""), ("colour", "red")])
            .unwrap()
            .row(0),
        encoded(CLEAN).unwrap().1.row(2)
    );
    assert_eq!(
        encoder
            .encode(&table("KIND,Colour ,si_ze\nb,green,2.5"))
            .unwrap(),
        expected
    );
    assert_eq!(
        encoder
            .unseen(&table("kind,colour\nb,green\na,red"))
            .unwrap(),
        [("colour".into(), "green".into())]
    );
    assert_refused(
        encoder.encode(&table("Size,SIZE,kind,colour\n1,2,a,red")),
        "there is no column \"size\"",
    );
    assert_refused(
        encoder.encode(&table("size,kind\n1,a")),
        "there is no column \"colour\"",
    );
    assert_refused(
        encoder.encode_row::<f32>([("size", "1"), ("kind", "a")]),
        "there is no column \"colour\"",
    );
    assert_refused(
        encoder.encode_row::<f32>([("size", "big")]),
        "column \"size\" has \"big\"",
    );
    assert_refused(Encoder::from_json("[]"), "no column is left");
}
