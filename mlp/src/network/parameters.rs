//! The network: an architecture and one flat buffer of parameters, with views of its layers.

use crate::activation::Activation;
use crate::architecture::{Architecture, Embedding, Stage, Tensor};
use crate::engine::Plan;
use crate::error::{Error, Result, same_size};
use crate::float::Float;
use crate::memory;
use crate::place::Place;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;
use mlp_simd::{Aligned, Allowed, scan};
use ndarray::{ArrayView1, ArrayView2, ArrayViewMut1, ArrayViewMut2};

/// A multilayer perceptron: plain data, which threads can share.
///
/// ```
/// use mlp::{Activation, Network};
///
/// let net = Network::<f32>::builder(2)
///     .layer(4, Activation::Tanh)
///     .layer(1, Activation::Sigmoid)
///     .build()?;
/// assert_eq!(net.parameters().len(), 2 * 4 + 4 + 4 * 1 + 1);
/// assert_eq!(net.layer(0)?.weights.dim(), (4, 2));
/// # Ok::<(), mlp::Error>(())
/// ```
#[derive(Clone)]
pub struct Network<F: Float> {
    pub(crate) plan: Plan,
    /// The parameters, and padding for the kernels.
    pub(crate) padded: Aligned<F>,
    pub(crate) entries: BTreeMap<String, String>,
}

/// A view of one layer.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Layer<'a, F> {
    /// `[outputs, inputs]`
    pub weights: ArrayView2<'a, F>,
    /// One for each output.
    pub biases: ArrayView1<'a, F>,
    /// What follows `W x + b`, or the norm of that.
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

impl<F: Float> Network<F> {
    pub(crate) fn zeros(architecture: Architecture) -> Result<Self> {
        let refused = memory::refused::<F>("the network", architecture.parameters);
        let plan = Plan::new::<F>(architecture);
        let padded = Aligned::try_zeros(plan.padded_len()).ok_or(refused)?;
        Ok(Self {
            plan,
            padded,
            entries: BTreeMap::new(),
        })
    }

    #[inline]
    pub(crate) fn architecture(&self) -> &Architecture {
        &self.plan.architecture
    }

    /// Compares the lengths first, so that a shape from a file cannot cause a large allocation.
    pub(crate) fn with_parameters(architecture: Architecture, parameters: &[F]) -> Result<Self> {
        same_size(
            "the number of parameters",
            architecture.parameters,
            parameters.len(),
        )?;
        let mut network = Self::zeros(architecture)?;
        network.set_parameters(parameters).map(|()| network)
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.architecture().inputs()
    }

    /// The number of outputs.
    pub fn outputs(&self) -> usize {
        self.architecture().last().outputs
    }

    /// All parameters, with no padding: layer by layer, the weights `[outputs][inputs]` and then
    /// the biases. Any others lie where their stage stands, as [`tensors`](Self::tensors) lists.
    pub fn parameters(&self) -> &[F] {
        &self.padded[..self.architecture().parameters]
    }

    /// The same, for an optimizer to change.
    pub fn parameters_mut(&mut self) -> &mut [F] {
        let count = self.architecture().parameters;
        &mut self.padded[..count]
    }

    /// Replaces all parameters.
    ///
    /// # Errors
    /// Their number is wrong, or one is not finite. Then nothing has changed.
    pub fn set_parameters(&mut self, parameters: &[F]) -> Result<()> {
        same_size(
            "the number of parameters",
            self.architecture().parameters,
            parameters.len(),
        )?;
        self.check_values(parameters)?;
        self.parameters_mut().copy_from_slice(parameters);
        Ok(())
    }

    /// Moves each parameter the share `tau` of the way to `source`'s, as a target network follows
    /// the one that is trained: `w ← (1 − tau) w + tau × source`.
    ///
    /// # Errors
    /// `tau` is not above 0 and at most 1, or `source` has other layers or a parameter that is not
    /// finite. Then nothing has changed.
    pub fn soft_update(&mut self, source: &Self, tau: f64) -> Result<()> {
        Allowed::AboveZeroToOne.check("the tau of a soft update", tau)?;
        if source.architecture() != self.architecture() {
            return Err(Error::Usage(
                "a soft update needs two networks with the same layers",
            ));
        }
        source.check_parameters()?;
        scan::approach(self.parameters_mut(), F::of(1.0 - tau), source.parameters());
        Ok(())
    }

    /// Which parameters are weights, for
    /// [`Optimizer::set_weight_ranges`](mlp_optim::Optimizer::set_weight_ranges).
    pub fn weight_ranges(&self) -> Vec<Range<usize>> {
        self.architecture().weight_ranges().collect()
    }

    /// Where the parameter with this index sits, if there is one.
    pub fn place(&self, index: usize) -> Option<Place> {
        self.architecture().place(index)
    }

