//! A set of points with what should hold at them, as the user states it.

use crate::data::{AsMatrix, Matrix, check_finite};
use crate::error::{Result, same_size};
use crate::float::Float;
use crate::problem::dual::Dual;
use crate::problem::readings::Readings;
use crate::problem::redrawing::Redrawing;
use crate::problem::residuals::{Closure, Equations, Point, Residuals};
use crate::problem::scales::Scales;
use crate::quantity::Quantity;
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;
use ndarray::{Array2, ArrayView2, Axis};

/// Points, and residuals that should be 0 at each. It adds `weight × the mean over the points of Σ r²`
/// to a [`Problem`](crate::Problem). It keeps a copy of the points.
#[must_use]
pub struct Term<'a> {
    /// Stored row after row.
    pub(super) points: Array2<f64>,
    pub(super) quantities: Vec<Quantity>,
    pub(super) equations: Box<dyn Equations + 'a>,
    pub(super) weight: f64,
    pub(super) redrawing: Option<Redrawing<'a>>,
}

impl<'a> Term<'a> {
    /// `residual` gets a point, and the `quantities` there in the same order. It returns one
    /// residual, or an array of them.
    ///
    /// ```
    /// use mlp::{Domain, Quantity, Term};
    ///
    /// let [x, t] = [0, 1];
    /// let u = Quantity::output(0);
    /// let points = Domain::new([-1.0..=1.0, 0.0..=1.0]).inside(1000, 0);
    /// let burgers = Term::new(&points, [u, u.d(t), u.d(x), u.d(x).d(x)], |_, [u, u_t, u_x, u_xx]| {
    ///     u_t + u * u_x - 0.01 * u_xx
    /// });
    /// ```
    pub fn new<'p, G: Float, R: Residuals<N>, const N: usize>(
        points: impl AsMatrix<'p, G>,
        quantities: [Quantity; N],
        residual: impl Fn(Point<'_>, [Dual<N>; N]) -> R + Send + Sync + 'a,
    ) -> Self {
        Self::of(widened(points.into()), quantities.into(), Closure(residual))
    }

    /// Known values: each residual is a quantity less its column of `known`.
    ///
    /// # Errors
    /// `known` does not have a row for each point and a column for each quantity, or is not finite.
    pub fn known<'p, G: Float>(
        points: impl AsMatrix<'p, G>,
        quantities: &[Quantity],
        known: impl AsMatrix<'p, G>,
    ) -> Result<Self> {
        let points = widened(points.into());
        let known = known.into();
        check_known("the known values", known, points.nrows())?;
        same_size(
            "the known values' number of columns",
            quantities.len(),
            known.ncols(),
        )?;
        let readings = Readings {
            known: widened(known),
            column_factors: alloc::vec![1.0; quantities.len()],
            row_factors: Vec::new(),
        };
        Ok(Self::of(points, quantities.into(), readings))
    }

    /// Known values of the outputs, and known slopes: for the first output one for each input, then
    /// for the second, and so on.
    ///
    /// So that neither drowns the other, each output's errors are divided by its standard deviation,
    /// and each slope's by its root mean square times the root of the number of inputs (after Huge
    /// and Savine, 2020).
    ///
    /// # Errors
    /// The shapes do not fit each other, or a value is not finite.
    pub fn values_and_slopes<'p, G: Float>(
        points: impl AsMatrix<'p, G>,
        values: impl AsMatrix<'p, G>,
        slopes: impl AsMatrix<'p, G>,
    ) -> Result<Self> {
        let known = values_beside_slopes(points.into(), values.into(), slopes.into())?;
        Ok(Self::balanced(known))
    }

    pub(super) fn balanced(KnownSlopes { points, known }: KnownSlopes) -> Self {
        let inputs = points.ncols();
        let scales = Scales::of(points.view(), known.view());
        let outputs = (0..scales.outputs.len()).map(Quantity::output);
        let derivatives = outputs
            .clone()
            .flat_map(|u| (0..inputs).map(move |input| u.d(input)));
        let readings = Readings {
            known,
            column_factors: scales.factors,
            row_factors: Vec::new(),
        };
        Self::of(points, outputs.chain(derivatives).collect(), readings)
    }

    pub(super) fn of(
        points: Array2<f64>,
        quantities: Vec<Quantity>,
        equations: impl Equations + 'a,
    ) -> Self {
        Self {
            points,
            quantities,
            equations: Box::new(equations),
            weight: 1.0,
            redrawing: None,
        }
    }

    /// Its factor in the sum: finite and at least 0, and 1 by default.
    pub fn weight(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    /// Replaces the points after every so many steps of a solver, with more of them where the
    /// residuals are large. `draw(count, seed)` gives the candidates, as [`Domain::inside`] does.
    ///
    /// The residual must then follow from a point's coordinates, and not from its row.
    ///
    /// [`Domain::inside`]: crate::Domain::inside
    pub fn redraw(
        self,
        every: u64,
        draw: impl Fn(usize, u64) -> Array2<f64> + Send + Sync + 'a,
    ) -> Self {
        let redrawing = Some(Redrawing {
            every,
            draw: Box::new(draw),
            draws: 0,
        });
        Self { redrawing, ..self }
    }
}

impl fmt::Debug for Term<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Term")
            .field("points", &self.points.dim())
            .field("quantities", &self.quantities)
            .field("weight", &self.weight)
            .finish_non_exhaustive()
    }
}

/// A copy in `f64`, stored row after row.
pub(super) fn widened<G: Float>(matrix: ArrayView2<'_, G>) -> Array2<f64> {
    Array2::from_shape_fn(matrix.dim(), |cell| matrix[cell].widen())
}

fn check_known<G: Float>(
    what: &'static str,
    known: ArrayView2<'_, G>,
    points: usize,
) -> Result<()> {
    same_size(
        "the number of known rows, like the points',",
        points,
        known.nrows(),
    )?;
    check_finite(what, &Matrix::new(known))
}

/// Points, and for each its values followed by its slopes.
pub(super) struct KnownSlopes {
    pub points: Array2<f64>,
    pub known: Array2<f64>,
}

pub(super) fn values_beside_slopes<G: Float>(
    points: ArrayView2<'_, G>,
    values: ArrayView2<'_, G>,
    slopes: ArrayView2<'_, G>,
) -> Result<KnownSlopes> {
    check_finite("the points", &Matrix::new(points))?;
    check_known("the known values", values, points.nrows())?;
    check_known("the known slopes", slopes, points.nrows())?;
    let what = "the slopes' number of columns, one for each output and input,";
    same_size(
        what,
        values.ncols().saturating_mul(points.ncols()),
        slopes.ncols(),
    )?;
    let both = ndarray::concatenate(Axis(1), &[values.view(), slopes.view()]);
    Ok(KnownSlopes {
        points: widened(points),
        known: widened(both.expect("they have the same rows").view()),
    })
}
