//! A step of plain descent on one sample, straight into the panels.

use super::super::kernels::loss;
use super::packing;
use super::predict::forward;
use crate::activation::Activation;
use crate::architecture::Dense;
use crate::data::{Batch, Matrix, TargetData};
use crate::engine::kernels::activation::{LaneLayout, activation_backward, activation_forward};
use crate::engine::plan::{Across, Plan};
use crate::engine::span::Span;
use crate::engine::walk::Pass;
use crate::float::Float;
use crate::loss::Loss;
use mlp_simd::{Aligned, Cpu, Float as _, MAX_LANES, Vector, dispatch, finish_sums, fold_four};

/// The lines that a layer's values may take. An odd number keeps the layers out of each other's cache sets.
const MAX_LINES: usize = 33;

/// Whether the layers fit, and waste few enough lanes for panels to be quicker than the flat parameters.
pub fn suits<F: Float>(plan: &Plan) -> bool {
    let (layers, flat_lines) = (&plan.architecture.layers, plan.architecture.parameters / F::LANES);
    layers.iter().all(|layer| layer.outputs <= MAX_LINES * F::LANES)
        && packing::lines::<F>(layers) <= flat_lines + flat_lines / 2 + 64 * layers.len()
}

/// The memory for each layer's values, slopes and deltas, and for the targets.
#[inline(always)]
fn stage_lines(layers: &[Dense]) -> usize {
    (3 * layers.len() + 1) * MAX_LINES
}

/// Adds the gradient of the batch's first row to `packed`, as [`descend`](crate::engine::batch::descend) adds it to
/// the parameters, and returns the weighted loss.
#[inline(always)]
pub fn descend_one<F: Float>(
    pass: &Pass<'_>,
    packed: &mut [F],
    batch: &Batch<'_, F>,
    loss: Loss,
    scratch: &mut Aligned<F>,
) -> f64 {
    scratch.reserve(stage_lines(&pass.plan.architecture.layers) * F::LANES + pass.plan.architecture.inputs());
    dispatch!(F, cpu => descend_on(cpu, pass, packed, batch, loss, scratch))
}

#[inline(always)]
fn descend_on<V: Vector<Scalar: Float>>(
    cpu: Cpu<V>,
    pass: &Pass<'_>,
    packed: &mut [V::Scalar],
    batch: &Batch<'_, V::Scalar>,
    loss: Loss,
    scratch: &mut [V::Scalar],
) -> f64 {
    let (layers, row) = (&pass.plan.architecture.layers[..], batch.rows.get(0));
    let last = pass.plan.architecture.last();
    let lanes = |layer: &Dense| LaneLayout { cpu, across: Across::Features, width: layer.outputs };
    // The bound changes nothing, and spares the checks on slicing a stage.
    let lines = |layer: &Dense| ((layer.outputs - 1) / V::LANES).min(MAX_LINES - 1) + 1;
    let activation = |index: usize| {
        if pass.logits && index + 1 == layers.len() { Activation::Linear } else { layers[index].activation }
    };
    let (scratch, copy) = scratch.split_at_mut(stage_lines(layers) * V::LANES);
    let [stages @ .., targets] = V::lines_mut(scratch).as_chunks_mut::<MAX_LINES>().0 else { unreachable!() };
    // Each layer's values, slopes and deltas.
    let (stages, targets) =
        (stages.as_chunks_mut::<3>().0.span_mut(0, layers.len()), &mut targets[..lines(last)]);

    let sample = inputs_of(&batch.inputs, row, copy);

    let (mut input, mut unread) = (sample, V::lines(packed));
    for (index, (layer, [values, slopes, _])) in layers.iter().zip(&mut *stages).enumerate() {
        let values = &mut values[..lines(layer)];
        forward(cpu, &mut unread, input, values);
        activation_forward(lanes(layer), activation(index), values, &mut slopes[..lines(layer)]);
        input = V::scalars(values).span(0, layer.outputs);
    }

    // Here it runs while the last activation is under way.
    gather_targets(cpu, &batch.targets, row, last.outputs, targets);
    let weight = if batch.weights.are_given() { batch.weights.relative(&batch.targets, row) } else { 1.0 };
    let [values, _, deltas] = &mut stages[layers.len() - 1];
    let (values, deltas) = (&mut values[..lines(last)], &mut deltas[..lines(last)]);
    lanes(last).pad(values, V::Scalar::default());
    let losses =
        loss::built_in(lanes(last), loss, values, targets, deltas, cpu.constant(weight * batch.scale));

    let (mut end, packed) = (packed.len() / V::LANES - unread.len(), V::lines_mut(packed));
    for (index, layer) in layers.iter().enumerate().rev() {
        let [before @ .., [values, slopes, deltas]] = &mut stages[..=index] else { unreachable!() };
        let deltas = &mut deltas[..lines(layer)];
        end -= deltas.len() * (1 + layer.inputs);
        let (panels, mut input) = (&mut packed[end..], sample);
        let mut input_deltas = &mut [][..];
        if let Some([values, _, deltas]) = before.last_mut() {
            (input, input_deltas) =
                (V::scalars(values).span(0, layer.inputs), &mut deltas[..lines(&layers[index - 1])]);
        }
        // A small layer is spared the loops, and its deltas stay in registers.
        macro_rules! go_back {
            ($deltas:expr) => {{
                let deltas = $deltas;
                activation_backward(lanes(layer), activation(index), values, slopes, deltas);
                back_through(cpu, panels, input, deltas, input_deltas);
            }};
        }
        match deltas {
            [a] => go_back!(&mut [*a]),
            [a, b] => go_back!(&mut [*a, *b]),
            _ => go_back!(deltas),
        }
    }
    if weight == 0.0 { 0.0 } else { weight * losses.to_line().as_ref()[0].widen() }
}

