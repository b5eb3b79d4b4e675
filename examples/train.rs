//! From a CSV file to a model file that `predict` can use. `data/README.md` credits the penguins.

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use mlp::{Classifier, Model, Progress, Regressor};
use mlp_data::{Encoder, Table};
use mlp_examples::tables::{ENCODER, FormatOptions};
use mlp_examples::{plot, progress_bar};
use std::{path::PathBuf, sync::Mutex, time::Instant};

/// Trains a classifier or a regressor on a table. With no arguments, it learns the species of 344 penguins.
#[derive(Parser)]
struct Arguments {
    /// The table, as CSV
    #[arg(requires = "target")]
    file: Option<PathBuf>,
    /// The column to predict
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    /// Where to write the model
    #[arg(long, value_name = "OUT.safetensors", default_value = "model.safetensors")]
    model: PathBuf,
    /// What to learn; by default, told from the target
    #[arg(long)]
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
    /// The seed of all that is random
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Where to write a picture of the losses
    #[arg(long, value_name = "OUT.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    format: FormatOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Task {
    Classification,
    Regression,
}

fn main() -> std::process::ExitCode {
    mlp_examples::exit_code(run(&Arguments::parse()))
}

fn run(arguments: &Arguments) -> Result<()> {
    check_outputs(arguments)?;
    let target = arguments.target.as_deref().unwrap_or("species");
    let mut table: Table<f32> = match &arguments.file {
        Some(file) => Table::read_as(file, arguments.format.format())?,
        None => Table::parse(&include_bytes!("data/penguins.csv")[..])?,
    };
    let header = if table.has_header() { "" } else { ", and no header" };
    println!("{} rows, {} columns{header}", table.rows(), table.names().len());
    if table.title_rows() > 0 {
        println!("{} row(s) above the table were taken for a title", table.title_rows());
    }
    let task = match arguments.task {
        Some(task) => task,
        None if table.suggest_task(target)? == mlp_data::Task::Regression => Task::Regression,
        None => Task::Classification,
    };
    match table.drop_rows_without(target)? {
        0 => {}
        count => println!("{count} row(s) have no target, and are left out"),
    }

    let mut choices = Encoder::builder();
    choices = arguments.categorical.iter().fold(choices, |choices, column| choices.categorical(column));
    choices = arguments.numeric.iter().fold(choices, |choices, column| choices.numeric(column));
    let encoder = arguments
        .drop
        .iter()
        .fold(choices, |choices, column| choices.drop(column))
        .drop(target)
        .fit(&table)?;
    println!("{encoder}");
    let inputs = encoder.encode(&table)?;

    // Members may stop early, so the bar shows the most that is left.
    let (bar, first_member, start) = (progress_bar(1), Mutex::new(vec![]), Instant::now());
    let watch = |progress: Progress| {
        bar.set_length((progress.members * progress.epochs) as u64);
        bar.inc(1);
        if progress.member == 0 {
            first_member.lock().expect("no holder panics").push(progress.epoch);
        }
    };
    let (model, score, measure) = match task {
        Task::Classification => {
            let (names, classes) = table.classes(target)?;
            println!("task: classification of {target}, into {} classes", names.len());
            let builder = Classifier::builder().class_names(&names).seed(arguments.seed).on_progress(watch);
            let mut model = builder.fit(&inputs, &classes.into_iter().flatten().collect::<Vec<_>>())?;
            model.entries_mut().insert(ENCODER.into(), encoder.to_json());
            let score = model.validation_score();
            (Model::Classifier(model), score, "accuracy")
        }
        Task::Regression => {
            let values: Vec<f32> = table.numbers(target)?.into_iter().flatten().collect();
            ensure!(values.len() == table.rows(), "the target {target:?} has no numbers");
            println!("task: regression of {target}");
            let mut model =
                Regressor::builder().seed(arguments.seed).on_progress(watch).fit(&inputs, &values)?;
            model.entries_mut().insert(ENCODER.into(), encoder.to_json());
            let score = model.validation_score();
            (Model::Regressor(model), score, "R²")
        }
    };
    bar.finish_and_clear();
    eprintln!("trained in {:.1?}", start.elapsed());
    match score {
        Some(score) => {
            println!("{measure} {score:.4}, with each row scored by a network that did not train on it")
        }
        None => println!("no score: under 20 rows are too few to hold any out"),
    }

    model.save(&arguments.model)?;
    println!("wrote {}", arguments.model.display());
    if let Some(path) = &arguments.plot {
        let epochs = first_member.lock().expect("no holder panics");
        plot::picture(path, |[panel]| plot::losses(panel, &epochs, "held out (squared error)"))?;
        println!("wrote {}", path.display());
    }
    Ok(())
}

/// Before the work is done, not after.
fn check_outputs(arguments: &Arguments) -> Result<()> {
    let table = arguments.file.as_ref().and_then(|file| file.canonicalize().ok());
    for path in [&arguments.model].into_iter().chain(&arguments.plot) {
        ensure!(
            std::path::absolute(path)?.parent().is_some_and(|folder| folder.is_dir()),
            "the folder of {} does not exist",
            path.display()
        );
        ensure!(
            table.is_none() || path.canonicalize().ok() != table,
            "{} is the table itself",
            path.display()
        );
    }
    ensure!(arguments.plot.as_ref() != Some(&arguments.model), "the picture would overwrite the model");
    Ok(())
}
