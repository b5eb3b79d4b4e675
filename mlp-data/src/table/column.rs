//! One column: its storage while the file streams past, and what it turns out to hold.
//!
//! A column starts as a code for each row and a list of its different texts, which loses nothing.
//! Once it has more different numbers than there may be categories, it keeps their values alone.

use super::cell::{self, Evidence, Notation};
use crate::{Error, Float, Result};
use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

/// The most categories that a column may have.
pub const MAX_CATEGORIES: usize = 1000;

/// The most different texts that are kept.
const MAX_TEXTS: usize = 20_000;
const MISSING: u32 = u32::MAX;
/// A text that came after `MAX_TEXTS` others.
const UNLISTED: u32 = u32::MAX - 1;
/// Up to this many different words among many different numbers are mistakes. More are codes, like
/// a ticket's.
const STRAY_WORDS: usize = 5;

#[derive(Clone, Debug)]
pub struct Column<F> {
    pub name: String,
    /// From the different texts.
    pub evidence: Evidence,
    /// Set when the column turns to numbers, or when the file ends.
    pub notation: Notation,
    /// The separator of thousands, if some number has one.
    pub thousands: Option<char>,
    cells: Cells<F>,
}

#[derive(Clone, Debug)]
enum Cells<F> {
    Coded {
        codes: Vec<u32>,
        texts: Vec<Text>,
        index: HashMap<Box<str>, u32>,
    },
    Numbers {
        values: Vec<F>,
        faults: Faults,
    },
}

#[derive(Clone, Debug)]
struct Text {
    text: Box<str>,
    first_line: u64,
    is_number: bool,
}

/// The cells of a column of numbers that could not be read.
#[derive(Clone, Debug, Default)]
struct Faults {
    first: Option<(u64, Box<str>, &'static str)>,
    count: usize,
    some_texts: BTreeSet<Box<str>>,
}

impl Faults {
    fn or_nan<F: Float>(
        &mut self,
        value: Result<F, &'static str>,
        line: u64,
        text: &str,
        count: usize,
    ) -> F {
        value.unwrap_or_else(|cause| {
            self.first.get_or_insert_with(|| (line, text.into(), cause));
            self.count += count;
            if self.some_texts.len() <= STRAY_WORDS && !cell::is_number(text) {
                self.some_texts.insert(text.into());
            }
            F::nan()
        })
    }
}

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    /// Perhaps with stray words, which are an error.
    Numbers,
    Categories,
    /// Identifiers, dates or free text.
    Unique,
}

impl<F: Float> Column<F> {
    pub fn new(name: String) -> Self {
        let cells = Cells::Coded {
            codes: vec![],
            texts: vec![],
            index: HashMap::new(),
        };
        Self {
            name,
            evidence: Evidence::default(),
            notation: Notation::Unknown,
            thousands: None,
            cells,
        }
    }

    /// Adds a cell. Returns whether it is now time for [`settle`](Self::settle).
    pub fn push(&mut self, text: &str, line: u64) -> bool {
        match &mut self.cells {
            Cells::Numbers { values, .. } if cell::is_missing(text) => values.push(F::nan()),
            Cells::Numbers { values, faults } => {
                values.push(faults.or_nan(self.notation.read(text), line, text, 1));
                self.thousands = self.thousands.or_else(|| self.notation.thousands(text));
            }
            Cells::Coded {
                codes,
                texts,
                index,
            } => match index.get(text) {
                Some(&code) => codes.push(code),
                None if cell::is_missing(text) => codes.push(MISSING),
                None if texts.len() == MAX_TEXTS => codes.push(UNLISTED),
                None => {
                    codes.push(texts.len() as u32);
                    index.insert(text.into(), texts.len() as u32);
                    texts.push(Text {
                        text: text.into(),
                        first_line: line,
                        is_number: self.evidence.add(text),
                    });
                    return self.evidence.numbers > MAX_CATEGORIES.max(self.evidence.words);
                }
            },
        }
        false
    }

    /// Fixes the notation, unless that was done, and turns a column of many numbers into their
    /// values.
    pub fn settle(&mut self, notation: Notation) {
        if let Cells::Coded { codes, texts, .. } = &self.cells {
            self.notation = notation;
            self.thousands = texts
                .iter()
                .filter(|it| it.is_number)
                .find_map(|it| notation.thousands(&it.text));
            if self.evidence.numbers > MAX_CATEGORIES.max(self.evidence.words) {
                let (values, faults) = decode(codes, texts, notation);
                self.cells = Cells::Numbers { values, faults };
            }
        }
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let cells = match &self.cells {
            Cells::Coded { codes, texts, .. } => Cells::Coded {
                codes: rows.iter().map(|&row| codes[row]).collect(),
                texts: texts.clone(),
                index: HashMap::new(),
            },
            Cells::Numbers { values, faults } => Cells::Numbers {
                values: rows.iter().map(|&row| values[row]).collect(),
                faults: faults.clone(),
            },
        };
        Self {
            name: self.name.clone(),
            cells,
            ..*self
        }
    }

