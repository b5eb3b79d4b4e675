//! Hidden units have no order: moved together with their weights, they give the same outputs.

use crate::report::{Report, assert_ran_and_passed, largest, outcome};
use mlp::AsMatrix;
use mlp::ndarray::{ArrayViewMut2, Axis};
use mlp::{Error, Float, Network, Operation, Result, Role};
use rand::{SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};
use std::fmt;

/// Sums in another order differ by far less in `f64`, and a misplaced weight by far more.
const TOLERANCE: f64 = 1e-9;

/// The result of [`symmetry`] or [`same_outputs`]. Logits are compared, in `f64`, because a
/// saturated sigmoid would hide a difference.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SymmetryReport {
    /// The number of networks that were compared with the first.
    pub rearrangements: usize,
    /// The largest change of a logit.
    pub largest_difference: f64,
    /// The largest change that passes: a billionth of the largest logit or weight.
    pub limit: f64,
}

impl Report for SymmetryReport {
    fn passed(&self) -> bool {
        self.largest_difference <= self.limit
    }
}

impl fmt::Display for SymmetryReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            rearrangements,
            largest_difference,
            limit,
        } = self;
        write!(
            out,
            "permutation symmetry: {}. Over {rearrangements} rearrangement(s), ",
            outcome(self)
        )?;
        write!(
            out,
            "a logit changed by at most {largest_difference:.1e} (limit {limit:.0e})."
        )
    }
}

/// In each hidden layer, swaps the first and the last unit, and permutes all units. Those that a
/// residual connection ties to the inputs or the outputs stay.
///
/// # Errors
/// No hidden layer has two units, or the inputs are empty or do not fit.
pub fn symmetry<'a, F: Float>(
    network: &Network<F>,
    inputs: impl AsMatrix<'a, F>,
) -> Result<SymmetryReport> {
    let inputs = inputs.into();
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut reports = vec![];
    for layer in 0..network.depth() - 1 {
        let width = network.layer(layer)?.biases.len();
        if width == 1 || moving_together(network, layer).is_err() {
            continue;
        }
        let [mut swapped, mut shuffled] = [(); 2].map(|()| Vec::from_iter(0..width));
        swapped.swap(0, width - 1);
        shuffled.shuffle(&mut random);
        for order in [swapped, shuffled] {
            reports.push(same_outputs(
                network,
                &permute_units(network, layer, &order)?,
                inputs,
            )?);
        }
    }
    let worst = reports
        .iter()
        .max_by(|a, b| a.largest_difference.total_cmp(&b.largest_difference));
    let worst = worst.ok_or(Error::empty(
        "the symmetry check",
        "hidden layer of two units",
    ))?;
    Ok(SymmetryReport {
        rearrangements: reports.len(),
        ..*worst
    })
}

/// The network in which unit `i` of a hidden layer is the one that was `order[i]`. Its norms, and
/// the layers that residual connections tie to it, move along.
///
/// # Errors
/// The layer is not a hidden one or is tied to the inputs or the outputs, or `order` does not name
/// each of its units once.
pub fn permute_units<F: Float>(
    network: &Network<F>,
    layer: usize,
    order: &[usize],
) -> Result<Network<F>> {
    let hidden = network.depth() - 1;
    if layer >= hidden {
        return Err(Error::index("the hidden layer", hidden, layer));
    }
    let mut sorted = order.to_vec();
    sorted.sort();
    if !sorted.into_iter().eq(0..network.layer(layer)?.biases.len()) {
        return Err(Error::Usage(
            "the order must name each unit of the layer once",
        ));
    }
    let moves = moving_together(network, layer)?;
    let mut permuted = network.clone();
    for tensor in network.tensors() {
        let shape = (tensor.rows, tensor.columns.unwrap_or(1));
        let values = &mut permuted.parameters_mut()[tensor.range.clone()];
        let mut values =
            ArrayViewMut2::from_shape(shape, values).expect("the range has this shape");
        if moves[tensor.stage + 1] {
            let rows = values.select(Axis(0), order);
            values.assign(&rows);
        }
        if moves[tensor.stage] && tensor.role == Role::Weight {
            let columns = values.select(Axis(1), order);
            values.assign(&columns);
        }
    }
    Ok(permuted)
}

/// For the inputs of each stage, and then for the outputs: whether their order is tied to that of a
/// layer's units. A norm keeps the order, and a residual connection ties both of its terms.
fn moving_together<F: Float>(network: &Network<F>, layer: usize) -> Result<Vec<bool>> {
    // Each has the label of the layer whose units it follows, or `None` if it follows the inputs.
    let mut labels = vec![None];
    for (index, stage) in network.stages().iter().enumerate() {
        match stage.operation {
            Operation::Dense { .. } => labels.push(Some(stage.layer)),
            Operation::Residual { span, .. } => {
                let (block, skipped) = (labels[index], labels[index - span]);
                labels
                    .iter_mut()
                    .filter(|label| **label == block)
                    .for_each(|label| *label = skipped);
                labels.push(skipped);
            }
            _ => labels.push(labels[index]),
        }
    }
    let mut stages = network.stages().iter();
    let neurons = stages.position(|stage| stage.layer == layer && stage.has_neurons);
    let own = labels[neurons.expect("each layer has neurons") + 1];
    if own.is_none() || labels.last() == Some(&own) {
        return Err(Error::Usage(
            "a residual connection ties the layer's units to the inputs or the outputs, which have an order",
        ));
    }
    Ok(labels.iter().map(|&label| label == own).collect())
}

/// Compares a network with one that you have rearranged, pruned or converted.
///
/// # Errors
/// The inputs are empty or do not fit, or the numbers of outputs differ.
pub fn same_outputs<'a, F: Float>(
    network: &Network<F>,
    other: &Network<F>,
    inputs: impl AsMatrix<'a, F>,
) -> Result<SymmetryReport> {
    let inputs = inputs.into().mapv(F::widen);
    if inputs.is_empty() {
        return Err(Error::empty("the data", "row"));
    }
    if network.outputs() != other.outputs() {
        return Err(Error::shape(
            "the other network's outputs",
            network.outputs(),
            other.outputs(),
        ));
    }
    let before = network.cast()?.logits(&inputs)?;
    let after = other.cast()?.logits(&inputs)?;
    let size = largest(
        before
            .iter()
            .copied()
            .chain(network.parameters().iter().map(|value| value.widen())),
    );
    Ok(SymmetryReport {
        rearrangements: 1,
        largest_difference: largest(after - before),
        limit: TOLERANCE * size,
    })
}

/// [`symmetry`] in one line.
///
/// # Panics
/// The check fails or cannot run.
#[track_caller]
pub fn assert_symmetry<'a, F: Float>(network: &Network<F>, inputs: impl AsMatrix<'a, F>) {
    assert_ran_and_passed(symmetry(network, inputs));
}
