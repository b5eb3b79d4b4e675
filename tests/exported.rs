//! Exported source, compiled in a package of its own and compared with the library.

#[allow(dead_code)]
#[path = "../mlp/tests/suite/support.rs"]
mod support;

use mlp::ndarray::{Array1, Array2, Axis};
use mlp::{Activation::*, Classifier, Embedding, Float, Network, Recipe, Regressor};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use support::{activations, assert_refused, codes_among, noise, unsettled, with_every_stage};

/// Would end a string, a comment or a line, or turn the text around.
const AWKWARD: [&str; 3] = [
    "\"]; compile_error!(); //",
    "*/ \\\r\n\u{202e}\x001",
    "größe {x} gelu( 猫",
];

/// The exported models as a library without `std`, and a program that checks their answers.
#[derive(Default)]
struct Package {
    modules: Vec<(String, String)>,
    checks: String,
}

impl Package {
    /// Its program will hold the answers within 1e-5 of the `expected`, or of their size above 1.
    fn add<F: Float>(&mut self, name: &str, source: String, x: &Array2<F>, expected: Array2<F>) {
        self.modules.push((name.into(), source));
        for (row, expected) in x.rows().into_iter().zip(expected.rows()) {
            let [row, expected] = [row.to_vec(), expected.to_vec()];
            let call = format!("exported::{name}::predict(&{row:?}).unwrap()");
            self.check(&format!("is_close({call}.map(f64::from), {expected:?})"));
        }
    }

    fn add_network<F: Float>(&mut self, name: &str, network: &Network<F>) {
        let x = codes_among(network, noise::<F>(6, network.inputs(), 1) * F::of(3.0));
        self.add(
            name,
            network.to_rust().unwrap(),
            &x,
            network.predict(&x).unwrap(),
        );
    }

    fn check(&mut self, condition: &str) {
        writeln!(self.checks, "assert!({condition});").unwrap();
    }

    fn check_error(&mut self, name: &str, inputs: &str, error: &str) {
        self.check(&format!(
            "exported::{name}::predict(&{inputs}) == Err(exported::{name}::Error::{error})"
        ));
    }

    fn write(&self, name: &str) -> PathBuf {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        let write = |path: &str, text: &str| fs::write(folder.join(path), text).unwrap();
        fs::create_dir_all(folder.join("src")).unwrap();
        write("Cargo.lock", include_str!("../Cargo.lock"));
        write(
            "Cargo.toml",
            "[workspace]\n[package]\nname = 'exported'\nedition = '2024'\n[dependencies]\nlibm = '0.2'\n",
        );
        let mut library = String::from("#![no_std] #![forbid(unsafe_code)] #![deny(warnings)]\n");
        for (index, (name, source)) in self.modules.iter().enumerate() {
            write(&format!("src/{name}.rs"), source);
            library += &match index % 2 {
                0 => format!("pub mod {name};\n"),
                _ => format!("pub mod {name} {{ include!(\"{name}.rs\"); }}\n"),
            };
        }
        write("src/lib.rs", &library);
        let is_close = "fn is_close<const N: usize>(found: [f64; N], expected: [f64; N]) -> bool {
            found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-5 * b.abs().max(1.0))
        }";
        write(
            "src/main.rs",
            &format!("{is_close}\nfn main() {{\n{}}}", self.checks),
        );
        folder
    }
}

