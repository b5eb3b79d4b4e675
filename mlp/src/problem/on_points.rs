//! A term that is known to fit a network: its loss, its residuals, and its next points.

use crate::derivatives::{check_points, checked_routes};
use crate::engine::{
    JetRequest, JetResults, JetRoutes, Plan, ResidualRows, TableLoss, Workspace, engine,
};
use crate::error::{Error, Result, same_size};
use crate::float::Float;
use crate::network::Network;
use crate::problem::redrawing::{CANDIDATES, choose};
use crate::problem::residuals::{Table, Wanted};
use crate::problem::term::{Term, widened};
use crate::random::{Stream, Use};
use alloc::vec::Vec;
use core::ops::Range;
use mlp_optim::NormalEquations;
use mlp_simd::Allowed;
use ndarray::{Array2, ArrayView2, Axis};

/// The most points whose residuals are held at once, so that memory does not grow with them.
const HELD_RESIDUALS: usize = 1 << 14;

/// Where Levenberg-Marquardt tries a step.
#[derive(Clone, Copy)]
pub struct Trial<'a, F: Float> {
    pub network: &'a Network<F>,
    pub unknowns: &'a [f64],
}

/// Where a problem is evaluated, and the memory for that.
pub struct State<'a, F: Float> {
    pub network: &'a Network<F>,
    pub unknowns: &'a [f64],
    pub workspace: &'a mut Workspace<F>,
}

impl<'a, F: Float> State<'a, F> {
    pub fn new(
        network: &'a Network<F>,
        unknowns: &'a [f64],
        workspace: &'a mut Workspace<F>,
    ) -> Self {
        Self {
            network,
            unknowns,
            workspace,
        }
    }
}

pub struct OnPoints<'a> {
    pub term: Term<'a>,
    routes: JetRoutes,
}

impl<'a> OnPoints<'a> {
    pub fn new<F: Float>(term: Term<'a>, network: &Plan, unknowns: usize) -> Result<Self> {
        let routes = checked_routes::<F>(network, &term.quantities, unknowns)?;
        check_points(&network.architecture, term.points.view())?;
        Allowed::NonNegative.check("the weight of a term", term.weight)?;
        if let Some(redrawing) = &term.redrawing {
            Allowed::AtLeastOne.check("the steps between two draws", redrawing.every as f64)?;
            if !term.equations.hold_anywhere() {
                return Err(Error::Usage(
                    "values are known only at their own points, so those cannot be redrawn",
                ));
            }
        }
        Ok(Self { term, routes })
    }

    /// The factor on each point's sum of squares.
    fn factor(&self) -> f64 {
        self.term.weight / self.term.points.nrows() as f64
    }

    fn evaluate(
        &self,
        points: &Array2<f64>,
        rows: Range<usize>,
        cells: &mut [f64],
        wanted: Wanted,
    ) {
        let table = Table {
            rows,
            coordinates: points.as_slice().expect("they are stored row after row"),
            inputs: points.ncols(),
            cells,
        };
        self.term.equations.evaluate(table, wanted);
    }

    fn run<F: Float>(
        &self,
        state: &mut State<'_, F>,
        points: ArrayView2<'_, f64>,
        loss: &TableLoss<'_>,
        results: JetResults<'_, F>,
    ) -> f64 {
        let request = JetRequest {
            routes: &self.routes,
            parameters: &state.network.padded,
            unknowns: state.unknowns,
            points: &points,
        };
        engine().loss_on_jets(&request, loss, results, state.workspace)
    }

