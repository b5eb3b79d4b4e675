//! Whole numbers that only name or count the rows. A model could learn the file's order from them.

/// Among fewer rows, any small numbers may be all different.
const MIN_ROWS: usize = 5;
const MIN_SHUFFLED_ROWS: usize = 20;

/// `name` is `None` for an empty cell in a header, where pandas and R save their index.
pub fn is_identifier(name: Option<&str>, is_first: bool, values: &[f64]) -> bool {
    if values.len() < MIN_ROWS || !values.iter().all(|value| value.fract() == 0.0) {
        return false;
    }
    let says_so = name.is_none_or(is_name_of_identifier);
    let rows = values.len() as f64;
    let lowest = values.iter().copied().fold(f64::MAX, f64::min);
    let highest = values.iter().copied().fold(f64::MIN, f64::max);
    // Some rows may have been filtered out since they were numbered.
    let spans_the_rows =
        (0.0..=1.0 + rows / 20.0).contains(&lowest) && (rows - 1.0..2.0 * rows).contains(&highest);
    if !says_so && !spans_the_rows {
        return false;
    }

    let mut different = values.to_vec();
    different.sort_unstable_by(f64::total_cmp);
    different.dedup();
    let is_enough = values.len() >= MIN_SHUFFLED_ROWS || is_first && values.is_sorted();
    let counts = spans_the_rows && different.len() == values.len() && is_enough;
    // Tables that were stacked each bring their own index.
    let is_index =
        name.is_none_or(is_name_of_index) && lowest <= 1.0 && different.len() >= MIN_SHUFFLED_ROWS;
    counts || is_index || says_so && 2 * different.len() > values.len()
}

/// As pandas, R and readr call an index that was saved, and read again.
fn is_name_of_index(name: &str) -> bool {
    name.starts_with("Unnamed: ") || ["level_0", "rownames", "row.names", "...1"].contains(&name)
}

fn is_name_of_identifier(name: &str) -> bool {
    let lower = name.to_lowercase();
    is_name_of_index(name)
        || ["id", "index", "idx", "row", "no", "#", "key"].contains(&&*lower)
        || ["_id", " id", "-id", ".id"]
            .iter()
            .any(|end| lower.ends_with(end))
        || name.ends_with("Id")
        || name.ends_with("ID") && name != name.to_uppercase()
}
