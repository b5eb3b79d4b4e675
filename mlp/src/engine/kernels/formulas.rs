//! Each activation's value and its first three derivatives, in that order. The compiler drops those
//! that a kernel does not use.

use crate::activation::{SELU_ALPHA, SELU_SCALE};
use mlp_simd::math::{self, Logistic, at_most, exp, exp_m1, normal, sin_cos};
use mlp_simd::{Cpu, Lanewise};

/// Calls the macro `$kernel` with the activation's formula, as `|cpu, z| formula`, so that each gets
/// a loop of its own. Softmax has none, since it mixes the neurons, and evaluates `$softmax`.
macro_rules! with_formula {
    ($activation:expr, $kernel:ident, $softmax:expr) => {{
        use $crate::activation::Activation;
        use $crate::engine::kernels::formulas;
        match $activation {
            Activation::Softmax => $softmax,
            Activation::Linear => $kernel!(|cpu, z| formulas::linear(cpu, z)),
            Activation::Relu => $kernel!(|cpu, z| formulas::relu(cpu, z)),
            Activation::LeakyRelu(leak) => $kernel!(|cpu, z| formulas::leaky_relu(cpu, z, leak)),
            Activation::Tanh => $kernel!(|cpu, z| formulas::tanh(cpu, z)),
            Activation::Sigmoid => $kernel!(|cpu, z| formulas::sigmoid(cpu, z)),
            Activation::Silu => $kernel!(|cpu, z| formulas::silu(cpu, z)),
            Activation::Softplus => $kernel!(|cpu, z| formulas::softplus(cpu, z)),
            Activation::Elu(alpha) => $kernel!(|cpu, z| formulas::elu(cpu, z, 1.0, alpha)),
            Activation::Selu => $kernel!(|cpu, z| formulas::selu(cpu, z)),
            Activation::Mish => $kernel!(|cpu, z| formulas::mish(cpu, z)),
            Activation::Gelu => $kernel!(|cpu, z| formulas::gelu(cpu, z)),
            Activation::Sin => $kernel!(|cpu, z| formulas::sin(cpu, z)),
        }
    }};
}
pub(crate) use with_formula;

#[inline(always)]
fn by_sign<V: Lanewise>(cpu: Cpu<V>, z: V, if_positive: V, otherwise: V) -> V {
    V::select(cpu.zero().lt(z), if_positive, otherwise)
}

#[inline(always)]
pub fn linear<V: Lanewise>(cpu: Cpu<V>, z: V) -> [V; 4] {
    [z, cpu.constant(1.0), cpu.zero(), cpu.zero()]
}

#[inline(always)]
pub fn relu<V: Lanewise>(cpu: Cpu<V>, z: V) -> [V; 4] {
    let slope = by_sign(cpu, z, cpu.constant(1.0), cpu.zero());
    [z.at_least(cpu.zero()), slope, cpu.zero(), cpu.zero()]
}

#[inline(always)]
pub fn leaky_relu<V: Lanewise>(cpu: Cpu<V>, z: V, leak: f64) -> [V; 4] {
    let slope = by_sign(cpu, z, cpu.constant(1.0), cpu.constant(leak));
    [z * slope, slope, cpu.zero(), cpu.zero()]
}

#[inline(always)]
pub fn tanh<V: Lanewise>(cpu: Cpu<V>, z: V) -> [V; 4] {
    let value = math::tanh(cpu, z);
    let slope = value.mul_add(-value, cpu.constant(1.0));
    let second = cpu.constant(-2.0) * value * slope;
    let third = slope * slope.mul_add(cpu.constant(-6.0), cpu.constant(4.0));
    [value, slope, second, third]
}

#[inline(always)]
pub fn sigmoid<V: Lanewise>(cpu: Cpu<V>, z: V) -> [V; 4] {
    let one = cpu.constant(1.0);
    let logistic = Logistic::new(cpu, z);
    let value = logistic.value(cpu);
    let slope = logistic.slope();
    let second = slope * value.mul_add(cpu.constant(-2.0), one);
    let third = slope * slope.mul_add(cpu.constant(-6.0), one);
    [value, slope, second, third]
}

