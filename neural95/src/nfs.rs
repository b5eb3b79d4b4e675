//! .NFS symbol sets. **The layout is a reconstruction, untested against a 1995 file.** We have no
//! original file and no specification, only names such as `55_10.NFS`, which appear to give width,
//! height and count.
//!
//! The decoder takes what Visual Basic 3 would have written for such an array: symbol after symbol
//! and row after row, in one of the [`Encoding`]s, with or without a leading width, height and
//! count. In a raw file those three may be cells, Integers or Longs. True, which is −1, counts
//! as 1. A file is accepted only if exactly one reading fits it exactly, with every intensity from
//! 0 to 1.
//!
//! A file holds no names, so symbols are numbered from 0, unless they are one of our own sets.

use crate::{Error, Result, Symbol, SymbolSet};
use std::{io::Read, path::Path};

/// The size of the largest file that is read.
pub const MAX_BYTES: usize = 1 << 22;

/// How the numbers are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// Separated by commas or white space, perhaps with a final Ctrl-Z.
    Text,
    /// One byte each.
    Byte,
    /// Little-endian, 2 bytes each.
    Integer,
    /// Little-endian floats, 4 bytes each.
    Single,
}

/// The size of a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    /// The pixels in a row.
    pub width: usize,
    /// The rows.
    pub height: usize,
    /// The symbols.
    pub count: usize,
}

impl Geometry {
    /// From a file name such as `57_26.NFS`.
    pub fn from_name(path: impl AsRef<Path>) -> Option<Self> {
        let (size, count) = path.as_ref().file_stem()?.to_str()?.split_once('_')?;
        let size = size.parse::<usize>().ok().filter(|_| size.len() == 2)?;
        Some(Self {
            width: size / 10,
            height: size % 10,
            count: count.parse().ok()?,
        })
    }

    fn from_header(header: &[f32]) -> Option<Self> {
        let size = |index| {
            header.get(index).filter(|size: &&f32| {
                size.fract() == 0.0 && (1.0..=MAX_BYTES as f32).contains(*size)
            })
        };
        Some(Self {
            width: *size(0)? as usize,
            height: *size(1)? as usize,
            count: *size(2)? as usize,
        })
    }

    fn cells(self) -> usize {
        self.width
            .saturating_mul(self.height)
            .saturating_mul(self.count)
    }
}

/// Reads a file. One without a header takes its geometry from the caller, or else from its name.
///
/// # Errors
/// As [`decode`], or the file cannot be read.
pub fn read(path: impl AsRef<Path>, geometry: Option<Geometry>) -> Result<SymbolSet> {
    let path = path.as_ref();
    let mut bytes = vec![];
    let read = std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|cause| mlp::Error::io("read", path, cause))?;
    decode(&bytes, geometry.or(Geometry::from_name(path)))
}

/// Decodes a file's bytes. `geometry` serves if they have no header.
///
/// # Errors
/// No reading fits, or two different ones do. The message says what was expected and found.
pub fn decode(bytes: &[u8], geometry: Option<Geometry>) -> Result<SymbolSet> {
    if bytes.len() > MAX_BYTES {
        return Err(Error::Nfs(format!("it is larger than {MAX_BYTES} bytes")));
    }
    // Each reading is a geometry and its cells.
    let (readings, found): (Vec<(Option<Geometry>, Vec<f32>)>, _) =
        if let Some(text) = as_text(bytes) {
            let numbers = numbers(text)?;
            let found = format!("{} numbers", numbers.len());
            (
                vec![
                    (
                        Geometry::from_header(&numbers),
                        numbers.get(3..).unwrap_or_default().into(),
                    ),
                    (geometry, numbers),
                ],
                found,
            )
        } else {
            let headers = [
                (1, integers(bytes, 1)),
                (2, integers(bytes, 2)),
                (4, integers(bytes, 4)),
                (
                    4,
                    cells(&bytes[..bytes.len().min(12)], 4).unwrap_or_default(),
                ),
            ];
            let starts = headers
                .iter()
                .filter_map(|(size, header)| Some((Geometry::from_header(header)?, 3 * size)));
            let starts: Vec<_> = starts
                .chain(geometry.map(|geometry| (geometry, 0)))
                .collect();
            let readings = starts.iter().flat_map(|&(geometry, start)| {
                [1, 2, 4].map(|size| {
                    (
                        Some(geometry),
                        cells(&bytes[start..], size).unwrap_or_default(),
                    )
                })
            });
            (
                readings.collect(),
                format!("{} bytes that are not plain text", bytes.len()),
            )
        };

    let known = readings
        .into_iter()
        .filter_map(|(geometry, cells)| Some((geometry?, cells)));
    let (fitting, others): (Vec<_>, Vec<_>) =
        known.partition(|(geometry, cells)| !cells.is_empty() && geometry.cells() == cells.len());
    let (sets, faults): (Vec<_>, Vec<_>) = fitting
        .into_iter()
        .map(|(geometry, cells)| to_set(geometry, &cells))
        .partition(Result::is_ok);
    if sets
        .iter()
        .flatten()
        .any(|set| sets.iter().flatten().next() != Some(set))
    {
        return Err(Error::Nfs(
            "it fits both with a header and without; give it a name without a geometry".into(),
        ));
    }
    sets.into_iter().chain(faults).next().unwrap_or_else(|| {
        Err(Error::Nfs(
            match geometry.or(others
                .iter()
                .map(|other| other.0)
                .min_by_key(|geometry| geometry.cells()))
            {
                Some(it) => format!(
                    "{} symbols of {} × {} need {} cells, but it has {found}",
                    it.count,
                    it.width,
                    it.height,
                    it.cells()
                ),
                None => format!(
                    "it has {found}, no header, and no geometry from a name such as 55_10.NFS"
                ),
            },
        ))
    })
}

