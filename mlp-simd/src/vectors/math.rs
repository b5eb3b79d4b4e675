//! Elementary functions on vectors, from `+ − × ÷` and bit shifts, so that every CPU gives the same
//! bits.
//!
//! Each polynomial is a Chebyshev fit on the range in its comment, of the lowest degree that
//! reaches the type's precision, with coefficients in ascending order. The error bounds are stated
//! on `mlp::Activation`.

use super::vector::{Cpu, Lanewise};
use crate::Float;
use core::f64::consts::{FRAC_2_PI, LN_2, LOG2_E, SQRT_2};

struct Constants {
    fraction_bits: u32,
    exponent_bias: f64,
    /// Its exponential has the exponent of zero.
    exp_floor: f64,
    /// In parts whose multiples are exact.
    ln_2: [f64; 2],
    half_pi: [f64; 4],
    /// `eʳ − 1 = r + r² P(r)` for `|r| ≤ ln 2 / 2`.
    exp: &'static [f64],
    /// `ln((1 + s) / (1 − s)) = 2s + s³ P(s²)` for `s² ≤ 0.0295`.
    ln: &'static [f64],
    /// `sin r = r + r³ P(r²)` and `cos r = 1 + r² P(r²)` for `|r| ≤ π / 4`.
    sin: &'static [f64],
    cos: &'static [f64],
    /// `Φ(−a) = exp(−a² / 2) P(u) / (a + 4)` with `u = (a − 4) / (a + 4)`, for `0 ≤ a ≤ tail_end`.
    tail: &'static [f64],
    tail_end: f64,
}

#[rustfmt::skip]
const SINGLE: Constants = Constants {
    fraction_bits: 23,
    exponent_bias: 127.0,
    exp_floor: -88.0,
    ln_2: [0.693145751953125, 1.4286068203094173e-6],
    half_pi: [1.57080078125, -4.453584551811218e-6, -8.706138032721356e-10, 6.223372171896613e-14],
    exp: &[0.5, 0.166665767, 0.0416665542, 0.00836323288, 0.00139262508],
    ln: &[0.666666852, 0.399887318, 0.295821589],
    sin: &[-0.166666647, 0.00833274594, -0.000195873871],
    cos: &[-0.5, 0.0416666505, -0.0013887584, 2.44631167e-5],
    tail: &[
        0.755285138, -0.607896618, 0.387136684, -0.186522685, 0.0604066887, -0.0075292507, -0.0035261837,
        0.00157231788, 0.00020126173, -0.000120184401,
    ],
    tail_end: 14.0,
};

#[rustfmt::skip]
const DOUBLE: Constants = Constants {
    fraction_bits: 52,
    exponent_bias: 1023.0,
    exp_floor: -709.0,
    ln_2: [0.6931471805601177, -1.7239444525614835e-13],
    half_pi: [1.5707963267341256, 6.077100506303966e-11, 2.0222662487111665e-21, 8.4784276603689e-32],
    exp: &[
        0.5, 0.1666666666666667, 0.04166666666666667, 0.008333333333326084, 0.0013888888888883711,
        0.0001984126987500228, 2.480158732567746e-5, 2.755725517000089e-6, 2.755727347871858e-7,
        2.5105312729622103e-8, 2.09147553258932e-9,
    ],
    ln: &[
        0.666666666666667, 0.3999999999989819, 0.28571428626570206, 0.2222221103781659, 0.18182896183483085,
        0.15331487235865734, 0.14619343453512615,
    ],
    sin: &[
        -0.16666666666666666, 0.008333333333330925, -0.00019841269836722418, 2.755731608381636e-6,
        -2.5051127944014188e-8, 1.5917848524808262e-10,
    ],
    cos: &[
        -0.5, 0.04166666666666664, -0.0013888888888880693, 2.4801587293630193e-5, -2.7557315544387844e-7,
        2.087588326175103e-9, -1.1367793938832811e-11,
    ],
    tail: &[
        0.7552851304157515, -0.6078966419718917, 0.3871374007422184, -0.1865218579596947, 0.06039657489072298,
        -0.007540188965567672, -0.003479692362699694, 0.0016308184413790382, 0.00013334425849033726,
        -0.00023109481296147702, -1.9078912934884323e-6, 3.514414872672854e-5, 7.150870158724707e-7,
        -5.918773309451216e-6, -6.252896338151077e-7, 1.0195334851488973e-6, 2.638442219390815e-7,
        -1.5389191979555254e-7, -7.642966844551204e-8, 1.4298375970272417e-8, 1.3873375557245197e-8,
        1.622685652233515e-10, -9.296105524114009e-10,
    ],
    tail_end: 38.0,
};

