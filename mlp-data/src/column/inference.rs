//! What a column holds, told from its cells. `docs/tables.md` states the rules.

use super::cells::Cells;
use super::style::Style;
use crate::cell::date::{DateOrder, Moment};
use crate::cell::notation::Notation;
use crate::cell::number::{Amount, is_currency};
use std::collections::{BTreeMap, BTreeSet};

/// With more different values than this, a column is no short list of choices.
pub const FEW: usize = 20;
/// Up to this many different words among many different numbers are mistakes.
const STRAY_WORDS: usize = 5;
/// A column with no date among its first texts is not searched further.
const TEXTS_TO_TRY: usize = 100;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Numbers. A stray word among them is an error once they are used.
    Number,
    /// Dates, times of day, or both.
    Date,
    /// Values that recur.
    Category,
    /// Identifiers or free text: over half of the rows have a value of their own.
    Text,
}

/// Some of a column's values.
#[derive(Clone, Copy, Default)]
struct Tally {
    cells: usize,
    different: usize,
}

impl Tally {
    fn add(&mut self, cells: usize) {
        self.cells += cells;
        self.different += 1;
    }
}

/// Tells the kind, and fills in what the user has not given of the `style`.
pub fn infer(cells: &Cells, style: &mut Style) -> Kind {
    let mut texts = cells.counted_texts();
    texts.retain(|(text, _)| !style.lacks_value(text));
    let amounts = Vec::from_iter(texts.iter().map(|&(text, count)| (Amount::of(text), count)));
    let plain = plain_tally(cells);
    let present = plain.cells + texts.iter().map(|(_, count)| count).sum::<usize>();
    let units = count_units(&amounts);
    style.unit = shared_unit(&units, present).map(String::from);

    let mut numbers = plain;
    let mut words = Tally::default();
    let mut evidence = cells.evidence();
    let mut codes = 0;
    for ((text, _), (amount, count)) in texts.iter().zip(&amounts) {
        let fits = |unit: &str| is_currency(unit) || Some(unit) == style.unit.as_deref();
        if let Some(amount) = amount.filter(|amount| amount.unit.is_none_or(fits)) {
            numbers.add(*count);
            evidence.add(&amount, *count);
        } else {
            words.add(*count);
            codes += usize::from(is_code(text));
        }
    }
    if style.notation == Notation::Open {
        style.notation = Notation::of(evidence);
    }

    if are_dates(&texts, present, style) {
        return Kind::Date;
    }
    let has_unit = style.unit.as_deref().is_some_and(|unit| !is_currency(unit));
    let are_mostly_numbers = 2 * numbers.cells > present;
    let are_strays = match numbers.different {
        _ if has_unit && numbers.different + words.different <= FEW => false,
        ..=5 => numbers.cells > 1 && (words.cells == 1 || 20 * words.cells <= present),
        6..=FEW => words.different == 1 || 20 * words.cells <= present,
        _ => words.different <= STRAY_WORDS || are_mostly_numbers,
    };
    // Tickets and invoices, of which only some have letters.
    let are_codes = words.different > STRAY_WORDS && 10 * codes >= 9 * words.different;
    if numbers.cells > 0 && (words.cells == 0 || are_strays && !are_codes) {
        return Kind::Number;
    }
    let have_few_units =
        units.len() <= STRAY_WORDS && 2 * (plain.cells + units.values().sum::<usize>()) > present;
    match recurs(cells, style) {
        true => Kind::Category,
        false if are_mostly_numbers => Kind::Category,
        false if have_few_units && present > FEW => Kind::Number,
        false => Kind::Text,
    }
}

/// Different values are counted only as far as it matters.
fn plain_tally(cells: &Cells) -> Tally {
    let mut different = BTreeSet::new();
    for (value, _) in cells.plain_numbers() {
        if different.insert(value.to_bits()) && different.len() > FEW {
            break;
        }
    }
    Tally {
        cells: cells.plain_numbers().count(),
        different: different.len(),
    }
}

fn count_units<'a>(amounts: &[(Option<Amount<'a>>, usize)]) -> BTreeMap<&'a str, usize> {
    let mut units = BTreeMap::new();
    for (amount, count) in amounts {
        if let Some(unit) = amount.and_then(|amount| amount.unit) {
            *units.entry(unit).or_default() += count;
        }
    }
    units
}

