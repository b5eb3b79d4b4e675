//! A number as people write it: with thousands, a sign or brackets, and a currency or a unit.

/// What may stand before a number. Any other text there makes it a code, as in `A12`.
const CURRENCIES: [&str; 40] = [
    "$", "€", "£", "¥", "₹", "₩", "₽", "₺", "₪", "₫", "₱", "฿", "₦", "₴", "R$", "US$", "A$", "C$",
    "kr", "Rs", "Rs.", "Rp", "USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD", "CNY", "INR", "BRL",
    "MXN", "ZAR", "SEK", "NOK", "DKK", "PLN", "CZK", "HUF",
];
const THOUSANDS: [char; 5] = [' ', '\u{A0}', '\u{202F}', '\'', '’'];
const MAX_UNIT_CHARS: usize = 12;

pub fn is_currency(unit: &str) -> bool {
    CURRENCIES.contains(&unit)
}

/// Whether it is a number without a unit, under either decimal mark. It may have a currency.
pub fn is_number(text: &str) -> bool {
    Amount::of(text).is_some_and(|amount| amount.unit.is_none_or(is_currency))
}

/// A number whose points and commas are still open.
#[derive(Clone, Copy, Debug)]
pub struct Amount<'a> {
    /// With its separators and its exponent.
    digits: &'a str,
    with_point: Option<f64>,
    with_comma: Option<f64>,
    pub unit: Option<&'a str>,
}

impl<'a> Amount<'a> {
    pub fn of(text: &'a str) -> Option<Self> {
        let Some(first_digit) = text.find(|it: char| it.is_ascii_digit()) else {
            return Self::without_digits(text);
        };
        let before = &text[..first_digit];
        let without_mark = before
            .strip_suffix(['.', ','])
            .filter(|_| !is_currency(before));
        let before = without_mark.unwrap_or(before);
        let rest = &text[before.len()..];
        let (digits, after) = rest.split_at(length_of_digits(rest));
        let mut before = before.trim();
        let mut after = after.trim();

        let is_negative = if take(&mut before, &['(']) {
            take(&mut after, &[')']).then_some(true)?
        } else {
            take(&mut before, &['+']);
            take(&mut before, &['-', '−']) || after == "-" && take(&mut after, &['-'])
        };
        let is_percent = after == "%" && take(&mut after, &['%']);
        let unit = match (before, after) {
            ("", "") => None,
            (currency, "") if is_currency(currency) => Some(currency),
            ("", unit) if is_unit(unit) => Some(unit),
            _ => return None,
        };
        let value = |mark| {
            let size = magnitude(digits, mark, is_percent)?;
            Some(if is_negative { -size } else { size })
        };
        let with_point = value('.');
        let with_comma = if digits.contains(['.', ',']) {
            value(',')
        } else {
            with_point
        };
        with_point.or(with_comma).map(|_| Self {
            digits,
            with_point,
            with_comma,
            unit,
        })
    }

    /// Infinity, or an accountant's zero: a currency and a dash.
    fn without_digits(text: &'a str) -> Option<Self> {
        let mut rest = text;
        let has_dash = take(&mut rest, &['-']);
        let (value, unit) = match rest {
            currency if has_dash && is_currency(currency) => (0.0, Some(currency)),
            word => (word.parse().ok().filter(|it: &f64| it.is_infinite())?, None),
        };
        Some(Self {
            digits: "",
            with_point: Some(value),
            with_comma: Some(value),
            unit,
        })
    }

    pub fn has(&self, mark: char) -> bool {
        self.digits.contains(mark)
    }

    /// The value with this decimal mark. The other mark may part thousands.
    pub fn value(&self, mark: char) -> Option<f64> {
        if mark == '.' {
            self.with_point
        } else {
            self.with_comma
        }
    }
}

fn magnitude(digits: &str, mark: char, is_percent: bool) -> Option<f64> {
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
    let separates = |it: char| it == other_mark(mark) || THOUSANDS.contains(&it);
    if !whole.contains(separates) && mark == '.' && !is_percent {
        return digits.parse().ok();
    }
    if whole.contains(separates) && !are_thousands(whole.split(separates)) {
        return None;
    }
    let mut plain = String::with_capacity(digits.len() + 3);
    plain.extend(whole.split(separates));
    if whole.len() < digits.len() {
        plain.extend([".", fraction]);
    }
    if is_percent {
        plain.push_str("e-2");
    }
    plain.parse().ok()
}

pub fn other_mark(mark: char) -> char {
    if mark == '.' { ',' } else { '.' }
}

/// Takes one of these off either end of the text, and says whether there was one.
fn take(text: &mut &str, signs: &[char]) -> bool {
    let rest = text.strip_prefix(signs).or(text.strip_suffix(signs));
    rest.inspect(|rest| *text = rest.trim()).is_some()
}

/// The bytes at the start of the text that are digits, separators and an exponent.
fn length_of_digits(text: &str) -> usize {
    let belongs = |it: char| it.is_ascii_digit() || ".,".contains(it) || THOUSANDS.contains(&it);
    let run = text.split(|it| !belongs(it)).next().unwrap_or_default();
    let length = run.trim_end_matches(THOUSANDS).len();
    let Some(exponent) = text[length..].strip_prefix(['e', 'E']) else {
        return length;
    };
    let unsigned = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    let rest = unsigned.trim_start_matches(|it: char| it.is_ascii_digit());
    if rest.len() < unsigned.len() {
        text.len() - rest.len()
    } else {
        length
    }
}

/// Groups of three, or of two before the last, as in India.
fn are_thousands<'a>(mut groups: impl DoubleEndedIterator<Item = &'a str> + Clone) -> bool {
    let are_digits = groups
        .clone()
        .all(|group| group.bytes().all(|it| it.is_ascii_digit()));
    let first = groups.next().unwrap_or_default();
    let last = groups.next_back().unwrap_or_default();
    let others_have = |digits: usize| groups.clone().all(|group| group.len() == digits);
    are_digits
        && !first.starts_with('0')
        && last.len() == 3
        && match first.len() {
            1 | 2 => others_have(3) || others_have(2),
            length => length == 3 && others_have(3),
        }
}

fn is_unit(text: &str) -> bool {
    let starts_like_one =
        text.starts_with(|it: char| it.is_alphabetic() || "°℃℉‰/\"'$€£".contains(it));
    let is_short = text.chars().count() <= MAX_UNIT_CHARS && text.split(' ').count() <= 2;
    starts_like_one && is_short || is_currency(text)
}
