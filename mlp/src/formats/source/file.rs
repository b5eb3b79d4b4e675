//! The text of an exported file, as its parts arrive.

use super::helpers;
use crate::error::Result;
use crate::float::Float;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::type_name;
use mlp_simd::{Allowed, require};

/// So many numbers make a file of about 50 MB.
const MAX_NUMBERS: usize = 1 << 22;
const NUMBERS_PER_LINE: usize = 6;
/// A learned number may by chance look like π, or like a typing error.
const ON_NUMBERS: &str =
    "#[allow(clippy::approx_constant, clippy::excessive_precision, clippy::unreadable_literal)]";
/// Arrays of all sizes are passed alike.
const ON_FUNCTIONS: &str = "#[allow(clippy::trivially_copy_pass_by_ref)]\n#[rustfmt::skip]";
/// A program need not use them, and an escaped NUL before a digit looks octal.
const ON_TEXTS: &str = "#[allow(dead_code, clippy::octal_escapes)]\n#[rustfmt::skip]";

#[derive(Default)]
pub struct File {
    /// The only part with text of the user's. That stands in string literals, and never in a
    /// comment or a name.
    texts: String,
    functions: String,
    statics: String,
    numbers: usize,
}

/// The literal that gives this number back.
pub fn literal<F: Float>(number: F) -> Result<String> {
    Allowed::Finite.check("each number of an exported model", number.widen())?;
    Ok(format!("{number:?}"))
}

/// An array's literal, whose later lines have this indent.
fn array<F: Float>(numbers: &[F], indent: &str) -> Result<String> {
    let literals: Vec<String> = numbers
        .iter()
        .copied()
        .map(literal)
        .collect::<Result<_>>()?;
    if literals.len() <= NUMBERS_PER_LINE {
        return Ok(format!("[{}]", literals.join(", ")));
    }
    let lines = literals
        .chunks(NUMBERS_PER_LINE)
        .map(|line| format!("{indent}    {},", line.join(", ")));
    Ok(format!(
        "[\n{}\n{indent}]",
        lines.collect::<Vec<_>>().join("\n")
    ))
}

/// The call that makes one array of these slices.
pub fn joined(parts: &[String]) -> String {
    format!("join(&[\n        {},\n    ])", parts.join(",\n        "))
}

impl File {
    pub fn function(&mut self, text: &str) {
        self.functions.extend([text, "\n"]);
    }

    /// A function of these statements, which ends in `result`.
    pub fn function_of(&mut self, head: &str, statements: &[String], result: &str) {
        let body = statements.iter().flat_map(|it| ["    ", it, "\n"]);
        let body: String = body.collect();
        self.function(&format!(
            "{ON_NUMBERS}\n{ON_FUNCTIONS}\n{head} {{\n{body}    {result}\n}}\n"
        ));
    }

    /// What `predict` calls, between its checks.
    pub fn model(&mut self, statements: &[String], outputs: &str) {
        let head = "#[allow(clippy::needless_question_mark, clippy::unnecessary_wraps)]\n\
                    fn model(inputs: &[Real; INPUTS]) -> Result<[Real; OUTPUTS], Error>";
        self.function_of(head, statements, &format!("Ok({outputs})"));
    }

    /// Adds a static, and returns a reference to it.
    pub fn vector<F: Float>(&mut self, name: &str, numbers: &[F]) -> Result<String> {
        self.count(numbers.len())?;
        let kind = format!("[Real; {}]", numbers.len());
        Ok(self.add_static(name, &kind, &array(numbers, "")?))
    }

    /// The same for rows of numbers.
    pub fn matrix<F: Float>(
        &mut self,
        name: &str,
        [rows, columns]: [usize; 2],
        numbers: &[F],
    ) -> Result<String> {
        self.count(numbers.len())?;
        let kind = format!("[[Real; {columns}]; {rows}]");
        if columns == 0 {
            return Ok(self.add_static(name, &kind, &format!("[[]; {rows}]")));
        }
        let mut value = String::from("[\n");
        for row in numbers.chunks(columns) {
            value.extend(["    ", &array(row, "    ")?, ",\n"]);
        }
        Ok(self.add_static(name, &kind, &(value + "]")))
    }

    fn count(&mut self, numbers: usize) -> Result<()> {
        self.numbers = self.numbers.saturating_add(numbers);
        let what = "the count of numbers in exported source";
        Ok(require(
            self.numbers <= MAX_NUMBERS,
            what,
            "at most 4194304",
            self.numbers as f64,
        )?)
    }

    fn add_static(&mut self, name: &str, kind: &str, value: &str) -> String {
        self.statics +=
            &format!("{ON_NUMBERS}\n#[rustfmt::skip]\nstatic {name}: {kind} = {value};\n\n");
        format!("&{name}")
    }

    pub fn classes(&mut self, names: &[String]) {
        self.texts += &format!(
            "/// The class of each output.\n{ON_TEXTS}\npub static CLASSES: [&str; OUTPUTS] = {names:#?};\n\n"
        );
    }

    pub fn finish<F: Float>(
        mut self,
        what: &str,
        [inputs, outputs]: [usize; 2],
        entries: &BTreeMap<String, String>,
    ) -> Result<String> {
        if !entries.is_empty() {
            self.texts += &format!(
                "/// The model's own text, as names and values.\n{ON_TEXTS}\npub static ENTRIES: [(&str, &str); {}] = {:#?};\n\n",
                entries.len(),
                Vec::from_iter(entries)
            );
        }
        let helpers = helpers::used_by(&self.functions);
        let float = type_name::<F>();
        let bytes = self.numbers * size_of::<F>();
        let mut imports = String::new();
        if helpers.contains("consts::") {
            imports += &format!("use core::{float}::consts;\n");
        }
        let needs = if helpers.contains("Libm::") {
            imports += "use libm::Libm;\n";
            "no crate but `libm`"
        } else {
            "no other crate"
        };
        let text = format!(
            "// {what}, exported by mlp. Call `predict`.\n\
             // It needs no `std`, no heap and {needs}, and its numbers take {bytes} bytes.\n\n\
             {imports}{}\
             /// The type of all numbers.\npub type Real = {float};\n\
             /// The number of inputs.\npub const INPUTS: usize = {inputs};\n\
             /// The number of outputs.\npub const OUTPUTS: usize = {outputs};\n\n",
            if imports.is_empty() { "" } else { "\n" },
        );
        let interface = include_str!("parts/interface.rs");
        let statics = self.statics.trim_end();
        Ok([
            &text,
            &self.texts,
            interface,
            "\n",
            &self.functions,
            &helpers,
            statics,
            "\n",
        ]
        .concat())
    }
}
