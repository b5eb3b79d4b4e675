//! The finite-difference check of a network, or of any function.

use crate::differences::{Entry, GradientReport, Judge, Location};
use crate::report::{assert_ran_and_passed, largest};
use crate::rounding::{self, Data};
use mlp::AsMatrix;
use mlp::ndarray::{Array2, Axis};
use mlp::{Backprop, Embedding, Error, Float, LossFunction, Network, Result, Samples, Targets};
use mlp_simd::Allowed;
use rand::{SeedableRng, rngs::ChaCha8Rng};

/// Compares derivatives with centred differences, in `f64` whatever the network's type. A loss of
/// your own must therefore implement `LossFunction<f64>`.
///
/// Each derivative costs four evaluations of the loss, so give a large network few rows, and a
/// [`sample`](Self::sample).
///
/// ```
/// use mlp_check::{GradientCheck, Report};
///
/// let cube = |x: &[f64]| x[0].powi(3);
/// assert!(GradientCheck::new().function(cube, &[2.0], &[12.0])?.passed());
/// assert!(!GradientCheck::new().function(cube, &[2.0], &[12.01])?.passed());
/// # Ok::<(), mlp::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct GradientCheck {
    l2: f64,
    step: f64,
    tolerance: f64,
    sample: Option<(usize, u64)>,
    weights: Option<Vec<f64>>,
}

impl Default for GradientCheck {
    fn default() -> Self {
        Self {
            l2: 0.0,
            step: 1e-5,
            tolerance: 1e-5,
            sample: None,
            weights: None,
        }
    }
}

impl GradientCheck {
    /// A check of every derivative.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `(lambda / 2) Σ w²` to a network's loss.
    pub fn l2(self, lambda: f64) -> Self {
        Self { l2: lambda, ..self }
    }

    /// A weight for each row of a network's data.
    pub fn sample_weights(self, weights: &[f64]) -> Self {
        Self {
            weights: Some(weights.into()),
            ..self
        }
    }

    /// The first step, times the value if that is above 1; 1e-5 by default.
    pub fn step(self, step: f64) -> Self {
        Self { step, ..self }
    }

    /// The largest relative error that passes; 1e-5 by default.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Checks only `count` parameters and `count` inputs, chosen by the seed.
    pub fn sample(self, count: usize, seed: u64) -> Self {
        Self {
            sample: Some((count, seed)),
            ..self
        }
    }

