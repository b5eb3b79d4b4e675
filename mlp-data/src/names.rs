//! Finding a column by its name.

use std::collections::HashMap;
use std::sync::OnceLock;

/// A list of names. One that is not in it may differ from a single one in case, spaces and
/// underscores.
#[derive(Clone, Debug, Default)]
pub struct Names {
    list: Vec<String>,
    exact: HashMap<String, usize>,
    /// `None` where several names are alike.
    loose: OnceLock<HashMap<String, Option<usize>>>,
}

impl Names {
    /// Says whether the name is new. If not, the earlier one is the one that is found.
    pub fn push(&mut self, name: &str) -> bool {
        let index = self.list.len();
        self.list.push(name.into());
        self.loose.take();
        *self.exact.entry(name.into()).or_insert(index) == index
    }

    pub fn list(&self) -> &[String] {
        &self.list
    }

    pub fn find_exactly(&self, name: &str) -> Option<usize> {
        self.exact.get(name.trim()).copied()
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.find_exactly(name).or_else(|| {
            let loose = self.loose.get_or_init(|| {
                let mut loose = HashMap::new();
                for (index, name) in self.list.iter().enumerate() {
                    loose
                        .entry(letters(name))
                        .and_modify(|it| *it = None)
                        .or_insert(Some(index));
                }
                loose
            });
            *loose.get(&letters(name))?
        })
    }
}

impl<T: AsRef<str>> FromIterator<T> for Names {
    fn from_iter<I: IntoIterator<Item = T>>(list: I) -> Self {
        let mut names = Self::default();
        list.into_iter()
            .for_each(|name| _ = names.push(name.as_ref().trim()));
        names
    }
}

fn letters(name: &str) -> String {
    name.to_lowercase().replace([' ', '_', '\u{A0}'], "")
}

/// The name of a column that has none, by its index.
pub fn by_position(index: usize) -> String {
    format!("column{}", index + 1)
}

/// Undoes [`by_position`].
pub fn position_in(name: &str) -> Option<usize> {
    letters(name)
        .strip_prefix("column")?
        .parse::<usize>()
        .ok()?
        .checked_sub(1)
}
