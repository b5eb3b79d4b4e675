//! A column's cells, in ten bytes each, and without losing their spelling.
//!
//! A plain number, such as `-12.50`, is kept as its value and its count of decimals. Any other text
//! is kept once, and its cells point to it.

use crate::cell::notation::Evidence;
use crate::cell::tidy;
use indexmap::IndexSet;
use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

/// An `f64` holds every number of this many digits.
const EXACT_DIGITS: usize = 15;
const POWERS_OF_TEN: [f64; EXACT_DIGITS + 1] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
];

/// How a cell was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// Its value is NaN.
    Empty,
    /// Its value is an index into the texts.
    Text,
    Whole,
    /// With a point and this many decimals. Its value takes the point for a decimal one.
    Point(u8),
    /// The same with a comma.
    Comma(u8),
    /// With a point and an exponent, or not written at all but computed.
    Float,
}

#[derive(Clone, Debug, Default)]
pub struct Cells {
    pub values: Vec<f64>,
    pub forms: Vec<Form>,
    /// Shared with selections, so some may be in no row.
    pub texts: Arc<IndexSet<Box<str>>>,
}

/// Each different text of a column.
pub struct Distinct<'a> {
    pub texts: Vec<Cow<'a, str>>,
    /// The rows that have each.
    pub counts: Vec<usize>,
    /// Each row's index into them.
    pub rows: Vec<usize>,
}

impl Cells {
    #[inline(always)]
    pub fn push(&mut self, text: &str) {
        let (value, form) = plain(text).unwrap_or_else(|| self.other(tidy(text)));
        self.values.push(value);
        self.forms.push(form);
    }

    fn other(&mut self, text: &str) -> (f64, Form) {
        if text.is_empty() {
            return (f64::NAN, Form::Empty);
        }
        plain(text).unwrap_or_else(|| {
            let known = self.texts.get_index_of(text);
            let index =
                known.unwrap_or_else(|| Arc::make_mut(&mut self.texts).insert_full(text.into()).0);
            (index as f64, Form::Text)
        })
    }

    /// NaN is missing.
    pub fn push_number(&mut self, value: f64) {
        if value.is_finite() {
            self.values.push(value);
            self.forms.push(Form::Float);
        } else {
            self.push(&value.to_string());
        }
    }

    /// Whether some cell has such a form. Without an early exit, the loop is vectorised.
    #[inline]
    pub fn has(&self, is_such: impl Fn(Form) -> bool) -> bool {
        self.forms
            .iter()
            .fold(false, |has, &form| has | is_such(form))
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn text(&self, row: usize) -> Cow<'_, str> {
        let value = self.values[row];
        match self.forms[row] {
            Form::Empty => "".into(),
            Form::Text => self.texts[value as usize].as_ref().into(),
            Form::Whole | Form::Float => value.to_string().into(),
            Form::Point(decimals) => format!("{value:.*}", decimals.into()).into(),
            Form::Comma(decimals) => format!("{value:.*}", decimals.into())
                .replace('.', ",")
                .into(),
        }
    }

    /// The texts that are no plain numbers, each with the count of rows that have it.
    pub fn counted_texts(&self) -> Vec<(&str, usize)> {
        let mut counted = Vec::from_iter(self.texts.iter().map(|text| (&**text, 0)));
        if !counted.is_empty() {
            let cells = self.values.iter().zip(&self.forms);
            for (&index, _) in cells.filter(|(_, form)| **form == Form::Text) {
                counted[index as usize].1 += 1;
            }
        }
        counted.retain(|&(_, count)| count > 0);
        counted
    }

    /// The plain numbers, each with its form.
    pub fn plain_numbers(&self) -> impl Iterator<Item = (f64, Form)> {
        let cells = self.values.iter().copied().zip(self.forms.iter().copied());
        cells.filter(|(_, form)| !matches!(form, Form::Empty | Form::Text))
    }

    /// What the plain numbers prove about the decimal mark.
    pub fn evidence(&self) -> Evidence {
        let mut evidence = Evidence::default();
        for (value, form) in self.plain_numbers() {
            let may_be_thousands = |decimals| decimals == 3 && (1.0..1000.0).contains(&value.abs());
            match form {
                Form::Point(decimals) if !may_be_thousands(decimals) => evidence.points += 1,
                Form::Comma(decimals) if !may_be_thousands(decimals) => evidence.commas += 1,
                Form::Float => evidence.points += 1,
                _ => {}
            }
        }
        evidence
    }

    pub fn distinct(&self) -> Distinct<'_> {
        let mut distinct = Distinct {
            texts: Vec::new(),
            counts: Vec::new(),
            rows: Vec::new(),
        };
        let mut of_texts = vec![None; self.texts.len()];
        let mut of_others = HashMap::new();
        for (row, (&value, &form)) in self.values.iter().zip(&self.forms).enumerate() {
            let known = match form {
                Form::Text => &mut of_texts[value as usize],
                _ => of_others.entry((value.to_bits(), form)).or_default(),
            };
            let index = *known.get_or_insert_with(|| {
                distinct.texts.push(self.text(row));
                distinct.counts.push(0);
                distinct.texts.len() - 1
            });
            distinct.counts[index] += 1;
            distinct.rows.push(index);
        }
        distinct
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            values: rows.iter().map(|&row| self.values[row]).collect(),
            forms: rows.iter().map(|&row| self.forms[row]).collect(),
            texts: self.texts.clone(),
        }
    }
}

/// A number that its value and its form spell again. `007` and `1E5` are none: they may be codes.
#[inline(always)]
fn plain(text: &str) -> Option<(f64, Form)> {
    // Signs come at random, so no branch depends on them.
    let is_negative = *text.as_bytes().first()? == b'-';
    let unsigned = &text.as_bytes()[is_negative.into()..];
    let mut digits = 0_u64;
    let mut take_digits = |bytes: &[u8]| {
        let run = bytes.iter().take_while(|byte| byte.is_ascii_digit());
        run.map(|byte| digits = digits.wrapping_mul(10).wrapping_add((byte - b'0').into()))
            .count()
    };
    let whole = take_digits(unsigned);
    if whole == 0 || whole > EXACT_DIGITS || whole > 1 && unsigned[0] == b'0' {
        return None;
    }
    let (form, decimals) = match &unsigned[whole..] {
        [] => (Form::Whole, 0),
        [mark @ (b'.' | b','), fraction @ ..] => {
            let decimals = take_digits(fraction);
            if decimals == 0 || decimals < fraction.len() {
                let value = text.parse().ok().filter(|value: &f64| value.is_finite());
                return value
                    .filter(|_| decimals > 0)
                    .map(|value| (value, Form::Float));
            }
            let count = decimals.try_into().ok()?;
            (
                if *mark == b'.' {
                    Form::Point(count)
                } else {
                    Form::Comma(count)
                },
                decimals,
            )
        }
        _ => return None,
    };
    let value = match form {
        // Both numbers are exact, so their quotient is rounded once, as a parser would round.
        _ if whole + decimals <= EXACT_DIGITS => {
            let size = digits as i64 as f64 / POWERS_OF_TEN[decimals];
            f64::from_bits(size.to_bits() | u64::from(is_negative) << 63)
        }
        Form::Comma(_) => text.replace(',', ".").parse().ok()?,
        _ => text.parse().ok()?,
    };
    Some((value, form))
}
