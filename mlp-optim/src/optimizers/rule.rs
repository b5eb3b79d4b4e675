//! Every optimizer's arithmetic, for one vector of parameters.

use super::pass::{Slices, pass};
use mlp_simd::{Cpu, Four, Lanewise, Vector};

/// One step of an optimizer, with the numbers that it needs.
///
/// The pass looks only at the new parameter and at the last part of the state. So in each formula,
/// a gradient or an earlier part that is not finite must make one of those two not finite.
#[derive(Clone, Copy)]
pub enum Rule {
    Sgd {
        rate: f64,
    },
    Momentum {
        rate: f64,
        momentum: f64,
    },
    Nesterov {
        rate: f64,
        momentum: f64,
    },
    /// `step_size` and `epsilon` include the bias corrections. `decay_factor` multiplies the
    /// weight.
    Adam {
        step_size: f64,
        beta1: f64,
        beta2: f64,
        epsilon: f64,
        decay_factor: f64,
    },
    RmsProp {
        rate: f64,
        rho: f64,
        epsilon: f64,
    },
    Rprop {
        first: f64,
        shrink: f64,
        grow: f64,
        smallest: f64,
        largest: f64,
    },
}

impl Rule {
    /// The same at a multiple of its learning rate.
    pub fn with_rate_times(mut self, factor: f64) -> Self {
        let (Self::Sgd { rate }
        | Self::Momentum { rate, .. }
        | Self::Nesterov { rate, .. }
        | Self::Adam {
            step_size: rate, ..
        }
        | Self::RmsProp { rate, .. }
        | Self::Rprop { first: rate, .. }) = &mut self;
        *rate *= factor;
        self
    }
}

#[inline(always)]
pub fn apply<V: Vector>(
    cpu: Cpu<V>,
    rule: &Rule,
    slices: &mut Slices<'_, V::Scalar>,
) -> Result<(), usize> {
    // A formula takes parameters, their gradient and their state, and gives the new parameters and
    // state. It is compiled for one vector, and for four at a time.
    macro_rules! each {
        (|$cpu:ident, $w:ident, $g:ident, $state:pat_param| $body:expr) => {
            pass(
                cpu,
                slices,
                each!(@ cpu, V, $cpu, $w, $g, $state, $body),
                each!(@ cpu.doubled().doubled(), Four<V>, $cpu, $w, $g, $state, $body),
            )
        };
        (@ $maker:expr, $type:ty, $cpu:ident, $w:ident, $g:ident, $state:pat_param, $body:expr) => {
            #[inline(always)]
            |$w: $type, $g: $type, $state: [$type; _]| {
                let $cpu = $maker;
                $body
            }
        };
    }
    match *rule {
        Rule::Sgd { rate } => each!(|cpu, w, g, []| (g.mul_add(cpu.constant(-rate), w), [])),
        Rule::Momentum { rate, momentum } => each!(|cpu, w, g, [v]| {
            let v = cpu.constant(momentum).mul_add(v, g * cpu.constant(-rate));
            (w + v, [v])
        }),
        Rule::Nesterov { rate, momentum } => each!(|cpu, w, g, [v]| {
            let push = g * cpu.constant(-rate);
            let v = cpu.constant(momentum).mul_add(v, push);
            (w + cpu.constant(momentum).mul_add(v, push), [v])
        }),
        Rule::Adam {
            step_size,
            beta1,
            beta2,
            epsilon,
            decay_factor,
        } => each!(|cpu, w, g, [m, v]| {
            let m = cpu
                .constant(1.0 - beta1)
                .mul_add(g, cpu.constant(beta1) * m);
            let v = (cpu.constant(1.0 - beta2) * g).mul_add(g, cpu.constant(beta2) * v);
            let decayed = w * cpu.constant(decay_factor);
            let direction = m / (v.sqrt() + cpu.constant(epsilon));
            (direction.mul_add(cpu.constant(-step_size), decayed), [m, v])
        }),
        Rule::RmsProp { rate, rho, epsilon } => each!(|cpu, w, g, [v]| {
            let v = (cpu.constant(1.0 - rho) * g).mul_add(g, cpu.constant(rho) * v);
            (
                (g / (v.sqrt() + cpu.constant(epsilon))).mul_add(cpu.constant(-rate), w),
                [v],
            )
        }),
        Rule::Rprop {
            first,
            shrink,
            grow,
            smallest,
            largest,
        } => each!(|cpu, w, g, [step, previous]| {
            let zero = cpu.zero();
            let one = cpu.constant(1.0);
            let smallest = cpu.constant(smallest);
            let largest = cpu.constant(largest);
            // Signs, not gradients, are multiplied: the product of two small gradients would
            // underflow.
            let sign = Lanewise::select(g.eq(zero), zero, one.copysign(g));
            let held = zero.lt(sign * previous);
            let turned = (sign * previous).lt(zero);
            let step = Lanewise::select(step.eq(zero), cpu.constant(first), step)
                * Lanewise::select(
                    held,
                    cpu.constant(grow),
                    Lanewise::select(turned, cpu.constant(shrink), one),
                );
            let step = Lanewise::select(
                step.lt(smallest),
                smallest,
                Lanewise::select(largest.lt(step), largest, step),
            );
            let sign = Lanewise::select(turned, zero, sign);
            // g × 0 lets a non-finite gradient show.
            (g.mul_add(zero, w - sign * step), [step, sign])
        }),
    }
}
