//! Level 3 for derivatives: their values at a batch of points, and the gradient of a loss on them.

mod batch;
mod checks;

pub use batch::Derivatives;
pub use checks::{check_points, checked_routes};