fn cargo(folder: &Path, arguments: &[&str]) {
    let mut command = Command::new(env!("CARGO"));
    command
        .current_dir(folder)
        .env("CARGO_TARGET_DIR", folder.join("target"));
    let output = command.arg("--offline").args(arguments).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

fn add_networks(package: &mut Package) {
    for (index, activation) in activations().enumerate() {
        let builder = Network::<f32>::builder(3)
            .layer(7, activation)
            .layer(2, activation);
        let network = unsettled(builder.build().unwrap());
        package.add_network(&format!("single_{index}"), &network);
        package.add_network(&format!("double_{index}"), &network.cast::<f64>().unwrap());
    }
    package.add_network("every_stage", &with_every_stage::<f32>());
    package.add_network("every_stage_double", &with_every_stage::<f64>());
    let waves = Network::<f32>::builder(2).embed(0, Embedding::Waves { count: 9 });
    package.add_network("waves", &waves.layer(1, Linear).build().unwrap());
    let nested = Network::<f32>::builder(3)
        .residual(|outer| {
            outer
                .residual(|inner| inner.layer_norm().layer(3, Tanh))
                .layer(3, Linear)
        })
        .activation(Silu);
    package.add_network("nested", &unsettled(nested.build().unwrap()));

    // Its weights are what clippy would take for constants.
    let constants = [std::f32::consts::PI, std::f32::consts::LN_2, 1e-40];
    let mut plain = Network::builder(2)
        .layer(1, Relu)
        .build_from(&constants)
        .unwrap();
    plain
        .entries_mut()
        .insert(AWKWARD[0].into(), AWKWARD[1].into());
    assert!(!plain.to_rust().unwrap().contains("libm"));
    package.add_network("plain", &plain);
    package.check(&format!(
        "exported::plain::ENTRIES == [({:?}, {:?})]",
        AWKWARD[0], AWKWARD[1]
    ));
    package.check_error("plain", "[0.0, f32::NAN]", "NotFinite { input: 1 }");
    package.check_error(
        "plain",
        "[f32::NEG_INFINITY, 0.0]",
        "NotFinite { input: 0 }",
    );
    package.check_error("plain", "[f32::MAX, 0.0]", "Overflow");
    for code in ["7.0", "-1.0", "0.5", "1e30"] {
        let inputs = format!("[0.0, 0.0, 0.0, 0.0, {code}, 0.0]");
        package.check_error("every_stage", &inputs, "UnknownCode { input: 4 }");
    }
}

fn add_estimators(package: &mut Package) {
    // Two numbers, one of 20 categories, one of 3, and a constant.
    let mut x = noise::<f32>(200, 5, 2) * 50.0 + 100.0;
    for (row, mut values) in x.rows_mut().into_iter().enumerate() {
        values[2] = (row % 20) as f32;
        values[3] = (row % 3) as f32;
        values[4] = 7.0;
    }
    let y: Array1<f32> = x
        .rows()
        .into_iter()
        .map(|row| row[0] * row[1].sqrt() + 9.0 * row[2])
        .collect();
    let mut asked = x.select(Axis(0), &[0, 1, 2, 3, 4, 5]);
    asked[(0, 0)] = 1e4;
    asked[(1, 1)] = -1e30;

    let fit = Regressor::builder()
        .categories(2, 21)
        .categories(3, 3)
        .hidden(&[8])
        .epochs(3);
    let regressor = fit.folds(2).members(6).fit(&x, &y).unwrap();
    package.add(
        "regressor",
        regressor.to_rust().unwrap(),
        &asked,
        regressor.predict(&asked).unwrap(),
    );
    package.check_error(
        "regressor",
        "[0.0, 0.0, 0.0, 3.0, 0.0]",
        "UnknownCode { input: 3 }",
    );

    let labels: Vec<&str> = x
        .column(0)
        .iter()
        .map(|&x| AWKWARD[x as usize / 34 % 3])
        .collect();
    let small = Classifier::builder().members(1).hidden(&[8, 8]).epochs(30);
    let classifier = small.fit(&x, &labels).unwrap();
    let source = classifier.to_rust().unwrap();
    // 147 parameters, and a centre, a factor and a knee for each input.
    assert!(source.contains("its numbers take 648 bytes"), "{source}");
    package.add(
        "classifier",
        source,
        &asked,
        classifier.probabilities(&asked).unwrap(),
    );
    for (row, name) in asked
        .rows()
        .into_iter()
        .zip(classifier.predict_names(&asked).unwrap())
    {
        let index = classifier
            .classes()
            .iter()
            .position(|class| class == name)
            .unwrap();
        package.check(&format!(
            "exported::classifier::classify(&{:?}) == Ok(({index}, {name:?}))",
            row.to_vec()
        ));
    }

    let several = x.select(Axis(1), &[0, 1]).mapv(|x| x > 100.0);
    let x = x.mapv(f64::from);
    let fit = Classifier::builder()
        .recipes(&[Recipe::Detailed])
        .members(2)
        .hidden(&[6])
        .epochs(3);
    let tagger = fit.clip_inputs(false).fit(&x, &several).unwrap();
    let asked = x.select(Axis(0), &[0, 1, 2]);
    package.add(
        "tagger",
        tagger.to_rust().unwrap(),
        &asked,
        tagger.probabilities(&asked).unwrap(),
    );
}

fn package(name: &str) -> PathBuf {
    let mut package = Package::default();
    add_networks(&mut package);
    add_estimators(&mut package);
    package.write(name)
}

#[test]
fn exported_models_compile_and_answer_as_the_library_does() {
    cargo(&package("exported"), &["run", "-q"]);
}

#[test]
#[ignore = "it needs clippy and rustfmt; .ci/run runs it"]
fn exported_models_pass_clippy_and_rustfmt() {
    let lints = [
        "pedantic",
        "indexing_slicing",
        "unwrap_used",
        "expect_used",
        "panic",
    ];
    let denied = lints.map(|lint| format!("-Dclippy::{lint}"));
    let mut arguments = vec!["clippy", "-q", "--lib", "--"];
    arguments.extend(denied.iter().map(String::as_str));
    let folder = package("exported-for-clippy");
    cargo(&folder, &arguments);
    let files = [
        "every_stage",
        "plain",
        "regressor",
        "classifier",
        "single_6",
    ]
    .map(|name| format!("src/{name}.rs"));
    let mut rustfmt = Command::new("rustfmt");
    rustfmt
        .current_dir(folder)
        .args(["--check", "--edition=2024"])
        .args(files);
    assert!(rustfmt.status().unwrap().success());
}

#[test]
fn what_no_compiler_could_take_is_refused() {
    let mut network = Network::<f32>::builder(1).layer(1, Linear).build().unwrap();
    network.parameters_mut()[1] = f32::NAN;
    assert_refused(network.to_rust(), "the bias in layer 0");
    let steep = Network::<f32>::builder(1)
        .layer(1, LeakyRelu(1e300))
        .build()
        .unwrap();
    assert_refused(steep.to_rust(), "must be finite");
    let large = Network::<f32>::builder(2100)
        .layer(2000, Linear)
        .build()
        .unwrap();
    assert_refused(large.to_rust(), "at most 4194304");
}
