//! A run of units: the memory on which the kernels work.

use super::plan::{Layout, Plan};
use mlp_optim::cpu::{Cpu, Vector, threads};

/// The most lanes that a vector has.
pub const MAX_LANES: usize = 16;

pub struct Tile<'a, V: Vector> {
    pub cpu: Cpu<V>,
    pub plan: &'a Plan,
    pub lines: &'a mut [V::Line],
    pub stride: usize,
    pub units: usize,
    /// The position of its first row in the batch.
    pub first: usize,
    /// Lanes past the last row repeat that row, with a weight of zero.
    pub rows: usize,
}

impl<'a, V: Vector> Tile<'a, V> {
    #[inline(always)]
    pub fn new(
        cpu: Cpu<V>,
        plan: &'a Plan,
        lines: &'a mut [V::Line],
        stride: usize,
        first: usize,
        rows: usize,
    ) -> Self {
        let units = plan.units(rows);
        Self { cpu, plan, lines: &mut lines[..units * stride], stride, units, first, rows }
    }

    /// The position in the tile of a unit's first row, and the number of its rows.
    #[inline(always)]
    pub fn rows_of(&self, unit: usize) -> (usize, usize) {
        let start = unit * self.plan.rows_per_unit;
        (start, (self.rows - start).min(self.plan.rows_per_unit))
    }

    #[inline(always)]
    pub fn get(&self, unit: usize, slot: usize, lines: usize) -> &[V::Line] {
        &self.lines[unit * self.stride + slot..][..lines]
    }

    #[inline(always)]
    pub fn get_mut(&mut self, unit: usize, slot: usize, lines: usize) -> &mut [V::Line] {
        &mut self.lines[unit * self.stride + slot..][..lines]
    }

    /// Several slots of one length, in ascending order.
    #[inline(always)]
    pub fn several<const N: usize>(
        &mut self,
        unit: usize,
        slots: [usize; N],
        lines: usize,
    ) -> [&mut [V::Line]; N] {
        let mut rest = &mut self.lines[unit * self.stride..];
        let mut parts: [&mut [V::Line]; N] = [(); N].map(|()| Default::default());
        for index in (0..N).rev() {
            let (before, part) = rest.split_at_mut(slots[index]);
            (rest, parts[index]) = (before, &mut part[..lines]);
        }
        parts
    }

    /// Calls `run` on parts that are small enough to stay in the cache through all layers, on as many threads
    /// as `work` deserves.
    #[inline(always)]
    pub fn in_groups(&mut self, work: usize, run: impl Fn(&mut Tile<'_, V>) + Sync) {
        let Self { cpu, plan, stride, first, rows, .. } = *self;
        let group = if plan.layout == Layout::Samples { 4 } else { 2 * MAX_LANES };
        let helpers = threads::helpers(work);
        if helpers < 2 && self.units <= group {
            return run(self);
        }
        threads::split(helpers, self.lines, stride, &|first_unit, lines| {
            for (index, lines) in lines.chunks_mut(group * stride).enumerate() {
                let start = (first_unit + index * group) * plan.rows_per_unit;
                let rows = (rows - start).min(lines.len() / stride * plan.rows_per_unit);
                run(&mut Tile::new(cpu, plan, lines, stride, first + start, rows));
            }
        });
    }
}
