//! The search for a small hidden layer.

use crate::{Goal, Result, Settings, SymbolSet, Training};
use mlp_simd::require;
use std::ops::RangeInclusive;

/// One size, trained from random weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trial {
    /// The hidden units.
    pub hidden: usize,
    /// Whether it met the goal.
    pub learned: bool,
    /// The steps until then, or until the limit.
    pub steps: usize,
}

/// Starts in the middle of a range of sizes, and halves it: downwards after a success, and upwards
/// after a failure. A smaller size can succeed where a larger one failed, so it is not guaranteed
/// to find the optimum.
///
/// As an iterator it runs one trial at a time.
///
/// ```
/// use neural95::{Goal, Settings, SizeSearch, SymbolSet};
///
/// let digits = SymbolSet::digits();
/// let mut search = SizeSearch::new(digits, Settings::default(), Goal::default(), 1..=20)?;
/// assert_eq!(search.next().map(|trial| trial.hidden), Some(10));
/// assert!(search.finish().is_some_and(|smallest| smallest <= 10));
/// # Ok::<(), neural95::Error>(())
/// ```
#[derive(Debug)]
pub struct SizeSearch {
    settings: Settings,
    goal: Goal,
    sizes: RangeInclusive<usize>,
    /// The trial under way, until none is left.
    training: Option<Training>,
    trials: Vec<Trial>,
}

impl SizeSearch {
    /// A search among `sizes`, which take the place of `settings.hidden`.
    ///
    /// # Errors
    /// The range is empty or starts at 0, or a setting is out of range.
    pub fn new(
        set: SymbolSet,
        settings: Settings,
        goal: Goal,
        sizes: RangeInclusive<usize>,
    ) -> Result<Self> {
        require(
            *sizes.start() > 0 && !sizes.is_empty(),
            "the smallest size",
            "from 1 to the largest",
            *sizes.start() as f64,
        )?;
        goal.validate()?;
        // If the largest can be built, then so can all.
        Training::new(
            set.clone(),
            Settings {
                hidden: *sizes.end(),
                ..settings
            },
        )?;
        let mut search = Self {
            settings,
            goal,
            sizes,
            training: None,
            trials: vec![],
        };
        search.start(set);
        Ok(search)
    }

    fn start(&mut self, set: SymbolSet) {
        let settings = Settings {
            hidden: self.sizes.start().midpoint(*self.sizes.end()),
            ..self.settings
        };
        self.training = (!self.sizes.is_empty())
            .then(|| Training::new(set, settings).expect("`new` tried the settings"));
    }

    /// Takes at most `steps` steps, so that an interface can stay awake. Returns the trial if it
    /// ends.
    pub fn advance(&mut self, steps: usize) -> Option<Trial> {
        let training = self.training.as_mut()?;
        let step_limit = training
            .steps()
            .saturating_add(steps)
            .min(self.goal.step_limit);
        let learned = training
            .until(Goal {
                step_limit,
                ..self.goal
            })
            .expect("`new` checked the goal")
            .is_some();
        if !learned && step_limit < self.goal.step_limit {
            return None;
        }
        let hidden = training.pipeline().filter().sizes()[1];
        let set = training.pipeline().set().clone();
        self.trials.push(Trial {
            hidden,
            learned,
            steps: training.steps(),
        });
        self.sizes = if learned {
            *self.sizes.start()..=hidden - 1
        } else {
            hidden + 1..=*self.sizes.end()
        };
        self.start(set);
        self.trials.last().copied()
    }

    /// Runs the remaining trials, and returns [`smallest`](Self::smallest).
    pub fn finish(&mut self) -> Option<usize> {
        self.for_each(drop);
        self.smallest()
    }

    /// The trial under way, or `None` once the search is over.
    pub fn current(&self) -> Option<&Training> {
        self.training.as_ref()
    }

    /// The trials so far, in order.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    /// The smallest size that has succeeded, if any has.
    pub fn smallest(&self) -> Option<usize> {
        self.trials
            .iter()
            .filter(|trial| trial.learned)
            .map(|trial| trial.hidden)
            .min()
    }
}

impl Iterator for SizeSearch {
    type Item = Trial;

    fn next(&mut self) -> Option<Trial> {
        self.advance(usize::MAX)
    }
}
