//! Timing, and the CPU's peak.

use mlp_simd::{Cpu, Vector, Vectorized, dispatch};
use std::{hint::black_box, time::Instant};

/// The median seconds of three calls or more, after a warm-up.
pub fn median_seconds(budget: f64, mut call: impl FnMut()) -> f64 {
    call();
    let begin = Instant::now();
    let mut times = vec![];
    while times.len() < 3 || begin.elapsed().as_secs_f64() < budget {
        let start = Instant::now();
        call();
        times.push(start.elapsed().as_secs_f64());
    }
    median(&mut times)
}

pub fn median(values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The operations a second of one core that does nothing but multiply-add in registers.
pub fn peak<F: Vectorized>() -> f64 {
    const ROUNDS: usize = 200_000;

    /// Twelve registers of independent sums hide the latency on every current CPU.
    #[inline(always)]
    fn spin<V: Vector>(cpu: Cpu<V>) -> f64 {
        let count = if cfg!(target_arch = "aarch64") {
            6
        } else {
            12 / V::REGISTERS
        };
        let factor = cpu.constant(black_box(0.5));
        let mut sums = black_box([cpu.constant(1.0); 12]);
        for _ in 0..ROUNDS {
            for index in 0..count {
                sums[index] = sums[index].mul_add(factor, factor);
            }
        }
        black_box(sums);
        (2 * ROUNDS * count * V::LANES) as f64
    }

    let mut operations = 0.0;
    let seconds = median_seconds(0.2, || operations = dispatch!(F, cpu => spin(cpu)));
    operations / seconds
}
