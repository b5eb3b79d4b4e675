//! Toy problems with two inputs.

use crate::error::require;
use crate::{Dataset, Float, Result, memory};
use ndarray::Array2;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use std::f64::consts::{PI, TAU};

/// The most points that a generator makes at once.
const MAX_POINTS: usize = 100_000_000;

/// A truth table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Gate {
    /// True if the inputs differ. No single neuron can learn it.
    Xor,
    /// True if both are.
    And,
    /// True if either is.
    Or,
}

impl Gate {
    /// The rows (0, 0), (0, 1), (1, 0) and (1, 1), with their classes.
    pub fn table<F: Float>(self) -> Dataset<F> {
        let bit = |row: usize, column: usize| row >> (1 - column) & 1;
        let answer = |row| match self {
            Self::Xor => bit(row, 0) ^ bit(row, 1),
            Self::And => bit(row, 0) & bit(row, 1),
            Self::Or => bit(row, 0) | bit(row, 1),
        };
        let inputs = Array2::from_shape_fn((4, 2), |(row, column)| F::of(bit(row, column) as f64));
        Dataset {
            inputs,
            targets: (0..4).map(answer).collect(),
        }
    }
}

/// How the classes lie in the square from −1 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pattern {
    /// A cloud in each quadrant. Class 1 is where the signs differ.
    Xor,
    /// A disc, class 1, inside a ring.
    Circle,
    /// Arms that each make one and a half turns.
    Spiral {
        /// The number of arms and classes, at least 1.
        arms: usize,
    },
    /// Two interlocking half circles.
    Moons,
    /// Round clouds, evenly spaced on a circle.
    Blobs {
        /// The number of clouds and classes, at least 1.
        centres: usize,
    },
}

impl Pattern {
    /// The number of classes.
    pub fn classes(self) -> usize {
        match self {
            Self::Spiral { arms: classes } | Self::Blobs { centres: classes } => classes,
            Self::Xor | Self::Circle | Self::Moons => 2,
        }
    }

    /// A point of class `index % classes`, from two uniform numbers.
    fn point(self, index: usize, [u, v]: [f64; 2]) -> [f64; 2] {
        let class = index % self.classes();
        let turn = TAU * class as f64 / self.classes() as f64;
        let cloud = |centre: [f64; 2], radius: f64| offset(centre, radius * u.sqrt(), TAU * v);
        match self {
            Self::Xor => cloud(
                [[0.5, 0.5], [-0.5, 0.5], [-0.5, -0.5], [0.5, -0.5]][index % 4],
                0.35,
            ),
            Self::Circle if class == 1 => cloud([0.0; 2], 0.45),
            Self::Circle => offset([0.0; 2], 0.7 + 0.25 * u, TAU * v),
            Self::Spiral { .. } => offset([0.0; 2], 0.1 + 0.85 * u, turn + 1.5 * TAU * u),
            Self::Moons => offset([[-0.3, -0.15], [0.3, 0.15]][class], 0.6, turn + PI * u),
            Self::Blobs { centres } => cloud(
                offset([0.0; 2], 0.6, turn + PI / 4.0),
                (1.4 / centres as f64).min(0.35),
            ),
        }
    }
}

/// With `libm`, so that every platform makes the same points.
fn offset([x, y]: [f64; 2], radius: f64, angle: f64) -> [f64; 2] {
    let (sin, cos) = libm::sincos(angle);
    [x + radius * cos, y + radius * sin]
}

/// Seeded points of a [`Pattern`]. The classes take turns, so they are balanced.
///
/// ```
/// use mlp_data::{Generator, Pattern};
///
/// let spiral = Generator::new(Pattern::Spiral { arms: 3 }).noise(0.02).seed(1);
/// let train = spiral.points::<f32>(300)?;
/// let test = spiral.test_points::<f32>(200)?;
/// assert_eq!((train.inputs.dim(), train.classes(), test.len()), ((300, 2), 3, 200));
/// # Ok::<(), mlp_data::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Generator {
    pattern: Pattern,
    noise: f64,
    seed: u64,
}

impl Generator {
    /// No noise, and seed 0.
    pub fn new(pattern: Pattern) -> Self {
        Self {
            pattern,
            noise: 0.0,
            seed: 0,
        }
    }

    /// The standard deviation of the normal noise on each coordinate.
    #[must_use]
    pub fn noise(self, noise: f64) -> Self {
        Self { noise, ..self }
    }

    /// The seed.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The first `count` training points.
    ///
    /// # Errors
    /// The noise is not from 0 to 1,000, there is no class, or `count` is not from 1 to 100
    /// million.
    pub fn points<F: Float>(&self, count: usize) -> Result<Dataset<F>> {
        self.draw(count, 0)
    }

    /// Fresh points from the same distribution.
    ///
    /// # Errors
    /// As [`points`](Self::points).
    pub fn test_points<F: Float>(&self, count: usize) -> Result<Dataset<F>> {
        self.draw(count, 1)
    }

    fn draw<F: Float>(&self, count: usize, stream: u64) -> Result<Dataset<F>> {
        let classes = self.pattern.classes();
        require(
            (0.0..=1e3).contains(&self.noise),
            "the noise",
            "from 0 to 1000",
            self.noise,
        )?;
        require(classes > 0, "the number of classes", "at least 1", 0.0)?;
        require(
            (1..=MAX_POINTS).contains(&count),
            "the number of points",
            format_args!("from 1 to {MAX_POINTS}"),
            count as f64,
        )?;
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(stream);
        let points = (0..count).map(|index| {
            let [u, v, size, angle]: [f64; 4] = random.random();
            let distance = self.noise * (-2.0 * libm::log(1.0 - size)).sqrt();
            offset(self.pattern.point(index, [u, v]), distance, TAU * angle).map(F::of)
        });
        Ok(Dataset {
            inputs: memory::collect("the points", points)?.into(),
            targets: memory::collect("the classes", (0..count).map(|index| index % classes))?,
        })
    }
}
