//! Every optimizer's arithmetic, as one pass over the parameters.

use core::ops::Range;
use mlp_simd::scan;
use mlp_simd::{Cpu, Four, Lanewise, Vector, threads};
use mlp_simd::{Float, Vectorized, dispatch, precompiled};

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

impl<F> Slices<'_, F> {
    #[inline(always)]
    fn reborrow(&mut self) -> Slices<'_, F> {
        let [first, second] = &mut self.state;
        Slices { parameters: self.parameters, gradient: self.gradient, state: [first, second] }
    }
}

/// Applies the rule. At a result that is not finite it stops, without storing that, and returns its index.
#[inline]
pub fn sweep<F: Float>(rule: &Rule, slices: &mut Slices<'_, F>) -> Result<(), usize> {
    type Sweep<F> = fn(&Rule, &mut Slices<'_, F>) -> Result<(), usize>;
    static SINGLE: Sweep<f32> = on_threads;
    static DOUBLE: Sweep<f64> = on_threads;
    precompiled::<Sweep<F>>(&SINGLE, &DOUBLE)(rule, slices)
}

fn on_threads<F: Vectorized>(rule: &Rule, slices: &mut Slices<'_, F>) -> Result<(), usize> {
    // A square root, a division and seven trips to memory cost about as much as 16 multiply-adds.
    let work_per_vector = if matches!(rule, Rule::Sgd { .. }) { 4 } else { 16 };
    match threads::helpers(slices.parameters.len() / F::LANES * work_per_vector) {
        1 => alone(rule, slices),
        helpers => share(rule, slices, helpers),
    }
}

#[inline]
fn alone<F: Vectorized>(rule: &Rule, slices: &mut Slices<'_, F>) -> Result<(), usize> {
    dispatch!(F, cpu => apply(cpu, rule, slices))
}

#[inline(never)]
fn share<F: Vectorized>(rule: &Rule, slices: &mut Slices<'_, F>, helpers: usize) -> Result<(), usize> {
    let run = |mut part: Part<'_, F>| alone(rule, &mut part.slices).map_err(|index| part.start + index);
    threads::share(helpers, Part { start: 0, slices: slices.reborrow() }, &run, Result::and)
}

/// A thread's share of the slices, in whole vectors.
struct Part<'a, F> {
    start: usize,
    slices: Slices<'a, F>,
}

impl<F: Vectorized> threads::Divisible for Part<'_, F> {
    fn pieces(&self) -> usize {
        self.slices.parameters.len().div_ceil(F::LANES)
    }

    fn split_at(self, piece: usize) -> (Self, Self) {
        let Self { start, slices: mut rest } = self;
        let middle = piece * F::LANES;
        let slices = Slices {
            parameters: rest.parameters.split_off_mut(..middle).unwrap_or_default(),
            gradient: rest.gradient.split_off(..middle).unwrap_or_default(),
            state: rest.state.each_mut().map(|state| state.split_off_mut(..middle).unwrap_or_default()),
        };
        (Self { start, slices }, Self { start: start + middle, slices: rest })
    }
}

