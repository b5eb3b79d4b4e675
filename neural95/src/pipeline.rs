//! The filter and the reader, chained and saved.

use crate::{Engine, Error, Learning, Result, Symbol, SymbolSet};
use mlp::{Activation, Network};
use std::path::Path;

/// The entry of a model file that holds what is not a weight.
const ENTRY: &str = "neural95";

#[derive(serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Description {
    width: usize,
    height: usize,
    symbols: Vec<Symbol>,
    filter: Learning,
    reader: Learning,
}

/// A filter that cleans an image, and a reader that names it.
#[derive(Clone, Debug, PartialEq)]
pub struct Pipeline {
    pub(crate) set: SymbolSet,
    pub(crate) filter: Engine,
    pub(crate) reader: Engine,
}

/// What a [`Pipeline`] makes of an image.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// The filter's image.
    pub cleaned: Vec<f32>,
    /// The reader's output for each symbol, given that image.
    pub scores: Vec<f32>,
    /// The symbol with the highest score.
    pub index: usize,
    /// Its name.
    pub name: String,
}

impl Pipeline {
    /// Chains two engines.
    ///
    /// # Errors
    /// Their sizes do not fit the set.
    pub fn new(set: SymbolSet, filter: Engine, reader: Engine) -> Result<Self> {
        let pixels = set.width() * set.height();
        let count = set.symbols().len();
        for (what, expected, found) in [
            ("the filter's input", pixels, filter.sizes()[0]),
            ("the filter's output", pixels, filter.sizes()[2]),
            ("the reader's input", pixels, reader.sizes()[0]),
            ("the reader's output", count, reader.sizes()[2]),
        ] {
            if found != expected {
                return Err(Error::Length {
                    what,
                    expected,
                    found,
                });
            }
        }
        Ok(Self {
            set,
            filter,
            reader,
        })
    }

    /// The symbols that it knows.
    pub fn set(&self) -> &SymbolSet {
        &self.set
    }

    /// The engine from a noisy image to the clean one.
    pub fn filter(&self) -> &Engine {
        &self.filter
    }

    /// The engine from an image to a score for each symbol.
    pub fn reader(&self) -> &Engine {
        &self.reader
    }

    /// Cleans an image and names it.
    ///
    /// # Errors
    /// It has another size, or a value outside 0 to 1.
    pub fn read(&mut self, image: &[f32]) -> Result<Reading> {
        let cleaned = self.filter.answer(image)?.to_vec();
        let scores = self.reader.answer(&cleaned)?.to_vec();
        let index = (0..scores.len()).fold(0, |best, index| {
            if scores[index] > scores[best] {
                index
            } else {
                best
            }
        });
        Ok(Reading {
            cleaned,
            scores,
            index,
            name: self.set.symbols()[index].name.clone(),
        })
    }

    /// The contents of an `mlp` model file, in which the two engines are one network of four
    /// layers.
    ///
    /// # Errors
    /// A weight is not finite.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(self.to_network()?.to_bytes()?)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) made.
    ///
    /// # Errors
    /// The bytes are damaged, or hold something else.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_network(&Network::from_bytes(bytes)?)
    }

    /// Writes that file, atomically.
    ///
    /// # Errors
    /// As [`to_bytes`](Self::to_bytes), or the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Ok(self.to_network()?.save(path)?)
    }

    /// Reads that file.
    ///
    /// # Errors
    /// As [`from_bytes`](Self::from_bytes), or the file cannot be read.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_network(&Network::load(path)?)
    }

    fn to_network(&self) -> Result<Network<f32>> {
        let Self {
            set,
            filter,
            reader,
        } = self;
        let parameters = [
            filter.to_network()?.parameters(),
            reader.to_network()?.parameters(),
        ]
        .concat();
        let widths = [&filter.sizes()[1..], &reader.sizes()[1..]].concat();
        let mut network = Network::builder(filter.sizes()[0])
            .layers(&widths, Activation::Sigmoid)
            .build_from(&parameters)?;
        let width = set.width();
        let height = set.height();
        let symbols = set.symbols().into();
        let description = Description {
            width,
            height,
            symbols,
            filter: filter.learning(),
            reader: reader.learning(),
        };
        network.entries_mut().insert(
            ENTRY.into(),
            serde_json::to_string(&description).expect("it is plain data"),
        );
        Ok(network)
    }

    fn from_network(network: &Network<f32>) -> Result<Self> {
        let layers: Vec<_> = network.layers().collect();
        let (Some(json), &[a, b, c, d]) = (network.entries().get(ENTRY), &layers[..]) else {
            return Err(mlp::Error::Format(
                "it holds a network, but not a neural95 pipeline".into(),
            )
            .into());
        };
        let Description {
            width,
            height,
            symbols,
            filter,
            reader,
        } = serde_json::from_str(json).map_err(|cause| mlp::Error::Format(cause.to_string()))?;
        Self::new(
            SymbolSet::new(width, height, symbols)?,
            Engine::from_layers([a, b], filter)?,
            Engine::from_layers([c, d], reader)?,
        )
    }
}
