//! The interface of every optimizer.

use crate::group::{ParameterGroup, check_groups};
use crate::{Error, Float, Result};
use alloc::{boxed::Box, collections::BTreeMap, format, string::String, vec::Vec};
use core::ops::Range;
use mlp_simd::Allowed;
use mlp_simd::scan;

/// A rule that moves parameters against their gradient.
///
/// Your own needs three methods, and [`reset`](Self::reset) if it remembers anything between steps.
/// For a checkpoint it also needs [`state`](Self::state), and [`restore`](Self::restore) if that
/// holds more than the rate.
///
/// ```
/// use mlp_optim::{Optimizer, Result};
///
/// struct SignDescent(f64);
///
/// impl Optimizer<f64> for SignDescent {
///     fn update(&mut self, parameters: &mut [f64], gradient: &[f64]) -> Result<()> {
///         parameters.iter_mut().zip(gradient).for_each(|(w, g)| *w -= self.0 * g.signum());
///         Ok(())
///     }
///     fn rate(&self) -> f64 { self.0 }
///     fn set_rate(&mut self, rate: f64) { self.0 = rate }
/// }
///
/// let mut boxed: Box<dyn Optimizer<f64>> = Box::new(SignDescent(0.25));
/// let mut parameters = [1.0, 1.0];
/// boxed.step(&mut parameters, &[7.0, -0.1])?;
/// assert_eq!(parameters, [0.75, 1.25]);
/// assert!(boxed.step(&mut parameters, &[f64::NAN, 0.0]).is_err());
/// # Ok::<(), mlp_optim::Error>(())
/// ```
pub trait Optimizer<F: Float>: Send + Sync {
    /// Checks the gradient and the rate, then takes one step.
    ///
    /// # Errors
    /// Slices of different lengths, a non-finite gradient or a bad setting; then nothing has
    /// changed. [`Error::Overflow`] if a result would not be finite.
    fn step(&mut self, parameters: &mut [F], gradient: &[F]) -> Result<()> {
        same_length("the gradient", parameters.len(), gradient.len())?;
        finite(gradient)?;
        self.validate()?;
        self.update(parameters, gradient)
    }

    /// A [`step`](Self::step) in which some runs of parameters have their own rate or decay, or are
    /// frozen. The groups ascend and do not overlap.
    ///
    /// The default serves any optimizer: it copies the parameters, takes a whole step, and then
    /// scales or undoes each group's part of it. The built-in ones but `Rprop` skip what is frozen.
    ///
    /// # Errors
    /// As `step`, or a group is out of range.
    fn step_in_groups(
        &mut self,
        parameters: &mut [F],
        gradient: &[F],
        groups: &[ParameterGroup],
    ) -> Result<()> {
        check_groups(groups, parameters.len())?;
        let before = parameters.to_vec();
        let result = self.step(parameters, gradient);
        for group in groups {
            let before = &before[group.range.clone()];
            let after = &mut parameters[group.range.clone()];
            if group.frozen {
                after.copy_from_slice(before);
            } else if result.is_ok() && (group.rate_factor != 1.0 || group.weight_decay.is_some()) {
                let kept: F = group.kept_share(self.rate(), group.weight_decay.unwrap_or(0.0));
                for (after, &before) in after.iter_mut().zip(before) {
                    *after = before * kept + (*after - before) * F::of(group.rate_factor);
                }
            }
        }
        result
    }

    /// The rule itself: [`step`](Self::step) without its look at the gradient.
    ///
    /// # Errors
    /// Whatever the rule cannot do. [`Error::user`] carries an error of your own.
    fn update(&mut self, parameters: &mut [F], gradient: &[F]) -> Result<()>;

    /// The learning rate.
    fn rate(&self) -> f64;

    /// Changes the learning rate. The next step checks it.
    fn set_rate(&mut self, rate: f64);

    /// Another setting, by the name of its argument in the chained method, such as `"momentum"` or
    /// `"beta1"`.
    fn setting(&self, name: &str) -> Option<f64> {
        self.state().settings.get(name).copied()
    }

    /// Changes such a setting, and keeps the memory of past steps. The next step checks the value.
    ///
    /// # Errors
    /// There is no setting of this name.
    fn set_setting(&mut self, name: &str, value: f64) -> Result<()> {
        let _ = value;
        Err(Error::UnknownSetting { name: name.into() })
    }

    /// Checks the settings.
    ///
    /// # Errors
    /// [`Error::Setting`] names the first that is out of range.
    fn validate(&self) -> Result<()> {
        Ok(Allowed::NonNegative.check("the learning rate", self.rate())?)
    }

    /// Says which parameters are weights; the rest are biases. The ranges ascend and do not
    /// overlap.
    fn set_weight_ranges(&mut self, ranges: &[Range<usize>]) {
        let _ = ranges;
    }

