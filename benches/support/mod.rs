//! What the benchmarks share: the workloads, the CPU's peak, and the count of operations.
#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod case;
#[path = "../peers/rust/common/src/problem.rs"]
pub mod problem;
pub mod timing;

use mlp::optim::InstructionSet;
use mlp::{Float, Network};

pub fn workloads() -> Vec<problem::Workload> {
    serde_json::from_str(include_str!("../peers/workloads.json")).unwrap()
}

/// Uses one thread, and the best instruction set, unless `THREADS` or `INSTRUCTION_SET` say
/// otherwise.
pub fn set_up() -> String {
    let threads = std::env::var("THREADS")
        .map_or(1, |count| count.parse().expect("THREADS must be a number"));
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build_global()
        .unwrap();
    if let Ok(name) = std::env::var("INSTRUCTION_SET") {
        let sets = InstructionSet::available();
        let set = sets
            .iter()
            .find(|set| format!("{set:?}").eq_ignore_ascii_case(&name));
        assert!(
            set.is_some_and(|set| set.select()),
            "INSTRUCTION_SET must be one of {sets:?}"
        );
    }
    format!("{:?}, {threads} thread(s)", InstructionSet::current())
}

/// For one sample: 2 for each weight in each product, less the first layer's input gradient.
pub fn operations<F: Float>(network: &Network<F>, training: bool) -> f64 {
    let weights: Vec<usize> = network.layers().map(|layer| layer.weights.len()).collect();
    let all: usize = weights.iter().sum();
    2.0 * if training { 3 * all - weights[0] } else { all } as f64
}
