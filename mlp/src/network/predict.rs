//! Prediction from the weights as they are.

use crate::architecture::Output;
use crate::data::{AsMatrix, Matrix, Rows, check_inputs};
use crate::engine::{Pass, Workspace, engine};
use crate::error::{Result, same_size};
use crate::float::Float;
use crate::memory;
use crate::network::parameters::Network;
use alloc::vec::Vec;
use ndarray::{Array2, ArrayView2, ArrayViewMut2};

/// Working memory for [`Network::predict_one`] and [`Network::predict_into`]. It fits any network,
/// and allocates only when it has to grow.
///
/// Within rayon's `par_iter`, make it with `map_init`, and do not keep it in a thread-local
/// `RefCell`: while a large call waits, its thread may start another of your items, which would
/// borrow the cell again.
#[derive(Debug, Default)]
pub struct Scratch<F: Float> {
    workspace: Workspace<F>,
    outputs: Vec<F>,
}

impl<F: Float> Scratch<F> {
    /// Empty scratch memory.
    pub fn new() -> Self {
        Self::default()
    }
}

/// Its contents mean nothing between calls, so a clone starts empty.
impl<F: Float> Clone for Scratch<F> {
    fn clone(&self) -> Self {
        Self::new()
    }
}

impl<F: Float> Network<F> {
    /// The outputs for each row of `inputs`: after a sigmoid or softmax, probabilities.
    ///
    /// # Errors
    /// The number of columns is wrong, a category's code is out of range, or an input, a parameter
    /// or a result is not finite.
    pub fn predict<'a>(&self, inputs: impl AsMatrix<'a, F>) -> Result<Array2<F>> {
        self.predict_all(inputs.into(), Output::Activated, &mut Workspace::default())
    }

    /// The last layer's values before its activation.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    pub fn logits<'a>(&self, inputs: impl AsMatrix<'a, F>) -> Result<Array2<F>> {
        self.predict_all(inputs.into(), Output::Logits, &mut Workspace::default())
    }

    /// As [`predict`](Self::predict), into `outputs`. If that is stored row after row, and the
    /// batch is too small for threads, nothing is allocated.
    ///
    /// # Errors
    /// As [`predict`](Self::predict), or `outputs` has the wrong shape.
    pub fn predict_into<'a, 'b>(
        &self,
        inputs: impl AsMatrix<'a, F>,
        outputs: impl Into<ArrayViewMut2<'b, F>>,
        scratch: &mut Scratch<F>,
    ) -> Result<()> {
        let inputs = inputs.into();
        let mut outputs = outputs.into();
        same_size(
            "the outputs' number of rows",
            inputs.nrows(),
            outputs.nrows(),
        )?;
        same_size(
            "the outputs' number of columns",
            self.outputs(),
            outputs.ncols(),
        )?;
        match outputs.as_slice_mut() {
            Some(outputs) => self.predict_rows(
                &Matrix::new(inputs),
                Output::Activated,
                outputs,
                &mut scratch.workspace,
            ),
            None => self
                .predict_all(inputs, Output::Activated, &mut scratch.workspace)
                .map(|all| outputs.assign(&all)),
        }
    }

    /// The outputs for one sample, from the weights as they are now. While the weights rest, a
    /// [`predictor`](Self::predictor) is quicker.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    pub fn predict_one<'a>(&self, input: &[F], scratch: &'a mut Scratch<F>) -> Result<&'a [F]> {
        scratch.outputs.resize(self.outputs(), F::zero());
        self.predict_rows(
            &Matrix::one_row(input),
            Output::Activated,
            &mut scratch.outputs,
            &mut scratch.workspace,
        )?;
        Ok(&scratch.outputs)
    }

    /// The work of a prediction for this many rows, as `threads` counts it.
    pub(crate) fn work(&self, rows: usize) -> usize {
        self.plan.work(rows)
    }

    fn predict_all(
        &self,
        inputs: ArrayView2<'_, F>,
        output: Output,
        workspace: &mut Workspace<F>,
    ) -> Result<Array2<F>> {
        let mut outputs = memory::zeros("the outputs", (inputs.nrows(), self.outputs()))?;
        let flat = outputs.as_slice_mut().expect("it is stored row after row");
        self.predict_rows(&Matrix::new(inputs), output, flat, workspace)?;
        Ok(outputs)
    }

    fn predict_rows(
        &self,
        inputs: &Matrix<'_, F>,
        output: Output,
        outputs: &mut [F],
        workspace: &mut Workspace<F>,
    ) -> Result<()> {
        same_size(
            "the inputs' number of columns",
            self.inputs(),
            inputs.view.ncols(),
        )?;
        let pass = Pass::forward_only(&self.plan, output);
        if engine()
            .predict(&pass, &self.padded, inputs, outputs, workspace)
            .is_ok()
        {
            return Ok(());
        }
        let rows = Rows::all(inputs.view.nrows());
        check_inputs(&self.architecture().embedded, inputs, rows)?;
        Err(self.blame("an output"))
    }
}
