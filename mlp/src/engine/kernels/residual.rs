//! The end of a residual block: `y = x + skipped`.

use crate::engine::kernels::dense::fused::{FusedActivation, FusedDerivative};
use crate::engine::kernels::dense::gradient::Write;
use crate::engine::layout::Slots;
use crate::engine::tile::{Tile, cells};
use mlp_simd::{Vector, vectorized};

/// Overwrites the output's values with the sum of both `terms`.
#[inline(never)]
pub fn forward<V: Vector>(
    mut tile: Tile<'_, V>,
    terms: [&Slots; 2],
    output: &Slots,
    activation: FusedActivation,
) {
    let cpu = tile.cpu;
    let lines = output.lines;
    vectorized!(cpu, {
        let floor = activation.floor(cpu);
        for (block, _) in tile.each_block() {
            let block = cells(block);
            let first = &block[terms[0].value..][..lines];
            let second = &block[terms[1].value..][..lines];
            let sums = &block[output.value..][..lines];
            for line in 0..lines {
                let sum = cpu.read(&first[line].get()) + cpu.read(&second[line].get());
                sums[line].set(sum.at_least(floor).to_line());
            }
        }
    })
}

/// Hands the output's deltas to one of the two terms, with the derivative of that one's activation.
#[inline(never)]
pub fn backward<V: Vector>(
    mut tile: Tile<'_, V>,
    term: &Slots,
    output: &Slots,
    derivative: FusedDerivative,
    write: Write,
) {
    let cpu = tile.cpu;
    let lines = output.lines;
    vectorized!(cpu, {
        let floor = derivative.activation().floor(cpu);
        for (block, _) in tile.each_block() {
            let block = cells(block);
            let deltas = &block[output.delta..][..lines];
            let kept = &block[derivative.slot(term)..][..lines];
            let targets = &block[term.delta..][..lines];
            for line in 0..lines {
                let delta = cpu.read(&deltas[line].get());
                let mut delta = derivative.apply(cpu, delta, cpu.read(&kept[line].get()), floor);
                if write == Write::Add {
                    delta = delta + cpu.read(&targets[line].get());
                }
                targets[line].set(delta.to_line());
            }
        }
    })
}
