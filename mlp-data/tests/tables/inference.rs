//! What is told from a table's contents, at the edges of each rule.

use mlp_data::{CsvFormat, Encoder, Split, Table, Treatment};

fn table(text: &str) -> Table<f64> {
    Table::parse(text.as_bytes()).unwrap()
}

/// Whether the encoder takes a second column of these cells for an identifier.
fn is_identifier(name: &str, cells: impl Iterator<Item = String>) -> bool {
    let rows: String = cells
        .enumerate()
        .map(|(row, cell)| format!("{}.5,{cell}\n", row % 3))
        .collect();
    let encoder = Encoder::builder()
        .fit(&table(&format!("size,{name}\n{rows}")))
        .unwrap();
    encoder.columns()[1].treatment == Treatment::Identifier
}

#[test]
fn whole_numbers_are_identifiers_if_their_name_says_so() {
    let numbers = || (0..30).map(|row| (row * 37 % 101).to_string());
    for name in ["id", "user_id", "userId", "userID"] {
        assert!(is_identifier(name, numbers()), "{name}");
    }
    for name in ["PAID", "grid"] {
        assert!(!is_identifier(name, numbers()), "{name}");
    }
}

#[test]
fn a_saved_index_is_no_input_whatever_its_name_or_order() {
    let numbers =
        |values: &'static dyn Fn(usize) -> usize| (0..100).map(move |row| values(row).to_string());
    assert!(is_identifier("X", numbers(&|row| row * 37 % 100 + 1)));
    assert!(is_identifier("kept", numbers(&|row| row * 37 % 131)));
    assert!(is_identifier(
        "Unnamed: 0.1",
        numbers(&|row| row * 37 % 1009)
    ));
    assert!(is_identifier("Unnamed: 0", numbers(&|row| row % 25)));
    assert!(!is_identifier("year", numbers(&|row| 1900 + row)));
    assert!(!is_identifier(
        "age",
        numbers(&|row| row * 37 % 99 + row / 99 * 5)
    ));
}

#[test]
fn amounts_that_are_mostly_zero_are_no_classes() {
    let cells = (0..200).map(|row| format!("{}\n", if row % 20 == 0 { 7 * row } else { 0 }));
    let amounts = table(&format!("y\n{}", String::from_iter(cells)));
    assert_eq!(
        amounts.suggest_task("y").unwrap(),
        mlp_data::Task::Regression
    );
}

#[test]
fn texts_are_categories_if_each_occurs_twice() {
    let towns = |rows: usize| (0..rows).map(|row| format!("town {}", row % 21));
    assert!(!is_identifier("town", towns(42)));
    assert!(is_identifier("town", towns(41)));
}

#[test]
fn other_columns_of_numbers_settle_the_decimal_mark() {
    let first = |text: &str| table(text).numbers("b").unwrap()[0];
    assert_eq!(first("a;b\n1.5;1,234\n2.5;2,345\n"), Some(1234.0));
    assert_eq!(first("a\tb\n1,5\t1,234\n2,5\t2,345\n"), Some(1.234));
    assert_eq!(
        first("note;b\n1.5;1,234\nred;2,345\nblue;3,456\n"),
        Some(1.234)
    );
}

#[test]
fn any_delimiter_can_be_named() {
    let format = CsvFormat::default().delimiter(b'~');
    let table = Table::<f64>::parse_as(&b"a~b\n1~2\n3~4\n"[..], format).unwrap();
    assert_eq!(table.numbers("b").unwrap(), [Some(2.0), Some(4.0)]);
}

#[test]
fn a_selection_has_its_own_rows() {
    let chosen = table("a,b\n1,2\n3,4\n5,6\n").select(&[2, 0]).unwrap();
    assert_eq!(chosen.rows(), 2);
    assert_eq!(chosen.numbers("a").unwrap(), [Some(5.0), Some(1.0)]);
}

#[test]
fn a_small_class_s_share_is_rounded_to_the_nearest_row() {
    let classes = [0, 0, 0, 1, 1, 1, 1, 1, 1, 1];
    let split = Split::stratified(&classes, 0.3, 0).unwrap();
    let held_out: Vec<i32> = split.test.iter().map(|&row| classes[row]).collect();
    assert_eq!(held_out, [0, 1, 1]);
}

#[test]
fn long_texts_that_recur_are_categories() {
    let remarks = |count: usize| {
        (0..3 * count)
            .map(move |row| format!("a remark that goes on for quite a while: {}", row % count))
    };
    assert!(!is_identifier("remark", remarks(1100)));
    assert!(!is_identifier("remark", remarks(30)));
}
