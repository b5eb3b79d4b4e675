//! What the text of one cell means.

use crate::Float;
use std::borrow::Cow;
use unicode_normalization::UnicodeNormalization;

/// Without the spaces around it, and without quotes that a space before them hid from the CSV
/// parser.
pub fn tidy(text: &str) -> &str {
    let trimmed = text.trim();
    let hidden = trimmed
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .filter(|_| !text.starts_with('"'));
    hidden.map_or(trimmed, str::trim)
}

/// Whether a cell is missing, in any column.
pub fn is_missing(text: &str) -> bool {
    text.len() <= 4
        && ["", "?", "NA", "N/A", "NaN", "null", "#N/A", "<NA>", "\\N"]
            .iter()
            .any(|it| text.eq_ignore_ascii_case(it))
}

/// Whether it is missing among numbers, though among words it is a category.
pub fn is_no_number(text: &str) -> bool {
    matches!(text, "-" | "–" | "—" | "." | "None" | "none")
}

/// Whether it starts like `2024-01-31` or `31.1.2024`.
pub fn is_date(text: &str) -> bool {
    let parts: Vec<&str> = text
        .split([' ', 'T'])
        .next()
        .unwrap_or_default()
        .split(['-', '/', '.'])
        .collect();
    parts.len() == 3
        && parts
            .iter()
            .all(|part| part.len() <= 4 && part.parse::<u16>().is_ok())
}

/// What all spellings of one category have in common. Short codes keep their case, as `Aa` and `aa`
/// may differ.
pub fn key(text: &str) -> String {
    let (text, lower): (String, String) = (
        category(text).nfkc().collect(),
        category(text).to_lowercase().nfkc().collect(),
    );
    let is_mixed = text
        .chars()
        .zip(text.chars().skip(1))
        .any(|(before, after)| before.is_lowercase() && after.is_uppercase());
    if lower == "no" || text.chars().count() > 2 && !is_mixed {
        lower
    } else {
        text
    }
}

/// A category without what a spreadsheet or a data frame adds: `3.0` is `3`.
pub fn category(text: &str) -> Cow<'_, str> {
    match text.split_once(['.', ',']) {
        Some((whole, rest))
            if whole.parse::<i64>().is_ok()
                && rest.len() < 3
                && rest.bytes().all(|it| it == b'0') =>
        {
            whole.into()
        }
        _ if text.contains("\r\n") => text.replace("\r\n", "\n").into(),
        _ => text.into(),
    }
}

/// The one item whose name is `wanted`, or failing that, differs from it only in case, spaces and
/// underscores.
pub fn find_by_name<'a, T>(
    items: &'a [T],
    wanted: &str,
    name: impl Fn(&T) -> &str,
) -> Option<&'a T> {
    items
        .iter()
        .find(|item| name(item) == wanted.trim())
        .or_else(|| {
            let letters = |text: &str| text.to_lowercase().replace([' ', '_', '\u{A0}'], "");
            let wanted = letters(wanted);
            let mut found = None;
            for item in items.iter().filter(|item| letters(name(item)) == wanted) {
                found.replace(item).is_none().then_some(())?;
            }
            found
        })
}

/// The value with `decimal` as its mark. The other mark, a space or an apostrophe may part
/// thousands, and there may be a currency sign or a percent sign.
fn parse(text: &str, decimal: char) -> Option<f64> {
    let other = if decimal == '.' { ',' } else { '.' };
    if let Some(value) = text.parse().ok().filter(|_| !text.contains(other)) {
        return Some(value);
    }
    let bare = |text| str::trim_matches(text, |it: char| "$€£¥".contains(it) || it.is_whitespace());
    let (text, exponent) = text
        .strip_suffix('%')
        .map_or((text, ""), |text| (text, "e-2"));
    let (sign, text) = bare(text)
        .strip_prefix(['-', '−'])
        .map_or(("", bare(text)), |text| ("-", bare(text)));
    let (whole, fraction) = text
        .split_once(decimal)
        .map_or((text, None), |(whole, fraction)| (whole, Some(fraction)));
    let groups: Vec<&str> = whole
        .split([other, ' ', '\u{A0}', '\u{202F}', '\'', '’'])
        .collect();
    if let [first, rest @ ..] = &groups[..]
        && !rest.is_empty()
        && !((1..=3).contains(&first.len())
            && !first.starts_with('0')
            && rest.iter().all(|group| group.len() == 3)
            && groups
                .iter()
                .all(|group| group.bytes().all(|it| it.is_ascii_digit())))
    {
        return None;
    }
    let point = if fraction.is_some() { "." } else { "" };
    [
        sign,
        &groups.concat(),
        point,
        fraction.unwrap_or_default(),
        exponent,
    ]
    .concat()
    .parse()
    .ok()
}

