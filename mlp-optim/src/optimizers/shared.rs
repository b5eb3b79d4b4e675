//! What all built-in optimizers share: named settings, buffers, checks and saved state.

use super::pass::Slices;
use super::powers::Powers;
use super::rule::Rule;
use super::sweep;
use crate::group::{ParameterGroup, check_groups, trained};
use crate::optimizer::same_length;
use crate::{Error, Float, Result, State};
use alloc::format;
use core::ops::Range;
use mlp_simd::Aligned;
use mlp_simd::Allowed;
use mlp_simd::scan;

/// A setting's name, value and range.
pub type Setting = (&'static str, f64, Allowed);

/// Decoupled decay, and the parameters on which it acts.
#[derive(Clone, Copy, Default)]
pub struct WeightDecay<'a> {
    pub strength: f64,
    pub ranges: &'a [Range<usize>],
}

/// The settings and memory of an optimizer with `SETTINGS` settings beside its rate, and `BUFFERS`
/// numbers for each parameter.
#[derive(Clone, Debug)]
pub struct Core<F: Float, const SETTINGS: usize, const BUFFERS: usize> {
    pub rate: f64,
    pub settings: [Setting; SETTINGS],
    /// Whether `settings` have passed their check, which then need not be repeated in each step.
    checked: bool,
    pub steps: u64,
    pub powers: Powers,
    /// Empty until the first step.
    buffers: [Aligned<F>; BUFFERS],
}

impl<F: Float, const SETTINGS: usize, const BUFFERS: usize> Core<F, SETTINGS, BUFFERS> {
    pub fn new(rate: f64, settings: [Setting; SETTINGS]) -> Self {
        let buffers = [(); BUFFERS].map(|()| Aligned::default());
        Self {
            rate,
            settings,
            checked: false,
            steps: 0,
            powers: Default::default(),
            buffers,
        }
    }

    /// Does nothing if there is no setting of this name.
    pub fn set(&mut self, name: &str, value: f64) {
        for (known, setting, _) in &mut self.settings {
            if *known == name {
                *setting = value;
            }
        }
        self.checked = false;
    }

    pub fn get(&self, name: &str) -> Option<f64> {
        self.settings
            .iter()
            .find(|(known, ..)| *known == name)
            .map(|&(_, value, _)| value)
    }

    pub fn try_set(&mut self, name: &str, value: f64) -> Result<()> {
        self.get(name)
            .ok_or_else(|| Error::UnknownSetting { name: name.into() })?;
        self.set(name, value);
        Ok(())
    }

    pub fn values(&self) -> [f64; SETTINGS] {
        self.settings.map(|setting| setting.1)
    }

    #[inline(always)]
    pub fn validate(&self) -> Result<()> {
        let check = |name, value, allowed: Allowed| {
            // Rounded to f32, an epsilon of 1e-60 is 0 and a rate of 1e60 is infinite.
            allowed
                .check(name, value)
                .and_then(|()| allowed.check(name, F::of(value).widen()))
        };
        check("the learning rate", self.rate, Allowed::NonNegative)?;
        if self.checked {
            return Ok(());
        }
        Ok(self
            .settings
            .iter()
            .try_for_each(|&(name, value, allowed)| check(name, value, allowed))?)
    }