fn as_text(bytes: &[u8]) -> Option<&str> {
    let text = std::str::from_utf8(bytes)
        .ok()?
        .trim_start_matches('\u{FEFF}')
        .trim_end_matches(['\x1A', '\r', '\n']);
    (!text.contains(|it: char| it.is_control() && !it.is_whitespace())).then_some(text)
}

fn numbers(text: &str) -> Result<Vec<f32>> {
    let words = (1..).zip(text.lines()).flat_map(|(line, text)| {
        text.split(|it: char| it == ',' || it.is_whitespace())
            .map(move |word| (line, word))
    });
    let parse = |(line, word): (usize, &str)| {
        word.parse()
            .map_err(|_| Error::Nfs(format!("line {line} must hold numbers, got \"{word:.20}\"")))
    };
    words
        .filter(|(_, word)| !word.is_empty())
        .map(parse)
        .collect()
}

/// The first three unsigned integers of `size` bytes.
fn integers(bytes: &[u8], size: usize) -> Vec<f32> {
    bytes
        .chunks_exact(size)
        .take(3)
        .map(|cell| {
            cell.iter()
                .rfold(0.0, |sum, &byte| sum * 256.0 + f32::from(byte))
        })
        .collect()
}

fn cells(bytes: &[u8], size: usize) -> Option<Vec<f32>> {
    let cell = |cell: &[u8]| match *cell {
        [byte] => Some((byte as i8).into()),
        [low, high] => Some(i16::from_le_bytes([low, high]).into()),
        _ => cell.try_into().ok().map(f32::from_le_bytes),
    };
    bytes
        .len()
        .is_multiple_of(size)
        .then(|| bytes.chunks(size).filter_map(cell).collect())
}

fn to_set(Geometry { width, height, .. }: Geometry, cells: &[f32]) -> Result<SymbolSet> {
    // Longs and wide text, read as Singles, give numbers that are nearly 0.
    let allowed = |cell: &f32| *cell == 0.0 || *cell == -1.0 || (1e-30..=1.0).contains(cell);
    if let Some(index) = cells.iter().position(|cell| !allowed(cell)) {
        let symbol = index / (width * height);
        let pixel = index % (width * height);
        return Err(Error::Nfs(format!(
            "intensities must be from 0 to 1, but pixel {pixel} of symbol {symbol} is {:?}",
            cells[index]
        )));
    }
    let symbol = |(index, cells): (usize, &[f32])| Symbol {
        name: index.to_string(),
        pixels: cells.iter().map(|cell| cell.abs()).collect(),
    };
    let set = SymbolSet::new(
        width,
        height,
        cells
            .chunks(width * height)
            .enumerate()
            .map(symbol)
            .collect(),
    )?;
    let is_the_same = |ours: &SymbolSet| ours.width() == width && pixels(ours).eq(pixels(&set));
    Ok([SymbolSet::letters(), SymbolSet::shapes()]
        .into_iter()
        .find(is_the_same)
        .unwrap_or(set))
}

fn pixels(set: &SymbolSet) -> impl Iterator<Item = f32> {
    set.symbols()
        .iter()
        .flat_map(|symbol| symbol.pixels.iter().copied())
}

/// A file with a header, which in a raw file is three Integers.
///
/// # Errors
/// The encoding is for whole numbers and a pixel is not, or the set is too large for the format.
pub fn encode(set: &SymbolSet, encoding: Encoding) -> Result<Vec<u8>> {
    let sizes = [set.width(), set.height(), set.symbols().len()];
    let whole = matches!(encoding, Encoding::Byte | Encoding::Integer);
    if let Some(pixel) = pixels(set).find(|pixel| whole && pixel.fract() != 0.0) {
        return Err(Error::Nfs(format!(
            "{encoding:?} cells hold only 0 and 1, but a pixel is {pixel}"
        )));
    }
    let mut bytes: Vec<u8> = sizes
        .iter()
        .flat_map(|&size| (size as u16).to_le_bytes())
        .collect();
    match encoding {
        Encoding::Byte => bytes.extend(pixels(set).map(|pixel| pixel as u8)),
        Encoding::Integer => {
            bytes.extend(pixels(set).flat_map(|pixel| (pixel as i16).to_le_bytes()))
        }
        Encoding::Single => bytes.extend(pixels(set).flat_map(f32::to_le_bytes)),
        Encoding::Text => {
            let rows = set
                .symbols()
                .iter()
                .flat_map(|symbol| symbol.pixels.chunks(set.width()));
            let lines = rows
                .map(|row| row.iter().map(f32::to_string).collect::<Vec<_>>().join(",") + "\r\n");
            bytes = format!(
                "{},{},{}\r\n{}",
                sizes[0],
                sizes[1],
                sizes[2],
                lines.collect::<String>()
            )
            .into();
        }
    }
    // What cannot be read again is not written.
    decode(&bytes, None).map(|_| bytes)
}
