//! The problem: a sum of terms over a network's parameters and some unknown constants.

use crate::data::Samples;
use crate::engine::{Plan, Workspace};
use crate::error::{Error, Result};
use crate::float::Float;
use crate::loss::LossFunction;
use crate::network::Network;
use crate::problem::on_points::{OnPoints, State, Trial};
use crate::problem::on_samples::OnSamples;
use crate::problem::term::Term;
use crate::quantity::{Order, Quantity, Subject};
use alloc::vec::Vec;
use core::fmt;
use mlp_optim::NormalEquations;
use mlp_simd::{Aligned, Allowed, scan};
use ndarray::ArrayView2;

/// What a network should satisfy: equations in its derivatives, known values, or samples with a
/// loss. Its loss is the sum of those, and a [`Solver`](mlp_optim::Solver) minimises that.
///
/// ```
/// use mlp::{Activation::*, Domain, Network, Problem, Quantity, Term, optim::Solver};
///
/// // u″ = −u, with u(0) = 0 and u′(0) = 1.
/// let mut net = Network::<f64>::builder(1).layer(12, Tanh).layer(1, Linear).build()?;
/// let u = Quantity::output(0);
/// let inside = Domain::new([0.0..=3.0]).inside(60, 0);
/// Problem::new(&net)
///     .add(Term::new(&inside, [u, u.d(0).d(0)], |_, [u, u_tt]| u_tt + u))?
///     .add(Term::new(&[[0.0]], [u, u.d(0)], |_, [u, u_t]| [u, u_t - 1.0]))?
///     .solve(&mut net, &Solver::levenberg_marquardt())?;
/// assert!((net.predict(&[[2.0]])?[(0, 0)] - 2_f64.sin()).abs() < 1e-6);
/// # Ok::<(), mlp::Error>(())
/// ```
pub struct Problem<'a, F: Float> {
    plan: Plan,
    terms: Vec<OnPoints<'a>>,
    samples: Vec<OnSamples<'a, F>>,
    pub(super) unknowns: Vec<f64>,
    l2: f64,
    /// For the parameters and the unknowns, and then the parameters' padding.
    pub(super) padded: Aligned<F>,
    workspace: Workspace<F>,
}

impl<'a, F: Float> Problem<'a, F> {
    /// An empty problem for any network of this one's shape.
    pub fn new(network: &Network<F>) -> Self {
        Self {
            plan: network.plan.clone(),
            terms: Vec::new(),
            samples: Vec::new(),
            unknowns: Vec::new(),
            l2: 0.0,
            padded: Aligned::zeros(network.padded.len()),
            workspace: Workspace::default(),
        }
    }

    /// Adds a term. Terms count from 0.
    ///
    /// # Errors
    /// Its points do not fit the network or are not finite, a setting is out of range, or the
    /// network [does not have](crate::Derivatives::new) one of its quantities.
    pub fn add(&mut self, term: Term<'a>) -> Result<&mut Self> {
        let checked = OnPoints::new::<F>(term, &self.plan, self.unknowns.len());
        self.terms.push(checked.map_err(in_term(self.terms.len()))?);
        Ok(self)
    }

    /// Adds the mean loss of some samples. Levenberg-Marquardt takes only
    /// [`MeanSquaredError`](crate::Loss::MeanSquaredError).
    ///
    /// # Errors
    /// The samples do not fit the network or the loss, or are not finite.
    pub fn add_samples(
        &mut self,
        loss: impl LossFunction<F> + 'a,
        samples: Samples<'a, F>,
    ) -> Result<&mut Self> {
        let checked = OnSamples::new(loss, samples, &self.plan.architecture)?;
        self.samples.push(checked);
        Ok(self)
    }

    /// Adds the penalty `(lambda / 2) Σ w²`, over weights and never biases.
    ///
    /// # Errors
    /// `lambda` is negative or not finite.
    pub fn add_l2(&mut self, lambda: f64) -> Result<&mut Self> {
        Allowed::NonNegative.check("the L2 penalty", lambda)?;
        self.l2 += lambda;
        Ok(self)
    }

    /// A constant that is fitted with the network, from this first guess. A term lists it among its
    /// quantities. It stands for this problem's unknown of its number, so do not use it in another.
    ///
    /// # Errors
    /// The guess is not finite.
    pub fn add_unknown(&mut self, guess: f64) -> Result<Quantity> {
        Allowed::Finite.check("the guess of an unknown", guess)?;
        self.unknowns.push(guess);
        self.padded = Aligned::zeros(self.padded.len() + 1);
        Ok(Quantity {
            subject: Subject::Unknown(self.unknowns.len() - 1),
            order: Order::Value,
        })
    }

    /// The unknowns as they stand, in the order in which they were added.
    pub fn unknowns(&self) -> &[f64] {
        &self.unknowns
    }

    /// The same, for an optimizer to change.
    pub fn unknowns_mut(&mut self) -> &mut [f64] {
        &mut self.unknowns
    }

