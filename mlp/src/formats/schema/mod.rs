//! Every struct that is written, apart from the live ones. **Their fields are the file format:**
//! users' files hold these names for good, so a field may be added, with a default, but never
//! renamed or removed.
//!
//! The serde forms of `Activation`, `Loss`, `Role`, `Clip` and `Schedule` are public, and frozen
//! alike.

mod architecture;
mod models;
#[cfg(feature = "bytes")]
mod training;

pub use architecture::Architecture;
pub use models::*;
#[cfg(feature = "bytes")]
pub use training::*;
