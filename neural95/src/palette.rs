//! Intensities as colours.

use crate::Result;
use mlp_simd::require;

/// The colour of the foreground. The background is black.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Colour {
    Red,
    Yellow,
    Green,
    Cyan,
    Blue,
    Magenta,
}

impl Colour {
    /// The six base colours.
    pub const ALL: [Self; 6] = [
        Self::Red,
        Self::Yellow,
        Self::Green,
        Self::Cyan,
        Self::Blue,
        Self::Magenta,
    ];
}

/// Evenly spaced grades of one colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Palette {
    colour: Colour,
    grades: u8,
}

impl Palette {
    /// A palette with 2 to 100 grades, black included.
    ///
    /// # Errors
    /// There are fewer or more.
    pub fn new(colour: Colour, grades: u8) -> Result<Self> {
        require(
            (2..=100).contains(&grades),
            "the number of grades",
            "from 2 to 100",
            grades.into(),
        )?;
        Ok(Self { colour, grades })
    }

    /// Red, green and blue of the grade nearest to `intensity`.
    pub fn rgb(&self, intensity: f32) -> [u8; 3] {
        let steps = f32::from(self.grades - 1);
        let brightness = (intensity.clamp(0.0, 1.0) * steps).round() / steps;
        let full = match self.colour {
            Colour::Red => [255, 0, 0],
            Colour::Yellow => [255, 255, 0],
            Colour::Green => [0, 255, 0],
            Colour::Cyan => [0, 255, 255],
            // Pure blue is hard to see on black.
            Colour::Blue => [64, 112, 255],
            Colour::Magenta => [255, 0, 255_u8],
        };
        full.map(|channel| (f32::from(channel) * brightness).round() as u8)
    }
}
