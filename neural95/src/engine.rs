//! The 1995 network. Three interlayers, with a layer between each two:
//!
//! ```text
//! inputs ─ hidden layer ─ middle ─ output layer ─ outputs
//! ```
//!
//! A layer knows only the interlayer below it and the one above it. Values go up and errors come
//! down, so the hidden layer and the output layer run through the same two routines.

use crate::Result;
use crate::error::check_intensities;
use mlp::{Activation, Network};
use mlp_simd::require;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

/// How an output unit's error becomes its δ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum OutputRule {
    /// `(desired − out) × out`. This authentic rule is the simplified one: the 1995 code leaves out
    /// the factor `1 − out`, so it is not the gradient of the squared error.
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
    /// As on the 486, from a table: here the nearest of 1,025 entries from −8 to 8, which is within
    /// 0.002.
    Table,
}

impl Sigmoid {
    /// The value at `sum`.
    pub fn at(self, sum: f32) -> f32 {
        static TABLE: LazyLock<[f32; 1025]> = LazyLock::new(|| {
            std::array::from_fn(|entry| Sigmoid::Exact.at(entry as f32 / 64.0 - 8.0))
        });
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
        Self {
            rate: 0.1,
            rule: OutputRule::default(),
            sigmoid: Sigmoid::default(),
        }
    }
}

/// The plain vector between two layers, or between a layer and the outside.
#[derive(Clone, Debug)]
struct Interlayer {
    /// One for each unit below, and then a fixed 1, whose weight is the bias.
    values: Vec<f32>,
    /// How far each unit's value should rise.
    errors: Vec<f32>,
}

/// Sigmoid units, each with a row of weights for the interlayer below.
#[derive(Clone, Debug, PartialEq)]
struct Layer {
    weights: Vec<f32>,
}

impl Layer {
    /// Computes the values above from those below.
    fn answer(&self, below: &Interlayer, above: &mut Interlayer, sigmoid: Sigmoid) {
        let units = &mut above.values[..above.errors.len()];
        for (sum, weights) in units
            .iter_mut()
            .zip(self.weights.chunks_exact(below.values.len()))
        {
            *sum = dot(weights, &below.values);
        }
        units.iter_mut().for_each(|sum| *sum = sigmoid.at(*sum));
    }

    /// Turns each error above into a δ, hands `Σ δ w` down as the errors below, and does
    /// `w += μ δ x`.
    fn learn(&mut self, below: &mut Interlayer, above: &Interlayer, rule: OutputRule, rate: f32) {
        below.errors.fill(0.0);
        let units = above.errors.iter().zip(&above.values);
        for ((error, out), weights) in units.zip(self.weights.chunks_exact_mut(below.values.len()))
        {
            let delta = match rule {
                OutputRule::Authentic => error * out,
                OutputRule::Textbook => error * out * (1.0 - out),
            };
            add_scaled(&mut below.errors, delta, weights);
            add_scaled(weights, rate * delta, &below.values);
        }
    }
}

/// In four running sums, which the compiler keeps in one register.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let (a, a_rest) = a.as_chunks::<4>();
    let (b, b_rest) = b.as_chunks::<4>();
    let mut sums = [0.0; 4];
    for (a, b) in a.iter().zip(b) {
        sums = [0, 1, 2, 3].map(|lane| sums[lane] + a[lane] * b[lane]);
    }
    a_rest
        .iter()
        .zip(b_rest)
        .map(|(a, b)| a * b)
        .chain(sums)
        .sum()
}

fn add_scaled(target: &mut [f32], factor: f32, values: &[f32]) {
    target
        .iter_mut()
        .zip(values)
        .for_each(|(target, value)| *target += factor * value);
}

