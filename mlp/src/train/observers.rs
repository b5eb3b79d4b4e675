//! The user's observers of a run.

use crate::error::{Error, Result};
use crate::float::Float;
use crate::network::Network;
use crate::train::history::{Epoch, Step};
use alloc::boxed::Box;
use mlp_optim::Control;
use mlp_optim::UserError;

pub type Observer<'a, Event, F> = dyn FnMut(&Event, &Network<F>) -> Result<Control, UserError> + 'a;

#[derive(Default)]
pub struct Observers<'a, F: Float> {
    pub on_epoch: Option<Box<Observer<'a, Epoch, F>>>,
    pub on_step: Option<Box<Observer<'a, Step, F>>>,
    failure: Option<UserError>,
}

impl<F: Float> Observers<'_, F> {
    pub fn after_epoch(&mut self, epoch: &Epoch, network: &Network<F>) -> Control {
        let answer = self
            .on_epoch
            .as_mut()
            .map(|observer| observer(epoch, network));
        self.heed(answer)
    }

    pub fn after_step(&mut self, step: &Step, network: &Network<F>) -> Control {
        let answer = self
            .on_step
            .as_mut()
            .map(|observer| observer(step, network));
        self.heed(answer)
    }

    /// A failure stops the run in good order, and is reported only then.
    fn heed(&mut self, answer: Option<Result<Control, UserError>>) -> Control {
        answer
            .unwrap_or(Ok(Control::Continue))
            .unwrap_or_else(|error| {
                self.failure.get_or_insert(error);
                Control::Stop
            })
    }

    pub fn report_failure(&mut self) -> Result<()> {
        self.failure
            .take()
            .map_or(Ok(()), |error| Err(Error::Observer(error)))
    }
}
