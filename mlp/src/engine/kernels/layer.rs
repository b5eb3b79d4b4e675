//! A layer's weights times its inputs, and its deltas times its weights, in both layouts.

use super::math::at_least;
use super::registers::{Product, add_outer, cover, finish_sums, fold_four};
use crate::engine::plan::{Dense, Layout, Slots};
use crate::engine::tile::Tile;
use mlp_optim::cpu::{Cpu, Vector};
use mlp_optim::vectorized;

/// One layer on one tile.
pub struct Layer<'a, 'b, V: Vector> {
    tile: &'a mut Tile<'b, V>,
    /// The weights `[outputs][inputs]`, the biases, and at least a vector's worth of whatever follows.
    parameters: &'a [V::Scalar],
    input: Slots,
    output: Slots,
}

impl<'a, 'b, V: Vector> Layer<'a, 'b, V> {
    #[inline(always)]
    pub fn new(tile: &'a mut Tile<'b, V>, parameters: &'a [V::Scalar], dense: &Dense, index: usize) -> Self {
        let (input, output) = (tile.plan.slots[index], tile.plan.slots[index + 1]);
        Self { tile, parameters: &parameters[dense.start..], input, output }
    }

    /// Overwrites the output's values with `W x + b`, through ReLU if `rectify`.
    #[inline(always)]
    pub fn forward(self, rectify: bool) {
        let (cpu, units, outputs) = (self.tile.cpu, self.tile.units, self.output.width);
        let floor = mlp_optim::Float::of(if rectify { 0.0 } else { f64::NEG_INFINITY });
        match self.tile.plan.layout {
            Layout::Samples => vectorized!(cpu, cover(cpu, &mut Forward(self, floor), outputs, 0..units)),
            Layout::Features => vectorized!(cpu, Forward(self, floor).by_dot_products(cpu)),
        }
    }

    /// Overwrites the input's deltas with `Wᵀ δ`.
    #[inline(always)]
    pub fn backward(self) {
        let (cpu, units, lines) = (self.tile.cpu, self.tile.units, self.input.lines);
        match self.tile.plan.layout {
            Layout::Samples => vectorized!(cpu, cover(cpu, &mut Backward(self), lines, 0..units)),
            Layout::Features => vectorized!(cpu, cover(cpu, &mut NarrowBackward(self), units, 0..lines)),
        }
    }
}

/// Rows are outputs and columns are units. The second field is the least result.
struct Forward<'a, 'b, V: Vector>(Layer<'a, 'b, V>, V::Scalar);

impl<V: Vector> Product<V> for Forward<'_, '_, V> {
    #[inline(always)]
    fn tile<const M: usize, const N: usize>(&mut self, cpu: Cpu<V>, row: usize, column: usize) {
        let Layer { tile, parameters, input, output } = &mut self.0;
        let depth = input.width;
        let weights = array_of!(M, |m| &parameters[(row + m) * depth..][..depth]);
        let inputs = array_of!(N, |n| tile.get(column + n, input.value, depth));
        let biases = &parameters[depth * output.width + row..][..M];
        let mut sums = array_of!(M, |m| [cpu.splat(biases[m]); N]);
        for k in 0..depth {
            add_outer(
                cpu,
                &mut sums,
                array_of!(M, |m| weights[m][k]),
                array_of!(N, |n| cpu.read(&inputs[n][k])),
            );
        }
        for n in 0..N {
            let lines = tile.get_mut(column + n, output.value + row, M);
            for m in 0..M {
                lines[m] = at_least(sums[m][n], cpu.splat(self.1)).to_line();
            }
        }
    }
}

impl<V: Vector> Forward<'_, '_, V> {
    #[inline(always)]
    fn by_dot_products(&mut self, cpu: Cpu<V>) {
        for line in 0..self.0.output.lines {
            let mut unit = 0;
            while const { V::REGISTERS == 1 } && self.0.tile.units - unit >= 3 {
                self.dot_products::<3>(cpu, line, unit);
                unit += 3;
            }
            for unit in unit..self.0.tile.units {
                self.dot_products::<1>(cpu, line, unit);
            }
        }
    }

