//! Plain descent on one sample at a time, straight into [`panels`]. The flat parameters lag behind
//! meanwhile.
//!
//! Gain: 2.2 × for `fit` on `online`.

use super::panels;
use crate::architecture::{Architecture, Stage};
use crate::data::{Batch, Matrix, TargetData};
use crate::engine::kernels::activation::{activation_backward, activation_forward};
use crate::engine::kernels::lane_layout::LaneLayout;
use crate::engine::kernels::loss::loss_and_deltas;
use crate::engine::layout::Across;
use crate::engine::pass::Pass;
use crate::engine::span::Span;
use crate::float::Float;
use crate::loss::Loss;
use mlp_simd::{
    Aligned, Cpu, Float as _, MAX_LANES, Vector, Vectorized, dispatch, finish_sums, fold_four,
};

/// The lines that a layer's values may take. An odd number keeps the layers out of each other's
/// cache sets.
pub const MAX_LINES: usize = 33;

/// A network's panels, and the memory for a step.
#[derive(Clone, Debug, Default)]
pub struct PanelDescent<F: Float> {
    packed: Aligned<F>,
    scratch: Aligned<F>,
}

impl<F: Float + Vectorized> PanelDescent<F> {
    pub fn read(&mut self, architecture: &Architecture, parameters: &[F]) {
        panels::pack(&architecture.stages, parameters, &mut self.packed);
        self.scratch
            .reserve(scratch_lines(&architecture.stages) * F::LANES + architecture.inputs());
    }

    pub fn write(&self, architecture: &Architecture, parameters: &mut [F]) {
        panels::unpack(&architecture.stages, &self.packed, parameters);
    }

    /// Adds the gradient of the batch's first row to the panels, and returns its weighted loss. The
    /// pass's scale holds the negative rate.
    #[inline(always)]
    pub fn step(&mut self, pass: &Pass<'_>, batch: &Batch<'_, F>, loss: Loss) -> f64 {
        dispatch!(F, cpu => step_on(cpu, pass, &mut self.packed, batch, loss, &mut self.scratch))
    }
}

/// Each layer has a *stage* of three slots: its values, slopes and deltas. One more slot has the
/// targets.
#[inline(always)]
fn scratch_lines(layers: &[Stage]) -> usize {
    (3 * layers.len() + 1) * MAX_LINES
}

