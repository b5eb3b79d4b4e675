//! An estimator as a description and named numbers, which files and serde each store in their own
//! way.

use super::schema;
use crate::activation::Activation;
use crate::architecture::Architecture;
use crate::error::{Result, bad_file};
use crate::estimators::{
    CategoryTable, Classes, Classifier, Curve, Ensemble, Preparation, Regressor, Scaler,
};
use crate::float::Float;
use crate::network::Network;
use alloc::vec::Vec;
use alloc::{format, vec};
use ndarray::Array2;

/// Where an estimator's numbers go.
pub trait Sink<F: Float> {
    fn put_vector(&mut self, name: &str, values: &[F]);
    fn put_member(&mut self, index: usize, member: &Network<F>) -> Result<()>;
}

/// Where they come from. Each value is finite.
pub trait Source<F: Float> {
    fn has(&self, name: &str) -> bool;
    fn take_vector(&mut self, name: &str) -> Result<Vec<F>>;
    fn take_member(&mut self, index: usize, architecture: Architecture) -> Result<Network<F>>;
}

pub fn put_classifier<F: Float>(
    sink: &mut impl Sink<F>,
    model: &Classifier<F>,
) -> Result<schema::Estimator> {
    Ok(schema::Estimator {
        classes: model.classes.names.clone(),
        integer_labels: model.classes.integers.is_some(),
        ..put_ensemble(sink, &model.ensemble)?
    })
}

pub fn take_classifier<F: Float>(
    source: &mut impl Source<F>,
    mut saved: schema::Estimator,
) -> Result<Classifier<F>> {
    let names = core::mem::take(&mut saved.classes);
    let classes = if saved.integer_labels {
        Classes::of_integers(names)
            .ok_or_else(|| bad_file("one of its integer labels is no integer"))?
    } else {
        Classes::named(names)
    };
    let ensemble = take_ensemble(source, saved)?;
    let last = ensemble.members[0].architecture().last();
    let gives_probabilities = matches!(
        (last.activation, last.outputs),
        (Activation::Sigmoid, _) | (Activation::Softmax, 2..)
    );
    let count = classes.names.len();
    if !gives_probabilities || count != last.outputs {
        return Err(bad_file(format!(
            "its {count} classes do not fit its last layer"
        )));
    }
    Ok(Classifier { ensemble, classes })
}

pub fn put_regressor<F: Float>(
    sink: &mut impl Sink<F>,
    model: &Regressor<F>,
) -> Result<schema::Estimator> {
    put_scaler(sink, "targets", &model.targets);
    for (target, sizes) in model.errors.iter().enumerate() {
        sink.put_vector(&format!("errors.{target}"), sizes);
    }
    Ok(schema::Estimator {
        origin: model.origin,
        ..put_ensemble(sink, &model.ensemble)?
    })
}

pub fn take_regressor<F: Float>(
    source: &mut impl Source<F>,
    saved: schema::Estimator,
) -> Result<Regressor<F>> {
    let origin = saved.origin;
    let ensemble = take_ensemble(source, saved)?;
    let targets = take_scaler(source, "targets", ensemble.outputs())?;
    let mut errors = Vec::new();
    if source.has("errors.0") {
        for target in 0..ensemble.outputs() {
            errors.push(source.take_vector(&format!("errors.{target}"))?);
        }
    }
    Ok(Regressor {
        ensemble,
        targets,
        origin,
        errors,
    })
}

fn put_ensemble<F: Float>(
    sink: &mut impl Sink<F>,
    ensemble: &Ensemble<F>,
) -> Result<schema::Estimator> {
    let Preparation {
        scaler,
        tables,
        curves,
    } = &ensemble.preparation;
    put_scaler(sink, "inputs", scaler);
    for CategoryTable {
        column,
        common,
        statistics,
    } in tables
    {
        sink.put_vector(&format!("categories.{column}.common"), common);
        sink.put_vector(
            &format!("categories.{column}.statistics"),
            &Vec::from_iter(statistics.iter().copied()),
        );
    }
    for Curve {
        column,
        knots,
        values,
    } in curves
    {
        sink.put_vector(&format!("curves.{column}.knots"), knots);
        sink.put_vector(&format!("curves.{column}.values"), values);
    }
    sink.put_vector("members.weight", &ensemble.weights);
    let mut later_architectures = Vec::new();
    for (index, member) in ensemble.members.iter().enumerate() {
        sink.put_member(index, member)?;
        if index > 0 && member.architecture() != ensemble.members[index - 1].architecture() {
            later_architectures.push((index, schema::Architecture::of(member)));
        }
    }
    Ok(schema::Estimator {
        architecture: schema::Architecture::of(&ensemble.members[0]),
        members: ensemble.members.len(),
        clip: scaler.knees.is_some(),
        classes: Vec::new(),
        integer_labels: false,
        entries: ensemble.entries.clone(),
        later_architectures,
        categories: tables
            .iter()
            .map(|it| (it.column, it.statistics.nrows()))
            .collect(),
        curves: curves.iter().map(|curve| curve.column).collect(),
        origin: 0.0,
    })
}

