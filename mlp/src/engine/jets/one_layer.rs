//! A short cut for one hidden layer, `u = V f(W x + b) + c`. Its derivatives have a closed form:
//!
//! ```text
//! uᵢ = Σₙ Vₙ Wₙᵢ f′ₙ        uᵢⱼ = Σₙ Vₙ Wₙᵢ Wₙⱼ f″ₙ
//! ```
//!
//! So each quantity is an output of an *equivalent* network without derivatives, whose last layer
//! reads `f`, `f′` and `f″`. That network's gradient is taken back to `V` and `W` once for a batch.
//!
//! Gain: 2 × on the Laplacian of a 2-64-1 network, and more with more inputs.

use super::arithmetic::{add_channel_product, clear};
use super::pass::Sink;
use super::plan::{JetPlan, Slot};
use super::tile::JetTile;
use super::{chain, products};
use crate::activation::Activation;
use crate::architecture::{Architecture, Operation, Stage};
use crate::engine::plan::Plan;
use crate::float::Float;
use crate::quantity::{Order, Quantity, Subject};
use alloc::vec::Vec;
use core::ops::Range;
use mlp_simd::{Aligned, Vector};

#[derive(Clone, Debug)]
pub struct OneLayer {
    /// Of the equivalent network.
    pub plan: JetPlan,
    pub padded_len: usize,
    /// The original network's two layers.
    hidden: Stage,
    last: Stage,
    quantities: Vec<Quantity>,
    /// The derivatives of `f` that the equivalent last layer reads.
    degrees: Range<usize>,
}

fn degree(order: Order) -> usize {
    match order {
        Order::Value => 0,
        Order::First(_) => 1,
        _ => 2,
    }
}

impl OneLayer {
    /// `None` for any other network, or where there are no derivatives to save on.
    pub fn new<F: Float>(architecture: &Architecture, quantities: &[Quantity]) -> Option<Self> {
        let &[hidden, last] = &architecture.stages[..] else {
            return None;
        };
        let is_of_output = |quantity: &&Quantity| matches!(quantity.subject, Subject::Output(_));
        let degrees = quantities
            .iter()
            .filter(is_of_output)
            .map(|it| degree(it.order));
        let degrees = degrees.clone().min()?..degrees.max()? + 1;
        let has_the_form = architecture.is_plain_stack()
            && !matches!(hidden.activation, Activation::Linear | Activation::Softmax)
            && last.activation == Activation::Linear;
        if !has_the_form || degrees.end == 1 {
            return None;
        }

        let outputs = quantities.len();
        let mut equivalent = architecture.clone();
        equivalent.stages[1] = Stage {
            operation: Operation::Dense { outputs },
            inputs: degrees.len() * hidden.outputs,
            outputs,
            ..last
        };
        equivalent.parameters = equivalent.stages[1].biases().end;
        let as_output = |(index, quantity): (usize, &Quantity)| match quantity.subject {
            Subject::Output(_) => Quantity::output(index),
            Subject::Unknown(_) => *quantity,
        };
        let as_outputs: Vec<Quantity> = quantities.iter().enumerate().map(as_output).collect();
        let equivalent = Plan::new::<F>(equivalent);
        Some(Self {
            plan: JetPlan::new(&equivalent, &as_outputs),
            padded_len: equivalent.padded_len(),
            hidden,
            last,
            quantities: quantities.into(),
            degrees,
        })
    }

