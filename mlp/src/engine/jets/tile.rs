//! The jets of some points: the memory on which the kernels work.

use super::plan::{JetPlan, Slot};
use crate::engine::span::Span;
use crate::engine::tile::Tile;
use core::ops::Range;
use mlp_simd::{Aligned, Cpu, Lanewise, Vector};

pub struct JetTile<'a, V: Vector> {
    pub cpu: Cpu<V>,
    pub plan: &'a JetPlan,
    pub lines: &'a mut [V::Line],
    /// Lanes past the last of them hold a point of zeros, whose deltas are zero.
    pub points: Range<usize>,
}

impl<'a, V: Vector> JetTile<'a, V> {
    pub fn new(
        cpu: Cpu<V>,
        plan: &'a JetPlan,
        memory: &'a mut Aligned<V::Scalar>,
        points: Range<usize>,
    ) -> Self {
        memory.reserve(plan.tile_len());
        let blocks = points.len().div_ceil(V::LANES) * plan.channels.count();
        Self {
            cpu,
            plan,
            lines: &mut V::lines_mut(memory)[..blocks * plan.layout.stride],
            points,
        }
    }

    /// The lines from one vector's worth of points to the next.
    #[inline(always)]
    pub fn jet_stride(&self) -> usize {
        self.plan.layout.stride * self.plan.channels.count()
    }

    /// The jets of each vector's worth of points.
    #[inline(always)]
    pub fn each_jet(&mut self) -> impl Iterator<Item = Jet<'_, V>> {
        let cpu = self.cpu;
        let stride = self.plan.layout.stride * V::LANES;
        let jet_stride = self.jet_stride();
        self.lines.chunks_mut(jet_stride).map(move |lines| Jet {
            cpu,
            scalars: V::scalars_mut(lines),
            stride,
        })
    }

    /// All channels as blocks of samples, as the products see them.
    #[inline(always)]
    pub fn blocks(&mut self) -> Tile<'_, V> {
        let layout = &self.plan.layout;
        let rows = self.points.len().next_multiple_of(V::LANES) * self.plan.channels.count();
        Tile::new(self.cpu, layout, self.lines, layout.stride, 0..rows)
    }
}

/// The blocks of one vector's worth of points. `W` is a vector, or several in lockstep that cover as
/// many neurons.
pub struct Jet<'a, W: Lanewise> {
    pub cpu: Cpu<W>,
    pub scalars: &'a mut [W::Scalar],
    /// The scalars from one channel to the next.
    stride: usize,
}

impl<W: Lanewise> Jet<'_, W> {
    /// Where a neuron's line starts.
    #[inline(always)]
    pub fn position(&self, channel: usize, slot: Slot, neuron: usize) -> usize {
        channel * self.stride + (slot.start + neuron) * mlp_simd::lanes::<W::Scalar>()
    }

    #[inline(always)]
    pub fn get(&self, channel: usize, slot: Slot, neuron: usize) -> W {
        let position = self.position(channel, slot, neuron);
        self.cpu
            .read(&W::lines(self.scalars.span(position, W::LANES))[0])
    }

    #[inline(always)]
    pub fn set(&mut self, channel: usize, slot: Slot, neuron: usize, vector: W) {
        let position = self.position(channel, slot, neuron);
        W::lines_mut(self.scalars.span_mut(position, W::LANES))[0] = vector.to_line();
    }

    /// The same memory, for a vector type of another length.
    #[inline(always)]
    pub fn with<X: Lanewise<Scalar = W::Scalar>>(&mut self, cpu: Cpu<X>) -> Jet<'_, X> {
        Jet {
            cpu,
            scalars: self.scalars,
            stride: self.stride,
        }
    }
}

/// Runs `$body` for each neuron of each jet in a tile. Several neurons go in lockstep where the
/// registers allow it, which spreads the cost of the loops over channels.
macro_rules! each_neuron {
    ($V:ty, $tile:expr, $width:expr, |$jet:ident, $neuron:ident| $body:expr) => {{
        let width = $width;
        for mut jet in $tile.each_jet() {
            let mut $neuron = 0;
            if const { <$V>::REGISTERS == 1 } {
                let $jet = &mut jet.with(jet.cpu.doubled().doubled());
                while $neuron + 4 <= width {
                    $body;
                    $neuron += 4;
                }
            }
            let $jet = &mut jet;
            while $neuron < width {
                $body;
                $neuron += 1;
            }
        }
    }};
}
pub(super) use each_neuron;
