//! The error bounds that `Activation` states. The judge is `libm` in `f64`: exact for `f32`, and
//! for `f64` its own error counts against our bound.

use crate::support::identity;
use mlp::ndarray::Array2;
use mlp::optim::InstructionSet;
use mlp::{Activation, Float};

in_both_types!(
    holds_on_a_dense_grid,
    infinite_sums_give_the_limit_or_an_error
);

const BOUNDS: [(Activation, f64); 9] = [
    (Activation::Sigmoid, 4.0),
    (Activation::Tanh, 3.0),
    (Activation::Gelu, 8.0),
    (Activation::Silu, 5.0),
    (Activation::Softplus, 3.0),
    (Activation::Elu(1.0), 2.0),
    (Activation::Sin, 3.0),
    (Activation::Mish, 6.0),
    (Activation::Selu, 4.0),
];

/// The true value, and the exponential that it rests on.
fn exact(activation: Activation, z: f64) -> (f64, f64) {
    let decay = libm::exp(-z.abs());
    let sigmoid = if z < 0.0 { decay } else { 1.0 } / (1.0 + decay);
    match activation {
        Activation::Sigmoid => (sigmoid, sigmoid),
        Activation::Tanh => (libm::tanh(z), 1.0),
        Activation::Gelu => {
            // erfc magnifies the rounding of z / √2, so that is put back to first order.
            let high = std::f64::consts::FRAC_1_SQRT_2;
            let low = -4.833_646_656_726_457e-17;
            let t = -z * high;
            let rest = libm::fma(-z, high, z * high) - z * low;
            let twice = libm::erfc(t) - rest * std::f64::consts::FRAC_2_SQRT_PI * libm::exp(-t * t);
            (z * (twice / 2.0), twice / 2.0)
        }
        Activation::Silu => (z * sigmoid, sigmoid),
        Activation::Softplus => (z.max(0.0) + libm::log1p(decay), sigmoid),
        Activation::Elu(_) => (if z > 0.0 { z } else { libm::expm1(z) }, 1.0),
        Activation::Mish => {
            let softplus = z.max(0.0) + libm::log1p(decay);
            (z * libm::tanh(softplus), sigmoid)
        }
        Activation::Selu if z > 0.0 => (1.050_700_987_355_480_5 * z, 1.0),
        Activation::Selu => (1.758_099_340_847_376_6 * libm::expm1(z), 1.0),
        _ => (libm::sin(z), 1.0),
    }
}

/// The largest error in ULP, and its input.
fn worst<F: Float>(activation: Activation, inputs: impl Iterator<Item = F>) -> (f64, f64) {
    // Selu's value is larger than its input, and overflows first.
    let has_a_value = |z: &F| z.is_finite() && F::of(exact(activation, z.widen()).0).is_finite();
    let inputs: Vec<[F; 1]> = inputs.filter(has_a_value).map(|z| [z]).collect();
    let outputs = identity::<F>(1, activation)
        .predict(&Array2::from(inputs.clone()))
        .unwrap();
    let epsilon = F::epsilon().widen();
    let smallest = F::min_positive_value().widen();
    let errors = inputs.iter().zip(outputs).map(|([z], found)| {
        let (expected, exponential) = exact(activation, z.widen());
        let step = libm::scalbn(epsilon, libm::ilogb(expected.abs().max(smallest)));
        let flushed =
            exponential < smallest && found.widen().abs() <= 64.0 * smallest * z.widen().abs();
        (
            if flushed {
                0.0
            } else {
                ((found.widen() - expected) / step).abs()
            },
            z.widen(),
        )
    });
    // Without its sign, NaN counts as the largest.
    errors
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .unwrap_or((0.0, 0.0))
}

fn holds_on_a_dense_grid<F: Float>() {
    let range = F::max_value().widen().log2();
    let by_exponent = (0..100_000).map(move |step| (range * (step as f64 / 50_000.0 - 1.0)).exp2());
    let even = [1.0, 8.0, 40.0, 750.0, 5000.0]
        .into_iter()
        .flat_map(|end| (0..40_000).map(move |step| end * step as f64 / 39_999.7));
    let near_roots = (1..3000).map(|turns| turns as f64 * std::f64::consts::PI);
    let inputs = by_exponent
        .chain(even)
        .chain(near_roots)
        .flat_map(|z| [z, -z])
        .map(F::of);
    // Without fused multiply-add the bounds are not promised, and Gelu's tail is the worst.
    let slack = if InstructionSet::current().is_fused() {
        1.0
    } else {
        128.0
    };
    for (activation, bound) in BOUNDS {
        let (error, z) = worst(activation, inputs.clone());
        println!("{activation:?}: {error:.2} ULP at {z:e}");
        assert!(
            error <= slack * bound,
            "{activation:?} is off by {error} ULP at {z:e}"
        );
    }
}

#[test]
#[ignore = "takes minutes: cargo test --release -p mlp -- --ignored every_f32"]
fn holds_for_every_f32() {
    for (activation, bound) in BOUNDS {
        for high in 0..1 << 16 {
            let (error, z) = worst(
                activation,
                (0..1 << 16).map(|low| f32::from_bits(high << 16 | low)),
            );
            assert!(
                error <= bound,
                "{activation:?} is off by {error} ULP at {z:e}"
            );
        }
    }
}

fn infinite_sums_give_the_limit_or_an_error<F: Float>() {
    for (activation, _) in BOUNDS {
        let mut network = identity::<F>(1, activation);
        network.parameters_mut()[0] = F::max_value();
        for z in [-4.0, 4.0] {
            if let Ok(output) = network.predict(&[[F::of(z)]]) {
                assert_eq!(
                    output[(0, 0)],
                    F::of(exact(activation, z * f64::INFINITY).0),
                    "{activation:?}"
                );
            }
        }
        network.parameters_mut()[0] = F::nan();
        assert!(
            network.predict(&[[F::one()]]).is_err(),
            "{activation:?} hid a NaN"
        );
    }
}
