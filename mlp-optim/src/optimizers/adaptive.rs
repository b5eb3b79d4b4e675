//! Optimizers that give each parameter its own step size.

use super::rule::Rule;
use super::shared::{Core, Setting, WeightDecay, core_methods, rule_methods};
use crate::group::{ParameterGroup, first_out_of_order};
use crate::{Error, Float, Optimizer, Result, State};
use alloc::{borrow::ToOwned, vec::Vec};
use core::ops::Range;
use mlp_simd::Allowed;

const BETA1: Setting = ("beta1", 0.9, Allowed::FromZeroBelowOne);
const BETA2: Setting = ("beta2", 0.999, Allowed::FromZeroBelowOne);
const EPSILON: Setting = ("epsilon", 1e-8, Allowed::Positive);

/// Adam (Kingma and Ba, 2015). In step `t`, counted from 1:
///
/// ```text
/// m ← β₁ m + (1 − β₁) g        v ← β₂ v + (1 − β₂) g²
/// w ← w − rate × (m / (1 − β₁ᵗ)) / (sqrt(v / (1 − β₂ᵗ)) + ε)
/// ```
///
/// As in PyTorch, ε is outside the square root and is added after the bias correction.
#[derive(Clone, Debug)]
pub struct Adam<F: Float> {
    core: Core<F, 3, 2>,
}

impl<F: Float> Adam<F> {
    /// Adam at this learning rate, with β₁ = 0.9, β₂ = 0.999 and ε = 1e-8.
    pub fn new(rate: f64) -> Self {
        Self {
            core: Core::new(rate, [BETA1, BETA2, EPSILON]),
        }
    }

    /// How slowly the two moments forget: each at least 0 and below 1.
    #[must_use]
    pub fn betas(mut self, beta1: f64, beta2: f64) -> Self {
        self.core.set("beta1", beta1);
        self.core.set("beta2", beta2);
        self
    }

    /// The guard against division by zero: above 0.
    #[must_use]
    pub fn epsilon(mut self, epsilon: f64) -> Self {
        self.core.set("epsilon", epsilon);
        self
    }

    #[inline]
    fn rule(&mut self) -> Rule {
        adam_rule(&mut self.core, 0.0)
    }
}

impl<F: Float> Optimizer<F> for Adam<F> {
    core_methods!("Adam");
    rule_methods!();
}

/// Moves both bias corrections into the rate and ε, which leaves one division for each parameter.
#[inline]
fn adam_rule<F: Float, const N: usize>(core: &mut Core<F, N, 2>, weight_decay: f64) -> Rule {
    let rate = core.rate;
    let [beta1, beta2, epsilon] = core::array::from_fn(|index| core.settings[index].1);
    let [first, second] = core
        .powers
        .of([beta1, beta2], core.steps.saturating_add(1))
        .map(|power| 1.0 - power);
    let root = num_traits::Float::sqrt(second);
    let decay_factor = 1.0 - rate * weight_decay;
    Rule::Adam {
        step_size: rate * root / first,
        beta1,
        beta2,
        epsilon: epsilon * root,
        decay_factor,
    }
}

/// Adam with decoupled weight decay (Loshchilov and Hutter, 2019):
/// `w ← w (1 − rate × weight_decay)` on weights, never on biases, and then the step of [`Adam`].
///
/// A trainer tells it which parameters are weights. In a loop of your own, call
/// [`set_weight_ranges`](Optimizer::set_weight_ranges) first.
///
/// ```
/// use mlp_optim::{AdamW, Error, Optimizer};
///
/// let mut adamw = AdamW::new(0.1).weight_decay(0.1);
/// let mut weight_and_bias = [1.0, 1.0];
/// assert_eq!(adamw.step(&mut weight_and_bias, &[0.0, 0.0]), Err(Error::WeightRangesUnknown));
/// adamw.set_weight_ranges(&[0..1]);
/// adamw.step(&mut weight_and_bias, &[0.0, 0.0])?;
/// assert_eq!(weight_and_bias, [0.99, 1.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct AdamW<F: Float> {
    core: Core<F, 4, 2>,
    weight_ranges: Option<Vec<Range<usize>>>,
}

impl<F: Float> AdamW<F> {
    /// AdamW at this learning rate, with the defaults of [`Adam`] and a weight decay of 0.01.
    pub fn new(rate: f64) -> Self {
        let settings = [
            BETA1,
            BETA2,
            EPSILON,
            ("weight_decay", 0.01, Allowed::NonNegative),
        ];
        Self {
            core: Core::new(rate, settings),
            weight_ranges: None,
        }
    }

    /// How slowly the two moments forget: each at least 0 and below 1.
    #[must_use]
    pub fn betas(mut self, beta1: f64, beta2: f64) -> Self {
        self.core.set("beta1", beta1);
        self.core.set("beta2", beta2);
        self
    }

    /// The guard against division by zero: above 0.
    #[must_use]
    pub fn epsilon(mut self, epsilon: f64) -> Self {
        self.core.set("epsilon", epsilon);
        self
    }

    /// The decay: at least 0.
    #[must_use]
    pub fn weight_decay(mut self, weight_decay: f64) -> Self {
        self.core.set("weight_decay", weight_decay);
        self
    }
}

impl<F: Float> Optimizer<F> for AdamW<F> {
    core_methods!("AdamW");

