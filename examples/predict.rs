//! Applies a model from `train` to a CSV file.

use anyhow::{Context, Result, bail};
use clap::Parser;
use mlp::Model;
use mlp_data::Encoder;
use mlp_examples::tables::{ENCODER, FormatOptions, TARGET_ORIGIN, as_text, totals_note};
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
    let model = Model::<f32>::load(&arguments.model)?;
    let encoder = model
        .entries()
        .get(ENCODER)
        .context("the model has no column encoder; `train` writes one that has")?;
    let encoder = Encoder::from_json(encoder)?;
    let table = arguments
        .format
        .tell(encoder.reader())?
        .read(&arguments.file)?;
    let inputs = encoder.encode(&table)?;
    let unseen = encoder.unseen(&table)?;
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
    match &model {
        Model::Classifier(model) if !model.is_multi_label() => {
            let probabilities = model.probabilities(&inputs)?;
            write(
                ["prediction".into()]
                    .into_iter()
                    .chain(
                        model
                            .classes()
                            .iter()
                            .map(|name| format!("probability_{name}")),
                    )
                    .collect(),
            )?;
            for (class, row) in mlp::metrics::classes(&probabilities)?
                .into_iter()
                .zip(probabilities.rows())
            {
                write(
                    [as_text(&model.classes()[class]).into()]
                        .into_iter()
                        .chain(row.iter().map(|it| format!("{it:.6}")))
                        .collect(),
                )?;
            }
        }
        Model::Regressor(model) if model.outputs() == 1 => {
            let values = model.predict(&inputs)?;
            write(vec!["prediction".into()])?;
            let origin = model
                .entries()
                .get(TARGET_ORIGIN)
                .map(|it| it.parse::<f64>())
                .transpose()?;
            for &value in &values {
                write(vec![origin.map_or(value.to_string(), |it| {
                    (it + f64::from(value)).to_string()
                })])?;
            }
        }
        _ => bail!("the model is not one that `train` writes"),
    }
    Ok(out.flush()?)
}
