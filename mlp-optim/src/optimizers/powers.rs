//! The powers of Adam's betas.

/// Powers of two numbers below 1. They depend on the exponent alone, so a restored optimizer gets
/// the same bits, yet the next exponent mostly costs one product.
#[derive(Clone, Copy, Debug, Default)]
pub struct Powers {
    bases: [f64; 2],
    exponent: u64,
    values: [f64; 2],
}

impl Powers {
    /// The steps from one call of `pow` to the next.
    const RUN: u64 = 256;

    #[inline]
    pub fn of(&mut self, bases: [f64; 2], exponent: u64) -> [f64; 2] {
        let start = exponent - exponent % Self::RUN;
        if bases != self.bases || !(start.max(1)..=exponent).contains(&self.exponent) {
            *self = Self {
                bases,
                exponent: start,
                values: bases.map(|base| libm::pow(base, start as f64)),
            };
        }
        for _ in self.exponent..exponent {
            // What is too small to change a difference from 1 is kept from going subnormal.
            self.values = [0, 1].map(|i| {
                if self.values[i] < 1e-20 {
                    0.0
                } else {
                    self.values[i] * bases[i]
                }
            });
        }
        self.exponent = exponent;
        self.values
    }
}
