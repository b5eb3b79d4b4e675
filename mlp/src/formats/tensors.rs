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
        let (header, data) =
            parts.ok_or_else(|| bad_file("it is cut short, or is not a safetensors file"))?;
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

    pub fn into_bytes(self, key: &str, metadata: impl FnOnce(&Self) -> String) -> Result<Vec<u8>> {
        let metadata = [(key.into(), metadata(&self))].into_iter().collect();
        safetensors::serialize(self.0, Some(metadata)).map_err(bad_file)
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
        let tensor = self
            .0
            .remove(name)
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
        let names: Vec<&str> = self.0.keys().take(12).map(String::as_str).collect();
        let more = if self.0.len() > names.len() {
            ", …"
        } else {
            ""
        };
        if names.is_empty() {
            Ok(())
        } else {
            Err(bad_file(format!(
                "it has tensors that cannot be used: {}{more}",
                names.join(", ")
            )))
        }
    }
}

impl Tensor<'_> {
    /// Converts the values of a tensor that [`Tensors::take`] has checked.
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