#[inline(always)]
fn constants_of<V: Lanewise>() -> &'static Constants {
    if size_of::<V::Scalar>() == 4 {
        &SINGLE
    } else {
        &DOUBLE
    }
}

/// Added to a number, it rounds that to an integer and leaves the integer in the lowest bits.
#[inline(always)]
fn rounder<V: Lanewise>() -> f64 {
    1.5 * (1_u64 << constants_of::<V>().fraction_bits) as f64
}

/// `x` less its nearest integer, from −½ to ½. That holds below 2²² in `f32` and 2⁵¹ in `f64`,
/// beyond which a float has hardly a fraction left.
#[inline(always)]
pub fn off_integer<V: Lanewise>(cpu: Cpu<V>, x: V) -> V {
    let rounder = cpu.constant(rounder::<V>());
    x - ((x + rounder) - rounder)
}

/// Even and odd terms apart, which halves the chain of dependent instructions.
#[inline(always)]
fn polynomial<V: Lanewise>(cpu: Cpu<V>, coefficients: &[f64], x: V) -> V {
    let count = coefficients.len();
    let square = x * x;
    let mut sums = [cpu.zero(); 2];
    for index in (0..count).rev() {
        let term = cpu.constant(coefficients[index]);
        sums[index % 2] = if index + 2 >= count {
            term
        } else {
            sums[index % 2].mul_add(square, term)
        };
    }
    sums[1].mul_add(x, sums[0])
}

/// `min(value, ceiling)`, but NaN stays NaN.
#[inline(always)]
pub fn at_most<V: Lanewise>(value: V, ceiling: V) -> V {
    V::select(ceiling.lt(value), ceiling, value)
}

/// `(s, p)` with `eˣ = s (1 + p)`, for `x ≤ 0`. The parts of `ln_2` sum to ln 2.
#[inline(always)]
fn exp_parts<V: Lanewise>(cpu: Cpu<V>, x: V, ln_2: &[f64]) -> (V, V) {
    let constants = constants_of::<V>();
    let x = x.at_least(cpu.constant(constants.exp_floor));
    let shift = cpu.constant(rounder::<V>() + constants.exponent_bias);
    let shifted = x.mul_add(cpu.constant(LOG2_E), shift);
    let power = shifted - shift;
    let mut r = x;
    for part in ln_2 {
        r = power.mul_add(cpu.constant(-part), r);
    }
    (
        shifted.shift_bits_left(constants.fraction_bits),
        polynomial(cpu, constants.exp, r).mul_add(r * r, r),
    )
}

/// `eˣ` for `x ≤ 0`.
#[inline(always)]
pub fn exp<V: Lanewise>(cpu: Cpu<V>, x: V) -> V {
    let (scale, p) = exp_parts(cpu, x, &constants_of::<V>().ln_2);
    scale.mul_add(p, scale)
}

/// `eˣ` for any `x`, at the price of a division.
#[inline(always)]
pub fn exp_of_any<V: Lanewise>(cpu: Cpu<V>, x: V) -> V {
    let decay = exp(cpu, -x.abs());
    V::select(cpu.zero().lt(x), cpu.constant(1.0) / decay, decay)
}

/// `eˣ − 1` for `x ≤ 0`, and `eˣ`.
#[inline(always)]
pub fn exp_m1<V: Lanewise>(cpu: Cpu<V>, x: V) -> (V, V) {
    // The rounding of ln 2 shows only where eˣ is too small to matter beside 1.
    let (scale, p) = exp_parts(cpu, x, &[LN_2]);
    (
        scale.mul_add(p, scale - cpu.constant(1.0)),
        scale.mul_add(p, scale),
    )
}

/// `ln(1 + x)` for finite `x ≥ 0`.
#[inline(always)]
pub fn ln_1p<V: Lanewise>(cpu: Cpu<V>, x: V) -> V {
    let constants = constants_of::<V>();
    let one = cpu.constant(1.0);
    // 1 + x = 2ᵏ (1 + f), with 1 + f between √½ and √2.
    let exponent = x
        .mul_add(cpu.constant(SQRT_2), cpu.constant(SQRT_2))
        .shift_bits_right(constants.fraction_bits);
    let k = exponent.add_bits(cpu.constant(rounder::<V>()))
        - cpu.constant(rounder::<V>() + constants.exponent_bias);
    let inverted = exponent
        .shift_bits_left(constants.fraction_bits)
        .xor_bits(cpu.constant(f64::INFINITY));
    let scale = inverted * cpu.constant(0.5);
    let f = x.mul_add(scale, scale - one);
    let s = f / (f + cpu.constant(2.0));
    // 2s = f − s f, which keeps the division's rounding out of the leading term.
    let rest = (s * s).mul_add(polynomial(cpu, constants.ln, s * s), -f);
    let small = s.mul_add(rest, k * cpu.constant(constants.ln_2[1])) + f;
    k.mul_add(cpu.constant(constants.ln_2[0]), small)
}