    /// Each term's points as they stand.
    pub fn points(&self) -> impl ExactSizeIterator<Item = ArrayView2<'_, f64>> {
        self.terms.iter().map(|it| it.term.points.view())
    }

    /// Each term's part of the loss, with its weight. Samples and the penalty are no terms.
    ///
    /// # Errors
    /// The network has another shape.
    pub fn term_losses(&mut self, network: &Network<F>) -> Result<Vec<f64>> {
        self.check_use_with(network)?;
        let mut state = State::new(network, &self.unknowns, &mut self.workspace);
        let losses = self.terms.iter().map(|term| term.loss(&mut state, &mut []));
        Ok(losses.collect())
    }

    /// Returns the loss, and computes its [`gradient`](Self::gradient), for a loop of your own with
    /// any optimizer.
    ///
    /// # Errors
    /// The problem is empty, the network has another shape, or something is not finite.
    pub fn loss_and_gradient(&mut self, network: &Network<F>) -> Result<f64> {
        self.check_use_with(network)?;
        let loss = self.evaluate(network)?;
        if loss.is_finite() && scan::first_non_finite(&self.padded).is_none() {
            Ok(loss)
        } else {
            Err(self.blame(network))
        }
    }

    /// The gradient, in the order of [`Network::parameters`].
    pub fn gradient(&self) -> &[F] {
        &self.padded[..self.plan.architecture.parameters]
    }

    /// The gradient for the [`unknowns`](Self::unknowns).
    pub fn unknowns_gradient(&self) -> &[F] {
        &self.padded[self.plan.architecture.parameters..][..self.unknowns.len()]
    }

    /// Gives new points to each term that has a way to [`redraw`](Term::redraw) them. A solver does
    /// that by itself.
    ///
    /// # Errors
    /// The network has another shape, or what was drawn does not fit it or is not finite.
    pub fn redraw(&mut self, network: &Network<F>) -> Result<()> {
        self.check_use_with(network)?;
        self.redraw_those(network, |_| true).map(drop)
    }

    /// Returns how many terms were picked.
    pub(super) fn redraw_those(
        &mut self,
        network: &Network<F>,
        is_due: impl Fn(&OnPoints<'_>) -> bool,
    ) -> Result<usize> {
        let mut state = State::new(network, &self.unknowns, &mut self.workspace);
        let mut picked = 0;
        for (index, term) in self.terms.iter_mut().enumerate() {
            if is_due(term) {
                term.redraw(&mut state, index).map_err(in_term(index))?;
                picked += 1;
            }
        }
        Ok(picked)
    }

    /// Returns the loss, which need not be finite, and computes its gradient.
    pub(super) fn evaluate(&mut self, network: &Network<F>) -> Result<f64> {
        let mut state = State::new(network, &self.unknowns, &mut self.workspace);
        let gradient = &mut self.padded[..];
        gradient.fill(F::zero());
        let mut loss = network.l2_penalty(self.l2);
        for term in &self.terms {
            loss += term.loss(&mut state, gradient);
        }
        for samples in &mut self.samples {
            loss += samples.loss(network, gradient)?;
        }
        self.add_l2_gradient(network);
        Ok(loss)
    }

    /// The same with the residuals of a `trial`, and their derivatives as they are here.
    pub(super) fn evaluate_lagging(
        &mut self,
        network: &Network<F>,
        trial: Trial<'_, F>,
    ) -> Result<f64> {
        let mut state = State::new(network, &self.unknowns, &mut self.workspace);
        self.padded.fill(F::zero());
        let mut loss = trial.network.l2_penalty(self.l2);
        for samples in &mut self.samples {
            let term = samples.as_residuals(network)?;
            loss += term.add_lagging_gradient(&mut state, trial, &mut self.padded);
        }
        for term in &self.terms {
            loss += term.add_lagging_gradient(&mut state, trial, &mut self.padded);
        }
        self.add_l2_gradient(trial.network);
        Ok(loss)
    }

    fn add_l2_gradient(&mut self, network: &Network<F>) {
        let weights = network.architecture().weight_ranges();
        network.add_l2_gradient_of(weights, self.l2, &mut self.padded);
    }

    /// The same loss as a sum of squares.
    pub(super) fn add_residuals(
        &mut self,
        network: &Network<F>,
        equations: &mut NormalEquations,
    ) -> Result<()> {
        let mut state = State::new(network, &self.unknowns, &mut self.workspace);
        for samples in &mut self.samples {
            samples
                .as_residuals(network)?
                .add_residuals(&mut state, equations);
        }
        for term in &self.terms {
            term.add_residuals(&mut state, equations);
        }
        if self.l2 > 0.0 {
            let slope = libm::sqrt(self.l2 / 2.0);
            for index in network.architecture().weight_ranges().flatten() {
                equations.add_single(slope * network.parameters()[index].widen(), index, slope)?;
            }
        }
        Ok(())
    }

    pub(super) fn check_use_with(&self, network: &Network<F>) -> Result<()> {
        if *network.architecture() != self.plan.architecture {
            return Err(Error::Usage(
                "the network's layers differ from those for which this Problem was made",
            ));
        }
        if self.terms.is_empty() && self.samples.is_empty() {
            return Err(Error::empty("a problem", "term or set of samples"));
        }
        Ok(())
    }

    /// Why the loss or its gradient is not finite.
    #[cold]
    pub(super) fn blame(&mut self, network: &Network<F>) -> Error {
        let mut state = State::new(network, &self.unknowns, &mut self.workspace);
        let mut terms = self.terms.iter().enumerate();
        let mut check = |(index, term): (usize, &OnPoints<'_>)| {
            term.check_residuals(&mut state).map_err(in_term(index))
        };
        let checked = network
            .check_parameters()
            .and_then(|()| terms.try_for_each(&mut check));
        checked.err().unwrap_or(Error::Overflow {
            what: "the loss or its gradient",
        })
    }
}

fn in_term(term: usize) -> impl Fn(Error) -> Error {
    move |cause| Error::Term {
        term,
        cause: cause.into(),
    }
}

impl<F: Float> fmt::Debug for Problem<'_, F> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms: Vec<&Term<'_>> = self.terms.iter().map(|it| &it.term).collect();
        out.debug_struct("Problem")
            .field("terms", &terms)
            .field("sets_of_samples", &self.samples.len())
            .field("unknowns", &self.unknowns)
            .field("l2", &self.l2)
            .finish_non_exhaustive()
    }
}
