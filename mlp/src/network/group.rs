//! Parameters that learn at their own rate, decay in their own way, or not at all.

use crate::architecture::{LayerRange, Tensor};
use crate::error::{Error, Result};
use crate::float::Float;
use crate::network::parameters::Network;
use crate::place::Role;
use alloc::vec::Vec;
use core::ops::RangeBounds;
use mlp_optim::ParameterGroup;

/// A choice of parameters by layer and role, and how they are trained. A layer's norms go with it,
/// and embeddings with layer 0. Where groups overlap, each setting comes from the last that has it.
///
/// ```
/// use mlp::{Activation::*, Group, Loss, Network, Role, Trainer, optim::AdamW};
///
/// let mut net = Network::<f32>::builder(1).layers(&[8, 8, 1], Tanh).build()?;
/// let before = net.clone();
/// Trainer::new(Loss::MeanSquaredError, AdamW::new(0.01))
///     .group(Group::layer(0).frozen())
///     .group(Group::layer(1).rate_factor(0.1))
///     .group(Group::layers(1..).only(&[Role::Bias]).weight_decay(0.001))
///     .fit(&mut net, &[[-1.0], [1.0]], &[0.5, 0.0])?;
/// assert_eq!(net.slice(..1)?, before.slice(..1)?);
/// assert_ne!(net.slice(1..)?, before.slice(1..)?);
/// # Ok::<(), mlp::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Group {
    pub(crate) layers: LayerRange,
    /// `None` for all.
    pub(crate) roles: Option<Vec<Role>>,
    pub(crate) rate_factor: Option<f64>,
    pub(crate) weight_decay: Option<f64>,
    pub(crate) frozen: Option<bool>,
}

impl Group {
    /// All parameters.
    pub fn all() -> Self {
        Self::layers(..)
    }

    /// Those of one layer, counted from 0.
    pub fn layer(index: usize) -> Self {
        Self::layers(index..=index)
    }

    /// Those of a run of layers.
    pub fn layers(layers: impl RangeBounds<usize>) -> Self {
        Self {
            layers: LayerRange::of(layers),
            roles: None,
            rate_factor: None,
            weight_decay: None,
            frozen: None,
        }
    }

    /// Keeps only the parameters that have one of these roles.
    pub fn only(self, roles: &[Role]) -> Self {
        Self {
            roles: Some(roles.into()),
            ..self
        }
    }

    /// Multiplies their learning rate, under any schedule.
    pub fn rate_factor(self, factor: f64) -> Self {
        Self {
            rate_factor: Some(factor),
            ..self
        }
    }

    /// Shrinks them by `1 − rate × rate_factor × decay` in each step, as AdamW does, but under any
    /// optimizer. For them, that replaces both AdamW's decay and the L2 penalty. It acts on weights
    /// alone, unless [`only`](Self::only) names other roles.
    pub fn weight_decay(self, decay: f64) -> Self {
        Self {
            weight_decay: Some(decay),
            ..self
        }
    }

    /// Keeps their bits, and spares their gradient.
    pub fn frozen(self) -> Self {
        Self {
            frozen: Some(true),
            ..self
        }
    }

    /// Thaws what an earlier group froze.
    pub fn trained(self) -> Self {
        Self {
            frozen: Some(false),
            ..self
        }
    }

    /// Checks the factor and the decay.
    pub(crate) fn validate(&self) -> Result<()> {
        let mut settings = ParameterGroup::new(0..0);
        self.apply(Role::Weight, &mut settings);
        Ok(settings.validate()?)
    }

    fn apply(&self, role: Role, settings: &mut ParameterGroup) {
        settings.rate_factor = self.rate_factor.unwrap_or(settings.rate_factor);
        settings.frozen = self.frozen.unwrap_or(settings.frozen);
        if role == Role::Weight || self.roles.is_some() {
            settings.weight_decay = self.weight_decay.or(settings.weight_decay);
        }
    }
}

impl<F: Float> Network<F> {
    /// What these groups mean for the flat parameters. A loop of your own hands that to
    /// [`Backprop::groups`](crate::Backprop::groups) and to
    /// [`Optimizer::step_in_groups`](mlp_optim::Optimizer::step_in_groups).
    ///
    /// # Errors
    /// A group names a layer that is not there, has no parameter, or has a setting out of range.
    pub fn parameter_groups(&self, groups: &[Group]) -> Result<Vec<ParameterGroup>> {
        let plain = |tensor: &Tensor| ParameterGroup::new(tensor.range.clone());
        let mut all: Vec<ParameterGroup> = self.tensors().iter().map(plain).collect();
        for group in groups {
            group.validate()?;
            let layers = group.layers.within(self.depth())?;
            let mut is_empty = true;
            for (tensor, settings) in self.tensors().iter().zip(&mut all) {
                let has_role = group
                    .roles
                    .as_ref()
                    .is_none_or(|roles| roles.contains(&tensor.role));
                if layers.contains(&tensor.layer) && has_role {
                    group.apply(tensor.role, settings);
                    is_empty = false;
                }
            }
            if is_empty {
                return Err(Error::empty(
                    "a group",
                    "parameter of its roles in its layers",
                ));
            }
        }
        Ok(all)
    }
}
