//! A rule applied to all parameters, on as many threads as pay.

use super::pass::Slices;
use super::rule::{Rule, apply};
use mlp_simd::{Float, Vectorized, dispatch, precompiled, threads};

/// Applies the rule. At a result that is not finite it stops, without storing that, and returns its
/// index.
#[inline]
pub fn sweep<F: Float>(rule: &Rule, slices: &mut Slices<'_, F>) -> Result<(), usize> {
    type Sweep<F> = fn(&Rule, &mut Slices<'_, F>) -> Result<(), usize>;
    static SINGLE: Sweep<f32> = on_threads;
    static DOUBLE: Sweep<f64> = on_threads;
    precompiled::<Sweep<F>>(&SINGLE, &DOUBLE)(rule, slices)
}

fn on_threads<F: Vectorized>(rule: &Rule, slices: &mut Slices<'_, F>) -> Result<(), usize> {
    // A square root, a division and seven trips to memory cost about as much as 16 multiply-adds.
    let work_per_vector = if matches!(rule, Rule::Sgd { .. }) {
        4
    } else {
        16
    };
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
fn share<F: Vectorized>(
    rule: &Rule,
    slices: &mut Slices<'_, F>,
    helpers: usize,
) -> Result<(), usize> {
    let run =
        |mut part: Part<'_, F>| alone(rule, &mut part.slices).map_err(|index| part.start + index);
    threads::share(
        helpers,
        Part {
            start: 0,
            slices: slices.reborrow(),
        },
        &run,
        Result::and,
    )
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
        let Self {
            start,
            slices: mut rest,
        } = self;
        let middle = piece * F::LANES;
        let slices = Slices {
            parameters: rest.parameters.split_off_mut(..middle).unwrap_or_default(),
            gradient: rest.gradient.split_off(..middle).unwrap_or_default(),
            state: rest
                .state
                .each_mut()
                .map(|state| state.split_off_mut(..middle).unwrap_or_default()),
        };
        (
            Self { start, slices },
            Self {
                start: start + middle,
                slices: rest,
            },
        )
    }
}
