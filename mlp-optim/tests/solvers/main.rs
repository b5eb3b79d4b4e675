//! The solvers on standard functions, and their conduct when things go wrong.

mod conduct;
mod standard_functions;

use mlp_optim::Solver;

fn solvers() -> [Solver; 3] {
    [
        Solver::lbfgs(),
        Solver::broyden(),
        Solver::levenberg_marquardt(),
    ]
}
