//! How far rounding moves a gradient in `f32`.
//!
//! Near a minimum, a gradient is a small difference of large terms, so its rounding error has
//! nothing to do with its own size. The error is therefore measured: backpropagation runs in both
//! types at a few points that lie some ULP apart, where the roundings fall differently.

use mlp::ndarray::Array2;
use mlp::{Backprop, Float, Loss, LossFunction, Network, Result, Samples};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

const POINTS: usize = 16;
/// How far the points lie from the given one.
const SHIFT_IN_ULP: f64 = 4.0;
/// Sums in another order may err by this many times the largest error that was seen. Were the
/// errors normal, one entry in billions would err by more.
const MARGIN: f64 = 8.0;

/// A network's data, which `f32` holds exactly but for the weights.
pub struct Data<'a> {
    pub inputs: &'a Array2<f64>,
    pub targets: &'a Array2<f64>,
    pub weights: &'a [f64],
    pub l2: f64,
}

/// For each parameter, the error that rounding to `f32` can explain.
pub fn errors(
    network: &Network<f64>,
    loss: &dyn LossFunction<f64>,
    data: &Data<'_>,
) -> Result<Vec<f64>> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut errors = vec![0.0_f64; network.parameters().len()];
    for point in 0..POINTS {
        let mut single = network.cast::<f32>()?;
        let mut targets = data.targets.clone();
        if point > 0 {
            for value in single.parameters_mut() {
                *value *=
                    1.0 + f32::EPSILON * (SHIFT_IN_ULP * random.random_range(-1.0..1.0)) as f32;
            }
            // The usual formula for a cross-entropy, p − t, has the rounding of p, which `mlp`'s
            // own avoids.
            if loss.built_in().is_some() && loss.reads_logits() {
                targets.mapv_inplace(|target| {
                    target * (1.0 - random.random_range(0.0..f64::from(f32::EPSILON)))
                });
            }
        }
        let rounded = gradient(
            &single,
            &InSingle(loss),
            &Data {
                targets: &targets,
                ..*data
            },
        )?;
        let exact = gradient(&single.cast::<f64>()?, loss, data)?;
        for ((error, rounded), exact) in errors.iter_mut().zip(rounded).zip(exact) {
            // Even a single rounding has half a ULP.
            let least = f64::from(f32::EPSILON) * exact.abs();
            *error = error.max(MARGIN * (rounded - exact).abs().max(least));
        }
    }
    Ok(errors)
}

fn gradient<F: Float>(
    network: &Network<F>,
    loss: &dyn LossFunction<F>,
    data: &Data<'_>,
) -> Result<Vec<f64>> {
    let inputs = data.inputs.mapv(F::of);
    let targets = data.targets.mapv(F::of);
    let weights: Vec<F> = data.weights.iter().map(|&weight| F::of(weight)).collect();
    let mut backprop = Backprop::new(network);
    backprop.loss_and_gradient_of(
        network,
        loss,
        Samples::new(&inputs, &targets).weights(&weights),
    )?;
    backprop.add_l2(network, data.l2)?;
    Ok(backprop
        .gradient()
        .iter()
        .map(|value| value.widen())
        .collect())
}

/// A loss in `f64`, for a network in `f32`.
struct InSingle<'a>(&'a dyn LossFunction<f64>);

impl LossFunction<f32> for InSingle<'_> {
    fn loss_and_gradient(&self, outputs: &[f32], targets: &[f32], gradient: &mut [f32]) -> f32 {
        let widen = |values: &[f32]| {
            values
                .iter()
                .map(|&value| f64::from(value))
                .collect::<Vec<_>>()
        };
        let mut slopes = widen(gradient);
        let loss = self
            .0
            .loss_and_gradient(&widen(outputs), &widen(targets), &mut slopes);
        gradient
            .iter_mut()
            .zip(slopes)
            .for_each(|(rounded, slope)| *rounded = slope as f32);
        loss as f32
    }

    fn reads_logits(&self) -> bool {
        self.0.reads_logits()
    }

    fn target_columns(&self, outputs: usize) -> usize {
        self.0.target_columns(outputs)
    }

    fn built_in(&self) -> Option<Loss> {
        self.0.built_in()
    }
}
