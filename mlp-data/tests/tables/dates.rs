//! Dates and times, and their features.

use crate::support::{asked, assert_refused, column_of, encoded, field, fitted, precise, read};
use mlp_data::jiff::ToSpan;
use mlp_data::jiff::civil::{DateTime, date};
use mlp_data::{CsvFormat, DateOrder, Encoder, Kind, Reader};

fn dates(cells: &[&str]) -> mlp_data::Result<Vec<String>> {
    let table = precise(&column_of(cells));
    assert_eq!(table.column("x")?.kind(), Kind::Date, "{cells:?}");
    Ok(table
        .dates("x")?
        .iter()
        .flatten()
        .map(DateTime::to_string)
        .collect())
}

#[test]
fn each_spelling_gives_its_date() {
    let days = [
        "2024-01-31",
        "2024-1-31",
        "2024/01/31",
        "2024.01.31",
        "2024. 01. 31.",
        "31/01/2024",
        "1/31/2024",
        "1/31/24",
        "31.01.2024",
        "31. 1. 2024",
        "31.01.24",
        "31-01-2024",
        "31-Jan-2024",
        "31-JAN-24",
        "31JAN2024",
        "31 January 2024",
        "Jan 31, 2024",
        "January 31 2024",
        "Wednesday, January 31, 2024",
        "Wed, 31 Jan 2024",
        "2024-Jan-31",
        "2024年1月31日",
    ];
    let times = [
        ("", "00:00:00"),
        (" 13:45", "13:45:00"),
        (" 1:45 PM", "13:45:00"),
        (" 12:05:09 am", "00:05:09"),
        ("T13:45:10.25", "13:45:10.25"),
        (" 13:45:10Z", "13:45:10"),
        (" 13:45:10+01", "13:45:10"),
        (" 13:45:10 -0530", "13:45:10"),
        (" 13:45:10 CET", "13:45:10"),
    ];
    for day in days {
        for (written, time) in times {
            let text = format!("{day}{written}");
            assert_eq!(
                dates(&[&text]).unwrap(),
                [format!("2024-01-31T{time}")],
                "{text}"
            );
        }
    }
    for month in [
        "2024-07",
        "Jul-24",
        "July 2024",
        "07/2024",
        "2024Q3",
        "2024 Q3",
        "2024 Jul",
    ] {
        assert_eq!(
            dates(&[month, "NaT"]).unwrap(),
            ["2024-07-01T00:00:00"],
            "{month}"
        );
    }
    assert_eq!(
        dates(&["9:30", "11:15:30 PM"]).unwrap(),
        ["1970-01-01T09:30:00", "1970-01-01T23:15:30"]
    );
    assert_eq!(dates(&["5 Sept 2024"]).unwrap(), ["2024-09-05T00:00:00"]);
}

#[test]
fn what_only_resembles_a_date_is_none() {
    for cells in [
        ["1.2.10", "1.3.10", "1.2.10"],
        ["2010-11", "2011-12", "2012-13"],
        ["12:10", "13:55", "25:30"],
        ["3-1-12", "2-2-12", "3-1-12"],
        ["May", "March", "May"],
    ] {
        assert_eq!(
            precise(&column_of(&cells)).column("x").unwrap().kind(),
            Kind::Category,
            "{cells:?}"
        );
    }
}

#[test]
fn a_stray_among_dates_is_named() {
    for stray in ["unknown", "0000-00-00", "2023-02-29", "13:45"] {
        assert_refused(
            encoded(column_of(&["2024-01-31", stray, "2024-02-01"])),
            "line 3, column \"x\"",
        );
    }
}

