//! An estimator as a description and named numbers, which files and serde each store in their own
//! way.

use super::schema;
use crate::activation::Activation;
use crate::architecture::Architecture;
use crate::error::{Result, bad_file};
use crate::estimators::{Classes, Classifier, Ensemble, Regressor, Scaler};
use crate::float::Float;
use crate::network::Network;
use alloc::vec::Vec;
use alloc::{format, vec};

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
    put_ensemble(sink, &model.ensemble)
}

pub fn take_regressor<F: Float>(
    source: &mut impl Source<F>,
    saved: schema::Estimator,
) -> Result<Regressor<F>> {
    let ensemble = take_ensemble(source, saved)?;
    let targets = take_scaler(source, "targets", ensemble.members[0].outputs())?;
    Ok(Regressor { ensemble, targets })
}

fn put_ensemble<F: Float>(
    sink: &mut impl Sink<F>,
    ensemble: &Ensemble<F>,
) -> Result<schema::Estimator> {
    put_scaler(sink, "inputs", &ensemble.scaler);
    for (index, member) in ensemble.members.iter().enumerate() {
        sink.put_member(index, member)?;
    }
    Ok(schema::Estimator {
        architecture: schema::Architecture::of(&ensemble.members[0]),
        members: ensemble.members.len(),
        clip: ensemble.scaler.knees.is_some(),
        classes: Vec::new(),
        integer_labels: false,
        entries: ensemble.entries.clone(),
    })
}

fn take_ensemble<F: Float>(
    source: &mut impl Source<F>,
    saved: schema::Estimator,
) -> Result<Ensemble<F>> {
    let architecture = saved.architecture.checked()?;
    let mut scaler = take_scaler(source, "inputs", architecture.inputs())?;
    if saved.clip {
        scaler.knees = Some(take_knees(source, architecture.inputs())?);
    }
    let mut members = Vec::new();
    for index in 0..saved.members.max(1) {
        members.push(source.take_member(index, architecture.clone())?);
    }
    Ok(Ensemble {
        scaler,
        members,
        entries: saved.entries,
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
