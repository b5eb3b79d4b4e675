//! Prediction and evaluation.

use crate::data::{Batch, Matrix, Samples, check_finite};
use crate::engine::{Packed, Pass, Results, Workspace};
use crate::error::{Error, Result, same_size};
use crate::float::Float;
use crate::loss::LossFunction;
use crate::memory;
use crate::network::Network;
use alloc::vec::Vec;
use core::marker::PhantomData;
use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut2, AsArray, Axis, Ix2};

/// Working memory for [`Network::predict_one`] and [`Network::predict_into`]. It fits any network, and
/// allocates only when it has to grow.
///
/// Within rayon's `par_iter`, make it with `map_init`, and do not keep it in a thread-local `RefCell`: while a large
/// call waits, its thread may start another of your items, which would borrow the cell again.
#[derive(Debug, Default)]
pub struct Scratch<F> {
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
    /// The number of columns is wrong, or an input, a parameter or a result is not finite.
    pub fn predict<'a>(&self, inputs: impl AsArray<'a, F, Ix2>) -> Result<Array2<F>> {
        self.predict_all(inputs.into(), false, &mut Workspace::default())
    }

    /// The last layer's values before its activation.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    pub fn logits<'a>(&self, inputs: impl AsArray<'a, F, Ix2>) -> Result<Array2<F>> {
        self.predict_all(inputs.into(), true, &mut Workspace::default())
    }

    /// As [`predict`](Self::predict), into `outputs`. If that is stored row after row, and the batch is too
    /// small for threads, nothing is allocated.
    ///
    /// # Errors
    /// As [`predict`](Self::predict), or `outputs` has the wrong shape.
    pub fn predict_into<'a, 'b>(
        &self,
        inputs: impl AsArray<'a, F, Ix2>,
        outputs: impl Into<ArrayViewMut2<'b, F>>,
        scratch: &mut Scratch<F>,
    ) -> Result<()> {
        let (inputs, mut outputs) = (inputs.into(), outputs.into());
        same_size("the outputs' number of rows", inputs.nrows(), outputs.nrows())?;
        same_size("the outputs' number of columns", self.outputs(), outputs.ncols())?;
        match outputs.as_slice_mut() {
            Some(outputs) => self.predict_rows(inputs, false, outputs, &mut scratch.workspace),
            None => self.predict_all(inputs, false, &mut scratch.workspace).map(|all| outputs.assign(&all)),
        }
    }

    /// The outputs for one sample, from the weights as they are now. While the weights rest, a
    /// [`predictor`](Self::predictor) is quicker.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    pub fn predict_one<'a>(&self, input: &[F], scratch: &'a mut Scratch<F>) -> Result<&'a [F]> {
        scratch.outputs.resize(self.outputs(), F::zero());
        self.predict_rows(one_row(input), false, &mut scratch.outputs, &mut scratch.workspace)?;
        Ok(&scratch.outputs)
    }

    /// The quickest way to predict one sample at a time. Making it copies the weights.
    pub fn predictor(&self) -> Predictor<'_, F> {
        Predictor::new(self)
    }

    /// A predictor that borrows nothing.
    pub fn into_predictor(self) -> Predictor<'static, F> {
        Predictor::new(&self)
    }

    /// The mean loss on these samples.
    ///
    /// # Errors
    /// The samples do not fit the network or the loss, or something is not finite.
    pub fn loss(&self, loss: impl LossFunction<F>, samples: Samples<'_, F>) -> Result<f64> {
        let mean = self.mean_loss(
            &Batch::checked(&samples, &self.plan.architecture, &loss, &[])?,
            &mut Workspace::default(),
        );
        if mean.is_finite() { Ok(mean) } else { Err(self.blame("the loss")) }
    }

    pub(crate) fn mean_loss(&self, batch: &Batch<'_, F>, workspace: &mut Workspace<F>) -> f64 {
        let pass = Pass::new(&self.plan, batch.loss.reads_logits());
        F::learn(&pass, &self.padded, batch, Results::default(), workspace) / batch.rows.len() as f64
    }

    fn predict_all(
        &self,
        inputs: ArrayView2<'_, F>,
        logits: bool,
        workspace: &mut Workspace<F>,
    ) -> Result<Array2<F>> {
        let mut outputs = memory::zeros("the outputs", (inputs.nrows(), self.outputs()))?;
        let flat = outputs.as_slice_mut().expect("it is stored row after row");
        self.predict_rows(inputs, logits, flat, workspace)?;
        Ok(outputs)
    }

    pub(crate) fn predict_rows(
        &self,
        inputs: ArrayView2<'_, F>,
        logits: bool,
        outputs: &mut [F],
        workspace: &mut Workspace<F>,
    ) -> Result<()> {
        same_size("the inputs' number of columns", self.inputs(), inputs.ncols())?;
        let inputs = Matrix::new(inputs);
        if F::predict(&Pass::new(&self.plan, logits), &self.padded, &inputs, outputs, workspace) {
            return Ok(());
        }
        check_finite("the inputs", &inputs)?;
        Err(self.blame("an output"))
    }
}

fn one_row<F>(values: &[F]) -> ArrayView2<'_, F> {
    ArrayView1::from(values).insert_axis(Axis(0))
}

/// Predicts one sample at a time, without allocating. Use one for each thread: clones share their weights.
///
/// ```
/// use mlp::{Activation, Network};
///
/// let net = Network::<f32>::builder(2).layer(1, Activation::Linear).build_from(&[2.0, 3.0, 1.0])?;
/// let mut predictor = net.predictor();
/// assert_eq!(predictor.predict(&[1.0, 10.0])?, [33.0]);
/// # Ok::<(), mlp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Predictor<'a, F: Float> {
    packed: Packed<F>,
    bad_parameter: Option<(crate::Place, f64)>,
    /// Keeps the network from changing, which would leave the copy stale.
    network: PhantomData<&'a ()>,
}

impl<F: Float> Predictor<'_, F> {
    fn new(network: &Network<F>) -> Self {
        Self {
            packed: Packed::new(&network.plan.architecture.layers, &network.padded),
            bad_parameter: match network.check_parameters() {
                Err(Error::NonFiniteParameter { place, found }) => Some((place, found)),
                _ => None,
            },
            network: PhantomData,
        }
    }

    /// The outputs for one sample. They agree with [`Network::predict`] within rounding.
    ///
    /// # Errors
    /// The number of inputs is wrong, or an input, a parameter or a result is not finite.
    #[inline]
    pub fn predict(&mut self, input: &[F]) -> Result<&[F]> {
        self.run(input, false)
    }

    /// The last layer's values before its activation.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    #[inline]
    pub fn logits(&mut self, input: &[F]) -> Result<&[F]> {
        self.run(input, true)
    }

    #[inline]
    fn run(&mut self, input: &[F], logits: bool) -> Result<&[F]> {
        same_size("the number of inputs", self.packed.layers[0].inputs, input.len())?;
        if let Some((place, found)) = self.bad_parameter {
            return Err(Error::NonFiniteParameter { place, found });
        }
        F::predict_one(&mut self.packed, input, logits).ok_or_else(|| blame(input))
    }
}

#[cold]
fn blame<F: Float>(input: &[F]) -> Error {
    check_finite("the inputs", &Matrix::new(one_row(input)))
        .err()
        .unwrap_or(Error::Overflow { what: "an output" })
}