    pub fn nature(&self) -> Nature {
        let (codes, texts) = match &self.cells {
            Cells::Numbers { values, faults }
                if 5 * faults.count > values.len() && faults.some_texts.len() > STRAY_WORDS =>
            {
                return Nature::Unique;
            }
            Cells::Numbers { .. } => return Nature::Numbers,
            Cells::Coded { codes, texts, .. } => (codes, texts),
        };
        // Of numbers and of words: the cells, and the different texts.
        let [mut numbers, mut words] = [(0, 0); 2];
        let mut length = 0;
        for (_, text, count) in
            counted(codes, texts).filter(|(_, text, _)| !cell::is_no_number(&text.text))
        {
            let kind = if text.is_number {
                &mut numbers
            } else {
                &mut words
            };
            *kind = (kind.0 + count, kind.1 + 1);
            length += text.text.len();
        }
        let unlisted = codes.iter().filter(|&&code| code == UNLISTED).count();
        let cells = numbers.0 + words.0 + unlisted;
        let different = numbers.1 + words.1 + unlisted;
        let few_words = match numbers.1 {
            ..=5 => words.0 <= 1 || 20 * words.0 <= cells,
            6..=20 => words.1 == 1 || 20 * words.0 <= cells,
            _ => words.1 <= STRAY_WORDS || 5 * words.0 <= cells,
        };
        let are_dates = different > 20 && texts.iter().take(20).all(|it| cell::is_date(&it.text));
        let is_prose = different > MAX_CATEGORIES && length > 30 * (numbers.1 + words.1);
        if numbers.0 > 0 && (words.0 == 0 || numbers.0 > 1 && few_words && unlisted == 0) {
            Nature::Numbers
        } else if different == cells && cells >= 5
            || different > 20 && 2 * different > cells
            || is_prose
            || are_dates
        {
            Nature::Unique
        } else {
            Nature::Categories
        }
    }

    /// NaN where a cell is missing. `thousands` is the separator that an encoder has seen in this
    /// column.
    pub fn numbers(&self, thousands: Option<char>) -> Result<Cow<'_, [F]>> {
        let notation = self.notation.beside(thousands);
        let (values, first_fault) = match &self.cells {
            Cells::Numbers { .. } if notation == Notation::Unknown && self.notation != notation => {
                return Err(Error::Column {
                    column: self.name.clone(),
                    cause: "may have decimals or thousands; give the decimal mark".into(),
                });
            }
            Cells::Numbers { values, faults } => (values.into(), faults.first.clone()),
            Cells::Coded { codes, texts, .. } => {
                let (values, faults) = decode(codes, texts, notation);
                (Cow::Owned(values), faults.first)
            }
        };
        let Some((line, text, cause)) = first_fault else {
            return Ok(values);
        };
        Err(Error::Cell {
            line,
            column: self.name.clone(),
            text: text.chars().take(60).collect(),
            cause,
        })
    }

    /// How many different numbers it has in `f64`, if it still has their texts.
    pub fn different_numbers(&self) -> Option<usize> {
        let Cells::Coded { codes, texts, .. } = &self.cells else {
            return None;
        };
        let values =
            counted(codes, texts).flat_map(|(_, text, _)| self.notation.read::<f64>(&text.text));
        Some(
            BTreeSet::from_iter(
                values
                    .filter(|value| !value.is_nan())
                    .map(|value| (value + 0.0).to_bits()),
            )
            .len(),
        )
    }

    /// The category of each text, in its commonest spelling, and each row's index into them, which
    /// is out of range where the cell is missing.
    pub fn categories(&self) -> Result<(Vec<Cow<'_, str>>, &[u32])> {
        let (codes, texts) = match &self.cells {
            Cells::Coded { codes, texts, .. } if !codes.contains(&UNLISTED) => (codes, texts),
            _ => return Err(self.too_many_categories()),
        };
        let mut spellings: Vec<_> = counted(codes, texts)
            .map(|(_, text, count)| (count, &*text.text))
            .collect();
        spellings.sort();
        let commonest: HashMap<String, &str> = spellings
            .into_iter()
            .map(|(_, text)| (cell::key(text), text))
            .collect();
        let spelling =
            |text| cell::category(commonest.get(&cell::key(text)).copied().unwrap_or(text));
        Ok((
            texts.iter().map(|text| spelling(&text.text)).collect(),
            codes,
        ))
    }

    pub fn too_many_categories(&self) -> Error {
        let cause = format!(
            "has more than {MAX_CATEGORIES} categories, which is the limit; drop it, or merge its rare ones"
        );
        Error::Column {
            column: self.name.clone(),
            cause,
        }
    }
}

fn decode<F: Float>(codes: &[u32], texts: &[Text], notation: Notation) -> (Vec<F>, Faults) {
    let mut faults = Faults::default();
    let mut by_code = vec![F::nan(); texts.len()];
    for (
        code,
        Text {
            text, first_line, ..
        },
        count,
    ) in counted(codes, texts)
    {
        by_code[code] = faults.or_nan(notation.read(text), *first_line, text, count);
    }
    (
        codes
            .iter()
            .map(|&code| by_code.get(code as usize).copied().unwrap_or(F::nan()))
            .collect(),
        faults,
    )
}

/// The code, the text and the count of each text that some row has.
fn counted<'a, T>(
    codes: &[u32],
    texts: &'a [T],
) -> impl Iterator<Item = (usize, &'a T, usize)> + use<'a, T> {
    let mut counts = vec![0; texts.len()];
    codes.iter().for_each(|&code| {
        counts
            .get_mut(code as usize)
            .into_iter()
            .for_each(|count| *count += 1)
    });
    texts
        .iter()
        .zip(counts)
        .enumerate()
        .map(|(code, (text, count))| (code, text, count))
        .filter(|it| it.2 > 0)
}

/// The categories that some row has, sorted.
pub fn in_use(categories: &[Cow<'_, str>], codes: &[u32]) -> Vec<String> {
    let used = counted(codes, categories).map(|(_, category, _)| category.to_string());
    BTreeSet::from_iter(used).into_iter().collect()
}
