//! Networks, classifiers and regressors as files.

use super::container;
use super::estimator_parts::{take_classifier, take_regressor};
use super::network_tensors::take_described_network;
use crate::architecture::Architecture;
use crate::error::Result;
use crate::estimators::{Classifier, Regressor};
use crate::float::Float;
use crate::formats::container::Container;
use crate::formats::estimator_parts::{Sink, Source, put_classifier, put_regressor};
use crate::formats::network_tensors::{put_network, take_network};
use crate::formats::tensors::Tensors;
use crate::network::Network;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use serde::de::DeserializeOwned;

/// `save` and `load` for a type that has `to_bytes` and `from_bytes`.
macro_rules! save_and_load {
    () => {
        /// Writes a safetensors file, atomically: if that fails, an earlier file stays whole.
        ///
        /// # Errors
        /// As [`to_bytes`](Self::to_bytes), or the file cannot be written.
        #[cfg(feature = "files")]
        pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<()> {
            super::disk::write(path.as_ref(), &self.to_bytes()?)
        }

        /// Reads a file that [`save`](Self::save) wrote.
        ///
        /// # Errors
        /// As [`from_bytes`](Self::from_bytes), or the file cannot be read.
        #[cfg(feature = "files")]
        pub fn load(path: impl AsRef<std::path::Path>) -> Result<Self> {
            Self::from_bytes(&super::disk::read(path.as_ref())?)
        }
    };
}

/// Builds a model of this kind from its description, which must use up the tensors.
fn read<'a, D: DeserializeOwned, M>(
    container: Container<'a>,
    kind: &str,
    take: impl FnOnce(&mut Tensors<'a>, D) -> Result<M>,
) -> Result<M> {
    let (description, mut tensors) = container.describe(kind)?;
    let model = take(&mut tensors, description)?;
    tensors.expect_none_left().map(|()| model)
}

impl<F: Float> Network<F> {
    /// The contents of a model file. Equal networks give equal bytes.
    ///
    /// # Errors
    /// A parameter is not finite.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut tensors = Tensors::default();
        put_network(&mut tensors, "", self)?;
        let description = super::schema::Network::of(self);
        let format = if description.architecture.fits_format_1() {
            1
        } else {
            container::NEWEST_FORMAT
        };
        container::write_in(format, "network", description, tensors)
    }

    /// Reads a model file, of either float type. With `include_bytes!`, the model is part of the
    /// program.
    ///
    /// # Errors
    /// The bytes are damaged or hold something else, or a parameter does not fit `F`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        read(Container::open(bytes)?, "network", take_described_network)
    }

    save_and_load!();
}

impl<F: Float> Classifier<F> {
    /// The contents of a model file: the weights, the scaling, the class names and the entries.
    ///
    /// # Errors
    /// The entries are over 100 MB.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut tensors = Tensors::default();
        let description = put_classifier(&mut tensors, self)?;
        container::write("classifier", description, tensors)
    }

    /// Reads a model file, of either float type.
    ///
    /// # Errors
    /// The bytes are damaged, or hold something else.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        read(Container::open(bytes)?, "classifier", take_classifier)
    }

    save_and_load!();
}

impl<F: Float> Regressor<F> {
    /// The contents of a model file: the weights, the scaling and the entries.
    ///
    /// # Errors
    /// The entries are over 100 MB.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut tensors = Tensors::default();
        let description = put_regressor(&mut tensors, self)?;
        container::write("regressor", description, tensors)
    }

    /// Reads a model file, of either float type.
    ///
    /// # Errors
    /// The bytes are damaged, or hold something else.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        read(Container::open(bytes)?, "regressor", take_regressor)
    }

    save_and_load!();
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
        let container = Container::open(bytes)?;
        match container.kind.as_str() {
            "classifier" => read(container, "classifier", take_classifier).map(Self::Classifier),
            "regressor" => read(container, "regressor", take_regressor).map(Self::Regressor),
            _ => read(container, "network", take_described_network).map(Self::Network),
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

    save_and_load!();
}

impl<F: Float> Sink<F> for Tensors<'_> {
    fn put_vector(&mut self, name: &str, values: &[F]) {
        Tensors::put_vector(self, name, values);
    }

    fn put_member(&mut self, index: usize, member: &Network<F>) -> Result<()> {
        put_network(self, &format!("members.{index}."), member)
    }
}

impl<F: Float> Source<F> for Tensors<'_> {
    fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    fn take_vector(&mut self, name: &str) -> Result<Vec<F>> {
        Tensors::take_vector(self, name)
    }

    fn take_member(&mut self, index: usize, architecture: Architecture) -> Result<Network<F>> {
        take_network(self, &format!("members.{index}."), architecture)
    }
}
