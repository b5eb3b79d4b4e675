//! One pass over the parameters and their state, which stores only what is finite.

use core::ops::Range;
use mlp_simd::{Cpu, Four, Lanewise, Vector, scan};

/// Slices of one length. Those of `state` that the rule does not use are empty.
pub struct Slices<'a, F> {
    pub parameters: &'a mut [F],
    pub gradient: &'a [F],
    pub state: [&'a mut [F]; 2],
}

impl<F> Slices<'_, F> {
    #[inline(always)]
    pub fn reborrow(&mut self) -> Slices<'_, F> {
        let [first, second] = &mut self.state;
        Slices {
            parameters: self.parameters,
            gradient: self.gradient,
            state: [first, second],
        }
    }
}

/// Replaces each vector of parameters and its `N` vectors of state by
/// `rule(parameters, gradient, state)`.
#[inline(always)]
pub fn pass<V: Vector, const N: usize>(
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
    // The last vector overlaps the one before it. It is read before anything is written, so both
    // write the same.
    let last = len.saturating_sub(V::LANES);
    let mut old = [cpu.zero(); N];
    for i in 0..N {
        old[i] = cpu.load_partial(&slices.state[i][last..len]);
    }
    let (w, new) = rule(
        cpu.load_partial(&slices.parameters[last..]),
        cpu.load_partial(&slices.gradient[last..len]),
        old,
    );

    let mut start = 0;
    let end = last.next_multiple_of(V::LANES);
    if const { V::REGISTERS == 1 } && end >= 4 * V::LANES {
        start = end - end % (4 * V::LANES);
        whole_lines(
            cpu.doubled().doubled(),
            &mut slices,
            0..start,
            fourfold_rule,
        )?;
    }
    whole_lines(cpu, &mut slices, start..end, rule)?;

    check_state(cpu, last, new)?;
    check(cpu, last, w)?;
    cpu.flush_finite(w)
        .store_partial(&mut slices.parameters[last..]);
    for i in 0..N {
        cpu.flush_finite(new[i])
            .store_partial(&mut slices.state[i][last..len]);
    }
    Ok(())
}

#[inline(always)]
fn whole_lines<V: Lanewise, const N: usize>(
    cpu: Cpu<V>,
    Slices {
        parameters,
        gradient,
        state: [first, second],
    }: &mut Slices<'_, V::Scalar>,
    range: Range<usize>,
    rule: impl Fn(V, V, [V; N]) -> (V, [V; N]),
) -> Result<(), usize> {
    let parameters = V::lines_mut(&mut parameters[range.clone()]);
    let gradient = V::lines(&gradient[range.clone()]);
    let used = |index: usize| if index < N { range.clone() } else { 0..0 };
    let state = [
        V::lines_mut(&mut first[used(0)]),
        V::lines_mut(&mut second[used(1)]),
    ];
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

/// An infinite mean square would stall its parameter for good, though the parameter itself stays
/// finite. In each rule, all state is finite if its last part is.
#[inline(always)]
fn check_state<V: Lanewise, const N: usize>(
    cpu: Cpu<V>,
    at: usize,
    state: [V; N],
) -> Result<(), usize> {
    if N == 0 {
        Ok(())
    } else {
        check(cpu, at, state[N - 1])
    }
}

#[inline(always)]
fn check<V: Lanewise>(cpu: Cpu<V>, at: usize, probe: V) -> Result<(), usize> {
    if cpu.is_finite(probe) {
        return Ok(());
    }
    Err(at + scan::first_non_finite(V::scalars(&[probe.to_line()])).unwrap_or(0))
}
