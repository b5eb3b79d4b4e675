//! Second-order solvers. Unlike an optimizer, a solver evaluates its objective itself, as often as
//! a step needs.
//!
//! | module | job |
//! | --- | --- |
//! | [`solver`] | the settings, and the one loop that stops, counts and observes |
//! | [`levenberg_marquardt`], [`quasi_newton`] | one step of each family |
//! | [`lbfgs`], [`broyden`] | the two estimates of the inverse Hessian |
//! | [`line_search`], [`method`] | what the steps share |
//! | [`closures`], [`objective`], [`normal_equations`], [`outcome`] | what users give and get |
//! | [`algebra`] | vectors and symmetric matrices, with sums in a fixed order |

mod algebra;
mod broyden;
mod closures;
mod lbfgs;
mod levenberg_marquardt;
mod line_search;
mod method;
mod normal_equations;
mod objective;
mod outcome;
mod quasi_newton;
mod solver;

pub use closures::{Function, SumOfSquares};
pub use normal_equations::NormalEquations;
pub use objective::{Next, Objective};
pub use outcome::{Iteration, Outcome, Reason};
pub use solver::Solver;
