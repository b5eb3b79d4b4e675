//! Symbols, and the noise on them.

use crate::error::check_intensities;
use crate::{Error, Result};
use mlp_simd::require;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

/// A named grid of intensities: 0 is background, 1 is foreground, and anything between is noise.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Symbol {
    /// What the reader calls it.
    pub name: String,
    /// Row after row, from the top.
    pub pixels: Vec<f32>,
}

/// Symbols of one size.
#[derive(Clone, Debug, PartialEq)]
pub struct SymbolSet {
    width: usize,
    height: usize,
    symbols: Vec<Symbol>,
}

impl SymbolSet {
    /// A set of your own.
    ///
    /// # Errors
    /// There is no symbol or no pixel, or a symbol has another size or a value outside 0 to 1.
    pub fn new(width: usize, height: usize, symbols: Vec<Symbol>) -> Result<Self> {
        require(
            width.min(height).min(symbols.len()) > 0,
            "each of width, height and count",
            "at least 1",
            0.0,
        )?;
        symbols.iter().try_for_each(|symbol| {
            check_intensities("each symbol", width.saturating_mul(height), &symbol.pixels)
        })?;
        Ok(Self {
            width,
            height,
            symbols,
        })
    }

    /// A set from ASCII art. Each symbol is its name on one line, and then its rows, with `#` for
    /// foreground and `.` for background. An empty line parts the symbols.
    ///
    /// ```
    /// let set = neural95::SymbolSet::from_art("bar\n.#.\n.#.\n\ndash\n...\n###")?;
    /// assert_eq!((set.width(), set.height(), &*set.symbols()[1].name), (3, 2, "dash"));
    /// # Ok::<(), neural95::Error>(())
    /// ```
    ///
    /// # Errors
    /// A row has another character or another width, or a symbol has another height.
    pub fn from_art(art: &str) -> Result<Self> {
        let art = art.trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
        let lines: Vec<(usize, &str)> = (1..).zip(art.split(['\r', '\n']).map(str::trim)).collect();
        let mut size = None;
        let mut symbols = vec![];
        for block in lines.split(|(_, text)| text.is_empty()) {
            let Some((&(line, name), rows)) = block.split_first() else {
                continue;
            };
            let (width, height) = *size.get_or_insert((
                rows.first().map_or(0, |row| row.1.chars().count()),
                rows.len().max(1),
            ));
            if rows.len() != height {
                return Err(Error::Art {
                    line,
                    cause: format!(
                        "the name {name:?} must be followed by {height} row(s), got {}",
                        rows.len()
                    ),
                });
            }
            if let Some(&(line, row)) = rows
                .iter()
                .find(|(_, row)| row.len() != width || row.contains(|it| it != '#' && it != '.'))
            {
                return Err(Error::Art {
                    line,
                    cause: format!("a row must be {width} of # and ., got {row:?}"),
                });
            }
            let pixels = rows
                .iter()
                .flat_map(|(_, row)| row.chars())
                .map(|it| f32::from(it == '#'));
            symbols.push(Symbol {
                name: name.into(),
                pixels: pixels.collect(),
            });
        }
        let (width, height) = size.unwrap_or_default();
        Self::new(width, height, symbols)
    }

    /// Our ten digits, at 5 × 5. The 3 and the 8 differ in two pixels, and every other pair in at
    /// least five.
    pub fn digits() -> Self {
        Self::from_art(include_str!("../sets/digits.txt")).expect("the drawing is valid")
    }

    /// Our 26 letters, at 5 × 7.
    pub fn letters() -> Self {
        Self::from_art(include_str!("../sets/letters.txt")).expect("the drawing is valid")
    }

    /// Our 13 shapes, at 8 × 8.
    pub fn shapes() -> Self {
        Self::from_art(include_str!("../sets/shapes.txt")).expect("the drawing is valid")
    }

    /// The pixels in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The symbols; at least one.
    pub fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }
}

/// A seeded source of noise.
#[derive(Debug)]
pub struct Noise(pub(crate) ChaCha8Rng);

impl Noise {
    /// A source that starts from this seed.
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    /// Moves each pixel towards its opposite, by a uniform share of the way up to `level`. That is
    /// our reading of the report.
    ///
    /// # Errors
    /// The level or a pixel is not from 0 to 1.
    pub fn apply(&mut self, pixels: &[f32], level: f32) -> Result<Vec<f32>> {
        require(
            (0.0..=1.0).contains(&level),
            "the noise",
            "from 0 to 1",
            level.into(),
        )?;
        check_intensities("the image", pixels.len(), pixels)?;
        Ok(pixels
            .iter()
            .map(|pixel| pixel + (1.0 - 2.0 * pixel) * level * self.0.random::<f32>())
            .collect())
    }
}
