//! From a CSV file to a model file that `predict` can use. `data/README.md` credits the penguins.

use anyhow::{Result, ensure};
use clap::Parser;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mlp::tables::{Encoded, HoldOut, Reader, Table, TableFit, TableModel, Task};
use mlp_examples::tables::{FormatOptions, totals_note};
use mlp_examples::{FitBar, plot};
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
    /// Score on the latest fifth of the rows, by this column of dates or numbers, or else by their
    /// order
    #[arg(long, value_name = "COLUMN")]
    latest: Option<Option<String>>,
    /// Score on groups that were not trained on, such as patients, which this column names
    #[arg(long, value_name = "COLUMN", conflicts_with = "latest")]
    group: Option<String>,
    /// The seed of all that is random
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Where to write a picture of the losses, and of the columns that matter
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
    let bar = FitBar::default();
    let epochs = Mutex::new(vec![]);
    let settings = settings(arguments).on_progress(|progress| {
        bar.show(&progress);
        if progress.member == 0 {
            let mut epochs = epochs.lock().expect("no holder panics");
            // Under --latest, the scoring model comes first.
            epochs.truncate(progress.epoch.number as usize - 1);
            epochs.push(progress.epoch);
        }
    });
    let table = read(arguments, settings)?;

    let start = Instant::now();
    let model = table.fit()?;
    bar.clear();
    eprintln!("trained and scored in {:.1?}", start.elapsed());
    match model.report() {
        Some(report) => println!("{report}"),
        None => println!("no score: the table has too few rows to hold any out"),
    }

    model.save(&arguments.model)?;
    println!("wrote {}", arguments.model.display());
    if let Some(path) = &arguments.plot {
        plot::picture(path, |[left, right]| {
            plot::losses(left, &epochs.lock().expect("no holder panics"), "held out")?;
            model
                .report()
                .map_or(Ok(()), |report| plot::importances(right, report))
        })?;
        println!("wrote {}", path.display());
    }
    Ok(())
}

fn settings<'a>(arguments: &Arguments) -> TableFit<'a> {
    let mut fit = TableModel::builder().seed(arguments.seed);
    fit = arguments.task.into_iter().fold(fit, TableFit::task);
    fit = arguments
        .categorical
        .iter()
        .fold(fit, |fit, it| fit.categorical(it));
    fit = arguments
        .numeric
        .iter()
        .fold(fit, |fit, it| fit.numeric(it));
    fit = arguments.date.iter().fold(fit, |fit, it| fit.date(it));
    fit = arguments.drop.iter().fold(fit, |fit, it| fit.drop(it));
    fit.hold_out(match (&arguments.latest, &arguments.group) {
        (Some(column), _) => HoldOut::Latest(column.clone()),
        (_, Some(column)) => HoldOut::Groups(column.clone()),
        (None, None) => HoldOut::Random,
    })
}

/// Reads the table, and says what became of it.
fn read<'a>(arguments: &Arguments, settings: TableFit<'a>) -> Result<Encoded<'a>> {
    let target = arguments.target.as_deref().unwrap_or("species");
    let reader = arguments.format.tell(Reader::new().target(target))?;
    let table: Table = match &arguments.file {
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

    let encoded = settings.encode(&table, target)?;
    match encoded.rows_without_target() {
        0 => {}
        count => println!("{count} row(s) have no target, and are left out"),
    }
    println!("{}", encoded.encoder());
    match encoded.classes() {
        Some(names) => println!(
            "task: classification of {target}, into {} classes: {:.200}",
            names.len(),
            names.join(", ")
        ),
        None => println!("task: regression of {target}"),
    }
    Ok(encoded)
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
