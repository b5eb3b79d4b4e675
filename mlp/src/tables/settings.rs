//! What can be said before a table is fitted.

use crate::estimators::{FitSettings, Progress};
use alloc::string::String;
use alloc::sync::Arc;
use core::fmt;
use mlp_data::{EncoderBuilder, Task};
use mlp_optim::Control;

/// The rows on which a model is scored.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum HoldOut {
    /// Each row, by the members that did not train on it. Copies of a row are held out together.
    #[default]
    Random,
    /// The same, but the rows that share a value in this column, such as a patient, are held out
    /// together. The column is no input.
    Groups(String),
    /// The last fifth by this column of dates or numbers, or else by the table's order. They are
    /// scored by another model, of the rows before them, so the fit takes nearly twice as long.
    Latest(Option<String>),
}

/// The settings with which a [`TableModel`](super::TableModel) is fitted. None is required.
#[derive(Clone, Default)]
#[must_use = "nothing happens until `fit` is called"]
pub struct TableFit<'a> {
    pub(super) task: Option<Task>,
    pub(super) columns: EncoderBuilder,
    pub(super) hold_out: HoldOut,
    pub(super) settings: FitSettings,
    pub(super) observer: Option<Arc<dyn Fn(Progress) -> Control + Send + Sync + 'a>>,
}

impl<'a> TableFit<'a> {
    /// What to learn; by default [told from the target](mlp_data::Table::suggest_task).
    pub fn task(self, task: Task) -> Self {
        Self {
            task: Some(task),
            ..self
        }
    }

    /// Leaves a column out.
    pub fn drop(self, column: &str) -> Self {
        Self {
            columns: self.columns.drop(column),
            ..self
        }
    }

    /// Treats a column as categories, whatever it looks like.
    pub fn categorical(self, column: &str) -> Self {
        Self {
            columns: self.columns.categorical(column),
            ..self
        }
    }

    /// Treats a column as numbers, also if they look like identifiers.
    pub fn numeric(self, column: &str) -> Self {
        Self {
            columns: self.columns.numeric(column),
            ..self
        }
    }

    /// Treats a column as dates, also if they look like numbers.
    pub fn date(self, column: &str) -> Self {
        Self {
            columns: self.columns.date(column),
            ..self
        }
    }

    /// The rows on which the model is scored. It is fitted on all in any case.
    pub fn hold_out(self, hold_out: HoldOut) -> Self {
        Self { hold_out, ..self }
    }

    /// The seed of all that is random; 0 by default.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// As [`Fit::on_progress`](crate::Fit::on_progress).
    pub fn on_progress<C: Into<Control>>(
        self,
        observer: impl Fn(Progress) -> C + Send + Sync + 'a,
    ) -> Self {
        Self {
            observer: Some(Arc::new(move |progress| observer(progress).into())),
            ..self
        }
    }

    /// The estimator's settings, to change. Its categories and class names come from the table.
    pub fn settings_mut(&mut self) -> &mut FitSettings {
        &mut self.settings
    }
}

impl fmt::Debug for TableFit<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("TableFit")
            .field("task", &self.task)
            .field("columns", &self.columns)
            .field("hold_out", &self.hold_out)
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}
