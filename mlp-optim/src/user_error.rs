//! An error from the user's own code.

use alloc::boxed::Box;
#[cfg(not(target_has_atomic = "ptr"))]
use alloc::rc::Rc as Shared;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc as Shared;
use core::error::Error;
use core::fmt;
use core::ops::Deref;

/// Why your own optimizer, loss or observer failed. Any error or text converts into it, also by
/// `?`.
///
/// It dereferences to that error, so `downcast_ref` gives it back. Two are equal if one is a clone
/// of the other.
#[derive(Clone, Debug)]
pub struct UserError(Shared<dyn Error + Send + Sync>);

impl<E: Into<Box<dyn Error + Send + Sync>>> From<E> for UserError {
    fn from(error: E) -> Self {
        Self(error.into().into())
    }
}

impl Deref for UserError {
    type Target = dyn Error + Send + Sync;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl PartialEq for UserError {
    fn eq(&self, other: &Self) -> bool {
        Shared::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Display for UserError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}