    /// The layers, from the inputs to the outputs.
    pub fn layers(&self) -> impl DoubleEndedIterator<Item = Layer<'_, F>> + ExactSizeIterator {
        let Architecture { layers, stages, .. } = self.architecture();
        layers.iter().map(|layer| {
            let dense = &stages[layer.dense];
            let weights = &self.padded[dense.weights()];
            Layer {
                weights: ArrayView2::from_shape((dense.outputs, dense.inputs), weights)
                    .expect("the range has this shape"),
                biases: ArrayView1::from(&self.padded[dense.biases()]),
                activation: stages[layer.neurons].activation,
            }
        })
    }

    /// The same, to change.
    pub fn layers_mut(&mut self) -> impl ExactSizeIterator<Item = LayerMut<'_, F>> {
        let mut rest = &mut self.padded[..];
        let mut taken = 0;
        self.plan.architecture.dense_stages().map(move |dense| {
            let mut take = |range: Range<usize>| {
                let up_to_its_end = rest.split_off_mut(..range.end - taken);
                let start = range.start - core::mem::replace(&mut taken, range.end);
                &mut up_to_its_end.expect("the layers follow each other")[start..]
            };
            let weights = take(dense.weights());
            let biases = take(dense.biases());
            LayerMut {
                weights: ArrayViewMut2::from_shape((dense.outputs, dense.inputs), weights)
                    .expect("the range has this shape"),
                biases: biases.into(),
            }
        })
    }

    /// All that the network does, in order: its dense layers, and what stands between them.
    pub fn stages(&self) -> &[Stage] {
        &self.architecture().stages
    }

    /// Each embedded column of the inputs, in ascending order.
    pub fn embeddings(&self) -> impl ExactSizeIterator<Item = (usize, Embedding)> {
        self.architecture().embeddings()
    }

    /// The matrices and vectors that make up the [`parameters`](Self::parameters), in order.
    ///
    /// ```
    /// use mlp::{Activation::*, Network, Role};
    ///
    /// let net = Network::<f32>::builder(2).layer(3, Relu).layer_norm().layer(1, Linear).build()?;
    /// let scales = net.tensors().iter().find(|tensor| tensor.role == Role::Scale).unwrap();
    /// assert_eq!(net.parameters()[scales.range.clone()], [1.0; 3]);
    /// # Ok::<(), mlp::Error>(())
    /// ```
    pub fn tensors(&self) -> &[Tensor] {
        &self.architecture().tensors
    }

    /// The activation that gives the outputs.
    pub fn last_activation(&self) -> Activation {
        self.architecture().last().activation
    }

    /// The number of layers. Only dense ones count.
    pub fn depth(&self) -> usize {
        self.architecture().layers.len()
    }

    /// One layer, counted from 0.
    ///
    /// # Errors
    /// There is no such layer.
    pub fn layer(&self, index: usize) -> Result<Layer<'_, F>> {
        let missing = Error::index("the layer", self.depth(), index);
        self.layers().nth(index).ok_or(missing)
    }

    /// One layer, to change.
    ///
    /// # Errors
    /// There is no such layer.
    pub fn layer_mut(&mut self, index: usize) -> Result<LayerMut<'_, F>> {
        let missing = Error::index("the layer", self.depth(), index);
        self.layers_mut().nth(index).ok_or(missing)
    }

    /// The L2 penalty `(lambda / 2) Σ w²`, over weights and never biases.
    pub fn l2_penalty(&self, lambda: f64) -> f64 {
        self.l2_penalty_of(&self.weight_ranges(), lambda)
    }

    pub(crate) fn l2_penalty_of(&self, weights: &[Range<usize>], lambda: f64) -> f64 {
        if lambda == 0.0 {
            return 0.0;
        }
        let norms = weights
            .iter()
            .map(|range| mlp_optim::norm(&self.padded[range.clone()]));
        lambda / 2.0 * norms.map(|norm| norm * norm).sum::<f64>()
    }

    /// Adds the gradient of that penalty on these weights.
    #[inline]
    pub(crate) fn add_l2_gradient_of(
        &self,
        weights: impl Iterator<Item = Range<usize>>,
        lambda: f64,
        gradient: &mut [F],
    ) {
        for range in weights {
            scan::add_scaled(
                &mut gradient[range.clone()],
                F::of(lambda),
                &self.padded[range],
            );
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
        let mut cast = Network::zeros(self.architecture().clone())?;
        cast.padded
            .iter_mut()
            .zip(self.parameters())
            .for_each(|(cast, value)| *cast = G::of(value.widen()));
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
            Some((place, found)) => Err(Error::NonFiniteParameter {
                place,
                found: found.widen(),
            }),
            None => Ok(()),
        }
    }

    /// Why `what` is not finite, given that the data are.
    #[cold]
    pub(crate) fn blame(&self, what: &'static str) -> Error {
        self.check_parameters()
            .err()
            .unwrap_or(Error::Overflow { what })
    }
}

impl<F: Float> PartialEq for Network<F> {
    fn eq(&self, other: &Self) -> bool {
        (self.architecture(), self.parameters(), &self.entries)
            == (other.architecture(), other.parameters(), &other.entries)
    }
}