#[inline(always)]
fn step_on<V: Vector<Scalar: Float>>(
    cpu: Cpu<V>,
    pass: &Pass<'_>,
    packed: &mut [V::Scalar],
    batch: &Batch<'_, V::Scalar>,
    loss: Loss,
    scratch: &mut [V::Scalar],
) -> f64 {
    let architecture = &pass.plan.architecture;
    let layers = &architecture.stages[..];
    let last = architecture.last();
    let row = batch.rows.get(0);
    let lanes = |layer: &Stage| LaneLayout {
        cpu,
        across: Across::Features,
        width: layer.outputs,
    };
    // The bound changes nothing, and spares the checks on slicing a slot.
    let lines = |layer: &Stage| ((layer.outputs - 1) / V::LANES).min(MAX_LINES - 1) + 1;

    let (slots, input_copy) = scratch.split_at_mut(scratch_lines(layers) * V::LANES);
    let [stages @ .., targets] = V::lines_mut(slots).as_chunks_mut::<MAX_LINES>().0 else {
        unreachable!()
    };
    let stages = stages.as_chunks_mut::<3>().0.span_mut(0, layers.len());
    let targets = &mut targets[..lines(last)];
    let sample = inputs_of(&batch.inputs, row, input_copy);

    // Forward.
    let mut input = sample;
    let mut unread = V::lines(packed);
    for (index, (layer, [values, slopes, _])) in layers.iter().zip(&mut *stages).enumerate() {
        let values = &mut values[..lines(layer)];
        panels::forward(cpu, &mut unread, input, values);
        let activation = architecture.activation(index, pass.output);
        activation_forward(
            lanes(layer),
            activation,
            values,
            &mut slopes[..lines(layer)],
        );
        input = V::scalars(values).span(0, layer.outputs);
    }

    // The loss. The targets are copied only now, while the last activation is under way.
    copy_targets(cpu, &batch.targets, row, last.outputs, targets);
    let weight = if batch.weights.are_given() {
        batch.weights.relative(&batch.targets, row)
    } else {
        1.0
    };
    let [values, _, deltas] = &mut stages[layers.len() - 1];
    let values = &mut values[..lines(last)];
    let deltas = &mut deltas[..lines(last)];
    lanes(last).pad(values, V::Scalar::default());
    let losses = loss_and_deltas(
        lanes(last),
        loss,
        values,
        targets,
        deltas,
        cpu.constant(weight * pass.scale),
    );

    // Backward, changing each layer's panels once its deltas have gone through them.
    let mut panels_start = packed.len() / V::LANES - unread.len();
    let packed = V::lines_mut(packed);
    for (index, layer) in layers.iter().enumerate().rev() {
        let [before @ .., [values, slopes, deltas]] = &mut stages[..=index] else {
            unreachable!()
        };
        let deltas = &mut deltas[..lines(layer)];
        panels_start -= deltas.len() * (1 + layer.inputs);
        let panels = &mut packed[panels_start..];
        let mut input = sample;
        let mut input_deltas = &mut [][..];
        if let Some([values, _, deltas]) = before.last_mut() {
            input = V::scalars(values).span(0, layer.inputs);
            input_deltas = &mut deltas[..lines(&layers[index - 1])];
        }
        // A small layer is spared the loops, and its deltas stay in registers.
        macro_rules! go_back {
            ($deltas:expr) => {{
                let deltas = $deltas;
                let activation = architecture.activation(index, pass.output);
                activation_backward(lanes(layer), activation, values, slopes, deltas);
                back_through(cpu, panels, input, deltas, input_deltas);
            }};
        }
        match deltas {
            [a] => go_back!(&mut [*a]),
            [a, b] => go_back!(&mut [*a, *b]),
            _ => go_back!(deltas),
        }
    }
    if weight == 0.0 {
        0.0
    } else {
        weight * losses.to_line().as_ref()[0].widen()
    }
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
fn copy_targets<V: Vector<Scalar: Float>>(
    cpu: Cpu<V>,
    targets: &TargetData<'_, V::Scalar>,
    row: usize,
    width: usize,
    lines: &mut [V::Line],
) {
    match targets {
        TargetData::Values(Matrix {
            flat: Some(flat), ..
        }) if flat.len() >= row * width + lines.len() * V::LANES => {
            for (index, line) in lines.iter_mut().enumerate() {
                let values = cpu.load(flat.span(row * width + index * V::LANES, V::LANES));
                *line = cpu
                    .first(width - index * V::LANES, values, cpu.zero())
                    .to_line();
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

/// Overwrites `input_deltas` with `Wᵀ δ`, and then adds `δ xᵀ` to the weights and `δ` to the
/// biases.
#[inline(always)]
fn back_through<V: Vector>(
    cpu: Cpu<V>,
    panels: &mut [V::Line],
    input: &[V::Scalar],
    deltas: &[V::Line],
    input_deltas: &mut [V::Line],
) {
    let width = input.len();
    let size = 1 + input.len();
    for (index, target) in input_deltas.iter_mut().enumerate() {
        // Reads run into the next panel.
        let first = index * V::LANES;
        let mut sums = [cpu.constant(-0.0); MAX_LANES];
        for (panel, delta) in deltas.iter().enumerate() {
            let lines = panels.span(panel * size + 1 + first, V::LANES);
            for k in 0..V::LANES {
                sums[k] = cpu.read(&lines[k]).mul_add(cpu.read(delta), sums[k]);
            }
        }
        let folded = array_of!(4, |four| fold_four(sums.as_chunks().0[four]));
        *target = cpu
            .first(width - first, finish_sums(folded), cpu.zero())
            .to_line();
    }
    for (panel, delta) in deltas.iter().enumerate() {
        let panel = panels.span_mut(panel * size, size);
        let delta = cpu.read(delta);
        panel[0] = (cpu.read(&panel[0]) + delta).to_line();
        let (eights, other_lines) = panel[1..].as_chunks_mut::<8>();
        let (input_eights, other_inputs) = input.as_chunks::<8>();
        for (lines, input) in eights.iter_mut().zip(input_eights) {
            for k in 0..8 {
                lines[k] = cpu
                    .splat(input[k])
                    .mul_add(delta, cpu.read(&lines[k]))
                    .to_line();
            }
        }
        for (line, &input) in other_lines.iter_mut().zip(other_inputs) {
            *line = cpu.splat(input).mul_add(delta, cpu.read(line)).to_line();
        }
    }
}
