//! From a CSV file to a model file that `predict` can use. `data/README.md` credits the penguins.

use anyhow::{Result, ensure};
use clap::Parser;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mlp::ndarray::{Array2, Axis, concatenate};
use mlp::{Classifier, Model, Progress, Regressor, metrics};
use mlp_data::{Encoder, Reader, Split, Table, Task};
use mlp_examples::tables::{ENCODER, FormatOptions, TARGET_ORIGIN, totals_note};
use mlp_examples::{plot, progress_bar};
use std::{path::PathBuf, sync::Mutex, time::Instant};

/// Trains a classifier or a regressor on a table. With no arguments, it learns the species of 344
/// penguins.
#[derive(Parser)]
struct Arguments {
    /// The table, as CSV
    #[arg(requires = "target")]
    file: Option<PathBuf>,
    /// The column to predict
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    /// Where to write the model
    #[arg(
        long,
        value_name = "OUT.safetensors",
        default_value = "model.safetensors"
    )]
    model: PathBuf,
    /// What to learn; by default, told from the target
    #[arg(long, value_parser = task_by_name())]
    task: Option<Task>,
    /// A column to leave out; may be repeated
    #[arg(long, value_name = "COLUMN")]
    drop: Vec<String>,
    /// A column to treat as categories, whatever it looks like; may be repeated
    #[arg(long, value_name = "COLUMN")]
    categorical: Vec<String>,
    /// A column to treat as numbers, even if it looks like an identifier; may be repeated
    #[arg(long, value_name = "COLUMN")]
    numeric: Vec<String>,
    /// A column to treat as dates, even if they look like numbers; may be repeated
    #[arg(long, value_name = "COLUMN")]
    date: Vec<String>,
    /// The seed of all that is random
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Where to write a picture of the losses
    #[arg(long, value_name = "OUT.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    format: FormatOptions,
}

fn task_by_name() -> impl TypedValueParser<Value = Task> {
    PossibleValuesParser::new(["classification", "regression"]).map(|name| {
        if name == "regression" {
            Task::Regression
        } else {
            Task::Classification
        }
    })
}

fn main() -> std::process::ExitCode {
    mlp_examples::exit_code(run(&Arguments::parse()))
}

fn run(arguments: &Arguments) -> Result<()> {
    check_outputs(arguments)?;
    let target = arguments.target.as_deref().unwrap_or("species");
    let reader = arguments.format.tell(Reader::new().target(target))?;
    let mut table: Table<f64> = match &arguments.file {
        Some(file) => reader.read(file)?,
        None => reader.parse(&include_bytes!("data/penguins.csv")[..])?,
    };
    let header = if table.has_header() {
        ""
    } else {
        ", and no header"
    };
    println!(
        "{} rows, {} columns{header}",
        table.rows(),
        table.names().len()
    );
    if table.title_rows() > 0 {
        println!(
            "{} row(s) above the table were taken for a title",
            table.title_rows()
        );
    }
    totals_note(&table).inspect(|note| println!("{note}"));
    let task = arguments
        .task
        .map_or_else(|| table.suggest_task(target), Ok)?;
    match table.drop_rows_without(target, task)? {
        0 => {}
        count => println!("{count} row(s) have no target, and are left out"),
    }

    let mut choices = Encoder::builder();
    choices = arguments
        .categorical
        .iter()
        .fold(choices, |choices, column| choices.categorical(column));
    choices = arguments
        .numeric
        .iter()
        .fold(choices, |choices, column| choices.numeric(column));
    choices = arguments
        .date
        .iter()
        .fold(choices, |choices, column| choices.date(column));
    let encoder = arguments
        .drop
        .iter()
        .fold(choices, |choices, column| choices.drop(column))
        .drop(target)
        .fit(&table)?;
    println!("{encoder}");
    let truth = if task == Task::Regression {
        println!("task: regression of {target}");
        let values: Vec<f64> = table.numbers(target)?.into_iter().flatten().collect();
        let origin = values[0];
        Truth::Values(
            origin,
            values.iter().map(|value| (value - origin) as f32).collect(),
        )
    } else {
        let (names, classes) = table.classes(target)?;
        println!(
            "task: classification of {target}, into {} classes: {:.200}",
            names.len(),
            names.join(", ")
        );
        Truth::Classes(names, classes.into_iter().flatten().collect())
    };
    let table = table.cast::<f32>();
    let inputs = encoder.encode(&table)?;
    let splits = truth.splits(arguments.seed)?;
    let start = Instant::now();
    drop(table);

    let bar = progress_bar(1);
    let epochs = Mutex::new(vec![]);
    let encoder = encoder.to_json();
    let fit = |rows: &[usize], title: String, record: bool| {
        bar.reset();
        bar.set_message(title);
        truth.fit(&inputs, rows, arguments.seed, &encoder, |progress| {
            bar.set_length((progress.members * progress.epochs) as u64);
            bar.inc(1);
            if record && progress.member == 0 {
                epochs
                    .lock()
                    .expect("no holder panics")
                    .push(progress.epoch);
            }
        })
    };
    let model = fit(
        &Vec::from_iter(0..inputs.nrows()),
        "training on all rows".into(),
        true,
    )?;
    let mut held_out = vec![];
    let mut answers = vec![];
    for (number, Split { train, test }) in (1..).zip(&splits) {
        let test_inputs = inputs.select(Axis(0), test);
        answers.push(
            match fit(
                train,
                format!("scoring, {number} of {}", splits.len()),
                false,
            )? {
                Model::Classifier(model) => model.probabilities(&test_inputs)?,
                Model::Regressor(model) => model.predict(&test_inputs)?,
                _ => unreachable!("`fit` makes one of the two"),
            },
        );
        held_out.extend(test);
    }
    bar.finish_and_clear();
    eprintln!("trained and scored in {:.1?}", start.elapsed());
    if held_out.is_empty() {
        println!("no score: the table has too few rows to hold any out");
    } else {
        let answers = concatenate(
            Axis(0),
            &Vec::from_iter(answers.iter().map(|part| part.view())),
        )?;
        let score = match &truth {
            Truth::Classes(_, classes) => {
                format!(
                    "accuracy {:.4}",
                    metrics::accuracy(&answers, &pick(classes, &held_out))?
                )
            }
            Truth::Values(_, values) => {
                format!("R² {:.4}", metrics::r2(&answers, &pick(values, &held_out))?)
            }
        };
        println!(
            "{score}, on {} rows that the scoring model did not train on",
            held_out.len()
        );
    }

    model.save(&arguments.model)?;
    println!("wrote {}", arguments.model.display());
    if let Some(path) = &arguments.plot {
        let epochs = epochs.lock().expect("no holder panics");
        plot::picture(path, |[panel]| {
            plot::losses(panel, &epochs, "held out (squared error)")
        })?;
        println!("wrote {}", path.display());
    }
    Ok(())
}

