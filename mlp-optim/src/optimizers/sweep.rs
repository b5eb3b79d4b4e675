//! Every optimizer's arithmetic, as one pass over the parameters.

use crate::cpu::{Cpu, Vector, threads};
use crate::float::Kernels;
use crate::{Float, dispatch};

/// One step of an optimizer, with the numbers that it needs.
#[derive(Clone, Copy)]
pub enum Rule {
    Sgd { rate: f64 },
    Momentum { rate: f64, momentum: f64, look_ahead: bool },
    Adam { rate: f64, beta1: f64, beta2: f64, epsilon: f64, keep: f64 },
    RmsProp { rate: f64, rho: f64, epsilon: f64 },
    Rprop { first: f64, shrink: f64, grow: f64, smallest: f64, largest: f64 },
}

/// Slices of one length. Those of `state` that the rule does not use are empty.
pub struct Slices<'a, F> {
    pub parameters: &'a mut [F],
    pub gradient: &'a [F],
    pub state: [&'a mut [F]; 2],
}

/// Applies the rule. On a result that is not finite it stores nothing there, and returns its index.
#[inline]
pub fn sweep<F: Float>(rule: &Rule, slices: Slices<'_, F>) -> Result<(), usize> {
    // A square root, a division and seven trips to memory cost about as much as 16 multiply-adds.
    let work_per_vector = if matches!(rule, Rule::Sgd { .. }) { 4 } else { 16 };
    match threads::helpers(slices.parameters.len() / F::LANES * work_per_vector) {
        1 => dispatch!(F, cpu => apply(cpu, rule, slices)),
        helpers => share(rule, slices, helpers),
    }
}

fn share<F: Float>(rule: &Rule, slices: Slices<'_, F>, helpers: usize) -> Result<(), usize> {
    let middle = (slices.parameters.len() / 2).next_multiple_of(F::LANES);
    let (parameters, gradient) = (slices.parameters.split_at_mut(middle), slices.gradient.split_at(middle));
    let [a, b] = slices.state.map(|state| state.split_at_mut(middle.min(state.len())));
    let half = |slices, helpers| match helpers {
        1 => dispatch!(F, cpu => apply(cpu, rule, slices)),
        _ => share(rule, slices, helpers),
    };
    let (left, right) = threads::join(
        || half(Slices { parameters: parameters.0, gradient: gradient.0, state: [a.0, b.0] }, helpers / 2),
        || half(Slices { parameters: parameters.1, gradient: gradient.1, state: [a.1, b.1] }, helpers / 2),
    );
    left.and(right.map_err(|index| middle + index))
}

#[inline(always)]
fn apply<V: Vector>(cpu: Cpu<V>, rule: &Rule, slices: Slices<'_, V::Scalar>) -> Result<(), usize> {
    let (zero, one) = (cpu.zero(), cpu.constant(1.0));
    macro_rules! each {
        (|$w:ident, $g:ident, $state:pat_param| $body:expr) => {
            pass(
                cpu,
                slices,
                #[inline(always)]
                |$w: V, $g: V, $state| $body,
            )
        };
    }
    match *rule {
        Rule::Sgd { rate } => each!(|w, g, []| (g.mul_add(cpu.constant(-rate), w), [])),
        Rule::Momentum { rate, momentum, look_ahead } => each!(|w, g, [v]| {
            let (momentum, push) = (cpu.constant(momentum), g * cpu.constant(-rate));
            let v = momentum.mul_add(v, push);
            (w + if look_ahead { momentum.mul_add(v, push) } else { v }, [v])
        }),
        Rule::Adam { rate, beta1, beta2, epsilon, keep } => each!(|w, g, [m, v]| {
            let m = cpu.constant(beta1).mul_add(m, cpu.constant(1.0 - beta1) * g);
            let v = cpu.constant(beta2).mul_add(v, cpu.constant(1.0 - beta2) * g * g);
            let direction = m / (v.sqrt() + cpu.constant(epsilon));
            (direction.mul_add(cpu.constant(-rate), w * cpu.constant(keep)), [m, v])
        }),
        Rule::RmsProp { rate, rho, epsilon } => each!(|w, g, [v]| {
            let v = cpu.constant(rho).mul_add(v, cpu.constant(1.0 - rho) * g * g);
            ((g / (v.sqrt() + cpu.constant(epsilon))).mul_add(cpu.constant(-rate), w), [v])
        }),
        Rule::Rprop { first, shrink, grow, smallest, largest } => each!(|w, g, [step, previous]| {
            let (smallest, largest) = (cpu.constant(smallest), cpu.constant(largest));
            // Signs, not gradients, are multiplied: the product of two small gradients would underflow.
            let sign = V::select(g.eq(zero), zero, one.copysign(g));
            let (held, turned) = (zero.lt(sign * previous), (sign * previous).lt(zero));
            let step = V::select(step.eq(zero), cpu.constant(first), step)
                * V::select(held, cpu.constant(grow), V::select(turned, cpu.constant(shrink), one));
            let step = V::select(step.lt(smallest), smallest, V::select(largest.lt(step), largest, step));
            let sign = V::select(turned, zero, sign);
            // g × 0 lets a non-finite gradient show.
            (g.mul_add(zero, w - sign * step), [step, sign])
        }),
    }
}

/// Replaces each vector of parameters and its `N` vectors of state by `rule(parameters, gradient, state)`.
#[inline(always)]
fn pass<V: Vector, const N: usize>(
    cpu: Cpu<V>,
    Slices { parameters, gradient, mut state }: Slices<'_, V::Scalar>,
    rule: impl Fn(V, V, [V; N]) -> (V, [V; N]),
) -> Result<(), usize> {
    let len = parameters.len();
    let (gradient, mut old) = (&gradient[..len], [cpu.zero(); N]);
    if len == 0 {
        return Ok(());
    }

    // The last vector overlaps the one before it. It is read before anything is written, so both write the same.
    let last = len.saturating_sub(V::LANES);
    for i in 0..N {
        state[i] = &mut core::mem::take(&mut state[i])[..len];
        old[i] = cpu.load_partial(&state[i][last..]);
    }
    let ending = rule(cpu.load_partial(&parameters[last..]), cpu.load_partial(&gradient[last..]), old);

    for at in (0..last).step_by(V::LANES) {
        for i in 0..N {
            old[i] = cpu.load(&state[i][at..]);
        }
        let (w, new) = rule(cpu.load(&parameters[at..]), cpu.load(&gradient[at..]), old);
        check(cpu, at, w, new)?;
        cpu.flush(w).store(&mut parameters[at..]);
        for i in 0..N {
            cpu.flush(new[i]).store(&mut state[i][at..]);
        }
    }

    let (w, new) = ending;
    check(cpu, last, w, new)?;
    cpu.flush(w).store_partial(&mut parameters[last..]);
    for i in 0..N {
        cpu.flush(new[i]).store_partial(&mut state[i][last..]);
    }
    Ok(())
}

#[inline(always)]
fn check<V: Vector, const N: usize>(cpu: Cpu<V>, at: usize, w: V, state: [V; N]) -> Result<(), usize> {
    // An infinite mean square would stall its parameter for good, though the parameter itself stays finite.
    let probe = if let Some(&last) = state.last() { last.mul_add(cpu.zero(), w) } else { w };
    if cpu.is_finite(probe) {
        return Ok(());
    }
    Err(at + V::Scalar::first_non_finite(probe.to_line().as_ref()).unwrap_or(0))
}
