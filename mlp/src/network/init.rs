//! A layer's first weights.

use crate::activation::Activation;
use crate::error::Result;
use crate::float::Float;
use crate::memory;
use crate::random::Stream;
use mlp_simd::Allowed;
use ndarray::Array2;

/// How a layer's weights start. Biases start at 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Init {
    /// Normal, with standard deviation `sqrt(2 / (inputs + outputs))` (Glorot and Bengio, 2010).
    GlorotNormal,
    /// Uniform, with the same deviation. The default for `Linear`, `Sigmoid`, `Tanh`, `Softmax` and
    /// `Sin`.
    GlorotUniform,
    /// Normal, with standard deviation `sqrt(2 / inputs)` (He et al., 2015). The default for `Relu`
    /// and its kin.
    HeNormal,
    /// Uniform, with the same deviation.
    HeUniform,
    /// All 0.
    Zeros,
    /// Normal, with standard deviation `sqrt(1 / inputs)`. The default for `Selu`, which needs it.
    LecunNormal,
    /// Orthonormal rows, or columns if there are fewer of those, times this gain (Saxe et al.,
    /// 2014). As in PyTorch, each such matrix is equally likely. The time grows with the cube of
    /// the width.
    Orthogonal(f64),
}

/// A network is never built with a gain that is NaN.
impl Eq for Init {}

impl Init {
    pub(super) fn default_for(activation: Activation) -> Self {
        use Activation::*;
        match activation {
            Relu | LeakyRelu(_) | Gelu | Silu | Softplus | Elu(_) | Mish => Self::HeNormal,
            Selu => Self::LecunNormal,
            Linear | Sigmoid | Tanh | Softmax | Sin => Self::GlorotUniform,
        }
    }

    /// `weights` is `[outputs][inputs]`, and all 0.
    pub(super) fn fill<F: Float>(
        self,
        inputs: usize,
        mut stream: Stream,
        weights: &mut [F],
    ) -> Result<()> {
        let outputs = weights.len() / inputs;
        let deviation = |fan: usize| libm::sqrt(2.0 / fan as f64);
        let limit = |fan: usize| libm::sqrt(6.0 / fan as f64);
        match self {
            Self::GlorotNormal => fill_normal(&mut stream, deviation(inputs + outputs), weights),
            Self::GlorotUniform => fill_uniform(&mut stream, limit(inputs + outputs), weights),
            Self::HeNormal => fill_normal(&mut stream, deviation(inputs), weights),
            Self::HeUniform => fill_uniform(&mut stream, limit(inputs), weights),
            Self::LecunNormal => fill_normal(&mut stream, deviation(2 * inputs), weights),
            Self::Zeros => {}
            Self::Orthogonal(gain) => {
                Allowed::Finite.check("the gain of Orthogonal", F::of(gain).widen())?;
                let matrix = orthogonal(outputs, inputs, &mut stream)?;
                for (weight, value) in weights.iter_mut().zip(&matrix) {
                    *weight = F::of(gain * value);
                }
            }
        }
        Ok(())
    }
}

pub(super) fn fill_normal<F: Float>(stream: &mut Stream, deviation: f64, values: &mut [F]) {
    for pair in values.chunks_mut(2) {
        for (value, normal) in pair.iter_mut().zip(stream.normal_pair()) {
            *value = F::of(deviation * normal);
        }
    }
}

fn fill_uniform<F: Float>(stream: &mut Stream, limit: f64, values: &mut [F]) {
    for value in values {
        *value = F::of(limit * (2.0 * stream.uniform() - 1.0));
    }
}

/// Gram-Schmidt on normal vectors, which favours no direction. It is in plain `f64`, so every CPU
/// gives the same bits.
fn orthogonal(rows: usize, columns: usize, stream: &mut Stream) -> Result<Array2<f64>> {
    let length = rows.max(columns);
    let mut matrix = memory::zeros("the orthogonal weights", (rows.min(columns), length))?;
    let vectors = matrix.as_slice_mut().expect("it is stored row after row");
    fill_normal(stream, 1.0, vectors);
    for start in (0..vectors.len()).step_by(length) {
        let (earlier, rest) = vectors.split_at_mut(start);
        let vector = &mut rest[..length];
        // Where little is left of a vector, its rounding errors weigh more, so it gets a second
        // turn.
        if orthonormalise(vector, earlier) < 1.0 {
            orthonormalise(vector, earlier);
        }
    }
    Ok(if rows > columns {
        matrix.reversed_axes()
    } else {
        matrix
    })
}

/// Takes the directions of the `earlier` unit vectors out of `vector`, and scales it to length 1.
/// Returns the length that was left.
fn orthonormalise(vector: &mut [f64], earlier: &[f64]) -> f64 {
    for unit in earlier.chunks(vector.len()) {
        let overlap = dot(vector, unit);
        for (value, direction) in vector.iter_mut().zip(unit) {
            *value -= overlap * direction;
        }
    }
    let norm = libm::sqrt(dot(vector, vector));
    vector.iter_mut().for_each(|value| *value /= norm);
    norm
}

/// Eight sums side by side, which the compiler may vectorise without changing their order.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (a_eights, a_rest) = a.as_chunks::<8>();
    let (b_eights, b_rest) = b.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for (a, b) in a_eights.iter().zip(b_eights) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
    sums.into_iter().chain(rest).sum()
}

/// The tensor of [`Embedding::Waves`](crate::Embedding::Waves).
pub(super) fn fill_waves<F: Float>(stream: &mut Stream, count: usize, tensor: &mut [F]) {
    const LOWEST: f64 = 0.05;
    const HIGHEST: f64 = 10.0;
    let (frequencies, rest) = tensor.split_at_mut(count);
    let (phases, shares) = rest.split_at_mut(count);
    fill_normal(stream, libm::sqrt(2.0 / count as f64), shares);
    for wave in 0..count {
        let position = (wave as f64 + stream.uniform()) / count as f64;
        let frequency = LOWEST * libm::pow(HIGHEST / LOWEST, position);
        frequencies[wave] = F::of(frequency);
        phases[wave] = F::of(stream.uniform());
        for mixture in shares.chunks_mut(count) {
            mixture[wave] /= F::of(1.0 + frequency);
        }
    }
}
