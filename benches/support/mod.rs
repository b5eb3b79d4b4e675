//! What the benchmarks share: the workloads, the CPU's peak, and the count of operations.
#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod case;
#[path = "../peers/rust/common/src/problem.rs"]
pub mod problem;

use mlp::optim::cpu::{Cpu, Vector};
use mlp::optim::{InstructionSet, dispatch};
use mlp::{Float, Network};
use std::{hint::black_box, time::Instant};

pub fn workloads() -> Vec<problem::Workload> {
    serde_json::from_str(include_str!("../peers/workloads.json")).unwrap()
}

/// Uses one thread, and the best instruction set, unless `THREADS` or `INSTRUCTION_SET` say otherwise.
pub fn set_up() -> String {
    let threads =
        std::env::var("THREADS").map_or(1, |count| count.parse().expect("THREADS must be a number"));
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().unwrap();
    if let Ok(name) = std::env::var("INSTRUCTION_SET") {
        let sets = InstructionSet::available();
        let set = sets.iter().find(|set| format!("{set:?}").eq_ignore_ascii_case(&name));
        assert!(set.is_some_and(|set| set.select()), "INSTRUCTION_SET must be one of {sets:?}");
    }
    format!("{:?}, {threads} thread(s)", InstructionSet::current())
}

/// The median seconds of three calls or more, after a warm-up.
pub fn median_seconds(budget: f64, mut call: impl FnMut()) -> f64 {
    call();
    let (begin, mut times) = (Instant::now(), vec![]);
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
pub fn peak<F: Float>() -> f64 {
    const ROUNDS: usize = 200_000;

    /// Twelve registers of independent sums hide the latency on every current CPU.
    #[inline(always)]
    fn spin<V: Vector>(cpu: Cpu<V>) -> f64 {
        let count = if cfg!(target_arch = "aarch64") { 6 } else { 12 / V::REGISTERS };
        let (factor, mut sums) = (cpu.constant(black_box(0.5)), black_box([cpu.constant(1.0); 12]));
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

/// For one sample: 2 for each weight in each product, less the first layer's input gradient.
pub fn operations<F: Float>(network: &Network<F>, training: bool) -> f64 {
    let weights: Vec<usize> = network.layers().map(|layer| layer.weights.len()).collect();
    let all: usize = weights.iter().sum();
    2.0 * if training { 3 * all - weights[0] } else { all } as f64
}
