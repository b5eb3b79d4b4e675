//! What a builder has been told about the stages.

use crate::architecture::{Architecture, Description};
use crate::error::{Error, Result};
use alloc::vec::Vec;

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub description: Description,
    /// The stages that stand for batch norms. The description has layer norms in their place.
    pub batch_norms: Vec<usize>,
    /// The layer of the first call that was out of place, and what was wrong with it.
    pub mistake: Option<(usize, &'static str)>,
}

impl Outline {
    pub fn check_calls(&self) -> Result<()> {
        match self.mistake {
            Some((layer, problem)) => Err(Error::Architecture { layer, problem }),
            None => Ok(()),
        }
    }

    pub fn architecture(&self) -> Result<Architecture> {
        self.check_calls()?;
        if !self.batch_norms.is_empty() {
            return Err(Error::Usage(
                "batch_norm only describes a PyTorch file, for StateDict::of; \
                 to train, use layer_norm",
            ));
        }
        Architecture::new(&self.description)
    }
}
