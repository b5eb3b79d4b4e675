//! The 1995 network. Three interlayers, with a layer between each two:
//!
//! ```text
//! inputs ─ hidden layer ─ middle ─ output layer ─ outputs
//! ```
//!
//! A layer knows only the interlayer below it and the one above it. Values go up and errors come down, so the hidden
//! layer and the output layer run through the same two routines.

use crate::Result;
use crate::error::{check_intensities, require};
use mlp::{Activation, Network};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

/// How an output unit's error becomes its δ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum OutputRule {
    /// `(desired − out) × out`. This authentic rule is the simplified one: the 1995 code leaves out the factor
    /// `1 − out`, so it is not the gradient of the squared error.
    #[default]
    Authentic,
    /// `(desired − out) × out × (1 − out)`, which is that gradient.
    Textbook,
}

/// How `1 / (1 + e⁻ˢ)` is computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Sigmoid {
    /// By the formula.
    #[default]
    Exact,
    /// As on the 486, from a table: here the nearest of 1,025 entries from −8 to 8, which is within 0.002.
    Table,
}

impl Sigmoid {
    /// The value at `sum`.
    pub fn at(self, sum: f32) -> f32 {
        static TABLE: LazyLock<[f32; 1025]> =
            LazyLock::new(|| std::array::from_fn(|entry| Sigmoid::Exact.at(entry as f32 / 64.0 - 8.0)));
        match self {
            Self::Exact => 1.0 / (1.0 + libm::expf(-sum)),
            Self::Table => TABLE[((sum * 64.0 + 512.5) as usize).min(1024)],
        }
    }
}

/// How an engine learns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Learning {
    /// μ in `w += μ δ x`: above 0 and at most 1,000.
    pub rate: f32,
    /// The output layer's δ.
    pub rule: OutputRule,
    /// The sigmoid.
    pub sigmoid: Sigmoid,
}

/// μ = 0.1, the authentic rule and the exact sigmoid.
impl Default for Learning {
    fn default() -> Self {
        Self { rate: 0.1, rule: OutputRule::default(), sigmoid: Sigmoid::default() }
    }
}

/// The plain vector between two layers, or between a layer and the outside.
#[derive(Clone, Debug)]
struct Interlayer {
    values: Vec<f32>,
    /// How far each value should rise. The layer below turns these into its δ.
    errors: Vec<f32>,
}

/// Sigmoid units. Row `i` holds each unit's weight for input `i`, and the last row those for a fixed input of 1.
#[derive(Clone, Debug, PartialEq)]
struct Layer {
    weights: Vec<f32>,
}

impl Layer {
    /// Computes the values above from those below.
    fn answer(&self, below: &Interlayer, above: &mut Interlayer, sigmoid: Sigmoid) {
        let sums = &mut above.values;
        sums.fill(0.0);
        for (row, &input) in self.weights.chunks_exact(sums.len()).zip(below.values.iter().chain(&[1.0])) {
            add_scaled(sums, input, row);
        }
        sums.iter_mut().for_each(|sum| *sum = sigmoid.at(*sum));
    }

    /// Turns the errors above into δ, hands `Σ δ w` down if anything below takes errors, and does `w += μ δ x`.
    fn learn(&mut self, below: &mut Interlayer, above: &mut Interlayer, rule: OutputRule, rate: f32) {
        let deltas = &mut above.errors;
        for (delta, out) in deltas.iter_mut().zip(&above.values) {
            *delta *= match rule {
                OutputRule::Authentic => *out,
                OutputRule::Textbook => out * (1.0 - out),
            };
        }
        for (error, row) in below.errors.iter_mut().zip(self.weights.chunks_exact(deltas.len())) {
            *error = deltas.iter().zip(row).map(|(delta, weight)| delta * weight).sum();
        }
        for (row, input) in self.weights.chunks_exact_mut(deltas.len()).zip(below.values.iter().chain(&[1.0]))
        {
            add_scaled(row, rate * input, deltas);
        }
    }
}

fn add_scaled(target: &mut [f32], factor: f32, values: &[f32]) {
    target.iter_mut().zip(values).for_each(|(target, value)| *target += factor * value);
}

/// A network with one hidden layer, which learns one sample at a time. Inputs and outputs lie from 0 to 1.
///
/// ```
/// let mut engine = neural95::Engine::new([2, 3, 1], Default::default(), 7)?;
/// let first_error = engine.learn(&[0.0, 1.0], &[1.0])?;
/// assert!(engine.learn(&[0.0, 1.0], &[1.0])? < first_error);
/// # Ok::<(), neural95::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Engine {
    layers: [Layer; 2],
    interlayers: [Interlayer; 3],
    learning: Learning,
}

