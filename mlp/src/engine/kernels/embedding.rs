//! The input stage: tables of categories, periodic embeddings, and columns that pass unchanged.
//!
//! With features across the lanes, a column's values need not start on a line. So these kernels
//! work on a slot's scalars. In either layout, a sample's feature `f` lies there at
//! `f × rows_per_block + lane`.

use crate::architecture::{EmbeddedColumn, Embedding, plain_columns, row_of_code};
use crate::engine::kernels::dense::gradient::{Gradient, Write};
use crate::engine::kernels::lane_layout::LaneLayout;
use crate::engine::kernels::waves::{self, Waves};
use crate::engine::layout::Slots;
use crate::engine::tile::Tile;
use core::f64::consts::TAU;
use mlp_simd::math::sin_cos;
use mlp_simd::{Float as _, NotFinite, Vector, vectorized};

/// The scalars of slots that start at these lines, in any order.
#[inline(always)]
fn scalars_of<'a, V: Vector, const N: usize>(
    block: &'a mut [V::Line],
    slots: [(usize, &Slots); N],
) -> [&'a mut [V::Scalar]; N] {
    let ranges = slots.map(|(start, slots)| start..start + slots.lines);
    let lines = block.get_disjoint_mut(ranges);
    lines.expect("slots do not overlap").map(V::scalars_mut)
}

/// Overwrites the output's values. A code that is out of range fails as a NaN among the inputs
/// would. `parameters` are the network's.
#[inline(never)]
pub fn forward<V: Vector>(
    mut tile: Tile<'_, V>,
    embedded: &[EmbeddedColumn],
    parameters: &[V::Scalar],
    input: &Slots,
    output: &Slots,
) -> Result<(), NotFinite> {
    let cpu = tile.cpu;
    let lanes = LaneLayout::of(&tile, output);
    let step = lanes.rows_per_block();
    vectorized!(cpu, {
        let mut verdict = Ok(());
        for (block, _) in tile.each_block() {
            let [inputs, outputs] =
                scalars_of::<V, 2>(block, [(input.value, input), (output.value, output)]);
            for run in plain_columns(embedded, input.width) {
                outputs[run.first_output * step..][..run.count * step]
                    .copy_from_slice(&inputs[run.first_column * step..][..run.count * step]);
            }
            for it in embedded {
                let parameters = &parameters[it.start..];
                let values =
                    &mut outputs[it.first_output * step..][..it.embedding.outputs() * step];
                match it.embedding {
                    Embedding::Categories { count, width } => {
                        let codes = &inputs[it.column * step..][..step];
                        verdict = verdict.and(look_up(&parameters[..count * width], codes, values));
                    }
                    Embedding::Waves { count } => {
                        let x = lanes.feature(inputs, it.column);
                        Waves::new(lanes, count, parameters).forward(x, values);
                    }
                    Embedding::Periodic { .. } => {
                        periodic(lanes, parameters, lanes.feature(inputs, it.column), values);
                    }
                }
            }
            lanes.pad(V::lines_mut(outputs), V::Scalar::default());
        }
        verdict
    })
}

/// Copies a row of `table` for each of the `codes`, into that code's lane.
#[inline(always)]
fn look_up<F: mlp_simd::Float>(
    table: &[F],
    codes: &[F],
    values: &mut [F],
) -> Result<(), NotFinite> {
    let step = codes.len();
    let width = values.len() / step;
    let count = table.len() / width;
    let mut verdict = Ok(());
    for (lane, code) in codes.iter().enumerate() {
        let row = row_of_code(code.widen(), count).unwrap_or_else(|| {
            verdict = Err(NotFinite);
            0
        });
        for (feature, &value) in table[row * width..][..width].iter().enumerate() {
            values[feature * step + lane] = value;
        }
    }
    verdict
}

/// Fills the first half of `values` with `cos(2π f x)`, and the second with `sin(2π f x)`.
#[inline(always)]
fn periodic<V: Vector>(
    lanes: LaneLayout<V>,
    frequencies: &[V::Scalar],
    x: V,
    values: &mut [V::Scalar],
) {
    let cpu = lanes.cpu;
    let (cosines, sines) = values.split_at_mut(values.len() / 2);
    for line in 0..cosines.len().div_ceil(V::LANES) {
        let angle = lanes.per_feature(frequencies, line) * cpu.constant(TAU) * x;
        let (sin, cos) = sin_cos(cpu, angle);
        cos.store_partial(&mut cosines[line * V::LANES..]);
        sin.store_partial(&mut sines[line * V::LANES..]);
    }
}

/// Whether the deltas of the network's inputs will be read.
#[derive(Clone, Copy, PartialEq)]
pub enum InputDeltas {
    Wanted,
    Unused,
}

