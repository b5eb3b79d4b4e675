//! L-BFGS: the inverse Hessian as the latest steps, applied by the two-loop recursion (Liu and
//! Nocedal, 1989).

use super::algebra::{add_scaled, dot};
use super::quasi_newton::{InverseHessian, Secant};
use alloc::borrow::ToOwned;
use alloc::collections::VecDeque;
use alloc::vec::Vec;

pub struct Lbfgs {
    /// The oldest first.
    pairs: VecDeque<Pair>,
    history: usize,
    /// Of the identity that the pairs correct.
    scale: f64,
}

#[derive(Default)]
struct Pair {
    step: Vec<f64>,
    change: Vec<f64>,
    curvature: f64,
    /// What the first loop hands to the second.
    share: f64,
}

impl Lbfgs {
    pub fn new(history: usize) -> Self {
        Self {
            pairs: VecDeque::new(),
            history,
            scale: 1.0,
        }
    }

    pub fn bytes(history: usize, variables: usize) -> u64 {
        (history as u64).saturating_mul(2 * size_of::<f64>() as u64 * variables as u64)
    }
}

impl InverseHessian for Lbfgs {
    fn reset(&mut self, scale: f64) {
        self.pairs.clear();
        self.scale = scale;
    }

    fn direction(&mut self, gradient: &[f64], direction: &mut [f64]) {
        direction.copy_from_slice(gradient);
        for pair in self.pairs.iter_mut().rev() {
            pair.share = dot(&pair.step, direction) / pair.curvature;
            add_scaled(direction, -pair.share, &pair.change);
        }
        // From here on the sign is that of a descent.
        for entry in direction.iter_mut() {
            *entry *= -self.scale;
        }
        for pair in &self.pairs {
            let correction = dot(&pair.change, direction) / pair.curvature;
            add_scaled(direction, -pair.share - correction, &pair.step);
        }
    }

    fn learn(&mut self, secant: &Secant<'_>, gradient: &[f64], direction: &mut [f64]) {
        let is_full = self.pairs.len() == self.history;
        let oldest = is_full.then(|| self.pairs.pop_front()).flatten();
        let mut pair = oldest.unwrap_or_default();
        secant.step.clone_into(&mut pair.step);
        secant.change.clone_into(&mut pair.change);
        pair.curvature = secant.curvature;
        self.pairs.push_back(pair);
        self.scale = secant.curvature / dot(secant.change, secant.change);
        self.direction(gradient, direction);
    }
}
