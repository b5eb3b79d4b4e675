//! An optimizer that selects features.
//!
//! It learns the first layer's weights as `W = V diag(g)`, with a gate `g` for each feature, and a
//! penalty on `Σ |g|`. A useful feature's gate grows, which speeds up its weights, and a useless
//! one's closes. The network only ever sees `W`, so it needs no stage for that.

use crate::architecture::MIXTURES;
use crate::float::Float;
use crate::network::Network;
use crate::place::Role;
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;
use mlp_optim::{AdamW, Optimizer, Result};

/// The setting that multiplies `Σ |g|`.
pub const PENALTY: &str = "penalty";

/// Adam moves each number by about the rate. So one that is kept over its pace moves that many
/// times as fast.
const GATE_PACE: f64 = 3.0;
/// That of a slow wave's shares.
const SHARE_PACE: f64 = 6.0;

pub struct Gated<F: Float> {
    adamw: AdamW<F>,
    /// The network's parameters, with `V` for `W` and each embedding's over its pace. Then come the
    /// gates, over theirs.
    own: Vec<F>,
    gradient: Vec<F>,
    /// For the embeddings, which come first: how fast each parameter learns.
    paces: Vec<F>,
    /// Where `W` lies.
    weights: Range<usize>,
    penalty: f64,
}

impl<F: Float> Gated<F> {
    pub fn new(adamw: AdamW<F>, network: &Network<F>) -> Self {
        let first = network
            .architecture()
            .dense_stages()
            .next()
            .expect("a network has a layer");
        let mut own = network.parameters().to_vec();
        let mut paces = vec![F::one(); first.start];
        // A fast wave's shares learn more slowly, so that noise is fitted last.
        for tensor in network.tensors().iter().filter(|it| it.role == Role::Wave) {
            let count = tensor.range.len() / (2 + MIXTURES);
            for share in tensor.range.clone().skip(2 * count) {
                let frequency = own[tensor.range.start + (share - tensor.range.start) % count];
                paces[share] = F::of(SHARE_PACE / (1.0 + frequency.widen().abs()));
                own[share] /= paces[share];
            }
        }
        own.resize(own.len() + first.inputs, F::of(1.0 / GATE_PACE));
        Self {
            adamw,
            gradient: own.clone(),
            own,
            paces,
            weights: first.weights(),
            penalty: 0.0,
        }
    }
}

impl<F: Float> Optimizer<F> for Gated<F> {
    fn update(&mut self, parameters: &mut [F], gradient: &[F]) -> Result<()> {
        let pace = F::of(GATE_PACE);
        let weights = self.weights.clone();
        let (own, gates) = self.own.split_at(parameters.len());
        let (slopes, gate_slopes) = self.gradient.split_at_mut(parameters.len());
        slopes.copy_from_slice(gradient);
        slopes
            .iter_mut()
            .zip(&self.paces)
            .for_each(|(slope, &pace)| *slope *= pace);
        for (slope, &gate) in gate_slopes.iter_mut().zip(gates) {
            *slope = F::of(self.penalty).copysign(gate) * pace;
        }
        let rows = slopes[weights.clone()]
            .chunks_mut(gates.len())
            .zip(own[weights.clone()].chunks(gates.len()));
        for (slopes, row) in rows {
            for ((slope, &value), (gate_slope, &gate)) in slopes
                .iter_mut()
                .zip(row)
                .zip(gate_slopes.iter_mut().zip(gates))
            {
                *gate_slope += *slope * pace * value;
                *slope *= pace * gate;
            }
        }

        self.adamw.update(&mut self.own, &self.gradient)?;

        let (own, gates) = self.own.split_at(parameters.len());
        parameters.copy_from_slice(own);
        parameters
            .iter_mut()
            .zip(&self.paces)
            .for_each(|(value, &pace)| *value *= pace);
        for row in parameters[weights].chunks_mut(gates.len()) {
            row.iter_mut()
                .zip(gates)
                .for_each(|(weight, &gate)| *weight *= pace * gate);
        }
        Ok(())
    }

    fn update_checks_itself(&self) -> bool {
        self.adamw.update_checks_itself()
    }

    fn rate(&self) -> f64 {
        self.adamw.rate()
    }

    fn set_rate(&mut self, rate: f64) {
        self.adamw.set_rate(rate);
    }

    fn set_setting(&mut self, name: &str, value: f64) -> Result<()> {
        if name != PENALTY {
            return self.adamw.set_setting(name, value);
        }
        self.penalty = value;
        Ok(())
    }

    fn validate(&self) -> Result<()> {
        self.adamw.validate()
    }

    fn set_weight_ranges(&mut self, ranges: &[Range<usize>]) {
        self.adamw.set_weight_ranges(ranges);
    }
}
