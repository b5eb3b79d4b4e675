//! Model files: safetensors, with one metadata key that holds JSON. `docs/file-format.md` specifies them.

#[cfg(feature = "files")]
pub mod disk;
mod network;
pub mod tensors;

use crate::{Error, Result};
use alloc::{format, string::String, string::ToString, vec::Vec};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tensors::Tensors;

const KEY: &str = "mlp";
const FORMAT_VERSION: u32 = 1;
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

/// A file of this kind, with the description `model`.
pub fn write(kind: &str, model: impl Serialize, tensors: Tensors<'_>) -> Result<Vec<u8>> {
    let header = Header { format: FORMAT_VERSION, kind: kind.into(), model };
    let fields = serde_json::to_string(&header).map_err(bad_file)?.split_off(1);
    tensors.into_bytes(KEY, |tensors| format!("{OPENING}{},{fields}", tensors.checksum(&fields)))
}

/// The description and the tensors of a file of this kind.
pub fn read<'a, T: DeserializeOwned>(kind: &str, bytes: &'a [u8]) -> Result<(T, Tensors<'a>)> {
    let (json, tensors) = Tensors::parse(bytes, KEY)?;
    let json = json.ok_or_else(|| {
        bad_file("it has no \"mlp\" metadata; for a PyTorch state_dict, use Network::load_state_dict")
    })?;
    let Header { format, kind: found, model: serde::de::IgnoredAny } =
        serde_json::from_str(&json).map_err(bad_file)?;
    if format != FORMAT_VERSION {
        return Err(bad_file(format!(
            "its format is version {format}, and this release reads {FORMAT_VERSION}"
        )));
    }
    let parts = json.strip_prefix(OPENING).and_then(|rest| rest.split_once(','));
    if parts.is_none_or(|(checksum, fields)| checksum != tensors.checksum(fields).to_string()) {
        return Err(bad_file("its checksum does not match, so it was damaged or edited"));
    }
    if found != kind {
        return Err(bad_file(format!("it holds a {found}, not a {kind}")));
    }
    Ok((serde_json::from_str::<Header<T>>(&json).map_err(bad_file)?.model, tensors))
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
            crate::files::disk::write(path.as_ref(), &self.to_bytes()?)
        }

        /// Reads a file that [`save`](Self::save) wrote.
        ///
        /// # Errors
        /// As [`from_bytes`](Self::from_bytes), or the file cannot be read.
        #[cfg(feature = "files")]
        pub fn load(path: impl AsRef<std::path::Path>) -> Result<Self> {
            Self::from_bytes(&crate::files::disk::read(path.as_ref())?)
        }
    };
}
pub(crate) use save_and_load;