/// A network with one hidden layer, which learns one sample at a time. Inputs and outputs lie from
/// 0 to 1.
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
    /// An engine with these numbers of inputs, hidden units and outputs, and random weights below
    /// 0.1 in size.
    ///
    /// # Errors
    /// A size is 0, there would be more than [`mlp::MAX_PARAMETERS`] weights, or the rate is out of
    /// range.
    pub fn new(sizes: [usize; 3], learning: Learning, seed: u64) -> Result<Self> {
        let counts = [0, 1].map(|layer| (sizes[layer] as f64 + 1.0) * sizes[layer + 1] as f64);
        require(
            !sizes.contains(&0),
            "each number of inputs, hidden units and outputs",
            "at least 1",
            0.0,
        )?;
        require(
            counts[0] + counts[1] <= mlp::MAX_PARAMETERS as f64,
            "the number of weights",
            "at most 2³⁰",
            counts[0] + counts[1],
        )?;
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut weight = |_| (2.0 * random.random::<f32>() - 1.0) * 0.1_f32.next_down();
        let mut layer = |count: usize| -> Result<Layer> {
            let mut weights = Vec::new();
            let refused = mlp::Error::memory("the weights", 4 * count as u64);
            weights.try_reserve_exact(count).map_err(|_| refused)?;
            weights.extend((0..count).map(&mut weight));
            Ok(Layer { weights })
        };
        let layers = [layer(counts[0] as usize)?, layer(counts[1] as usize)?];
        let mut interlayers = sizes.map(|size| Interlayer {
            values: vec![1.0; size + 1],
            errors: vec![0.0; size],
        });
        // No layer lies below the inputs to take errors.
        interlayers[0].errors.clear();
        let mut engine = Self {
            layers,
            interlayers,
            learning,
        };
        engine.set_learning(learning).map(|()| engine)
    }

    /// The numbers of inputs, hidden units and outputs.
    pub fn sizes(&self) -> [usize; 3] {
        self.interlayers
            .each_ref()
            .map(|interlayer| interlayer.values.len() - 1)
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
        let [hidden, output] = &self.layers;
        let [inputs, middle, outputs] = &mut self.interlayers;
        check_intensities("the input", inputs.values.len() - 1, input)?;
        inputs.values[..input.len()].copy_from_slice(input);
        hidden.answer(inputs, middle, self.learning.sigmoid);
        output.answer(middle, outputs, self.learning.sigmoid);
        Ok(&outputs.values[..outputs.errors.len()])
    }

    /// One step. Returns the mean squared error of the outputs before it.
    ///
    /// # Errors
    /// As [`answer`](Self::answer), for either slice.
    pub fn learn(&mut self, input: &[f32], desired: &[f32]) -> Result<f32> {
        check_intensities("the desired output", self.sizes()[2], desired)?;
        self.answer(input)?;
        let [hidden, output] = &mut self.layers;
        let [inputs, middle, outputs] = &mut self.interlayers;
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
        for (layer, inputs) in self.layers.iter().zip(sizes) {
            let rows = layer.weights.chunks(inputs + 1);
            parameters.extend(
                rows.clone()
                    .flat_map(|row| &row[..inputs])
                    .chain(rows.map(|row| &row[inputs])),
            );
        }
        Ok(Network::builder(sizes[0])
            .layers(&sizes[1..], Activation::Sigmoid)
            .build_from(&parameters)?)
    }

    /// The engine with the weights of two layers of an `mlp` network.
    ///
    /// # Errors
    /// They are not sigmoid layers that follow each other, or the rate is out of range.
    pub fn from_layers(layers: [mlp::Layer<'_, f32>; 2], learning: Learning) -> Result<Self> {
        let sizes = [
            layers[0].weights.ncols(),
            layers[0].biases.len(),
            layers[1].biases.len(),
        ];
        if layers[1].weights.ncols() != sizes[1]
            || layers
                .iter()
                .any(|layer| layer.activation != Activation::Sigmoid)
        {
            return Err(mlp::Error::Usage(
                "an engine needs two sigmoid layers that follow each other",
            )
            .into());
        }
        let layers = layers.map(|layer| {
            let rows = layer.weights.rows().into_iter().zip(layer.biases);
            Layer {
                weights: rows
                    .flat_map(|(row, bias)| row.into_iter().chain([bias]))
                    .copied()
                    .collect(),
            }
        });
        Ok(Self {
            layers,
            ..Self::new(sizes, learning, 0)?
        })
    }
}

/// Equal weights and equal ways of learning.
impl PartialEq for Engine {
    fn eq(&self, other: &Self) -> bool {
        (self.sizes(), &self.layers, self.learning)
            == (other.sizes(), &other.layers, other.learning)
    }
}
