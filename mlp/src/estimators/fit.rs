//! The builder that collects an estimator's settings.

use crate::activation::Activation;
use crate::data::View;
use crate::error::Result;
use crate::estimators::recipe::Recipe;
use crate::estimators::settings::FitSettings;
use crate::float::Float;
use crate::loss::LossFunction;
use crate::train::Epoch;
use alloc::sync::Arc;
use core::fmt;
use core::marker::PhantomData;
use mlp_optim::Control;
use mlp_optim::{Schedule, UserError};
use ndarray::{AsArray, Ix1};

/// What an observer of a fit is told after each epoch of each member.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The member, counted from 0. Several may train at once.
    pub member: usize,
    /// The members that are to be trained. That may fall, as recipes drop out.
    pub members: usize,
    /// The most epochs that it will train.
    pub epochs: usize,
    /// The epoch that it has finished. A classifier's validation loss is a log loss that is less
    /// steep near 0. A regressor's losses are in scaled units.
    pub epoch: Epoch,
}

pub type ProgressObserver<'a> = dyn Fn(Progress) -> Result<Control, UserError> + Send + Sync + 'a;

/// The settings with which a [`Classifier`](crate::Classifier) or a
/// [`Regressor`](crate::Regressor), `M`, is fitted. None is required: those that are not given
/// follow from the [`Recipe`] and the number of rows.
#[derive(Clone)]
#[must_use = "nothing happens until `fit` is called"]
pub struct Fit<'a, F: Float, M> {
    pub(super) settings: FitSettings,
    pub(super) sample_weights: Option<View<'a, F, Ix1>>,
    pub(super) groups: Option<&'a [usize]>,
    /// It takes the place of the settings' loss.
    pub(super) own_loss: Option<Arc<dyn LossFunction<F>>>,
    pub(super) observer: Option<Arc<ProgressObserver<'a>>>,
    model: PhantomData<fn() -> M>,
}

impl<'a, F: Float, M> Fit<'a, F, M> {
    pub(super) fn new() -> Self {
        Self {
            settings: FitSettings::default(),
            sample_weights: None,
            groups: None,
            own_loss: None,
            observer: None,
            model: PhantomData,
        }
    }

    /// The widths of the hidden layers.
    pub fn hidden(mut self, widths: &[usize]) -> Self {
        self.settings.hidden = Some(widths.into());
        self
    }

    /// Their activation.
    pub fn activation(mut self, activation: Activation) -> Self {
        self.settings.activation = Some(activation);
        self
    }

    /// Says that a column of the inputs holds codes from 0 to below `count`. Its commonest
    /// categories get a flag each, and if it has over 12, all get statistics of the target. A code
    /// that no row has stands for an unseen category.
    pub fn categories(mut self, column: usize, count: usize) -> Self {
        self.settings.categories.insert(column, count);
        self
    }

    /// The kinds of member; all by default.
    pub fn recipes(mut self, recipes: &[Recipe]) -> Self {
        self.settings.recipes = recipes.into();
        self
    }

    /// Trains just this many networks, at most 1,000, and weighs them equally: the first recipe on
    /// each fold, then the next, and so on. By default, each recipe is trained on each fold for as
    /// long as it earns a weight.
    pub fn members(mut self, members: usize) -> Self {
        self.settings.members = Some(members);
        self
    }

    /// Each member holds out another of this many parts of the rows, and keeps its best epoch on
    /// them; 5 by default. With 1, or fewer than 4 rows for each part, none is held out and the
    /// last epoch is kept. Copies of a row stay in one part.
    pub fn folds(mut self, folds: usize) -> Self {
        self.settings.folds = folds;
        self
    }

    /// The most epochs of each member.
    pub fn epochs(mut self, epochs: usize) -> Self {
        self.settings.epochs = Some(epochs);
        self
    }

    /// The epochs without a better one after which a member stops; by default half of all, and no
    /// limit while a regression's error is under 2% of the variance.
    pub fn patience(mut self, epochs: usize) -> Self {
        self.settings.patience = Some(epochs);
        self
    }

    /// The rows of a step.
    pub fn batch_size(mut self, rows: usize) -> Self {
        self.settings.batch_size = Some(rows);
        self
    }

    /// AdamW's highest learning rate.
    pub fn rate(mut self, rate: f64) -> Self {
        self.settings.rate = Some(rate);
        self
    }

    /// AdamW's betas; 0.9 and 0.99 by default.
    pub fn betas(mut self, beta1: f64, beta2: f64) -> Self {
        self.settings.betas = [beta1, beta2];
        self
    }

    /// AdamW's weight decay; 0.05 by default.
    pub fn weight_decay(mut self, decay: f64) -> Self {
        self.settings.weight_decay = decay;
        self
    }

    /// The dropout rate in the first three quarters of the epochs.
    pub fn dropout(mut self, rate: f64) -> Self {
        self.settings.dropout = Some(rate);
        self
    }

    /// The schedule; by default a warm-up for a twentieth of the steps, and then a cosine.
    pub fn schedule(mut self, schedule: Schedule) -> Self {
        self.settings.schedule = Some(schedule);
        self
    }

    /// Whether inputs are standardised; yes by default. Columns of 0 and 1 never are.
    pub fn scale_inputs(mut self, scale: bool) -> Self {
        self.settings.scale_inputs = scale;
        self
    }

    /// Whether standardised inputs are smoothly held back where they lie far outside the training
    /// data, and strays such as 999999 are kept from setting the scale; yes by default.
    pub fn clip_inputs(mut self, clip: bool) -> Self {
        self.settings.clip_inputs = clip;
        self
    }

    /// The seed of all that is random; 0 by default.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// A weight for each row. A row of weight 0 has no effect at all.
    pub fn sample_weights(mut self, weights: impl AsArray<'a, F, Ix1>) -> Self {
        self.sample_weights = Some(weights.into());
        self
    }

    /// A group for each row, such as its patient. Whole groups are held out, so the model is chosen
    /// for groups that it has not seen.
    pub fn groups(mut self, groups: &'a [usize]) -> Self {
        self.groups = Some(groups);
        self
    }

    /// Calls `observer` after each epoch of each member, from whichever thread trains it. If it
    /// returns [`Control::Stop`], the fit ends with what has been learned so far.
    pub fn on_progress<C: Into<Control>>(
        self,
        observer: impl Fn(Progress) -> C + Send + Sync + 'a,
    ) -> Self {
        self.try_on_progress(move |progress| Ok(observer(progress)))
    }

    /// The same for an observer that can fail. A failure ends the fit, which returns it as
    /// [`Error::Observer`](crate::Error::Observer).
    pub fn try_on_progress<C: Into<Control>>(
        mut self,
        observer: impl Fn(Progress) -> Result<C, UserError> + Send + Sync + 'a,
    ) -> Self {
        self.observer = Some(Arc::new(move |progress| observer(progress).map(C::into)));
        self
    }

    /// All settings.
    pub fn settings(&self) -> &FitSettings {
        &self.settings
    }

    /// The same, to change.
    pub fn settings_mut(&mut self) -> &mut FitSettings {
        &mut self.settings
    }
}

impl<F: Float, M> fmt::Debug for Fit<'_, F, M> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Fit")
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}
