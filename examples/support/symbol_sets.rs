//! A symbol set by its name on the command line.

use neural95::{SymbolSet, nfs};

/// One of our sets, or a file: ASCII art if it ends in `.txt`, and otherwise .NFS.
pub fn by_name(name: &str) -> anyhow::Result<SymbolSet> {
    Ok(match name {
        "digits" => SymbolSet::digits(),
        "letters" => SymbolSet::letters(),
        "shapes" => SymbolSet::shapes(),
        path if path.to_lowercase().ends_with(".txt") => SymbolSet::from_art(
            &anyhow::Context::context(std::fs::read_to_string(path), path.to_owned())?,
        )?,
        path => nfs::read(path, None)?,
    })
}
