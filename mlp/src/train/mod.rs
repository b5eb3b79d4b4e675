//! Level 2: the trainer.
//!
//! [`run`] checks a call of `fit`, [`epochs`] is its loop, and [`update`] is one step of it.
//! [`single_step`] takes one without a loop.

mod average;
mod early_stopping;
mod epochs;
mod guard;
mod history;
mod observers;
mod order;
mod position;
mod prepared;
mod run;
mod settings;
mod single_step;
mod trainer;
mod update;

pub use history::{Epoch, History, Step, Stop};
pub use run::Run;
pub use settings::TrainerSettings;
pub use trainer::Trainer;
#[cfg(feature = "bytes")]
pub(crate) use {
    average::Average, early_stopping::Best, early_stopping::Record, position::Position,
};
