// The activations of one value. The tests' specification includes this file too.

fn relu(z: Real) -> Real {
    // Unlike `max`, this keeps a NaN.
    if z < 0.0 { 0.0 } else { z }
}

fn leaky_relu(z: Real, slope: Real) -> Real {
    if z > 0.0 { z } else { slope * z }
}

fn sigmoid(z: Real) -> Real {
    1.0 / (1.0 + Libm::<Real>::exp(-z))
}

fn tanh(z: Real) -> Real {
    Libm::<Real>::tanh(z)
}

fn gelu(z: Real) -> Real {
    z * Libm::<Real>::erfc(-z * consts::FRAC_1_SQRT_2) / 2.0
}

fn silu(z: Real) -> Real {
    z * sigmoid(z)
}

fn softplus(z: Real) -> Real {
    relu(z) + Libm::<Real>::log1p(Libm::<Real>::exp(-z.abs()))
}

fn elu(z: Real, alpha: Real) -> Real {
    if z > 0.0 {
        z
    } else {
        alpha * Libm::<Real>::expm1(z)
    }
}

fn sin(z: Real) -> Real {
    Libm::<Real>::sin(z)
}

fn mish(z: Real) -> Real {
    z * tanh(softplus(z))
}

#[allow(clippy::excessive_precision)]
fn selu(z: Real) -> Real {
    1.050_700_987_355_480_5 * elu(z, 1.673_263_242_354_377_2)
}