    fn update(&mut self, parameters: &mut [F], gradient: &[F]) -> Result<()> {
        let ranges = checked(self.weight_ranges.as_deref(), parameters.len())?;
        self.core.begin(parameters, gradient)?;

        let [.., weight_decay] = self.core.values();
        let for_weights = adam_rule(&mut self.core, weight_decay);
        let mut for_biases = for_weights;
        if let Rule::Adam { decay_factor, .. } = &mut for_biases {
            *decay_factor = 1.0;
        }
        let mut done = 0;
        for weights in ranges {
            self.core
                .sweep(&for_biases, done..weights.start, parameters, gradient)?;
            self.core
                .sweep(&for_weights, weights.clone(), parameters, gradient)?;
            done = weights.end;
        }
        self.core
            .sweep(&for_biases, done..parameters.len(), parameters, gradient)?;
        self.core.steps = self.core.steps.saturating_add(1);
        Ok(())
    }

    fn step_in_groups(
        &mut self,
        parameters: &mut [F],
        gradient: &[F],
        groups: &[ParameterGroup],
    ) -> Result<()> {
        let [.., strength] = self.core.values();
        let ranges = checked(self.weight_ranges.as_deref(), parameters.len())?;
        let rule = adam_rule(&mut self.core, 0.0);
        let decay = WeightDecay { strength, ranges };
        self.core
            .step_in_groups(&rule, decay, parameters, gradient, groups)
    }

    fn set_weight_ranges(&mut self, ranges: &[Range<usize>]) {
        ranges.clone_into(self.weight_ranges.get_or_insert_default());
    }
}

fn checked(ranges: Option<&[Range<usize>]>, parameters: usize) -> Result<&[Range<usize>]> {
    let ranges = ranges.ok_or(Error::WeightRangesUnknown)?;
    match first_out_of_order(ranges.iter(), parameters) {
        None => Ok(ranges),
        Some(&Range { start, end }) => Err(Error::WeightRange {
            start,
            end,
            parameters,
        }),
    }
}

/// RMSprop: `v ← ρ v + (1 − ρ) g²`, then `w ← w − rate × g / (sqrt(v) + ε)`.
#[derive(Clone, Debug)]
pub struct RmsProp<F: Float> {
    core: Core<F, 2, 1>,
}

impl<F: Float> RmsProp<F> {
    /// RMSprop at this learning rate, with ρ = 0.99 and ε = 1e-8.
    pub fn new(rate: f64) -> Self {
        Self {
            core: Core::new(rate, [("rho", 0.99, Allowed::FromZeroBelowOne), EPSILON]),
        }
    }

    /// How slowly the mean square forgets: at least 0 and below 1.
    #[must_use]
    pub fn rho(mut self, rho: f64) -> Self {
        self.core.set("rho", rho);
        self
    }

    /// The guard against division by zero: above 0.
    #[must_use]
    pub fn epsilon(mut self, epsilon: f64) -> Self {
        self.core.set("epsilon", epsilon);
        self
    }

    #[inline]
    fn rule(&self) -> Rule {
        let rate = self.core.rate;
        let [rho, epsilon] = self.core.values();
        Rule::RmsProp { rate, rho, epsilon }
    }
}

impl<F: Float> Optimizer<F> for RmsProp<F> {
    core_methods!("RmsProp");
    rule_methods!();
}

/// Resilient backpropagation, in the variant iRprop⁻, for full batches.
///
/// A parameter moves against the sign of its gradient by a step of its own. That step grows by
/// `eta_plus` while the sign holds. When the sign turns it shrinks by `eta_minus`, and the
/// parameter rests once. The rate is only the first step, so a schedule has no effect.
#[derive(Clone, Debug)]
pub struct Rprop<F: Float> {
    core: Core<F, 4, 2>,
}

impl<F: Float> Rprop<F> {
    /// Rprop with this first step, factors of 0.5 and 1.2, and steps from 1e-6 to 50.
    pub fn new(rate: f64) -> Self {
        let settings = [
            ("eta_minus", 0.5, Allowed::AboveZeroToOne),
            ("eta_plus", 1.2, Allowed::AtLeastOne),
            ("step_min", 1e-6, Allowed::Positive),
            ("step_max", 50.0, Allowed::Positive),
        ];
        Self {
            core: Core::new(rate, settings),
        }
    }

    /// The factors by which a step shrinks (above 0, at most 1) and grows (at least 1).
    #[must_use]
    pub fn etas(mut self, eta_minus: f64, eta_plus: f64) -> Self {
        self.core.set("eta_minus", eta_minus);
        self.core.set("eta_plus", eta_plus);
        self
    }

    /// The smallest and the largest step: above 0, and in that order.
    #[must_use]
    pub fn step_limits(mut self, step_min: f64, step_max: f64) -> Self {
        self.core.set("step_min", step_min);
        self.core.set("step_max", step_max);
        self
    }
}

impl<F: Float> Optimizer<F> for Rprop<F> {
    core_methods!("Rprop");

    fn update(&mut self, parameters: &mut [F], gradient: &[F]) -> Result<()> {
        let [shrink, grow, smallest, largest] = self.core.values();
        if largest < smallest {
            return Err(Error::Setting {
                name: "step_max",
                need: "at least step_min",
                found: largest,
            });
        }
        let first = self.core.rate;
        self.core.update(
            &Rule::Rprop {
                first,
                shrink,
                grow,
                smallest,
                largest,
            },
            parameters,
            gradient,
        )
    }
}
