//! Gradient descent, plain and with momentum.

use super::rule::Rule;
use super::shared::{Core, Setting, core_methods, rule_methods};
use crate::{Float, Optimizer, Result, State};
use mlp_simd::Allowed;

const MOMENTUM: Setting = ("momentum", 0.9, Allowed::FromZeroBelowOne);

/// Stochastic gradient descent: `w ← w − rate × g`.
#[derive(Clone, Debug)]
pub struct Sgd<F: Float> {
    core: Core<F, 0, 0>,
}

impl<F: Float> Sgd<F> {
    /// Descent at this learning rate.
    pub fn new(rate: f64) -> Self {
        Self {
            core: Core::new(rate, []),
        }
    }

    #[inline]
    fn rule(&self) -> Rule {
        Rule::Sgd {
            rate: self.core.rate,
        }
    }
}

impl<F: Float> Optimizer<F> for Sgd<F> {
    core_methods!("Sgd");
    rule_methods!();

    fn is_plain_descent(&self) -> bool {
        true
    }
}

/// Descent with momentum: `v ← momentum × v − rate × g`, then `w ← w + v`.
///
/// PyTorch keeps the rate out of `v`. The two agree while the rate is constant.
#[derive(Clone, Debug)]
pub struct Momentum<F: Float> {
    core: Core<F, 1, 1>,
}

impl<F: Float> Momentum<F> {
    /// Descent at this learning rate, with a momentum of 0.9.
    pub fn new(rate: f64) -> Self {
        Self {
            core: Core::new(rate, [MOMENTUM]),
        }
    }

    /// The share of the velocity that a step keeps: at least 0 and below 1.
    #[must_use]
    pub fn momentum(mut self, momentum: f64) -> Self {
        self.core.set("momentum", momentum);
        self
    }

    #[inline]
    fn rule(&self) -> Rule {
        let rate = self.core.rate;
        let [momentum] = self.core.values();
        Rule::Momentum { rate, momentum }
    }
}

impl<F: Float> Optimizer<F> for Momentum<F> {
    core_methods!("Momentum");
    rule_methods!();
}

/// Nesterov's momentum: `v` as in [`Momentum`], then `w ← w + momentum × v − rate × g`.
#[derive(Clone, Debug)]
pub struct Nesterov<F: Float> {
    core: Core<F, 1, 1>,
}

impl<F: Float> Nesterov<F> {
    /// Descent at this learning rate, with a momentum of 0.9.
    pub fn new(rate: f64) -> Self {
        Self {
            core: Core::new(rate, [MOMENTUM]),
        }
    }

    /// The share of the velocity that a step keeps: at least 0 and below 1.
    #[must_use]
    pub fn momentum(mut self, momentum: f64) -> Self {
        self.core.set("momentum", momentum);
        self
    }

    #[inline]
    fn rule(&self) -> Rule {
        let rate = self.core.rate;
        let [momentum] = self.core.values();
        Rule::Nesterov { rate, momentum }
    }
}

impl<F: Float> Optimizer<F> for Nesterov<F> {
    core_methods!("Nesterov");
    rule_methods!();
}
