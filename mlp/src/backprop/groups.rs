//! What parameter groups change about the gradient.

use crate::backprop::gradient::Backprop;
use crate::engine::Frozen;
use crate::float::Float;
use core::ops::Range;
use mlp_optim::ParameterGroup;

impl<F: Float> Backprop<F> {
    /// Leaves out what these groups, from [`Network::parameter_groups`], do not need. A frozen
    /// tensor's gradient is 0, and the backward pass ends at the first layer that is trained,
    /// unless the input gradient is wanted.
    ///
    /// Hand the same groups to the optimizer's `step_in_groups`: a gradient of 0 alone does not
    /// stop its momentum or its decay.
    ///
    /// [`Network::parameter_groups`]: crate::Network::parameter_groups
    #[must_use]
    pub fn groups(mut self, groups: &[ParameterGroup]) -> Self {
        self.set_groups(groups);
        self
    }

    /// Changes the [`groups`](Self::groups), from the next forward pass on.
    pub fn set_groups(&mut self, groups: &[ParameterGroup]) {
        let architecture = &self.plan.architecture;
        let around = |range: &Range<usize>| {
            let mut groups = groups.iter();
            groups.find(|group| group.range.start <= range.start && range.end <= group.range.end)
        };
        self.frozen = Frozen::new(architecture, |tensor| {
            around(&tensor.range).is_some_and(|group| group.frozen)
        });
        let is_usual = |group: &ParameterGroup| !group.frozen && group.weight_decay.is_none();
        let weights = architecture.weight_ranges();
        self.decayed = weights
            .filter(|weights| around(weights).is_none_or(is_usual))
            .collect();
        self.kept = None;
    }

    /// The weights that are not frozen, and have no decay of their own.
    pub(crate) fn decayed(&self) -> &[Range<usize>] {
        &self.decayed
    }
}
