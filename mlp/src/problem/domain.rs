//! Points in a box.

use crate::error::{Error, Result, below, same_size};
use crate::memory;
use crate::random::{Stream, Use};
use alloc::vec::Vec;
use core::ops::RangeInclusive;
use mlp_simd::require;
use ndarray::Array2;

/// A box, with a range for each input. A range may be one value, as the time is for an initial
/// condition. For any other shape, give a [`Term`](crate::Term) points of your own.
///
/// ```
/// use mlp::Domain;
///
/// let rod = Domain::new([-1.0..=1.0, 0.0..=5.0]);
/// let ends = rod.sides([0], 100, 0)?;
/// assert!(ends.column(0).iter().all(|x| x.abs() == 1.0));
/// let start = Domain::new([-1.0..=1.0, 0.0..=0.0]).inside(100, 0);
/// assert!(start.column(1).iter().all(|&t| t == 0.0));
/// # Ok::<(), mlp::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Domain {
    /// Each input's two ends.
    ends: Vec<[f64; 2]>,
}

impl Domain {
    /// From the range of each input, in their order.
    pub fn new(ranges: impl IntoIterator<Item = RangeInclusive<f64>>) -> Self {
        let ends = ranges
            .into_iter()
            .map(|range| [*range.start(), *range.end()]);
        Self {
            ends: ends.collect(),
        }
    }

    /// Points that cover it more evenly than random ones would. Each coordinate moves on by the root
    /// of a prime of its own, and wraps around (Richtmyer, 1951). The seed sets the first point.
    ///
    /// # Panics
    /// They would not fit the addresses, as a `Vec` does.
    pub fn inside(&self, count: usize, seed: u64) -> Array2<f64> {
        let mut stream = Stream::new(seed, Use::Points, 0);
        let starts: Vec<f64> = self.ends.iter().map(|_| stream.uniform()).collect();
        let primes = (2_u32..).filter(|&number| (2..=number.isqrt()).all(|by| number % by != 0));
        let roots = primes.map(|prime| libm::sqrt(prime.into()));
        let steps: Vec<f64> = roots.take(self.ends.len()).collect();
        Array2::from_shape_fn((count, self.ends.len()), |(row, input)| {
            let position = starts[input] + row as f64 * steps[input];
            self.coordinate(input, position - libm::floor(position))
        })
    }

    /// Points at which one of these inputs is at an end of its range, equally many on each side.
    ///
    /// # Errors
    /// There is no such input, none is given, or a side would get no point.
    pub fn sides(
        &self,
        inputs: impl IntoIterator<Item = usize>,
        count: usize,
        seed: u64,
    ) -> Result<Array2<f64>> {
        let mut sides = Vec::new();
        for input in inputs {
            below("an input of the domain", self.ends.len(), input)?;
            sides.extend(self.ends[input].map(|end| (input, end)));
        }
        if sides.is_empty() {
            return Err(Error::empty("a choice of sides", "input"));
        }
        let need = "at least the number of sides";
        require(
            count >= sides.len(),
            "the number of points",
            need,
            count as f64,
        )?;
        // A run of consecutive points is evenly spread too.
        let mut points = self.inside(count, seed);
        for (row, mut point) in points.rows_mut().into_iter().enumerate() {
            let (input, end) = sides[row * sides.len() / count];
            point[input] = end;
        }
        Ok(points)
    }

    /// A regular grid from end to end, with this many values of each input. The last input changes
    /// fastest.
    ///
    /// # Errors
    /// There is not one count for each input, or the grid does not fit in memory.
    pub fn grid(&self, counts: &[usize]) -> Result<Array2<f64>> {
        same_size("the grid's number of counts", self.ends.len(), counts.len())?;
        let rows = counts.iter().copied().fold(1, usize::saturating_mul);
        let mut points = memory::zeros("the grid", (rows, counts.len()))?;
        for (row, mut point) in points.rows_mut().into_iter().enumerate() {
            let mut rest = row;
            for (input, &count) in counts.iter().enumerate().rev() {
                let share = (rest % count) as f64 / (count - 1).max(1) as f64;
                point[input] = self.coordinate(input, share);
                rest /= count;
            }
        }
        Ok(points)
    }

    fn coordinate(&self, input: usize, share: f64) -> f64 {
        let [start, end] = self.ends[input];
        if share == 1.0 {
            end
        } else {
            start + share * (end - start)
        }
    }
}
