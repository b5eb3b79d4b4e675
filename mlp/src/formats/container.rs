//! The container of every kind: safetensors, with one metadata key that holds JSON.

use crate::error::{Result, bad_file};
use crate::formats::tensors::Tensors;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

pub const NEWEST_FORMAT: u32 = 2;
pub const KEY: &str = "mlp";
/// How the JSON starts. The checksum follows, and covers all after its comma.
const OPENING: &str = "{\"checksum\":";

#[derive(Serialize, Deserialize)]
struct Header<T> {
    format: u32,
    kind: String,
    model: T,
}

/// A file of this kind, with the description `model`.
pub fn write(kind: &str, model: impl Serialize, tensors: Tensors<'_>) -> Result<Vec<u8>> {
    write_in(NEWEST_FORMAT, kind, model, tensors)
}

/// The same in a format that has all that the model needs, so that older releases open it too.
pub fn write_in(
    format: u32,
    kind: &str,
    model: impl Serialize,
    tensors: Tensors<'_>,
) -> Result<Vec<u8>> {
    let header = Header {
        format,
        kind: kind.into(),
        model,
    };
    let fields = serde_json::to_string(&header)
        .map_err(bad_file)?
        .split_off(1);
    let json = format!("{OPENING}{},{fields}", tensors.checksum(&fields));
    tensors.into_bytes([(KEY.into(), json)].into())
}

/// A file whose version and checksum have been checked.
pub struct Container<'a> {
    pub kind: String,
    json: String,
    tensors: Tensors<'a>,
}

impl<'a> Container<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let (mut metadata, tensors) = Tensors::parse(bytes)?;
        let json = metadata.remove(KEY).ok_or_else(|| {
            bad_file("it has no \"mlp\" metadata; for a file from PyTorch, use StateDict")
        })?;
        let Header {
            format,
            kind,
            model: serde::de::IgnoredAny,
        } = serde_json::from_str(&json).map_err(bad_file)?;
        if !(1..=NEWEST_FORMAT).contains(&format) {
            return Err(bad_file(format!(
                "its format is version {format}, and this release reads up to {NEWEST_FORMAT}"
            )));
        }
        let parts = json
            .strip_prefix(OPENING)
            .and_then(|rest| rest.split_once(','));
        if parts.is_none_or(|(checksum, fields)| checksum != tensors.checksum(fields).to_string()) {
            return Err(bad_file(
                "its checksum does not match, so it was damaged or edited",
            ));
        }
        Ok(Self {
            kind,
            json,
            tensors,
        })
    }

    /// Its description, if it is of this kind, and its tensors. A reader must use those up.
    pub fn describe<D: DeserializeOwned>(self, kind: &str) -> Result<(D, Tensors<'a>)> {
        if self.kind != kind {
            return Err(bad_file(format!("it holds a {}, not a {kind}", self.kind)));
        }
        let header: Header<D> = serde_json::from_str(&self.json).map_err(bad_file)?;
        Ok((header.model, self.tensors))
    }
}