/// `z × gate(z)`, by Leibniz's rule.
#[inline(always)]
fn gated<V: Lanewise>(cpu: Cpu<V>, z: V, [gate, slope, second, third]: [V; 4]) -> [V; 4] {
    [
        z * gate,
        z.mul_add(slope, gate),
        z.mul_add(second, slope + slope),
        z.mul_add(third, second * cpu.constant(3.0)),
    ]
}

#[inline(always)]
pub fn silu<V: Lanewise>(cpu: Cpu<V>, z: V) -> [V; 4] {
    gated(cpu, z, sigmoid(cpu, z))
}

#[inline(always)]
pub fn gelu<V: Lanewise>(cpu: Cpu<V>, z: V) -> [V; 4] {
    let (probability, density) = normal(cpu, z);
    let second = -z * density;
    let third = (-z).mul_add(second, -density);
    gated(cpu, z, [probability, density, second, third])
}

#[inline(always)]
pub fn softplus<V: Lanewise>(cpu: Cpu<V>, z: V) -> [V; 4] {
    let value = z.at_least(cpu.zero()) + Logistic::new(cpu, z).softplus_excess(cpu);
    let [slope, second, third, _] = sigmoid(cpu, z);
    [value, slope, second, third]
}

#[inline(always)]
pub fn elu<V: Lanewise>(cpu: Cpu<V>, z: V, scale: f64, alpha: f64) -> [V; 4] {
    let above = cpu.constant(scale);
    let below = cpu.constant(scale * alpha);
    let (less_one, exp) = exp_m1(cpu, at_most(z, cpu.zero()));
    let value = by_sign(cpu, z, above * z, below * less_one);
    let slope = by_sign(cpu, z, above, below * exp);
    let higher = by_sign(cpu, z, cpu.zero(), below * exp);
    [value, slope, higher, higher]
}

#[inline(always)]
pub fn selu<V: Lanewise>(cpu: Cpu<V>, z: V) -> [V; 4] {
    elu(cpu, z, SELU_SCALE, SELU_ALPHA)
}

/// With `E = eᶻ`, the gate `tanh(softplus z)` is `(E² + 2E) / (E² + 2E + 2)`, and its derivative is
/// `4E (1 + E)` over the square of that denominator. Above 0, the fractions are reduced by powers
/// of `E`, so that nothing overflows.
#[inline(always)]
pub fn mish<V: Lanewise>(cpu: Cpu<V>, z: V) -> [V; 4] {
    let one = cpu.constant(1.0);
    let two = cpu.constant(2.0);
    let decay = exp(cpu, -z.abs());
    let square = decay * decay;
    let numerator = by_sign(cpu, z, two.mul_add(decay, one), two.mul_add(decay, square));
    let denominator = two.mul_add(by_sign(cpu, z, square, one), numerator);
    let gate = numerator / denominator;
    let rise = by_sign(cpu, z, square, decay) * (one + decay) * cpu.constant(4.0);
    let slope = rise / (denominator * denominator);

    // The slope is also `(1 − gate²) σ`, so its own is the slope times `bend`.
    let [logistic, logistic_slope, ..] = sigmoid(cpu, z);
    let pull = two.mul_add(gate, one);
    let bend = pull.mul_add(-logistic, one);
    let bend_slope = -pull.mul_add(logistic_slope, two * slope * logistic);
    let third = slope * bend.mul_add(bend, bend_slope);
    gated(cpu, z, [gate, slope, slope * bend, third])
}

#[inline(always)]
pub fn sin<V: Lanewise>(cpu: Cpu<V>, z: V) -> [V; 4] {
    let (sin, cos) = sin_cos(cpu, z);
    [sin, cos, -sin, -cos]
}
