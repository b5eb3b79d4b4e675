//! Applies a model from `train` to a CSV file.

use anyhow::Result;
use clap::Parser;
use mlp::tables::{Prediction, TableModel};
use mlp_examples::tables::{FormatOptions, as_text, totals_note};
use std::path::PathBuf;

/// Writes CSV to standard output: a prediction for each row of a table, and each class's
/// probability.
#[derive(Parser)]
struct Arguments {
    /// A model file that `train` wrote
    model: PathBuf,
    /// The table. Its columns may be in any order, and those that the model does not use are
    /// ignored
    file: PathBuf,
    #[command(flatten)]
    format: FormatOptions,
}

fn main() -> std::process::ExitCode {
    // A reader such as `head` may close the pipe once it has enough.
    let is_closed = |error: &anyhow::Error| {
        error
            .downcast_ref::<std::io::Error>()
            .is_some_and(|it| it.kind() == std::io::ErrorKind::BrokenPipe)
    };
    mlp_examples::exit_code(run(&Arguments::parse()).or_else(|error| {
        if is_closed(&error) {
            Ok(())
        } else {
            Err(error)
        }
    }))
}

fn run(arguments: &Arguments) -> Result<()> {
    let model = TableModel::load(&arguments.model)?;
    let table = arguments
        .format
        .tell(model.reader())?
        .read::<f64>(&arguments.file)?;
    let predictions = model.predict(&table)?;
    let unseen = model.encoder().unseen(&table)?;
    if let Some((column, category)) = unseen.first() {
        eprintln!(
            "note: {} value(s) were not seen in training, such as {category:?} in {column:?}",
            unseen.len()
        );
    }

    totals_note(&table).inspect(|note| eprintln!("note: {note}"));
    if table.empty_rows() > 0 {
        eprintln!(
            "note: {} row(s) at the end, with nothing but delimiters, get no prediction",
            table.empty_rows()
        );
    }

    let mut out = csv::Writer::from_writer(std::io::stdout().lock());
    let mut write = |row: Vec<String>| {
        out.write_record(row)
            .map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(cause) => cause,
                other => std::io::Error::other(format!("{other:?}")),
            })
    };
    let classes = model.classes().unwrap_or_default().iter();
    let mut header = vec!["prediction".into()];
    header.extend(classes.map(|name| format!("probability_{name}")));
    write(header)?;
    predictions
        .iter()
        .try_for_each(|prediction| write(cells(prediction)))?;
    Ok(out.flush()?)
}

fn cells(prediction: &Prediction<'_>) -> Vec<String> {
    match *prediction {
        // Only a target far from 0 has more digits than an `f32`.
        Prediction::Value(value) if f64::from(value as f32) == value && value.abs() < 1e7 => {
            vec![(value as f32).to_string()]
        }
        Prediction::Value(value) => vec![value.to_string()],
        Prediction::Class {
            name,
            ref probabilities,
        } => {
            let probabilities = probabilities.iter().map(|it| format!("{it:.6}"));
            [as_text(name).into()]
                .into_iter()
                .chain(probabilities)
                .collect()
        }
    }
}
