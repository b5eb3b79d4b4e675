//! The prediction for one sample, on [`panels`].
//!
//! Gain: from 1.7 × for a predictor on `mnist` to 3.3 × on `online`.

use super::panels;
use crate::activation::Activation;
use crate::architecture::{Output, Stage};
use crate::engine::kernels::activation::activation_forward;
use crate::engine::kernels::lane_layout::LaneLayout;
use crate::engine::layout::Across;
use crate::engine::span::Span;
use crate::float::Float;
use alloc::sync::Arc;
use alloc::vec::Vec;
use mlp_simd::{Aligned, Cpu, Vector, Vectorized, dispatch};

/// A network's panels, which clones share, and the memory for one sample's values.
#[derive(Clone, Debug)]
pub struct PanelPredictor<F: Float> {
    layers: Vec<Stage>,
    packed: Arc<Aligned<F>>,
    values: Aligned<F>,
}

impl<F: Float + Vectorized> PanelPredictor<F> {
    pub fn new(layers: &[Stage], parameters: &[F]) -> Self {
        let mut packed = Aligned::default();
        panels::pack(layers, parameters, &mut packed);
        let values = layers
            .iter()
            .map(|layer| layer.outputs.next_multiple_of(F::LANES))
            .sum();
        Self {
            layers: layers.into(),
            packed: Arc::new(packed),
            values: Aligned::zeros(values),
        }
    }

    /// The outputs, or `None` if they or the input are not finite.
    #[inline(always)]
    pub fn predict<'a>(&'a mut self, input: &[F], output: Output) -> Option<&'a [F]> {
        dispatch!(F, cpu => predict_on(cpu, self, input, output))
    }
}

/// At 20 ns a call, even the code for a panic shows, so each slice is taken with `?`.
#[inline(always)]
fn predict_on<'a, V: Vector<Scalar: Float>>(
    cpu: Cpu<V>,
    predictor: &'a mut PanelPredictor<V::Scalar>,
    input: &[V::Scalar],
    output: Output,
) -> Option<&'a [V::Scalar]> {
    let mut layers = &predictor.layers[..];
    let mut packed = V::lines(&predictor.packed);
    let mut unused = V::lines_mut(&mut predictor.values);
    let mut input = input;
    let mut is_first = true;
    loop {
        let layer = layers.split_off_first()?;
        let is_last = layers.is_empty();
        let values = unused.split_off_mut(..(layer.outputs - 1) / V::LANES + 1)?;
        panels::forward(cpu, &mut packed, input, values);
        // An input that is not finite spoils every sum of the first layer, so one line tells.
        if is_first && !cpu.is_finite(cpu.read(&values[0])) {
            return None;
        }
        is_first = false;

        let is_linear =
            matches!(layer.activation, Activation::Linear) || is_last && output == Output::Logits;
        if !is_linear {
            let lanes = LaneLayout {
                cpu,
                across: Across::Features,
                width: layer.outputs,
            };
            activation_forward(lanes, layer.activation, values, &mut []);
        }
        let outputs = V::scalars(values).span(0, layer.outputs);
        if is_last {
            for line in &*values {
                if !cpu.is_finite(cpu.read(line)) {
                    return None;
                }
            }
            return Some(outputs);
        }
        input = outputs;
    }
}