#[test]
fn the_order_is_told_from_the_column_and_remembered() {
    assert_eq!(
        dates(&["01/02/2024", "13/02/2024"]).unwrap()[0],
        "2024-02-01T00:00:00"
    );
    assert_eq!(
        dates(&["01/02/2024", "02/13/2024"]).unwrap()[0],
        "2024-01-02T00:00:00"
    );
    assert_eq!(
        dates(&["01/02/24", "13/02/24"]).unwrap()[0],
        "2024-02-01T00:00:00"
    );
    assert_eq!(dates(&["1/1/2020", "1/1/2021"]).unwrap().len(), 2);
    for open in [
        ["01/02/2024", "03/04/2024"],
        ["24-01-31", "24-02-15"],
        ["23/01/14", "23/02/20"],
    ] {
        assert_eq!(dates(&open).unwrap_err().option(), Some("dates"));
    }
    assert_refused(dates(&["13/01/2024", "14/01/2024", "01/15/2024"]), "line 4");

    let given = |order| Reader::new().format(CsvFormat::default().dates(order));
    let table = read(given(DateOrder::YearFirst), "x\n24/01/31").unwrap();
    assert_eq!(table.dates("x").unwrap(), [Some(date(2024, 1, 31).into())]);

    let encoder = fitted(&column_of(&["13/02/2024", "14/02/2024"]));
    assert_eq!(
        asked(&encoder, "x\n01/03/2024\n2024-03-01").unwrap(),
        [16.5, 16.5]
    );
    assert_eq!(field(&encoder, "01/03/2024").unwrap(), [16.5]);
    assert_refused(asked(&encoder, "x\n03/13/2024"), "in another order");
    let american = read(given(DateOrder::MonthFirst), "x\n03/01/2024").unwrap();
    assert_eq!(encoder.encode(&american).unwrap()[(0, 0)], 16.5);

    let encoder = fitted(&column_of(&["2024-02-13", "2024-02-14"]));
    assert_refused(
        field(&encoder, "01/03/2024"),
        "day first or the month first",
    );
}

#[test]
fn one_instant_gives_one_row_in_any_offset() {
    let encoder = fitted(&column_of(&[
        "2024-01-01T10:00+01:00",
        "2024-01-05T15:00+01:00",
    ]));
    let expected = field(&encoder, "2024-01-03T00:30+01:00").unwrap();
    assert_eq!(field(&encoder, "2024-01-02T23:30:00Z").unwrap(), expected);
    for same in ["2024-01-02 18:30 EST", "2024-01-02 23:30:00 +0000 UTC"] {
        assert_eq!(field(&encoder, same).unwrap(), expected);
    }
    assert_eq!(expected[1], 0.5);
}

#[test]
fn only_cycles_that_the_data_cover_more_than_once_are_features() {
    let start = date(2023, 1, 1).at(0, 0, 0, 0);
    for (step, count, cycles) in [
        (1.hour(), 20, ""),
        (1.hour(), 60, ", hour"),
        (1.day(), 3, ""),
        (1.day(), 300, ", weekday"),
        (7.days(), 110, ", season"),
        (1.month(), 12, ""),
        (1.month(), 30, ", season"),
        (1.year(), 30, ""),
        (31.hours(), 600, ", hour, weekday, season"),
    ] {
        let cells = Vec::from_iter(start.series(step).take(count).map(|it| it.to_string()));
        assert_eq!(
            fitted(&column_of(&cells)).columns()[0].to_string(),
            format!("x: date, as its trend{cycles}")
        );
    }
}

#[test]
fn the_features_are_the_trend_and_the_places_in_the_cycles() {
    let encoder = fitted(&column_of(&[
        "2022-03-05 01:00",
        "2024-01-01",
        "2024-06-05",
        "",
    ]));
    let names = encoder.feature_names();
    let features = field(&encoder, "2024-07-02 06:00").unwrap();
    let named = Vec::from_iter(
        names
            .iter()
            .map(String::as_str)
            .zip(features)
            .filter(|it| it.1.abs() > 1e-9),
    );
    let expected = [
        ("x: days", 183.25),
        ("x: hour", 6.0),
        ("x: sine of hour", 1.0),
        ("x: Tuesday", 1.0),
        ("x: day of year", 183.0),
        ("x: cosine of season", -1.0),
    ];
    assert_eq!(named, expected);
    assert_eq!(field(&encoder, "").unwrap()[names.len() - 1], 1.0);
}

#[test]
fn digits_are_a_date_on_request() {
    let encoder = Encoder::builder()
        .date("x")
        .fit(&precise("x\n20240131\n20240201"))
        .unwrap();
    assert_eq!(
        asked(&encoder, "x\n20240301\n2024-01-31").unwrap(),
        [29.5, -0.5]
    );
}