    /// Asks for the last entry of each row of the table.
    fn last_column<'r, F>(&self, rows: &'r mut [F]) -> JetResults<'r, F> {
        let last = self.routes.quantities();
        JetResults {
            gradient: &mut [],
            rows,
            columns: last..last + 1,
        }
    }

    /// Adds `2 Jᵀr` to the gradient, with `J` in this state and `r` in the `trial` one. Returns the
    /// trial's loss.
    pub fn add_lagging_gradient<F: Float>(
        &self,
        state: &mut State<'_, F>,
        trial: Trial<'_, F>,
        gradient: &mut [F],
    ) -> f64 {
        let all = &self.term.points;
        let factor = libm::sqrt(self.factor());
        let columns = self.routes.quantities() + 1;
        let mut loss = 0.0;
        for (number, points) in all.axis_chunks_iter(Axis(0), HELD_RESIDUALS).enumerate() {
            let first = number * HELD_RESIDUALS;
            let mut held = alloc::vec![F::zero(); points.nrows()];
            for index in 0..self.term.equations.count() {
                let residual = |rows: Range<usize>, cells: &mut [f64]| {
                    let rows = first + rows.start..first + rows.end;
                    self.evaluate(all, rows, cells, Wanted::Residual { index, factor });
                };
                let mut at_trial = State::new(trial.network, trial.unknowns, state.workspace);
                self.run(
                    &mut at_trial,
                    points,
                    &residual,
                    self.last_column(&mut held),
                );
                loss += held.iter().map(|it| it.widen() * it.widen()).sum::<f64>();

                let weighted = |rows: Range<usize>, cells: &mut [f64]| {
                    residual(rows.clone(), cells);
                    for (row, held) in cells.chunks_exact_mut(columns).zip(&held[rows]) {
                        row.iter_mut().for_each(|cell| *cell *= 2.0 * held.widen());
                    }
                };
                let results = JetResults {
                    gradient,
                    ..JetResults::default()
                };
                self.run(state, points, &weighted, results);
            }
        }
        loss
    }

    /// Returns its part of the loss, and adds to the gradient unless that is empty.
    pub fn loss<F: Float>(&self, state: &mut State<'_, F>, gradient: &mut [F]) -> f64 {
        let results = JetResults {
            gradient,
            ..JetResults::default()
        };
        let points = &self.term.points;
        let wanted = Wanted::Squares {
            factor: self.factor(),
        };
        let loss =
            |rows: Range<usize>, cells: &mut [f64]| self.evaluate(points, rows, cells, wanted);
        self.run(state, points.view(), &loss, results)
    }

    /// `Σ r²` at each of these points.
    fn squares_at<F: Float>(
        &self,
        state: &mut State<'_, F>,
        points: &Array2<f64>,
    ) -> Result<Vec<f64>> {
        let mut squares = alloc::vec![F::zero(); points.nrows()];
        let last = self.routes.quantities();
        let checked = |rows: Range<usize>, cells: &mut [f64]| {
            self.evaluate(points, rows, cells, Wanted::Squares { factor: 1.0 });
            for row in cells.chunks_exact_mut(last + 1) {
                if !row.iter().all(|slope| slope.is_finite()) {
                    row[last] = f64::NAN;
                }
            }
        };
        self.run(
            state,
            points.view(),
            &checked,
            self.last_column(&mut squares),
        );
        match squares.iter().position(|square| !square.is_finite()) {
            None => Ok(squares.into_iter().map(F::widen).collect()),
            Some(row) => Err(Error::Residual {
                point: points.row(row).to_vec(),
            }),
        }
    }

    /// Names a point at which a residual or its slope is not finite, if there is one.
    pub fn check_residuals<F: Float>(&self, state: &mut State<'_, F>) -> Result<()> {
        self.squares_at(state, &self.term.points).map(drop)
    }

    pub fn add_residuals<F: Float>(
        &self,
        state: &mut State<'_, F>,
        equations: &mut NormalEquations,
    ) {
        let request = JetRequest {
            routes: &self.routes,
            parameters: &state.network.padded,
            unknowns: state.unknowns,
            points: &self.term.points.view(),
        };
        let mut rows = IntoEquations {
            term: self,
            equations,
            widened: Vec::new(),
        };
        engine().jacobian(&request, &mut rows, state.workspace);
    }

    pub fn is_redrawn_after(&self, step: u64) -> bool {
        (self.term.redrawing.as_ref()).is_some_and(|it| step.is_multiple_of(it.every))
    }

    /// Replaces its points, if it has a way to draw them. `number` tells it from the other terms.
    pub fn redraw<F: Float>(&mut self, state: &mut State<'_, F>, number: usize) -> Result<()> {
        let Some(redrawing) = &mut self.term.redrawing else {
            return Ok(());
        };
        let mut stream = Stream::new(number as u64, Use::Redrawing, redrawing.draws);
        redrawing.draws += 1;
        let count = self.term.points.nrows();
        let candidates = (redrawing.draw)(CANDIDATES * count, stream.word());
        check_points(state.network.architecture(), candidates.view())?;
        same_size(
            "the number of points drawn",
            CANDIDATES * count,
            candidates.nrows(),
        )?;

        let candidates = widened(candidates.view());
        let chosen = choose(&self.squares_at(state, &candidates)?, count, &mut stream);
        self.term
            .points
            .assign(&candidates.select(Axis(0), &chosen));
        Ok(())
    }
}

/// Hands a term's residuals to Levenberg-Marquardt.
struct IntoEquations<'a> {
    term: &'a OnPoints<'a>,
    equations: &'a mut NormalEquations,
    widened: Vec<f64>,
}

impl<F: Float> ResidualRows<F> for IntoEquations<'_> {
    fn count(&self) -> usize {
        self.term.term.equations.count()
    }

    fn evaluate(&self, index: usize, rows: Range<usize>, cells: &mut [f64]) {
        let factor = libm::sqrt(self.term.factor());
        let wanted = Wanted::Residual { index, factor };
        self.term
            .evaluate(&self.term.term.points, rows, cells, wanted);
    }

    fn take(&mut self, residual: f64, derivatives: &[F]) {
        self.widened.clear();
        self.widened.extend(derivatives.iter().map(|it| it.widen()));
        let added = self.equations.add(residual, &self.widened);
        added.expect("the solver has the problem's variables");
    }
}