fn take_ensemble<F: Float>(
    source: &mut impl Source<F>,
    saved: schema::Estimator,
) -> Result<Ensemble<F>> {
    let mut architecture = saved.architecture.checked()?;
    let preparation = take_preparation(source, &saved, architecture.inputs())?;
    let ends = |it: &Architecture| (it.inputs(), it.outputs(), it.last().activation);
    let first_ends = ends(&architecture);
    let mut later = saved.later_architectures.iter().peekable();
    let mut members = Vec::new();
    for index in 0..saved.members.max(1) {
        if let Some((_, next)) = later.next_if(|(first, _)| *first == index) {
            architecture = next.checked()?;
        }
        if ends(&architecture) != first_ends {
            return Err(bad_file(format!(
                "its member {index} has other inputs or outputs than the first"
            )));
        }
        members.push(source.take_member(index, architecture.clone())?);
    }
    // Format 1 weighs all alike.
    let mut weights = vec![F::one(); members.len()];
    if source.has("members.weight") {
        weights = source.take_vector("members.weight")?;
    }
    if weights.len() != members.len() || weights.iter().any(|&weight| weight <= F::zero()) {
        return Err(bad_file("each member must have a weight above 0"));
    }
    Ok(Ensemble {
        preparation,
        members,
        weights,
        entries: saved.entries,
    })
}

fn take_preparation<F: Float>(
    source: &mut impl Source<F>,
    saved: &schema::Estimator,
    features: usize,
) -> Result<Preparation<F>> {
    let mut tables = Vec::new();
    for &(column, count) in &saved.categories {
        let common = source.take_vector(&format!("categories.{column}.common"))?;
        let values = source.take_vector(&format!("categories.{column}.statistics"))?;
        let shape = values.len().checked_div(count).map(|width| (count, width));
        let statistics = shape
            .filter(|it| it.0 * it.1 == values.len())
            .and_then(|it| Array2::from_shape_vec(it, values).ok());
        let statistics = statistics.ok_or_else(|| {
            bad_file(format!(
                "column {column} must have statistics for each code"
            ))
        })?;
        tables.push(CategoryTable {
            column,
            common,
            statistics,
        });
    }
    let mut curves = Vec::new();
    for &column in &saved.curves {
        let knots = source.take_vector(&format!("curves.{column}.knots"))?;
        let values = source.take_vector(&format!("curves.{column}.values"))?;
        if knots.len() < 2 || knots.len() != values.len() || !knots.is_sorted() {
            return Err(bad_file(format!(
                "the curve of column {column} must have ascending knots, each with a value"
            )));
        }
        curves.push(Curve {
            column,
            knots,
            values,
        });
    }

    let added = curves.len() + tables.iter().map(CategoryTable::width).sum::<usize>();
    let inputs = features.saturating_sub(added);
    let mut columns = tables
        .iter()
        .map(|it| it.column)
        .chain(curves.iter().map(|it| it.column));
    if columns.any(|column| column >= inputs) {
        return Err(bad_file("its categories or curves do not fit its inputs"));
    }
    let mut scaler = take_scaler(source, "inputs", inputs)?;
    if saved.clip {
        scaler.knees = Some(take_knees(source, inputs)?);
    }
    Ok(Preparation {
        scaler,
        tables,
        curves,
    })
}

fn put_scaler<F: Float>(sink: &mut impl Sink<F>, name: &str, scaler: &Scaler<F>) {
    sink.put_vector(&format!("{name}.centre"), &scaler.centres);
    sink.put_vector(&format!("{name}.spread"), &scaler.spreads);
    if let Some(knees) = &scaler.knees {
        sink.put_vector(&format!("{name}.knee"), knees);
    }
}

fn take_scaler<F: Float>(
    source: &mut impl Source<F>,
    name: &str,
    columns: usize,
) -> Result<Scaler<F>> {
    let centres = source.take_vector(&format!("{name}.centre"))?;
    let spreads = source.take_vector(&format!("{name}.spread"))?;
    let can_divide = |spread: &F| spread.is_zero() || *spread >= F::min_positive_value();
    if centres.len() != columns || spreads.len() != columns || !spreads.iter().all(can_divide) {
        return Err(bad_file(format!(
            "the scaling of the {name} must have {columns} columns, with spreads of at least 0"
        )));
    }
    Ok(Scaler {
        centres,
        spreads,
        knees: None,
    })
}

/// Format 1 stores no knees, because all of its columns have the same.
fn take_knees<F: Float>(source: &mut impl Source<F>, columns: usize) -> Result<Vec<F>> {
    if !source.has("inputs.knee") {
        return Ok(vec![F::of(3.0); columns]);
    }
    let knees = source.take_vector("inputs.knee")?;
    if knees.len() != columns || knees.iter().any(|&knee| knee <= F::zero()) {
        return Err(bad_file(format!(
            "the inputs must have {columns} knees, each above 0"
        )));
    }
    Ok(knees)
}