/// What some texts say about their decimal mark.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    pub numbers: usize,
    pub words: usize,
    /// The numbers that can be read only with a decimal point, and only with a decimal comma.
    points: usize,
    commas: usize,
}

impl Evidence {
    /// Takes note of a text, and returns whether it is a number.
    pub fn add(&mut self, text: &str) -> bool {
        let point = parse(text, '.').is_some();
        let comma = parse(text, ',').is_some();
        self.numbers += usize::from(point || comma);
        self.words += usize::from(!(point || comma || is_no_number(text)));
        self.points += usize::from(point && !comma);
        self.commas += usize::from(comma && !point);
        point || comma
    }

    /// That of a file, from its columns. Those of words do not count.
    pub fn of_all(columns: impl Iterator<Item = Self>) -> Self {
        columns.filter(|column| column.numbers > column.words).fold(
            Self::default(),
            |all, column| Self {
                points: all.points + column.points,
                commas: all.commas + column.commas,
                ..all
            },
        )
    }
}

pub fn is_number(text: &str) -> bool {
    Evidence::default().add(text)
}

/// How a column writes its numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notation {
    /// With this decimal mark.
    Known(char),
    /// No cell has told. One such as `1.234` is read only if its mark is this likely decimal one.
    Likely(char),
    Unknown,
}

impl Notation {
    pub fn of(column: Evidence, file: Evidence, delimiter: u8) -> Self {
        match (
            column.points + column.commas > 0,
            file.points > 0,
            file.commas > 0,
        ) {
            (true, ..) => Self::Known(if column.commas > column.points {
                ','
            } else {
                '.'
            }),
            (_, true, false) => Self::Known('.'),
            (_, false, true) => Self::Likely(','),
            (_, false, false) => Self::Likely(if delimiter == b';' { ',' } else { '.' }),
            (_, true, true) => Self::Unknown,
        }
    }

    /// The same, given the thousands separator of the file that an encoder was fitted on. A guess
    /// against it is none.
    pub fn beside(self, thousands: Option<char>) -> Self {
        match (self, thousands) {
            (Self::Likely(mark), Some(separator)) if mark == separator => Self::Unknown,
            (Self::Likely(mark), Some(_)) => Self::Known(mark),
            _ => self,
        }
    }

    /// The point or comma that parts thousands in this number, if it has one.
    pub fn thousands(self, text: &str) -> Option<char> {
        let Self::Known(mark) = self else { return None };
        Some(if mark == '.' { ',' } else { '.' }).filter(|&other| text.contains(other))
    }

    /// The number, NaN if there is none, or what is wrong with the text.
    pub fn read<F: Float>(self, text: &str) -> Result<F, &'static str> {
        let value = match self {
            Self::Known(mark) => parse(text, mark),
            _ => match (self, parse(text, '.'), parse(text, ',')) {
                (_, Some(point), Some(comma)) if point == comma => Some(point),
                (Self::Likely(mark), Some(_), Some(_)) if text.contains(mark) => parse(text, mark),
                (_, Some(_), Some(_)) => {
                    return Err(
                        "may be a decimal or may be thousands; write it without a thousands separator, or give the decimal mark",
                    );
                }
                (_, point, comma) => point.or(comma),
            },
        };
        match value.map(F::of) {
            Some(value) if value.is_finite() => Ok(value),
            Some(_) if size_of::<F>() == 4 => Err("is not a finite number in f32"),
            Some(_) => Err("is not a finite number"),
            None if is_no_number(text) => Ok(F::nan()),
            None if is_number(text) => {
                Err("has another decimal mark than the column's other numbers")
            }
            None => Err(
                "is a word in a column of numbers; correct it or empty it, or drop the column, or make it categorical",
            ),
        }
    }
}
