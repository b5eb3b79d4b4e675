//! The network: a shape and one flat buffer of parameters.

mod builder;
mod predict;
#[cfg(feature = "serde")]
pub(crate) mod serial;

pub use builder::{Builder, Init};
pub use predict::{Predictor, Scratch};

use crate::engine::plan::Shape;
use crate::error::{below, same_size};
use crate::{Activation, Error, Float, Result, memory};
use alloc::{collections::BTreeMap, format, string::String, vec::Vec};
use core::fmt;
use core::ops::Range;
use mlp_simd::Aligned;
use mlp_simd::scan;
use ndarray::{ArrayView1, ArrayView2, ArrayViewMut1, ArrayViewMut2};

/// A multilayer perceptron: plain data, which threads can share.
///
/// ```
/// use mlp::{Activation, Network};
///
/// let net = Network::<f32>::builder(2).layer(4, Activation::Tanh).layer(1, Activation::Sigmoid).build()?;
/// assert_eq!(net.parameters().len(), 2 * 4 + 4 + 4 * 1 + 1);
/// assert_eq!(net.layer(0)?.weights.dim(), (4, 2));
/// # Ok::<(), mlp::Error>(())
/// ```
#[derive(Clone)]
pub struct Network<F: Float> {
    pub(crate) shape: Shape,
    /// The parameters, and padding for the kernels.
    pub(crate) padded: Aligned<F>,
    entries: BTreeMap<String, String>,
}

/// A view of one layer.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Layer<'a, F> {
    /// `[outputs, inputs]`
    pub weights: ArrayView2<'a, F>,
    /// One for each output.
    pub biases: ArrayView1<'a, F>,
    /// What follows `W x + b`.
    pub activation: Activation,
}

/// A view through which one layer can be changed.
#[derive(Debug)]
#[non_exhaustive]
pub struct LayerMut<'a, F> {
    /// `[outputs, inputs]`
    pub weights: ArrayViewMut2<'a, F>,
    /// One for each output.
    pub biases: ArrayViewMut1<'a, F>,
}

/// Where a parameter sits. All count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// Its layer.
    pub layer: usize,
    /// The neuron that it feeds.
    pub row: usize,
    /// The input that it weighs, or `None` for a bias.
    pub column: Option<usize>,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.column {
            Some(column) => write!(out, "weight in layer {}, row {}, column {column}", self.layer, self.row),
            None => write!(out, "bias in layer {}, row {}", self.layer, self.row),
        }
    }
}

impl<F: Float> Network<F> {
    /// Starts a network with this many inputs.
    pub fn builder(inputs: usize) -> Builder<F> {
        Builder::new(inputs)
    }

    pub(crate) fn zeros(shape: Shape) -> Result<Self> {
        let padded = Aligned::try_zeros(shape.padded_len())
            .ok_or_else(|| memory::refused::<F>("the network", shape.parameters))?;
        Ok(Self { padded, shape, entries: BTreeMap::new() })
    }

    /// Compares the lengths first, so that a shape from a file cannot cause a large allocation.
    fn with_parameters(shape: Shape, parameters: &[F]) -> Result<Self> {
        same_size("the number of parameters", shape.parameters, parameters.len())?;
        let mut network = Self::zeros(shape)?;
        network.set_parameters(parameters).map(|()| network)
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.shape.inputs()
    }

    /// The number of outputs.
    pub fn outputs(&self) -> usize {
        self.shape.last().outputs
    }

    /// All parameters, with no padding: layer by layer, the weights `[outputs][inputs]` and then the biases.
    pub fn parameters(&self) -> &[F] {
        &self.padded[..self.shape.parameters]
    }

    /// The same, for an optimizer to change.
    pub fn parameters_mut(&mut self) -> &mut [F] {
        &mut self.padded[..self.shape.parameters]
    }

    /// Replaces all parameters.
    ///
    /// # Errors
    /// Their number is wrong, or one is not finite. Then nothing has changed.
    pub fn set_parameters(&mut self, parameters: &[F]) -> Result<()> {
        same_size("the number of parameters", self.shape.parameters, parameters.len())?;
        self.check_values(parameters)?;
        self.parameters_mut().copy_from_slice(parameters);
        Ok(())
    }

    /// Which parameters are weights, for [`Optimizer::set_weight_ranges`](mlp_optim::Optimizer::set_weight_ranges).
    pub fn weight_ranges(&self) -> Vec<Range<usize>> {
        self.shape.layers.iter().map(|layer| layer.weights()).collect()
    }

    /// Where the parameter with this index sits, if there is one.
    pub fn place(&self, index: usize) -> Option<Place> {
        let (layer, dense) =
            self.shape.layers.iter().enumerate().find(|(_, dense)| index < dense.biases().end)?;
        Some(match index.checked_sub(dense.biases().start) {
            Some(row) => Place { layer, row, column: None },
            None => {
                let offset = index - dense.start;
                Place { layer, row: offset / dense.inputs, column: Some(offset % dense.inputs) }
            }
        })
    }

