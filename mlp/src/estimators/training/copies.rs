//! Rows that are copies of each other. If one were held out and another trained on, a model that
//! learns by heart would seem perfect.
//!
//! Among a few categories, rows are also equal by chance. New rows will be too, so those stay
//! apart.

use super::task::Task;
use crate::float::Float;
use crate::random::derive;
use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

/// With a column of more different numbers, equal rows are no chance.
const MANY_NUMBERS: usize = 50;
/// Nor are they if they are this many times as common as independent columns would make them.
const BEYOND_CHANCE: f64 = 20.0;

/// The `rows` in sets: each alone, or with its copies. `categories` has the columns of codes.
pub fn with_copies<F: Float>(
    task: &Task<'_, F>,
    rows: &[usize],
    categories: &BTreeMap<usize, usize>,
) -> Vec<Vec<usize>> {
    let mut targets = vec![F::zero(); task.outputs];
    let hash_of = |&row: &usize| {
        let class = task.class_of(row);
        if class.is_none() {
            task.targets.copy_row(row, &mut targets);
        }
        let values = task.inputs.row(row).into_iter().chain(&targets);
        let start = class.unwrap_or(0) as u64;
        (
            values.fold(start, |hash, &value| derive(hash ^ bits(value), 1)),
            row,
        )
    };
    let mut hashed = Vec::from_iter(rows.iter().map(hash_of));
    hashed.sort_unstable();
    let equals = hashed.chunk_by(|first, second| first.0 == second.0);
    let (repeated, single): (Vec<Vec<usize>>, _) = equals
        .map(|equals| Vec::from_iter(equals.iter().map(|&(_, row)| row)))
        .partition(|equals| equals.len() > 1);

    let mut sets = single;
    let chances = chances_of(task, rows, &repeated, categories);
    for (equals, chance) in repeated.into_iter().zip(chances) {
        if equals.len() as f64 > BEYOND_CHANCE * chance * rows.len() as f64 {
            sets.push(equals);
        } else {
            sets.extend(equals.into_iter().map(|row| vec![row]));
        }
    }
    sets.sort_unstable();
    sets
}

fn bits<F: Float>(value: F) -> u64 {
    (value.widen() + 0.0).to_bits()
}

/// For each set, the chance that a row has its inputs.
fn chances_of<F: Float>(
    task: &Task<'_, F>,
    rows: &[usize],
    sets: &[Vec<usize>],
    categories: &BTreeMap<usize, usize>,
) -> Vec<f64> {
    let mut of_numbers = vec![1.0; sets.len()];
    // Columns of codes often say the same, as a shop and its town do, so only the rarest counts.
    let mut of_codes = vec![1.0_f64; sets.len()];
    for (column, values) in task
        .inputs
        .columns()
        .into_iter()
        .enumerate()
        .filter(|_| !sets.is_empty())
    {
        let mut sorted = Vec::from_iter(rows.iter().map(|&row| bits(values[row])));
        sorted.sort_unstable();
        let has_codes = categories.contains_key(&column);
        if !has_codes && sorted.chunk_by(|a, b| a == b).count() > MANY_NUMBERS {
            return vec![0.0; sets.len()];
        }
        for (index, set) in sets.iter().enumerate() {
            let value = bits(values[set[0]]);
            let count = sorted.partition_point(|&it| it <= value)
                - sorted.partition_point(|&it| it < value);
            let share = count as f64 / rows.len() as f64;
            if has_codes {
                of_codes[index] = of_codes[index].min(share);
            } else {
                of_numbers[index] *= share;
            }
        }
    }
    of_numbers
        .iter()
        .zip(&of_codes)
        .map(|(first, second)| first * second)
        .collect()
}
