//! The filter and the reader, learning side by side.

use crate::{Engine, Learning, Noise, Pipeline, Result, SymbolSet};
use mlp_simd::require;
use rand::{Rng, RngExt};

/// How a [`Training`] is set up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The hidden units of each engine.
    pub hidden: usize,
    /// The rate, the rule and the sigmoid.
    pub learning: Learning,
    /// The level of the noise, from 0 to 1.
    pub noise: f32,
    /// How many noisy samples are made, once; each step picks one. Every symbol gets at least one.
    /// With `None`, each step makes its own.
    pub samples: Option<usize>,
    /// The seed of the weights, the noise and the order.
    pub seed: u64,
}

/// The report's experiment as we read it: 25 hidden units, and 100 samples with noise up to 0.5.
impl Default for Settings {
    fn default() -> Self {
        Self {
            hidden: 25,
            learning: Learning::default(),
            noise: 0.5,
            samples: Some(100),
            seed: 0,
        }
    }
}

/// One of the two engines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// From a noisy image to the clean one.
    Filter,
    /// From a noisy image to its symbol.
    Reader,
}

/// When an engine counts as having learned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Goal {
    /// The engine that is judged.
    pub part: Part,
    /// `e`: its mean squared error must stay under this.
    pub error: f32,
    /// `n`: for this many steps in a row.
    pub streak: usize,
    /// It has failed after this many steps.
    pub step_limit: usize,
}

/// The filter, with `e` = 0.05, `n` = 50, and 10,000 steps.
impl Default for Goal {
    fn default() -> Self {
        Self {
            part: Part::Filter,
            error: 0.05,
            streak: 50,
            step_limit: 10_000,
        }
    }
}

impl Goal {
    pub(crate) fn validate(&self) -> Result<()> {
        require(
            self.error > 0.0,
            "the error to reach",
            "above 0",
            self.error.into(),
        )?;
        Ok(require(
            self.streak > 0,
            "the number of steps in a row",
            "at least 1",
            0.0,
        )?)
    }

    /// Whether the latest errors are a whole streak.
    pub fn is_met(&self, training: &Training) -> bool {
        training
            .errors(self.part)
            .iter()
            .rev()
            .take_while(|&&error| error < self.error)
            .take(self.streak)
            .count()
            == self.streak
    }
}

/// A [`Pipeline`] that is learning. Both engines see the same noisy sample in each step.
#[derive(Debug)]
pub struct Training {
    pipeline: Pipeline,
    level: f32,
    noise: Noise,
    samples: Vec<Vec<f32>>,
    errors: [Vec<f32>; 2],
}

impl Training {
    /// Starts from random weights.
    ///
    /// # Errors
    /// A setting is out of range, or there are more than a million samples.
    pub fn new(set: SymbolSet, settings: Settings) -> Result<Self> {
        let pixels = set.width() * set.height();
        let mut seeds = Noise::new(!settings.seed).0;
        let mut engine = |outputs| {
            Engine::new(
                [pixels, settings.hidden, outputs],
                settings.learning,
                seeds.next_u64(),
            )
        };
        let filter = engine(pixels)?;
        let reader = engine(set.symbols().len())?;
        Self::resume(Pipeline::new(set, filter, reader)?, settings)
    }

    /// Starts from a pipeline's weights, and keeps its numbers of hidden units.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn resume(mut pipeline: Pipeline, settings: Settings) -> Result<Self> {
        let Settings {
            learning,
            noise: level,
            samples,
            seed,
            ..
        } = settings;
        pipeline.filter.set_learning(learning)?;
        pipeline.reader.set_learning(learning)?;
        let symbols = pipeline.set.symbols();
        let mut noise = Noise::new(seed);
        let count = samples.map_or(0, |count| count.max(symbols.len()));
        require(
            count <= 1_000_000,
            "the number of samples",
            "at most a million",
            count as f64,
        )?;
        // Checks the level, also when no sample is made yet.
        noise.apply(&[], level)?;
        let samples = symbols
            .iter()
            .cycle()
            .take(count)
            .map(|symbol| noise.apply(&symbol.pixels, level))
            .collect::<Result<_>>()?;
        Ok(Self {
            pipeline,
            level,
            noise,
            samples,
            errors: Default::default(),
        })
    }

    /// Teaches both engines one sample. Returns the filter's and the reader's mean squared error on
    /// it.
    pub fn step(&mut self) -> [f32; 2] {
        let errors = self
            .try_step()
            .expect("the set, the noise and the sizes were checked");
        self.errors
            .iter_mut()
            .zip(errors)
            .for_each(|(curve, error)| curve.push(error));
        errors
    }

    fn try_step(&mut self) -> Result<[f32; 2]> {
        let Pipeline {
            set,
            filter,
            reader,
        } = &mut self.pipeline;
        let count = set.symbols().len();
        let pick = self.noise.0.random_range(0..self.samples.len().max(count));
        let clean = &set.symbols()[pick % count].pixels;
        let noisy = match self.samples.get(pick) {
            Some(sample) => sample,
            None => &self.noise.apply(clean, self.level)?,
        };
        let one_hot: Vec<f32> = (0..count)
            .map(|symbol| f32::from(symbol == pick % count))
            .collect();
        Ok([filter.learn(noisy, clean)?, reader.learn(noisy, &one_hot)?])
    }

    /// Steps until the goal is met, and returns the steps taken so far; or `None` at the goal's
    /// limit.
    ///
    /// # Errors
    /// The goal's error or streak is 0.
    pub fn until(&mut self, goal: Goal) -> Result<Option<usize>> {
        goal.validate()?;
        while !goal.is_met(self) && self.steps() < goal.step_limit {
            self.step();
        }
        Ok(goal.is_met(self).then(|| self.steps()))
    }

    /// The steps taken.
    pub fn steps(&self) -> usize {
        self.errors[0].len()
    }

    /// An engine's error in each step.
    pub fn errors(&self, part: Part) -> &[f32] {
        &self.errors[part as usize]
    }

    /// The pipeline as it is now.
    pub fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    /// Cleans and names an image with it.
    ///
    /// # Errors
    /// As [`Pipeline::read`].
    pub fn read(&mut self, image: &[f32]) -> Result<crate::Reading> {
        self.pipeline.read(image)
    }
}