    /// Checks all but the gradient's values, and makes the buffers.
    #[inline(always)]
    pub fn begin(&mut self, parameters: &[F], gradient: &[F]) -> Result<()> {
        same_length("the gradient", parameters.len(), gradient.len())?;
        self.validate()?;
        self.checked = true;
        for buffer in &mut self.buffers {
            if self.steps == 0 {
                *buffer = Aligned::zeros(parameters.len());
            }
            let what = "the parameters of an optimizer that has stepped and was not reset";
            same_length(what, buffer.len(), parameters.len())?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn sweep(
        &mut self,
        rule: &Rule,
        range: Range<usize>,
        parameters: &mut [F],
        gradient: &[F],
    ) -> Result<()> {
        let mut buffers = self
            .buffers
            .iter_mut()
            .map(|buffer| &mut buffer[range.clone()]);
        let slices = &mut Slices {
            state: [
                buffers.next().unwrap_or_default(),
                buffers.next().unwrap_or_default(),
            ],
            parameters: &mut parameters[range.clone()],
            gradient: &gradient[range.clone()],
        };
        sweep::sweep(rule, slices).map_err(|index| Error::Overflow {
            index: range.start + index,
        })
    }

    /// A whole step that treats weights and biases alike.
    #[inline(always)]
    pub fn update(&mut self, rule: &Rule, parameters: &mut [F], gradient: &[F]) -> Result<()> {
        self.begin(parameters, gradient)?;
        self.sweep(rule, 0..parameters.len(), parameters, gradient)?;
        self.steps = self.steps.saturating_add(1);
        Ok(())
    }

    /// A whole step in groups, with all checks. The `decay` acts where a group has none of its own.
    pub fn step_in_groups(
        &mut self,
        rule: &Rule,
        decay: WeightDecay<'_>,
        parameters: &mut [F],
        gradient: &[F],
        groups: &[ParameterGroup],
    ) -> Result<()> {
        check_groups(groups, parameters.len())?;
        self.begin(parameters, gradient)?;
        for group in trained(groups, parameters.len()) {
            if let Some(offset) = scan::first_non_finite(&gradient[group.range.clone()]) {
                let index = group.range.start + offset;
                let found = gradient[index].widen();
                return Err(Error::NonFiniteGradient { index, found });
            }
        }
        for group in trained(groups, parameters.len()) {
            let own = group.weight_decay.map(|strength| WeightDecay {
                strength,
                ranges: core::slice::from_ref(&group.range),
            });
            let decay = own.unwrap_or(decay);
            let kept: F = group.kept_share(self.rate, decay.strength);
            for range in decay.ranges {
                let within = range.start.max(group.range.start)..range.end.min(group.range.end);
                for weight in parameters.get_mut(within).unwrap_or_default() {
                    *weight *= kept;
                }
            }
            let rule = rule.with_rate_times(group.rate_factor);
            self.sweep(&rule, group.range, parameters, gradient)?;
        }
        self.steps = self.steps.saturating_add(1);
        Ok(())
    }

    pub fn state(&self, name: &str) -> State<F> {
        let live = self.buffers.iter().filter(|_| self.steps > 0);
        let mut state = State::new(name, self.rate);
        state.settings = self
            .settings
            .iter()
            .map(|&(name, value, _)| (name.into(), value))
            .collect();
        state.steps = self.steps;
        state.buffers = live.map(|buffer| buffer.to_vec()).collect();
        state
    }

    pub fn restore(&mut self, name: &str, state: &State<F>) -> Result<()> {
        state.expect_name(name)?;
        let mut restored = Self {
            steps: state.steps,
            ..Self::new(state.rate, self.settings)
        };
        for (name, value, _) in &mut restored.settings {
            *value = *state
                .settings
                .get(*name)
                .ok_or_else(|| Error::State(format!("{name} is missing")))?;
        }
        restored.validate()?;
        same_length(
            "the list of buffers",
            if state.steps > 0 { BUFFERS } else { 0 },
            state.buffers.len(),
        )?;
        for (buffer, values) in restored.buffers.iter_mut().zip(&state.buffers) {
            same_length("each buffer", state.buffers[0].len(), values.len())?;
            if let Some(index) = scan::first_non_finite(values) {
                return Err(Error::State(format!(
                    "entry {index} of a buffer is {}",
                    values[index]
                )));
            }
            *buffer = Aligned::copy_of(values);
        }
        *self = restored;
        Ok(())
    }
}

/// The methods of `Optimizer` that only need the field `core`.
macro_rules! core_methods {
    ($name:literal) => {
        fn rate(&self) -> f64 {
            self.core.rate
        }
        fn set_rate(&mut self, rate: f64) {
            self.core.rate = rate;
        }
        fn setting(&self, name: &str) -> Option<f64> {
            self.core.get(name)
        }
        fn set_setting(&mut self, name: &str, value: f64) -> Result<()> {
            self.core.try_set(name, value)
        }
        fn validate(&self) -> Result<()> {
            self.core.validate()
        }
        fn update_checks_itself(&self) -> bool {
            true
        }
        fn reset(&mut self) {
            self.core.steps = 0;
        }
        fn state(&self) -> State<F> {
            self.core.state($name)
        }
        fn restore(&mut self, state: State<F>) -> Result<()> {
            self.core.restore($name, &state)
        }
    };
}
pub(super) use core_methods;

/// The methods of `Optimizer` that step, for one whose method `rule` serves all its parameters.
macro_rules! rule_methods {
    () => {
        fn update(&mut self, parameters: &mut [F], gradient: &[F]) -> Result<()> {
            let rule = self.rule();
            self.core.update(&rule, parameters, gradient)
        }
        fn step_in_groups(
            &mut self,
            parameters: &mut [F],
            gradient: &[F],
            groups: &[$crate::ParameterGroup],
        ) -> Result<()> {
            let rule = self.rule();
            self.core
                .step_in_groups(&rule, Default::default(), parameters, gradient, groups)
        }
    };
}
pub(super) use rule_methods;