    /// Checks backpropagation, for the parameters and for the inputs that are not a category's
    /// code.
    ///
    /// # Errors
    /// A setting is out of range, or the data do not fit the network or the loss.
    pub fn network<'a, F: Float>(
        &self,
        network: &Network<F>,
        loss: impl LossFunction<f64>,
        inputs: impl AsMatrix<'a, F>,
        targets: impl Into<Targets<'a, F>>,
    ) -> Result<GradientReport> {
        let problem = Problem::new(self, network, &loss, inputs, targets)?;
        let mut entries = problem.parameters(problem.backprop.gradient(), &[])?;
        entries.extend(problem.inputs()?);
        Ok(GradientReport {
            entries,
            tolerance: self.tolerance,
        })
    }

    /// Checks a gradient that you computed, in the order of [`Network::parameters`]. One in `f32`
    /// carries that type's rounding, which near a minimum can be large beside the gradient itself.
    /// So each entry may be off by eight times what rounding is measured to do to it, when
    /// backpropagation runs in both types at 16 nearby points.
    ///
    /// # Errors
    /// As [`network`](Self::network), or the gradient has the wrong length.
    pub fn gradient<'a, F: Float>(
        &self,
        network: &Network<F>,
        loss: impl LossFunction<f64>,
        inputs: impl AsMatrix<'a, F>,
        targets: impl Into<Targets<'a, F>>,
        gradient: &[F],
    ) -> Result<GradientReport> {
        same_length(network.parameters().len(), gradient.len())?;
        let problem = Problem::new(self, network, &loss, inputs, targets)?;
        let rounding = if size_of::<F>() == size_of::<f32>() {
            problem.rounding_in_f32()?
        } else {
            vec![]
        };
        let gradient: Vec<f64> = gradient.iter().map(|value| value.widen()).collect();
        let entries = problem.parameters(&gradient, &rounding)?;
        Ok(GradientReport {
            entries,
            tolerance: self.tolerance,
        })
    }

    /// Checks the gradient of any function at `point`.
    ///
    /// # Errors
    /// A setting is out of range, or the lengths differ.
    pub fn function(
        &self,
        mut function: impl FnMut(&[f64]) -> f64,
        point: &[f64],
        gradient: &[f64],
    ) -> Result<GradientReport> {
        same_length(point.len(), gradient.len())?;
        let judge = self.judge(gradient, 0.0)?;
        let centre = function(point);
        let mut moved = point.to_vec();
        let entries = self.chosen(point.len()).into_iter().map(|index| {
            let entry = judge.entry(
                Location::Index(index),
                [point[index], centre],
                [gradient[index], f64::NAN],
                |x| {
                    moved[index] = x;
                    function(&moved)
                },
            );
            moved[index] = point[index];
            entry
        });
        Ok(GradientReport {
            entries: entries.collect(),
            tolerance: self.tolerance,
        })
    }

    pub(crate) fn judge(&self, gradient: &[f64], least_size: f64) -> Result<Judge> {
        Allowed::AboveZeroBelowOne.check("the step", self.step)?;
        Allowed::AboveZeroBelowOne.check("the tolerance", self.tolerance)?;
        let size = least_size + largest(gradient.iter().copied().filter(|value| value.is_finite()));
        Ok(Judge {
            step: self.step,
            tolerance: self.tolerance,
            size,
            rounding: 0.0,
        })
    }

    pub(crate) fn chosen(&self, all: usize) -> Vec<usize> {
        let Some((count, seed)) = self.sample else {
            return (0..all).collect();
        };
        let mut chosen =
            rand::seq::index::sample(&mut ChaCha8Rng::seed_from_u64(seed), all, count.min(all))
                .into_vec();
        chosen.sort();
        chosen
    }
}

fn same_length(expected: usize, found: usize) -> Result<()> {
    if expected == found {
        Ok(())
    } else {
        Err(Error::shape("the gradient's length", expected, found))
    }
}

/// The size of what rounding the outputs does to a loss. Near a minimum that is far more than the
/// loss's own rounding.
fn output_rounding(
    outputs: &Array2<f64>,
    targets: &Array2<f64>,
    loss: &dyn LossFunction<f64>,
) -> f64 {
    let steepest = outputs
        .rows()
        .into_iter()
        .zip(targets.rows())
        .map(|(outputs, targets)| {
            let mut slopes = vec![0.0; outputs.len()];
            loss.loss_and_gradient(&outputs.to_vec(), &targets.to_vec(), &mut slopes);
            largest(slopes)
        });
    largest(steepest) * largest(outputs.iter().copied())
}

/// A network with its data in `f64`, and the gradient that `mlp` computes.
struct Problem<'a> {
    check: &'a GradientCheck,
    network: Network<f64>,
    loss: &'a dyn LossFunction<f64>,
    inputs: Array2<f64>,
    targets: Array2<f64>,
    weights: Vec<f64>,
    backprop: Backprop<f64>,
    least_size: f64,
}

