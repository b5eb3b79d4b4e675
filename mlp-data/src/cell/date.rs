//! Dates and times, in the spellings of spreadsheets, databases, R and pandas. jiff parses them;
//! this file says which of its patterns a text may have.

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::strtime::BrokenDownTime;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// Where the parts of a date such as `01/02/03` stand. The option is `dates`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    /// 1 February 2003.
    DayFirst,
    /// 2 January 2003.
    MonthFirst,
    /// 3 February 2001.
    YearFirst,
}

/// The day of a time without a date, and the start of all counts of seconds.
const EPOCH: Date = Date::constant(1970, 1, 1);
pub const DAY: f64 = 86_400.0;

const YEAR_FIRST: &[&str] = &[
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y. %m. %d.",
    "%Y年%m月%d日",
    "%Y-%b-%d",
    "%Y-%m",
    "%Y/%m",
    "%Y-%b",
    "%Y %b",
];
const DAY_AND_NAME: &[&str] = &[
    "%d-%b-%Y",
    "%d-%b-%y",
    "%d %b %Y",
    "%d %B %Y",
    "%d %b %y",
    "%d %B %y",
    "%d-%B-%Y",
    "%d/%b/%Y",
    "%d/%b/%y",
    "%d %b, %Y",
    "%d %B, %Y",
    "%m/%Y",
    "%m-%Y",
];
const NAME_FIRST: &[&str] = &[
    "%b %d, %Y",
    "%B %d, %Y",
    "%b. %d, %Y",
    "%b %Y",
    "%B %Y",
    "%b %d %Y",
    "%B %d %Y",
    "%b-%d-%Y",
    "%b-%Y",
    "%B-%Y",
    "%b-%y",
    "%B-%y",
];
const WEEKDAYS: &[&str] = &["%A, ", "%a, ", "%A ", "%a "];
/// Each with its hours ahead of UTC. The American ones are those of RFC 2822.
#[rustfmt::skip]
const ZONES: &[(&str, i32)] = &[
    ("Z", 0), ("UTC", 0), ("GMT", 0), ("CET", 1), ("CEST", 2), ("EET", 2), ("EEST", 3), ("JST", 9),
    ("EDT", -4), ("EST", -5), ("CDT", -5), ("CST", -6), ("MDT", -6), ("MST", -7), ("PDT", -7), ("PST", -8),
];
const TIMES: &[&str] = &["%I:%M:%S%.f %p", "%H:%M:%S%.f", "%I:%M %p", "%H:%M"];

/// A cell's date and time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    /// As the clock showed it.
    pub clock: DateTime,
    /// The clock's seconds ahead of UTC, if the text says.
    pub offset: Option<i32>,
    pub has_date: bool,
    /// Whether it has a day and a year of four digits. Less may also be a score or a version.
    pub is_complete: bool,
    /// Whether another [`DateOrder`] would read it otherwise.
    pub needs_order: bool,
}

impl Moment {
    /// The text as a moment, in each order that allows it, or else in the `given` one.
    pub fn readings(text: &str, given: Option<DateOrder>) -> Vec<(DateOrder, Self)> {
        use DateOrder::*;
        let orders = match given {
            Some(order) => &[order][..],
            None => &[DayFirst, MonthFirst, YearFirst],
        };
        let mut readings = Vec::new();
        for &order in orders {
            let moment = Self::read(text, order);
            readings.extend(moment.map(|moment| (order, moment)));
            if moment.is_some_and(|moment| !moment.needs_order) {
                break;
            }
        }
        readings
    }

    fn read(text: &str, order: DateOrder) -> Option<Self> {
        let moment = |date: Date, (time, offset), has_date, is_complete, needs_order| Self {
            clock: date.to_datetime(time),
            offset,
            has_date,
            is_complete,
            needs_order,
        };
        if text.len() > 60 || !text.contains(|it: char| it.is_ascii_digit()) {
            return None;
        }
        if text.get(1..3).is_some_and(|start| start.contains(':')) {
            return Some(moment(EPOCH, time_of(text)?, false, false, false));
        }
        if let Some(date) = quarter(text) {
            return Some(moment(date, (Time::midnight(), None), true, false, false));
        }
        let mut text = Cow::from(without_weekday(text));
        if text.contains('p') && !text.contains("Septe") {
            text = text.replace("Sept", "Sep").into();
        }
        let ordered = ordered_pattern(&text, order);
        let patterns = match (
            &ordered,
            text.bytes().take_while(u8::is_ascii_digit).count(),
        ) {
            (Some(pattern), _) => &[&pattern[..]][..],
            (None, 0) => NAME_FIRST,
            (None, 1 | 2) => DAY_AND_NAME,
            (None, 4) => YEAR_FIRST,
            (None, 8) => &["%Y%m%d"],
            (None, _) => &[],
        };
        patterns.iter().find_map(|pattern| {
            let (mut parts, length) = BrokenDownTime::parse_prefix(pattern, &*text).ok()?;
            let has_day = parts.day().is_some();
            parts.set_day(parts.day().or(Some(1))).ok()?;
            let date = parts.to_date().ok().filter(|date| date.year() >= 1000)?;
            let time = match text.get(length..)? {
                "" => (Time::midnight(), None),
                rest => time_of(rest.strip_prefix(['T', ' ', ',', ':', '_'])?.trim_start())?,
            };
            Some(moment(
                date,
                time,
                true,
                has_day && pattern.contains("%Y"),
                ordered.is_some(),
            ))
        })
    }