#[inline(always)]
pub fn tanh<V: Lanewise>(cpu: Cpu<V>, x: V) -> V {
    let t = exp_m1(cpu, x.abs() * cpu.constant(-2.0)).0;
    (t / (t + cpu.constant(2.0))).copysign(x)
}

/// The logistic function at `x`, in the pieces from which it, its slope and softplus follow without
/// cancellation.
#[derive(Clone, Copy)]
pub struct Logistic<V> {
    x: V,
    /// `exp(−|x|)`
    decay: V,
    /// `σ(|x|)`
    upper: V,
    /// `σ(−|x|)`
    pub lower: V,
}

impl<V: Lanewise> Logistic<V> {
    #[inline(always)]
    pub fn new(cpu: Cpu<V>, x: V) -> Self {
        let decay = exp(cpu, -x.abs());
        let upper = cpu.constant(1.0) / (cpu.constant(1.0) + decay);
        Self {
            x,
            decay,
            upper,
            lower: decay * upper,
        }
    }

    #[inline(always)]
    pub fn value(self, cpu: Cpu<V>) -> V {
        V::select(self.x.lt(cpu.zero()), self.lower, self.upper)
    }

    #[inline(always)]
    pub fn slope(self) -> V {
        self.lower * self.upper
    }

    /// `softplus(x) − max(x, 0)`
    #[inline(always)]
    pub fn softplus_excess(self, cpu: Cpu<V>) -> V {
        ln_1p(cpu, self.decay)
    }
}

/// The normal distribution's cumulative probability and its density.
#[inline(always)]
pub fn normal<V: Lanewise>(cpu: Cpu<V>, x: V) -> (V, V) {
    let constants = constants_of::<V>();
    let four = cpu.constant(4.0);
    let a = at_most(x.abs(), cpu.constant(constants.tail_end));
    // The exponential magnifies the rounding of a², so that is put back.
    let square = a * a;
    let half = cpu.constant(-0.5);
    let bell = exp(cpu, square * half);
    let bell = (a.mul_add(a, -square) * half).mul_add(bell, bell);
    let inverse = cpu.constant(1.0) / (a + four);
    let tail = polynomial(cpu, constants.tail, (a - four) * inverse) * inverse * bell;
    let density = bell * cpu.constant(0.398_942_280_401_432_7);
    (
        V::select(x.lt(cpu.zero()), tail, cpu.constant(1.0) - tail),
        density,
    )
}

#[inline(always)]
pub fn sin_cos<V: Lanewise>(cpu: Cpu<V>, x: V) -> (V, V) {
    let constants = constants_of::<V>();
    let one = cpu.constant(1.0);
    let shifted = x.mul_add(cpu.constant(FRAC_2_PI), cpu.constant(rounder::<V>()));
    let quarter_turns = shifted - cpu.constant(rounder::<V>());
    let mut r = x;
    for part in constants.half_pi {
        r = quarter_turns.mul_add(cpu.constant(-part), r);
    }
    let square = r * r;
    let sin = (polynomial(cpu, constants.sin, square) * square).mul_add(r, r);
    let cos = polynomial(cpu, constants.cos, square).mul_add(square, one);
    // The count's lowest bit turns by a quarter, and its next by a half. Each is moved to the
    // sign's place.
    let sign = 8 * size_of::<V::Scalar>() as u32 - 1;
    let even = one.xor_bits(shifted.shift_bits_left(sign)).eq(one);
    let flip = shifted.shift_bits_right(1).shift_bits_left(sign);
    let (sin, cos) = (
        V::select(even, sin, cos).xor_bits(flip),
        V::select(even, cos, -sin).xor_bits(flip),
    );
    if V::all(x.abs().lt(cpu.constant(SIN_RANGE))) {
        return (sin, cos);
    }
    let mut sin = [sin.to_line()];
    let mut cos = [cos.to_line()];
    sin_cos_far_out(
        V::scalars(&[x.to_line()]),
        V::scalars_mut(&mut sin),
        V::scalars_mut(&mut cos),
    );
    (cpu.read(&sin[0]), cpu.read(&cos[0]))
}

/// Beyond this, multiples of the parts of π / 2 are no longer exact.
const SIN_RANGE: f64 = 4096.0;

#[cold]
#[inline(never)]
fn sin_cos_far_out<F: Float>(x: &[F], sin: &mut [F], cos: &mut [F]) {
    for lane in (0..x.len()).filter(|&lane| x[lane].widen().abs() >= SIN_RANGE) {
        let exact = libm::sincos(x[lane].widen());
        sin[lane] = F::of(exact.0);
        cos[lane] = F::of(exact.1);
    }
}