impl<'a> Problem<'a> {
    fn new<'b, F: Float>(
        check: &'a GradientCheck,
        network: &Network<F>,
        loss: &'a dyn LossFunction<f64>,
        inputs: impl AsMatrix<'b, F>,
        targets: impl Into<Targets<'b, F>>,
    ) -> Result<Self> {
        let network = network.cast()?;
        let inputs = inputs.into().mapv(F::widen);
        let targets = targets.into().to_matrix(network.outputs())?.mapv(F::widen);
        let weights = check
            .weights
            .clone()
            .unwrap_or_else(|| vec![1.0; inputs.nrows()]);
        let mut backprop = Backprop::new(&network).with_input_gradient();
        backprop.loss_and_gradient_of(
            &network,
            loss,
            Samples::new(&inputs, &targets).weights(&weights),
        )?;
        backprop.add_l2(&network, check.l2)?;
        // A loss on logits can be tiny and still carry the rounding of a sum near 1.
        let least_size = if loss.reads_logits() {
            1.0
        } else {
            output_rounding(&network.predict(&inputs)?, &targets, loss)
        };
        Ok(Self {
            check,
            network,
            loss,
            inputs,
            targets,
            weights,
            backprop,
            least_size,
        })
    }

    fn rounding_in_f32(&self) -> Result<Vec<f64>> {
        let data = Data {
            inputs: &self.inputs,
            targets: &self.targets,
            weights: &self.weights,
            l2: self.check.l2,
        };
        rounding::errors(&self.network, self.loss, &data)
    }

    /// `rounding` has the error that each entry may have from its own type, or is empty.
    fn parameters(&self, gradient: &[f64], rounding: &[f64]) -> Result<Vec<Entry>> {
        let samples = Samples::new(&self.inputs, &self.targets).weights(&self.weights);
        let loss = |network: &Network<f64>| {
            network.loss(self.loss, samples).unwrap_or(f64::NAN) + network.l2_penalty(self.check.l2)
        };
        let own = self.backprop.gradient();
        let centre = loss(&self.network);
        let mut moved = self.network.clone();
        let judge = self.check.judge(own, self.least_size)?;
        let entries = self
            .check
            .chosen(own.len())
            .into_iter()
            .filter_map(|index| {
                let location = Location::Parameter(self.network.place(index)?);
                let value = self.network.parameters()[index];
                let judge = Judge {
                    rounding: rounding.get(index).copied().unwrap_or(0.0),
                    ..judge
                };
                let entry = judge.entry(
                    location,
                    [value, centre],
                    [gradient[index], own[index]],
                    |x| {
                        moved.parameters_mut()[index] = x;
                        loss(&moved)
                    },
                );
                moved.parameters_mut()[index] = value;
                Some(entry)
            });
        Ok(entries.collect())
    }

    /// An input moves only its own row's share of the loss. A category's code cannot move.
    fn inputs(&self) -> Result<Vec<Entry>> {
        let gradient = self.backprop.input_gradient()?;
        let total = self.weights.iter().sum::<f64>();
        let judge = self
            .check
            .judge(self.backprop.gradient(), self.least_size)?;
        let has_codes = |column: usize| {
            let mut embeddings = self.network.embeddings();
            embeddings.any(|it| matches!(it, (at, Embedding::Categories { .. }) if at == column))
        };
        let chosen = self.check.chosen(gradient.len()).into_iter();
        let numbers = chosen.filter(|index| !has_codes(index % gradient.ncols()));
        let entries = numbers.map(|index| {
            let row = index / gradient.ncols();
            let column = index % gradient.ncols();
            let [mut input, target] =
                [&self.inputs, &self.targets].map(|all| all.select(Axis(0), &[row]));
            let value = input[(0, column)];
            let share = self.weights[row] / total;
            let mut loss = |x| {
                input[(0, column)] = x;
                share
                    * self
                        .network
                        .loss(self.loss, Samples::new(&input, &target))
                        .unwrap_or(f64::NAN)
            };
            let judge = Judge {
                size: share * judge.size,
                ..judge
            };
            judge.entry(
                Location::Input { row, column },
                [value, loss(value)],
                [gradient[(row, column)]; 2],
                loss,
            )
        });
        Ok(entries.collect())
    }
}

/// [`GradientCheck::network`] with its defaults.
///
/// # Panics
/// The check fails or cannot run.
#[track_caller]
pub fn assert_gradients<'a, F: Float>(
    network: &Network<F>,
    loss: impl LossFunction<f64>,
    inputs: impl AsMatrix<'a, F>,
    targets: impl Into<Targets<'a, F>>,
) {
    assert_ran_and_passed(GradientCheck::new().network(network, loss, inputs, targets));
}
