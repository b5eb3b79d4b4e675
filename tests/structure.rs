//! Modules import one way, so that each can be read knowing only those before it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// The modules of `mlp`. Each may use only earlier ones.
const ORDER: &[&str] = &[
    "float",
    "random",
    "place",
    "quantity",
    "activation",
    "loss",
    "error",
    "parse",
    "memory",
    "architecture",
    "data",
    "metrics",
    "engine",
    "network",
    "backprop",
    "derivatives",
    "problem",
    "train",
    "estimators",
    "formats",
    "tables",
];

/// Each module of a crate, as a path of names, with the paths that it imports from that crate.
fn imports(package: &str) -> BTreeMap<Vec<String>, Vec<Vec<String>>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join(package)
        .join("src");
    let mut imports = BTreeMap::new();
    for file in files_in(&root) {
        let relative = file.strip_prefix(&root).unwrap().with_extension("");
        let names = relative
            .iter()
            .map(|name| name.to_str().unwrap().to_owned());
        let module: Vec<String> = names
            .filter(|name| name != "mod" && name != "lib")
            .collect();
        let source = fs::read_to_string(&file).unwrap();
        let paths = source
            .lines()
            .filter_map(|line| imported_by(line, &module))
            .collect();
        imports.insert(module, paths);
    }
    imports
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| {
            if path.is_dir() {
                files_in(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

fn imported_by(line: &str, module: &[String]) -> Option<Vec<String>> {
    let mut names = line.strip_prefix("use ")?.trim_end_matches(';').split("::");
    let mut path = match names.next()? {
        "crate" => Vec::new(),
        "super" => module[..module.len() - 1].to_vec(),
        _ => return None,
    };
    path.extend(names.map(String::from));
    Some(path)
}

#[test]
fn each_module_of_mlp_uses_only_earlier_ones() {
    let rank = |name: &str| ORDER.iter().position(|known| *known == name).expect(name);
    for (module, paths) in imports("mlp") {
        for path in paths {
            assert!(
                rank(&path[0]) <= rank(&module[0]),
                "{module:?} uses {path:?}"
            );
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    for package in [
        "mlp",
        "mlp-optim",
        "mlp-simd",
        "mlp-data",
        "mlp-check",
        "neural95",
    ] {
        let imports = imports(package);
        let file_of = |path: &Vec<String>| {
            let prefixes = (1..=path.len()).rev().map(|length| path[..length].to_vec());
            prefixes
                .into_iter()
                .find(|prefix| imports.contains_key(prefix))
        };
        // Files are set aside once all that they import has been. What is left has a circle.
        let mut left: BTreeSet<Vec<String>> = imports.keys().cloned().collect();
        while let Some(free) = left.iter().find(|module| {
            imports[*module]
                .iter()
                .filter_map(file_of)
                .all(|file| !left.contains(&file))
        }) {
            left.remove(&free.clone());
        }
        assert!(
            left.is_empty(),
            "in {package}, a circle runs through some of {left:?}"
        );
    }
}