    /// Forgets all past steps, and keeps the settings.
    fn reset(&mut self) {}

    /// All that [`restore`](Self::restore) needs to carry on from here. The default cannot know
    /// that, so it is not [complete](State::is_complete). With nothing but a rate to keep, return
    /// `State::new("custom", self.rate())`.
    fn state(&self) -> State<F> {
        State {
            is_partial: true,
            ..State::new("custom", self.rate())
        }
    }

    /// Takes the settings and the memory of a saved optimizer of the same kind.
    ///
    /// # Errors
    /// The state is another optimizer's, or is damaged. The default takes only a rate, and refuses
    /// a state that has more. Then nothing has changed.
    fn restore(&mut self, state: State<F>) -> Result<()> {
        state.expect_name(&self.state().name)?;
        if state.steps > 0 || !state.settings.is_empty() || !state.buffers.is_empty() {
            return Err(Error::State(format!(
                "{} has more than a rate, so it must implement restore",
                state.name
            )));
        }
        self.set_rate(state.rate);
        Ok(())
    }

    /// Whether [`update`](Self::update) itself refuses a bad setting or a gradient that is not
    /// finite. A trainer then calls it in place of [`step`](Self::step), and saves a pass over the
    /// gradient.
    fn update_checks_itself(&self) -> bool {
        false
    }

    /// Whether a step is exactly `w ← w − rate × g`, with no state. A trainer may then apply it
    /// while it computes the gradient, and not call [`update`](Self::update).
    fn is_plain_descent(&self) -> bool {
        false
    }
}

/// An optimizer as plain data.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct State<F> {
    /// The kind of optimizer, such as `"Adam"`.
    pub name: String,
    /// The learning rate.
    pub rate: f64,
    /// The other settings.
    pub settings: BTreeMap<String, f64>,
    /// The number of steps taken.
    pub steps: u64,
    /// What it remembers, such as Adam's two moments.
    pub buffers: Vec<Vec<F>>,
    #[cfg_attr(feature = "serde", serde(skip))]
    is_partial: bool,
}

impl<F> State<F> {
    /// The state of an optimizer that has only a rate. Fill in the other fields as needed.
    pub fn new(name: impl Into<String>, rate: f64) -> Self {
        Self {
            name: name.into(),
            rate,
            settings: BTreeMap::new(),
            steps: 0,
            buffers: Vec::new(),
            is_partial: false,
        }
    }

    /// Whether the optimizer itself made it, and not the default of [`Optimizer::state`].
    pub fn is_complete(&self) -> bool {
        !self.is_partial
    }

    pub(crate) fn expect_name(&self, name: &str) -> Result<()> {
        if self.name == name {
            return Ok(());
        }
        Err(Error::State(format!(
            "the state is that of {}, not of {name}",
            self.name
        )))
    }
}

#[inline]
pub(crate) fn same_length(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found {
        Ok(())
    } else {
        Err(Error::Length {
            what,
            expected,
            found,
        })
    }
}

pub(crate) fn finite<F: Float>(gradient: &[F]) -> Result<()> {
    match scan::first_non_finite(gradient) {
        None => Ok(()),
        Some(index) => Err(Error::NonFiniteGradient {
            index,
            found: gradient[index].widen(),
        }),
    }
}

impl<F: Float, O: Optimizer<F> + ?Sized> Optimizer<F> for Box<O> {
    fn step(&mut self, parameters: &mut [F], gradient: &[F]) -> Result<()> {
        (**self).step(parameters, gradient)
    }
    fn step_in_groups(
        &mut self,
        parameters: &mut [F],
        gradient: &[F],
        groups: &[ParameterGroup],
    ) -> Result<()> {
        (**self).step_in_groups(parameters, gradient, groups)
    }
    fn update(&mut self, parameters: &mut [F], gradient: &[F]) -> Result<()> {
        (**self).update(parameters, gradient)
    }
    fn rate(&self) -> f64 {
        (**self).rate()
    }
    fn set_rate(&mut self, rate: f64) {
        (**self).set_rate(rate);
    }
    fn setting(&self, name: &str) -> Option<f64> {
        (**self).setting(name)
    }
    fn set_setting(&mut self, name: &str, value: f64) -> Result<()> {
        (**self).set_setting(name, value)
    }
    fn validate(&self) -> Result<()> {
        (**self).validate()
    }
    fn set_weight_ranges(&mut self, ranges: &[Range<usize>]) {
        (**self).set_weight_ranges(ranges);
    }
    fn reset(&mut self) {
        (**self).reset();
    }
    fn state(&self) -> State<F> {
        (**self).state()
    }
    fn restore(&mut self, state: State<F>) -> Result<()> {
        (**self).restore(state)
    }
    fn update_checks_itself(&self) -> bool {
        (**self).update_checks_itself()
    }
    fn is_plain_descent(&self) -> bool {
        (**self).is_plain_descent()
    }
}
