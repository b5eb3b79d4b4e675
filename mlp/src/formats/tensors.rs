//! Named tensors, in and out of safetensors.

use super::dtype;
use crate::error::{Result, bad_file};
use crate::float::Float;
use alloc::borrow::Cow;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use mlp_simd::scan;
use safetensors::tensor::{Dtype, Metadata, View};

/// The limit of safetensors, which its writer applies.
const MAX_HEADER_BYTES: usize = 100_000_000;

/// The tensors of a file. Readers take out what they use, so that what is left over can be
/// reported.
#[derive(Default)]
pub struct Tensors<'a>(pub BTreeMap<String, Tensor<'a>>);

#[derive(Clone)]
pub struct Tensor<'a> {
    dtype: Dtype,
    pub shape: Vec<usize>,
    bytes: Cow<'a, [u8]>,
}

impl<'a> Tensors<'a> {
    /// The metadata and the tensors. Nothing is allocated on the word of a size in the file.
    pub fn parse(bytes: &'a [u8]) -> Result<(BTreeMap<String, String>, Self)> {
        // `SafeTensors::deserialize` adds the file's lengths without a check for overflow.
        let (length, rest) = bytes
            .split_first_chunk()
            .ok_or_else(|| bad_file("it is shorter than 8 bytes"))?;
        let parts = usize::try_from(u64::from_le_bytes(*length))
            .ok()
            .and_then(|length| rest.split_at_checked(length));
        let (header, data) = parts.ok_or_else(|| bad_file(why_not_safetensors(bytes)))?;
        if header.len() > MAX_HEADER_BYTES {
            return Err(bad_file(format!(
                "its header has {} bytes, and the limit is 100 MB",
                header.len()
            )));
        }
        let metadata: Metadata = serde_json::from_slice(header)
            .map_err(|cause| bad_file(format!("its header is damaged: {cause}")))?;
        if metadata.data_len() != data.len() {
            return Err(bad_file(format!(
                "its tensors need {} bytes, but it has {}",
                metadata.data_len(),
                data.len()
            )));
        }
        let tensors = metadata.tensors().into_iter().map(|(name, info)| {
            let bytes = data[info.data_offsets.0..info.data_offsets.1].into();
            (
                name,
                Tensor {
                    dtype: info.dtype,
                    shape: info.shape.clone(),
                    bytes,
                },
            )
        });
        let entries = metadata
            .metadata()
            .iter()
            .flatten()
            .map(|(key, value)| (key.clone(), value.clone()));
        Ok((entries.collect(), Self(tensors.collect())))
    }

    pub fn into_bytes(self, metadata: BTreeMap<String, String>) -> Result<Vec<u8>> {
        safetensors::serialize(self.0, Some(metadata.into_iter().collect())).map_err(bad_file)
    }

    /// CRC-32 of `text`, and then of each tensor's name and bytes, in the order of the names.
    pub fn checksum(&self, text: &str) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(text.as_bytes());
        for (name, tensor) in &self.0 {
            hasher.update(name.as_bytes());
            hasher.update(&tensor.bytes);
        }
        hasher.finalize()
    }

    pub fn put<F: Float>(&mut self, name: String, shape: &[usize], values: &[F]) {
        let (dtype, bytes) = dtype::encode(values);
        self.0.insert(
            name,
            Tensor {
                dtype,
                shape: shape.into(),
                bytes: bytes.into(),
            },
        );
    }

    pub fn put_vector<F: Float>(&mut self, name: &str, values: &[F]) {
        self.put(name.into(), &[values.len()], values);
    }

    pub fn take(&mut self, name: &str, shape: &[usize]) -> Result<Tensor<'a>> {
        self.get(name, shape)?;
        Ok(self.0.remove(name).expect("it was just found"))
    }

    /// A tensor of this shape, whose values can be read.
    pub fn get(&self, name: &str, shape: &[usize]) -> Result<&Tensor<'a>> {
        let tensor = self
            .0
            .get(name)
            .ok_or_else(|| bad_file(format!("the tensor {name} is missing")))?;
        if tensor.shape != shape {
            return Err(bad_file(format!(
                "the tensor {name} must have shape {shape:?}, got {:?}",
                tensor.shape
            )));
        }
        if !dtype::is_readable(tensor.dtype) {
            return Err(bad_file(format!(
                "the tensor {name} must be F16, BF16, F32 or F64, got {}",
                tensor.dtype
            )));
        }
        Ok(tensor)
    }

    /// A vector of finite values, of any length.
    pub fn take_vector<F: Float>(&mut self, name: &str) -> Result<Vec<F>> {
        let len = self
            .0
            .get(name)
            .and_then(|tensor| tensor.shape.first().copied())
            .unwrap_or(0);
        let tensor = self.take(name, &[len])?;
        let mut values = vec![F::zero(); len];
        tensor.read_into(&mut values);
        scan::first_non_finite(&values).map_or(Ok(values), |index| {
            Err(bad_file(format!("entry {index} of {name} is not finite")))
        })
    }

    pub fn expect_none_left(&self) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        Err(bad_file(format!(
            "it has tensors that cannot be used: {}",
            self.listed()
        )))
    }

    pub fn listed(&self) -> String {
        listed(self.0.keys().map(String::as_str))
    }
}

/// `torch.save` writes a zip archive, or once wrote a bare pickle. Reading either would run code.
fn why_not_safetensors(bytes: &[u8]) -> String {
    const ZIP: &[u8] = b"PK\x03\x04";
    const PICKLE_OF_TORCH: &[u8] = b"\x80\x02\x8a\x0a";
    if !bytes.starts_with(ZIP) && !bytes.starts_with(PICKLE_OF_TORCH) {
        return "it is cut short, or is not a safetensors file".into();
    }
    // An archive lists its files at its end.
    let end = &bytes[bytes.len().saturating_sub(4096)..];
    let (what, file) = if end.windows(10).any(|name| name == b"policy.pth") {
        (
            "a stable-baselines3 archive",
            "zipfile.ZipFile('model.zip').open('policy.pth')",
        )
    } else {
        ("a file from torch.save", "'model.pt'")
    };
    format!(
        "it looks like {what}, not safetensors; convert it, or the entry of it that is the \
         state_dict, in Python: \
         import safetensors.torch, torch, zipfile; safetensors.torch.save_file(\
         {{k: v.contiguous().clone() for k, v in torch.load({file}, map_location='cpu').items()}}, \
         'model.safetensors')"
    )
}

/// Names for a message: all of a usual model's, and not all of a huge file's.
pub fn listed<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let mut shown: Vec<&str> = names.by_ref().take(32).collect();
    shown.extend(names.next().map(|_| "…"));
    shown.join(", ")
}

impl Tensor<'_> {
    /// Converts the values of a tensor that [`Tensors::get`] has checked.
    pub fn read_into<F: Float>(&self, values: &mut [F]) {
        dtype::decode(self.dtype, &self.bytes, values);
    }
}

impl View for Tensor<'_> {
    fn dtype(&self) -> Dtype {
        self.dtype
    }
    fn shape(&self) -> &[usize] {
        &self.shape
    }
    fn data(&self) -> Cow<'_, [u8]> {
        Cow::Borrowed(&self.bytes)
    }
    fn data_len(&self) -> usize {
        self.bytes.len()
    }
}
