//! What a trainer works out once for a network's architecture, and not in each call.

use crate::backprop::Backprop;
use crate::error::{Error, Result};
use crate::float::Float;
use crate::network::{Group, Network};
use alloc::vec::Vec;
use mlp_optim::ParameterGroup;

pub struct Prepared<F: Float> {
    pub backprop: Backprop<F>,
    /// What the settings' groups mean for the flat parameters.
    pub parameter_groups: Vec<ParameterGroup>,
}

impl<F: Float> Prepared<F> {
    /// What `kept` holds, made anew if it is for another architecture.
    #[inline]
    pub fn renew<'a>(
        kept: &'a mut Option<Self>,
        network: &Network<F>,
        groups: &[Group],
    ) -> Result<&'a mut Self> {
        kept.take_if(|kept| !kept.backprop.serves(network));
        match kept {
            Some(kept) => Ok(kept),
            None => Ok(kept.insert(Self::new(network, groups)?)),
        }
    }

    #[inline(never)]
    fn new(network: &Network<F>, groups: &[Group]) -> Result<Self> {
        let parameter_groups = network.parameter_groups(groups)?;
        if parameter_groups.iter().all(|group| group.frozen) {
            return Err(Error::Usage(
                "all parameters are frozen, so there is nothing to train",
            ));
        }
        Ok(Self {
            backprop: Backprop::new(network).groups(&parameter_groups),
            parameter_groups,
        })
    }
}
