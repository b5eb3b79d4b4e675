//! Runs of parameters that are treated in their own way.

use crate::{Error, Float, Result};
use core::ops::Range;
use mlp_simd::Allowed;

/// A run of parameters with its own rate and decay, for
/// [`step_in_groups`](crate::Optimizer::step_in_groups).
///
/// ```
/// use mlp_optim::{Optimizer, ParameterGroup, Sgd};
///
/// let groups = [ParameterGroup::new(0..1).frozen(), ParameterGroup::new(2..3).rate_factor(0.5)];
/// let mut parameters = [1.0; 3];
/// Sgd::new(0.5).step_in_groups(&mut parameters, &[1.0; 3], &groups)?;
/// assert_eq!(parameters, [1.0, 0.5, 0.75]);
/// # Ok::<(), mlp_optim::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct ParameterGroup {
    /// Its parameters.
    pub range: Range<usize>,
    /// It multiplies the learning rate; at least 0.
    pub rate_factor: f64,
    /// Before each step, `w ← w (1 − rate × rate_factor × weight_decay)`, under any optimizer. It
    /// takes the place of [`AdamW`](crate::AdamW)'s own.
    pub weight_decay: Option<f64>,
    /// Whether its parameters keep their bits.
    pub frozen: bool,
}

impl ParameterGroup {
    /// A group that is treated like all other parameters.
    pub fn new(range: Range<usize>) -> Self {
        Self {
            range,
            rate_factor: 1.0,
            weight_decay: None,
            frozen: false,
        }
    }

    /// Sets [the factor](#structfield.rate_factor).
    pub fn rate_factor(self, rate_factor: f64) -> Self {
        Self {
            rate_factor,
            ..self
        }
    }

    /// Sets [the decay](#structfield.weight_decay).
    pub fn weight_decay(self, weight_decay: f64) -> Self {
        Self {
            weight_decay: Some(weight_decay),
            ..self
        }
    }

    /// Keeps its parameters as they are.
    pub fn frozen(self) -> Self {
        Self {
            frozen: true,
            ..self
        }
    }

    /// Checks the factor and the decay.
    ///
    /// # Errors
    /// One is negative, or is not finite.
    pub fn validate(&self) -> Result<()> {
        Allowed::NonNegative.check("a group's rate factor", self.rate_factor)?;
        let decay = self.weight_decay.unwrap_or(0.0);
        Ok(Allowed::NonNegative.check("a group's weight decay", decay)?)
    }

    /// What a `decay` leaves of a parameter in one step at this rate.
    pub(crate) fn kept_share<F: Float>(&self, rate: f64, decay: f64) -> F {
        F::of(1.0 - rate * self.rate_factor * decay)
    }
}

/// Checks each group, and that they ascend without overlap within `len` parameters.
pub(crate) fn check_groups(groups: &[ParameterGroup], len: usize) -> Result<()> {
    groups.iter().try_for_each(ParameterGroup::validate)?;
    match first_out_of_order(groups.iter().map(|group| &group.range), len) {
        None => Ok(()),
        Some(&Range { start, end }) => Err(Error::GroupRange {
            start,
            end,
            parameters: len,
        }),
    }
}

/// The first range that starts before the one before it ends, or that reaches past `len`.
pub(crate) fn first_out_of_order<'a>(
    mut ranges: impl Iterator<Item = &'a Range<usize>>,
    len: usize,
) -> Option<&'a Range<usize>> {
    let mut previous_end = 0;
    ranges.find(|range| {
        let fits = previous_end <= range.start && range.start <= range.end && range.end <= len;
        previous_end = range.end;
        !fits
    })
}

/// The groups that are not frozen, and plain ones for the gaps, so that all else of `len`
/// parameters is covered.
pub(crate) fn trained(
    groups: &[ParameterGroup],
    len: usize,
) -> impl Iterator<Item = ParameterGroup> {
    let with_gaps = (0..=groups.len()).flat_map(move |index| {
        let gap_start = groups[..index].last().map_or(0, |before| before.range.end);
        let gap_end = groups.get(index).map_or(len, |group| group.range.start);
        [
            Some(ParameterGroup::new(gap_start..gap_end)),
            groups.get(index).cloned(),
        ]
    });
    with_gaps
        .flatten()
        .filter(|group| !group.frozen && !group.range.is_empty())
}