    /// One line of outputs for `N` samples. Reads run past each row of weights, and meet the input's zeros there.
    #[inline(always)]
    fn dot_products<const N: usize>(&mut self, cpu: Cpu<V>, line: usize, unit: usize) {
        let Layer { tile, parameters, input, output } = &mut self.0;
        let (first, depth) = (line * V::LANES, input.lines);
        let inputs = array_of!(N, |n| tile.get(unit + n, input.value, depth));
        let mut folded = [[cpu.zero(); 4]; N];
        for four in 0..V::LANES / 4 {
            if first + 4 * four >= output.width {
                break;
            }
            let rows = array_of!(4, |m| (first + 4 * four + m).min(output.width - 1));
            let weights = array_of!(4, |m| &V::lines(&parameters[rows[m] * input.width..])[..depth]);
            let mut sums = [[cpu.zero(); 4]; N];
            for k in 0..depth {
                for m in 0..4 {
                    for n in 0..N {
                        sums[n][m] = cpu.read(&weights[m][k]).mul_add(cpu.read(&inputs[n][k]), sums[n][m]);
                    }
                }
            }
            for n in 0..N {
                folded[n][four] = fold_four(sums[n]);
            }
        }
        let biases = cpu.load(&parameters[input.width * output.width + first..]);
        for n in 0..N {
            let result = at_least(finish_sums(folded[n]) + biases, cpu.splat(self.1));
            let result = V::select(cpu.first(output.width - first), result, cpu.zero());
            tile.get_mut(unit + n, output.value + line, 1)[0] = result.to_line();
        }
    }
}

/// Rows are inputs and columns are units.
struct Backward<'a, 'b, V: Vector>(Layer<'a, 'b, V>);

impl<V: Vector> Product<V> for Backward<'_, '_, V> {
    #[inline(always)]
    fn tile<const M: usize, const N: usize>(&mut self, cpu: Cpu<V>, row: usize, column: usize) {
        let Layer { tile, parameters, input, output } = &mut self.0;
        let depth = output.width;
        let deltas = array_of!(N, |n| tile.get(column + n, output.delta, depth));
        let mut sums = [[cpu.zero(); N]; M];
        for k in 0..depth {
            let weights = &parameters[k * input.width + row..][..M];
            add_outer(
                cpu,
                &mut sums,
                array_of!(M, |m| weights[m]),
                array_of!(N, |n| cpu.read(&deltas[n][k])),
            );
        }
        for n in 0..N {
            let lines = tile.get_mut(column + n, input.delta + row, M);
            for m in 0..M {
                lines[m] = sums[m][n].to_line();
            }
        }
    }
}

/// Rows are samples and columns are lines of inputs. The padding of the result is not zero.
struct NarrowBackward<'a, 'b, V: Vector>(Layer<'a, 'b, V>);

impl<V: Vector> Product<V> for NarrowBackward<'_, '_, V> {
    #[inline(always)]
    fn tile<const M: usize, const N: usize>(&mut self, cpu: Cpu<V>, row: usize, column: usize) {
        let Layer { tile, parameters, input, output } = &mut self.0;
        let depth = output.width;
        let deltas = array_of!(M, |m| &V::scalars(tile.get(row + m, output.delta, output.lines))[..depth]);
        let mut sums = [[cpu.zero(); N]; M];
        for k in 0..depth {
            let weights = V::lines(&parameters[k * input.width + column * V::LANES..][..N * V::LANES]);
            add_outer(
                cpu,
                &mut sums,
                array_of!(M, |m| deltas[m][k]),
                array_of!(N, |n| cpu.read(&weights[n])),
            );
        }
        for m in 0..M {
            let lines = tile.get_mut(row + m, input.delta + column, N);
            for n in 0..N {
                lines[n] = sums[m][n].to_line();
            }
        }
    }
}