    /// The layers, from the inputs to the outputs.
    pub fn layers(&self) -> impl DoubleEndedIterator<Item = Layer<'_, F>> + ExactSizeIterator {
        self.shape.layers.iter().map(|dense| Layer {
            weights: ArrayView2::from_shape((dense.outputs, dense.inputs), &self.padded[dense.weights()])
                .expect("the range has this shape"),
            biases: ArrayView1::from(&self.padded[dense.biases()]),
            activation: dense.activation,
        })
    }

    /// One layer, counted from 0.
    ///
    /// # Errors
    /// There is no such layer.
    pub fn layer(&self, index: usize) -> Result<Layer<'_, F>> {
        self.layers().nth(index).ok_or(Error::Index {
            what: "the layer",
            count: self.shape.layers.len(),
            found: index,
        })
    }

    /// One layer, to change.
    ///
    /// # Errors
    /// There is no such layer.
    pub fn layer_mut(&mut self, index: usize) -> Result<LayerMut<'_, F>> {
        below("the layer", self.shape.layers.len(), index)?;
        let dense = self.shape.layers[index];
        let (weights, biases) =
            self.padded[dense.start..dense.biases().end].split_at_mut(dense.weights().len());
        let weights =
            ArrayViewMut2::from_shape((dense.outputs, dense.inputs), weights).expect("it has this shape");
        Ok(LayerMut { weights, biases: biases.into() })
    }

    /// The L2 penalty `(lambda / 2) Σ w²`, over weights and never biases.
    pub fn l2_penalty(&self, lambda: f64) -> f64 {
        if lambda == 0.0 {
            return 0.0;
        }
        let norms = self.shape.layers.iter().map(|dense| mlp_optim::norm(&self.padded[dense.weights()]));
        lambda / 2.0 * norms.map(|norm| norm * norm).sum::<f64>()
    }

    /// Adds that penalty's gradient.
    pub(crate) fn add_l2_gradient(&self, lambda: f64, gradient: &mut [F]) {
        for dense in &self.shape.layers {
            scan::add_scaled(&mut gradient[dense.weights()], F::of(lambda), &self.padded[dense.weights()]);
        }
    }

    /// Text of your own, which is saved and loaded with the network.
    pub fn entries(&self) -> &BTreeMap<String, String> {
        &self.entries
    }

    /// The same, to change.
    pub fn entries_mut(&mut self) -> &mut BTreeMap<String, String> {
        &mut self.entries
    }

    /// The same network in the other float type.
    ///
    /// # Errors
    /// A parameter is not finite in that type.
    pub fn cast<G: Float>(&self) -> Result<Network<G>> {
        let mut cast = Network::zeros(Shape::new(G::LANES, self.inputs(), &self.shape.widths())?)?;
        cast.padded.iter_mut().zip(self.parameters()).for_each(|(cast, value)| *cast = G::of(value.widen()));
        cast.entries.clone_from(&self.entries);
        cast.check_parameters().map(|()| cast)
    }

    pub(crate) fn check_parameters(&self) -> Result<()> {
        self.check_values(self.parameters())
    }

    fn check_values(&self, parameters: &[F]) -> Result<()> {
        match scan::first_non_finite(parameters)
            .and_then(|index| Some((self.place(index)?, parameters[index])))
        {
            Some((place, found)) => Err(Error::NonFiniteParameter { place, found: found.widen() }),
            None => Ok(()),
        }
    }

    /// Why `what` is not finite, given that the data are.
    #[cold]
    pub(crate) fn blame(&self, what: &'static str) -> Error {
        self.check_parameters().err().unwrap_or(Error::Overflow { what })
    }
}

impl<F: Float> PartialEq for Network<F> {
    fn eq(&self, other: &Self) -> bool {
        (&self.shape, self.parameters(), &self.entries) == (&other.shape, other.parameters(), &other.entries)
    }
}

impl<F: Float> fmt::Debug for Network<F> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (out.debug_struct("Network").field("inputs", &self.inputs()).field("layers", &self.shape.widths()))
            .field("parameters", &self.parameters())
            .field("entries", &self.entries)
            .finish()
    }
}

/// A table of the layers.
impl<F: Float> fmt::Display for Network<F> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "layer  inputs  outputs  activation       parameters")?;
        for (index, layer) in self.shape.layers.iter().enumerate() {
            let (activation, count) = (format!("{:?}", layer.activation), layer.biases().end - layer.start);
            writeln!(
                out,
                "{index:>5}  {:>6}  {:>7}  {activation:<15}  {count:>10}",
                layer.inputs, layer.outputs
            )?;
        }
        write!(out, "{} parameters of type {}", self.shape.parameters, core::any::type_name::<F>())
    }
}