    /// Calls `visit` with the indices of each product that makes up the equivalent last layer: the
    /// parameter that it adds to, and the original parameters that it multiplies.
    fn for_each_product(&self, mut visit: impl FnMut(usize, &[usize])) {
        let equivalent = &self.plan.architecture.stages[1];
        let width = self.hidden.outputs;
        for (row, &Quantity { subject, order }) in self.quantities.iter().enumerate() {
            let Subject::Output(output) = subject else {
                continue;
            };
            let column = (degree(order) - self.degrees.start) * width;
            for neuron in 0..width {
                let target = equivalent.start + row * equivalent.inputs + column + neuron;
                let outer = self.last.start + output * width + neuron;
                let inner = |input: usize| neuron * self.hidden.inputs + input;
                match order {
                    Order::Value => visit(target, &[outer]),
                    Order::First(input) => visit(target, &[outer, inner(input)]),
                    _ => order.pairs().for_each(|[left, right]| {
                        visit(target, &[outer, inner(left), inner(right)]);
                    }),
                }
            }
            if order == Order::Value {
                visit(
                    equivalent.biases().start + row,
                    &[self.last.biases().start + output],
                );
            }
        }
    }

    /// The equivalent network's parameters, with their padding.
    pub fn parameters<F: Float>(&self, original: &[F]) -> Aligned<F> {
        let mut parameters = Aligned::zeros(self.padded_len);
        parameters[..self.last.start].copy_from_slice(&original[..self.last.start]);
        self.for_each_product(|target, factors| {
            parameters[target] += factors.iter().fold(F::one(), |all, &it| all * original[it]);
        });
        parameters
    }

    /// Adds the `equivalent` network's gradient to the original's. Both end with the unknowns'.
    pub fn add_gradient<F: Float>(
        &self,
        original: &[F],
        equivalent: &[F],
        unknowns: usize,
        gradient: &mut [F],
    ) {
        let shared = self.last.start;
        mlp_simd::scan::add_scaled(&mut gradient[..shared], F::one(), equivalent);
        self.for_each_product(|target, factors| {
            for (own, &factor) in factors.iter().enumerate() {
                let others = factors[..own].iter().chain(&factors[own + 1..]);
                gradient[factor] += others.fold(equivalent[target], |all, &it| all * original[it]);
            }
        });
        let of_unknowns = &equivalent[self.plan.architecture.parameters..][..unknowns];
        mlp_simd::scan::add_scaled(
            &mut gradient[self.last.biases().end..],
            F::one(),
            of_unknowns,
        );
    }

    /// What the equivalent last layer reads. A function's value and slopes follow each other.
    fn features(&self) -> Slot {
        let value = self.plan.slots[1].activation.value;
        Slot {
            start: value.start + self.degrees.start * value.width,
            width: self.degrees.len() * value.width,
        }
    }

    pub fn forward<V: Vector>(&self, tile: &mut JetTile<'_, V>, parameters: &[V::Scalar]) {
        let [inputs, hidden, outputs] = [0, 1, 2].map(|index| self.plan.slots[index].activation);
        products::forward(tile, parameters, inputs.value, hidden.argument);
        chain::activate(tile, self.hidden.activation, hidden);
        products::forward(
            tile,
            &parameters[self.last.start..],
            self.features(),
            outputs.value,
        );
    }

    pub fn backward<V: Vector>(
        &self,
        tile: &mut JetTile<'_, V>,
        parameters: &[V::Scalar],
        sink: &mut dyn Sink<V>,
    ) {
        let [inputs, hidden, outputs] = [0, 1, 2].map(|index| &self.plan.slots[index]);
        let last = &self.plan.architecture.stages[1];
        sink.weights(tile, last, self.features(), outputs.delta);
        sink.vector(tile, last.biases().start, outputs.delta);

        let feature_deltas = self.plan.spare.first(last.inputs);
        products::backward(
            tile,
            &parameters[last.start..],
            feature_deltas,
            outputs.delta,
        );
        clear(tile, hidden.delta);
        for (index, degree) in self.degrees.clone().enumerate() {
            let deltas = Slot {
                start: feature_deltas.start + index * self.hidden.outputs,
                width: self.hidden.outputs,
            };
            let slopes = hidden.activation.slopes[degree];
            add_channel_product(tile, [hidden.delta, deltas, slopes], [0; 3]);
        }
        sink.weights(tile, &self.hidden, inputs.activation.value, hidden.delta);
        sink.vector(tile, self.hidden.biases().start, hidden.delta);
    }
}
