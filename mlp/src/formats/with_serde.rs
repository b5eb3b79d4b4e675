//! Networks and estimators through serde. What is read passes the same checks as a file.
//!
//! The two structs here are as frozen as the [`schema`].

use super::estimator_parts::{take_classifier, take_regressor};
use super::schema;
use crate::architecture::Architecture;
use crate::error::{Result, bad_file};
use crate::estimators::{Classifier, Regressor};
use crate::float::Float;
use crate::formats::estimator_parts::{Sink, Source, put_classifier, put_regressor};
use crate::network::Network;
use alloc::borrow::Cow;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use mlp_simd::scan;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Network", deny_unknown_fields)]
struct PlainNetwork<'a, F: Clone> {
    architecture: schema::Architecture,
    parameters: Cow<'a, [F]>,
    entries: Cow<'a, BTreeMap<String, String>>,
}

/// Refuses a parameter that is not finite.
impl<F: Float + Serialize> Serialize for Network<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.check_parameters().map_err(ser::Error::custom)?;
        let plain = PlainNetwork {
            architecture: schema::Architecture::of(self),
            parameters: Cow::Borrowed(self.parameters()),
            entries: Cow::Borrowed(self.entries()),
        };
        plain.serialize(serializer)
    }
}

impl<'de, F: Float + Deserialize<'de>> Deserialize<'de> for Network<F> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let plain = PlainNetwork::<F>::deserialize(deserializer)?;
        let architecture = plain.architecture.checked().map_err(de::Error::custom)?;
        let mut network =
            Self::with_parameters(architecture, &plain.parameters).map_err(de::Error::custom)?;
        *network.entries_mut() = plain.entries.into_owned();
        Ok(network)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Estimator", deny_unknown_fields)]
struct PlainEstimator<F> {
    model: schema::Estimator,
    vectors: Vectors<F>,
}

/// The scaling under the names of its tensors, and each member's flat parameters.
type Vectors<F> = BTreeMap<String, Vec<F>>;

impl<F: Float> PlainEstimator<F> {
    fn build<M>(
        mut self,
        take: impl FnOnce(&mut Vectors<F>, schema::Estimator) -> Result<M>,
    ) -> Result<M> {
        let model = take(&mut self.vectors, self.model)?;
        match self.vectors.keys().next() {
            Some(name) => Err(bad_file(format!("its vector {name} cannot be used"))),
            None => Ok(model),
        }
    }
}

impl<F: Float> Sink<F> for Vectors<F> {
    fn put_vector(&mut self, name: &str, values: &[F]) {
        self.insert(name.into(), values.into());
    }

    fn put_member(&mut self, index: usize, member: &Network<F>) -> Result<()> {
        self.put_vector(&format!("members.{index}"), member.parameters());
        Ok(())
    }
}

impl<F: Float> Source<F> for Vectors<F> {
    fn has(&self, name: &str) -> bool {
        self.contains_key(name)
    }

    fn take_vector(&mut self, name: &str) -> Result<Vec<F>> {
        let values = self
            .remove(name)
            .filter(|values| scan::first_non_finite(values).is_none());
        values.ok_or_else(|| bad_file(format!("its vector {name} is missing, or is not finite")))
    }

    fn take_member(&mut self, index: usize, architecture: Architecture) -> Result<Network<F>> {
        Network::with_parameters(
            architecture,
            &self.take_vector(&format!("members.{index}"))?,
        )
    }
}

impl<F: Float + Serialize> Serialize for Classifier<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut vectors = Vectors::default();
        let model = put_classifier(&mut vectors, self).map_err(ser::Error::custom)?;
        PlainEstimator { model, vectors }.serialize(serializer)
    }
}

impl<'de, F: Float + Deserialize<'de>> Deserialize<'de> for Classifier<F> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let plain = PlainEstimator::deserialize(deserializer)?;
        plain.build(take_classifier).map_err(de::Error::custom)
    }
}

impl<F: Float + Serialize> Serialize for Regressor<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut vectors = Vectors::default();
        let model = put_regressor(&mut vectors, self).map_err(ser::Error::custom)?;
        PlainEstimator { model, vectors }.serialize(serializer)
    }
}

impl<'de, F: Float + Deserialize<'de>> Deserialize<'de> for Regressor<F> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let plain = PlainEstimator::deserialize(deserializer)?;
        plain.build(take_regressor).map_err(de::Error::custom)
    }
}
