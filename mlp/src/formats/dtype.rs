//! Floats to and from the bytes of a tensor.

use crate::float::Float;
use alloc::vec::Vec;
use safetensors::tensor::Dtype;

pub fn is_readable(dtype: Dtype) -> bool {
    matches!(dtype, Dtype::F16 | Dtype::BF16 | Dtype::F32 | Dtype::F64)
}

pub fn encode<F: Float>(values: &[F]) -> (Dtype, Vec<u8>) {
    fn convert<F: Float, const N: usize>(values: &[F], write: impl Fn(f64) -> [u8; N]) -> Vec<u8> {
        values
            .iter()
            .map(|value| write(value.widen()))
            .collect::<Vec<_>>()
            .into_flattened()
    }
    match size_of::<F>() {
        4 => (
            Dtype::F32,
            convert(values, |value| (value as f32).to_le_bytes()),
        ),
        _ => (Dtype::F64, convert(values, f64::to_le_bytes)),
    }
}

/// `dtype` is [readable](is_readable).
pub fn decode<F: Float>(dtype: Dtype, bytes: &[u8], values: &mut [F]) {
    fn convert<F: Float, const N: usize>(
        bytes: &[u8],
        values: &mut [F],
        read: impl Fn([u8; N]) -> f64,
    ) {
        for (value, &cell) in values.iter_mut().zip(bytes.as_chunks().0) {
            *value = F::of(read(cell));
        }
    }
    match dtype {
        Dtype::F16 => convert(bytes, values, |cell| half(u16::from_le_bytes(cell))),
        Dtype::BF16 => convert(bytes, values, |[low, high]| {
            f32::from_le_bytes([0, 0, low, high]).into()
        }),
        Dtype::F32 => convert(bytes, values, |cell| f32::from_le_bytes(cell).into()),
        _ => convert(bytes, values, f64::from_le_bytes),
    }
}

/// An IEEE half: a sign, 5 bits of exponent with bias 15, and 10 bits of fraction.
fn half(bits: u16) -> f64 {
    let exponent = i32::from(bits >> 10 & 31);
    let fraction = f64::from(bits & 1023);
    let size = match exponent {
        0 => libm::scalbn(fraction, -24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => libm::scalbn(1024.0 + fraction, exponent - 25),
    };
    if bits >> 15 == 1 { -size } else { size }
}
