//! IDX files, the format of MNIST and Fashion-MNIST, gzipped or not.
//!
//! A file is two zero bytes, a byte for the type, a byte for the number of dimensions, each
//! dimension as a big-endian `u32`, and the big-endian values.
//!
//! ```
//! let bytes = [0, 0, 8, 2, 0, 0, 0, 2, 0, 0, 0, 1, 7, 255];
//! assert_eq!(mlp_data::idx::parse::<f32>(&bytes)?, mlp_data::ndarray::array![[7.0], [255.0]]);
//! # Ok::<(), mlp_data::Error>(())
//! ```

use crate::{Dataset, Error, Float, Result, memory};
use ndarray::Array2;
use std::{io::Read, path::Path};

/// The most values that a file may hold.
pub const MAX_VALUES: usize = 1 << 30;

/// Reads a file as [`parse`] does.
///
/// # Errors
/// As [`parse`], or the file cannot be read.
pub fn read<F: Float>(path: impl AsRef<Path>) -> Result<Array2<F>> {
    let path = path.as_ref();
    std::fs::read(path)
        .map_err(Error::from)
        .and_then(|bytes| parse(&bytes))
        .map_err(|error| error.in_file(path))
}

/// Images, unscaled, with their class indices.
///
/// # Errors
/// As [`read`]; or the labels are not one whole number, at least 0, for each image.
pub fn read_dataset<F: Float>(
    images: impl AsRef<Path>,
    labels: impl AsRef<Path>,
) -> Result<Dataset<F>> {
    let values = read::<f64>(&labels)?;
    let refuse = |cause| Error::Idx(cause).in_file(labels.as_ref());
    if values.ncols() != 1 {
        return Err(refuse(format!(
            "labels must have 1 value for each item, got {}",
            values.ncols()
        )));
    }
    if let Some((row, label)) = values
        .iter()
        .enumerate()
        .find(|(_, label)| **label < 0.0 || label.fract() != 0.0)
    {
        return Err(refuse(format!(
            "labels must be whole numbers from 0 up, but item {row} is {label}"
        )));
    }
    let classes = memory::collect("the labels", values.iter().map(|&label| label as usize))?;
    Dataset::new(read(images)?, classes)
}

/// The values, unscaled, with a row for each index of the first dimension.
///
/// # Errors
/// The bytes are damaged, too few or too many, a value is not finite, or there are over
/// [`MAX_VALUES`] or more than the memory holds.
pub fn parse<F: Float>(bytes: &[u8]) -> Result<Array2<F>> {
    if bytes.starts_with(&[0x1F, 0x8B]) {
        decode(flate2::read::MultiGzDecoder::new(bytes))
    } else {
        decode(bytes)
    }
}

fn decode<F: Float>(mut source: impl Read) -> Result<Array2<F>> {
    let mut word = || {
        let mut word = [0; 4];
        source
            .read_exact(&mut word)
            .map(|()| word)
            .map_err(|cause| Error::Idx(format!("its header is unreadable: {cause}")))
    };
    let start = word()?;
    let [
        0,
        0,
        kind @ (0x08 | 0x09 | 0x0B..=0x0E),
        dimensions @ 1..=u8::MAX,
    ] = start
    else {
        return Err(Error::Idx(format!(
            "it must start with 00 00, a type and a rank, got {start:02X?}"
        )));
    };
    let sizes: Vec<usize> = (0..dimensions)
        .map(|_| Ok(u32::from_be_bytes(word()?) as usize))
        .collect::<Result<_>>()?;
    let columns = sizes[1..]
        .iter()
        .fold(1_usize, |product, &size| product.saturating_mul(size));
    if columns == 0 || columns.saturating_mul(sizes[0].max(1)) > MAX_VALUES {
        return Err(Error::Idx(format!(
            "it must hold from 1 to {MAX_VALUES} values, but its sizes are {sizes:?}"
        )));
    }

    // The buffer grows with what is really there, not with what the header claims.
    let width = [1, 1, 0, 2, 4, 4, 8][usize::from(kind - 8)];
    let expected = (sizes[0] * columns) as u64 * width;
    let mut data = Vec::new();
    source
        .take(expected + 1)
        .read_to_end(&mut data)
        .map_err(|cause| match cause.kind() {
            std::io::ErrorKind::OutOfMemory => Error::Memory {
                what: "the file's data",
                bytes: expected,
            },
            _ => Error::Idx(format!("it is damaged: {cause}")),
        })?;
    if data.len() as u64 != expected {
        let found = if data.len() as u64 > expected {
            "more".into()
        } else {
            data.len().to_string()
        };
        return Err(Error::Idx(format!(
            "its sizes {sizes:?} need {expected} bytes of data, got {found}"
        )));
    }
    let values: Vec<F> = match kind {
        0x08 => convert(&data, u8::from_be_bytes),
        0x09 => convert(&data, i8::from_be_bytes),
        0x0B => convert(&data, i16::from_be_bytes),
        0x0C => convert(&data, i32::from_be_bytes),
        0x0D => convert(&data, f32::from_be_bytes),
        _ => convert(&data, f64::from_be_bytes),
    }?;
    if let Some(index) = values.iter().position(|value| !value.is_finite()) {
        return Err(Error::Idx(format!(
            "values must be finite, but row {}, column {} is not",
            index / columns,
            index % columns
        )));
    }
    Ok(Array2::from_shape_vec((sizes[0], columns), values).expect("the length was checked"))
}

fn convert<F: Float, T: Into<f64>, const N: usize>(
    data: &[u8],
    read: impl Fn([u8; N]) -> T,
) -> Result<Vec<F>> {
    memory::collect(
        "the file's values",
        data.as_chunks()
            .0
            .iter()
            .map(|&cell| F::of(read(cell).into())),
    )
}
