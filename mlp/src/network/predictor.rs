//! Prediction for one sample at a time, from a copy of the weights.

use crate::architecture::{EmbeddedColumn, Output};
use crate::data::{Matrix, Rows, check_inputs};
use crate::engine::{SinglePredictor, engine};
use crate::error::{Error, Result, same_size};
use crate::float::Float;
use crate::network::parameters::Network;
use crate::place::Place;
use alloc::vec::Vec;
use core::marker::PhantomData;

impl<F: Float> Network<F> {
    /// The quickest way to predict one sample at a time. Making it copies the weights.
    pub fn predictor(&self) -> Predictor<'_, F> {
        Predictor::new(self)
    }

    /// A predictor that borrows nothing.
    pub fn into_predictor(self) -> Predictor<'static, F> {
        Predictor::new(&self)
    }
}

/// Predicts one sample at a time, without allocating. Use one for each thread: clones share their
/// weights.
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
    inputs: usize,
    embedded: Vec<EmbeddedColumn>,
    weights: SinglePredictor<F>,
    bad_parameter: Option<(Place, f64)>,
    /// Keeps the network from changing, which would leave the copy stale.
    network: PhantomData<&'a ()>,
}

impl<F: Float> Predictor<'_, F> {
    fn new(network: &Network<F>) -> Self {
        Self {
            inputs: network.inputs(),
            embedded: network.architecture().embedded.clone(),
            weights: engine::<F>().predictor(&network.plan, &network.padded),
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
    /// As [`Network::predict`].
    #[inline]
    pub fn predict(&mut self, input: &[F]) -> Result<&[F]> {
        self.run(input, Output::Activated)
    }

    /// The last layer's values before its activation.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    #[inline]
    pub fn logits(&mut self, input: &[F]) -> Result<&[F]> {
        self.run(input, Output::Logits)
    }

    #[inline]
    fn run(&mut self, input: &[F], output: Output) -> Result<&[F]> {
        same_size("the number of inputs", self.inputs, input.len())?;
        if let Some((place, found)) = self.bad_parameter {
            return Err(Error::NonFiniteParameter { place, found });
        }
        engine()
            .predict_one(&mut self.weights, input, output)
            .ok_or_else(|| blame(&self.embedded, input))
    }
}

#[cold]
fn blame<F: Float>(embedded: &[EmbeddedColumn], input: &[F]) -> Error {
    check_inputs(embedded, &Matrix::one_row(input), Rows::all(1))
        .err()
        .unwrap_or(Error::Overflow { what: "an output" })
}
