//! Activations, each with its derivative beside it.

use super::math::{Logistic, at_least, at_most, exp, exp_m1, normal, sin_cos, tanh};
use crate::Activation;
use crate::engine::plan::{Layout, Slots};
use crate::engine::tile::Tile;
use mlp_optim::cpu::{Cpu, Vector};
use mlp_optim::vectorized;

/// How one sample's features lie in a unit's lines. With it, softmax and the losses serve both layouts.
#[derive(Clone, Copy)]
pub struct Spread<V: Vector> {
    pub cpu: Cpu<V>,
    pub layout: Layout,
    pub width: usize,
}

impl<V: Vector> Spread<V> {
    #[inline(always)]
    pub fn of(tile: &Tile<'_, V>, slots: &Slots) -> Self {
        Self { cpu: tile.cpu, layout: tile.plan.layout, width: slots.width }
    }

    /// Finishes a sum that was taken over the lines.
    #[inline(always)]
    pub fn sum(self, partial: V) -> V {
        if self.layout == Layout::Samples { partial } else { self.cpu.splat(partial.sum()) }
    }

    /// Sets the lanes past the last feature.
    #[inline(always)]
    pub fn pad(self, lines: &mut [V::Line], value: V::Scalar) {
        if let (Layout::Features, Some(last), count @ 1..) =
            (self.layout, lines.last_mut(), self.width % V::LANES)
        {
            *last = V::select(self.cpu.first(count), self.cpu.read(last), self.cpu.splat(value)).to_line();
        }
    }

    /// Pads `logits` so that the padding gets no probability, and returns each sample's largest.
    #[inline(always)]
    pub fn largest(self, logits: &mut [V::Line]) -> V {
        self.pad(logits, num_traits::Float::min_value());
        let mut largest = self.cpu.read(&logits[0]);
        for line in &logits[1..] {
            largest = at_least(largest, self.cpu.read(line));
        }
        if self.layout == Layout::Samples { largest } else { self.cpu.splat(largest.largest()) }
    }
}

/// Replaces `z` by the activation of it. Unless `slopes` is empty, it gets the derivative; for softmax, a copy
/// of the values.
#[inline(always)]
pub fn activate<V: Vector>(
    spread: Spread<V>,
    activation: Activation,
    z: &mut [V::Line],
    slopes: &mut [V::Line],
) {
    let cpu = spread.cpu;
    let (zero, one) = (cpu.zero(), cpu.constant(1.0));
    macro_rules! each {
        (|$z:ident| $value_and_slope:expr) => {
            for (index, line) in z.iter_mut().enumerate() {
                let $z = cpu.read(line);
                let (value, slope): (V, V) = $value_and_slope;
                *line = value.to_line();
                if let Some(line) = slopes.get_mut(index) {
                    *line = slope.to_line();
                }
            }
        };
    }
    match activation {
        Activation::Linear => each!(|z| (z, one)),
        Activation::Relu => each!(|z| (at_least(z, zero), V::select(zero.lt(z), one, zero))),
        Activation::LeakyRelu(leak) => each!(|z| {
            let slope = V::select(zero.lt(z), one, cpu.constant(leak));
            (z * slope, slope)
        }),
        Activation::Tanh => each!(|z| {
            let value = tanh(cpu, z);
            (value, value.mul_add(-value, one))
        }),
        Activation::Sigmoid => each!(|z| {
            let logistic = Logistic::new(cpu, z);
            (logistic.value(cpu), logistic.slope())
        }),
        Activation::Silu => each!(|z| {
            let logistic = Logistic::new(cpu, z);
            (z * logistic.value(cpu), z.mul_add(logistic.slope(), logistic.value(cpu)))
        }),
        Activation::Softplus => each!(|z| {
            let logistic = Logistic::new(cpu, z);
            (at_least(z, zero) + logistic.softplus_excess(cpu), logistic.value(cpu))
        }),
        Activation::Elu(alpha) => each!(|z| {
            let (alpha, (less_one, exp)) = (cpu.constant(alpha), exp_m1(cpu, at_most(z, zero)));
            (V::select(zero.lt(z), z, alpha * less_one), V::select(zero.lt(z), one, alpha * exp))
        }),
        Activation::Gelu => each!(|z| {
            let (probability, density) = normal(cpu, z);
            (z * probability, z.mul_add(density, probability))
        }),
        Activation::Sin => each!(|z| sin_cos(cpu, z)),
        Activation::Softmax => {
            let (largest, mut sum) = (spread.largest(z), zero);
            for line in z.iter_mut() {
                let value = exp(cpu, cpu.read(line) - largest);
                (*line, sum) = (value.to_line(), sum + value);
            }
            let inverse = one / spread.sum(sum);
            each!(|z| (z * inverse, z * inverse));
        }
    }
}

/// Applies the activation to a layer's values, and keeps its slopes if asked.
#[inline(always)]
pub fn forward<V: Vector>(tile: &mut Tile<'_, V>, slots: &Slots, activation: Activation, keep_slopes: bool) {
    let spread = Spread::of(tile, slots);
    vectorized!(
        spread.cpu,
        for unit in 0..tile.units {
            let [values, slopes] = match keep_slopes {
                true => tile.several(unit, [slots.value, slots.slope], slots.lines),
                false => [tile.get_mut(unit, slots.value, slots.lines), &mut []],
            };
            activate(spread, activation, values, slopes);
            spread.pad(values, V::Scalar::default());
        }
    );
}

/// Takes a layer's deltas from after its activation to before it. Without kept slopes, the activation is ReLU.
#[inline(always)]
pub fn backward<V: Vector>(tile: &mut Tile<'_, V>, slots: &Slots, activation: Activation, kept_slopes: bool) {
    let (cpu, spread) = (tile.cpu, Spread::of(tile, slots));
    vectorized!(
        cpu,
        for unit in 0..tile.units {
            let [values, slopes, deltas] =
                tile.several(unit, [slots.value, slots.slope, slots.delta], slots.lines);
            if !kept_slopes {
                for (delta, value) in deltas.iter_mut().zip(values) {
                    *delta = V::select(cpu.zero().lt(cpu.read(value)), cpu.read(delta), cpu.zero()).to_line();
                }
            } else if activation == Activation::Softmax {
                // The values have been through dropout and the copy in `slopes` has not.
                let mut sum = cpu.zero();
                for (delta, value) in deltas.iter_mut().zip(values) {
                    let product = cpu.read(delta) * cpu.read(value);
                    (*delta, sum) = (product.to_line(), sum + product);
                }
                let sum = -spread.sum(sum);
                for (delta, probability) in deltas.iter_mut().zip(slopes) {
                    *delta = cpu.read(probability).mul_add(sum, cpu.read(delta)).to_line();
                }
            } else {
                for (delta, slope) in deltas.iter_mut().zip(slopes) {
                    *delta = (cpu.read(delta) * cpu.read(slope)).to_line();
                }
            }
        }
    );
}
