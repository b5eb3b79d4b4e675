//! A network's training as one objective for a solver: equations at points, and samples with a loss.
//!
//! | module | job |
//! | --- | --- |
//! | [`slopes`] | known values and slopes in one call |
//! | [`solving`] | the problem as a solver sees it |
//! | [`sum`] | the [`Problem`]: its terms, unknowns and penalty |
//! | [`on_points`], [`on_samples`] | the two kinds of term, checked against a network |
//! | [`term`], [`readings`], [`scales`], [`redrawing`] | a term as the user states it |
//! | [`residuals`], [`dual`] | the user's closure, and the numbers that carry its derivatives |
//! | [`domain`] | points in a box |

mod domain;
mod dual;
mod on_points;
mod on_samples;
mod readings;
mod redrawing;
mod residuals;
mod scales;
mod slopes;
mod solving;
mod sum;
mod term;

pub use domain::Domain;
pub use dual::Dual;
pub use residuals::{Point, Residuals};
pub use sum::Problem;
pub use term::Term;
