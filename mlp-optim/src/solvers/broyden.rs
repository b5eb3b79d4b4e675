//! Self-scaled Broyden (Al-Baali, 1998; Urbán, Stefanou and Pons, 2025), on a dense inverse Hessian:
//!
//! ```text
//! H ← (H − Hy (Hy)ᵀ / yᵀHy + φ yᵀHy v vᵀ) / τ + s sᵀ / sᵀy,    v = s / sᵀy − Hy / yᵀHy
//! ```
//!
//! With `φ = τ = 1` that is BFGS. The matrix is too large for the nearer caches, so a step goes over
//! it only once: an update waits for the next step's product, and `Hy` is the difference of that
//! product and the last.

use super::algebra::{Outer, Symmetric, Update, add_scaled, dot};
use super::quasi_newton::{InverseHessian, Secant};
use crate::error::Result;
use alloc::vec::Vec;

pub struct Broyden {
    /// The estimate, before the update that waits.
    matrix: Symmetric,
    waiting: Update,
    /// `H g`
    product: Vec<f64>,
}

impl Broyden {
    pub fn new(variables: usize) -> Result<Self> {
        Ok(Self {
            matrix: Symmetric::zeros(variables)?,
            waiting: Update::none(variables),
            product: alloc::vec![0.0; variables],
        })
    }

    fn multiply(&mut self, gradient: &[f64]) {
        self.matrix
            .update_and_multiply(&self.waiting, gradient, &mut self.product);
        self.waiting.clear();
    }

    /// Overwrites `direction` with `−H gradient`, as it will be after the update that waits.
    fn aim(&self, gradient: &[f64], direction: &mut [f64]) {
        direction.fill(0.0);
        add_scaled(direction, -self.waiting.scale, &self.product);
        for Outer { factor, vector } in &self.waiting.terms {
            add_scaled(direction, -factor * dot(vector, gradient), vector);
        }
    }
}

impl InverseHessian for Broyden {
    fn reset(&mut self, scale: f64) {
        self.matrix.set_to_diagonal(scale);
        self.waiting.clear();
    }

    fn direction(&mut self, gradient: &[f64], direction: &mut [f64]) {
        self.multiply(gradient);
        self.aim(gradient, direction);
    }

    fn learn(&mut self, secant: &Secant<'_>, gradient: &[f64], direction: &mut [f64]) {
        self.multiply(gradient);
        let [hy, v, s] = &mut self.waiting.terms;
        hy.vector.copy_from_slice(&self.product);
        add_scaled(&mut hy.vector, 1.0, direction);
        let sy = secant.curvature;
        let yhy = dot(secant.change, &hy.vector);
        // Only rounding makes it anything else, and then there is nothing to learn.
        if yhy > 0.0 {
            let (phi, tau) = mix_and_scale(secant.expected / sy, yhy / sy, gradient.len());
            s.vector.copy_from_slice(secant.step);
            v.vector.fill(0.0);
            add_scaled(&mut v.vector, 1.0 / sy, &s.vector);
            add_scaled(&mut v.vector, -1.0 / yhy, &hy.vector);
            hy.factor = -1.0 / (tau * yhy);
            v.factor = phi * yhy / tau;
            s.factor = 1.0 / sy;
            self.waiting.scale = 1.0 / tau;
        }
        self.aim(gradient, direction);
    }
}

/// `φ` and `τ`, in the papers' letters: `b = sᵀH⁻¹s / sᵀy` and `h = yᵀHy / sᵀy`.
fn mix_and_scale(b: f64, h: f64, variables: usize) -> (f64, f64) {
    let a = (b * h - 1.0).max(f64::EPSILON);
    let rho = (h * (1.0 - libm::sqrt(a / (1.0 + a)))).min(1.0);
    let theta = ((1.0 - b) / b).min(1.0 / rho).max((rho - 1.0) / a);
    let sigma = 1.0 + theta * a;
    let root = libm::pow(sigma, -1.0 / (variables.max(2) - 1) as f64);
    let shrink = (1.0 / b).min(1.0);
    let tau = if theta <= 0.0 {
        (shrink * root).min(sigma)
    } else {
        shrink * root.min(1.0 / theta)
    };
    ((1.0 - theta) / sigma, tau)
}