/// Overwrites the output's terms with the frequencies' gradient. Those of a column start where its
/// values do. The input's deltas are right only under [`InputDeltas::Wanted`].
#[inline(never)]
pub fn backward<V: Vector>(
    mut tile: Tile<'_, V>,
    embedded: &[EmbeddedColumn],
    parameters: &[V::Scalar],
    input: &Slots,
    output: &Slots,
    input_deltas: InputDeltas,
) {
    let is_periodic = |it: &EmbeddedColumn| matches!(it.embedding, Embedding::Periodic { .. });
    if input_deltas == InputDeltas::Unused && !embedded.iter().any(is_periodic) {
        return;
    }
    let cpu = tile.cpu;
    let lanes = LaneLayout::of(&tile, output);
    let step = lanes.rows_per_block();
    vectorized!(cpu, {
        for (block, _) in tile.each_block() {
            let slots = [
                (input.value, input),
                (input.delta, input),
                (output.value, output),
                (output.delta, output),
                (output.terms, output),
            ];
            let [inputs, input_deltas, values, deltas, terms] = scalars_of::<V, 5>(block, slots);
            for run in plain_columns(embedded, input.width) {
                input_deltas[run.first_column * step..][..run.count * step]
                    .copy_from_slice(&deltas[run.first_output * step..][..run.count * step]);
            }
            for it in embedded {
                let mut input_delta = cpu.zero();
                if let Embedding::Waves { count } = it.embedding {
                    let x = lanes.feature(inputs, it.column);
                    let waves = Waves::new(lanes, count, &parameters[it.start..]);
                    input_delta = waves.backward(x, &deltas[it.first_output * step..]);
                }
                if let Embedding::Periodic { frequencies, .. } = it.embedding {
                    let first = it.first_output * step;
                    let half = frequencies * step;
                    input_delta = periodic_backward(
                        lanes,
                        &parameters[it.start..],
                        lanes.feature(inputs, it.column),
                        &values[first..][..2 * half],
                        &deltas[first..][..2 * half],
                        &mut terms[first..][..half],
                    );
                }
                input_delta.store_partial(&mut input_deltas[it.column * step..][..step]);
            }
        }
    })
}

/// Returns the delta of `x`, and overwrites `terms` with that of each frequency.
#[inline(always)]
fn periodic_backward<V: Vector>(
    lanes: LaneLayout<V>,
    frequencies: &[V::Scalar],
    x: V,
    values: &[V::Scalar],
    deltas: &[V::Scalar],
    terms: &mut [V::Scalar],
) -> V {
    let cpu = lanes.cpu;
    let (cosines, sines) = values.split_at(terms.len());
    let (cosine_deltas, sine_deltas) = deltas.split_at(terms.len());
    let mut sum = cpu.zero();
    for line in 0..terms.len().div_ceil(V::LANES) {
        let first = line * V::LANES;
        let rising = cpu.load_partial(&sine_deltas[first..]) * cpu.load_partial(&cosines[first..]);
        let falling = cpu.load_partial(&cosine_deltas[first..]) * cpu.load_partial(&sines[first..]);
        // The derivative for the product `f x`.
        let delta = (rising - falling) * cpu.constant(TAU);
        (delta * x).store_partial(&mut terms[first..]);
        sum = delta.mul_add(lanes.per_feature(frequencies, line), sum);
    }
    lanes.sum(sum)
}

/// The gradient of a column's tensor, with which `target` starts.
pub fn gradient<V: Vector>(
    gradient: Gradient<'_, V>,
    embedded: &EmbeddedColumn,
    parameters: &[V::Scalar],
    target: &mut [V::Scalar],
) {
    match embedded.embedding {
        Embedding::Waves { count } => waves::gradient(
            gradient,
            embedded,
            count,
            &parameters[embedded.start..],
            target,
        ),
        Embedding::Categories { count, width } => {
            add_to_table(gradient, embedded, count, &mut target[..count * width]);
        }
        Embedding::Periodic { frequencies, .. } => {
            let features = embedded.first_output..embedded.first_output + frequencies;
            gradient.sums_apart(gradient.output.terms, features, target);
        }
    }
}

/// Adds each sample's deltas to the row of its code, in the order of the samples.
fn add_to_table<V: Vector>(
    gradient: Gradient<'_, V>,
    embedded: &EmbeddedColumn,
    count: usize,
    table: &mut [V::Scalar],
) {
    if gradient.write == Write::Overwrite {
        table.fill(V::Scalar::default());
    }
    let step = gradient.across.rows_per_block(V::LANES);
    let width = table.len() / count;
    for (index, block) in gradient.lines.chunks(gradient.stride).enumerate() {
        let codes = &V::scalars(&block[gradient.input.value..])[embedded.column * step..];
        let deltas = &V::scalars(&block[gradient.output.delta..])[embedded.first_output * step..];
        for lane in 0..step.min(gradient.rows - index * step) {
            let row = row_of_code(codes[lane].widen(), count).expect("the codes were checked");
            for (feature, sum) in table[row * width..][..width].iter_mut().enumerate() {
                *sum += deltas[feature * step + lane];
            }
        }
    }
}