/// The target column.
enum Truth {
    /// The names, and each row's index into them.
    Classes(Vec<String>, Vec<usize>),
    /// An origin, and each row's distance from it.
    Values(f64, Vec<f32>),
}

impl Truth {
    /// Each row of a small table is scored once. For a large one, a fifth is enough.
    fn splits(&self, seed: u64) -> Result<Vec<Split>> {
        let strata = match self {
            Self::Classes(_, classes) => classes,
            Self::Values(_, values) => &vec![0; values.len()],
        };
        let mut splits = if strata.len() < 10 {
            vec![]
        } else {
            Split::stratified_k_fold(strata, 5, seed)?
        };
        // Without its one row of another class, a split has nothing to learn.
        splits.retain(|split| {
            matches!(self, Self::Values(..))
                || split
                    .train
                    .iter()
                    .any(|&row| strata[row] != strata[split.train[0]])
        });
        splits.truncate(if strata.len() < 2000 { 5 } else { 1 });
        Ok(splits)
    }

    fn fit(
        &self,
        inputs: &Array2<f32>,
        rows: &[usize],
        seed: u64,
        encoder: &str,
        watch: impl Fn(Progress) + Send + Sync,
    ) -> Result<Model<f32>> {
        // A row of weight 0 has no effect at all, so no rows need be copied.
        let mut weights = vec![0.0; inputs.nrows()];
        rows.iter().for_each(|&row| weights[row] = 1.0);
        Ok(match self {
            Self::Classes(names, classes) => {
                let builder = Classifier::builder()
                    .class_names(names)
                    .sample_weights(&weights)
                    .seed(seed);
                let mut model = builder.on_progress(watch).fit(inputs, classes)?;
                model.entries_mut().insert(ENCODER.into(), encoder.into());
                Model::Classifier(model)
            }
            Self::Values(origin, values) => {
                let mut model = Regressor::builder()
                    .sample_weights(&weights)
                    .seed(seed)
                    .on_progress(watch)
                    .fit(inputs, values)?;
                model.entries_mut().insert(ENCODER.into(), encoder.into());
                model
                    .entries_mut()
                    .insert(TARGET_ORIGIN.into(), origin.to_string());
                Model::Regressor(model)
            }
        })
    }
}

fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}

/// Before the work is done, not after.
fn check_outputs(arguments: &Arguments) -> Result<()> {
    let table = arguments
        .file
        .as_ref()
        .and_then(|file| file.canonicalize().ok());
    for path in [&arguments.model].into_iter().chain(&arguments.plot) {
        ensure!(
            std::path::absolute(path)?
                .parent()
                .is_some_and(|folder| folder.is_dir()),
            "the folder of {} does not exist",
            path.display()
        );
        ensure!(
            table.is_none() || path.canonicalize().ok() != table,
            "{} is the table itself",
            path.display()
        );
    }
    ensure!(
        arguments.plot.as_ref() != Some(&arguments.model),
        "the picture would overwrite the model"
    );
    Ok(())
}
