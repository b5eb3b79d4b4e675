//! Samples that are known to fit a network and a loss.

use crate::activation::Activation;
use crate::architecture::{Architecture, Output, Stage};
use crate::data::checks::{CellRange, check_cells, check_inputs};
use crate::data::samples::Samples;
use crate::data::targets::TargetData;
use crate::data::views::{Matrix, Rows};
use crate::data::weights::{TotalWeight, Weights};
use crate::error::{Error, Result, below, same_size};
use crate::float::Float;
use crate::loss::{Loss, LossFunction};
use mlp_simd::{Allowed, precompiled};
use ndarray::Axis;

/// Some rows of samples, with their loss. It is what the engine learns from. A whole training set
/// is checked as one, and each step then takes a part [`with_rows`](Self::with_rows).
#[derive(Clone, Copy)]
pub struct Batch<'a, F: Float> {
    pub inputs: Matrix<'a, F>,
    pub targets: TargetData<'a, F>,
    pub weights: Weights<'a, F>,
    pub rows: Rows<'a>,
    pub loss: &'a dyn LossFunction<F>,
    pub built_in: Option<Loss>,
    /// What the loss reads.
    pub output: Output,
}

impl<'a, F: Float> Batch<'a, F> {
    /// A batch with all of its rows checked, whose loss is their weighted mean.
    pub fn checked(
        samples: &Samples<'a, F>,
        architecture: &Architecture,
        loss: &'a dyn LossFunction<F>,
        class_weights: &'a [f64],
    ) -> Result<Self> {
        let mut batch = Self::new(samples, architecture, loss, class_weights)?;
        batch.check_rows(architecture)?;
        if let Some(total) = batch.total_weight() {
            batch.weights.divide_by(total.mean())?;
        }
        Ok(batch)
    }

    /// Checks all that does not take a look at the rows. Those that are used must then pass
    /// [`check_rows`](Self::check_rows).
    #[inline(always)]
    pub fn new(
        samples: &Samples<'a, F>,
        architecture: &Architecture,
        loss: &'a dyn LossFunction<F>,
        class_weights: &'a [f64],
    ) -> Result<Self> {
        let Samples {
            inputs,
            targets,
            weights,
            rows,
        } = *samples;
        let rows = rows.map_or(Rows::all(inputs.nrows()), Rows::Picked);
        let last = architecture.last();
        let built_in = loss.built_in();
        if let Some(loss) = built_in {
            check_loss(loss, last)?;
        }
        if rows.len() == 0 {
            return Err(Error::empty("the data", "row"));
        }
        same_size(
            "the inputs' number of columns",
            architecture.inputs(),
            inputs.ncols(),
        )?;
        same_size(
            "the targets' number of rows, like the inputs',",
            inputs.nrows(),
            targets.rows(),
        )?;
        targets.check_columns(last.outputs, loss.target_columns(last.outputs))?;
        if let Some(weights) = weights {
            same_size(
                "the number of sample weights",
                inputs.nrows(),
                weights.len(),
            )?;
        }
        if !class_weights.is_empty() {
            check_class_weights(class_weights, &targets, last)?;
        }
        let weights = Weights::new(weights, class_weights);
        Ok(Self {
            inputs: Matrix::new(inputs),
            targets,
            weights,
            rows,
            loss,
            built_in,
            output: if loss.reads_logits() {
                Output::Logits
            } else {
                Output::Activated
            },
        })
    }

    /// The same samples, but these rows of them.
    #[inline]
    pub fn with_rows<'b>(&self, rows: Rows<'b>) -> Batch<'b, F>
    where
        'a: 'b,
    {
        Batch { rows, ..*self }
    }

    /// Checks the values in its rows, and in no others.
    pub fn check_rows(&self, architecture: &Architecture) -> Result<()> {
        type Check<F> = fn(&Batch<'_, F>, &Architecture) -> Result<()>;
        static SINGLE: Check<f32> = check_values;
        static DOUBLE: Check<f64> = check_values;
        precompiled::<Check<F>>(&SINGLE, &DOUBLE)(self, architecture)
    }

    /// Of its rows, which must have been checked; `None` without weights.
    pub fn total_weight(&self) -> Option<TotalWeight> {
        self.weights.are_given().then(|| TotalWeight {
            sum: self
                .rows
                .iter()
                .map(|row| self.weights.absolute(&self.targets, row))
                .sum(),
            rows: self.rows.len() as u64,
        })
    }
}

/// Checks a built-in loss's setting, and that it suits the last layer.
pub fn check_loss(loss: Loss, last: &Stage) -> Result<()> {
    loss.validate()?;
    let need = match (loss.unsmoothed(), last.activation) {
        (Loss::BinaryCrossEntropy, Activation::Sigmoid) => return Ok(()),
        (Loss::CrossEntropy, Activation::Softmax) if last.outputs > 1 => return Ok(()),
        (Loss::Poisson, Activation::Linear) => return Ok(()),
        (Loss::Gaussian, Activation::Linear) if last.outputs.is_multiple_of(2) => return Ok(()),
        (Loss::BinaryCrossEntropy, _) => "Sigmoid",
        (Loss::CrossEntropy, _) => "Softmax with at least 2 outputs",
        (Loss::Poisson, _) => "Linear, for the logarithm of the count",
        (Loss::Gaussian, _) => "Linear with a mean and a log variance for each target",
        _ => return Ok(()),
    };
    Err(Error::LossPairing {
        loss,
        need,
        found: last.activation,
        outputs: last.outputs,
    })
}

fn check_class_weights<F: Float>(
    weights: &[f64],
    targets: &TargetData<'_, F>,
    last: &Stage,
) -> Result<()> {
    if let TargetData::Values(values) = targets {
        if last.outputs > 1 && last.activation != Activation::Softmax {
            return Err(Error::Usage(
                "class weights need class indices, one output, or a Softmax last layer",
            ));
        }
        same_size(
            "the targets' number of columns, for class weights",
            last.outputs,
            values.view.ncols(),
        )?;
    }
    same_size(
        "the number of class weights",
        last.outputs.max(2),
        weights.len(),
    )?;
    for &weight in weights {
        Allowed::NonNegative.check("a class weight", weight)?;
    }
    Ok(())
}

fn check_values<F: Float>(batch: &Batch<'_, F>, architecture: &Architecture) -> Result<()> {
    let Batch {
        inputs,
        targets,
        weights,
        rows,
        ..
    } = batch;
    if let Rows::Picked(rows) = rows {
        rows.iter()
            .try_for_each(|&row| below("a chosen row", targets.rows(), row))?;
    }
    check_inputs(&architecture.embedded, inputs, *rows)?;
    targets.check_values(architecture.outputs(), batch.built_in, *rows)?;
    if let Some(weights) = weights.samples {
        check_cells(
            "the sample weights",
            CellRange::NonNegative,
            &weights.insert_axis(Axis(1)),
            *rows,
        )?;
    }
    match targets {
        TargetData::Values(values) if !weights.classes.is_empty() => check_cells(
            "the targets, for class weights,",
            CellRange::Probability,
            &values.view,
            *rows,
        ),
        _ => Ok(()),
    }
}
