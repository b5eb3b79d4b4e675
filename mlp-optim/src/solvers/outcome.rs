//! What a solver reports, while it goes and when it ends.

use core::fmt;

/// Where a solver stands after a step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Iteration {
    /// The steps so far.
    pub steps: u64,
    /// The calls of the objective so far.
    pub evaluations: u64,
    /// The objective at the current point.
    pub value: f64,
    /// The largest entry of its gradient, in size.
    pub steepest: f64,
    /// Whether a limit ends the call here.
    pub is_last: bool,
}

/// How a solver ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// Why it stopped.
    pub reason: Reason,
    /// The steps that it took.
    pub steps: u64,
    /// Its calls of the objective.
    pub evaluations: u64,
    /// The objective at the point that it left.
    pub value: f64,
}

/// Why a solver stopped. It prints as a phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// No step lowers the value by more than its rounding: a local minimum, or a kink.
    Minimum,
    /// No entry of the gradient is larger than the tolerance.
    GradientTolerance,
    /// The value is at or below the target.
    Target,
    /// It took its steps.
    StepLimit,
    /// An observer asked for it.
    Observer,
    /// The value does not fall where the derivatives say that it should. They are wrong, or the
    /// objective is noisy or has kinks, or it is not finite just ahead.
    NoDescent,
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Minimum => "no step lowers the value by more than its rounding",
            Self::GradientTolerance => "the gradient is within its tolerance",
            Self::Target => "the value has reached its target",
            Self::StepLimit => "the limit of steps is reached",
            Self::Observer => "the observer asked for it",
            Self::NoDescent => {
                "the value does not fall as its derivatives say; they may be wrong, or it may be noisy, kinked or not finite nearby"
            }
        })
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "stopped at {:.3e} after {} steps: {}",
            self.value, self.steps, self.reason
        )
    }
}
