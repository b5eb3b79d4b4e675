//! The whole of a small network's step on a batch of one or two vectors, in one function.
//!
//! Such a step spends most of its instructions on finding its way. So [`walk`](super::walk) is compiled once more
//! with the layout and the number of units as constants, and with a bound on the widths. The bits are the same.

use super::plan::{Layout, Plan};
use super::tile::Tile;
use super::walk::Part;
use super::{Job, Lesson};
use crate::Float;
use mlp_optim::cpu::{Cpu, Vector};
use mlp_optim::vectorized;

/// The most units of a short step.
pub const MAX_UNITS: usize = 2;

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

impl<F: Float> ShortStep<'_, F> {
    /// Where a vector takes four registers, the gain is not worth the time to compile it.
    #[inline(always)]
    pub fn suits<V: Vector>(&self, _: Cpu<V>) -> bool {
        let Self { job, plan, lesson, .. } = self;
        let plain = job.learning && job.dropout.is_none() && !job.input_gradient && lesson.built_in.is_some();
        (const { V::REGISTERS <= 2 }) && plan.small && plain && lesson.rows.len() <= MAX_UNITS * V::LANES
    }

    /// Returns the weighted sum of the samples' losses.
    #[inline(always)]
    pub fn take<V: Vector<Scalar = F>>(&mut self, cpu: Cpu<V>, units: &mut [F]) -> f64 {
        if const { V::REGISTERS > 2 } {
            unreachable!("it does not suit")
        } else if self.lesson.rows.len() <= V::LANES {
            vectorized!(cpu, self.on_units::<V, 1>(cpu, units))
        } else {
            vectorized!(cpu, self.on_units::<V, MAX_UNITS>(cpu, units))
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
        job.forward_inlined(tile, parameters, &lesson.inputs, &lesson.rows, None);
        job.backward_inlined(tile, parameters, Some(lesson));
        job.gradient_inlined(tile, Part::Whole, self.target, self.add);
        tile.loss()
    }
}
