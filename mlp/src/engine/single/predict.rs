//! The forward product on panels, and the prediction that is made of it.

use crate::engine::kernels::activation::{Spread, activate};
use crate::engine::plan::{Dense, Layout};
use crate::engine::span::Span;
use crate::{Activation, Float};
use mlp_optim::cpu::{Cpu, Vector};
use mlp_optim::dispatch;

/// The room that [`predict_one`] needs for all layers' values.
pub fn room<F: Float>(layers: &[Dense]) -> usize {
    layers.iter().map(|layer| layer.outputs.next_multiple_of(F::LANES)).sum()
}

/// The outputs, or `None` if they or the input are not finite.
#[inline(always)]
pub fn predict_one<'a, F: Float>(
    layers: &[Dense],
    packed: &[F],
    input: &[F],
    logits: bool,
    room: &'a mut [F],
) -> Option<&'a [F]> {
    dispatch!(F, cpu => predict_on(cpu, layers, packed, input, logits, room))
}

#[inline(always)]
fn predict_on<'a, V: Vector>(
    cpu: Cpu<V>,
    layers: &[Dense],
    packed: &[V::Scalar],
    input: &[V::Scalar],
    logits: bool,
    room: &'a mut [V::Scalar],
) -> Option<&'a [V::Scalar]> {
    let (mut packed, mut room) = (V::lines(packed), V::lines_mut(room));
    let (mut poison, mut input, mut outputs) = (cpu.zero(), input, &[][..]);
    for (index, layer) in layers.iter().enumerate() {
        let values = room.split_off_mut(..layer.outputs.div_ceil(V::LANES))?;
        forward(cpu, packed.split_off(..(1 + input.len()) * values.len())?, input, values);
        // An input that is not finite spoils every sum of the first layer, so one line tells.
        if index == 0 {
            poison = cpu.read(&values[0]) * cpu.zero();
        }
        if !(matches!(layer.activation, Activation::Linear) || logits && index + 1 == layers.len()) {
            activate(
                Spread { cpu, layout: Layout::Features, width: layer.outputs },
                layer.activation,
                values,
                &mut [],
            );
        }
        outputs = values;
        input = &V::scalars(outputs)[..layer.outputs];
    }
    for line in outputs {
        poison = cpu.read(line).mul_add(cpu.zero(), poison);
    }
    cpu.is_finite(poison).then_some(&V::scalars(outputs)[..input.len()])
}

/// Overwrites `values` with `W x + b`.
#[inline(always)]
pub(super) fn forward<V: Vector>(
    cpu: Cpu<V>,
    panels: &[V::Line],
    input: &[V::Scalar],
    values: &mut [V::Line],
) {
    let mut done = 0;
    macro_rules! take {
        ($keyword:tt $N:literal, $CHAINS:literal) => {
            $keyword values.len() - done >= $N {
                multiply::<V, $N, $CHAINS>(cpu, panels, done, input, values.span_mut(done, $N));
                done += $N;
            }
        };
    }
    take!(while 4, 2);
    take!(if 2, 4);
    take!(if 1, 4);
    debug_assert_eq!(done, values.len());
}

/// `N` lines from the panel `first` on, in `CHAINS` separate sums so that the multiply-adds need not wait for
/// each other.
#[inline(always)]
fn multiply<V: Vector, const N: usize, const CHAINS: usize>(
    cpu: Cpu<V>,
    panels: &[V::Line],
    first: usize,
    input: &[V::Scalar],
    output: &mut [V::Line],
) {
    let panels = array_of!(N, |n| panels.span((first + n) * (1 + input.len()), 1 + input.len()));
    let mut sums = [[cpu.zero(); N]; CHAINS];
    sums[0] = array_of!(N, |n| cpu.read(&panels[n][0]));
    let (whole, rest) = input.as_chunks::<CHAINS>();
    let weights = array_of!(N, |n| panels[n][1..].as_chunks::<CHAINS>());
    let weights = array_of!(N, |n| (weights[n].0.span(0, whole.len()), weights[n].1));
    for (k, input) in whole.iter().enumerate() {
        for chain in 0..CHAINS {
            for n in 0..N {
                sums[chain][n] =
                    cpu.splat(input[chain]).mul_add(cpu.read(&weights[n].0[k][chain]), sums[chain][n]);
            }
        }
    }
    for chain in 0..CHAINS - 1 {
        if let Some(&input) = rest.get(chain) {
            for n in 0..N {
                sums[chain][n] = cpu.splat(input).mul_add(cpu.read(&weights[n].1[chain]), sums[chain][n]);
            }
        }
    }
    for n in 0..N {
        let pair = sums[0][n] + sums[1][n];
        output[n] =
            if CHAINS == 2 { pair } else { pair + (sums[CHAINS - 2][n] + sums[CHAINS - 1][n]) }.to_line();
    }
}