impl Engine {
    /// An engine with these numbers of inputs, hidden units and outputs, and random weights below 0.1 in size.
    ///
    /// # Errors
    /// A size is 0, there would be more than [`mlp::MAX_PARAMETERS`] weights, or the rate is out of range.
    pub fn new(sizes: [usize; 3], learning: Learning, seed: u64) -> Result<Self> {
        let counts = [0, 1].map(|layer| (sizes[layer] as f64 + 1.0) * sizes[layer + 1] as f64);
        require(!sizes.contains(&0), "each number of inputs, hidden units and outputs", "at least 1", 0.0)?;
        require(
            counts[0] + counts[1] <= mlp::MAX_PARAMETERS as f64,
            "the number of weights",
            "at most 2³⁰",
            counts[0] + counts[1],
        )?;
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut weight = |_| (2.0 * random.random::<f32>() - 1.0) * 0.1_f32.next_down();
        let layers = counts.map(|count| Layer { weights: (0..count as usize).map(&mut weight).collect() });
        let mut interlayers =
            sizes.map(|size| Interlayer { values: vec![0.0; size], errors: vec![0.0; size] });
        // Nothing lies below the inputs.
        interlayers[0].errors.clear();
        let mut engine = Self { layers, interlayers, learning };
        engine.set_learning(learning).map(|()| engine)
    }

    /// The numbers of inputs, hidden units and outputs.
    pub fn sizes(&self) -> [usize; 3] {
        self.interlayers.each_ref().map(|interlayer| interlayer.values.len())
    }

    /// How it learns.
    pub fn learning(&self) -> Learning {
        self.learning
    }

    /// Changes how it learns, and keeps the weights.
    ///
    /// # Errors
    /// The rate is out of range.
    pub fn set_learning(&mut self, learning: Learning) -> Result<()> {
        require(
            learning.rate > 0.0 && learning.rate <= 1e3,
            "the rate μ",
            "above 0 and at most 1000",
            learning.rate.into(),
        )?;
        self.learning = learning;
        Ok(())
    }

    /// The outputs for `input`.
    ///
    /// # Errors
    /// Its length is wrong, or a value is not from 0 to 1.
    pub fn answer(&mut self, input: &[f32]) -> Result<&[f32]> {
        let ([hidden, output], [inputs, middle, outputs]) = (&self.layers, &mut self.interlayers);
        check_intensities("the input", inputs.values.len(), input)?;
        inputs.values.copy_from_slice(input);
        hidden.answer(inputs, middle, self.learning.sigmoid);
        output.answer(middle, outputs, self.learning.sigmoid);
        Ok(&outputs.values)
    }

    /// One step. Returns the mean squared error of the outputs before it.
    ///
    /// # Errors
    /// As [`answer`](Self::answer), for either slice.
    pub fn learn(&mut self, input: &[f32], desired: &[f32]) -> Result<f32> {
        check_intensities("the desired output", self.sizes()[2], desired)?;
        self.answer(input)?;
        let ([hidden, output], [inputs, middle, outputs]) = (&mut self.layers, &mut self.interlayers);
        for ((error, desired), out) in outputs.errors.iter_mut().zip(desired).zip(&outputs.values) {
            *error = desired - out;
        }
        let squared_error: f32 = outputs.errors.iter().map(|error| error * error).sum();
        output.learn(middle, outputs, self.learning.rule, self.learning.rate);
        hidden.learn(inputs, middle, OutputRule::Textbook, self.learning.rate);
        Ok(squared_error / desired.len() as f32)
    }

    /// The same weights as an `mlp` network, which always uses the exact sigmoid.
    ///
    /// # Errors
    /// A weight is not finite.
    pub fn to_network(&self) -> Result<Network<f32>> {
        let sizes = self.sizes();
        let mut parameters = vec![];
        for (layer, units) in self.layers.iter().zip(&sizes[1..]) {
            let (weights, biases) = layer.weights.split_at(layer.weights.len() - units);
            parameters
                .extend((0..*units).flat_map(|unit| weights[unit..].iter().step_by(*units)).chain(biases));
        }
        Ok(Network::builder(sizes[0]).layers(&sizes[1..], Activation::Sigmoid).build_from(&parameters)?)
    }

    /// The engine with the weights of two layers of an `mlp` network.
    ///
    /// # Errors
    /// They are not sigmoid layers that follow each other, or the rate is out of range.
    pub fn from_layers(layers: [mlp::Layer<'_, f32>; 2], learning: Learning) -> Result<Self> {
        let sizes = [layers[0].weights.ncols(), layers[0].biases.len(), layers[1].biases.len()];
        if layers[1].weights.ncols() != sizes[1]
            || layers.iter().any(|layer| layer.activation != Activation::Sigmoid)
        {
            return Err(mlp::Error::Usage("an engine needs two sigmoid layers that follow each other").into());
        }
        let layers = layers
            .map(|layer| Layer { weights: layer.weights.t().iter().chain(layer.biases).copied().collect() });
        Ok(Self { layers, ..Self::new(sizes, learning, 0)? })
    }
}

/// Equal weights and equal ways of learning.
impl PartialEq for Engine {
    fn eq(&self, other: &Self) -> bool {
        (self.sizes(), &self.layers, self.learning) == (other.sizes(), &other.layers, other.learning)
    }
}