/// The row itself if it is contiguous, and otherwise its `copy`.
#[inline(always)]
fn inputs_of<'a, F: Float>(inputs: &Matrix<'a, F>, row: usize, copy: &'a mut [F]) -> &'a [F] {
    let width = inputs.view.ncols();
    if let Some(flat) = inputs.flat {
        return flat.span(row * width, width);
    }
    copy_row(&TargetData::Values(*inputs), row, &mut copy[..width]);
    &copy[..width]
}

/// Fills `lines` with a row of `width` targets, and zeros after them.
#[inline(always)]
fn gather_targets<V: Vector<Scalar: Float>>(
    cpu: Cpu<V>,
    targets: &TargetData<'_, V::Scalar>,
    row: usize,
    width: usize,
    lines: &mut [V::Line],
) {
    match targets {
        TargetData::Values(Matrix { flat: Some(flat), .. })
            if flat.len() >= row * width + lines.len() * V::LANES =>
        {
            for (index, line) in lines.iter_mut().enumerate() {
                let values = cpu.load(flat.span(row * width + index * V::LANES, V::LANES));
                *line = cpu.first(width - index * V::LANES, values, cpu.zero()).to_line();
            }
        }
        _ => {
            lines[lines.len() - 1] = cpu.zero().to_line();
            copy_row(targets, row, V::scalars_mut(lines).span_mut(0, width));
        }
    }
}

/// Out of line, so that it costs the usual case no registers.
#[inline(never)]
fn copy_row<F: Float>(from: &TargetData<'_, F>, row: usize, to: &mut [F]) {
    from.copy_row(row, to);
}

/// Overwrites `input_deltas` with `Wᵀ δ`, and then adds `δ xᵀ` to the weights and `δ` to the biases.
#[inline(always)]
fn back_through<V: Vector>(
    cpu: Cpu<V>,
    panels: &mut [V::Line],
    input: &[V::Scalar],
    deltas: &[V::Line],
    input_deltas: &mut [V::Line],
) {
    let (width, size) = (input.len(), 1 + input.len());
    for (index, target) in input_deltas.iter_mut().enumerate() {
        // Reads run into the next panel.
        let (first, mut sums) = (index * V::LANES, [cpu.constant(-0.0); MAX_LANES]);
        for (panel, delta) in deltas.iter().enumerate() {
            let lines = panels.span(panel * size + 1 + first, V::LANES);
            for k in 0..V::LANES {
                sums[k] = cpu.read(&lines[k]).mul_add(cpu.read(delta), sums[k]);
            }
        }
        let folded = array_of!(4, |four| fold_four(sums.as_chunks().0[four]));
        *target = cpu.first(width - first, finish_sums(folded), cpu.zero()).to_line();
    }
    for (panel, delta) in deltas.iter().enumerate() {
        let (panel, delta) = (panels.span_mut(panel * size, size), cpu.read(delta));
        panel[0] = (cpu.read(&panel[0]) + delta).to_line();
        let (panel, input) = (panel[1..].as_chunks_mut::<8>(), input.as_chunks::<8>());
        for (lines, input) in panel.0.iter_mut().zip(input.0) {
            for k in 0..8 {
                lines[k] = cpu.splat(input[k]).mul_add(delta, cpu.read(&lines[k])).to_line();
            }
        }
        for (line, &input) in panel.1.iter_mut().zip(input.1) {
            *line = cpu.splat(input).mul_add(delta, cpu.read(line)).to_line();
        }
    }
}