#[inline(always)]
fn apply<V: Vector>(cpu: Cpu<V>, rule: &Rule, slices: &mut Slices<'_, V::Scalar>) -> Result<(), usize> {
    // Each formula is compiled for one vector, and for four at a time.
    macro_rules! each {
        (|$cpu:ident, $w:ident, $g:ident, $state:pat_param| $body:expr) => {
            pass(cpu, slices, each!(@ cpu, V, $cpu, $w, $g, $state, $body), each!(@ cpu.doubled().doubled(), Four<V>, $cpu, $w, $g, $state, $body))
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
        Rule::Momentum { rate, momentum, look_ahead } => each!(|cpu, w, g, [v]| {
            let (momentum, push) = (cpu.constant(momentum), g * cpu.constant(-rate));
            let v = momentum.mul_add(v, push);
            (w + if look_ahead { momentum.mul_add(v, push) } else { v }, [v])
        }),
        Rule::Adam { rate, beta1, beta2, epsilon, keep } => each!(|cpu, w, g, [m, v]| {
            let m = cpu.constant(1.0 - beta1).mul_add(g, cpu.constant(beta1) * m);
            let v = (cpu.constant(1.0 - beta2) * g).mul_add(g, cpu.constant(beta2) * v);
            let direction = m / (v.sqrt() + cpu.constant(epsilon));
            (direction.mul_add(cpu.constant(-rate), w * cpu.constant(keep)), [m, v])
        }),
        Rule::RmsProp { rate, rho, epsilon } => each!(|cpu, w, g, [v]| {
            let v = (cpu.constant(1.0 - rho) * g).mul_add(g, cpu.constant(rho) * v);
            ((g / (v.sqrt() + cpu.constant(epsilon))).mul_add(cpu.constant(-rate), w), [v])
        }),
        Rule::Rprop { first, shrink, grow, smallest, largest } => each!(|cpu, w, g, [step, previous]| {
            let (zero, one) = (cpu.zero(), cpu.constant(1.0));
            let (smallest, largest) = (cpu.constant(smallest), cpu.constant(largest));
            // Signs, not gradients, are multiplied: the product of two small gradients would underflow.
            let sign = Lanewise::select(g.eq(zero), zero, one.copysign(g));
            let (held, turned) = (zero.lt(sign * previous), (sign * previous).lt(zero));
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

/// Replaces each vector of parameters and its `N` vectors of state by `rule(parameters, gradient, state)`.
#[inline(always)]
fn pass<V: Vector, const N: usize>(
    cpu: Cpu<V>,
    slices: &mut Slices<'_, V::Scalar>,
    rule: impl Fn(V, V, [V; N]) -> (V, [V; N]) + Copy,
    fourfold_rule: impl Fn(Four<V>, Four<V>, [Four<V>; N]) -> (Four<V>, [Four<V>; N]),
) -> Result<(), usize> {
    // A copy, whose fields stay in registers.
    let mut slices = slices.reborrow();
    let len = slices.parameters.len();
    if len == 0 {
        return Ok(());
    }
    // The last vector overlaps the one before it. It is read before anything is written, so both write the same.
    let (last, mut old) = (len.saturating_sub(V::LANES), [cpu.zero(); N]);
    for i in 0..N {
        old[i] = cpu.load_partial(&slices.state[i][last..len]);
    }
    let (w, new) = rule(
        cpu.load_partial(&slices.parameters[last..]),
        cpu.load_partial(&slices.gradient[last..len]),
        old,
    );

    let (mut start, end) = (0, last.next_multiple_of(V::LANES));
    if const { V::REGISTERS == 1 } && end >= 4 * V::LANES {
        start = end - end % (4 * V::LANES);
        whole_lines(cpu.doubled().doubled(), &mut slices, 0..start, fourfold_rule)?;
    }
    whole_lines(cpu, &mut slices, start..end, rule)?;

    check_state(cpu, last, new)?;
    check(cpu, last, w)?;
    cpu.flush_finite(w).store_partial(&mut slices.parameters[last..]);
    for i in 0..N {
        cpu.flush_finite(new[i]).store_partial(&mut slices.state[i][last..len]);
    }
    Ok(())
}

#[inline(always)]
fn whole_lines<V: Lanewise, const N: usize>(
    cpu: Cpu<V>,
    Slices { parameters, gradient, state: [first, second] }: &mut Slices<'_, V::Scalar>,
    range: Range<usize>,
    rule: impl Fn(V, V, [V; N]) -> (V, [V; N]),
) -> Result<(), usize> {
    let (parameters, gradient) =
        (V::lines_mut(&mut parameters[range.clone()]), V::lines(&gradient[range.clone()]));
    let used = |index: usize| if index < N { range.clone() } else { 0..0 };
    let state = [V::lines_mut(&mut first[used(0)]), V::lines_mut(&mut second[used(1)])];
    for (line, (w, g)) in parameters.iter_mut().zip(gradient).enumerate() {
        let mut old = [cpu.zero(); N];
        for i in 0..N {
            old[i] = cpu.read(&state[i][line]);
        }
        let (moved, new) = rule(cpu.read(w), cpu.read(g), old);
        check_state(cpu, range.start + line * V::LANES, new)?;
        for i in 0..N {
            state[i][line] = cpu.flush_finite(new[i]).to_line();
        }
        check(cpu, range.start + line * V::LANES, moved)?;
        *w = cpu.flush_finite(moved).to_line();
    }
    Ok(())
}

/// An infinite mean square would stall its parameter for good, though the parameter itself stays finite. In each
/// rule, all state is finite if its last part is.
#[inline(always)]
fn check_state<V: Lanewise, const N: usize>(cpu: Cpu<V>, at: usize, state: [V; N]) -> Result<(), usize> {
    if N == 0 { Ok(()) } else { check(cpu, at, state[N - 1]) }
}

#[inline(always)]
fn check<V: Lanewise>(cpu: Cpu<V>, at: usize, probe: V) -> Result<(), usize> {
    if cpu.is_finite(probe) {
        return Ok(());
    }
    Err(at + scan::first_non_finite(V::scalars(&[probe.to_line()])).unwrap_or(0))
}
