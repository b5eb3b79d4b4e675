//! Inverted dropout. A mask is a hash of the step's key, the layer, the row and the neuron, so it
//! does not depend on the layout or on which thread computes it.

use crate::activation::Activation;
use crate::engine::layout::{Across, Slots};
use crate::engine::tile::{Tile, split_slots};
use mlp_simd::{Float as _, MAX_LANES, Vector};

/// 2³² over the golden ratio: its multiples are evenly spread.
const GOLDEN_STEP: u32 = 0x9E37_79B9;

/// The dropout of one step.
#[derive(Clone, Copy, Debug)]
pub struct Dropout {
    /// The chance that a neuron is dropped.
    pub rate: f64,
    pub key: u64,
}

/// A bijection in which each bit affects every other, with the multipliers of MurmurHash3's
/// finaliser.
#[inline(always)]
fn mix(value: u32) -> u32 {
    let value = (value ^ (value >> 16)).wrapping_mul(0x85EB_CA6B);
    let value = (value ^ (value >> 13)).wrapping_mul(0xC2B2_AE35);
    value ^ (value >> 16)
}

impl Dropout {
    /// Drops or scales a layer's values, and its slopes too, unless they are a softmax's copy of
    /// its values.
    #[inline(always)]
    pub fn apply<V: Vector>(
        self,
        tile: &mut Tile<'_, V>,
        slots: &Slots,
        layer: usize,
        activation: Activation,
    ) {
        let with_slopes = !matches!(activation, Activation::Softmax);
        let cpu = tile.cpu;
        let threshold = (self.rate * 4_294_967_296.0) as u32;
        let kept = V::Scalar::of(1.0 / (1.0 - self.rate));
        let row_key = self.key as u32;
        let neuron_key = mix((self.key >> 32) as u32 ^ mix(layer as u32));
        let rows_per_lane = u32::from(tile.across == Across::Samples);
        let neurons_per_lane = 1 - rows_per_lane;
        let neurons_per_line = (V::LANES / tile.rows_per_block()) as u32;
        for (block, positions) in tile.each_block() {
            let mut counters = array_of!(MAX_LANES, |lane| {
                let row = mix(
                    (positions.start as u32).wrapping_add(lane as u32 * rows_per_lane) ^ row_key,
                );
                (row ^ neuron_key)
                    .wrapping_add((lane as u32 * neurons_per_lane).wrapping_mul(GOLDEN_STEP))
            });
            let [values, slopes] = split_slots(block, [slots.value, slots.slope], slots.lines);
            for (value, slope) in values.iter_mut().zip(slopes) {
                let mut mask = cpu.zero().to_line();
                for (factor, counter) in mask.as_mut().iter_mut().zip(&mut counters) {
                    *factor = if mix(*counter) < threshold {
                        V::Scalar::default()
                    } else {
                        kept
                    };
                    *counter = counter.wrapping_add(neurons_per_line.wrapping_mul(GOLDEN_STEP));
                }
                *value = (cpu.read(value) * cpu.read(&mask)).to_line();
                if with_slopes {
                    *slope = (cpu.read(slope) * cpu.read(&mask)).to_line();
                }
            }
        }
    }
}
