//! A problem as a solver sees it: a function of the parameters, followed by the unknowns.

use crate::error::{Error, Result};
use crate::float::Float;
use crate::network::Network;
use crate::problem::on_points::Trial;
use crate::problem::sum::Problem;
use alloc::vec::Vec;
use mlp_optim::Error::{NonFiniteGradient, NonFiniteValue};
use mlp_optim::{Control, Iteration, Next, NormalEquations, Objective, Outcome, Solver};

impl<'a, F: Float> Problem<'a, F> {
    /// Fits the network and the unknowns, from where they stand. After an error too, they are the
    /// best that was reached. A solver learns the curvature anew in each call.
    ///
    /// # Errors
    /// As [`loss_and_gradient`](Self::loss_and_gradient) and [`Solver::solve`].
    pub fn solve(&mut self, network: &mut Network<F>, solver: &Solver) -> Result<Outcome> {
        self.solve_with(network, solver, |_, _| ())
    }

    /// The same, with an observer of each step, which returns `()` or a [`Control`].
    ///
    /// # Errors
    /// As [`solve`](Self::solve).
    pub fn solve_with<C: Into<Control>>(
        &mut self,
        network: &mut Network<F>,
        solver: &Solver,
        mut observer: impl FnMut(&Iteration, &Network<F>) -> C,
    ) -> Result<Outcome> {
        self.check_use_with(network)?;
        network.check_parameters()?;
        let parameters = network.parameters().iter().map(|value| value.widen());
        let mut point: Vec<f64> = parameters.chain(self.unknowns.iter().copied()).collect();
        let mut failure = None;
        let objective = Solving {
            problem: self,
            network,
            observer: &mut |iteration, network| observer(iteration, network).into(),
            failure: &mut failure,
        };
        let outcome = solver.solve(&mut point, objective);
        self.move_to(&point, network);
        outcome.map_err(|error| match (failure, error) {
            (Some(failure), _) => failure,
            (None, NonFiniteValue { .. } | NonFiniteGradient { .. }) => self.blame(network),
            (None, error) => error.into(),
        })
    }

    fn move_to(&mut self, point: &[f64], network: &mut Network<F>) {
        let (parameters, unknowns) = point.split_at(network.parameters().len());
        for (parameter, &value) in network.parameters_mut().iter_mut().zip(parameters) {
            *parameter = F::of(value);
        }
        self.unknowns.copy_from_slice(unknowns);
    }
}

struct Solving<'s, 'a, F: Float> {
    problem: &'s mut Problem<'a, F>,
    network: &'s mut Network<F>,
    observer: &'s mut dyn FnMut(&Iteration, &Network<F>) -> Control,
    /// A solver's error cannot hold ours, so that waits here.
    failure: &'s mut Option<Error>,
}

impl<'a, F: Float> Solving<'_, 'a, F> {
    fn copy_gradient(&self, gradient: &mut [f64]) {
        for (entry, slope) in gradient.iter_mut().zip(self.problem.padded.iter()) {
            *entry = slope.widen();
        }
    }

    fn at<T>(
        &mut self,
        point: &[f64],
        work: impl FnOnce(&mut Problem<'a, F>, &Network<F>) -> Result<T>,
    ) -> mlp_optim::Result<T> {
        self.problem.move_to(point, self.network);
        work(self.problem, self.network).map_err(|error| {
            *self.failure = Some(error);
            mlp_optim::Error::user("the problem failed")
        })
    }
}

impl<F: Float> Objective for Solving<'_, '_, F> {
    fn value_and_gradient(
        &mut self,
        point: &[f64],
        gradient: &mut [f64],
    ) -> mlp_optim::Result<f64> {
        let loss = self.at(point, Problem::evaluate)?;
        self.copy_gradient(gradient);
        Ok(loss)
    }

    fn lagging_gradient(
        &mut self,
        point: &[f64],
        trial: &[f64],
        gradient: &mut [f64],
    ) -> mlp_optim::Result<Option<f64>> {
        self.problem.move_to(trial, self.network);
        let trial = Trial {
            network: &self.network.clone(),
            unknowns: &self.problem.unknowns.clone(),
        };
        let loss = self.at(point, |problem, network| {
            problem.evaluate_lagging(network, trial)
        })?;
        self.copy_gradient(gradient);
        Ok(Some(loss))
    }

    fn residuals(
        &mut self,
        point: &[f64],
        equations: &mut NormalEquations,
    ) -> mlp_optim::Result<()> {
        self.at(point, |problem, network| {
            problem.add_residuals(network, equations)
        })
    }

    fn after_step(&mut self, iteration: &Iteration, point: &[f64]) -> mlp_optim::Result<Next> {
        self.problem.move_to(point, self.network);
        if (self.observer)(iteration, self.network) == Control::Stop {
            return Ok(Next::Stop);
        }
        if iteration.is_last {
            return Ok(Next::Continue);
        }
        let redrawn = self.at(point, |problem, network| {
            problem.redraw_those(network, |term| term.is_redrawn_after(iteration.steps))
        })?;
        Ok(if redrawn > 0 {
            Next::Changed
        } else {
            Next::Continue
        })
    }
}
