//! Model files: safetensors, with one metadata key that holds JSON. `docs/file-format.md` specifies them.

#[cfg(feature = "files")]
pub mod disk;
mod estimators;
mod network;
mod state_dict;
pub mod tensors;

pub use estimators::Model;
pub use network::Description;
pub use state_dict::StateDict;
pub(crate) use tensors::Tensors;

use crate::error::{Error, Result};
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

const KEY: &str = "mlp";
/// How the JSON starts. The checksum follows, and covers all after its comma.
const OPENING: &str = "{\"checksum\":";

#[derive(Serialize, Deserialize)]
struct Header<T> {
    format: u32,
    kind: String,
    model: T,
}

pub fn bad_file(cause: impl ToString) -> Error {
    Error::Format(cause.to_string())
}

/// The version in which a kind is written. Each has its own, so that older releases open all that they can.
fn newest_format(kind: &str) -> u32 {
    if kind == "network" { 1 } else { 2 }
}

/// A file of this kind, with the description `model`.
pub fn write(kind: &str, model: impl Serialize, tensors: Tensors<'_>) -> Result<Vec<u8>> {
    let header = Header { format: newest_format(kind), kind: kind.into(), model };
    let fields = serde_json::to_string(&header).map_err(bad_file)?.split_off(1);
    tensors.into_bytes(KEY, |tensors| format!("{OPENING}{},{fields}", tensors.checksum(&fields)))
}

/// A file whose version and checksum have been checked.
pub struct Contents<'a> {
    pub kind: String,
    json: String,
    tensors: Tensors<'a>,
}

impl<'a> Contents<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let (mut metadata, tensors) = Tensors::parse(bytes)?;
        let json = metadata
            .remove(KEY)
            .ok_or_else(|| bad_file("it has no \"mlp\" metadata; for a file from PyTorch, use StateDict"))?;
        let Header { format, kind, model: serde::de::IgnoredAny } =
            serde_json::from_str(&json).map_err(bad_file)?;
        let newest = newest_format(&kind);
        if !(1..=newest).contains(&format) {
            return Err(bad_file(format!(
                "its format is version {format}, and this release reads up to {newest}"
            )));
        }
        let parts = json.strip_prefix(OPENING).and_then(|rest| rest.split_once(','));
        if parts.is_none_or(|(checksum, fields)| checksum != tensors.checksum(fields).to_string()) {
            return Err(bad_file("its checksum does not match, so it was damaged or edited"));
        }
        Ok(Self { kind, json, tensors })
    }

    /// Builds a model of this kind from its description, which must use up the tensors.
    pub fn read<D: DeserializeOwned, M>(
        mut self,
        kind: &str,
        build: impl FnOnce(D, &mut Tensors<'a>) -> Result<M>,
    ) -> Result<M> {
        if self.kind != kind {
            return Err(bad_file(format!("it holds a {}, not a {kind}", self.kind)));
        }
        let model =
            build(serde_json::from_str::<Header<D>>(&self.json).map_err(bad_file)?.model, &mut self.tensors)?;
        self.tensors.expect_none_left().map(|()| model)
    }
}

/// `save` and `load` for a type that has `to_bytes` and `from_bytes`.
macro_rules! save_and_load {
    () => {
        /// Writes a safetensors file, atomically: if that fails, an earlier file stays whole.
        ///
        /// # Errors
        /// As [`to_bytes`](Self::to_bytes), or the file cannot be written.
        #[cfg(feature = "files")]
        pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<()> {
            crate::formats::disk::write(path.as_ref(), &self.to_bytes()?)
        }

        /// Reads a file that [`save`](Self::save) wrote.
        ///
        /// # Errors
        /// As [`from_bytes`](Self::from_bytes), or the file cannot be read.
        #[cfg(feature = "files")]
        pub fn load(path: impl AsRef<std::path::Path>) -> Result<Self> {
            Self::from_bytes(&crate::formats::disk::read(path.as_ref())?)
        }
    };
}
pub(crate) use save_and_load;