    /// The seconds since 1970 on a clock with this offset, if both offsets are known.
    pub fn seconds(&self, offset: Option<i32>) -> f64 {
        let shift = offset
            .zip(self.offset)
            .map_or(0, |(wanted, own)| wanted - own);
        self.clock.duration_since(EPOCH.into()).as_secs_f64() + f64::from(shift)
    }
}

/// Undoes [`Moment::seconds`], to the microsecond.
pub fn clock_at(seconds: f64) -> DateTime {
    let duration = jiff::SignedDuration::from_micros((seconds * 1e6).round() as i64);
    DateTime::from(EPOCH).saturating_add(duration)
}

/// The pattern of three numbers whose first is not a full year.
fn ordered_pattern(text: &str, order: DateOrder) -> Option<String> {
    let separator = text.chars().take(3).find(|it| "/.-".contains(*it))?;
    let digits = |part: &str| {
        part.trim_start()
            .bytes()
            .take_while(u8::is_ascii_digit)
            .count()
    };
    let mut lengths = text.splitn(3, separator).map(digits);
    let year = match [lengths.next()?, lengths.next()?, lengths.next()?] {
        [2, 2, 2] => "%y",
        _ if order == DateOrder::YearFirst => return None,
        [1 | 2, 1 | 2, 4] => "%Y",
        // With dots or dashes, that would rather be a version or a score.
        [1 | 2, 1 | 2, 2] if separator == '/' => "%y",
        _ => return None,
    };
    let parts = match order {
        DateOrder::DayFirst => ["%d", "%m", year],
        DateOrder::MonthFirst => ["%m", "%d", year],
        DateOrder::YearFirst => ["%y", "%m", "%d"],
    };
    // In a pattern, a space stands for any number of them.
    Some(parts.join(match separator {
        '/' => "/",
        '-' => "-",
        _ => ". ",
    }))
}

fn without_weekday(text: &str) -> &str {
    if !text.starts_with(char::is_alphabetic) {
        return text;
    }
    let mut found = WEEKDAYS
        .iter()
        .flat_map(|pattern| BrokenDownTime::parse_prefix(pattern, text));
    found.next().map_or(text, |(_, length)| &text[length..])
}

/// The first day of `2024Q3` or `2024 Q3`.
fn quarter(text: &str) -> Option<Date> {
    let (year, quarter) = text.split_once('Q')?;
    let year = year
        .trim_end_matches([' ', '-'])
        .parse()
        .ok()
        .filter(|year| *year >= 1000)?;
    let quarter = quarter
        .parse::<i8>()
        .ok()
        .filter(|it| (1..=4).contains(it))?;
    Date::new(year, 3 * quarter - 2, 1).ok()
}

/// A time of day, and its offset from UTC. The name of a zone that is not in [`ZONES`] gives none.
fn time_of(text: &str) -> Option<(Time, Option<i32>)> {
    let has_meridiem = text.contains(['M', 'm']);
    let mut patterns = TIMES
        .iter()
        .filter(|pattern| has_meridiem || !pattern.ends_with("%p"));
    let (parts, length) = patterns.find_map(|it| BrokenDownTime::parse_prefix(it, text).ok())?;
    let offset = match text[length..].trim_start() {
        "" => None,
        name if name.bytes().all(|it| it.is_ascii_uppercase()) => {
            let hours = ZONES.iter().find(|zone| zone.0 == name).map(|zone| zone.1);
            (hours.is_some() || name.len() > 2).then_some(hours.map(|hours| 3600 * hours))?
        }
        zone => {
            let zone = zone.trim_matches(|it: char| it.is_ascii_uppercase() || it == ' ');
            let mut found = ["%:::z", "%z"]
                .iter()
                .flat_map(|it| BrokenDownTime::parse(it, zone));
            Some(found.next()?.offset()?.seconds())
        }
    };
    Some((parts.to_time().ok()?, offset))
}
