//! Learning-rate schedules.

use crate::Result;
use mlp_simd::Allowed;

/// The learning rate as a function of the step `t`, counted from 0. Schedules advance by steps, not
/// epochs.
///
/// ```
/// use mlp_optim::Schedule;
///
/// let schedule = Schedule::cosine(110).warmup(10);
/// assert_eq!(schedule.rate(1.0, 0), 0.1);
/// assert_eq!(schedule.rate(1.0, 10), 1.0);
/// assert_eq!(schedule.rate(1.0, 110), 0.0);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Schedule {
    decay: Decay,
    warmup_steps: u64,
    min_rate: f64,
}

/// How a [`Schedule`] lowers the rate after its warm-up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "the fields are the arguments of the constructors"
)]
pub enum Decay {
    /// [`Schedule::constant`].
    #[default]
    Constant,
    /// [`Schedule::step`] and [`Schedule::exponential`].
    Step { every: u64, factor: f64 },
    /// [`Schedule::inverse_time`].
    InverseTime { decay: f64 },
    /// [`Schedule::cosine`].
    Cosine { total_steps: u64 },
}

impl Schedule {
    /// The base rate throughout.
    pub fn constant() -> Self {
        Self::default()
    }

    /// `base × factor^floor(t / every)`. The factor is above 0 and at most 1.
    pub fn step(every: u64, factor: f64) -> Self {
        Self {
            decay: Decay::Step { every, factor },
            ..Self::default()
        }
    }

    /// `base × factor^t`. The factor is above 0 and at most 1.
    pub fn exponential(factor: f64) -> Self {
        Self::step(1, factor)
    }

    /// `base / (1 + decay × t)`.
    pub fn inverse_time(decay: f64) -> Self {
        Self {
            decay: Decay::InverseTime { decay },
            ..Self::default()
        }
    }

    /// Half a cosine wave from the base rate down to [`min_rate`](Self::min_rate), where it then
    /// stays. `total_steps` includes the warm-up.
    pub fn cosine(total_steps: u64) -> Self {
        Self {
            decay: Decay::Cosine { total_steps },
            ..Self::default()
        }
    }

    /// Begins with `base × (t + 1) / steps`. The decay starts, from its own step 0, when that is
    /// over.
    #[must_use]
    pub fn warmup(self, steps: u64) -> Self {
        Self {
            warmup_steps: steps,
            ..self
        }
    }

    /// The rate below which the decay does not go; 0 by default.
    #[must_use]
    pub fn min_rate(self, min_rate: f64) -> Self {
        Self { min_rate, ..self }
    }

    /// The decay, with its settings.
    pub fn decay(&self) -> Decay {
        self.decay
    }

    /// What [`warmup`](Self::warmup) set.
    pub fn warmup_steps(&self) -> u64 {
        self.warmup_steps
    }

    /// What [`min_rate`](Self::min_rate) set.
    pub fn lowest_rate(&self) -> f64 {
        self.min_rate
    }

    /// Checks the settings.
    ///
    /// # Errors
    /// [`Error::Setting`](crate::Error::Setting) names the first that is out of range.
    pub fn validate(&self) -> Result<()> {
        Allowed::NonNegative.check("the schedule's lowest rate", self.min_rate)?;
        match self.decay {
            Decay::Constant => Ok(()),
            Decay::Step { every, factor } => {
                Allowed::AtLeastOne.check("the schedule's interval", every as f64)?;
                Allowed::AboveZeroToOne.check("the schedule's factor", factor)
            }
            Decay::InverseTime { decay } => {
                Allowed::NonNegative.check("the schedule's decay", decay)
            }
            Decay::Cosine { total_steps } => Allowed::AtLeastOne.check(
                "the cosine's steps after the warm-up",
                total_steps as f64 - self.warmup_steps as f64,
            ),
        }?;
        Ok(())
    }

    /// The rate in step `step`, given the base rate.
    #[inline]
    pub fn rate(&self, base: f64, step: u64) -> f64 {
        let Some(t) = step.checked_sub(self.warmup_steps) else {
            return base * ((step + 1) as f64 / self.warmup_steps as f64);
        };
        let decayed = match self.decay {
            Decay::Constant => return base,
            Decay::Step { every, factor } => base * libm::pow(factor, (t / every.max(1)) as f64),
            Decay::InverseTime { decay } => base / (1.0 + decay * t as f64),
            Decay::Cosine { total_steps } => {
                let length = total_steps.saturating_sub(self.warmup_steps).max(1);
                let angle = core::f64::consts::PI * (t.min(length) as f64 / length as f64);
                return self.min_rate + (base - self.min_rate) * (1.0 + libm::cos(angle)) / 2.0;
            }
        };
        if decayed < self.min_rate {
            self.min_rate
        } else {
            decayed
        }
    }
}
