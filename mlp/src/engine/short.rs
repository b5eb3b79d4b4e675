//! The whole of a small network's step on a batch of one or two vectors, in one function.
//!
//! Such a step spends most of its instructions on finding its way. So [`walk`](super::walk) is compiled once more
//! with the layout and the number of units as constants, and with a bound on the widths. The bits are the same.

use super::plan::{Layout, Plan};
use super::tile::Tile;
use super::walk::Part;
use super::{Job, Lesson};
use crate::Float;
use mlp_simd::vectorized;
use mlp_simd::{Aligned, Cpu, Vector};

/// The most units of a short step.
const MAX_UNITS: usize = 2;

pub struct ShortStep<'a, F: Float> {
    pub job: &'a Job<'a>,
    pub plan: &'a Plan,
    pub lesson: &'a Lesson<'a, F>,
    /// `None` if they are the target.
    pub parameters: Option<&'a [F]>,
    /// Where the gradient goes, and whether it is added.
    pub target: &'a mut [F],
    pub add: bool,
}

/// The plan for the step, if it is a short one. The choice does not depend on the CPU.
#[inline(always)]
pub fn plan<'a, F: Float>(job: &Job<'a>, lesson: &Lesson<'_, F>) -> Option<&'a Plan> {
    let (plan, rows) = (&job.shape.by_samples, lesson.rows.len());
    let plain = job.learning && job.dropout.is_none() && !job.input_gradient && lesson.built_in.is_some();
    // Fitted to where the other layout is the quicker one, in `benches/sweep.rs`.
    let pays = rows <= MAX_UNITS * F::LANES && job.shape.parameters <= 128 * rows + 32;
    (plan.small && plain && pays).then_some(plan)
}

impl<F: Float> ShortStep<'_, F> {
    /// Returns the weighted sum of the samples' losses. Where a vector takes four registers, the gain is not worth
    /// the time to compile it, and this does nothing.
    #[inline(always)]
    pub fn take<V: Vector<Scalar = F>>(&mut self, cpu: Cpu<V>, units: &mut Aligned<F>) -> Option<f64> {
        units.reserve(MAX_UNITS * self.plan.stride * V::LANES);
        if const { V::REGISTERS > 2 } {
            None
        } else if self.lesson.rows.len() <= V::LANES {
            Some(vectorized!(cpu, self.on_units::<V, 1>(cpu, units)))
        } else {
            Some(vectorized!(cpu, self.on_units::<V, MAX_UNITS>(cpu, units)))
        }
    }

    #[inline(always)]
    fn on_units<V: Vector<Scalar = F>, const UNITS: usize>(&mut self, cpu: Cpu<V>, units: &mut [F]) -> f64 {
        let Self { plan, lesson, .. } = *self;
        let job = Job { learning: true, ..Job::new(self.job.shape, self.job.logits) };
        let tile = &mut Tile {
            cpu,
            plan,
            layout: Layout::Samples,
            small: true,
            lines: &mut V::lines_mut(units)[..UNITS * plan.stride],
            stride: plan.stride,
            units: UNITS,
            first: 0,
            rows: (UNITS - 1) * V::LANES + (lesson.rows.len() - 1) % V::LANES + 1,
        };
        let parameters = self.parameters.unwrap_or(self.target);
        job.walk_forward(tile, parameters, &lesson.inputs, &lesson.rows, None);
        job.walk_backward(tile, parameters, Some(lesson));
        job.walk_gradient(tile, true, Part::Whole, self.target, self.add);
        tile.loss()
    }
}
