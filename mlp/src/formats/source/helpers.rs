//! The fixed functions that a file calls. It gets no others, so that it has no dead code.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// In each, a blank line parts one function from the next.
const PARTS: [&str; 3] = [
    include_str!("parts/layers.rs"),
    include_str!("parts/activations.rs"),
    include_str!("parts/estimators.rs"),
];

struct Helper {
    name: &'static str,
    text: &'static str,
    is_used: bool,
}

/// Those that `code` calls, directly or through each other. It must hold no text of the user's.
pub fn used_by(code: &str) -> String {
    let texts = PARTS.iter().flat_map(|part| part.split("\n\n"));
    let mut helpers: Vec<Helper> = texts.filter_map(Helper::new).collect();
    let mut callers = alloc::vec![code];
    while let Some(caller) = callers.pop() {
        for helper in &mut helpers {
            if !helper.is_used && calls(caller, helper.name) {
                helper.is_used = true;
                callers.push(helper.text);
            }
        }
    }
    let used = helpers.iter().filter(|helper| helper.is_used);
    used.flat_map(|helper| [helper.text.trim_end(), "\n\n"])
        .collect()
}

impl Helper {
    /// `None` for the comment at the top of a part.
    fn new(text: &'static str) -> Option<Self> {
        let signature = text.lines().find_map(|line| line.strip_prefix("fn "))?;
        Some(Self {
            name: signature.split(['(', '<']).next()?,
            text,
            is_used: false,
        })
    }
}

/// Whether the code calls a function of this name, or hands it on as a last argument.
fn calls(code: &str, name: &str) -> bool {
    let mut uses = [" ", "(", "&", "["]
        .into_iter()
        .flat_map(|before| ["(", ")"].map(|after| (before, after)));
    uses.any(|(before, after)| code.contains(&format!("{before}{name}{after}")))
}
