//! The command line, timing and output shared by the Rust peers. Mirrors `python/common.py`.

mod problem;

pub use fastrand::Rng;
pub use problem::*;
use serde_json::{Value, json};
use std::{hint::black_box, time::Instant};

/// Tensor libraries allocate in every operation, so they get a fast allocator.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const INFER1_ROWS: usize = 256;
const INFER_BATCHES: [usize; 5] = [64, 256, 1024, 4096, usize::MAX];

pub trait Peer<T> {
    type Input;
    type Output;
    /// Gathers these rows, then runs forward, backward and one update.
    fn step(&mut self, rows: &[usize]);
    /// Shuffles `order`, and takes a step on each batch of it.
    fn epoch(&mut self, order: &mut [usize], rng: &mut Rng, batch: usize) {
        rng.shuffle(order);
        order.chunks(batch).for_each(|rows| self.step(rows));
    }
    /// Called after training and before any `forward`; not timed.
    fn freeze(&mut self) {}
    /// These rows in the library's own tensor type; not timed.
    fn input(&self, rows: &[usize]) -> Self::Input;
    fn forward(&mut self, input: &Self::Input) -> Self::Output;
    /// The outputs for these rows, row-major; not timed.
    fn predict(&mut self, rows: &[usize]) -> Vec<T>;
}

/// One cell of the table, as given on the command line.
pub struct Cell {
    pub mode: String,
    seconds: f64,
    line: Value,
}

/// Parses the command line and calls `run` on a thread of a rayon pool of the requested size,
/// which spares the libraries a hand-over between threads in each parallel operation.
pub fn main(peer: &str, version: &str, run: impl FnOnce(Cell, Workload) + Send) {
    let (cell, spec) = start(peer, version);
    if spec.blocks > 0 {
        return cell.skip("its harness has no residual blocks");
    }
    rayon::scope(|_| run(cell, spec));
}

/// Parses the command line, and sizes rayon's pool.
pub fn start(peer: &str, version: &str) -> (Cell, Workload) {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [file, name, mode, threads, seconds] = &args[..] else {
        eprintln!("arguments: FILE WORKLOAD train|infer1|infer THREADS SECONDS");
        std::process::exit(2);
    };
    let text = std::fs::read_to_string(file).expect("cannot read the workloads file");
    let all: Vec<Workload> = serde_json::from_str(&text).expect("bad workloads file");
    let spec = all
        .into_iter()
        .find(|w| w.name == *name)
        .expect("no such workload");
    let threads: usize = threads.parse().expect("bad thread count");
    let line = json!({
        "peer": peer, "version": version, "workload": name, "mode": mode, "threads": threads,
    });
    let cell = Cell {
        mode: mode.clone(),
        seconds: seconds.parse().expect("bad seconds"),
        line,
    };
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build_global()
        .unwrap();
    (cell, spec)
}

/// Makes the pool's threads treat denormal numbers as zero; long training runs slow down otherwise.
pub fn flush_denormals() {
    #[cfg(target_arch = "x86_64")]
    rayon::broadcast(|_| {
        let mxcsr: u32 = 0x1F80 | 0x8000 | 0x0040; // the default, flush-to-zero, denormals-are-zero
        unsafe { std::arch::asm!("ldmxcsr [{}]", in(reg) &mxcsr) }
    });
}

impl Cell {
    pub fn skip(mut self, reason: &str) {
        self.line["skipped"] = json!(reason);
        println!("{}", self.line);
    }

    pub fn measure<T: Real, P: Peer<T>>(self, problem: &Problem<T>, mut peer: P) {
        let Self {
            mode,
            seconds,
            mut line,
        } = self;
        let rows = problem.spec.rows;
        let all: Vec<usize> = (0..rows).collect();
        let loss = |peer: &mut P| {
            peer.freeze();
            problem.loss(&peer.predict(&all))
        };
        let infer = |peer: &mut P, rows: &[usize], batch: usize, seconds: f64| {
            let inputs: Vec<_> = rows.chunks(batch).map(|rows| peer.input(rows)).collect();
            median_time(seconds, || {
                inputs
                    .iter()
                    .for_each(|x| drop(black_box(peer.forward(black_box(x)))));
            })
        };
        line["loss_before"] = json!(loss(&mut peer));
        line["value"] = json!(match mode.as_str() {
            "train" => {
                let mut rng = Rng::with_seed(0);
                let mut order = all.clone();
                let mut epochs = 0;
                let time = median_time(seconds, || {
                    peer.epoch(&mut order, &mut rng, problem.spec.batch);
                    epochs += 1;
                });
                line["loss_after"] = json!(loss(&mut peer));
                line["epochs"] = json!(epochs);
                rows as f64 / time
            }
            "infer1" => {
                let some = &all[..INFER1_ROWS.min(rows)];
                1e9 * infer(&mut peer, some, 1, seconds) / some.len() as f64
            }
            "infer" => {
                let mut batches = INFER_BATCHES.map(|batch| batch.min(rows)).to_vec();
                batches.dedup();
                let trials = batches
                    .iter()
                    .map(|&b| (infer(&mut peer, &all, b, seconds / 10.0), b));
                let (_, batch) = trials.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
                line["variant"] = json!(format!("batch {batch}"));
                rows as f64 / infer(&mut peer, &all, batch, seconds)
            }
            other => panic!("unknown mode {other}"),
        });
        println!("{line}");
    }
}

/// The median time of three calls or more, after a warm-up.
fn median_time(seconds: f64, mut call: impl FnMut()) -> f64 {
    let mut repeat = |seconds: f64, at_least: usize| {
        let begin = Instant::now();
        let mut times = vec![];
        while times.len() < at_least || begin.elapsed().as_secs_f64() < seconds {
            let start = Instant::now();
            call();
            times.push(start.elapsed().as_secs_f64());
        }
        times
    };
    repeat(seconds / 5.0, 1);
    let mut times = repeat(seconds, 3);
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
