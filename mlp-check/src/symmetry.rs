//! Hidden units have no order: moved together with their weights, they give the same outputs.

use crate::report::{Report, assert_ran_and_passed, largest, outcome};
use mlp::AsMatrix;
use mlp::ndarray::Axis;
use mlp::{Error, Float, Network, Result};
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

/// In each hidden layer, swaps the first and the last unit, and permutes all units.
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
    let widths: Vec<usize> = network.layers().map(|layer| layer.biases.len()).collect();
    for (layer, &width) in widths[..widths.len() - 1]
        .iter()
        .enumerate()
        .filter(|(_, width)| **width > 1)
    {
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

/// The network in which unit `i` of a hidden layer is the one that was `order[i]`.
///
/// # Errors
/// The layer is not a hidden one, or `order` does not name each of its units once.
pub fn permute_units<F: Float>(
    network: &Network<F>,
    layer: usize,
    order: &[usize],
) -> Result<Network<F>> {
    let hidden = network.depth() - 1;
    if layer >= hidden {
        return Err(Error::index("the hidden layer", hidden, layer));
    }
    let incoming = network.layer(layer)?;
    let outgoing = network.layer(layer + 1)?;
    let mut sorted = order.to_vec();
    sorted.sort();
    if !sorted.into_iter().eq(0..incoming.biases.len()) {
        return Err(Error::Usage(
            "the order must name each unit of the layer once",
        ));
    }
    let mut permuted = network.clone();
    permuted
        .layer_mut(layer)?
        .weights
        .assign(&incoming.weights.select(Axis(0), order));
    permuted
        .layer_mut(layer)?
        .biases
        .assign(&incoming.biases.select(Axis(0), order));
    permuted
        .layer_mut(layer + 1)?
        .weights
        .assign(&outgoing.weights.select(Axis(1), order));
    Ok(permuted)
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
