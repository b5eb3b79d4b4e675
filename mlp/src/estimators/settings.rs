//! An estimator's settings, their defaults and their ranges.

use crate::activation::Activation;
use crate::error::{Error, Result};
use crate::estimators::recipe::Recipe;
use crate::loss::Loss;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use mlp_optim::Schedule;
use mlp_simd::{Allowed, require};

/// The settings of a [`Fit`](crate::Fit). Its methods of the same names say more. `None` stands for
/// the default that follows from the recipe and the number of rows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FitSettings {
    /// The kinds of member.
    pub recipes: Vec<Recipe>,
    /// The columns that hold codes, each with their number.
    pub categories: BTreeMap<usize, usize>,
    /// The widths of the hidden layers.
    pub hidden: Option<Vec<usize>>,
    /// Their activation.
    pub activation: Option<Activation>,
    /// The networks that are trained.
    pub members: Option<usize>,
    /// The parts of the rows, of which each member holds one out.
    pub folds: usize,
    /// The most epochs of each member.
    pub epochs: Option<usize>,
    /// The epochs without a better one after which a member stops.
    pub patience: Option<usize>,
    /// The rows of a step.
    pub batch_size: Option<usize>,
    /// AdamW's highest learning rate.
    pub rate: Option<f64>,
    /// AdamW's betas.
    pub betas: [f64; 2],
    /// AdamW's weight decay.
    pub weight_decay: f64,
    /// The dropout rate.
    pub dropout: Option<f64>,
    /// The schedule of the learning rate.
    pub schedule: Option<Schedule>,
    /// Whether inputs are standardised.
    pub scale_inputs: bool,
    /// Whether standardised inputs are held back far outside the training data.
    pub clip_inputs: bool,
    /// The seed of all that is random.
    pub seed: u64,
    /// A regressor's loss. A classifier's follows from its labels.
    pub loss: Loss,
    /// A classifier's weight for each class, or none.
    pub class_weights: Vec<f64>,
    /// A classifier's names for its classes, unless they come from the labels.
    pub class_names: Option<Vec<String>>,
}

impl Default for FitSettings {
    fn default() -> Self {
        Self {
            recipes: Recipe::ALL.into(),
            categories: BTreeMap::new(),
            hidden: None,
            activation: None,
            members: None,
            folds: 5,
            epochs: None,
            patience: None,
            batch_size: None,
            rate: None,
            betas: [0.9, 0.99],
            weight_decay: 0.05,
            dropout: None,
            schedule: None,
            scale_inputs: true,
            clip_inputs: true,
            seed: 0,
            loss: Loss::MeanSquaredError,
            class_weights: Vec::new(),
            class_names: None,
        }
    }
}

impl FitSettings {
    /// Checks those that the members' trainers do not.
    pub(super) fn validate(&self) -> Result<()> {
        let members = self.members.unwrap_or(1);
        require(
            (1..=1000).contains(&members),
            "the number of members",
            "from 1 to 1000",
            members as f64,
        )?;
        if self.recipes.is_empty() {
            return Err(Error::empty("a fit", "recipe"));
        }
        Allowed::AtLeastOne.check("the number of folds", self.folds as f64)?;
        if let Some(epochs) = self.epochs {
            Allowed::AtLeastOne.check("the number of epochs", epochs as f64)?;
        }
        Ok(())
    }
}
