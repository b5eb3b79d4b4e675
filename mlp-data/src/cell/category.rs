//! When two texts are one category.

use super::number::Amount;
use std::borrow::Cow;
use unicode_normalization::UnicodeNormalization;

/// A category without what a spreadsheet or a data frame adds: `3.0` is `3`.
pub fn name(text: &str) -> Cow<'_, str> {
    let adds_nothing = |rest: &str| rest.len() < 3 && rest.bytes().all(|digit| digit == b'0');
    match text.split_once(['.', ',']) {
        Some((whole, rest)) if whole.parse::<i64>().is_ok() && adds_nothing(rest) => whole.into(),
        _ if text.contains("\r\n") => text.replace("\r\n", "\n").into(),
        _ => text.into(),
    }
}

/// What all spellings of one category have in common. Short codes keep their case, as `Aa` and `aa`
/// may differ.
pub fn key(text: &str) -> String {
    let normal = |text: &str| {
        if text.is_ascii() {
            text.into()
        } else {
            String::from_iter(text.nfkc())
        }
    };
    let name = name(text);
    let text = normal(&name);
    let lower = normal(&name.to_lowercase());
    let mut pairs = text.chars().zip(text.chars().skip(1));
    let is_mixed = pairs.any(|(before, after)| before.is_lowercase() && after.is_uppercase());
    if lower == "no" || text.chars().count() > 2 && !is_mixed {
        lower
    } else {
        text
    }
}

/// 1 for `True` and 0 for `False`.
pub fn truth(text: &str) -> Option<f64> {
    let position = ["false", "true"]
        .iter()
        .position(|word| text.eq_ignore_ascii_case(word));
    position.map(|value| value as f64)
}

/// The value that a spreadsheet would make of a text, in one spelling: `True` is `1`, and `02020`
/// is `2020`.
pub fn value(text: &str) -> Option<String> {
    // These may have more digits than a float.
    if text.starts_with(['0', '+']) || text.len() > 15 {
        let digits = text.trim_start_matches('+').trim_start_matches('0');
        if !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit()) {
            return Some(digits.into());
        }
    }
    let number = || {
        let amount = Amount::of(text).filter(|amount| amount.unit.is_none())?;
        amount.value('.').or(amount.value(','))
    };
    truth(text)
        .or_else(number)
        .map(|value| (value + 0.0).to_string())
}
