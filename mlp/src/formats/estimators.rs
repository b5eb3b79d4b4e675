//! Classifiers and regressors as files.

use super::{Contents, Description, bad_file, tensors::Tensors};
use crate::activation::Activation;
use crate::error::Result;
use crate::estimators::{Classes, Classifier, Ensemble, Regressor, Scaler};
use crate::float::Float;
use crate::network::{Layers, Network};
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use serde::{Deserialize, Serialize};

/// All of an estimator that is not a tensor.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Estimator {
    architecture: Layers,
    members: usize,
    clip: bool,
    /// Empty for a regressor.
    classes: Vec<String>,
    /// Whether the classes spell the integers that were the labels. Format 1 lacks it.
    #[serde(default)]
    integer_labels: bool,
    entries: BTreeMap<String, String>,
}

fn put_scaler<F: Float>(tensors: &mut Tensors<'_>, name: &str, scaler: &Scaler<F>) {
    tensors.put(format!("{name}.centre"), &[scaler.centres.len()], &scaler.centres);
    tensors.put(format!("{name}.spread"), &[scaler.spreads.len()], &scaler.spreads);
    if let Some(knees) = &scaler.knees {
        tensors.put(format!("{name}.knee"), &[knees.len()], knees);
    }
}

fn take_scaler<F: Float>(tensors: &mut Tensors<'_>, name: &str, columns: usize) -> Result<Scaler<F>> {
    let scaler = Scaler {
        centres: tensors.take_vector(&format!("{name}.centre"))?,
        spreads: tensors.take_vector(&format!("{name}.spread"))?,
        knees: None,
    };
    let usable =
        scaler.spreads.iter().all(|spread: &F| spread.is_zero() || *spread >= F::min_positive_value());
    if [scaler.centres.len(), scaler.spreads.len()] != [columns; 2] || !usable {
        return Err(bad_file(format!(
            "the scaling of the {name} must have {columns} columns, with spreads of at least 0"
        )));
    }
    Ok(scaler)
}

/// Format 1 stores no knees, because all of its columns have the same.
fn take_knees<F: Float>(tensors: &mut Tensors<'_>, columns: usize) -> Result<Vec<F>> {
    if !tensors.0.contains_key("inputs.knee") {
        return Ok(alloc::vec![F::of(3.0); columns]);
    }
    let knees = tensors.take_vector::<F>("inputs.knee")?;
    if knees.len() != columns || knees.iter().any(|&knee| knee <= F::zero()) {
        return Err(bad_file(format!("the inputs must have {columns} knees, each above 0")));
    }
    Ok(knees)
}

fn write<F: Float>(
    kind: &str,
    ensemble: &Ensemble<F>,
    classes: &Classes,
    mut tensors: Tensors<'_>,
) -> Result<Vec<u8>> {
    let Ensemble { scaler, members, entries } = ensemble;
    put_scaler(&mut tensors, "inputs", scaler);
    members
        .iter()
        .enumerate()
        .try_for_each(|(index, member)| tensors.put_network(&format!("members.{index}."), member))?;
    let description = Estimator {
        architecture: Layers::of(&members[0].plan.architecture),
        members: members.len(),
        clip: scaler.knees.is_some(),
        classes: classes.names.clone(),
        integer_labels: classes.integers.is_some(),
        entries: entries.clone(),
    };
    super::write(kind, description, tensors)
}

impl Estimator {
    fn take<F: Float>(self, tensors: &mut Tensors<'_>) -> Result<(Ensemble<F>, Vec<String>)> {
        let Self { architecture, members, clip, classes, entries, .. } = self;
        let architecture = architecture.checked()?;
        let mut scaler = take_scaler(tensors, "inputs", architecture.inputs())?;
        if clip {
            scaler.knees = Some(take_knees(tensors, architecture.inputs())?);
        }
        let members = (0..members.max(1))
            .map(|index| tensors.take_network(&format!("members.{index}."), architecture.clone()));
        Ok((Ensemble { scaler, members: members.collect::<Result<_>>()?, entries }, classes))
    }

    fn classifier<F: Float>(self, tensors: &mut Tensors<'_>) -> Result<Classifier<F>> {
        let integer_labels = self.integer_labels;
        let (ensemble, classes) = self.take::<F>(tensors)?;
        let last = ensemble.members[0].plan.architecture.last();
        let fits =
            matches!((last.activation, last.outputs), (Activation::Sigmoid, _) | (Activation::Softmax, 2..));
        if !fits || classes.len() != last.outputs {
            return Err(bad_file(format!("its {} classes do not fit its last layer", classes.len())));
        }
        let classes = if integer_labels {
            Classes::of_integers(classes)
                .ok_or_else(|| bad_file("one of its integer labels is no integer"))?
        } else {
            Classes::named(classes)
        };
        Ok(Classifier { ensemble, classes })
    }

    fn regressor<F: Float>(self, tensors: &mut Tensors<'_>) -> Result<Regressor<F>> {
        let (ensemble, _) = self.take::<F>(tensors)?;
        Ok(Regressor { targets: take_scaler(tensors, "targets", ensemble.members[0].outputs())?, ensemble })
    }
}

impl<F: Float> Classifier<F> {
    /// The contents of a model file: the weights, the scaling, the class names and the entries.
    ///
    /// # Errors
    /// The entries are over 100 MB.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        write("classifier", &self.ensemble, &self.classes, Tensors::default())
    }

    /// Reads a model file, of either float type.
    ///
    /// # Errors
    /// The bytes are damaged, or hold something else.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Contents::open(bytes)?.read("classifier", Estimator::classifier)
    }

    super::save_and_load!();
}

impl<F: Float> Regressor<F> {
    /// The contents of a model file: the weights, the scaling and the entries.
    ///
    /// # Errors
    /// The entries are over 100 MB.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut tensors = Tensors::default();
        put_scaler(&mut tensors, "targets", &self.targets);
        write("regressor", &self.ensemble, &Classes::default(), tensors)
    }

    /// Reads a model file, of either float type.
    ///
    /// # Errors
    /// The bytes are damaged, or hold something else.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Contents::open(bytes)?.read("regressor", Estimator::regressor)
    }

    super::save_and_load!();
}

/// Whatever a model file holds, for programs that do not know in advance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, clippy::large_enum_variant)]
pub enum Model<F: Float> {
    Network(Network<F>),
    Classifier(Classifier<F>),
    Regressor(Regressor<F>),
}

impl<F: Float> Model<F> {
    /// The contents of its file.
    ///
    /// # Errors
    /// A parameter is not finite.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        match self {
            Self::Network(model) => model.to_bytes(),
            Self::Classifier(model) => model.to_bytes(),
            Self::Regressor(model) => model.to_bytes(),
        }
    }

    /// Reads a model file of any of the three kinds.
    ///
    /// # Errors
    /// The bytes are damaged, or hold something else.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let contents = Contents::open(bytes)?;
        match contents.kind.as_str() {
            "classifier" => contents.read("classifier", Estimator::classifier).map(Self::Classifier),
            "regressor" => contents.read("regressor", Estimator::regressor).map(Self::Regressor),
            _ => contents.read("network", Description::take_network).map(Self::Network),
        }
    }

    /// The text of your own that was saved with it.
    pub fn entries(&self) -> &BTreeMap<String, String> {
        match self {
            Self::Network(model) => model.entries(),
            Self::Classifier(model) => model.entries(),
            Self::Regressor(model) => model.entries(),
        }
    }

    super::save_and_load!();
}