/// The commonest currency, or a unit that most cells have.
fn shared_unit<'a>(units: &BTreeMap<&'a str, usize>, present: usize) -> Option<&'a str> {
    let (unit, count) = units.iter().max_by_key(|(_, count)| **count)?;
    (is_currency(unit) || 2 * count > present).then_some(unit)
}

/// Like `PC 17599`.
fn is_code(text: &str) -> bool {
    let has_digit = text.contains(|it: char| it.is_ascii_digit());
    has_digit && text.starts_with(char::is_uppercase)
}

/// Whether its values recur, as categories do.
fn recurs(cells: &Cells, style: &Style) -> bool {
    let distinct = cells.distinct();
    let mut all = Tally::default();
    for (text, &count) in distinct.texts.iter().zip(&distinct.counts) {
        if !style.lacks_value(text) {
            all.add(count);
        }
    }
    let are_all_different = all.different == all.cells && all.cells >= 5;
    !(are_all_different || all.different > FEW && 2 * all.different > all.cells)
}

/// Whether most cells are dates. Notes their order and their offset in the `style`.
fn are_dates(texts: &[(&str, usize)], present: usize, style: &mut Style) -> bool {
    let given = style.date_order.filter(|_| style.is_order_given);
    let readings = |text| match Moment::readings(text, given) {
        // A date against the given order is an error, and no category.
        none if none.is_empty() && given.is_some() => Moment::readings(text, None),
        readings => readings,
    };
    if texts
        .iter()
        .take(TEXTS_TO_TRY)
        .all(|(text, _)| readings(text).is_empty())
    {
        return false;
    }
    let mut dates = 0;
    let mut complete = 0;
    let mut times = 0;
    let mut others_with_digits = 0;
    let mut orders = [
        DateOrder::DayFirst,
        DateOrder::MonthFirst,
        DateOrder::YearFirst,
    ]
    .map(Votes::new);
    for &(text, count) in texts {
        let readings = readings(text);
        let Some((_, moment)) = readings.first() else {
            others_with_digits +=
                count * usize::from(text.contains(|it: char| it.is_ascii_digit()));
            continue;
        };
        dates += count;
        complete += count * usize::from(moment.is_complete);
        times += count * usize::from(!moment.has_date);
        style.offset = style.offset.or(moment.offset);
        for (order, moment) in readings.iter().filter(|(_, moment)| moment.needs_order) {
            orders[*order as usize].add(moment, count);
        }
    }
    let has_dashes = texts.iter().any(|(text, _)| text.get(2..3) == Some("-"));
    style.date_order = style.date_order.or(Votes::winner(orders, has_dashes));
    style.times_only = 2 * times > dates;

    // `2011-12` and `23:59` are no dates beside `2012-13` and `24:10`.
    let may_be_others = 2 * complete < dates && 20 * others_with_digits > present;
    let others_are_words = texts.len() > FEW && complete == dates && dates > FEW;
    !may_be_others && (2 * dates > present || others_are_words)
}

/// The cells that one order of dates can read, and the times that they then span.
#[derive(Clone, Copy)]
struct Votes {
    order: DateOrder,
    cells: usize,
    earliest: f64,
    latest: f64,
}

impl Votes {
    fn new(order: DateOrder) -> Self {
        Self {
            order,
            cells: 0,
            earliest: f64::MAX,
            latest: f64::MIN,
        }
    }

    fn add(&mut self, moment: &Moment, cells: usize) {
        self.cells += cells;
        self.earliest = self.earliest.min(moment.seconds(None));
        self.latest = self.latest.max(moment.seconds(None));
    }

    /// The order that reads more cells than any other. Nearly any `31/01/24` could also start with
    /// its year, which is rare. So that counts only with dashes, or where the dates then lie closer
    /// together.
    fn winner([day, month, mut year]: [Self; 3], has_dashes: bool) -> Option<DateOrder> {
        let span = |votes: Self| votes.latest - votes.earliest;
        let usual = if day.cells >= month.cells { day } else { month };
        if !has_dashes && year.cells == usual.cells && span(year) >= span(usual) {
            year.cells = 0;
        }
        let mut all = [day, month, year];
        all.sort_by_key(|votes| votes.cells);
        (all[2].cells > all[1].cells).then_some(all[2].order)
    }
}
